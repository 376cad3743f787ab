"""Which pixel values count as black and white: one range per data set and storage type."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError

Pixels = NDArray[Any]
Range = tuple[float, float]

EIGHT_BIT: Range = (0.0, 255.0)
KNOWN_RANGES: dict[str, Range] = {"uint8": EIGHT_BIT, "bool": (0.0, 1.0)}
_DEPTHS = np.array([1, 8, 12, 16, 32])
# An extreme this many typical spans away is a no-data code or a dead pixel, not the data's range.
_WILD_SPANS = 10


def checked_range(value_range: Any) -> Range | None:
    if value_range is None:
        return None
    try:
        low, high = map(float, value_range)
    except (TypeError, ValueError):
        low = high = np.nan
    if not -np.inf < low < high < np.inf:
        raise InputError(
            f"value_range must be (black, white) with black < white, such as (0, 4095), "
            f"not {value_range!r}."
        )
    return low, high


def bit_depth(low: Any, high: Any) -> Any:
    """The first of 1, 8, 12, 16 and 32 bits that holds `high`; 0 for a range below zero."""
    rung = np.searchsorted(2.0 ** _DEPTHS[:-1], high, side="right")
    return np.where(low < 0, 0, _DEPTHS[rung])


def choose_range(storage: str, extremes: NDArray[np.float64]) -> Range:
    """The range of all images of one storage type, from each one's (minimum, maximum)."""
    if storage in KNOWN_RANGES:
        return KNOWN_RANGES[storage]
    minima, maxima = extremes[np.isfinite(extremes).all(axis=1)].T
    if not len(minima):
        return 0.0, 1.0
    usual_low, usual_high = np.median(minima), np.median(maxima)
    reach = _WILD_SPANS * (usual_high - usual_low) or np.inf
    low = float(minima[minima >= usual_low - reach].min())
    if low < 0:
        high = float(maxima[maxima <= usual_high + reach].max())
        return low, high if high > low else 0.0
    top = usual_high if storage.startswith("float") else maxima.max()
    return 0.0, 2.0 ** int(bit_depth(0, top)) - 1


def guess_range(images: list[Pixels]) -> Range:
    """The range that these images, all of one storage type, would have as a data set."""
    storage = images[0].dtype.name
    if storage in KNOWN_RANGES:
        return KNOWN_RANGES[storage]
    finite = (image[np.isfinite(image)] for image in images)
    extremes = [(values.min(), values.max()) for values in finite if values.size]
    return choose_range(storage, np.array(extremes, dtype=float).reshape(-1, 2))
