"""One pass over a column: how odd each reading is, and where a measure passes its limit."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from .habits import SD_PER_CHANGE, Habits
from .lanes import Lanes
from .measures import NOISE_LEFT, Measure, Measured, measure
from .sheets import MARGINS, Sheet, sheets

RANKING = (Measure.VALUE, Measure.AWAY, Measure.AWAY_5, Measure.AWAY_25)
STEPS = (Measure.STEP_5, Measure.STEP_25, Measure.NOISE_25, Measure.NOISE_125)
PARTNER = 0.6  # of its limit: a step this large can end what a larger one began
LOCAL_CHANCE = 0.8  # of the limit by chance, since roughness nearby is measured on few readings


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
    readings: Floats
    values: Floats
    rest: Floats
    near: Floats
    base: Floats
    rough: Floats
    oddness: Floats
    hits: dict[Measure, Hits]

    @property
    def room(self) -> Floats:
        """How far from its neighbours the roughness nearby lets each reading be."""
        return _by_chance_nearby(self.lanes.spread(self.habits.chance), self.rough)


def sweep(lanes: Lanes, readings: Floats, habits: Habits) -> Sweep:
    values, rest = habits.split(lanes, readings)
    near, base, rough, oddness = np.empty((4, len(lanes)), np.float32)
    found: dict[Measure, list[Hits]] = {name: [] for name in Measure}
    for sheet in sheets(lanes, habits.depth):
        own = values[sheet.source]
        measured = measure(
            own,
            own if rest is values else rest[sheet.source],
            sheet.depth,
            sheet.spread(habits.smooth),
            sheet.spread(habits.floor),
        )
        near[sheet.places], base[sheet.places] = (
            measured.near[sheet.core],
            measured.base[sheet.core],
        )
        rough[sheet.places] = measured.rough[sheet.core]
        oddness[sheet.places] = _oddness(sheet, measured, habits)[sheet.core]
        for name in measured.measures.keys() - {Measure.VALUE}:
            found[name].append(_hits(name, sheet, measured, habits))
    hits = {name: _joined(parts) for name, parts in found.items()}
    return Sweep(lanes, habits, readings, values, rest, near, base, rough, oddness, hits)


def _joined(parts: list[Hits]) -> Hits:
    places = np.concatenate([np.zeros(0, np.int64), *(part.places for part in parts)])
    excess = np.concatenate([np.zeros(0), *(part.excess for part in parts)])
    order = np.argsort(places, kind="stable")
    return Hits(places[order], excess[order])


def _oddness(sheet: Sheet, measured: Measured, habits: Habits) -> Floats:
    """The mean of several measures, each over what other stretches of the series reach."""
    total = np.zeros_like(measured.base)
    names = [name for name in RANKING if name in measured.measures]
    for name in names:
        line = measured.measures[name]
        if name == Measure.VALUE:
            line = line - sheet.spread(habits.middle[name])
        down, up = (sheet.spread(1 / (len(names) * side)) for side in habits.reach[name])
        total += np.maximum(line * up, line * -down)
    return total


def _hits(name: Measure, sheet: Sheet, measured: Measured, habits: Habits) -> Hits:
    line, middle = measured.measures[name], habits.middle[name]
    share = PARTNER if name in STEPS else 1
    down, up = habits.limit[name] * np.float32(share)
    cells = np.flatnonzero(
        (line < sheet.spread(middle - down)) | (line > sheet.spread(middle + up))
    )
    ends, margin = np.cumsum(sheet.lengths), MARGINS[sheet.depth]
    span = ends.searchsorted(cells, "right")
    inside = (cells < ends[span] - margin) & (cells >= (ends - sheet.lengths)[span] + margin)
    cells, lane = cells[inside], sheet.lanes[span[inside]]

    size = line[cells] - middle[lane]
    limit = habits.limit[name][(size > 0).astype(np.intp), lane]
    if name == Measure.SPIKE:
        limit = np.maximum(limit, _by_chance_nearby(habits.chance[lane], measured.rough[cells]))
    elif name < Measure.NOISE_25:
        limit = np.maximum(limit, _in_lasting_noise(name, cells, lane, sheet, measured, habits))
    kept = np.abs(size) > share * limit
    if name in (Measure.AWAY_5, Measure.AWAY_25):
        # One spike lifts the means around it, but not the medians.
        kept &= (measured.median[cells] - measured.base[cells]) / size > 0.5
    return Hits(sheet.source[cells[kept]], (size / limit)[kept])


def _in_lasting_noise(
    name: Measure, cells: Ints, lane: Ints, sheet: Sheet, measured: Measured, habits: Habits
) -> Floats:
    """What chance gives where the series has long been rougher than usual."""
    apart = MARGINS[sheet.depth] // 3 if sheet.depth > 1 else 0
    rough = np.median([measured.wide_rough[cells + shift] for shift in (-apart, 0, apart)], axis=0)
    return np.asarray(habits.chance[lane] * SD_PER_CHANGE * NOISE_LEFT[name] * rough)


def _by_chance_nearby(chance: Floats, rough: Floats) -> Floats:
    return np.asarray(LOCAL_CHANCE * SD_PER_CHANGE * chance * rough)
