"""Verdicts, the queue that learns from them, and what is handed over at the end."""

from .queue import Progress
from .review import Review
from .verdict import CAUSES, HAS_CELL_VERDICT, STATE_BITS, VERDICTS, State

__all__ = ["CAUSES", "HAS_CELL_VERDICT", "STATE_BITS", "VERDICTS", "Progress", "Review", "State"]
