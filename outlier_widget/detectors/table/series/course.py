"""All that time has to say about a table, as plain data that can be cut into batches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints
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


@dataclass(frozen=True)
class Course:
    """`lines` are the findings, by item. Per item: its series or -1, and how odd it is."""

    lines: pl.DataFrame
    patterns: Sequence[Pattern]
    lane: Ints
    level: Floats

    def of_rows(self, rows: Ints) -> "Course":
        """Of some rows, in ascending order, as the items of a table of their own."""
        items = self.lines["item"].to_numpy()
        first, last = items.searchsorted([rows[0], rows[-1] + 1])
        places = rows.searchsorted(items[first:last])
        lines = (
            self.lines[first:last]
            .with_columns(item=places)
            .filter(rows[places] == items[first:last])
        )
        used, pattern = np.unique(np.r_[-1, lines["pattern"].to_numpy()], return_inverse=True)
        lines = lines.with_columns(pattern=pattern[1:] - 1)
        patterns = [self.patterns[at] for at in used[1:]]
        return replace(
            self, lines=lines, patterns=patterns, lane=self.lane[rows], level=self.level[rows]
        )

    def has(self, kind: str, items: Ints) -> Bools:
        return np.isin(items, self.lines.filter(kind=kind)["item"].to_numpy())

    def outcome(self, data: Data) -> Outcome:
        kinds = self.lines.partition_by("kind", as_dict=True)
        found = [
            Findings(
                str(kind),
                lines["item"].to_numpy(),
                lines["score"].to_numpy(),
                lines["strong"].to_numpy(),
                partial(self._describe_some, data, lines),
                lines["pattern"].to_numpy(),
                self.patterns,
                wish=None if kind == WRONG_TIME else "in time",
            )
            for (kind,), lines in sorted(
                kinds.items(), key=lambda each: KINDS.index(str(each[0][0]))
            )
        ]
        flagged = np.zeros(len(self.level), np.bool_)
        flagged[self.lines["item"].to_numpy()] = True
        return Outcome(found, np.where(self.level > 0, squash(self.level), 0), {METHOD: flagged})

    def _describe_some(self, data: Data, lines: pl.DataFrame, some: Ints) -> pl.DataFrame:
        return self.describe(data, lines[some])

    @staticmethod
    def describe(data: Data, lines: pl.DataFrame) -> pl.DataFrame:
        """Some `lines` as a finding's description."""
        columns = lines["column"].replace_strict(
            data.names, range(len(data.names)), default=0, return_dtype=pl.Int64
        )
        write = partial(written_cells, data, data.names or ("",), columns.to_numpy())
        expected = lines["expected_number"].to_numpy()
        expected = np.where(np.isfinite(expected), expected, np.nan)
        return lines.select(
            "column",
            "reason",
            value=pl.coalesce("value", write(lines["number"].to_numpy())),
            expected=pl.coalesce(
                "expected", write(expected, lines["step"].fill_null(1).to_numpy())
            ),
        )
