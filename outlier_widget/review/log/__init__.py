"""The verdict file, and which of its verdicts stand on which items."""

from .discovery import OpenedLog, default_log
from .file import Log, is_verdict_log, read_log
from .journal import Journal, Ruling
from .replay import Replay
from .shared import Observer, SharedJournal
from .snapshot import Marks, Snapshot

__all__ = [
    "Journal",
    "Log",
    "Marks",
    "Observer",
    "OpenedLog",
    "Replay",
    "Ruling",
    "SharedJournal",
    "Snapshot",
    "default_log",
    "is_verdict_log",
    "read_log",
]
