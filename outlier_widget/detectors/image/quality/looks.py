"""What the review score sees of an image: a vector to compare, and signs of well-known faults."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from outlier_widget.images.edges import GRID
from outlier_widget.images.measure import Records
from outlier_widget.support.arrays import Bools, Floats, Ints

HALF_LEVEL = 0.5 / 255
_ROUNDING_BEND = 0.4 / 255  # what rounding to 8 bits adds to a smooth picture's second differences


@dataclass(frozen=True)
class Looks:
    """A line per item. Tones run from 0 for black to 1 for white."""

    mean: Floats
    std: Floats
    skew: Floats
    entropy: Floats
    zeros: Floats
    missing: Floats
    percentiles: Floats
    slopes: Floats
    bends: Floats
    grain: Floats
    colour: Floats
    border: Floats
    tilt: Floats
    layout: Floats
    width: Floats
    height: Floats

    @classmethod
    def of(cls, records: Records, gain: float) -> "Looks":
        """`gain` brightens a data set that is dim throughout."""
        sketch = records["sketch"].reshape(-1, GRID, GRID)
        rim = np.ones((GRID, GRID), bool)
        rim[1:-1, 1:-1] = False
        tones = {
            name: records[name]
            for name in ("mean", "std", "percentiles", "slopes", "bends", "grain", "colour")
        } | {
            "border": sketch[:, rim].mean(axis=1),
            "tilt": sketch[:, : GRID // 2].mean((1, 2)) - sketch[:, GRID // 2 :].mean((1, 2)),
            "layout": sketch.std(axis=(1, 2)),
        }
        width, height = (records["corners"][:, 2:] - records["corners"][:, :2]).T
        return cls(
            **{name: values * np.float32(gain) for name, values in tones.items()},
            **{name: records[name].copy() for name in ("skew", "entropy", "zeros", "missing")},
            width=width,
            height=height,
        )

    def __getitem__(self, items: Ints) -> "Looks":
        return Looks(*(getattr(self, field.name)[items] for field in fields(self)))

    @property
    def darkest(self) -> Floats:
        return self.percentiles[:, 0]

    @property
    def brightest(self) -> Floats:
        return self.percentiles[:, 4]

    @property
    def detail(self) -> Floats:
        """Across and down, fine detail relative to coarse. Blur lowers it whatever the contrast."""
        real = np.sqrt(np.maximum(self.bends**2 - _ROUNDING_BEND**2, 0))
        ratio: Floats = (real + HALF_LEVEL / 5) / (self.slopes + HALF_LEVEL / 5)
        return ratio

    @property
    def variation(self) -> Floats:
        """Like the standard deviation, but zero for any single colour."""
        return np.asarray(np.hypot(self.layout, self.slopes.max(axis=1)))

    def negative(self) -> "Looks":
        """The looks that the inverted images would have."""
        return replace(
            self,
            mean=1 - self.mean,
            skew=-self.skew,
            zeros=np.full_like(self.zeros, np.nan),
            percentiles=1 - self.percentiles[:, ::-1],
            colour=self.colour * np.array([-1, -1, 1, 1, 1, 1], np.float32),
            border=1 - self.border,
            tilt=-self.tilt,
        )


def _log(values: Floats, offset: float) -> Floats:
    return np.log(np.maximum(values, 0) + offset)


@dataclass(frozen=True)
class Feature:
    """One coordinate: its words, its value, how it is bent for comparing, and its least scale."""

    words: str
    value: Callable[[Looks], Floats]
    least_scale: float
    bend: Callable[[Floats], Floats] = np.asarray
    weight: float = 1.0


def _logged(offset: float) -> Callable[[Floats], Floats]:
    return lambda values: _log(values, offset)


def _hue(words: str, place: int, weight: float) -> Feature:
    return Feature(words, lambda x: x.colour[:, place], 0.2, lambda v: np.arcsinh(v / 0.03), weight)


FEATURES = (
    Feature("mean tone", lambda x: x.mean, 0.02),
    Feature("spread of tones", lambda x: x.std, 0.01),
    Feature("skew of tones", lambda x: x.skew, 0.2, np.arcsinh),
    Feature("entropy", lambda x: x.entropy, 0.1),
    Feature("tone of the shadows", lambda x: x.percentiles[:, 1], 0.02),
    Feature("tone of the highlights", lambda x: x.percentiles[:, 3], 0.02),
    Feature("share of pure black", lambda x: x.zeros, 0.02),
    Feature("brightest tone", lambda x: x.brightest, 0.1, _logged(0.02)),
    Feature("darkest tone", lambda x: x.darkest, 0.1, lambda v: _log(1 - v, 0.02)),
    Feature("tone of the border", lambda x: x.border, 0.02),
    Feature("change of tone from bottom to top", lambda x: x.tilt, 0.02),
    Feature("fine detail across", lambda x: x.detail[:, 0], 0.05, np.log),
    Feature("fine detail down", lambda x: x.detail[:, 1], 0.05, np.log),
    Feature("edge strength across", lambda x: x.bends[:, 0], 0.1, _logged(HALF_LEVEL)),
    Feature("edge strength down", lambda x: x.bends[:, 1], 0.1, _logged(HALF_LEVEL)),
    Feature(
        "ratio of edges across to down",
        lambda x: (x.bends[:, 0] + HALF_LEVEL) / (x.bends[:, 1] + HALF_LEVEL),
        0.1,
        np.log,
    ),
    Feature("grain of the calmest parts", lambda x: x.grain[:, 0], 0.2, _logged(0.01)),
    Feature("grain of the calmer parts", lambda x: x.grain[:, 1], 0.2, _logged(0.01)),
    Feature("grain", lambda x: x.grain[:, 2], 0.2, _logged(0.01)),
    Feature("grain of the busiest part", lambda x: x.grain[:, 3], 0.1, _logged(HALF_LEVEL / 10)),
    Feature(
        "ratio of grain to edges",
        lambda x: (x.grain[:, 2] + HALF_LEVEL) / (x.bends.mean(axis=1) + HALF_LEVEL),
        0.1,
        np.log,
    ),
    Feature(
        "crispness of the busiest part",
        lambda x: (x.grain[:, 3] + HALF_LEVEL / 4) / (x.slopes.mean(axis=1) + HALF_LEVEL),
        0.1,
        np.log,
    ),
    # Only these four tell a photograph from its negative, so they weigh more.
    _hue("redness", 0, 1.4),
    _hue("yellowness", 1, 1.4),
    _hue("redness of light against dark parts", 4, 1.4),
    _hue("yellowness of light against dark parts", 5, 1.4),
    _hue("variety of red and green", 2, 1.0),
    _hue("variety of yellow and blue", 3, 1.0),
)


def feature_matrix(looks: Looks) -> Floats:
    """A line per item, not yet on a common scale."""
    return np.column_stack([feature.bend(feature.value(looks)) for feature in FEATURES])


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


FAULTS = (
    Fault(
        "dark",
        "Much darker than the rest",
        "the brightest tone",
        lambda x: x.brightest,
        lambda v: -_log(v, 0.02),
        0.9,
        lambda v: v < 0.25,
    ),
    Fault(
        "blown out",
        "Blown out, much brighter than the rest",
        "the darkest tone",
        lambda x: x.darkest,
        lambda v: -_log(1 - v, 0.02),
        0.9,
        lambda v: v > 0.5,
    ),
    Fault(
        "noisy",
        "Noisy",
        "the grain of the calmest parts",
        lambda x: x.grain[:, 0],
        _logged(0.006),
        1.1,
    ),
    Fault(
        "blurred",
        "Blurred",
        "fine detail",
        lambda x: x.detail.min(axis=1),
        lambda v: -np.log(v),
        0.8,
    ),
    Fault(
        "small",
        "Much smaller than the rest",
        "the size in pixels",
        lambda x: x.width * x.height,
        lambda v: -_log(v, 1),
        2.0,
    ),
    Fault(
        "large",
        "Much larger than the rest",
        "the size in pixels",
        lambda x: x.width * x.height,
        _logged(1),
        2.0,
    ),
    Fault(
        "odd shape",
        "Oddly shaped",
        "the ratio of width to height",
        lambda x: x.width / np.maximum(x.height, 1e-9),
        lambda v: np.abs(_log(v, 1e-9)),
        0.8,
    ),
    Fault(
        "partly missing",
        "Partly missing",
        "the share without pixels",
        lambda x: x.missing,
        np.asarray,
        0.2,
    ),
)
