"""All that time has to say about a table, as plain data that can be cut into batches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints, Selection
from ...columns.data import Data
from ...findings import Findings, Outcome, Pattern, squash
from ...wording import written_cells
from .kinds import KINDS, WRONG_TIME

METHOD = "time_series"  # in a comparison of methods, and as a column of `rows`
LINES = pl.Schema(
    {
        "item": pl.Int64,
        "kind": pl.String,
        "column": pl.String,
        "score": pl.Float64,
        "strong": pl.Boolean,
        "pattern": pl.Int64,
        "reason": pl.String,
        "number": pl.Float64,
        "expected_number": pl.Float64,
        "step": pl.Float64,
        "value": pl.String,
        "expected": pl.String,
    }
)
RANKED = ["item", "score", "strong", "pattern"]


@dataclass(frozen=True)
class TimeFindings:
    """`lines` are the findings, by item. Per item: its series or -1, and how odd it is."""

    lines: pl.DataFrame
    patterns: Sequence[Pattern]
    lane: Ints
    level: Floats

    def of_rows(self, rows: Ints) -> "TimeFindings":
        """Of some rows, in ascending order, as the items of a table of their own."""
        items = self.lines["item"].to_numpy()
        first, last = items.searchsorted([rows[0], rows[-1] + 1])
        places = rows.searchsorted(items[first:last])
        lines = self.lines[first:last].with_columns(item=places)
        lines = lines.filter(rows[places] == items[first:last])
        used, pattern = np.unique(np.r_[-1, lines["pattern"].to_numpy()], return_inverse=True)
        lines = lines.with_columns(pattern=pattern[1:] - 1)
        patterns = [self.patterns[at] for at in used[1:]]
        return TimeFindings(lines, patterns, self.lane[rows], self.level[rows])

    def has(self, kind: str, items: Ints) -> Bools:
        return np.isin(items, self.lines.filter(kind=kind)["item"].to_numpy())

    def outcome(self, data: Data) -> Outcome:
        found = []
        for kind in sorted(self.lines["kind"].unique(), key=KINDS.index):
            lines = self.lines.filter(kind=kind)
            items, scores, strong, pattern = map(pl.Series.to_numpy, lines[RANKED])
            describe = partial(described, data, lines)
            each = Findings(kind, items, scores, strong, describe, pattern, self.patterns)
            found.append(each if kind == WRONG_TIME else replace(each, card_hint="in time"))
        flagged = np.zeros(len(self.level), np.bool_)
        flagged[self.lines["item"].to_numpy()] = True
        return Outcome(found, np.where(self.level > 0, squash(self.level), 0), {METHOD: flagged})


def described(data: Data, lines: pl.DataFrame, some: Selection = slice(None)) -> pl.DataFrame:
    """Some `lines` as a finding's description."""
    lines, places = lines[some], range(len(data.names))
    columns = lines["column"].replace_strict(data.names, places, default=0, return_dtype=pl.Int64)
    write = partial(written_cells, data, data.names or ("",), columns.to_numpy())
    numbers, steps = lines["expected_number"].to_numpy(), lines["step"].fill_null(1).to_numpy()
    expected = write(np.where(np.isfinite(numbers), numbers, np.nan), steps)
    value = pl.coalesce("value", write(lines["number"].to_numpy()))
    return lines.select("column", "reason", value=value, expected=pl.coalesce("expected", expected))
