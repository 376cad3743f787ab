"""Remembers what was measured of each file, so that reopening a folder reads only what changed."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...support.files import cache_folder
from ..inputs.boxes import Boxes

VERSION = 2
"""Raise this whenever a record's layout or the meaning of one of its values changes."""


def cache_file() -> Path:
    return cache_folder() / f"images-v{VERSION}.sqlite"


def file_stamp(path: Path, boxes: Boxes | None = None) -> tuple[str | None, int]:
    """Text that changes when the file or its boxes do (None without a file), and its size."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None, 0
    # The change time catches a copy that kept the size and the modification time.
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    if boxes:
        corners = hashlib.sha256(boxes.boxes.tobytes()).hexdigest()
        stamp += f" {boxes.relative} {boxes.drawn_on} {corners}"
    return stamp, status.st_size


class Cache:
    """Bytes by file for one kind of measurement. It only saves time, so its faults are misses."""

    def __init__(self, kind: str, enabled: bool = True) -> None:
        self._kind = kind
        self._unopened = enabled
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Go on without a cache that is locked or full, and let the next run rebuild a bad one."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.close()
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                with suppress(OSError):
                    cache_file().unlink()

    def _connect(self) -> sqlite3.Connection | None:
        if self._unopened:
            self._unopened = False
            with self._forgiving():
                path = cache_file()
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
                self._connection = sqlite3.connect(path, timeout=5)
                self._connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS files (path BLOB, kind TEXT, stamp TEXT,"
                    " problem TEXT, content BLOB, PRIMARY KEY (path, kind))"
                )
        return self._connection

    def get(self, path: Path, stamp: str | None) -> tuple[bytes, str | None] | None:
        """The stored bytes and the file's problem, if the stamp still holds."""
        found = None
        if stamp and (connection := self._connect()):
            with self._forgiving():
                found = connection.execute(
                    "SELECT content, problem FROM files WHERE path = ? AND kind = ? AND stamp = ?",
                    (os.fsencode(path), self._kind, stamp),
                ).fetchone()
        return found

    def put(self, entries: Iterable[tuple[Path, str, bytes, str | None]]) -> None:
        rows = [
            (os.fsencode(path), self._kind, stamp, problem, content)
            for path, stamp, content, problem in entries
        ]
        if rows and (connection := self._connect()):
            with self._forgiving(), connection:
                connection.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", rows)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
