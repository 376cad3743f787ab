"""One pass over a column: how odd each reading is, and where a measure passes its limit."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from .habits import SD_PER_CHANGE, Habits
from .lanes import Lanes
from .measures import NOISE_LEFT, Measure, Measured
from .sheets import MARGINS, Sheet, sheets
from .units import WILDEST

STEPS = (Measure.STEP_5, Measure.STEP_25, Measure.NOISE_25, Measure.NOISE_125)
SHARP = 0.35  # the oddness of a spike as high as many stretches have
CALM = 1.5  # times what normal noise gives: a higher limit for spikes shows a long tail
CONFIRMED = 0.75  # of a mean's limit, which the medians under it must reach too
PARTNER = 0.6  # of its limit: a step this large can end what a larger one began


@dataclass(frozen=True)
class Hits:
    """Places in ascending order, and the measure there in signed units of its limit."""

    places: Ints
    excess: Floats


@dataclass(frozen=True)
class Sweep:
    """Arrays with a value per place. An `oddness` of 1 is what many stretches of a series reach."""

    lanes: Lanes
    habits: Habits
    values: Floats
    rest: Floats
    near: Floats
    base: Floats
    scale: Floats
    oddness: Floats
    hits: dict[Measure, Hits]

    def spike_limits(self) -> list[Floats]:
        """How far below and above its neighbours each reading may be."""
        lanes, habits = self.lanes, self.habits
        scattered = lanes.spread(habits.chance) * habits.season.scatter_at(lanes, slice(None))
        sides = habits.limit[Measure.SPIKE]
        return [np.maximum(lanes.spread(side) * self.scale, scattered) for side in sides]


def sweep(lanes: Lanes, readings: Floats, habits: Habits) -> Sweep:
    values, rest = habits.split(lanes, readings)
    near, base, scale, oddness = np.empty((4, len(lanes)), np.float32)
    found: dict[Measure, list[Hits]] = {name: [] for name in Measure}
    for sheet in sheets(lanes, habits.depth):
        own = values[sheet.source]
        measured = habits.measure(sheet, own, own if rest is values else rest[sheet.source])
        lines = measured.near, measured.base, measured.scale, _oddness(sheet, measured, habits)
        for whole, line in zip((near, base, scale, oddness), lines, strict=True):
            whole[sheet.places] = line[sheet.core]
        for name in measured.measures.keys() - {Measure.VALUE}:
            if hits := _hits(name, lanes, sheet, measured, habits):
                found[name].append(hits)
    hits_of = {name: _joined(parts) for name, parts in found.items()}
    # In a smooth series that seldom leaps, far from both neighbours is the mark of a wrong value.
    calm = habits.smooth & (habits.limit[Measure.SPIKE].max(axis=0) < CALM * habits.chance)
    at, lane = hits_of[Measure.SPIKE].places, lanes.lane[hits_of[Measure.SPIKE].places]
    sharp = np.abs(rest[at] - near[at]) / habits.reach[Measure.SPIKE, 0, lane]
    sharp = np.minimum(SHARP * sharp, np.abs(hits_of[Measure.SPIKE].excess))
    oddness[at] = np.maximum(oddness[at], sharp * calm[lane])
    return Sweep(lanes, habits, values, rest, near, base, scale, oddness, hits_of)


def _joined(parts: list[Hits]) -> Hits:
    places = np.concatenate([np.zeros(0, np.int64), *(part.places for part in parts)])
    excess = np.concatenate([np.zeros(0), *(part.excess for part in parts)])
    order = np.argsort(places, kind="stable")
    return Hits(places[order], excess[order])


def _oddness(sheet: Sheet, measured: Measured, habits: Habits) -> Floats:
    """The root mean square of the measures, each over what other stretches of the series reach."""
    total, high, low = np.zeros((3, len(measured.base)), np.float32)
    # A spike in a lull is odd there, but no larger for that.
    names = sorted(measured.measures.keys() - {Measure.SPIKE})
    for name in names:
        line = measured.measures[name]
        if habits.middle[name].any():
            line = np.subtract(line, sheet.spread(habits.middle[name]), out=low)
        down, up = (sheet.spread(1 / side) for side in habits.reach[name])
        np.multiply(line, up, out=high)
        np.multiply(line, -down, out=low)
        np.clip(np.maximum(high, low, out=high), 0, WILDEST, out=high)
        total += np.square(high, out=high)
    return np.asarray(np.sqrt(total / len(names)))


def _hits(
    name: Measure, lanes: Lanes, sheet: Sheet, measured: Measured, habits: Habits
) -> Hits | None:
    line, middle = measured.measures[name], habits.middle[name]
    share = PARTNER if name in STEPS else 1
    down, up = habits.limit[name] * np.float32(share)
    cells = np.flatnonzero(
        (line < sheet.spread(middle - down)) | (line > sheet.spread(middle + up))
    )
    if not len(cells):
        return None
    ends, margin = np.cumsum(sheet.lengths), MARGINS[sheet.depth]
    span = ends.searchsorted(cells, "right")
    inside = (cells < ends[span] - margin) & (cells >= (ends - sheet.lengths)[span] + margin)
    cells, lane = cells[inside], sheet.lanes[span[inside]]

    size = line[cells] - middle[lane]
    limit = habits.limit[name][(size > 0).astype(np.intp), lane]
    if name < Measure.NOISE_25:
        sd = habits.season.scatter_at(lanes, sheet.source[cells])
        if name == Measure.SPIKE:
            sd = sd / measured.scale[cells]
        else:
            sd = np.maximum(sd, SD_PER_CHANGE * _lasting_roughness(cells, sheet, measured))
        limit = np.maximum(limit, habits.chance[lane] * NOISE_LEFT[name] * sd)
    kept = np.abs(size) > share * limit
    if name in (Measure.AWAY_5, Measure.AWAY_25):
        # One spike lifts the means around it, but not the medians.
        median = (measured.median if name == Measure.AWAY_5 else measured.level)[cells]
        kept &= (median - measured.base[cells]) * np.sign(size) > CONFIRMED * limit
    return Hits(sheet.source[cells[kept]], (size / limit)[kept])


def _lasting_roughness(cells: Ints, sheet: Sheet, measured: Measured) -> Floats:
    """The roughness of a long stretch, which one burst does not raise."""
    apart = MARGINS[sheet.depth] // 3
    return np.asarray(np.sort(measured.rough[cells + apart * np.arange(-1, 2)[:, None]], axis=0)[1])
