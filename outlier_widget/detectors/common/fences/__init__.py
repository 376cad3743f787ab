"""The fences: cells far outside their own column's range."""

from .detector import Fences, Infinities
from .fitting import thresholds_of

__all__ = ["Fences", "Infinities", "thresholds_of"]
