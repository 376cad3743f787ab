"""Exact order statistics of a long array, with no sort and no copy of it.

A small sample brackets each wanted value. One pass then counts what lies below each bracket and
collects the few values inside. numpy's own `sort` and `partition` would do, but on some processors
(AMD's Zen 4) they take five times as long as on others, while comparisons do not.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf, isqrt, sqrt

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats, Ints, slices

Span = tuple[float, float]

LARGEST = np.finfo(np.float64).max
WORTH_SELECTING = 20_000  # values; fewer are quicker partitioned or sorted
PIECE = 1 << 17  # values; with fewer, threads spend their time passing the interpreter lock
MARGIN = 3.0  # standard errors of a sample quantile; one bracket in 400 misses, and costs a pass


@lru_cache(maxsize=8)
def _sample_places(count: int) -> Ints:
    """One place in each stretch, at random, so that no rhythm in the data can mislead it."""
    step = isqrt(count) // 16  # balances sorting the sample against what its brackets collect
    starts = np.arange(count // step) * step
    return starts + np.random.default_rng(0).integers(step, size=len(starts))


def finite_sample(values: Floats) -> Floats:
    """A few of the finite values, in order."""
    sample = values.take(_sample_places(len(values)))
    sample.sort()
    return sample[sample.searchsorted(-inf, "right") : sample.searchsorted(inf)]


def brackets(sample: Floats, shares: Sequence[float]) -> list[Span]:
    """For each share, two values that very likely enclose that quantile of what was sampled."""

    def bracket(share: float) -> Span:
        reach = MARGIN * sqrt(len(sample) * share * (1 - share)) + 2
        start, stop = int(len(sample) * share - reach), int(len(sample) * share + reach)
        return sample[start] if start > 0 else -inf, sample[stop] if stop < len(sample) else inf

    return [bracket(share) for share in shares]


def outline(values: Floats, sample: Floats, suspects: Ints | None = None) -> Floats:
    """The sample and every finite value beyond its range, in order. `suspects` include those."""
    if suspects is None:
        suspects = positions_outside(values, sample[0], sample[-1])
    rest = np.sort(values.take(suspects))
    starts, stops = (
        rest.searchsorted([-inf, sample[-1]], "right"),
        rest.searchsorted([sample[0], inf]),
    )
    return np.concatenate([rest[starts[0] : stops[0]], sample, rest[starts[1] : stops[1]]])


def _pieces(values: Floats) -> Iterator[tuple[int, Floats]]:
    return ((part.start, values[part]) for part in slices(len(values), 1, PIECE))


def _positions(mask: Bools) -> Ints:
    """`flatnonzero`, twice as fast for a few percent: it first drops the empty words of eight."""
    if len(mask) % 8:
        return mask.nonzero()[0]
    words = mask.view(np.uint64)
    filled = (words != 0).nonzero()[0]
    places = words.take(filled).view(np.bool_).nonzero()[0]
    return np.asarray(filled.take(places >> 3) << 3 | places & 7)


def positions_outside(values: Floats, lower: float, upper: float) -> Ints:
    """Where the values are beyond these bounds or infinite, reading each from memory once."""
    found = [start + outside(piece, lower, upper).nonzero()[0] for start, piece in _pieces(values)]
    return np.concatenate([np.empty(0, np.intp), *found])


def outside(values: Floats, lower: ArrayLike, upper: ArrayLike, out: Bools | None = None) -> Bools:
    """Which values are beyond their fences. An infinity is beyond even an absent fence."""
    flags: Bools = np.less(values, np.maximum(lower, -LARGEST), out=out)
    flags |= values > np.minimum(upper, LARGEST)
    return flags


def _inside(values: Floats, span: Span) -> tuple[int, Bools]:
    """How many values are at most the span's start, and which lie strictly inside it."""
    below = values <= span[0]
    return int(np.count_nonzero(below)), np.less(below, values < span[1], out=below)


class Bracketed:
    """What one pass learns of `values`, for two brackets that lie apart.

    Ranks are among the `count` finite values. `unusual` has the positions of the values that are
    infinite or outside the `usual` bounds, which enclose the stretch between the brackets.
    """

    def __init__(self, values: Floats, spans: Sequence[Span], usual: Span) -> None:
        self._values, self._spans = values, spans
        (first, second), (lower, upper) = spans, np.clip(usual, -LARGEST, LARGEST)
        with np.errstate(over="ignore"):
            starts, past_upper = np.nextafter([first[0], second[0]], inf), np.nextafter(upper, inf)
        # A value that reaches an odd number of these rising edges is in a bracket or unusual.
        inner = np.maximum.accumulate([starts[0], first[1], starts[1], second[1]])
        edges = np.array([-inf, min(lower, inner[0]), *inner, max(past_upper, inner[-1])])[:, None]
        reached, found = np.zeros(3, np.intp), []
        for start, piece in _pieces(values):
            masks = piece >= edges
            reached += [np.count_nonzero(masks[edge]) for edge in (0, 2, 4)]
            places = _positions(np.logical_xor.reduce(masks))
            found.append((places + start, piece.take(places)))
        places, self._kept = map(np.concatenate, zip(*found, strict=True))
        present, self._below = int(reached[0]), (reached[0] - reached[1:]).tolist()
        far = outside(self._kept, *usual).nonzero()[0]
        self.unusual: Ints = places[far]
        self.count = int(present - np.count_nonzero(np.isinf(self._kept[far])))
        self._first = int(np.count_nonzero(self._kept[far] == -inf))

    def ranked(self, bracket: int, ranks: Sequence[int]) -> list[float]:
        """The values of one rank or two adjacent ones, from 0, that this bracket was made for."""
        span = self._spans[bracket]
        inside = self._kept.compress(_inside(self._kept, span)[1])
        wanted = [rank + self._first for rank in ranks]
        return _picked(self._values, wanted, span, self._below[bracket], inside)


def ranked(values: Floats, ranks: Sequence[int]) -> list[float]:
    """The values of one rank or two adjacent ones, from 0. None may be NaN."""
    if len(values) < WORTH_SELECTING:
        return _partitioned(values.copy(), ranks)
    (span,) = brackets(finite_sample(values), [ranks[0] / len(values)])
    below, inside = _inside(values, span)
    return _picked(values, ranks, span, below, values.compress(inside))


def _picked(
    values: Floats, ranks: Sequence[int], span: Span, below: int, inside: Floats
) -> list[float]:
    above = below + len(inside)
    if below <= ranks[0] and ranks[-1] < above:
        return _partitioned(inside, [rank - below for rank in ranks])
    # The value is an edge, which a column of few levels repeats, or else the bracket missed.
    if ranks[-1] < below and np.count_nonzero(values < span[0]) <= ranks[0]:
        return [float(span[0])] * len(ranks)
    if above <= ranks[0] and ranks[-1] < np.count_nonzero(values <= span[1]):
        return [float(span[1])] * len(ranks)
    return _partitioned(values.copy(), ranks)


def _partitioned(scratch: Floats, ranks: Sequence[int]) -> list[float]:
    last = ranks[-1]
    scratch.partition(last)  # one rank at a time is vectorised, and several are not
    return [float(scratch[last] if rank == last else scratch[:last].max()) for rank in ranks]
