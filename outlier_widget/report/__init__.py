"""One HTML file with a review's results and the linked views, which opens with no kernel."""

from .page import report_html

__all__ = ["report_html"]
