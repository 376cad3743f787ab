"""The robust distance: rows that are far from the centre, or have a cell the others contradict."""

from .detector import RobustDistance

__all__ = ["RobustDistance"]
