"""The verdict file, and which of its verdicts stand on which items."""

from .journal import Journal, Ruling
from .replay import Replay
from .snapshot import Marks, Snapshot

__all__ = ["Journal", "Marks", "Replay", "Ruling", "Snapshot"]
