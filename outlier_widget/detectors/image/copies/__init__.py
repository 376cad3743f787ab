"""Copies of a picture, shots of one scene, and boxes drawn twice."""

from .detector import Copies

__all__ = ["Copies"]
