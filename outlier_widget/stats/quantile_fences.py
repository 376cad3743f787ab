"""JMP's quantile range outliers."""

from dataclasses import dataclass
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats, Ints, slices
from ..support.workers import threaded
from .arrays import as_table, copy_columns
from .order import (
    interpolate,
    quantile_positions,
    sample_sizes,
    sorted_block,
    sorted_quantiles,
    value_at,
)
from .selection import WORTH_SELECTING, Bracketed, brackets, finite_sample, outline, outside
from .thresholds import Threshold, open_where_missing
from .ties import rounding, tied_fences


@dataclass(frozen=True)
class QuantileRangeThreshold(Threshold):
    """Fences `q` ranges beyond the `tail` and 1 − `tail` quantiles, the range being their gap.

    Tail 0.25 with q 1.5 is the box plot's rule. When every value between the two quantiles is
    the same, the other values set the fences: see `outlier_widget.stats.ties`.
    """

    tail: float = 0.1
    q: float = 3.0

    def __post_init__(self) -> None:
        self._store_number("tail", 0, 0.5)
        self._store_number("q", 0)
        if self.tail == 0.5:
            raise ValueError("tail must be below 0.5, where the two quantiles meet.")

    @np.errstate(over="ignore")  # a fence beyond the largest float is no fence
    def beyond(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """The fences that go with these two quantiles."""
        reach = self.q * (high - low)
        return low - reach, high + reach

    def fences(self, block: Floats) -> tuple[Floats, Floats]:
        probs = np.array([self.tail, 1 - self.tail])
        count = sample_sizes(block)
        low, high = sorted_quantiles(block, probs, count=count).T
        lower, upper = self.beyond(low, high)

        start, end = quantile_positions(count, probs[:, None])
        first, last = np.ceil(start).astype(np.intp), np.floor(end).astype(np.intp)
        common = value_at(block, first)
        same = value_at(block, last) - common <= rounding(common)
        tied = (low == high) | (same & (last > first))
        if tied.any():
            tied_lower, tied_upper = tied_fences(block, common, self.tail, self.q)
            lower = np.where(tied, np.minimum(lower, tied_lower), lower)
            upper = np.where(tied, np.maximum(upper, tied_upper), upper)
        return open_where_missing(lower, upper)


DEFAULT_THRESHOLD = QuantileRangeThreshold()


@dataclass(frozen=True)
class QuantileRange:
    """Fences per column, and `flags` per cell in the shape of the input."""

    lower: Floats
    upper: Floats
    flags: Bools


def quantile_range(
    X: ArrayLike, tail: float = DEFAULT_THRESHOLD.tail, q: float = DEFAULT_THRESHOLD.q
) -> QuantileRange:
    """Flag the cells outside their column's `QuantileRangeThreshold(tail, q)`.

    NaN is ignored. Infinities are flagged, and left out of the quantiles.
    """
    threshold = QuantileRangeThreshold(tail, q)
    values = np.asarray(X, dtype=np.float64)
    table = as_table(values)
    n, p = table.shape
    columns = table.T if table.flags.f_contiguous else copy_columns(table)
    lower, upper = np.empty(p), np.empty(p)
    flags = np.zeros((p, n), dtype=np.bool_)

    def judge(part: slice) -> None:
        lines = columns[part]
        if found := select_fences(lines[0], threshold):
            lower[part], upper[part] = found.lower, found.upper
            flags[part, found.outside] = True
        else:
            lower[part], upper[part] = threshold.fences(sorted_block(lines.T))
            outside(lines, lower[part, None], upper[part, None], out=flags[part])

    threaded(judge, slices(p, n) if n < WORTH_SELECTING else slices(p, 1, 1), table.size)
    return QuantileRange(lower, upper, flags.T.reshape(values.shape))


class ColumnFences(NamedTuple):
    """`outside` has the positions of the values beyond the fences."""

    lower: float
    upper: float
    outside: Ints
    #: What `selection.outline` gives, where the same pass found it.
    outline: Floats | None = None


def select_fences(column: Floats, threshold: QuantileRangeThreshold) -> ColumnFences | None:
    """A long column's fences in one pass, or None where it is short or ties call for a sort."""
    if len(column) < WORTH_SELECTING:
        return None
    shares, sample = [threshold.tail, 1 - threshold.tail], finite_sample(column)
    edges = brackets(sample, shares)
    if not edges[0][1] < edges[1][0]:
        return None
    # The true fences lie beyond those of the brackets' inner edges, unless a bracket missed.
    least, most = threshold.beyond(np.array(edges[0][1]), np.array(edges[1][0]))
    found = Bracketed(column, edges, (max(float(least), sample[0]), min(float(most), sample[-1])))
    if found.count < WORTH_SELECTING:
        return None
    position = quantile_positions(found.count, shares)
    below, above = np.transpose(
        [found.ranked(at, [floor(place), ceil(place)]) for at, place in enumerate(position)]
    )
    if below[1] - above[0] <= rounding(above[0]):
        return None
    lower, upper = threshold.beyond(*interpolate(below, above, position))
    suspects = found.unusual if lower <= least and most <= upper else np.arange(len(column))
    beyond = suspects[outside(column[suspects], lower, upper)]
    return ColumnFences(float(lower), float(upper), beyond, outline(column, sample, found.unusual))
