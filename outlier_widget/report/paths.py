"""Takes absolute paths out of what a report shows."""

import os
import re
from typing import Any

from ..screening import Screening
from ..support.arrays import Ints

_ROOT = r"(?:/|~/|file://+|[A-Za-z]:[\\/]|\\\\)"
_WHOLE_PATH = re.compile(rf"^{_ROOT}(?:[^\\/\n]+[\\/])*?([^\\/\n]+[\\/])?([^\\/\n]+)$")
_FOLDERS_IN_TEXT = re.compile(rf"""(?<![^\s'"(=]){_ROOT}(?:[^\s\\/'"][^\\/'"\n]*[\\/]+)+""")


def _shortened(text: str) -> str:
    return _FOLDERS_IN_TEXT.sub("…/", _WHOLE_PATH.sub(r"…/\1\2", text))


class PathRemover:
    """Ids keep the folders that tell them apart; any other path keeps little but its name."""

    def __init__(self, screening: Screening, named: Ints) -> None:
        paths = [text for text in screening.labels_of(named) if _WHOLE_PATH.match(text)]
        folders = re.findall(r"[^\\/]*[\\/]", os.path.commonprefix(paths))  # noqa: RUF071
        self._shared = "".join(folders[:-1]) if len(folders) > 2 else None
        # A sensor's name may look like a path, and must stay whole.
        self._columns = [name for name in screening.names if _shortened(name) != name]

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [self(entry) for entry in value]
        if not isinstance(value, str) or any(name in value for name in self._columns):
            return value
        if self._shared and value.startswith(self._shared):
            return _shortened("…/" + value.removeprefix(self._shared))
        return _shortened(value)
