"""JMP's quantile range outliers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, as_table, copy_columns, slices, threaded
from .order import interpolate, quantile_positions, sample_sizes, sorted_quantiles, value_at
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
        low, high = sorted_quantiles(block, probs).T
        lower, upper = self.beyond(low, high)

        start, end = quantile_positions(sample_sizes(block), probs[:, None])
        first, last = np.ceil(start).astype(np.intp), np.floor(end).astype(np.intp)
        common = value_at(block, first)
        same = value_at(block, last) - common <= rounding(common)
        tied = (low == high) | (same & (last > first))
        if tied.any():
            tied_lower, tied_upper = tied_fences(block, common, self.tail, self.q)
            lower = np.where(tied, np.minimum(lower, tied_lower), lower)
            upper = np.where(tied, np.maximum(upper, tied_upper), upper)
        return open_where_missing(lower, upper)


@dataclass(frozen=True)
class QuantileRange:
    """Fences per column, and `flags` per cell in the shape of the input."""

    lower: Floats
    upper: Floats
    flags: Bools


def quantile_range(X: ArrayLike, tail: float = 0.1, q: float = 3.0) -> QuantileRange:
    """Flag the cells outside their column's `QuantileRangeThreshold(tail, q)`.

    NaN is ignored. Infinities are flagged, and left out of the quantiles.
    """
    threshold = QuantileRangeThreshold(tail, q)
    values = np.asarray(X, dtype=np.float64)
    table = as_table(values)
    n, p = table.shape
    columns = copy_columns(table)
    lower, upper = np.empty(p), np.empty(p)
    flags = np.empty_like(table, dtype=np.bool_)

    def fit(part: slice) -> None:
        lower[part], upper[part] = _fences_in_place(columns[part], threshold)

    threaded(fit, slices(p, n) if n < WORTH_SELECTING else slices(p, 1, 1), table.size)
    largest = np.finfo(np.float64).max  # an infinity is outside even an absent fence
    low, high = np.maximum(lower, -largest), np.minimum(upper, largest)

    def judge(part: slice) -> None:
        np.logical_or(table[part] < low, table[part] > high, out=flags[part])

    threaded(judge, slices(n, p, 1 << 19), table.size)
    return QuantileRange(lower, upper, flags.reshape(values.shape))


def _fences_in_place(columns: Floats, threshold: QuantileRangeThreshold) -> tuple[Floats, Floats]:
    if columns.shape[1] >= WORTH_SELECTING:
        finite = np.isfinite(columns[0])
        ends = _select_tails(columns[0] if finite.all() else columns[0, finite], threshold.tail)
        if ends is not None:
            return threshold.beyond(ends[:1], ends[1:])
    columns[np.isinf(columns)] = np.nan
    columns.sort(axis=1)
    return threshold.fences(columns)


def _select_tails(values: Floats, tail: float) -> Floats | None:
    """Both quantiles by two partitions in place, or None where ties call for a full sort."""
    position = quantile_positions(len(values), [tail, 1 - tail])
    first, last = int(np.ceil(position[0])), int(position[1])
    if not 0 < first < last < len(values) - 1:
        return None
    values.partition(last)
    values[:last].partition(first)
    if values[last] - values[first] <= rounding(values[first]):
        return None
    below = values[:first].max() if position[0] < first else values[first]
    above = values[last + 1 :].min()
    return interpolate(np.array([below, values[last]]), np.array([values[first], above]), position)
