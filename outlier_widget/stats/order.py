"""Quantiles and box plots, read from sorted samples by index.

A *block* is a (k, m) array of k samples. Each line is finite, sorted ascending and padded at the
end with NaN. Everything here that takes a block costs O(k log m).
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats, Ints
from .arrays import as_table, copy_columns
from .selection import WORTH_SELECTING, ranked

QuantileRule = Literal["jmp", "numpy", "midpoint"]
WHISKER_REACH = 1.5
MOST_SELECTED = 5  # quantiles of one column; for more, a sort is quicker


def sorted_block(X: ArrayLike) -> Floats:
    """The block whose lines are the finite values of each column of `X`."""
    block = copy_columns(as_table(X))
    block[np.isinf(block)] = np.nan
    block.sort(axis=1)
    return block


def value_at(block: Floats, index: Ints) -> Floats:
    """Each line's value at its own index, which is held inside the line."""
    if block.shape[1] == 0:
        return np.full(index.shape, np.nan)
    inside = np.minimum(np.maximum(index, 0), block.shape[1] - 1)
    if block.flags.c_contiguous:
        return np.asarray(block.take(inside + np.arange(0, block.size, block.shape[1])))
    return np.asarray(block[np.arange(len(block)), inside])


def count_leading(holds: Callable[[Ints], Bools], stop: Ints) -> Ints:
    """Per line, the first index below `stop` at which `holds` turns false, by bisection."""
    found = np.zeros_like(stop)
    for power in reversed(range(int(stop.max(initial=0)).bit_length())):
        tried = found + (1 << power)
        found = np.where((tried <= stop) & holds(tried - 1), tried, found)
    return found


def sample_sizes(block: Floats) -> Ints:
    width = np.full(len(block), block.shape[1], dtype=np.intp)
    if not np.isnan(block[:, -1:]).any():
        return width
    return count_leading(lambda index: ~np.isnan(value_at(block, index)), width)


def span_within(block: Floats, count: Ints, lower: Floats, upper: Floats) -> tuple[Ints, Ints]:
    """Per line, the start and stop of the values from `lower` to `upper` inclusive."""
    start = count_leading(lambda index: value_at(block, index) < lower, count)
    stop = count_leading(lambda index: value_at(block, index) <= upper, count)
    return start, stop


def ranked_distance(block: Floats, count: Ints, centre: Floats, rank: Ints) -> Floats:
    """Per line, the distance from `centre` that has this 0-based rank among all distances."""

    # The rank + 1 nearest values are neighbours in sorted order, so only their start is sought.
    def better_further_up(start: Ints) -> Bools:
        return centre - value_at(block, start) > value_at(block, start + rank + 1) - centre

    start = count_leading(better_further_up, np.maximum(count - rank - 1, 0))
    return np.asarray(
        np.maximum(centre - value_at(block, start), value_at(block, start + rank) - centre)
    )


def sorted_mad(block: Floats, count: Ints, median: Floats) -> Floats:
    """Each line's median absolute deviation, with no consistency factor."""
    below = ranked_distance(block, count, median, (count - 1) // 2)
    return np.asarray((below + ranked_distance(block, count, median, count // 2)) / 2)


def quantile_positions(count: ArrayLike, probs: ArrayLike, rule: QuantileRule = "jmp") -> Floats:
    """Where each quantile lies among `count` sorted values: 0-based, and maybe fractional."""
    n, p = np.asarray(count), np.asarray(probs, dtype=np.float64)
    if not ((p >= 0) & (p <= 1)).all():
        raise ValueError(f"Quantile probabilities must be from 0 to 1, not {p.tolist()}.")
    if rule not in ("jmp", "numpy", "midpoint"):
        raise ValueError(f"rule must be 'jmp', 'numpy' or 'midpoint', not {rule!r}.")
    position = (n + 1) * p - 1 if rule == "jmp" else (n - 1) * p
    # 0.9 × 20 must land on the 18th value and not a hair beside it.
    whole = np.rint(position)
    position = np.where(np.abs(position - whole) <= 4 * np.spacing(whole + 1), whole, position)
    if rule == "midpoint":
        position = (np.floor(position) + np.ceil(position)) / 2
    return np.asarray(np.maximum(np.minimum(position, n - 1), 0), dtype=np.float64)


def interpolate(below: Floats, above: Floats, position: Floats) -> Floats:
    """The value at `position`, given the sorted values on either side of it."""
    return np.asarray(below + (above - below) * (position - np.floor(position)))


def sorted_quantiles(
    block: Floats, probs: ArrayLike, rule: QuantileRule = "jmp", count: Ints | None = None
) -> Floats:
    """The (k, len(probs)) quantiles of a block; NaN for an empty line. `count` saves counting."""
    count = sample_sizes(block) if count is None else count
    position = quantile_positions(count, np.reshape(probs, (-1, 1)), rule)
    below = value_at(block, np.floor(position).astype(np.intp))
    above = value_at(block, np.ceil(position).astype(np.intp))
    return interpolate(below, above, position).T


def quantiles(x: ArrayLike, probs: ArrayLike, rule: QuantileRule = "jmp") -> Floats:
    """Quantiles of the finite values of `x`, in the shape of `probs`; per column for a table.

    `rule` is "jmp" for position (n + 1)p, "numpy" for numpy's default 1 + (n − 1)p, or
    "midpoint" for the middle of the two values around numpy's position.
    """
    values = np.asarray(x, dtype=np.float64)
    table = as_table(values)
    if len(table) >= WORTH_SELECTING and np.size(probs) <= MOST_SELECTED:
        found = np.array([_selected_quantiles(column, probs, rule) for column in table.T])
    else:
        found = sorted_quantiles(sorted_block(table), probs, rule)
    return found.T.reshape(np.shape(probs) + values.shape[1:])


def _selected_quantiles(column: Floats, probs: ArrayLike, rule: QuantileRule) -> Floats:
    column = np.ascontiguousarray(column)
    if not (finite := np.isfinite(column)).all():
        column = column.compress(finite)
    position = quantile_positions(len(column), np.ravel(probs), rule)
    if not len(column):
        return position * np.nan
    around = [ranked(column, [floor(place), ceil(place)]) for place in position]
    below, above = np.reshape(around, (-1, 2)).T
    return interpolate(below, above, position)


@dataclass(frozen=True)
class BoxSummary:
    """One box plot per line of a block."""

    q1: Floats
    median: Floats
    q3: Floats
    low_whisker: Floats
    high_whisker: Floats
    count: Ints


def box_summary(block: Floats) -> BoxSummary:
    """JMP's quartiles, with whiskers that end at the last value within 1.5 × IQR of the box."""
    count = sample_sizes(block)
    q1, median, q3 = sorted_quantiles(block, [0.25, 0.5, 0.75], count=count).T
    reach = WHISKER_REACH * (q3 - q1)
    start, stop = span_within(block, count, q1 - reach, q3 + reach)
    return BoxSummary(q1, median, q3, value_at(block, start), value_at(block, stop - 1), count)
