"""Gathers findings that share a cause into patterns."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ...support.arrays import Floats, Ints
from ..findings import Pattern

LEAST_TAIL = 3  # rows with no better explanation, to be called a long tail


def gathered(
    causes: Ints,
    keys: Sequence[str],
    known: Collection[str],
    pattern_of: Callable[[int], Pattern],
    least: int | Floats = 2,
) -> tuple[Ints, list[Pattern]]:
    """Each finding's place among the patterns, or -1, and those patterns.

    `causes` are positions in `keys`. A cause makes a pattern if `least` findings share it, or if
    it is `known` as one from the fit, so that a lone row of a later batch can be accepted with it.
    """
    counts = np.bincount(causes, minlength=len(keys))
    enough = counts >= least
    shared = [at for at in np.flatnonzero(counts).tolist() if enough[at] or keys[at] in known]
    places = np.full(len(keys), -1)
    places[shared] = np.arange(len(shared))
    return places[causes], [pattern_of(cause) for cause in shared]
