"""Array types, slices that stay in the processor's cache, and seeded samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Widths vary: drawing and ranking use 32 bits where 64 would add nothing.
Floats = NDArray[Any]
Ints = NDArray[Any]
Bools = NDArray[np.bool_]
Selection = Ints | slice

TALL = 50_000  # rows; past this, sorting every column is worth avoiding
CACHE_CELLS = 1 << 16  # a slice of this many values stays in a core's cache
BATCH_CELLS = 1 << 20  # held at a time by work that is one long call into BLAS or LAPACK
CHUNK_CELLS = 160_000  # enough rows to pay for a Python call on each of their columns
LEAST_CHUNK, MOST_CHUNK = 512, 8000  # rows
_SIGN_BIT = np.uint32(1 << 31)


def slices(count: int, width: int, cells: int = CACHE_CELLS) -> list[slice]:
    """Cut `count` lines of `width` values into slices of about `cells` values."""
    step = max(1, cells // max(1, width))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def rows_per_chunk(width: int) -> int:
    return min(max(CHUNK_CELLS // max(width, 1), LEAST_CHUNK), MOST_CHUNK)


def chunks(count: int, width: int) -> list[slice]:
    """Slices of a table's rows, for work that goes column by column. There is always one."""
    return slices(count, 1, rows_per_chunk(width)) or [slice(0, 0)]


def sample_of(items: Ints, size: int, seed: int) -> Ints:
    """At most `size` of the items, in order, the same for the same seed."""
    if len(items) <= size:
        return items
    chosen = np.random.default_rng(seed).choice(len(items), size, replace=False, shuffle=False)
    return items[np.sort(chosen)]


def places_within(lengths: Ints) -> Ints:
    """0, 1, … within each of several runs of these lengths, one run after another."""
    return np.asarray(np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths))


def spanned(starts: Ints, stops: Ints) -> Ints:
    """Every position from each start up to its stop, one span after another."""
    return np.asarray(np.repeat(starts, stops - starts) + places_within(stops - starts))


def positions_by_value(values: Ints) -> list[Ints]:
    """Where each of 0, 1, … up to the greatest value stands."""
    return np.split(np.argsort(values, kind="stable"), np.bincount(values).cumsum()[:-1])


def zero_gaps(values: Floats) -> Bools:
    """Set each NaN to 0, in place, and say where. Indexing is far slower where gaps are many."""
    gaps: Bools = np.isnan(values)
    if gaps.any():
        np.add(np.fmax(values, 0), np.fmin(values, 0), out=values)
    return gaps


@np.errstate(over="ignore")
def signed_log(values: Floats) -> Floats:
    """`arcsinh` in 32 bits, and infinite past 1e19. Without AVX-512, numpy's is 12 times slower."""
    values = values.astype(np.float32, copy=False)
    sizes = np.square(values)
    sizes += 1
    np.sqrt(sizes, out=sizes)
    sizes += np.abs(values)
    bits = np.log(sizes, out=sizes).view(np.uint32)
    bits |= values.view(np.uint32) & _SIGN_BIT
    return np.asarray(sizes)
