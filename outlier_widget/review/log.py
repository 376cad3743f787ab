"""The verdict file: append-only, durable, and safe to share between kernels."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from ..errors import InputError
from .events import Event, decode, encode

FORMAT = "outlier-widget verdicts"
VERSION = 1
HEADER = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
_BOOKMARK_BYTES = 256


def _version(start: bytes) -> object:
    """The format version that a file's first bytes declare, or None."""
    with suppress(ValueError, KeyError, TypeError):
        header = json.loads(start.partition(b"\n")[0])
        if header["format"] == FORMAT:
            return header["version"]
    return None


def is_verdict_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _version(file.read(_BOOKMARK_BYTES)) is not None


@contextmanager
def _locked(path: Path, mode: str) -> Iterator[FileIO]:
    """Open the file for this process alone. The system frees the lock of a killed kernel."""
    from filelock import lock_descriptor

    with FileIO(path, mode) as file:
        # Some cluster file systems have no locks; appending is then still in one piece.
        with suppress(OSError):
            lock_descriptor(file.fileno(), poll_interval=0.002)
        yield file


def _sync_folder(folder: Path) -> None:
    """Make a new file's name durable. Windows cannot open a folder, and has no need to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Log:
    """The events of one file, by id, in the order they were read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.events: dict[str, Event] = {}
        self.damaged_lines = 0
        self._unsaved: dict[str, Event] = {}  # known here, but not in the file
        self._fresh: list[Event] = []
        self._offset = 0
        self._bookmark = b""  # the bytes before the offset: shows if the file was swapped
        self._seen: tuple[int, int] | None = None

    def read(self) -> None:
        """Take in whatever has been appended since the last call."""
        try:
            status = self.path.stat()
            if (status.st_size, status.st_mtime_ns) == self._seen:
                return
            with _locked(self.path, "r") as file:
                self._catch_up(file)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise InputError(
                f"Cannot read verdicts from {self.path}: {error.strerror}. "
                "Pass labels= the path of a file that you can read and write."
            ) from error

    def adopt(self, events: list[Event]) -> None:
        """Count in events from elsewhere. They reach the file with the next append."""
        for event in events:
            if event.event not in self.events:
                self._unsaved[event.event] = event
                self._remember(event)

    def append(self, events: list[Event]) -> None:
        """Add events, which are on disk when this returns."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with _locked(self.path, "a+") as file:
                opening = self._catch_up(file)
                new = [event for event in events if event.event not in self.events]
                lines = opening + b"".join(map(encode, [*self._unsaved.values(), *new]))
                self._write(file, lines)
                if self._offset == 0:
                    _sync_folder(self.path.parent)
                for event in new:
                    self._remember(event)
                self._unsaved.clear()
                self._move_to(file, file.tell())
        except OSError as error:
            raise InputError(
                f"The verdict was not saved: cannot write to {self.path} ({error.strerror}). "
                "Pass labels= the path of a file in a folder that you can write to."
            ) from error

    def take_fresh(self) -> list[Event]:
        """The events that have become known since the last call."""
        fresh, self._fresh = self._fresh, []
        return fresh

    def _remember(self, event: Event) -> None:
        self.events[event.event] = event
        self._fresh.append(event)

    @staticmethod
    def _write(file: FileIO, lines: bytes) -> None:
        end = file.seek(0, os.SEEK_END)
        try:
            rest = memoryview(lines)
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(end)  # a verdict reported as not saved must not turn up later
            raise

    def _move_to(self, file: FileIO, offset: int) -> None:
        self._offset = offset
        file.seek(max(0, offset - _BOOKMARK_BYTES))
        self._bookmark = file.read(min(offset, _BOOKMARK_BYTES))
        status = os.fstat(file.fileno())
        self._seen = (status.st_size, status.st_mtime_ns)

    def _catch_up(self, file: FileIO) -> bytes:
        """Read the new lines, and return what must be written before another can follow."""
        file.seek(self._offset - len(self._bookmark))
        if file.read(len(self._bookmark)) != self._bookmark:
            self._offset, self._bookmark, self.damaged_lines = 0, b"", 0
            self._unsaved = dict(self.events)
        if self._offset == 0:
            file.seek(0)
            start = file.read(_BOOKMARK_BYTES)
            if HEADER.startswith(start):  # new, or cut short before its first event
                return HEADER[len(start) :]
            self._check_format(start)
        file.seek(self._offset)
        text = file.readall()
        *lines, tail = text.split(b"\n")
        self.damaged_lines += sum(not self._take(line) for line in lines if line.strip())
        if tail:
            self._take(tail)  # whole but for its line end, or torn; read again next time
        self._move_to(file, self._offset + len(text) - len(tail))
        return b"\n" if tail else b""

    def _take(self, line: bytes) -> bool:
        try:
            event = decode(line)
        except ValueError:
            return False
        if event is not None:
            self._unsaved.pop(event.event, None)
            if event.event not in self.events:
                self._remember(event)
        return True

    def _check_format(self, start: bytes) -> None:
        version = _version(start)
        if version is None:
            raise InputError(
                f"{self.path} is not a verdict file, and was left as it is. Name a new file, "
                "such as 'mine.verdicts.jsonl'. For verdicts in a table, use import_labels."
            )
        if version != VERSION:
            raise InputError(
                f"{self.path} is in verdict format {version}, and this release reads format "
                f"{VERSION}. Upgrade outlier-widget."
            )
