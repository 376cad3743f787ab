"""The groups within which items are judged."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Floats, Ints, Selection
from outlier_widget.tables.values.labels import BETWEEN_KEYS, NO_KEY


@dataclass(frozen=True)
class Groups:
    """Which group each item is judged within. A label of `None` is the group of null keys."""

    codes: Ints
    labels: tuple[str | None, ...]
    named: bool = True

    @classmethod
    def one(cls, count: int, label: str | None = None) -> "Groups":
        return cls(np.broadcast_to(np.int32(0), count), (label,), named=False)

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
            parts = zip(*(text.fill_null(NO_KEY) for text in texts), strict=True)
            labels = [BETWEEN_KEYS.join(part) for part in parts]
        return cls(codes.cast(pl.Int32).to_numpy(), tuple(labels))

    def __len__(self) -> int:
        return len(self.labels)

    def spread(self, per_group: Floats, items: Selection) -> Floats:
        """Turn one value per group into one per item; a lone group is left to broadcast."""
        return per_group if len(self) == 1 else per_group.take(self.codes[items], axis=0)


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
