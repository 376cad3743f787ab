"""Readings as small 32-bit numbers: less a middling value and any steep trend, over a unit."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from .lanes import Lanes, quantiles_by

WILDEST = 1e15  # in units; squares of it fit in 32 bits
FEW = 9  # readings that place a series well enough for this
SLOPED_READINGS = 256
STEEP = 0.5  # a trend is steep if it leaves less than this share of the usual change


@dataclass(frozen=True)
class Units:
    """A value per series. The `slope` is per unit of time, and counts from the time `pivot`."""

    centre: Floats
    size: Floats
    slope: Floats
    pivot: Floats

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def fit(cls, lanes: Lanes, readings: Floats) -> "Units":
        count = len(lanes.counts)
        if not len(lanes):
            return cls(np.zeros(count), np.ones(count), np.zeros(count), np.zeros(count))
        slope, pivot = _steep_slope(lanes, readings), lanes.ends.mean(axis=0)
        places = lanes.bounds[:-1, None] + lanes.counts[:, None] * np.arange(FEW) // FEW
        places = np.minimum(places, len(lanes) - 1)
        read = readings[places].astype(np.float64)
        centre = np.median(read - slope[:, None] * (lanes.at[places] - pivot[:, None]), axis=1)
        read.sort()
        size = read[:, -2] / 2 - read[:, 1] / 2
        # Without its trend a series is about as large as one step of it.
        size = np.where(slope != 0, np.abs(slope) * lanes.step, size)
        if (flat := size <= 0).any():
            apart = np.minimum(np.abs(readings - lanes.spread(centre)), np.finfo(np.float64).max)
            logs = np.log(apart, out=np.zeros(len(apart)), where=apart > 0)
            usual = np.exp(lanes.total(logs) / np.maximum(lanes.total(apart > 0), 1))
            size = np.where(flat, usual, size)
        return cls(centre, size, slope, pivot)

    @np.errstate(over="ignore")
    def of(self, lanes: Lanes, readings: Floats) -> Floats:
        apart = readings - lanes.spread(self.centre)
        if self.slope.any():
            apart -= lanes.spread(self.slope) * (lanes.at - lanes.spread(self.pivot))
        values = np.empty(len(readings), np.float32)
        np.divide(apart, lanes.spread(self.size), out=values)
        return np.clip(values, -WILDEST, WILDEST, out=values)

    def restored(self, lanes: Lanes, places: Ints, values: Floats) -> Floats:
        lane = lanes.lane[places]
        trend = self.slope[lane] * (lanes.at[places] - self.pivot[lane])
        return np.asarray(self.centre[lane] + trend + self.size[lane] * values)


def _steep_slope(lanes: Lanes, readings: Floats) -> Floats:
    """Left in, such a trend would pass for noise and hide the spikes on it."""
    some, count = lanes.thinned(SLOPED_READINGS), len(lanes.counts)
    some = some[lanes.gaps[some] > 0]
    lane, gaps, rises = lanes.lane[some], lanes.gaps[some], readings[some] - readings[some - 1]
    slope = quantiles_by(lane, rises / gaps, count, 0.5)[0]
    usual, left = (
        quantiles_by(lane, np.abs(line), count, 0.5)[0]
        for line in (rises, rises - slope[lane] * gaps)
    )
    return np.where(left < STEEP * usual, slope, 0)
