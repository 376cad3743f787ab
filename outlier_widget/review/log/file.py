"""The verdict file: append-only, durable, and safe to share between kernels."""

import errno
import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from ...errors import InputError
from ...support.files import PathLike
from .events import DataEvent, Event, decode, encode

FORMAT = "outlier-widget verdicts"
VERSION = 2
READABLE_VERSIONS = (1, 2)
HEADER = json.dumps({"format": FORMAT, "version": VERSION}).encode() + b"\n"
_BOOKMARK_BYTES = 256
_LOCK_POLL_SECONDS = 0.002  # a colleague holds the lock for one sync
_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_NO_APPENDS = (errno.EOPNOTSUPP, errno.ENOSYS, errno.ESPIPE, errno.EINVAL)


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
        try:
            lock_descriptor(file.fileno(), poll_interval=_LOCK_POLL_SECONDS)
        except OSError as error:
            # A reader skips a line that is half written, but two writers would lose one.
            if file.writable():
                raise InputError(
                    f"The verdict was not saved: cannot lock {path} ({error.strerror}). Pass "
                    "labels= the path of a file on a disk that has file locks, such as a local one."
                ) from error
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
    """The events of one file, by id, in the order they were read.

    Where a disk refuses appends, as mounted buckets do, each step is a new file in `parts`.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.parts = path, Path(f"{path}.parts")
        self._parts_read: set[Path] = set()
        self._appends = True
        self.events: dict[str, Event] = {}
        self.damaged_lines = 0
        # Lines pass from file to file as they are, with whatever a later release put in them.
        self._lines: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}  # known here, but not in the file
        self._fresh: list[Event] = []
        self._offset = 0
        self._bookmark = b""  # the bytes before the offset: shows if the file was swapped
        self._seen: tuple[int, int] | None = None

    def read(self) -> None:
        """Take in whatever has been appended since the last call."""
        try:
            self._read_parts()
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

    def adopt(self, other: "Log") -> None:
        """Count in another file's lines. They reach this file with the next append."""
        for id, line in other._lines.items():
            if id not in self._lines:
                self._unsaved[id] = line
                self._remember(id, line, other.events.get(id))

    def merge(self, other: "Log") -> int:
        """Copy in another file's lines, and return how many new ones do more than describe data."""
        new = {id: line for id, line in other._lines.items() if id not in self._lines}
        if new:
            self._append(new, other.events)
        return sum(not isinstance(other.events.get(id), DataEvent) for id in new)

    def append(self, events: Sequence[Event]) -> None:
        """Add events, which are on disk when this returns."""
        lines = {e.event: encode(e) for e in events if e.event not in self._lines}
        self._append(lines, {event.event: event for event in events})

    def _append(self, lines: dict[str, bytes], events: dict[str, Event]) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self._appended(lines):
                self._write_part(lines)
        except OSError as error:
            remedy = "Try again, or pass labels= another path."
            if error.errno in _UNWRITABLE:
                remedy = "Pass labels= the path of a file in a folder that you can write to."
            raise InputError(
                f"The verdict was not saved: cannot write to {self.path} ({error.strerror}). "
                + remedy
            ) from error
        self._unsaved.clear()
        for id, line in lines.items():
            if id not in self._lines:
                self._remember(id, line, events.get(id))

    def _news(self, lines: dict[str, bytes]) -> bytes:
        new = (line for id, line in lines.items() if id not in self._lines)
        return b"".join([*self._unsaved.values(), *new])

    def _appended(self, lines: dict[str, bytes]) -> bool:
        if not self._appends:
            return False
        try:
            with _locked(self.path, "a+") as file:
                self._write(file, self._catch_up(file) + self._news(lines))
                if self._offset == 0:
                    _sync_folder(self.path.parent)
                self._move_to(file, file.tell())
        except OSError as error:
            if error.errno not in _NO_APPENDS:
                raise
            self._appends = False
        return self._appends

    def _write_part(self, lines: dict[str, bytes]) -> None:
        """No file is written twice, so there is nothing to lock. The last line shows it whole."""
        with suppress(FileExistsError), self.path.open("xb") as file:
            file.write(HEADER)
        self.parts.mkdir(exist_ok=True)
        part = self.parts / f"{uuid.uuid4().hex}.jsonl"
        try:
            part.write_bytes(HEADER + self._news(lines) + HEADER)
        except OSError:
            part.unlink(missing_ok=True)
            raise

    def _read_parts(self) -> None:
        for part in sorted(set(self.parts.glob("*.jsonl")) - self._parts_read):
            if (text := part.read_bytes()).endswith(b"\n" + HEADER):
                self._parts_read.add(part)
                for line in text.splitlines():
                    self._take(line)

    def take_fresh(self) -> list[Event]:
        """The events that have become known since the last call."""
        fresh, self._fresh = self._fresh, []
        return fresh

    def _remember(self, id: str, line: bytes, event: Event | None) -> None:
        self._lines[id] = line
        if event is not None:
            self.events[id] = event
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
            self._unsaved = dict(self._lines)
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
        """Whether the line is whole."""
        try:
            record = json.loads(line)
            if "format" in record and "kind" not in record:
                return True
            event = decode(record)
        except (ValueError, TypeError):
            return False
        id = str(record["event"]) if "event" in record else line.hex()
        self._unsaved.pop(id, None)
        if id not in self._lines:
            self._remember(id, line + b"\n", event)
        return True

    def _check_format(self, start: bytes) -> None:
        version = _version(start)
        if version is None:
            raise InputError(
                f"{self.path} is not a verdict file, and was left as it is. Name a new file, "
                "such as 'mine.verdicts.jsonl'. For verdicts in a table, use import_labels."
            )
        if version not in READABLE_VERSIONS:
            raise InputError(
                f"{self.path} is in verdict format {version!r}, and this release reads up to "
                f"{VERSION}. Upgrade outlier-widget."
            )


def read_log(path: PathLike) -> Log:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "Give the path of a verdict file. For verdicts in a frame, use import_labels."
        )
    log = Log(Path(path).expanduser().absolute())
    log.read()
    return log
