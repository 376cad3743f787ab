"""Well-known faults of a picture, and the sign by which each is told."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from .features import TONE
from .looks import Looks, logged

# By how much a fault must pass the ordinary, in logarithms: 0.8 is about twice, and 2 seven times.
EXPOSURE_MARGIN, NOISE_MARGIN, BLUR_MARGIN, SHAPE_MARGIN, SIZE_MARGIN = 0.9, 1.1, 0.8, 0.8, 2.0
GRAIN_MARGIN, HEAVY_GRAIN = 0.75, 0.1  # a lesser margin will do, as so heavy a grain is plain
MISSING_MARGIN = 0.2  # as a share of the pixels
DARK, BLOWN_OUT = 0.25, 0.5  # the brightest and the darkest tone at which anyone would say so
UNSEEN_GRAIN = 0.006  # a level and a half
NO_SIDE = 1e-9  # stands for the side of a box that has none


@dataclass(frozen=True)
class Fault:
    """A fault with a name.

    It is certain when `sign(value)` passes nearly all the other items' by `margin`, and the value
    is also `plain` to the eye.
    """

    kind: str
    words: str
    measure: str
    value: Callable[[Looks], Floats]
    sign: Callable[[Floats], Floats]
    margin: float
    plain: Callable[[Floats], Bools] = np.isfinite


# Limits hold these by position.
FAULTS = (
    Fault(
        "dark",
        "Much darker than the rest",
        "brightest tone",
        lambda x: x.brightest,
        lambda v: -logged(TONE)(v),
        EXPOSURE_MARGIN,
        lambda v: v < DARK,
    ),
    Fault(
        "blown out",
        "Blown out, much brighter than the rest",
        "darkest tone",
        lambda x: x.darkest,
        lambda v: -logged(TONE)(1 - v),
        EXPOSURE_MARGIN,
        lambda v: v > BLOWN_OUT,
    ),
    Fault(
        "noisy",
        "Noisy",
        "grain of the calmest parts",
        lambda x: x.grain[:, 0],
        logged(UNSEEN_GRAIN),
        NOISE_MARGIN,
    ),
    Fault(
        "blurred",
        "Blurred",
        "fine detail",
        lambda x: x.detail.min(axis=1),
        lambda v: -np.log(v),
        BLUR_MARGIN,
    ),
    Fault(
        "small",
        "Much smaller than the rest",
        "size in pixels",
        lambda x: x.width * x.height,
        lambda v: -logged(1)(v),
        SIZE_MARGIN,
    ),
    Fault(
        "large",
        "Much larger than the rest",
        "size in pixels",
        lambda x: x.width * x.height,
        logged(1),
        SIZE_MARGIN,
    ),
    Fault(
        "odd shape",
        "Oddly shaped",
        "ratio of width to height",
        lambda x: x.width / np.maximum(x.height, NO_SIDE),
        lambda v: np.abs(logged(NO_SIDE)(v)),
        SHAPE_MARGIN,
    ),
    Fault(
        "partly missing",
        "Partly missing",
        "share without pixels",
        lambda x: x.missing,
        np.asarray,
        MISSING_MARGIN,
    ),
    # Specks leave some parts of a small picture calm, and so are missed as noise.
    Fault(
        "grainy",
        "Grainy or speckled",
        "grain",
        lambda x: x.grain[:, 2],
        logged(UNSEEN_GRAIN),
        GRAIN_MARGIN,
        lambda v: v > HEAVY_GRAIN,
    ),
)
