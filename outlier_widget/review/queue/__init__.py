"""What to look at next, and how far the review has come."""

from .order import Queue
from .progress import Progress, measure_progress
from .similar import nearest_items

__all__ = ["Progress", "Queue", "measure_progress", "nearest_items"]
