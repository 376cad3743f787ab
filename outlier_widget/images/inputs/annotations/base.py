"""What every format of annotations gives, and the reading of their files."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from outlier_widget.errors import InputError
from outlier_widget.tables.names import counted

from ..boxes import Boxes
from ..changes import Changes

NO_BOXES = Boxes(np.empty((0, 4)), [])


@dataclass
class Annotations(ABC):
    """Each image's boxes. `numbers` has the number of each class, in a format that needs one."""

    boxes: list[Boxes]
    notes: list[str] = field(default_factory=list)
    numbers: Mapping[str, int] | None = None
    checksums: dict[Path, int] = field(default_factory=dict)

    def read(self, path: Path) -> bytes:
        """A file's content, which must be the same each time: boxes are known by their order."""
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        checksum = zlib.crc32(content)
        if self.checksums.setdefault(path, checksum) != checksum:
            raise InputError(f"{path} has changed since it was screened. Screen the images again.")
        return content

    @abstractmethod
    def rewritten(self, changes: Changes) -> Iterator[tuple[Path, bytes]]:
        """The files that the cleaned set needs, each with its new content."""


def files_in(folder: Path, suffix: str) -> list[Path]:
    found = sorted(folder.rglob(f"*{suffix}"))
    return [file for file in found if not file.name.startswith(".") and file.is_file()]


def unmatched_note(place: Path, names: int, matched: Sequence[int]) -> list[str]:
    if not matched:
        raise InputError(f"{place} has annotations for none of these images. Check the file names.")
    unused = names - len(set(matched))
    return [f"Annotated in {place.name}, but not screened: {counted(unused, 'image')}."] * bool(
        unused
    )
