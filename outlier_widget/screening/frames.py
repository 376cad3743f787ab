"""The `cells` and `columns` frames of a screening."""

import numpy as np
import polars as pl

from ..support.arrays import Floats, Ints
from .data import Data
from .fences import Fences


def cells_frame(data: Data, fences: Fences) -> pl.DataFrame:
    """Its `row` holds items, in input order."""
    per_column = fences.cell_items
    items = np.concatenate(per_column)
    columns = np.repeat(np.arange(len(per_column)), [len(each) for each in per_column])
    values = np.concatenate([line[at] for line, at in zip(data.columns, per_column, strict=True)])
    groups = data.groups.codes[items]
    frame = pl.DataFrame(
        {
            "row": items,
            "column": pl.Series(data.names).gather(columns),
            "value": values.astype(np.float64),
            "lower": _fence(fences.lower[groups, columns]),
            "upper": _fence(fences.upper[groups, columns]),
        }
    )
    return frame.sort("row", maintain_order=True)


def missing_counts(data: Data) -> dict[str, Ints]:
    """Per input column, the missing cells of each group."""
    groups = data.groups

    def count(missing: np.ndarray) -> Ints:
        if len(groups) == 1:
            return np.array([np.count_nonzero(missing)])
        return np.bincount(groups.codes[missing], minlength=len(groups))

    screened = dict(zip(data.names, data.columns, strict=True))
    frame = data.source.frame
    return {
        name: count(
            np.isnan(screened[name]) if name in screened else _is_missing(frame[name].alias(""))
        )
        for name in data.column_notes or data.names
    }


def columns_frame(
    data: Data, fences: Fences, missing: dict[str, Ints], outliers: Ints
) -> pl.DataFrame:
    """A line per input column, and per group where there are groups."""
    names, groups = list(missing), data.groups
    place = {name: column for column, name in enumerate(data.names)}
    columns = np.array([place.get(name, -1) for name in names])
    line_column = np.repeat(np.arange(len(names)), len(groups))
    line_group = np.tile(np.arange(len(groups)), len(names))
    screened = columns[line_column] >= 0
    at = line_group, columns[line_column]
    notes = pl.Series([data.column_notes.get(name) for name in names], dtype=pl.String)
    frame = pl.DataFrame(
        {
            "column": pl.Series(names).gather(line_column),
            "group": pl.Series(groups.labels, dtype=pl.String).gather(line_group),
            "screened": screened,
            "note": notes.gather(line_column),
            "missing": np.concatenate(list(missing.values())),
            "lower": _fence(np.where(screened, fences.lower[at], np.inf)),
            "upper": _fence(np.where(screened, fences.upper[at], np.inf)),
            "outliers": np.where(screened, outliers[at], 0),
        }
    )
    return frame if groups.named else frame.drop("group")


def _fence(values: Floats) -> pl.Series:
    return pl.Series(np.where(np.isinf(values), np.nan, values)).fill_nan(None)


def _is_missing(column: pl.Series) -> np.ndarray:
    return (column.fill_nan(None) if column.dtype.is_float() else column).is_null().to_numpy()
