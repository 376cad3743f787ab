"""Names items in a way that outlasts sorting, filtering and moving, and finds them again."""

from .base import DataDescription, Found, Identity, Names, Scope, find_twins, twin_names
from .overlap import Match

__all__ = [
    "DataDescription",
    "Found",
    "Identity",
    "Match",
    "Names",
    "Scope",
    "find_twins",
    "twin_names",
]
