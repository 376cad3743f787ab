"""Columns whose values are labels that repeat: text, booleans, and 0 or 1."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from ...support.arrays import Ints
from ..values.numbers import MISSING_WORDS

MOST_LEVELS = 5000  # with more, a column names things and does not class them
SHORT = 5000  # cells, which Python goes through sooner than polars answers a few calls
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
    if len(cells) > 2 * MOST_LEVELS and cells.head(2 * MOST_LEVELS).n_unique() > MOST_LEVELS:
        return False
    filled = len(cells) - cells.null_count()
    if len(cells) > 2 * MOST_LEVELS and filled >= 2 * MOST_LEVELS:
        return True
    return 2 * (cells.n_unique() - cells.has_nulls()) <= filled


def _levels(texts: Iterable[str | None]) -> list[str]:
    return sorted(text for text in texts if text and text.strip().lower() not in _BLANKS)


def category_of(name: str, cells: pl.Series) -> Category:
    cells = _plain(cells)
    if cells.dtype == pl.String and len(cells) <= SHORT:
        texts = cells.to_list()
        levels = _levels(set(texts))
        place = {level: at for at, level in enumerate(levels)}
        codes = np.array([place.get(text, -1) for text in texts], np.int32)
        return Category(name, codes, tuple(levels))
    if cells.dtype == pl.String:
        levels = _levels(cells.unique().to_list())
        places = cells.cast(pl.Enum(levels), strict=False).to_physical()
    else:
        distinct = cells.drop_nulls().unique().sort()
        # 1 is the same level whether a batch stores it as 1 or 1.0.
        levels = distinct.cast(pl.String).str.strip_suffix(".0").to_list()
        places = cells.replace_strict(distinct, range(len(levels)), default=None)
    return Category(name, places.cast(pl.Int32).fill_null(-1).to_numpy(), tuple(levels))
