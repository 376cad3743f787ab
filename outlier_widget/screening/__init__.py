"""Runs the detectors, merges their findings into ranks and patterns, freezes and streams."""

from ..detectors.settings import FENCES, FLAG_RULES, METHODS, TRANSFORMS, Settings
from .results.compare import Comparison, compare_methods
from .results.result import Screening
from .results.totals import Counts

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
