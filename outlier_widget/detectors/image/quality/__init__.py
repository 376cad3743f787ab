"""Image quality: broken files and boxes, named faults, and looks unlike the rest."""

from .detector import ImageQuality

__all__ = ["ImageQuality"]
