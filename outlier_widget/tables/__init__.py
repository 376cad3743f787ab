"""Frames and files in, numeric columns out."""

from .codes import Code, find_codes, may_hold_code
from .columns import Column, numeric_columns
from .files import read_table
from .numbers import MISSING_WORDS
from .size import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_size
from .table import Table, load_table

__all__ = [
    "MAX_CELLS",
    "MAX_COLUMNS",
    "MAX_ROWS",
    "MISSING_WORDS",
    "Code",
    "Column",
    "Table",
    "check_size",
    "find_codes",
    "load_table",
    "may_hold_code",
    "numeric_columns",
    "read_table",
]
