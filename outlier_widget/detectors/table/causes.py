"""Gathers findings that share a cause into patterns."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ...support.arrays import Bools, Floats, Ints
from ..findings import Pattern

LEAST_TAIL = 3  # rows with no better explanation, to be called a long tail
Gathered = tuple[Ints, list[Pattern]]  # each finding's place among the patterns, or -1, and those


def gathered(
    causes: Ints,
    keys: Sequence[str],
    known: Collection[str],
    pattern_of: Callable[[int], Pattern],
    least: int | Floats = 2,
) -> Gathered:
    """`causes` are positions in `keys`. A cause makes a pattern if `least` findings share it, or if
    it is `known` as one from the fit, so that a lone row of a later batch can be accepted with it.
    """
    counts = np.bincount(causes, minlength=len(keys))
    enough = counts >= least
    shared = [at for at in np.flatnonzero(counts).tolist() if enough[at] or keys[at] in known]
    places = np.full(len(keys), -1)
    places[shared] = np.arange(len(shared))
    return places[causes], [pattern_of(cause) for cause in shared]


def with_further(first: Gathered, loose: Bools, further: Gathered) -> Gathered:
    """`further` gathers the `loose` findings of `first` by a wider cause."""
    places = first[0].copy()
    places[loose] = np.where(further[0] < 0, -1, further[0] + len(first[1]))
    return places, first[1] + further[1]
