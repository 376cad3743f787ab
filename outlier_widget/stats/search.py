"""Nearest neighbours by matrix products: exact among few points, and nearly so among many."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, slices
from ..support.workers import threaded

BLOCK_CELLS = 1 << 19  # distances held at a time by one thread
LEAST_BLOCK = 64  # points; fewer would read a large reference again for little work
CENTRE_SAMPLE = 64
LEAF, TREES = 800, 6  # a point is compared with at most their product of others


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


def nearest_within(points: Floats, k: int, count: int, seed: int = 0) -> Nearest:
    """Nearly the `k` nearest other points of each of the first `count`, in about linear time.

    The points are halved again and again into leaves, each of which is searched exactly. That is
    done in several ways, since any one cut may part two neighbours.
    """
    if len(points) <= LEAF * TREES:
        return nearest(points[:count], points, k, np.arange(count))
    rng = np.random.default_rng(seed)
    positions: Ints = np.empty((count, TREES, k), np.int32)
    distances: Floats = np.empty((count, TREES, k), np.float32)
    for tree in range(TREES):
        for leaf in _leaves(points, np.arange(len(points)), rng):
            own = np.flatnonzero(leaf < count)
            found = nearest(points[leaf[own]], points[leaf], k, own)
            positions[leaf[own], tree] = leaf[found.positions]
            distances[leaf[own], tree] = found.distances
    order = positions.reshape(count, -1).argsort(axis=1)
    positions, distances = (
        np.take_along_axis(each.reshape(count, -1), order, 1) for each in (positions, distances)
    )
    distances[:, 1:][positions[:, 1:] == positions[:, :-1]] = np.inf
    best, least = _smallest(distances, k)
    return Nearest(np.take_along_axis(positions, best, 1), least)


def _leaves(points: Floats, members: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    if len(members) <= LEAF:
        yield members
        return
    # A random direction, drawn towards those of most spread, along which neighbours differ least.
    sample = points[rng.choice(members, CENTRE_SAMPLE)]
    sample -= sample.mean(axis=0)
    direction = sample.T @ (sample @ (sample[0] - sample[1]))
    order = np.argsort(points[members] @ direction)
    leaves = -(-len(members) // LEAF)  # cut between whole leaves, so that all are about full
    for half in np.split(members[order], [len(members) * (leaves // 2) // leaves]):
        yield from _leaves(points, half, rng)
