"""What time expects of any cell, in place of what the rest of its row suggests."""

from abc import abstractmethod
from collections.abc import Iterator

import numpy as np
import polars as pl

from ....support.arrays import Floats, Ints
from ...analysis import Analysis
from ...detector import Restater
from ...wording import written
from .column import Band
from .course import Course
from .following import Part, column_of

PRECISION = 0.1  # of the band's width, to which an expected value is given


class Expectations(Restater):
    calendar: tuple[str, ...]

    @abstractmethod
    def part(self, analysis: Analysis) -> Part | None: ...

    @abstractmethod
    def course(self, analysis: Analysis) -> Course | None: ...

    def _bands(
        self, analysis: Analysis, items: Ints, names: list[str], blind: bool
    ) -> Iterator[tuple[str, Ints, Band, Floats]]:
        """For each column that time governs: which items, their band, and its width in SDs."""
        part, course = self.part(analysis), self.course(analysis)
        if part is None or course is None:
            return
        lane = course.lane[items]
        for name in names:
            column = part.whole.rules.get(name)
            if column and len(some := np.flatnonzero((lane >= 0) & column.governs[lane])):
                band = part.band(name, items[some], blind=blind)
                yield name, some, band, column.habits.chance[lane[some]]

    def restate_expected(
        self, analysis: Analysis, items: Ints, column: str, texts: pl.Series
    ) -> pl.Series:
        """`texts`, or what the readings around these cells suggest. The cells have no say in it."""
        for _, some, band, _ in self._bands(analysis, items, [column], blind=True):
            known = np.isfinite(band.expected)
            steps = PRECISION * (band.upper - band.lower)[known]
            found = written(analysis.data, column, band.expected[known], steps)
            texts = texts.scatter(some[known], found)
        return texts

    @np.errstate(over="ignore", invalid="ignore")
    def restate_surprise(self, analysis: Analysis, items: Ints, sizes: Floats) -> Floats:
        """`sizes` has a line per screened column, in standard deviations."""
        data = analysis.data
        for name, some, band, deviations in self._bands(
            analysis, items, list(data.names), blind=False
        ):
            error = column_of(data, name)[items[some]] - band.expected
            room = np.where(error > 0, band.upper, band.lower) - band.expected
            sizes[data.names.index(name), some] = np.nan_to_num(
                deviations * error / room, posinf=1e6
            )
        return sizes

    def restate_explanation(self, analysis: Analysis, shares: pl.DataFrame) -> pl.DataFrame:
        """Lines of `explain` by `item`. Where time found a cell wrong, it has the whole blame."""
        if (course := self.course(analysis)) is None:
            return shares
        data, items = analysis.data, shares["item"].cast(pl.Int64).unique().to_numpy()
        found = course.lines.filter(pl.col("item").is_in(items.tolist())).drop_nulls(
            "expected_number"
        )
        texts = course.describe(data, found)["expected"]
        parts = [found.select("item", "column", "score", "expected_number", instead=texts)]
        for name, some, band, _ in self._bands(analysis, items, list(data.names), blind=False):
            texts = written(data, name, band.expected, PRECISION * (band.upper - band.lower))
            cells = {"item": items[some], "expected_number": band.expected, "instead": texts}
            parts.append(pl.DataFrame(cells).drop_nulls().with_columns(column=pl.lit(name)))
        found = pl.concat(parts, how="diagonal_relaxed").unique(["item", "column"], keep="first")
        score, restated = pl.col("score").fill_null(0), pl.col("column").is_in(self.calendar)
        return (
            shares.join(found, ["item", "column"], "left", maintain_order="left")
            .with_columns(
                expected=pl.coalesce(
                    pl.when(restated).then("value"), "expected_number", "expected"
                ),
                expected_text=pl.coalesce(
                    pl.when(restated).then("text"), "instead", "expected_text"
                ),
                share=(score / score.sum().over("item")).fill_nan(pl.col("share")),
            )
            .select(shares.columns)
        )
