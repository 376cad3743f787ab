"""Fences for a sample that is nearly all one value, where a range or spread is zero.

The m other values supply the missing yardstick R, and the fences lie (1 + q) × R either side of
the common value c. R is the least of:

1. the 1 − tail quantile of their distances from c, rounded down to one of them;
2. ten times their median distance, so that several wild values cannot hide one another;
3. |c| × m² / 10 when they are rare (at most 3, or 1% of the sample), since a few values cannot
   vouch for themselves.

Zero has no size, so the third does not apply to it. Instead, up to three rare departures from
zero are all flagged when none of them stands out from the rest.
"""

import numpy as np

from ..support.arrays import Floats
from .order import ranked_distance, sample_sizes, span_within, value_at

FEW, RARE_SHARE, MEDIANS = 3, 0.01, 10.0  # as the rules above have them


def rounding(value: Floats) -> Floats:
    """How far a number may lie from `value` and still be the same but for rounding."""
    return 2 * np.spacing(np.abs(value))


@np.errstate(over="ignore")
def tied_fences(block: Floats, common: Floats, tail: float, q: float) -> tuple[Floats, Floats]:
    """The fences of each line of a block, given its common value."""
    count = sample_sizes(block)
    start, stop = span_within(block, count, common - rounding(common), common + rounding(common))
    tied = stop - start
    others = count - tied

    def distance(share: float) -> Floats:
        rank = tied + np.floor(share * (others - 1)).astype(np.intp)
        return ranked_distance(block, count, common, rank)

    yardstick = np.minimum(distance(1 - tail), MEDIANS * distance(0.5))
    rare = (others <= np.maximum(FEW, RARE_SHARE * count)) & (others < tied)
    by_size = np.minimum(yardstick, np.abs(common) * others**2 / 10)
    reach = (1 + q) * np.where(rare & (common != 0), by_size, yardstick)

    few = others <= np.clip(RARE_SHARE * count, 1, FEW)
    reach[rare & few & (common == 0) & (distance(1.0) <= reach)] = 0.0
    lower = np.minimum(common - reach, value_at(block, start))
    return lower, np.maximum(common + reach, value_at(block, stop - 1))
