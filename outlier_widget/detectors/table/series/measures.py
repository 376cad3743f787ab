"""The ways in which a reading can be out of line, each as a running measure over a sheet."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ....support.arrays import Bools, Floats
from .windows import FAN, Sheet, mean_of_five, median_of_five, rise

PRECISION = 2e-5  # of a series' size: less is the rounding of 32-bit sums
SD_PER_SIZE = float(np.sqrt(np.pi / 2))  # of normal noise, per mean distance from its centre
SD_PER_CHANGE = float(np.sqrt(np.pi) / 2)  # and per mean change between readings
SLOWER = 8  # readings, over which a change shows whether a series wanders
NARROW_ROUGH = 0.8  # of the roughness of 25 readings, which is too unsure to count in full
SPIKE_IN_NOISE = 4  # times the changes around it: a larger change counts as no more noise than this


class Measure(IntEnum):
    VALUE = 0  # the reading itself, which only ranks
    SPIKE = 1  # less its nearest neighbours' median, over the roughness nearby
    AWAY = 2  # less the median of the widest window
    AWAY_5 = 3  # the mean of that over 5 readings
    AWAY_25 = 4
    STEP_5 = 5  # the level of the next 5 readings less that of the last 5
    STEP_25 = 6
    NOISE_25 = 7  # the log of the next 25 readings' roughness over that of the last 25
    NOISE_125 = 8


WIDTHS = np.array([1, 1, 1, 5, 25, 5, 25, 25, 125])
# The standard deviation that white noise of 1 leaves in each measure of level.
NOISE_LEFT = np.array([1, 1, 1, 0.45, 0.22, 0.76, 0.33])


@dataclass(frozen=True)
class Measured:
    """`median`, `near` and `base` are ever wider running medians, and `level` the first's mean.

    `rough` is the mean size of the changes nearby, and `scale` is what a spike is measured in.
    """

    measures: dict[Measure, Floats]
    median: Floats
    level: Floats
    near: Floats
    base: Floats
    rough: Floats
    scale: Floats


def changes(rest: Floats) -> Floats:
    """The size of each change from the reading before."""
    sizes = np.zeros_like(rest)
    np.subtract(rest[1:], rest[:-1], out=sizes[1:])
    return np.abs(sizes, out=sizes)


def tamed(sizes: Floats, floor: Floats) -> Floats:
    """Changes with a spike's two, or a shift's one, cut down to the size of those around them."""
    return np.asarray(np.minimum(sizes, SPIKE_IN_NOISE * (median_of_five(sizes, 2) + floor)))


def measure_sheet(
    sheet: Sheet, values: Floats, rest: Floats, smooth: Bools, floor: Floats, usual: Floats
) -> Measured:
    """`rest` is the values less their season. Roughness below `floor` is as good as none.

    The last three are per span. The `usual` roughness stands in for a short series' nearby.
    """
    depth, medians, floor = sheet.depth, [rest], sheet.spread(floor)
    for power in range(depth):
        medians.append(median_of_five(medians[-1], FAN**power))
    median, base = medians[1], medians[-1]
    near = medians[min(2, depth)]
    if smooth.any():
        near = median if smooth.all() else np.where(sheet.spread(smooth), median, near)
    rough = mean_of_five(mean_of_five(tamed(changes(rest), floor), 1), FAN)
    wide = (
        mean_of_five(rough, FAN**2)
        if depth >= 3
        else np.broadcast_to(sheet.spread(usual), rough.shape)
    )
    scale = np.maximum(wide, NARROW_ROUGH * rough) + floor
    away, level = rest - base, median
    found = {
        Measure.VALUE: values,
        Measure.SPIKE: (rest - near) / scale,
        Measure.AWAY: away,
        Measure.STEP_5: rise(median, 3),
    }
    if depth >= 2:
        found[Measure.AWAY_5] = mean_of_five(away, 1)
    if depth >= 3:
        found[Measure.AWAY_25] = mean_of_five(found[Measure.AWAY_5], FAN)
        level = mean_of_five(mean_of_five(median, 1), FAN)
        found[Measure.STEP_25] = rise(level, 13)
        found[Measure.NOISE_25] = rise(np.log(rough + floor), 13)
    if depth >= 4:
        found[Measure.NOISE_125] = rise(np.log(wide + floor), 63)
    return Measured(found, median, level, near, base, wide, scale)
