"""Statistics of pixel values regardless of their place: moments, percentiles, entropy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...support.arrays import slices
from .ranges import Pixels
from .stacks import CHUNK, Stack

Columns = dict[str, NDArray[Any]]

_BINS = 256
_QUARTERS = np.linspace(0, 1, 5)
_EPS = 1e-12
# From here on, Pillow's counting loop repays the cost of its Python list.
_PILLOW_COUNTS_FROM = 1 << 15


def count_levels(stack: Stack) -> NDArray[np.int64]:
    """How often each 8-bit level occurs in each region, which decides every tone statistic."""
    cells = stack.cells
    if cells.shape[1] >= _PILLOW_COUNTS_FROM:
        counts = np.array([_count_long_line(line) for line in cells])
    else:
        counts = _count_lines(cells, _BINS)
    if stack.ragged:
        counts[:, 0] -= cells.shape[1] - stack.pixels.shape[1] * stack.sizes.prod(axis=1)
    return counts


def _count_lines(bins: Pixels, width: int) -> NDArray[np.int64]:
    """One count over all lines, each moved to bins of its own."""
    size = len(bins) * width
    places = bins.astype(np.intp)
    places += np.arange(0, size, width)[:, None]
    # Unlike bincount, this leaves other threads free to run throughout.
    counts = np.zeros(size, np.int64)
    np.add.at(counts, places.ravel(), 1)
    return counts.reshape(-1, width)


def _count_long_line(line: Pixels) -> NDArray[np.int64]:
    # Read as four bands, a run of equal bytes does not wait on a single counter.
    quads = len(line) // 4
    bands = Image.frombuffer("RGBA", (quads, 1), line[: 4 * quads], "raw", "RGBA", 0, 1)
    counts = np.array(bands.histogram()).reshape(4, _BINS).sum(axis=0)
    return np.asarray(counts + np.bincount(line[4 * quads :], minlength=_BINS))


def tones_from_counts(counts: NDArray[np.int64]) -> Columns:
    """Tone statistics of 8-bit regions."""
    present = counts.sum(axis=1)
    running = counts.cumsum()
    before = (present.cumsum() - present)[:, None]

    def ranked(ranks: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.asarray(running.searchsorted(before + ranks, side="right") % _BINS)

    levels = np.arange(_BINS, dtype=float)
    weights = counts.astype(float)
    mean = np.einsum("ij,j->i", weights, levels) / present
    deviations = levels - mean[:, None]
    sums = []
    weights *= deviations
    for _ in range(3):
        sums.append(np.einsum("ij,ij->i", weights, deviations))
        weights *= deviations
    moments = np.array(sums) / present / 255.0 ** np.arange(2, 5)[:, None]
    percentiles = _percentiles(ranked, present)
    return _describe(present, counts[:, 0], mean / 255, moments, percentiles / 255, counts) | {
        "extremes": percentiles[:, ::4]
    }


def tones_from_values(stack: Stack) -> Columns:
    """Tone statistics of float regions."""
    low, high = stack.value_range
    ordered = np.sort(stack.cells, axis=1)
    count, width = ordered.shape
    gaps = bool(np.isnan(ordered[:, -1]).any())
    present = width - np.isnan(ordered).sum(axis=1) if gaps else np.full(count, width)

    def ranked(ranks: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.take_along_axis(ordered, ranks, axis=1).astype(float)

    percentiles = _percentiles(ranked, present)
    scaled = (percentiles - low) / (high - low)
    # Summing departures from the median leaves a constant region with exactly no spread.
    median = percentiles[:, 2:3]
    sums = np.zeros((4, count))
    counts = np.zeros((count, _BINS), np.int64)
    strays = gaps or bool((scaled[:, 0] < 0).any() or (scaled[:, 4] > 1).any())
    for cells in slices(width, 1, CHUNK):
        part = ordered[:, cells].astype(float)
        counts += _bin(part, low, high, strays)
        part -= median
        if gaps:
            part[np.isnan(part)] = 0
        squares = part * part
        sums[0] += part.sum(axis=1)
        sums[1] += squares.sum(axis=1)
        sums[2] += np.einsum("ij,ij->i", squares, part)
        sums[3] += np.einsum("ij,ij->i", squares, squares)
    # The mean is within one deviation of the median, so these differences lose little precision.
    shift, second, third, fourth = sums / present / (high - low) ** np.arange(1, 5)[:, None]
    moments = np.array(
        [
            second - shift**2,
            third - 3 * shift * second + 2 * shift**3,
            fourth - 4 * shift * third + 6 * shift**2 * second - 3 * shift**4,
        ]
    )
    zeros = (ordered == 0).sum(axis=1)
    return _describe(present, zeros, scaled[:, 2] + shift, moments, scaled, counts) | {
        "extremes": percentiles[:, ::4]
    }


def _bin(values: NDArray[np.float64], low: float, high: float, strays: bool) -> NDArray[np.int64]:
    """Counts in equal bins, the last one closed; `strays` says that some values fit no bin."""
    places = values - low
    places /= (high - low) / _BINS
    if strays:
        places[~((places >= 0) & (places <= _BINS))] = _BINS + 1
    counts = _count_lines(places, _BINS + 2)
    counts[:, _BINS - 1] += counts[:, _BINS]
    return counts[:, :_BINS]


def _percentiles(
    ranked: Callable[[NDArray[np.intp]], NDArray[Any]], present: NDArray[np.int64]
) -> NDArray[np.float64]:
    places = np.maximum(present - 1, 0)[:, None] * _QUARTERS
    below, above = ranked(places.astype(np.intp)), ranked(np.ceil(places).astype(np.intp))
    return np.asarray(below + (above - below) * (places % 1))


def _describe(
    present: NDArray[np.int64],
    zeros: NDArray[np.int64],
    mean: NDArray[np.float64],
    moments: NDArray[np.float64],
    percentiles: NDArray[np.float64],
    counts: NDArray[np.int64],
) -> Columns:
    """`present` and `zeros` stay counts here; the caller knows how many cells a box spans."""
    variance, third, fourth = moments
    spread = np.where(variance > 0, variance, np.nan)
    shares = counts / counts.sum(axis=1, keepdims=True)
    logs = np.log(np.maximum(shares, 1e-30, dtype=np.float32))
    return {
        "present": present,
        "zero_count": zeros,
        "mean": mean,
        "std": np.sqrt(variance),
        "var": variance,
        "skew": third / spread**1.5,
        "kurtosis": fourth / spread**2 - 3,
        "entropy": 0.0 - np.einsum("ij,ij->i", shares, logs),
        "histogram": counts,
        "percentiles": percentiles,
        "brightness": percentiles[:, 1],
        "darkness": percentiles[:, 3],
        "contrast": (percentiles[:, 4] - percentiles[:, 0]) / (percentiles.mean(axis=1) + _EPS),
    }
