"""Flags the cells that contradict their row, and says what each should be."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl
from scipy import special

from outlier_widget.support.arrays import Bools, Floats, Ints, chunks
from outlier_widget.support.progress import steps

from ...analysis import Analysis
from ...common.distance import RobustDistance
from ...common.fences import Fences
from ...detector import Explainer
from ...findings import Findings, Outcome
from ...stored import Stored
from ..separate_groups import SeparateGroups
from ..spellings import UNEXPECTED_CATEGORY, Spellings
from ..zeros import Zeros
from .blame import NO_SLIP, Bar
from .inquiry import Inquiry
from .judge import Judge, Judged
from .later_dates import date_shifts
from .predictor import Predictor
from .reader import ModelColumns, Reader
from .relations import best_predictors
from .shared import SharedCauses
from .strictness import Strictness
from .values import Possible
from .words import whole_row_reasons

UNEXPECTED_VALUE = "unexpected value"
SAMPLE_ROWS, SAMPLE_CELLS, LEAST_SAMPLE = 4000, 250_000, 1000
# One residual of this size, or so many values this far out in spreads, make a far row doubtful.
DOUBTFUL_SIZE, DOUBTFUL_CELLS, DOUBTFUL_PLACE = 3.5, 3, 2.0
NEARLY = 1.0  # in evidence under the bar; with less, a large residual is one of many like it
TOGETHER = 1e-6  # the chance of a row's residuals, were they independent, that confirms it as odd
ECHOES = 2  # times over that one departure shows among the residuals of related columns
FEATURE_LEVELS = 32


@dataclass(frozen=True, eq=False)
class Cells(Stored, Explainer):
    name = "cells"
    extremes_in = "cells"
    precedence = 70
    needs = (Spellings, Zeros, SeparateGroups, Fences)

    layout: ModelColumns
    cell_judge: Judge
    possible: Possible
    predictors: Ints  # each column's best other, or -1
    shared: SharedCauses
    strictness: Strictness = field(metadata={"key": "standing"})

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        size = int(np.clip(SAMPLE_CELLS // len(data.screened), LEAST_SAMPLE, SAMPLE_ROWS))
        items = data.sample(size)
        layout, block = ModelColumns.fit(analysis, items)
        reader = analysis.kept(Reader, lambda: Reader(analysis, layout))
        judge = Judge.fit(analysis, reader, items, block)
        first = judge.judged(analysis, reader)
        strictness = Strictness.fit(analysis, first, judge.bar)
        if strictness.mistakes:
            judge = judge.expecting(strictness.mistakes, block)
            first = judge.judged(analysis, reader)
        wrong = analysis.kept(Judged, lambda: strictness.kept(first)).wrong
        sound = np.where(np.isnan(block.numbers), np.nan, reader.raw(items))
        sampled = wrong.take(np.isin(wrong.rows, items) & (wrong.columns < reader.width))
        order = np.argsort(items)
        sound[sampled.columns, order[items.searchsorted(sampled.rows, sorter=order)]] = np.nan
        return cls(
            layout,
            judge,
            Possible.fit(sound),
            best_predictors(judge.predictor, block, len(layout.names)),
            SharedCauses.fit(wrong, strictness.strong(analysis, wrong, judge.bar), reader),
            strictness,
        )

    @property
    def predictor(self) -> Predictor:
        return self.cell_judge.predictor

    @property
    def bar(self) -> Bar:
        return self.cell_judge.bar

    def _reader(self, analysis: Analysis) -> Reader:
        def of_later_batch() -> Reader:
            reader = Reader(analysis, self.layout)
            reader.shifts = date_shifts(reader, self.predictor, self.possible, self.predictors)
            return reader

        return analysis.kept(Reader, of_later_batch)

    def _judged(self, analysis: Analysis) -> Judged:
        return analysis.kept(
            Judged,
            lambda: self.strictness.kept(self.cell_judge.judged(analysis, self._reader(analysis))),
        )

    def _inquiry(self, analysis: Analysis, items: Ints) -> Inquiry:
        wrong = self._judged(analysis).wrong
        return Inquiry(self._reader(analysis), self.predictor, self.possible, wrong, items)

    def second_opinion(self, analysis: Analysis, far: Ints) -> Bools:
        """Which of these `far` items are doubtful, and in a second line which are plainly odd.

        A robust distance knows nothing of skew, rounding or categories, which this model does.
        """
        reader = self._reader(analysis)
        if not len(far) or not self.predictor.joint or reader.width < len(analysis.data.names):
            return np.ones((2, len(far)), dtype=np.bool_)

        margins, least = self._judged(analysis).margins, self.bar.size

        def opinion(part: slice) -> Bools:
            block = reader.block(far[part])
            sizes = self.predictor.surprise(block).size[: reader.width]
            places = np.abs(self.predictor.scaled(block.numbers))
            worst, together = (
                sizes.max(axis=0),
                np.square(sizes).sum(axis=0) - np.square(sizes.max(axis=0)),
            )
            odd = (worst > least) & (margins[far[part]] > -NEARLY)
            odd |= together > ECHOES * special.chdtri(reader.width, TOGETHER)
            odd |= self.predictor.beyond(block.numbers, least, least).sum(axis=0) > 1
            spread_out = (places > DOUBTFUL_PLACE).sum(axis=0) >= DOUBTFUL_CELLS
            return np.array([odd | (worst > DOUBTFUL_SIZE) | spread_out, odd])

        return np.hstack([opinion(part) for part in chunks(len(far), reader.width)])

    def judge(self, analysis: Analysis) -> Outcome:
        margins, wrong = self._judged(analysis)
        reader = self._reader(analysis)
        strong = self.strictness.strong(analysis, wrong, self.bar)
        pattern, patterns, ordinary = self.shared.of(wrong, strong, reader)
        strong &= ~ordinary

        def describe(lines: Ints) -> pl.DataFrame:
            some = wrong.take(lines)
            return pl.concat(
                self._inquiry(analysis, some.rows[part]).words(some.take(part), self.predictors)
                for part in chunks(len(lines), len(self.layout.names))
            )

        score = np.maximum(wrong.size, np.sqrt(2 * wrong.evidence))
        found = Findings(UNEXPECTED_VALUE, wrong.rows, score, strong, describe, pattern, patterns)
        numeric, slipped = wrong.columns < reader.width, wrong.slip != NO_SLIP
        parts = [
            replace(found, telling=True).only(slipped),
            found.only(numeric & ~slipped),
            replace(found, kind=UNEXPECTED_CATEGORY, card_hint="among its like").only(~numeric),
        ]
        return Outcome(parts, self.strictness.oddness(analysis, margins))

    def explain(self, analysis: Analysis, items: Ints) -> pl.DataFrame:
        return self._inquiry(analysis, items).explanation(_whole(analysis, items), self.bar)

    def as_a_whole(self, analysis: Analysis, items: Ints) -> pl.Series:
        """A sentence on each far row, which names the cell that `explain` puts first."""

        def of_part(items: Ints) -> pl.Series:
            inquiry, whole = self._inquiry(analysis, items), _whole(analysis, items)
            cells = inquiry.explanation(whole, self.bar, leading=True)
            return whole_row_reasons(cells, cells["size"].to_numpy())

        return pl.concat(
            of_part(items[part]) for part in chunks(len(items), len(analysis.data.screened))
        )

    def expected(self, analysis: Analysis, items: Ints, columns: Sequence[str]) -> pl.Series:
        place = {name: at for at, name in enumerate(self.layout.names)}
        places = np.array([place.get(name, -1) for name in columns], dtype=np.int64)
        text = pl.repeat(None, len(items), dtype=pl.String, eager=True)
        # A row is predicted whole, so once however many of its cells are wanted.
        rows = np.unique(items[places >= 0])
        owners = np.where(places >= 0, rows.searchsorted(items), -1)
        for part in steps(chunks(len(rows), len(place)), "Predicting") if len(rows) else ():
            at = np.flatnonzero((owners >= part.start) & (owners < part.stop))
            inquiry = self._inquiry(analysis, rows[part])
            text = text.scatter(at, inquiry.expected_texts(places[at], owners[at] - part.start))
        rest = np.flatnonzero(places < 0)
        if len(rest) and (distance := analysis.rule(RobustDistance)):
            names = [columns[at] for at in rest.tolist()]
            text = text.scatter(rest, distance.expected(analysis, items[rest], names))
        return text

    def remarks(self, analysis: Analysis, items: Ints) -> pl.Series:
        if not self.layout.names:
            return pl.repeat("Nothing sets this row apart", len(items), eager=True)
        return pl.concat(
            self._inquiry(analysis, items[part]).remarks(self.predictors)
            for part in chunks(len(items), len(self.layout.names))
        )

    def surprise(self, analysis: Analysis, items: Ints) -> Floats:
        parts = chunks(len(items), len(self.layout.names))
        return np.hstack([self._inquiry(analysis, items[part]).sizes() for part in parts])

    def best_predictor(self, name: str) -> str | None:
        names = self.layout.names
        best = self.predictors[names.index(name)] if name in names else -1
        return names[best] if best >= 0 else None

    def features(self, analysis: Analysis, items: Ints) -> Floats:
        """The numbers' normal scores, the dates, and an indicator for the commonest levels."""
        distance, reader = analysis.rule(RobustDistance), self._reader(analysis)
        parts = [distance.features(analysis, items).T] if distance else []
        dates = [at for at, name in enumerate(self.layout.numbers) if name in analysis.data.dates]
        if dates or self.layout.categories:
            block = reader.block(items)
            parts.append(np.nan_to_num(np.arcsinh(self.predictor.scaled(block.numbers)[dates])))
            each = max(2, FEATURE_LEVELS // max(len(self.layout.categories), 1))
            for line, levels in zip(block.levels, reader.levels, strict=False):
                parts.append(line == np.arange(min(each, len(levels)))[:, None])
        return np.ascontiguousarray(np.vstack(parts or [np.zeros(len(items))]).T, dtype=np.float32)


def _whole(analysis: Analysis, items: Ints) -> tuple[Floats, Floats] | None:
    distance = analysis.rule(RobustDistance)
    return distance.blame(analysis, items) if distance else None
