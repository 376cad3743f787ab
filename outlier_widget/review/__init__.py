"""Verdicts, the queue that learns from them, and what is handed over at the end."""

from .events import CAUSES, VERDICTS
from .export import check_target, write_table
from .progress import Progress
from .review import Review
from .standing import HAS_CELL_VERDICT, STATE_BITS, State

__all__ = [
    "CAUSES",
    "HAS_CELL_VERDICT",
    "STATE_BITS",
    "VERDICTS",
    "Progress",
    "Review",
    "State",
    "check_target",
    "write_table",
]
