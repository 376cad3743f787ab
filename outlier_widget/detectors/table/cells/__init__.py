"""Judges each cell by the rest of its row."""

from .detector import Cells

__all__ = ["Cells"]
