"""Runs the methods on a table or an image set, then ranks, explains, compares and freezes."""

from .base import Counts, Screening
from .compare import Comparison
from .settings import FENCES, FLAG_RULES, METHODS, TRANSFORMS, Settings

__all__ = [
    "FENCES",
    "FLAG_RULES",
    "METHODS",
    "TRANSFORMS",
    "Comparison",
    "Counts",
    "Screening",
    "Settings",
]
