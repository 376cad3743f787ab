"""The exact nearest neighbours among a bounded set of reference points, by matrix products."""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, slices
from ..support.workers import threaded

BLOCK_CELLS = 1 << 19  # distances held at a time by one thread
LEAST_BLOCK = 64  # points; fewer would read a large reference again for little work
CENTRE_SAMPLE = 64


class Nearest(NamedTuple):
    """A line per point, nearest first: positions in the reference, and Euclidean distances."""

    positions: Ints
    distances: Floats


def nearest(points: Floats, reference: Floats, k: int = 1, own: Ints | None = None) -> Nearest:
    """The `k` nearest of the reference's lines to each line of `points`; all must be finite.

    `own` is each point's position in the reference, or -1: no point is its own neighbour. Work is
    done in the inputs' precision. In float32, distances among 2,000 are right to about 1 in 10,000.
    """
    kind = np.result_type(points, reference, np.float32)
    # Centring keeps small distances between long vectors; a median is not moved by a wild one.
    centre = np.median(reference[:: max(1, len(reference) // CENTRE_SAMPLE)], axis=0).astype(kind)
    reference = reference - centre
    lengths = np.einsum("ij,ij->i", reference, reference)
    doubled = np.ascontiguousarray(-2 * reference.T)
    found = Nearest(np.empty((len(points), k), np.int32), np.empty((len(points), k), kind))

    def search(part: slice) -> None:
        block = points[part] - centre
        squares = block @ doubled
        squares += lengths
        squares += np.einsum("ij,ij->i", block, block)[:, None]
        if own is not None:
            members = np.flatnonzero(own[part] >= 0)
            squares[members, own[part][members]] = np.inf
        found.positions[part], least = _smallest(squares, k)
        found.distances[part] = np.sqrt(least)

    step = max(LEAST_BLOCK, BLOCK_CELLS // max(reference.shape))
    threaded(search, slices(len(points), 1, step), len(points) * max(reference.shape))
    return found


def _smallest(squares: Floats, k: int) -> tuple[Ints, Floats]:
    """Each line's k least values in order, with their places. It overwrites `squares`."""
    if k == 1:
        places = squares.argmin(axis=1)[:, None]
        return places, np.maximum(np.take_along_axis(squares, places, axis=1), 0)
    # A float that is not negative sorts as its bits do. With the place in the last of them, a
    # plain partition does the work of a far slower argpartition.
    keys = np.maximum(squares, 0, out=squares).view(f"i{squares.itemsize}")
    mask = keys.dtype.type((1 << (keys.shape[1] - 1).bit_length()) - 1)
    keys &= ~mask
    keys |= np.arange(keys.shape[1], dtype=keys.dtype)
    keys.partition(k - 1, axis=1)
    best = np.sort(keys[:, :k], axis=1)
    return best & mask, (best & ~mask).view(squares.dtype)


def places_in(chosen: Ints, count: int) -> Ints:
    """For each of `count` points, its position in `chosen` or -1. This is `nearest`'s `own`."""
    own = np.full(count, -1)
    own[chosen] = np.arange(len(chosen))
    return own
