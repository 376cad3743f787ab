"""Numbers as a limits file holds them. JSON has neither infinity nor NaN, so they are text."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats

Json = dict[str, Any]


def numbers_out(values: ArrayLike) -> Any:
    """A number, or nested lists of them."""
    array = np.asarray(values, dtype=np.float64)
    finite = np.isfinite(array)
    if finite.all():
        return array.tolist()
    return np.where(finite, array.astype(object), array.astype(str)).tolist()


def numbers_in(content: Any) -> Floats:
    return np.array(content, dtype=np.float64)
