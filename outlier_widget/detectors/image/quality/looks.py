"""What the review score sees of an image."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from outlier_widget.images.measuring.batch import Records
from outlier_widget.images.pixels.edges import GRID
from outlier_widget.support.arrays import Bools, Floats, Ints

HALF_LEVEL = 0.5 / 255
LEAST_BARS = 0.08  # of a picture; less is a frame, which changes its look little
RARE_FORMAT = 0.2  # bars or grayness that more of a set share are its nature
_ROUNDING_BEND = 0.4 / 255  # what rounding to 8 bits adds to a smooth picture's second differences
_LEAST_SLOPE = HALF_LEVEL / 5  # keeps the detail of a flat picture from being 0 over 0


@dataclass(frozen=True)
class Looks:
    """A line per item. Tones run from 0 for black to 1 for white."""

    mean: Floats
    std: Floats
    skew: Floats
    entropy: Floats
    black: Floats
    missing: Floats
    percentiles: Floats
    slopes: Floats
    bends: Floats
    grain: Floats
    colour: Floats
    border: Floats
    tilt: Floats
    unevenness: Floats
    width: Floats
    height: Floats

    @classmethod
    def of(cls, records: Records, gain: float = 1.0, black: str = "black") -> "Looks":
        """`gain` brightens a set that is dim throughout. `black` names the field for that share."""
        sketch = records["sketch"].reshape(-1, GRID, GRID)
        rim = np.ones((GRID, GRID), bool)
        rim[1:-1, 1:-1] = False
        tones = {
            name: records[name]
            for name in ("mean", "std", "percentiles", "slopes", "bends", "grain", "colour")
        } | {
            "border": sketch[:, rim].mean(axis=1),
            "tilt": sketch[:, : GRID // 2].mean((1, 2)) - sketch[:, GRID // 2 :].mean((1, 2)),
            "unevenness": sketch.std(axis=(1, 2)),
        }
        width, height = (records["corners"][:, 2:] - records["corners"][:, :2]).T
        return cls(
            **{name: values * np.float32(gain) for name, values in tones.items()},
            **{name: records[name].copy() for name in ("skew", "entropy", "missing")},
            black=records[black].copy(),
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
        return np.asarray((real + _LEAST_SLOPE) / (self.slopes + _LEAST_SLOPE))

    @property
    def variation(self) -> Floats:
        """Like the standard deviation, but zero for any single colour."""
        return np.asarray(np.hypot(self.unevenness, self.slopes.max(axis=1)))

    def negative(self) -> "Looks":
        """The looks that the inverted images would have."""
        return replace(
            self,
            mean=1 - self.mean,
            skew=-self.skew,
            black=np.full_like(self.black, np.nan),
            percentiles=1 - self.percentiles[:, ::-1],
            colour=self.colour * np.array([-1, -1, 1, 1, 1, 1], np.float32),
            border=1 - self.border,
            tilt=-self.tilt,
        )


def logged(offset: float) -> Callable[[Floats], Floats]:
    """A logarithm that takes all values well below `offset` for alike."""
    return lambda values: np.log(np.maximum(values, 0) + offset)


def letterboxed(records: Records) -> Bools:
    """Pictures between two straight bars. A box may well lie on a bar, so none counts."""
    return np.asarray((records["bars"] > LEAST_BARS) & (records["target"] < 0))


def bars_are_rare(margins: Floats) -> bool:
    """False for objects on a plain ground, whose outline may happen to be straight."""
    return bool((margins > LEAST_BARS).sum() <= RARE_FORMAT * len(margins))
