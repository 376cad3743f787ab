"""Pictures and boxes that look like another class than the one they were given."""

from .detector import WrongClasses

__all__ = ["WrongClasses"]
