"""The items most like a given one."""

import numpy as np

from ...screening import Screening
from ...stats.search import nearest
from ...support.arrays import Floats, Ints, slices
from ...support.workers import threaded

_BLOCK_CELLS = 1 << 21  # features held at a time


def nearest_items(screening: Screening, item: int, k: int) -> Ints:
    """The item itself and then its neighbours, by distance between the screening's features."""
    centre = screening.features(np.array([item])).astype(np.float64)

    def nearest_in(part: slice) -> tuple[Ints, Floats]:
        block = np.arange(part.start, part.stop)
        found = nearest(centre, screening.features(block), min(max(k, 1), len(block)))
        return block[found.positions[0]], found.distances[0]

    parts = slices(screening.size, centre.size, _BLOCK_CELLS)
    found = threaded(nearest_in, parts, screening.size * centre.size, "Finding similar items")
    items, distances = map(np.concatenate, zip(*found, strict=True))
    items = items[np.argsort(distances, kind="stable")]
    return np.append(item, items[items != item])[: max(k, 1)]
