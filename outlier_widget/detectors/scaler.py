"""Puts every column, within each group, on one robust scale."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from ..errors import InputError
from ..stats.order import sorted_quantiles
from ..support.arrays import TALL, Bools, Floats, Ints, Selection, chunks, sample_of
from ..support.workers import threaded
from .analysis import Analysis, Rule
from .columns.data import Data
from .columns.groups import Groups
from .columns.scaling import fit_scales
from .columns.sorted_columns import SortedColumns
from .columns.transforms import Transform, fit_transforms
from .stored import Stored

Result = TypeVar("Result")

FARTHEST = 1e9  # in scales; keeps the squares of wild values finite in 32 bits
OVERVIEW_ROWS = 10_000  # of a tall table; their quartiles are within about 1% of its own
LEAST_OVERVIEW_VALUES = 1000
# A plot's axes settle long before these many.
PLOT_SAMPLE_CELLS, LEAST_PLOT_ROWS, MOST_PLOT_ROWS = 4_000_000, 1000, 20_000

LEAST_REFIT_ROWS = 3  # two axes take three points


@dataclass(frozen=True, eq=False)
class Scaler(Stored, Rule):
    """`centre` and `scale` are (groups, columns), on the transformed scale."""

    name = "scales"

    centre: Floats
    scale: Floats
    transforms: tuple[Transform | None, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        data, transforms = analysis.data, transforms_of(analysis)
        overview = _overview(data)
        grouped = data.grouped if len(data.groups) > 1 else overview
        return cls(*fit_scales(grouped, overview, transforms), transforms)

    @cached_property
    def _transformed(self) -> list[tuple[int, Transform]]:
        return [(column, each) for column, each in enumerate(self.transforms) if each]

    @cached_property
    def _factor(self) -> Floats:
        return 1 / self.scale

    @cached_property
    def units(self) -> Floats:
        """Each scale in the user's units."""
        units = self.scale.copy()
        for column, transform in self._transformed:
            centre = self.centre[:, column]
            units[:, column] = transform.back(centre + units[:, column]) - transform.back(centre)
        return units

    def standardise(self, data: Data, items: Selection) -> Floats:
        """A line per column, NaN where a cell is missing or infinite."""
        block = data.values(items)
        with np.errstate(over="ignore"):
            for column, transform in self._transformed:
                line = block[column]
                np.copyto(line, transform.forward(line), where=~np.isinf(line))
            block -= data.groups.spread(self.centre, items).T
            block *= data.groups.spread(self._factor, items).T
        if np.fmax.reduce(block, None, initial=0) > FARTHEST or (
            np.fmin.reduce(block, None, initial=0) < -FARTHEST
        ):
            wild = np.abs(block) > FARTHEST
            infinite = np.isinf(data.values(items)[wild])
            block[wild] = np.where(infinite, np.nan, np.copysign(FARTHEST, block[wild]))
        return block

    @np.errstate(over="ignore")  # for a column whose spread is near the largest float
    def restore(self, block: Floats, codes: Ints) -> Floats:
        """Standardised values back in the user's units."""
        values: Floats = block * self.scale[codes].T + self.centre[codes].T
        for column, transform in self._transformed:
            values[column] = transform.back(values[column])
        return values

    def over_rows(self, data: Data, work: Callable[[Floats], Result]) -> list[Result]:
        """Apply `work` to the standardised rows, a chunk at a time."""
        pieces, cells = chunks(len(data), len(data.names)), len(data) * len(data.names)
        return threaded(lambda rows: work(self.standardise(data, rows)), pieces, cells)


def transforms_of(analysis: Analysis) -> tuple[Transform | None, ...]:
    """Apart from the scales, which the fences of a tall table can do without."""
    data, wanted = analysis.data, analysis.settings.transform
    if wanted is None:
        return (None,) * len(data.names)
    return analysis.kept(Transform, lambda: fit_transforms(wanted, data.names, data.whole))


def plot_sample(analysis: Analysis, without: Bools | None = None) -> Floats:
    """A standardised sample large enough to place the axes of a plot."""
    data = analysis.data
    items = data.fitted_items
    if without is not None and len(items := items[~without[items]]) < LEAST_REFIT_ROWS:
        raise InputError(
            f"A refit needs {LEAST_REFIT_ROWS} or more {data.source.noun}s that are not flagged, "
            f"and there are {len(items)}. Widen the fences, or untick the refit."
        )
    size = min(MOST_PLOT_ROWS, max(LEAST_PLOT_ROWS, PLOT_SAMPLE_CELLS // max(len(data.names), 1)))
    sample = sample_of(items, size, analysis.settings.seed)
    return analysis.require(Scaler).standardise(data, sample)


def _overview(data: Data) -> SortedColumns:
    """The whole table sorted, or a sample of it where that shows every column's scale."""
    if len(data) <= TALL:
        return data.whole
    items = np.sort(data.sample(OVERVIEW_ROWS))
    sample = SortedColumns(data.columns, Groups.one(len(data)), items)
    q1, q3 = sample.summarise(lambda block: list(sorted_quantiles(block, [0.25, 0.75]).T), 2)
    return sample if ((q1 < q3) & (sample.counts >= LEAST_OVERVIEW_VALUES)).all() else data.whole
