"""Readings that came when the limits were fitted, and have stopped coming or stopped moving."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from ..analysis import Analysis
from ..columns.data import Data
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Findings, Outcome, Pattern, alike_cells
from ..stored import Stored
from .cells.later_dates import year_and_month
from .constants import Constants, unscreened_numbers
from .series import time_rule

RARELY_EMPTY = 0.01  # the share of wholly empty rows at the fit, below which more are flagged
DEAD_SHARE = 0.5  # a sensor that has lost this much of its usual share of readings is dead
LEAST_LOST = 2.5  # readings; the loss of one or two is a bad moment
LEAST_GAP = 20  # rows; even with a third of the cells missing, chance leaves no such run
LEAST_STUCK = 10  # equal readings
VARIED_TIES = 0.2  # with fewer equal neighbours than this at the fit, a column keeps moving
RUN_MARGIN = 2  # a run must be this many times the longest at the fit


@dataclass(frozen=True, eq=False)
class DeadSensors(Stored, Detector):
    """By group and column: the share of cells present, and the longest runs of gaps and of ties.

    The columns are the screened ones, then the `constants`. `longest_tie` is infinite for one that
    often stands still.
    """

    name = "dead_sensors"
    precedence = 5
    later_batches_only = True

    present: Floats
    longest_gap: Floats
    longest_tie: Floats
    empty_share: float
    constants: tuple[str, ...] = ()

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data, constants = analysis.data, analysis.rule(Constants)
        steady = tuple(constants.values if constants else ())
        if not (watched := _watched(analysis, steady)):
            return None
        present, gap, tie = np.zeros((3, len(data.groups), len(watched)))
        order, codes = _by_group(data)
        sizes = np.maximum(np.bincount(codes, minlength=len(present)), 1)
        for column, _, values in watched:
            line = values[order]
            missing = np.isnan(line)
            read, readers = line[~missing], codes[~missing]
            counts = np.bincount(readers, minlength=len(sizes))
            present[:, column] = counts / sizes
            np.maximum.at(gap[:, column], codes[missing], _run_lengths(missing, codes))
            tied = np.zeros(len(read), dtype=np.bool_)
            tied[1:] = (read[1:] == read[:-1]) & (readers[1:] == readers[:-1])
            np.maximum.at(tie[:, column], readers[tied], _run_lengths(tied, readers) + 1)
            ties = np.bincount(readers[tied], minlength=len(sizes))
            tie[ties >= VARIED_TIES * (counts - 1), column] = np.inf
        return cls(present, gap, tie, float(_empty_rows(data).mean()), steady)

    def judge(self, analysis: Analysis) -> Outcome:
        data = analysis.data
        empty = _empty_rows(data)
        empty &= self.empty_share < min(RARELY_EMPTY, empty.sum() / max(len(empty), 1))
        blank = Pattern("empty rows", "no readings at all")
        rows = alike_cells(
            "no readings",
            np.flatnonzero(empty),
            CERTAIN_LEVEL,
            blank,
            reason="Every reading is missing",
        )
        found = [rows, *self._in_columns(analysis, empty)]
        # An episode says the same, with its start and end.
        timed = time_rule(analysis)
        if findings := timed and timed.findings(analysis):
            found = [each.only(~findings.has(each.kind, each.items)) for each in found]
        return Outcome(found)

    def _in_columns(self, analysis: Analysis, empty: Bools) -> Iterator[Findings]:
        order, codes = _by_group(analysis.data)
        sizes = np.bincount(codes, minlength=len(self.present))
        for column, name, values in _watched(analysis, self.constants):
            line = values[order]
            missing = np.isnan(line)
            counts = np.bincount(codes[~missing], minlength=len(sizes))
            usual = self.present[:, column] * sizes
            dead = ((counts <= DEAD_SHARE * usual) & (usual - counts > LEAST_LOST))[codes[missing]]
            # A column that was mostly empty at the fit is often wholly so in a batch.
            dead &= self.present[codes[missing], column] > DEAD_SHARE
            longest = np.maximum(RUN_MARGIN * self.longest_gap[codes[missing], column], LEAST_GAP)
            lost = order[missing][dead | (_run_lengths(missing, codes) >= longest)]
            yield alike_cells(
                "no readings",
                lost[~empty[lost]],
                CERTAIN_LEVEL,
                Pattern(f"{name} dead", f"no reading of {name}", name),
                reason=f"{name} is missing in far more rows than when the limits were fitted",
            )
            read, readers = line[~missing], codes[~missing]
            moved = readers[1:][(read[1:] != read[:-1]) & (readers[1:] == readers[:-1])]
            least = np.maximum(RUN_MARGIN * self.longest_tie[:, column], LEAST_STUCK)
            stuck = (np.bincount(moved, minlength=len(sizes)) == 0) & (counts >= least)
            still = order[~missing][stuck[readers]]
            yield alike_cells(
                "stuck",
                still[:0] if _tells_the_date(analysis.data, values, still) else still,
                CERTAIN_LEVEL,
                Pattern(f"{name} still", f"a reading of {name} that never changes", name),
                reason=f"{name} never changes here, but it varied when the limits were fitted",
            )


def _watched(analysis: Analysis, constants: tuple[str, ...]) -> list[tuple[int, str, Floats]]:
    """The place, name and values of each column that the data has."""
    data = analysis.data
    lines = dict(zip(data.names, data.columns, strict=True))
    lines |= unscreened_numbers(analysis, constants)
    names = (*data.names, *constants)
    return [(place, name, lines[name]) for place, name in enumerate(names) if name in lines]


def _tells_the_date(data: Data, values: Floats, items: Ints) -> bool:
    """Whether these items' values are mostly a date's year or month, which a batch may share."""
    return any(
        2 * (year_and_month(dates[items]) == values[items]).sum(axis=1).max() > len(items)
        for dates in data.dates.values()
    )


def _by_group(data: Data) -> tuple[Ints, Ints]:
    """The items group by group, in their order within each, and their groups."""
    order = np.argsort(data.groups.codes, kind="stable")
    return order, data.groups.codes[order]


def _run_lengths(marked: Bools, codes: Ints) -> Ints:
    """For each marked place, the length of its run of marks within its group."""
    places = np.flatnonzero(marked)
    starts = np.ones(len(places), dtype=np.bool_)
    starts[1:] = (np.diff(places) > 1) | (np.diff(codes[places]) != 0)
    runs = np.cumsum(starts) - 1
    lengths: Ints = np.bincount(runs)[runs]
    return lengths


def _empty_rows(data: Data) -> Bools:
    empty = np.ones(len(data), dtype=np.bool_)
    for values in data.columns:
        empty &= np.isnan(values)
    return empty
