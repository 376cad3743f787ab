"""The published methods that a user names, which then decide in place of the default rule."""

from .detector import QUICK_ROWS, NamedMethods, flags_of, method_run

__all__ = ["QUICK_ROWS", "NamedMethods", "flags_of", "method_run"]
