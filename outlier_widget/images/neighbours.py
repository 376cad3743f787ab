"""How isolated a point is: its distance from its nearest neighbours, on a robust scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .distances import Points, neighbour_distance, reference_sample

CUTOFF = 3.0
MAX_REFERENCE = 2000


@dataclass(frozen=True)
class NeighbourRule:
    reference: Points
    k: int
    centre: float
    spread: float


def fit_neighbours(points: Points, seed: int) -> tuple[NeighbourRule, NDArray[np.float64]]:
    chosen, own = reference_sample(len(points), MAX_REFERENCE, seed)
    k = min(max(len(chosen) // 50, 10), len(chosen) - 1)
    logs = np.log(neighbour_distance(points, points[chosen], k, own) + 1e-6)
    centre, high = np.quantile(logs, [0.5, 0.9])
    rule = NeighbourRule(points[chosen], k, centre, max((high - centre) / 1.2816, 0.05))
    return rule, (logs - centre) / rule.spread
