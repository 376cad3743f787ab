"""One pass over a column: how odd each reading is, and where a measure passes its limit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....support.arrays import Floats, Ints
from .baseline import Baseline
from .layout import Lanes
from .measures import NOISE_LEFT, Measure, Measured, measure_sheet
from .units import WILDEST
from .windows import Sheet, sheets

STEPS = (Measure.STEP_5, Measure.STEP_25, Measure.NOISE_25, Measure.NOISE_125)
SHARP = 0.35  # the oddness of a spike as high as many stretches have
CALM = 1.5  # times what normal noise gives: a higher limit for spikes shows a long tail
CONFIRMED = 0.75  # of a mean's limit, which the medians under it must reach too
PARTNER = 0.6  # of its limit: a step this large can end what a larger one began


class Hits(NamedTuple):
    """Places in ascending order, and the measure there in signed units of its limit."""

    places: Ints
    excess: Floats


@dataclass(frozen=True)
class Sweep:
    """Arrays with a value per place. An `oddness` of 1 is what many stretches of a series reach."""

    lanes: Lanes
    baseline: Baseline
    readings: Floats
    values: Floats
    rest: Floats
    near: Floats
    base: Floats
    scale: Floats
    oddness: Floats
    hits: dict[Measure, Hits]

    def peaks(self, names: tuple[Measure, ...], apart: int) -> list[tuple[Measure, int, float]]:
        """The measure, place and excess of the highest in each run of hits, strongest first."""
        peaks = []
        for name in names:
            places, excess = self.hits[name]
            fresh = np.r_[True, (np.diff(places) > apart) | (excess[1:] * excess[:-1] < 0)]
            fresh = fresh[: len(places)]
            best = np.lexsort((-np.abs(excess), np.cumsum(fresh)))[fresh]
            peaks += [(name, int(places[at]), float(excess[at])) for at in best]
        return sorted(peaks, key=lambda peak: -abs(peak[2]))

    def spike_limits(self) -> list[Floats]:
        """How far below and above its neighbours each reading may be."""
        lanes, baseline = self.lanes, self.baseline
        scattered = lanes.spread(baseline.chance) * baseline.season.scatter_at(lanes, slice(None))
        sides = baseline.limit[Measure.SPIKE]
        return [np.maximum(lanes.spread(side) * self.scale, scattered) for side in sides]


def sweep(lanes: Lanes, readings: Floats, baseline: Baseline) -> Sweep:
    values, rest = baseline.split(lanes, readings)
    near, base, scale, oddness = np.empty((4, len(lanes)), np.float32)
    found = {name: [Hits(np.zeros(0, np.int64), np.zeros(0))] for name in Measure}
    for sheet in sheets(lanes, baseline.depth):
        own = values[sheet.source]
        noise = (each[sheet.lanes] for each in (baseline.smooth, baseline.floor, baseline.rough))
        measured = measure_sheet(sheet, own, own if rest is values else rest[sheet.source], *noise)
        lines = measured.near, measured.base, measured.scale
        for whole, line in zip((near, base, scale), lines, strict=True):
            whole[sheet.places] = line[sheet.core]
        # The root mean square of the measures, each over what other stretches of the series reach.
        total = np.zeros_like(own[sheet.core])
        for name, line in measured.measures.items():
            sizes = _in_reaches(name, sheet, line[sheet.core], baseline)
            if name != Measure.VALUE:
                found[name] += _hits(name, lanes, sheet, sizes, measured, baseline)
            if name != Measure.SPIKE:  # which in a lull is odd there, but no larger for that
                total += np.square(np.minimum(sizes, np.float32(WILDEST), out=sizes), out=sizes)
        oddness[sheet.places] = np.sqrt(total / (len(measured.measures) - 1))
    hits_of = {name: _joined(parts) for name, parts in found.items()}
    # In a smooth series that seldom leaps, far from both neighbours is the mark of a wrong value.
    calm = baseline.smooth & (baseline.limit[Measure.SPIKE].max(axis=0) < CALM * baseline.chance)
    at, excess = hits_of[Measure.SPIKE]
    sharp = SHARP * np.abs(rest[at] - near[at]) / baseline.reach[Measure.SPIKE, 0, lanes.lane[at]]
    oddness[at] = np.maximum(oddness[at], np.minimum(sharp, np.abs(excess)) * calm[lanes.lane[at]])
    return Sweep(lanes, baseline, readings, values, rest, near, base, scale, oddness, hits_of)


def _joined(parts: list[Hits]) -> Hits:
    places, excess = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(places, kind="stable")
    return Hits(places[order], excess[order])


def _in_reaches(name: Measure, sheet: Sheet, line: Floats, baseline: Baseline) -> Floats:
    if name == Measure.SPIKE:
        return np.abs(line)
    if (middle := baseline.middle[name][sheet.lanes]).any():
        line = line - sheet.over_core(middle)
    down, up = 1 / baseline.reach[name][:, sheet.lanes]
    sizes = line * sheet.over_core(up)
    return np.asarray(np.maximum(sizes, line * sheet.over_core(-down), out=sizes))


def _hits(
    name: Measure, lanes: Lanes, sheet: Sheet, sizes: Floats, measured: Measured, baseline: Baseline
) -> list[Hits]:
    share = PARTNER if name in STEPS else 1
    limits = baseline.limit[name][:, sheet.lanes]
    if name != Measure.SPIKE:
        limits = limits / baseline.reach[name][:, sheet.lanes]
    cells = np.flatnonzero(sizes > sheet.over_core(share * limits.min(axis=0)))
    if not len(cells):
        return []
    cells = cells + sheet.core.start if isinstance(sheet.core, slice) else sheet.core_cells[cells]
    lane = lanes.lane[sheet.source[cells]]
    size = measured.measures[name][cells] - baseline.middle[name, lane]
    limit = baseline.limit[name][(size > 0).astype(np.intp), lane]
    if name < Measure.NOISE_25:
        sd = baseline.season.scatter_at(lanes, sheet.source[cells])
        sd = sd / measured.scale[cells] if name == Measure.SPIKE else sd
        limit = np.maximum(limit, baseline.chance[lane] * NOISE_LEFT[name] * sd)
    kept = np.abs(size) > share * limit
    if name in (Measure.AWAY_5, Measure.AWAY_25):
        # One spike lifts the means around it, but not the medians.
        median = (measured.median if name == Measure.AWAY_5 else measured.level)[cells]
        kept &= (median - measured.base[cells]) * np.sign(size) > CONFIRMED * limit
    return [Hits(sheet.source[cells[kept]], (size / limit)[kept])]
