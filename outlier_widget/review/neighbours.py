"""The items most like a given one."""

from typing import TYPE_CHECKING

import numpy as np

from .digests import Items

if TYPE_CHECKING:
    from ..screening import Screening

_BLOCK_CELLS = 1 << 21


def nearest_items(screening: "Screening", item: int, k: int) -> Items:
    """The item itself and then its neighbours, by distance between the screening's features."""
    centre = screening.features(np.array([item]))
    size, step = screening.size, max(1, _BLOCK_CELLS // max(1, centre.size))
    distances = np.empty(size, np.float32)
    for start in range(0, size, step):
        offsets = screening.features(np.arange(start, min(start + step, size))) - centre
        distances[start : start + step] = np.einsum("ij,ij->i", offsets, offsets)
    distances[item] = -1
    k = int(np.clip(k, 1, size))
    near = np.flatnonzero(distances <= np.partition(distances, k - 1)[k - 1])
    return near[np.argsort(distances[near], kind="stable")[:k]]
