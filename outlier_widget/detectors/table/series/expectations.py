"""What time expects of any cell, in place of what the rest of its row suggests."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ....support.arrays import Floats, Ints
from ...analysis import Analysis
from ...columns.data import Data
from ...detector import Restater
from ...wording import written
from .axis import TimeAxis
from .column import Band, ColumnRule
from .time_findings import TimeFindings, described
from .windows import MARGINS

PRECISION = 0.1  # of the band's width, to which an expected value is given
PIECE = 2 * max(MARGINS.values())  # readings: more than any window sees to one side


def column_of(data: Data, name: str) -> Floats:
    return data.columns[data.names.index(name)]


@dataclass(frozen=True)
class Part:
    """A `whole` table followed through time, and the `rows` of one analysis; None for all."""

    data: Data
    axis: TimeAxis
    rules: dict[str, ColumnRule]
    whole: TimeFindings
    rows: Ints | None = None

    @property
    def findings(self) -> TimeFindings:
        return self.whole if self.rows is None else self.whole.of_rows(self.rows)

    def of_rows(self, rows: Ints) -> "Part":
        return replace(self, rows=rows)

    def band(self, name: str, items: Ints, *, blind: bool = False) -> Band:
        """What time expects of some cells. If `blind`, they have no say in it themselves."""
        lanes, place_of = self.axis.lanes, self.axis.place_of
        places = place_of[items if self.rows is None else self.rows[items]]
        lines = np.full((3, len(items)), np.nan)
        if not (timed := places >= 0).any():
            return Band(*lines)
        # Only the pieces around the items are read.
        pieces = np.flatnonzero(np.convolve(np.bincount(places[timed] // PIECE), [1, 1, 1])) - 1
        read = (PIECE * pieces[:, None] + np.arange(PIECE)).ravel()
        read = read[(read >= 0) & (read < len(lanes))]
        near = lanes if len(read) == len(lanes) else lanes.only(read)
        readings, places = column_of(self.data, name)[near.items], read.searchsorted(places[timed])

        found = self.whole.lines.filter(pl.col("column") == name).select("item", "expected_number")
        odd = place_of[found["item"].to_numpy()]
        at = np.minimum(read.searchsorted(odd), len(read) - 1)
        at, instead = at[read[at] == odd], found["expected_number"].to_numpy()[read[at] == odd]
        readings[at] = np.nan
        if blind:
            readings[places] = np.nan
        band = np.array(self.rules[name].band(near, readings))
        band[:, at] += instead - band[0, at]
        lines[:, timed] = band[:, places]
        return Band(*lines)


class Expectations(Restater):
    calendar: tuple[str, ...]

    @abstractmethod
    def part(self, analysis: Analysis) -> Part | None: ...

    @abstractmethod
    def findings(self, analysis: Analysis) -> TimeFindings | None: ...

    def _bands(
        self, analysis: Analysis, items: Ints, only: str | None = None
    ) -> Iterator[tuple[str, Ints, Band, Floats]]:
        """For each column that time governs: which items, their band, and its width in SDs.

        The cells of an `only` column have no say in their own band.
        """
        part, findings = self.part(analysis), self.findings(analysis)
        if part is None or findings is None:
            return
        lane = findings.lane[items]
        for name, column in part.rules.items():
            some = np.flatnonzero((lane >= 0) & column.governs[lane])
            if only in (None, name) and len(some):
                band = part.band(name, items[some], blind=only is not None)
                yield name, some, band, column.baseline.chance[lane[some]]

    def restate_expected(
        self, analysis: Analysis, items: Ints, column: str, texts: pl.Series
    ) -> pl.Series:
        """`texts`, or what the readings around these cells suggest."""
        for _, some, band, _ in self._bands(analysis, items, column):
            known = np.isfinite(band.expected)
            steps = PRECISION * (band.upper - band.lower)[known]
            found = written(analysis.data, column, band.expected[known], steps)
            texts = texts.scatter(some[known], found)
        return texts

    @np.errstate(over="ignore", invalid="ignore")
    def restate_surprise(self, analysis: Analysis, items: Ints, sizes: Floats) -> Floats:
        """`sizes` has a line per screened column, in standard deviations."""
        data = analysis.data
        for name, some, band, deviations in self._bands(analysis, items):
            error = column_of(data, name)[items[some]] - band.expected
            room = np.where(error > 0, band.upper, band.lower) - band.expected
            sizes[data.names.index(name), some] = np.nan_to_num(
                deviations * error / room, posinf=1e6
            )
        return sizes

    def restate_explanation(self, analysis: Analysis, shares: pl.DataFrame) -> pl.DataFrame:
        """Lines of `explain` by `item`. Where time found a cell wrong, it has the whole blame."""
        if (findings := self.findings(analysis)) is None:
            return shares
        data, items = analysis.data, shares["item"].cast(pl.Int64).unique().to_numpy()
        found = findings.lines.filter(pl.col("item").is_in(items.tolist()))
        found = found.drop_nulls("expected_number")
        texts = described(data, found)["expected"]
        parts = [found.select("item", "column", "score", "expected_number", instead=texts)]
        for name, some, band, _ in self._bands(analysis, items):
            texts = written(data, name, band.expected, PRECISION * (band.upper - band.lower))
            cells = {"item": items[some], "expected_number": band.expected, "instead": texts}
            parts.append(pl.DataFrame(cells).drop_nulls().with_columns(column=pl.lit(name)))
        found = pl.concat(parts, how="diagonal_relaxed").unique(["item", "column"], keep="first")
        score, restated = pl.col("score").fill_null(0), pl.col("column").is_in(self.calendar)
        number = pl.coalesce(pl.when(restated).then("value"), "expected_number", "expected")
        text = pl.coalesce(pl.when(restated).then("text"), "instead", "expected_text")
        share = (score / score.sum().over("item")).fill_nan(pl.col("share"))
        joined = shares.join(found, ["item", "column"], "left", maintain_order="left")
        return joined.with_columns(expected=number, expected_text=text, share=share)[shares.columns]
