"""Array types, chunks and samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Widths vary: drawing and ranking use 32 bits where 64 would add nothing.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Items = Ints | slice

TALL = 50_000  # rows; past this, sorting every column is worth avoiding
CELLS_PER_CHUNK = 160_000  # a chunk and its temporaries stay in the processor's cache


def rows_per_chunk(width: int) -> int:
    return max(512, CELLS_PER_CHUNK // max(width, 20))


def chunks(count: int, width: int) -> list[slice]:
    """Slices that cover `count` rows of `width` columns."""
    step = rows_per_chunk(width)
    return [slice(start, min(start + step, count)) for start in range(0, max(count, 1), step)]


def sample_of(items: Ints, size: int, seed: int) -> Ints:
    """At most `size` of the items, in order, the same for the same seed."""
    if len(items) <= size:
        return items
    chosen = np.random.default_rng(seed).choice(len(items), size, replace=False, shuffle=False)
    return items[np.sort(chosen)]
