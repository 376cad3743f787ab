"""Runs the detectors, merges their findings into ranks and patterns, freezes and streams."""

from ..detectors.settings import FENCES, FLAG_RULES, METHODS, TRANSFORMS, Settings
from .compare import Comparison, compare_methods
from .result import Screening
from .totals import Counts

__all__ = [
    "FENCES",
    "FLAG_RULES",
    "METHODS",
    "TRANSFORMS",
    "Comparison",
    "Counts",
    "Screening",
    "Settings",
    "compare_methods",
]
