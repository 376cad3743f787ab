"""Judges cells by their column's fences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.stats.selection import outside, positions_outside
from outlier_widget.support.arrays import Bools, Floats, Ints, Selection
from outlier_widget.support.workers import threaded

from ...analysis import Analysis
from ...columns.data import Data
from ...detector import Detector, Unfitted
from ...findings import Findings, Outcome
from ...scaler import Scaler
from ...settings import FENCES, QUICK_SETTINGS
from ...stored import Json, numbers_in
from ...wording import written_cells
from .fitting import fit_bounds, thresholds_of

OUTSIDE_FENCES = "outside fences"
USUAL_WIDTH = 18  # in scales, between the default fences of a normal column


class FencedCells:
    """One data set's fences, as (groups, columns), and in parallel arrays the cells outside.

    An infinite cell is outside any fence. The cells come column by column.
    """

    def __init__(
        self, data: Data, lower: Floats, upper: Floats, found: Sequence[Ints] | None = None
    ) -> None:
        self._data, self.lower, self.upper = data, lower, upper
        width = len(data.names)
        if found is None and (block := data.stacked) is not None:
            bounds = (data.groups.spread(side, slice(None)).T for side in (lower, upper))
            cells = np.flatnonzero(outside(block, *bounds))
            (self.columns, self.items), self.values = np.divmod(cells, len(data)), block.take(cells)
        else:
            found = found or threaded(self._outside_in, range(width), len(data) * width)
            self.columns = np.repeat(np.arange(width), [len(items) for items in found])
            self.items = np.concatenate(found)
            self.values = np.concatenate([*map(np.take, data.columns, found)])
        self.places = data.groups.codes[self.items], self.columns

    def _outside_in(self, column: int) -> Ints:
        values, lower, upper = self._data.columns[column], self.lower.T, self.upper.T
        # Only what passes the tightest group's fence needs its own group's looked up.
        items = positions_outside(values, lower[column].max(), upper[column].min())
        if len(self.lower) == 1:
            return items
        codes = self._data.groups.codes.take(items)
        own = lower[column].take(codes), upper[column].take(codes)
        return items.compress(outside(values.take(items), *own))

    def still_outside(self, lower: Floats, upper: Floats) -> list[Ints] | None:
        """Each column's items outside other fences, if none of those lies further in than ours."""
        if not (lower.size and (lower <= self.lower).all() and (upper >= self.upper).all()):
            return None
        still = outside(self.values, lower[self.places], upper[self.places])
        starts = self.columns[still].searchsorted(np.arange(1, lower.shape[1]))
        return np.split(self.items[still], starts)

    @cached_property
    def flags(self) -> Bools:
        """Whether each item has a cell outside."""
        flags = np.zeros(len(self._data), dtype=np.bool_)
        flags[self.items] = True
        return flags

    @cached_property
    def _per_item(self) -> Ints:
        """Beside each cell, how many its item has outside."""
        _, owners, counts = np.unique(self.items, return_inverse=True, return_counts=True)
        return counts[owners]

    @cached_property
    def counts(self) -> Ints:
        """The cells outside, by group and column."""
        flat = np.ravel_multi_index(self.places, self.lower.shape)
        return np.bincount(flat, minlength=self.lower.size).reshape(self.lower.shape)

    @cached_property
    def beyond(self) -> Floats:
        """How far each cell is past its fence, in the user's units."""
        with np.errstate(invalid="ignore", over="ignore"):
            past = np.fmax(
                self.lower[self.places] - self.values, self.values - self.upper[self.places]
            )
        return np.where(np.isinf(self.values), np.inf, past)

    def sides(self, items: Selection) -> Ints:
        """1 above the fences, -1 below and 0 inside or missing; a line per column."""
        values, spread = self._data.values(items), self._data.groups.spread
        above = (values > spread(self.upper, items).T) | (values == np.inf)
        below = (values < spread(self.lower, items).T) | (values == -np.inf)
        sides: Ints = above.astype(np.int8) - below
        return sides

    def widths(self, analysis: Analysis) -> Floats:
        """How far apart each cell's fences are, or would usually be where that says nothing."""
        with np.errstate(invalid="ignore", over="ignore"):
            width: Floats = (self.upper - self.lower)[self.places]
            if (usable := np.isfinite(width) & (width > 0)).all():
                return width
            return np.where(usable, width, USUAL_WIDTH * self.scales(analysis))

    def scales(self, analysis: Analysis, lines: Selection = slice(None)) -> Floats:
        """The scale of each cell's group and column, in the user's units."""
        units = analysis.require(Scaler).units
        return np.asarray(units[self.places[0][lines], self.columns[lines]])

    def findings(self, analysis: Analysis) -> Findings:
        # Fences that decide alone need no scales until they are worded.
        alone = analysis.settings.deciding_methods == (FENCES,)
        steps = self.widths(analysis) / USUAL_WIDTH if alone else self.scales(analysis)
        with np.errstate(over="ignore"):
            score = self.beyond / steps
        return Findings(
            OUTSIDE_FENCES,
            self.items,
            score,
            np.isinf(self.values),
            lambda lines: self._describe(lines, self.scales(analysis, lines)),
        )

    def _describe(self, lines: Ints, scale: Floats) -> pl.DataFrame:
        values = self.values[lines]
        places = self.places[0][lines], self.columns[lines]
        lower, upper = self.lower[places], self.upper[places]
        high = values > upper
        # Enough digits to tell the value from its fence.
        with np.errstate(over="ignore"):
            step = np.fmin(scale, self.beyond[lines] * 10)
        written = partial(written_cells, self._data, self._data.names, self.columns[lines])
        frame = pl.DataFrame(
            {
                "column": pl.Series(self._data.names, dtype=pl.String).gather(self.columns[lines]),
                "value": written(values),
                "lower": lower,
                "upper": upper,
                "rounded": written(values, step / 10),
                "fence": written(np.where(high, upper, lower), step),
                "side": pl.Series(["lower", "upper"]).gather(high.astype(np.int8)),
                "infinite": np.isinf(values),
                "more": self._per_item[lines] - 1,
            }
        )
        first = (
            pl.when("infinite")
            .then(pl.format("{} is infinite", "column"))
            .otherwise(
                pl.format("{} is {}; the {} fence is {}", "column", "rounded", "side", "fence")
            )
        )
        rest = (
            pl.when(pl.col("more") > 1)
            .then(pl.format(" ({} more cells are outside)", "more"))
            .when(pl.col("more") == 1)
            .then(pl.lit(" (1 more cell is outside)"))
            .otherwise(pl.lit(""))
        )
        return frame.select("column", "value", "lower", "upper", reason=first + rest)


