"""JMP's quantile range outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import slices
from ..support.workers import threaded
from .arrays import Bools, Floats, as_table, copy_columns
from .order import (
    interpolate,
    quantile_positions,
    sample_sizes,
    sorted_block,
    sorted_quantiles,
    value_at,
)
from .thresholds import Threshold, open_where_missing
from .ties import rounding, tied_fences

WORTH_SELECTING = 20_000  # shorter columns are quicker sorted together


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
    # Columns that are contiguous already are copied one at a time, which stays in the cache.
    columns = table.T if table.flags.f_contiguous else copy_columns(table)
    lower, upper = np.empty(p), np.empty(p)
    flags = np.empty((p, n), dtype=np.bool_)

    def judge(part: slice) -> None:
        lines = columns[part]
        fences = select_fences(lines[0], threshold)
        lower[part], upper[part] = fences or threshold.fences(sorted_block(lines.T))
        outside(lines, lower[part, None], upper[part, None], out=flags[part])

    threaded(judge, slices(p, n) if n < WORTH_SELECTING else slices(p, 1, 1), table.size)
    return QuantileRange(lower, upper, flags.T.reshape(values.shape))


def outside(values: Floats, lower: ArrayLike, upper: ArrayLike, out: Bools | None = None) -> Bools:
    """Which values are beyond their fences. An infinity is beyond even an absent fence."""
    largest = np.finfo(np.float64).max
    flags: Bools = np.less(values, np.maximum(lower, -largest), out=out)
    flags |= values > np.minimum(upper, largest)
    return flags


def select_fences(
    column: Floats, threshold: QuantileRangeThreshold
) -> tuple[Floats, Floats] | None:
    """A long column's fences without a sort, or None where it is short or ties call for one."""
    if len(column) < WORTH_SELECTING:
        return None
    # Checking the tails afterwards is cheaper than checking every value first.
    ends = None
    if np.isfinite(column[:: len(column) // 256]).all():
        ends = _select_tails(column.copy(), threshold.tail)
    if ends is None:
        finite = np.isfinite(column)
        if WORTH_SELECTING <= np.count_nonzero(finite) < len(column):
            ends = _select_tails(column.compress(finite), threshold.tail)
    return None if ends is None else threshold.beyond(ends[:1], ends[1:])


def _select_tails(values: Floats, tail: float) -> Floats | None:
    """Both quantiles by two partitions in place, or None for ties or a value that is not finite."""
    position = quantile_positions(len(values), [tail, 1 - tail])
    first, last = int(np.ceil(position[0])), int(position[1])
    if not 0 < first < last < len(values) - 1:
        return None
    values.partition(last)
    values[:last].partition(first)
    if not (np.isfinite(values[:first].min()) and np.isfinite(values[last:].max())):
        return None
    if values[last] - values[first] <= rounding(values[first]):
        return None
    below = values[:first].max() if position[0] < first else values[first]
    above = values[last + 1 :].min()
    return interpolate(np.array([below, values[last]]), np.array([values[first], above]), position)
