"""HDBSCAN on plain distances (Campello, Moulavi and Sander 2013, with one sample per core).

scikit-learn's takes minutes on wide embeddings, because it computes distances pair by pair.
"""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import Floats, slices
from ...support.workers import threaded

_TILE = 500


def _products(points: Floats) -> Floats:
    """`points @ points.T` tile by tile; numpy mirrors a whole triangle slowly, out of the cache."""
    products = np.empty((len(points), len(points)), points.dtype)

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        products[rows, columns] = part = points[rows] @ points[columns].T
        products[columns, rows] = part.T

    threaded(fill, combinations_with_replacement(slices(len(points), 1, _TILE), 2), products.size)
    return products


def spanning_tree(points: Floats) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The (n - 1, 2) edges of the minimum spanning tree, by Prim's method, and their lengths."""
    products = _products(points - points.mean(axis=0))
    # Half the squared distance is halves[i] + halves[j] - products[i, j].
    halves = products.diagonal() / 2
    waiting = halves.copy()
    best = np.full_like(halves, np.inf)
    partner = np.zeros(len(points), np.intp)
    joined = np.empty(len(points) - 1, np.intp)
    latest = 0
    for step in range(len(joined)):
        waiting[latest] = best[latest] = np.inf
        reach = waiting - products[latest]
        reach += halves[latest]
        closer = np.flatnonzero(reach < best)
        best[closer], partner[closer] = reach[closer], latest
        joined[step] = latest = int(best.argmin())
    lengths = np.linalg.norm(points[joined] - points[partner[joined]], axis=1).astype(float)
    return np.column_stack([partner[joined], joined]), lengths


@dataclass
class _Component:
    members: list[int]
    # The sum over members of the density at which each leaves the present cluster.
    mass: float = 0.0
    # The most stable clusters inside the present one, and their total stability.
    inner: list[list[int]] = field(default_factory=list)
    inner_stability: float = 0.0

    def best(self, birth: float) -> tuple[list[list[int]], float]:
        stability = self.mass - birth * len(self.members)
        if self.inner and self.inner_stability > stability:
            return self.inner, self.inner_stability
        return [self.members.copy()], stability


def hdbscan(points: Floats, least: int) -> NDArray[np.int64]:
    """Labels by excess of mass, for clusters of at least `least` points; noise is -1."""
    edges, lengths = spanning_tree(points)
    # Duplicates would be infinitely dense and outweigh all else.
    positive = lengths[lengths > 0]
    densities = 1 / np.maximum(lengths, positive.min() if len(positive) else 1)
    owner = [_Component([point]) for point in range(len(points))]
    order = np.argsort(lengths, kind="stable")
    for (one, other), density in zip(edges[order].tolist(), densities[order].tolist(), strict=True):
        small, large = sorted((owner[one], owner[other]), key=lambda part: len(part.members))
        split = len(small.members) >= least
        if split:
            (first, first_stability), (second, second_stability) = (
                part.best(density) for part in (small, large)
            )
            large.inner, large.inner_stability = first + second, first_stability + second_stability
        if split or len(large.members) < least:
            large.mass = density * len(large.members)
        large.mass += density * len(small.members)
        large.members += small.members
        for point in small.members:
            owner[point] = large
    labels = np.full(len(points), -1)
    for label, members in enumerate(sorted(owner[0].best(0.0)[0], key=min)):
        labels[members] = label
    return labels