@dataclass(frozen=True, eq=False)
class Fences(Detector):
    """`lower` and `upper` are (groups, columns), infinite where there is no fence."""

    name = "fences"
    extremes_in = "numbers"
    precedence = 60
    reads = QUICK_SETTINGS

    columns: tuple[str, ...]
    groups: tuple[str | None, ...]
    lower: Floats
    upper: Floats
    notes: tuple[str, ...] = ()

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        data = analysis.data
        lower, upper, notes, found = fit_bounds(thresholds_of(data, analysis.settings), analysis)
        if found:
            analysis.kept(FencedCells, lambda: FencedCells(data, lower, upper, found), cls.reads)
        return cls(data.names, data.groups.labels, lower, upper, notes)

    def cells(self, analysis: Analysis) -> FencedCells:
        return analysis.kept(FencedCells, lambda: self._apply(analysis), self.reads)

    def _apply(self, analysis: Analysis) -> FencedCells:
        """A group that the fit did not see has no fences."""
        data = analysis.data
        place = {label: at for at, label in enumerate(self.groups)}
        known = np.array([place.get(label, -1) for label in data.groups.labels])
        unseen = known[:, None] < 0
        lower = np.where(unseen, -np.inf, self.lower[known])
        upper = np.where(unseen, np.inf, self.upper[known])
        # The last full pass outlasts the threshold, so that a slider moved outwards needs none.
        passes: list[FencedCells] = analysis.kept((Fences, "last pass"), list)
        found = passes[0].still_outside(lower, upper) if passes else None
        cells = FencedCells(data, lower, upper, found)
        if found is None and len(cells.items) <= len(data):
            passes[:] = [cells]
        return cells

    def judge(self, analysis: Analysis) -> Outcome:
        cells = self.cells(analysis)
        found = [cells.findings(analysis)] if len(cells.items) else []
        named = FENCES in analysis.settings.named_methods
        # A long tail passes a fence as easily as an error does, so the fences order nothing.
        return Outcome(
            found,
            0.0,
            {FENCES: cells.flags} if named else {},
            () if analysis.frozen else self.notes,
        )

    def to_json(self) -> Json:
        """A column at a time, since people edit these."""
        sides = {"lower": self.lower.T.tolist(), "upper": self.upper.T.tolist()}
        return {
            "groups": list(self.groups),
            "columns": [
                {"name": name}
                | {
                    side: [None if np.isinf(fence) else fence for fence in fences[place]]
                    for side, fences in sides.items()
                }
                for place, name in enumerate(self.columns)
            ],
        }

    @classmethod
    def from_json(cls, content: Json) -> Self:
        columns, groups = content["columns"], tuple(content["groups"])

        def side(name: str, absent: float) -> Floats:
            fences = numbers_in([column[name] for column in columns])
            return np.where(np.isnan(fences), absent, fences).reshape(len(columns), len(groups)).T

        names = tuple(column["name"] for column in columns)
        return cls(names, groups, side("lower", -np.inf), side("upper", np.inf))


class Infinities(Unfitted):
    """An infinite cell ranks first, whichever rule decides the rest."""

    name = "infinities"
    precedence = 0
    needs = (Fences,)

    def judge(self, analysis: Analysis) -> Outcome:
        cells = analysis.require(Fences).cells(analysis)
        infinite = np.isinf(cells.values)
        if not infinite.any():
            return Outcome()
        return Outcome([cells.findings(analysis).only(infinite)])

    def amends(self, analysis: Analysis, other: Detector, outcome: Outcome) -> Outcome:
        """The fences need not say it again."""
        if not (own := self.outcome(analysis).findings):
            return outcome

        def rest(found: Findings) -> Findings:
            said = np.isinf(found.score) & np.isin(found.items, own[0].items)
            return found.only(~said) if found.kind == OUTSIDE_FENCES else found

        return replace(outcome, findings=[*map(rest, outcome.findings)])
