"""How a verdict finds its row again, and a verdict file its table."""

from .rows import TableIdentity

__all__ = ["TableIdentity"]
