"""How far a few readings may go, from how far the blocks of their series go."""

import numpy as np

from ....support.arrays import Floats, Ints
from .windows import block_length

MIDDLING_SHARE = 0.6  # a little over the median, so that a series that is half flat has a scatter
TAIL_SHARES = (0.3, 0.7)  # of the blocks: between what these reach, a tail shows its weight
STRAYS = 4  # how many of a long tail's readings may pass a limit
HEAVIEST_TAIL = 0.7  # as the reciprocal of Pareto's index
LEAST_TAIL_BLOCK = 8  # readings; the largest of fewer says nothing of a tail
LEAST_POOLED, POOLED_SHARE = 20, 0.9  # short series, and the share of them that shows the usual
MOST_POOLED = 2.5  # times, so that a fault that all series have still shows
CHANCE_MARGIN = 1.0  # standard deviations beyond the largest that normal noise would give
LEAST_COUNTED = 100  # readings; a shorter series gets no narrower limits


def block_quantiles(per_block: Floats, *shares: float) -> list[Floats]:
    ordered = np.sort(per_block)
    return [ordered[..., round(share * (per_block.shape[-1] - 1))] for share in shares]


def chance_for(count: Ints) -> Floats:
    """How many standard deviations of normal noise none of so many readings reaches."""
    return np.asarray(np.sqrt(2 * np.log(np.maximum(count, LEAST_COUNTED))) + CHANCE_MARGIN)


def beyond_usual(
    count: Ints, low: Floats, high: Floats, *, heaviest: Floats | float = HEAVIEST_TAIL
) -> Floats:
    """What few readings would pass, if the blocks reach `low` and `high` at the `TAIL_SHARES`.

    The tail is taken to be exponential at least, and a power law where the blocks show one.
    """
    length = block_length(count)
    per_high = np.maximum(length, 4) / TAIL_SHARES[0]
    exponential = np.log(np.maximum(count, LEAST_COUNTED)) / np.log(per_high)
    # In each block, this many readings are expected above `low`, and above `high`.
    above_low, above = -np.log(TAIL_SHARES)
    widening = np.log(np.maximum(high, 1e-30)) - np.log(np.maximum(low, 1e-30))
    power = np.clip(widening / np.log(above_low / above), 0, heaviest)
    power *= length >= LEAST_TAIL_BLOCK
    return np.asarray(high * np.maximum(exponential, (above * count / length / STRAYS) ** power))


def pooled(counts: Ints, reached: Floats) -> Floats:
    """A factor on each series' limit. One short series cannot show a long tail, but many do.

    `reached` is how far each went, where normal noise stays below 1.
    """
    short = (counts > 0) & (block_length(counts) < LEAST_TAIL_BLOCK)
    if short.sum() < LEAST_POOLED:
        return np.ones(len(counts))
    return np.where(short, np.clip(np.quantile(reached[short], POOLED_SHARE), 1, MOST_POOLED), 1)
