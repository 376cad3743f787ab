"""Where a table came from, so that it can be written back in kind and never over its input."""

import gzip
import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import InputError
from ...support.arrays import Bools
from ...support.files import drafted
from ..rebuild import EditsByPosition
from .file_table import FileTable
from .writing import is_packed


@dataclass(frozen=True, eq=False)
class SourceFile(ABC):
    """A file that can be written again with only some rows and cells changed."""

    path: Path
    stamp: tuple[int, int]
    table: FileTable

    @abstractmethod
    def writes(self, target: Path) -> bool:
        """Whether the target's name allows this file's format."""

    @abstractmethod
    def rewritten(self, keep: Bools, edits: EditsByPosition) -> Sequence[bytes | memoryview]:
        """The new file, in parts."""

    def write(self, target: Path, keep: Bools, edits: EditsByPosition) -> None:
        if not self.path.exists() or stamp_of(self.path) != self.stamp:
            raise InputError(
                f"{self.path} has changed or gone since it was read, so its cells cannot be "
                "copied. Screen it again, or save in another format, such as .parquet."
            )
        parts = self.rewritten(keep, edits)
        with drafted(target) as draft, draft.open("wb") as file:
            file.writelines([gzip.compress(b"".join(parts))] if is_packed(target) else parts)


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


# polars frames cannot be hashed, so they go by their id for as long as they live.
_frames: dict[int, tuple[tuple[Path, ...], SourceFile | None]] = {}
_columns_read: dict[Path, frozenset[str]] = {}


def remember(frame: pl.DataFrame, path: Path, origin: SourceFile | None) -> None:
    """Note the file of a frame that is handed to the user."""
    _frames[id(frame)] = (path,), origin
    weakref.finalize(frame, _frames.pop, id(frame), None)
    _columns_read.setdefault(path, frozenset(frame.columns))


def note_output(path: Path) -> None:
    """Reading back what was saved does not make it the source of every frame like it."""
    _columns_read[path.absolute()] = frozenset()


def recall(data: object, names: Collection[str]) -> tuple[tuple[Path, ...], SourceFile | None]:
    """The file that `read_table` made this frame of.

    A filtered or converted copy is another object, so it may be from any file with its columns.
    """
    if read := _frames.get(id(data)):
        return read
    alike = [
        path
        for path, known in _columns_read.items()
        if 2 * len(known.intersection(names)) > min(len(known), len(names))
    ]
    return tuple(alike), None


def files_of_query(query: pl.LazyFrame) -> tuple[Path, ...]:
    """The local files that a query scans, and the folders of those that are parts of a whole."""
    files = [Path(name).absolute() for name in _scanned(query._ldf.visit()) if "://" not in name]
    folders = [re.sub(r"[/\\][^/\\]+=.*", "", str(file)) for file in files]
    return tuple(dict.fromkeys([*files, *map(Path, folders)]))


def _scanned(plan: Any) -> Iterator[str]:
    """Walk the plan as polars' other engines do; its public `explain` names only one file."""
    try:
        paths = getattr(plan.view_current_node(), "paths", ())
    except NotImplementedError:  # a step that polars does not describe
        paths = ()
    yield from map(str, paths or ())
    for node in plan.get_inputs():
        plan.set_node(node)
        yield from _scanned(plan)
