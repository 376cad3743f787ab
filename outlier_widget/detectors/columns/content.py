"""An order of rows that depends on what they hold, and not on where they stand."""

from collections.abc import Sequence

import numpy as np

from outlier_widget.support.arrays import CACHE_CELLS, Ints, slices
from outlier_widget.support.workers import threaded

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which spreads bits well
_HALF = np.uint64(32)


def row_hashes(columns: Sequence[np.ndarray], count: int) -> Ints:
    """Equal rows get equal numbers, and others all but never do."""
    hashes = np.zeros(count, dtype=np.uint64)

    def mix(rows: slice) -> None:
        part = hashes[rows]
        for column in columns:
            part += column[rows].astype(np.float64, copy=False).view(np.uint64)
            part ^= part >> _HALF
            part *= _MIXER

    threaded(mix, slices(count, 2, CACHE_CELLS), count * len(columns) // 16)
    return hashes


def by_hash(hashes: Ints) -> tuple[Ints, Ints]:
    """The positions in order of their hashes' leading bits, and those bits in that order.

    Sorting each hash packed with its position is far faster than an argsort.
    """
    bits = np.uint64(len(hashes).bit_length())
    packed = hashes >> bits << bits
    packed |= np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    leading = packed >> bits
    packed -= leading << bits
    return packed.view(np.int64), leading
