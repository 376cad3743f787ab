"""How a report names an item and says why it is odd. What users wrote is left as it is."""

import os
from pathlib import Path

from ..screening import Screening
from .privacy import Cast

WITHHELD = "Unlike the others of its small group, whose figures are not shown."


class Captions:
    """Drops the local folders from the paths of pictures, and a small group's figures."""

    def __init__(self, screening: Screening, cast: Cast) -> None:
        self._screening = screening
        self._in_small_group = cast.small[screening.groups.codes]
        # Only a file on this machine is a path. An id may merely look like one.
        ids = [] if screening.pictures is None else screening.labels_of(cast.named)
        folders = {Path(text).parent for text in ids if Path(text).is_absolute()}
        local = [folder for folder in folders if folder.is_dir()]
        on_one_drive = len({folder.anchor for folder in local}) == 1
        shared = [Path(os.path.commonpath(local))] if on_one_drive else local
        self._roots = [os.path.join(folder.parent, "") for folder in shared if folder.parent.name]  # noqa: PTH118

    def id(self, text: str) -> str:
        root = next((root for root in self._roots if text.startswith(root)), None)
        return text if root is None else "…/" + text.removeprefix(root)

    def withholds(self, item: int) -> bool:
        return bool(self._in_small_group[item])

    def reason(self, item: int, text: str) -> str:
        return WITHHELD if self.withholds(item) else self.text(text)

    def pattern(self, number: int, text: str) -> str:
        """One that lies wholly in small groups may quote their other values."""
        hidden = self._in_small_group[self._screening.members(number)].all()
        return WITHHELD if hidden else self.text(text)

    def text(self, text: str) -> str:
        for root in self._roots:
            text = text.replace(root, "…/")
        return text
