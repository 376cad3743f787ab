"""How isolated a point is, against a bounded sample so that time is linear in the points.

Distance is taken to the nearest few, which finds a lone oddity beside a dense crowd, and to a ring
further out, which finds a small crowd of like oddities. Each is set against the same distance of
those neighbours, as in the local outlier factor, so that a sparse class is not odd as a whole.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from ...stats.search import nearest, places_in
from ...support.arrays import Floats, Ints, sample_of

Levels = NDArray[np.float64]

MAX_REFERENCE = 2000
FOREIGN = 3.0  # the foreignness from which an embedding is flagged
_NEAR = 5  # neighbours; enough that one chance look-alike excuses nothing
_RING_SHARE, _LEAST_RING = 0.025, 10  # the largest crowd of oddities that is still found
_LEAST_SPREAD = 0.02  # distances within 2% of each other are alike, however even the set
_LOCAL_WEIGHT = 0.35  # of embeddings, in which a sparse subject is itself a sign
# Distances count as equal below these shares of the usual ring and of the longest distance.
_OF_RING, _OF_LONGEST, _TINY = 0.2, 1e-4, 1e-30
_SAME = 0.25  # of that floor; allows for rounding, and for a network run on other hardware
# Among few points the ninth decile would be an outlier's own value, and any spread unsteady.
_FEW, _HIGH, _HIGH_OF_FEW, _SPREAD_OF_ONE = 50, 0.9, 0.75, 0.5
_CROWD_GAP, _CROWD_RAMP = 1, 3  # levels by which the ring passes the near: where it starts to count
# Crowds smaller than the ring hide from the near level, so the ring alone counts at this discount.
_RING_DISCOUNT = 1.5


@dataclass(frozen=True)
class NeighbourRule:
    """`logs` holds each reference point's two log distances; `floor` is the least that counts.

    `local_weight`, from 0 to 1, is how far a sparse neighbourhood excuses a long distance. A point
    nearer than `same` to a reference point is that one, seen again, and is not its own neighbour.
    """

    reference: Floats
    logs: Levels
    floor: float
    local_weight: float
    centre: Levels
    spread: Levels
    same: float

    def levels(self, points: Floats) -> Levels:
        """Per point, the near and the ring distance in robust standard deviations."""
        reference = self.reference.astype(points.dtype, copy=False)  # a file may hold 64 bits
        which, lengths = nearest(points, reference)
        own = np.where(lengths[:, 0] < self.same, which[:, 0], -1)
        return self._standardise(*_search(points, reference, own))

    def _standardise(self, distances: Levels, which: Ints) -> Levels:
        near, ring = _bands(len(self.reference))
        around = [self.logs[which[:, band], side].mean(1) for side, band in enumerate((near, ring))]
        local = np.log(np.maximum(distances, self.floor))
        local -= self.local_weight * np.column_stack(around)
        return np.asarray((local - self.centre) / self.spread)


def isolation(levels: Levels) -> Levels:
    return np.asarray(np.maximum(levels.mean(axis=1), levels[:, 1] - _RING_DISCOUNT))


def foreignness(levels: Levels) -> Levels:
    """Isolation for embeddings, in which foreign images tend to form a crowd of their own.

    A point's ring level counts up to twice if its nearest few are much closer than its ring.
    """
    near, ring = levels.T
    crowded = np.clip(ring - near - _CROWD_GAP, 0, _CROWD_RAMP) / _CROWD_RAMP
    return np.asarray(np.maximum((near + ring) / 2, ring * (1 + crowded)))


def fit_neighbours(
    points: Floats,
    usual: NDArray[np.intp],
    seed: int,
    resolution: float = 0.0,
    local_weight: float = _LOCAL_WEIGHT,
) -> tuple[NeighbourRule, Levels]:
    """A rule from the two or more `usual` points, and the levels of all the points.

    Distances below `resolution` count as equal.
    """
    chosen = sample_of(usual, MAX_REFERENCE, seed)
    distances, which = _search(points, points[chosen], places_in(chosen, len(points)))
    # Without a floor, whatever lies beside a heap of duplicates would seem infinitely isolated.
    ring = np.median(distances[usual, 1])
    floor = max(resolution, _OF_RING * ring, _OF_LONGEST * distances.max(), _TINY)
    logs = np.log(np.maximum(distances[chosen], floor))
    unscaled, same = (np.zeros(2), np.ones(2)), float(_SAME * floor)
    rule = NeighbourRule(points[chosen], logs, float(floor), local_weight, *unscaled, same)
    local = rule._standardise(distances, which)
    share, least = _HIGH, _LEAST_SPREAD
    if len(usual) < _FEW:
        share, least = _HIGH_OF_FEW, _SPREAD_OF_ONE / len(usual) ** 0.5
    centre, high = np.quantile(local[usual], [0.5, share], axis=0)
    spread = np.maximum((high - centre) / NormalDist().inv_cdf(share), least)
    return replace(rule, centre=centre, spread=spread), (local - centre) / spread


def _bands(count: int) -> tuple[slice, slice]:
    """Which ranks among the neighbours make the near group and the ring."""
    outer = max(1, min(max(int(_RING_SHARE * count), _LEAST_RING), count // 2))
    return slice(min(_NEAR, outer)), slice(outer // 2, outer)


def _search(points: Floats, reference: Floats, own: Ints) -> tuple[Levels, Ints]:
    near, ring = _bands(len(reference))
    which, lengths = nearest(points, reference, ring.stop, own)
    return np.column_stack([lengths[:, band].mean(1) for band in (near, ring)]).astype(float), which
