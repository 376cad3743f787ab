"""What a screening looks at: numbers, categories, dates, and the items' ids, groups and times."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from outlier_widget.dataset import Dataset
from outlier_widget.stats import Threshold
from outlier_widget.stats.quantile_fences import ColumnFences
from outlier_widget.support.arrays import TALL, Floats, Ints, Selection
from outlier_widget.tables.kinds.angles import Wrap
from outlier_widget.tables.kinds.categories import Category
from outlier_widget.tables.values.durations import DAY

from .content import by_hash, row_hashes
from .embeddings import Embeddings
from .groups import Groups
from .predictions import Predictions
from .sorted_columns import SortedColumns

MOSTLY = 0.96  # of the columns, as where a label comes with dozens of measurements
STACKED_CELLS = 8_000_000  # 64 MB, the most that is held twice to save time
HASHED = 32  # evenly spaced columns mostly tell the rows of a wide table apart, so come first
SENTINEL_SCHEMA = pl.Schema(
    {"column": pl.String, "value": pl.Float64, "count": pl.Int64, "applied": pl.Boolean}
)


class Pictures(Protocol):
    """A source of thumbnails for the items."""

    def thumbnail(self, item: int, size: int) -> tuple[bytes, str]: ...

    def picture_of(self, item: int) -> int:
        """The item itself, or for a box the picture that it is on."""

    def boxes(self, item: int) -> Any: ...


@dataclass(frozen=True, eq=False)
class Data:
    """The screened columns, in the user's units, with missing cells and applied codes as NaN."""

    source: Dataset
    names: tuple[str, ...]
    columns: Sequence[Floats]
    groups: Groups
    ids: pl.Series | None = None
    time: pl.Series | None = None
    pictures: Pictures | None = None
    # Every input column in order, with why it is set aside or what was odd about it.
    column_notes: Mapping[str, str | None] = field(default_factory=dict)
    sentinels: pl.DataFrame = field(default_factory=SENTINEL_SCHEMA.to_frame)
    # The columns in which a code was applied, as they were before.
    with_codes: Mapping[str, Floats] = field(default_factory=dict)
    # Per screened column, the items whose cell held text.
    text_rows: Mapping[str, Ints] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # The items that shape the fences and fits; all of them when None.
    fitted: Ints | None = None
    # The fences of a column for which the settings name none.
    usual_threshold: Threshold | None = None
    # The default fences over all items, of the columns where reading them found those.
    known_fences: Mapping[str, ColumnFences] = field(default_factory=dict)
    # The input columns that are screened or could be, and the settings that mean nothing here.
    switchable: Collection[str] = ()
    unsuited_settings: Collection[str] = ()
    # What says which item is which in `rows`, besides its row and id.
    captions: Mapping[str, pl.Series] = field(default_factory=dict)
    embeddings: Embeddings | None = None
    predictions: Predictions | None = None
    # Screened too, but with no fences. Dates are in seconds since 1970.
    categories: Sequence[Category] = ()
    dates: Mapping[str, Floats] = field(default_factory=dict)
    # Those of `names` that are in seconds, and those that are angles, held unwrapped.
    durations: Collection[str] = ()
    wraps: Mapping[str, Wrap] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.groups.codes)

    @cached_property
    def fitted_items(self) -> Ints:
        return np.arange(len(self)) if self.fitted is None else self.fitted

    @property
    def screened(self) -> tuple[str, ...]:
        """The names of the numbers, dates and categories."""
        return (*self.names, *self.dates, *(category.name for category in self.categories))

    @property
    def mostly_numbers(self) -> bool:
        """Whether a distance between the numbers leaves out too little of a row to matter."""
        return len(self.names) >= MOSTLY * len(self.screened)

    @cached_property
    def days(self) -> set[str]:
        """The dates that have no time of day."""
        return {name for name, seconds in self.dates.items() if not (seconds % DAY > 0).any()}

    @cached_property
    def by_content(self) -> tuple[Ints, Ints]:
        """The items in an order that shuffling keeps, and a key that equal items share."""
        columns = self.contents
        if (step := len(columns) // HASHED) > 1:
            order, keys = by_hash(row_hashes(columns[::step], len(self)))
            if (keys[1:] != keys[:-1]).all():
                return order, keys
        return by_hash(row_hashes(columns, len(self)))

    @property
    def contents(self) -> list[np.ndarray]:
        """Every screened column as numbers, and the groups."""
        codes = [category.codes for category in self.categories]
        groups = [self.groups.codes] * (len(self.groups) > 1)
        return [*self.columns, *self.dates.values(), *codes, *groups]

    def sample(self, size: int, *, excluded_too: bool = False) -> Ints:
        """At most `size` fitted items, chosen and ordered by their content."""
        order = self.by_content[0]
        if self.fitted is not None and not excluded_too:
            order = order[np.isin(order, self.fitted, kind="table")]
        # Even steps take a fair share of a row that repeats.
        return order if len(order) <= size else order[np.arange(size) * len(order) // size]

    @cached_property
    def whole(self) -> SortedColumns:
        """The fitted items' values in order, over all groups."""
        return SortedColumns(self.columns, Groups.one(len(self)), self.fitted)

    @cached_property
    def grouped(self) -> SortedColumns:
        if len(self.groups) == 1:
            return self.whole
        return SortedColumns(self.columns, self.groups, self.fitted)

    @property
    def worth_sorting(self) -> bool:
        """False for a tall table whose sort nothing has needed yet."""
        return len(self) <= TALL or self.fitted is not None or "whole" in vars(self)

    def places_of(self, names: Sequence[str]) -> Ints:
        """Each name's position among the screened columns, or -1."""
        place = {name: at for at, name in enumerate(self.names)}
        return np.array([place.get(name, -1) for name in names], dtype=np.int64)

    def values(self, items: Selection) -> Floats:
        """A fresh block with a line per column."""
        if self.stacked is None:
            return np.array([column[items] for column in self.columns], dtype=np.float64)
        if isinstance(items, slice):
            return self.stacked[:, items].copy()
        return self.stacked.take(items, axis=1)

    @cached_property
    def stacked(self) -> Floats | None:
        """One copy of all the columns, unless they are long enough to pay for a call on each."""
        if self.columns and (len(self) > TALL or len(self) * len(self.names) > STACKED_CELLS):
            return None
        return np.array(self.columns, dtype=np.float64).reshape(len(self.names), len(self))
