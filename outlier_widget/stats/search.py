"""Nearest neighbours by matrix products: exact among few points, and nearly so among many."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, slices
from ..support.workers import threaded

BLOCK_CELLS = 1 << 19  # distances held at a time by one thread
LEAST_BLOCK = 64  # points; fewer would read a large reference again for little work
CENTRE_SAMPLE = 64
LEAF, TREES = 800, 4  # a point is compared with at most their product of others
CUTS = 2  # made along directions that are drawn together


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
    sample = reference[:: max(1, len(reference) // CENTRE_SAMPLE)]
    centre = np.sort(sample, axis=0)[len(sample) // 2].astype(kind)
    # Two more columns let one product give |a|^2 - 2 a.b + |b|^2 whole.
    doubled = _widened(reference, centre)
    doubled[:, :-2] *= -2
    doubled[:, -2:] = doubled[:, :-3:-1]
    found = Nearest(np.empty((len(points), k), np.int32), np.empty((len(points), k), kind))

    def search(part: slice) -> None:
        squares = _widened(points[part], centre) @ doubled.T
        if own is not None:
            members = np.flatnonzero(own[part] >= 0)
            squares[members, own[part][members]] = np.inf
        found.positions[part], least = _smallest(squares, k)
        found.distances[part] = np.sqrt(least)

    step = max(LEAST_BLOCK, BLOCK_CELLS // max(reference.shape))
    threaded(search, slices(len(points), 1, step), len(points) * max(reference.shape))
    return found


def _widened(points: Floats, centre: Floats) -> Floats:
    """Each point less the centre, then its squared length, then 1."""
    wide = np.ones((len(points), len(centre) + 2), centre.dtype)
    offsets = np.subtract(points, centre, out=wide[:, :-2])
    wide[:, -2] = np.einsum("ij,ij->i", offsets, offsets)
    return wide


def _smallest(squares: Floats, k: int) -> tuple[Ints, Floats]:
    """Each line's k least values in order, with their places. It overwrites `squares`."""
    if k == 1:
        places = squares.argmin(axis=1)[:, None]
        return places, np.maximum(np.take_along_axis(squares, places, axis=1), 0)
    # A float that is not negative sorts as its bits do. With the place in the last of them, a
    # plain partition does the work of a far slower argpartition. A zero that was rounded to
    # below zero comes first all the same.
    keys = squares.view(f"i{squares.itemsize}")
    mask = keys.dtype.type((1 << (keys.shape[1] - 1).bit_length()) - 1)
    keys &= ~mask
    keys |= np.arange(keys.shape[1], dtype=keys.dtype)
    keys.partition(k - 1, axis=1)
    best = np.sort(keys[:, :k], axis=1)
    return best & mask, (np.maximum(best, 0) & ~mask).view(squares.dtype)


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
    # A neighbour's position is in the high half and its distance in the low, to sort as one.
    pairs = np.empty((count, TREES, k), np.int64)
    for tree in range(TREES):
        for leaf in _leaves(points, np.arange(len(points)), rng):
            members, own = points.take(leaf, axis=0), np.arange(leaf.searchsorted(count))
            near, lengths = nearest(members[: len(own)], members, k, own)
            pairs[leaf[own], tree] = leaf[near] << 32 | lengths.astype(np.float32).view(np.uint32)
    found = Nearest(np.empty((count, k), np.int32), np.empty((count, k), np.float32))
    for part in slices(count, 1, LEAF):
        ordered = np.sort(pairs[part].reshape(-1, TREES * k), axis=1)
        positions, distances = ordered >> 32, ordered.astype(np.uint32).view(np.float32)
        distances[:, 1:][positions[:, 1:] == positions[:, :-1]] = np.inf
        best, found.distances[part] = _smallest(distances, k)
        found.positions[part] = np.take_along_axis(positions, best, 1)
    return found


def _leaves(
    points: Floats, members: Ints, rng: np.random.Generator, places: Floats | None = None
) -> Iterator[Ints]:
    """Members stay in order, and are read once for several cuts, since reading is the slow part."""
    if len(members) <= LEAF:
        yield members
        return
    if places is None or not len(places):
        # Random directions, drawn towards those of most spread, where neighbours differ least.
        sample = points[rng.choice(members, CENTRE_SAMPLE)]
        sample -= sample.mean(axis=0)
        starts = sample[:CUTS] - sample[-CUTS:]
        directions = np.linalg.qr(sample.T @ (sample @ starts.T))[0]
        parts = (members[part] for part in slices(len(members), 1, LEAF))
        places = np.vstack([points.take(part, axis=0) @ directions for part in parts]).T
    leaves = -(-len(members) // LEAF)  # cut between whole leaves, so that all are about full
    cut = len(members) * (leaves // 2) // leaves
    low = np.zeros(len(members), np.bool_)
    low[np.argpartition(places[0], cut)[:cut]] = True
    for half in map(np.flatnonzero, (low, ~low)):
        yield from _leaves(points, members[half], rng, places[1:].take(half, axis=1))
