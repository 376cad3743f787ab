"""Columns whose values are labels that repeat: text, booleans, and 0 or 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ..support.arrays import Ints
from .numbers import MISSING_WORDS

MOST_LEVELS = 5000  # with more, a column names things and does not class them
# "None" is an ordinary answer in a column of words.
_BLANKS = MISSING_WORDS - {"none", "nil"}


@dataclass(frozen=True, eq=False)
class Category:
    """`codes` are positions in the sorted `levels`, and -1 where a cell is missing."""

    name: str
    codes: Ints
    levels: tuple[str, ...]

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def places_in(self, known: Sequence[str], other: int) -> Ints:
        """A look-up from a code to its place in `known`, to `other`, or to -1 if missing."""
        places = {level: place for place, level in enumerate(known)}
        return np.array([*(places.get(level, other) for level in self.levels), -1], np.int32)


def _plain(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return cells.fill_nan(None)
    return cells.cast(pl.String) if isinstance(cells.dtype, pl.Categorical | pl.Enum) else cells


def repeats_enough(cells: pl.Series) -> bool:
    """Whether a text column classes its rows: it has at most half as many levels as cells."""
    cells = _plain(cells)
    if cells.head(2 * MOST_LEVELS).n_unique() > MOST_LEVELS:
        return False
    filled = len(cells) - cells.null_count()
    return filled >= 2 * MOST_LEVELS or 2 * cells.drop_nulls().n_unique() <= filled


def category_of(name: str, cells: pl.Series) -> Category:
    cells = _plain(cells)
    distinct = cells.drop_nulls().unique().sort()
    if cells.dtype == pl.String:
        levels = [level for level in distinct if level.strip().lower() not in _BLANKS]
        places = cells.cast(pl.Enum(levels), strict=False).to_physical()
    else:
        # 1 is the same level whether a batch stores it as 1 or 1.0.
        levels = distinct.cast(pl.String).str.strip_suffix(".0").to_list()
        places = cells.replace_strict(distinct, range(len(levels)), default=None)
    return Category(name, places.cast(pl.Int32).fill_null(-1).to_numpy(), tuple(levels))
