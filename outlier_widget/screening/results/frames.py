"""A screening's frames of cells, columns and patterns."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from ...detectors.columns.data import Data
from ...detectors.common.fences.detector import FencedCells
from ...support.arrays import Floats, Ints
from ...tables.names import counted
from .merging import CountedPattern, PatternName


def nullable(numbers: Ints) -> pl.Series:
    """Whole numbers, with null for -1."""
    return pl.Series(numbers, dtype=pl.Int64).replace(-1, None)


def patterns_frame(
    patterns: Mapping[PatternName, CountedPattern], numbers: Mapping[PatternName, int], noun: str
) -> pl.DataFrame:
    def description(each: CountedPattern) -> str:
        if not each.pattern.counted:
            return each.pattern.words
        verb = "has" if each.count == 1 else "have"
        return f"{counted(each.count, noun)} {verb} {each.pattern.words}"

    found = patterns.values()
    frame = pl.DataFrame(
        [
            pl.Series("pattern", [numbers[name] for name in patterns], pl.Int64),
            pl.Series("kind", [each.kind for each in found], pl.String),
            pl.Series("column", [each.pattern.column for each in found], pl.String),
            pl.Series("count", [each.count for each in found], pl.Int64),
            pl.Series("description", [description(each) for each in found], pl.String),
            pl.Series("start", [each.pattern.start for each in found]),
            pl.Series("end", [each.pattern.end for each in found]),
        ]
    )
    return frame.sort("pattern")


def cells_frame(data: Data, cells: FencedCells) -> pl.DataFrame:
    """Its `row` holds items, in input order."""
    frame = pl.DataFrame(
        {
            "row": cells.items,
            "column": pl.Series(data.names, dtype=pl.String).gather(cells.columns),
            "value": cells.values,
            "lower": _fence(cells.lower[cells.places]),
            "upper": _fence(cells.upper[cells.places]),
        }
    )
    return frame.sort("row", maintain_order=True)


def text_cells_frame(data: Data) -> pl.DataFrame:
    """Its `row` holds items, in input order."""
    lines = [
        (int(item), name, str(text))
        for name, items in data.text_rows.items()
        for item, text in zip(items, data.source.frame[name].gather(items), strict=True)
    ]
    schema = pl.Schema({"row": pl.Int64, "column": pl.String, "text": pl.String})
    return pl.DataFrame(lines, schema, orient="row").sort("row", maintain_order=True)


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
    data: Data, fences: FencedCells, missing: dict[str, Ints], outliers: Ints
) -> pl.DataFrame:
    """A line per input column, and per group where there are groups."""
    names, groups = list(missing), data.groups
    place = {name: column for column, name in enumerate(data.names)}
    columns = np.array([place.get(name, -1) for name in names])
    line_column = np.repeat(np.arange(len(names)), len(groups))
    line_group = np.tile(np.arange(len(groups)), len(names))

    def fenced(per_column: Floats, otherwise: float) -> Floats:
        """The last place is that of every column that holds no screened numbers."""
        padded = np.pad(per_column, [(0, 0), (0, 1)], constant_values=otherwise)
        lines: Floats = padded[line_group, columns[line_column]]
        return lines

    notes = pl.Series([data.column_notes.get(name) for name in names], dtype=pl.String)
    frame = pl.DataFrame(
        {
            "column": pl.Series(names).gather(line_column),
            "group": pl.Series(groups.labels, dtype=pl.String).gather(line_group),
            "screened": np.isin(names, data.screened)[line_column],
            "note": notes.gather(line_column),
            "missing": np.concatenate(list(missing.values())),
            "lower": _fence(fenced(fences.lower, np.inf)),
            "upper": _fence(fenced(fences.upper, np.inf)),
            "outliers": fenced(outliers, 0),
        }
    )
    return frame if groups.named else frame.drop("group")


def _fence(values: Floats) -> pl.Series:
    return pl.Series(np.where(np.isinf(values), np.nan, values)).fill_nan(None)


def _is_missing(column: pl.Series) -> np.ndarray:
    return (column.fill_nan(None) if column.dtype.is_float() else column).is_null().to_numpy()


def blaming(shares: pl.DataFrame, leading: pl.DataFrame) -> pl.DataFrame:
    """Explanations that agree with findings on columns that the explainer left blameless."""
    cell = ["item", "column"]
    passed_over = leading.join(shares.filter(pl.col("share") != 0), cell, "anti")
    if passed_over.is_empty():
        return shares
    added = passed_over.join(shares, cell, "anti")
    added = added.select(*cell, text="value", expected_text="expected")
    named = passed_over.select("item", named="column")
    both = pl.concat([shares, added], how="diagonal")
    both = both.join(named, "item", "left", maintain_order="left")
    share = pl.coalesce((pl.col("column") == pl.col("named")).cast(pl.Float64), "share")
    return both.with_columns(share=share).drop("named")
