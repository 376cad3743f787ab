"""Flags rows by their robust distance, and says which columns make it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.special import ndtri

from outlier_widget.support.arrays import Floats, Ints, Selection, chunks
from outlier_widget.support.workers import threaded

from ...analysis import Analysis
from ...detector import Explainer, as_shares, shares_frame
from ...findings import Findings, Outcome, squash
from ...scaler import Scaler, plot_sample
from ...stored import Json
from ...wording import written_cells
from ..fences import Fences
from .model import Distances, Model, fit_model, sample_size
from .sentences import sentences

FAR_FROM_CENTRE = "far from the centre"
NEGLIGIBLE = 1e-50  # in scales; left by a column with values near 1e308, and slow to multiply


@dataclass(frozen=True, eq=False)
class RobustDistance(Explainer):
    name = "robust_distance"
    extremes_in = "rows"
    precedence = 80
    needs = (Scaler, Fences)

    model: Model

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        if not data.names:
            return None
        sample = data.sample(sample_size(len(data.names)))
        return cls(fit_model(analysis.require(Scaler).standardise(data, sample), len(data)))

    def distances(self, analysis: Analysis) -> Distances:
        def measure() -> Distances:
            parts = analysis.require(Scaler).over_rows(analysis.data, self.model.judge)
            return Distances(*map(np.concatenate, zip(*parts, strict=True)))

        return analysis.kept(Distances, measure)

    def judge(self, analysis: Analysis) -> Outcome:
        found = self.distances(analysis)
        items = np.flatnonzero(found.strong)
        far = self.findings(analysis, items, np.sqrt(found.distance[items]))
        return Outcome([far], squash(found.level), {self.name: found.strong})

    def findings(self, analysis: Analysis, items: Ints, score: Floats) -> Findings:
        """That these items are far from the centre, by this or another measure."""
        return Findings(
            FAR_FROM_CENTRE,
            items,
            score,
            np.ones(len(items), dtype=np.bool_),
            lambda lines: self.remarks(analysis, items[lines]).to_frame("reason"),
        )

    def filled(self, analysis: Analysis, items: Selection) -> Floats:
        """Standardised, a line per column, with each missing cell at its expected value."""
        covariance, scaler = self.model.covariance, analysis.require(Scaler)
        block = scaler.standardise(analysis.data, items)
        if (missing := np.isnan(block)).any():
            block[missing] = (covariance.offsets(block)[0] + covariance.centre[:, None])[missing]
        block[np.abs(block) < NEGLIGIBLE] = 0
        return block

    def matrix(self, analysis: Analysis) -> Floats:
        """The whole table `filled`, a row per item."""

        def whole() -> Floats:
            lines = np.empty((len(analysis.data.names), len(analysis.data)))

            def fill(rows: slice) -> None:
                lines[:, rows] = self.filled(analysis, rows)

            threaded(fill, chunks(len(analysis.data), len(lines)), lines.size)
            return lines.T

        return analysis.kept("matrix", whole)

    def explain(self, analysis: Analysis, items: Ints) -> pl.DataFrame:
        data, (shares, expected) = analysis.data, self.blame(analysis, items)
        return shares_frame(items, data.names, data.values(items), expected, shares)

    def blame(self, analysis: Analysis, items: Ints) -> tuple[Floats, Floats]:
        """Each cell's share of its row's distance, and its expected value; a line per column."""
        data = analysis.data
        block = analysis.require(Scaler).standardise(data, items)
        parts = np.where(np.isnan(block), 0, np.multiply(*self.model.covariance.offsets(block)))
        infinite = np.isinf(data.values(items))
        parts = np.where(infinite.any(axis=0), infinite, parts)
        return as_shares(parts), self._expected(analysis, items)

    def expected(self, analysis: Analysis, items: Ints, columns: Sequence[str]) -> pl.Series:
        data = analysis.data
        places = data.places_of(columns)
        values = np.full(len(items), np.nan)
        for part in chunks(len(items), len(data.names)):
            block = self._expected(analysis, items[part])
            values[part] = block[places[part], np.arange(block.shape[1])]
        steps = analysis.require(Scaler).units[data.groups.codes[items], places]
        return written_cells(data, data.names, places, values, steps).scatter(
            np.flatnonzero(places < 0), None
        )

    def _expected(self, analysis: Analysis, items: Ints) -> Floats:
        data, scaler = analysis.data, analysis.require(Scaler)
        block = scaler.standardise(data, items)
        # A cell outside its fences would drag along what is expected of every other.
        block[analysis.require(Fences).cells(analysis).sides(items) != 0] = np.nan
        return scaler.restore(self.model.covariance.expected(block), data.groups.codes[items])

    def remarks(self, analysis: Analysis, items: Ints) -> pl.Series:
        data, scaler = analysis.data, analysis.require(Scaler)
        strong = self.distances(analysis).strong
        return pl.concat(
            sentences(data, scaler, self.model.covariance, items[part], strong[items[part]])
            for part in chunks(len(items), len(data.names))
        )

    def features(self, analysis: Analysis, items: Ints) -> Floats:
        """Each value's rank as a normal score; 0 where missing."""
        references = analysis.kept(
            "ranks", lambda: [line[~np.isnan(line)] for line in np.sort(plot_sample(analysis))]
        )
        block = analysis.require(Scaler).standardise(analysis.data, items)
        for line, reference in zip(block, references, strict=True):
            ranks = _doubled_ranks(reference, line)
            line[:] = np.where(np.isnan(line), 0, ndtri((ranks + 1) / (2 * len(reference) + 2)))
        return np.ascontiguousarray(block.T, dtype=np.float32)

    def to_json(self) -> Json:
        return self.model.to_json()

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls(Model.from_json(content))


def _doubled_ranks(reference: Floats, values: Floats) -> Ints:
    """How many of the sorted `reference` are below each value, plus how many are not above it."""
    below = reference.searchsorted(values)
    # The search is most of the cost, and only a tie needs a second one.
    tied = np.flatnonzero(np.append(reference, np.nan)[below] == values)
    ranks = 2 * below
    ranks[tied] = below[tied] + reference.searchsorted(values[tied], "right")
    return ranks
