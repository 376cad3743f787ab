"""The `Review` that users get, which can also write itself up."""

from pathlib import Path

from .. import review
from ..errors import InputError
from ..support.files import PathLike, write_whole
from ..support.progress import working
from .page import report_html


class Review(review.Review):
    __doc__ = review.Review.__doc__

    def report(self, path: PathLike) -> Path:
        """Write one HTML file with the results and the linked views, which opens offline."""
        target = self.checked_target(path)
        if target.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report is a web page: end its name in .html, not {target.name}.")
        write_whole(target, self.report_html().encode())
        return target

    @working("Writing the report")
    def report_html(self) -> str:
        self.refresh()
        return report_html(self)
