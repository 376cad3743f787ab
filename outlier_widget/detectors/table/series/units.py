"""Readings as small 32-bit numbers: less a middling value and any steady trend, over a unit."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from .layout import Lanes, quantiles_by

WILDEST = 1e15  # in units; squares of it fit in 32 bits
FEW = 9  # readings that place a series well enough for this
SLOPED_READINGS = 256
PARTS = 8
OVERSHOOT = 3  # times the range of those few readings
LEANING = 0.2  # the least excess of rises over falls, or the reverse, in a steady trend
AGREEING, STEADY = 0.65, 0.5  # most rises must be within half their size of a steady trend's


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
        slope, pivot = _slope(lanes, readings), lanes.ends.mean(axis=0)
        places = lanes.bounds[:-1, None] + lanes.counts[:, None] * np.arange(FEW) // FEW
        places = np.minimum(places, len(lanes) - 1)
        read = readings[places].astype(np.float64)
        # A rise that would go far beyond the readings stopped in a gap, or at each reset.
        slope *= np.abs(slope) * np.ptp(lanes.ends, axis=0) <= OVERSHOOT * np.ptp(read, axis=1)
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


def _slope(lanes: Lanes, readings: Floats) -> Floats:
    """A steady rise from part to part of a series, or else from reading to reading.

    Left in, it would pass for noise, and every running median would lag at the series' ends.
    """
    count, some = len(lanes.counts), lanes.thinned()

    def cut() -> tuple[Ints, Ints, Ints, Floats]:
        lane = lanes.lane[some]
        first = lanes.bounds[lane]
        parts = lane * PARTS + (some - first) * PARTS // lanes.counts[lane]
        sizes = np.bincount(parts, minlength=count * PARTS)
        return first, parts, sizes, _rises(parts, sizes, lanes.at[some] - lanes.at[first])

    first, parts, sizes, gaps = lanes.kept("parts", cut)
    rises = _rises(parts, sizes, readings[some] - readings[first])
    wide = _steady(np.repeat(np.arange(count), PARTS - 1), rises, gaps, count)
    some = lanes.thinned(SLOPED_READINGS)
    changes = readings[some] - readings[some - 1]
    # Most series are spared the sorting, since their changes do not even agree in sign.
    kept = np.minimum(lanes.counts, SLOPED_READINGS)
    signs = np.add.reduceat(np.append(np.sign(changes), 0), np.cumsum(kept) - kept)
    leaning = ((np.abs(signs) + 1 >= LEANING * kept) & (wide == 0)).repeat(kept)
    some = some[leaning]
    narrow = _steady(lanes.lane[some], changes[leaning], lanes.gaps[some], count)
    return np.where(wide != 0, wide, narrow)


def _rises(parts: Ints, sizes: Ints, line: Floats) -> Floats:
    return np.diff(quantiles_by(parts, line, sizes, 0.5).reshape(-1, PARTS)).ravel()


def _steady(lane: Ints, rises: Floats, gaps: Floats, count: int) -> Floats:
    """Each series' median slope, or 0 where the rises disagree."""
    usable = (gaps > 0) & np.isfinite(rises)
    leaning = np.abs(np.bincount(lane, np.where(usable, np.sign(rises), 0), count))
    usable &= (leaning >= LEANING * np.bincount(lane, usable, count))[lane]
    lane, rises, gaps = lane[usable], rises[usable], gaps[usable]
    slope = quantiles_by(lane, rises / gaps, count, 0.5)[0]
    usual, left = (
        quantiles_by(lane, np.abs(line), count, AGREEING)[0]
        for line in (rises, rises - slope[lane] * gaps)
    )
    return np.where(left < STEADY * usual, slope, 0)
