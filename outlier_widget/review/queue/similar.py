"""The items most like a given one."""

import numpy as np

from ...screening import Screening
from ...stats.search import nearest
from ...support.arrays import Ints, slices

_BLOCK_CELLS = 1 << 21  # features held at a time


def nearest_items(screening: Screening, item: int, k: int) -> Ints:
    """The item itself and then its neighbours, by distance between the screening's features."""
    centre = screening.features(np.array([item])).astype(np.float64)
    k, items, distances = max(k, 1), [np.array([item])], [np.array([-1.0])]
    for part in slices(screening.size, centre.size, _BLOCK_CELLS):
        block = np.arange(part.start, part.stop)
        block = block[block != item]
        if len(block):
            found = nearest(centre, screening.features(block), min(k, len(block)))
            items.append(block[found.positions[0]])
            distances.append(found.distances[0])
    return np.concatenate(items)[np.argsort(np.concatenate(distances), kind="stable")[:k]]
