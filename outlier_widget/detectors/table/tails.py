"""Makes one pattern of the cells outside a column's fences."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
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
from ..wording import written_cells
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
        words = _words(analysis, cells, tailed)
        pattern, patterns = gathered(
            columns,
            data.names,
            tailed,
            lambda at: Pattern(
                data.names[at], words[data.names[at]], data.names[at], ordinary=True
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


def _words(analysis: Analysis, cells: FencedCells, names: Sequence[str]) -> dict[str, str]:
    """The fitted rows are told by their nearest value, and later ones by the fence."""
    data = analysis.data
    whose = "their group's" if len(data.groups) > 1 else "its"
    words = {name: f"{name} outside {whose} fences" for name in names}
    if len(data.groups) > 1 or analysis.frozen:
        return words
    ends = []
    for column in data.places_of([name for name in names if name not in data.wraps]).tolist():
        values = cells.values[slice(*cells.columns.searchsorted([column, column + 1]))]
        high = values > cells.upper[0, column]
        sides = (values[high], np.min, "more"), (values[~high], np.max, "less")
        ends += [(column, nearest(side), word) for side, nearest, word in sides if len(side)]
    if ends:
        columns, values, ways = map(np.array, zip(*ends, strict=True))
        texts = written_cells(data, data.names, columns, values)
        for column, own in groupby(zip(columns, texts, ways, strict=True), itemgetter(0)):
            bounds = ", or ".join(f"{text} or {way}" for _, text, way in own)
            words[data.names[column]] = f"{data.names[column]} of {bounds}"
    return words
