"""Makes one pattern of the cells outside a column's fences."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...support.arrays import Bools
from ..analysis import Analysis
from ..common.fences import Fences
from ..common.fences.detector import FencedCells
from ..detector import Detector
from ..findings import Outcome, Pattern
from ..settings import QUICK_SETTINGS
from ..stored import Stored
from ..wording import written
from .causes import LEAST_TAIL, gathered
from .cells import Cells
from .separate_groups import SeparateGroups
from .zeros import Zeros


@dataclass(frozen=True, eq=False)
class Tails(Stored, Detector):
    """The `columns` that had a long tail in the fit."""

    name = "tails"
    precedence = 55
    reads = QUICK_SETTINGS
    needs = (Fences, Cells)

    columns: tuple[str, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        return cls(_tailed(analysis))

    def judge(self, analysis: Analysis) -> Outcome:
        return Outcome()

    def amends(self, analysis: Analysis, other: Detector, outcome: Outcome) -> Outcome:
        if not isinstance(other, Fences) or not outcome.findings:
            return outcome
        cells, data = other.cells(analysis), analysis.data
        tailed = self.columns + (_tailed(analysis) if analysis.frozen else ())
        (found,) = outcome.findings
        columns = cells.columns
        if len(found.items) < len(columns):  # an earlier detector has excused some
            columns = data.places_of(
                found.describe(np.arange(len(found.items)))["column"].to_list()
            )
        pattern, patterns = gathered(
            columns,
            data.names,
            tailed,
            lambda at: Pattern(
                data.names[at], _words(analysis, cells, at), data.names[at], ordinary=True
            ),
            least=len(columns) + 1,
        )
        return replace(outcome, findings=[replace(found, pattern=pattern, patterns=patterns)])


def _tailed(analysis: Analysis) -> tuple[str, ...]:
    cells, names = analysis.require(Fences).cells(analysis), analysis.data.names
    if len(cells.items) < LEAST_TAIL:
        return ()
    explained: Bools = analysis.require(SeparateGroups).flagged_members(analysis) >= 0
    for kind in (Cells, Zeros):
        for found in analysis.require(kind).outcome(analysis).findings:
            explained[found.items[found.strong]] = True
    loose = ~explained[cells.items] & np.isfinite(cells.values)
    counts = np.bincount(cells.columns[loose], minlength=len(names))
    return tuple(names[column] for column in np.flatnonzero(counts >= LEAST_TAIL))


def _words(analysis: Analysis, cells: FencedCells, column: int) -> str:
    """The fitted rows are told by their nearest value, and later ones by the fence."""
    data, name = analysis.data, analysis.data.names[column]
    if len(data.groups) > 1 or name in data.wraps:
        whose = "their group's" if len(data.groups) > 1 else "its"
        return f"{name} outside {whose} fences"
    if analysis.frozen:
        return f"{name} outside its fences"
    values = cells.values[slice(*cells.columns.searchsorted([column, column + 1]))]
    high = values > cells.upper[0, column]
    ends = [
        f"{written(data, name, np.array([nearest(side)]))[0]} or {word}"
        for side, nearest, word in ((values[high], np.min, "more"), (values[~high], np.max, "less"))
        if len(side)
    ]
    return f"{name} of {', or '.join(ends)}"
