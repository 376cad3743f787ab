"""What a screening looks at: numeric columns, and the items' ids, groups and times."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import polars as pl

from ..support.arrays import Floats, Ints, Selection

if TYPE_CHECKING:
    from ..images import ImageSet
    from ..tables import Table

SENTINEL_SCHEMA = pl.Schema(
    {"column": pl.String, "value": pl.Float64, "count": pl.Int64, "applied": pl.Boolean}
)


class Pictures(Protocol):
    """A source of thumbnails for the items."""

    def thumbnail(self, item: int, size: int) -> tuple[bytes, str]: ...

    def boxes(self, item: int) -> Any: ...


@dataclass(frozen=True)
class Groups:
    """Which group each item is judged within. A label of `None` is the group of null keys."""

    codes: Ints
    labels: tuple[str | None, ...]
    named: bool = True

    @classmethod
    def one(cls, count: int) -> "Groups":
        return cls(np.broadcast_to(np.int32(0), count), (None,), named=False)

    @classmethod
    def of(cls, *keys: pl.Series) -> "Groups":
        """Group by the values of one or more columns, in sorted order with nulls last."""
        frame = pl.DataFrame({str(place): _plain(key.alias("")) for place, key in enumerate(keys)})
        distinct = frame.unique().sort(frame.columns, nulls_last=True)
        codes = frame.join(
            distinct.with_row_index("code"),
            on=frame.columns,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )["code"]
        texts = [_key_text(distinct[name]) for name in distinct.columns]
        labels = texts[0].to_list()
        if len(texts) > 1:
            parts = zip(*(text.fill_null("(none)") for text in texts), strict=True)
            labels = [" / ".join(part) for part in parts]
        return cls(codes.cast(pl.Int32).to_numpy(), tuple(labels))

    def __len__(self) -> int:
        return len(self.labels)

    def spread(self, per_group: Floats, items: Selection) -> Floats:
        """Turn one value per group into one per item; a lone group is left to broadcast."""
        return per_group if len(self) == 1 else per_group[self.codes[items]]


def _plain(key: pl.Series) -> pl.Series:
    if key.dtype.is_float():
        return key.fill_nan(None)
    return key.cast(pl.String) if key.dtype in (pl.Categorical, pl.Enum, pl.Null) else key


def _key_text(key: pl.Series) -> pl.Series:
    """Lot 7 is the same lot whether a batch stores it as 7 or 7.0."""
    if key.dtype == pl.Duration:
        return key.dt.to_string()
    text = key.cast(pl.String)
    return text.str.strip_suffix(".0") if key.dtype.is_float() else text


@dataclass(frozen=True)
class Data:
    """The screened columns, in the user's units, with missing cells and applied codes as NaN."""

    source: "Table | ImageSet"
    names: tuple[str, ...]
    columns: Sequence[Floats]
    groups: Groups
    ids: pl.Series | None = None
    time: pl.Series | None = None
    pictures: Pictures | None = None
    # Every input column in order, with why it is set aside or what was odd about it.
    column_notes: Mapping[str, str | None] = field(default_factory=dict)
    sentinels: pl.DataFrame = field(default_factory=SENTINEL_SCHEMA.to_frame)
    # Per screened column, the items whose cell held text.
    text_rows: Mapping[str, Ints] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    # The items that shape the fences and fits; all of them when None.
    fitted: Ints | None = None

    def __len__(self) -> int:
        return len(self.groups.codes)

    @cached_property
    def fitted_items(self) -> Ints:
        return np.arange(len(self)) if self.fitted is None else self.fitted

    def values(self, items: Selection) -> Floats:
        """A fresh block with a line per column."""
        if not self.columns:
            return np.empty((0, len(self.groups.codes[items])))
        return np.array([column[items] for column in self.columns], dtype=np.float64)
