"""Euclidean distances to a bounded set of reference points, by matrix products."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.floating[Any]]

_BLOCK_CELLS = 1 << 20


def _offset_squares(points: Points, reference: Points) -> Iterator[tuple[slice, Points, Points]]:
    """Blocks of squared distances less each point's own square, and those squares."""
    # Centring keeps float32 from losing small distances between long vectors.
    centre = reference.mean(axis=0)
    reference = reference - centre
    lengths = np.einsum("ij,ij->i", reference, reference)
    doubled = np.ascontiguousarray(-2 * reference.T)
    step = max(64, _BLOCK_CELLS // max(reference.shape))
    for start in range(0, len(points), step):
        block = points[start : start + step] - centre
        squares = block @ doubled
        squares += lengths
        yield slice(start, start + step), squares, np.einsum("ij,ij->i", block, block)


def nearest(points: Points, reference: Points) -> NDArray[np.intp]:
    """For each point, the position of the nearest reference point."""
    blocks = _offset_squares(points, reference)
    return np.concatenate([squares.argmin(axis=1) for _, squares, _ in blocks])


def neighbours(
    points: Points, reference: Points, k: int, own: NDArray[np.intp] | None = None
) -> Iterator[tuple[NDArray[np.intp], Points]]:
    """Block by block, the k nearest reference points and their distances, nearest first.

    `own` is each point's position in the reference, or -1; no point is its own neighbour.
    """
    for rows, squares, lengths in _offset_squares(points, reference):
        if own is not None:
            members = np.flatnonzero(own[rows] >= 0)
            squares[members, own[rows][members]] = np.inf
        squares += lengths[:, None]
        np.maximum(squares, 0, out=squares)
        # With the position in a float's last bits, a plain partition does the work of a far
        # slower argpartition, for a relative error in distance of about 1e-4.
        mask = np.int32((1 << len(reference).bit_length()) - 1)
        keys = squares.astype(np.float32, copy=False).view(np.int32)
        keys &= ~mask
        keys |= np.arange(len(reference), dtype=np.int32)
        keys.partition(k - 1, axis=1)
        best = np.sort(keys[:, :k], axis=1)
        yield (best & mask).astype(np.intp), np.sqrt((best & ~mask).view(np.float32))


def reference_sample(count: int, most: int, seed: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A seeded choice of at most `most` points, and each point's position in it or -1."""
    chosen = np.sort(np.random.default_rng(seed).permutation(count)[:most])
    own = np.full(count, -1)
    own[chosen] = np.arange(len(chosen))
    return chosen, own
