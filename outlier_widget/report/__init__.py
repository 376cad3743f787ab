"""One HTML file with a review's results and the linked views, which opens with no kernel."""

from .review import Review

__all__ = ["Review"]
