"""Frames and files in, numeric columns out."""

from .columns import Column, numeric_columns
from .files.reading import read_table
from .kinds.codes import find_codes, may_hold_code
from .table import Table, load_table

__all__ = [
    "Column",
    "Table",
    "find_codes",
    "load_table",
    "may_hold_code",
    "numeric_columns",
    "read_table",
]
