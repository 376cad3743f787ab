"""Finds groups of rows that sit apart from the rest, which would otherwise mask themselves.

A cluster of a fifth of the rows leaves a projection's kurtosis near the normal value, but skews
it strongly. So this pursues skewness, from many starts at once.
"""

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from .covariance import LEAST_VARIANCE

LARGEST_SHARE = 0.36  # a larger group is a second population, not outliers
SMALLEST_SHARE = 0.02  # a smaller one cannot bend the fit
SEPARATION = 6.0  # between the two medians, in the spreads of the sides that face each other
CHANCE_SEPARATION = 4  # times the dimensions per row: the share more that chance alone can give
# The rest's edge is this quantile of it, which in a normal sample lies so many spreads out.
REST_EDGE, EDGE_SPREADS = 0.98, 2.054
CLUSTER_EDGE = 0.1  # of a cluster may straggle towards the rest
EMPTY_SPREADS = 1.5  # between the two edges; a long tail has a far median too, but no such stretch
MOST_CLUSTERS = 3  # each costs a search, and more would hardly fit in the largest share
STARTS = 24  # rows, so that a cluster of a fifth is missed about once in 200 searches
LEADING_STARTS = 4  # components, each from both ends; a far cluster dominates one of them
CLIMBS, REFINEMENTS = 8, 3  # steps up the skewness, then of splitting and aiming at the split
CLIMB_REACH = 3  # in standard deviations; no single wild row may steer a climb
ROWS_PER_DIMENSION = 8  # with fewer, some direction separates any few rows
MOST_DIMENSIONS = 64  # a cluster that could bend the fit shows among the leading components
WIDEST_EXACT = 4 * MOST_DIMENSIONS  # columns; for more, a random span finds those sooner
MOST_ROWS = 1500  # searched; the smallest cluster still has 30 of them
TINY_LENGTH, TINY_SPREAD = 1e-20, 1e-6  # keep zeros out of divisions


def separated_clusters(block: Floats, noise: Floats, rng: np.random.Generator) -> Bools:
    """Mark the rows of a few clusters. `block` is finite, with a line per column."""
    count = block.shape[1]
    block = block if len(block) <= WIDEST_EXACT else block.astype(np.float32)
    apart = np.zeros(count, dtype=np.bool_)
    for _ in range(MOST_CLUSTERS):
        rest = np.flatnonzero(~apart)
        room = LARGEST_SHARE * count - apart.sum()
        if len(rest) < 2 * ROWS_PER_DIMENSION:
            break
        found = _cluster(block.take(rest, axis=1), noise, room / len(rest), rng)
        if found is None:
            break
        apart[rest[found]] = True
    return apart


def _cluster(
    block: Floats, noise: Floats, largest: float, rng: np.random.Generator
) -> Bools | None:
    offset = block - block.mean(axis=1, keepdims=True)
    whitener = _whitener(offset, noise, rng)
    white = (whitener.astype(offset.dtype) @ offset).astype(np.float32)
    some = white[:, :: -(-white.shape[1] // MOST_ROWS)]
    count = some.shape[1]
    least, most = max(2, int(SMALLEST_SHARE * count)), int(largest * count)
    if most < least:
        return None
    # Start from single rows, of which some lie in any cluster, and from the leading components.
    leading = np.eye(len(some), dtype=np.float32)[:LEADING_STARTS]
    directions = np.vstack([some.T[rng.choice(count, STARTS)], leading, -leading])
    for _ in range(CLIMBS):
        along = np.clip(_unit(directions) @ some, -CLIMB_REACH, CLIMB_REACH)
        directions = np.square(along) @ some.T
    for _ in range(REFINEMENTS):
        along = _unit(directions) @ some
        ordered = np.sort(along)
        sizes = _best_split(ordered, least, most)
        cuts = ordered[np.arange(len(ordered)), count - sizes]
        # In whitened data, a group's mean is its best linear discriminant.
        used, directions = _unit(directions), (along >= cuts[:, None]) @ some.T
    blur = np.sqrt(np.square(used @ whitener) @ noise)
    gaps = _separation(ordered, sizes, blur)
    best = int(gaps.argmax())
    if gaps[best] < SEPARATION * (1 + CHANCE_SEPARATION * len(some) / count):
        return None
    members: Bools = used[best] @ white > ordered[best, count - sizes[best] - 1 :][:2].mean()
    return members


def _whitener(offset: Floats, noise: Floats, rng: np.random.Generator) -> Floats:
    """Maps rows to their leading components, each of unit variance."""
    width, count = offset.shape
    keep = min(width, MOST_DIMENSIONS, count // ROWS_PER_DIMENSION)
    basis = np.eye(width) if width <= WIDEST_EXACT else _leading_span(offset, keep, rng)
    reduced = offset if len(basis) == width else (basis @ offset).astype(np.float64)
    variances, axes = np.linalg.eigh(reduced @ reduced.T / count + (basis * noise) @ basis.T)
    spreads = np.sqrt(np.maximum(variances[::-1][:keep], LEAST_VARIANCE))
    whitener: Floats = (axes[:, ::-1][:, :keep] / spreads).T @ basis
    return whitener


def _leading_span(offset: Floats, size: int, rng: np.random.Generator) -> Floats:
    span = offset @ rng.standard_normal((offset.shape[1], size)).astype(offset.dtype)
    return np.linalg.qr(offset @ (offset.T @ np.linalg.qr(span).Q)).Q.T


def _unit(directions: Floats) -> Floats:
    unit: Floats = directions / (np.linalg.norm(directions, axis=1, keepdims=True) + TINY_LENGTH)
    return unit


def _best_split(ordered: Floats, least: int, most: int) -> np.ndarray:
    """For each sorted line, the size of the top group that explains most of its variance."""
    sizes = np.arange(least, most + 1)
    top_sums = np.cumsum(ordered[:, : -most - 1 : -1], axis=1)[:, least - 1 :]
    between = np.square(top_sums) / (sizes * (ordered.shape[1] - sizes))
    best: np.ndarray = sizes[between.argmax(axis=1)]
    return best


def _separation(ordered: Floats, sizes: np.ndarray, blur: Floats) -> Floats:
    lines, rest = np.arange(len(ordered)), ordered.shape[1] - sizes

    def at(places: Floats) -> Floats:
        return ordered[lines, places.astype(np.int64)]

    middle, edge = at(0.5 * rest), at(REST_EDGE * rest)
    far_middle, far_edge = at(rest + 0.5 * sizes), at(rest + CLUSTER_EDGE * sizes)
    spread = np.hypot((edge - middle) / EDGE_SPREADS, blur) + TINY_SPREAD
    empty = far_edge - edge > EMPTY_SPREADS * spread
    return np.where(empty, (far_middle - middle) / spread, 0)
