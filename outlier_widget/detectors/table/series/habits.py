"""What one column usually does in each series: its season, and how far each measure reaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from .lanes import Lanes
from .measures import NOISE_LEFT, WIDTHS, Measure, changes, measure
from .season import Season, fit_season
from .sheets import Blocks, block_length, blocks, depth_for

USUAL_SHARE = 0.8  # what more than a fifth of a series' stretches reach is usual
RECURRING_SHARE = 0.7
OTHER_SIDE = 0.3  # a series that leaps one way may stray this share as far the other way
CHANCE_MARGIN = 1.0  # standard deviations beyond the largest that normal noise would give
LEAST_CHANGES = 6  # a mostly flat series with this many changes moves in jumps by nature
JUMPS_ALLOWED = 3  # times its usual jump
LEAST_NOISE_CHANGE = np.log(2)
SMOOTH = 1.3  # changes over 8 readings this much larger than over 1 show a series that wanders
PRECISION = 2e-5  # of a series' size: less is the rounding of 32-bit sums
WILDEST = 1e15  # in units of the series; squares of it fit in 32 bits
SD_PER_CHANGE = np.sqrt(np.pi) / 2  # of normal noise, per mean change between readings


@dataclass(frozen=True)
class Habits:
    """Arrays with a value per series, last. Readings are measured in `unit`s from `centre`.

    `reach` and `limit` are distances from `middle`, by measure and then side: down, up.
    """

    count: Ints
    centre: Floats
    unit: Floats
    season: Season
    smooth: Bools
    rough: Floats
    floor: Floats
    middle: Floats
    reach: Floats
    limit: Floats
    # What the fit saw: the lowest and highest level, how much of that was drift, and when.
    levels: Floats
    drift: Floats
    times: Floats

    @cached_property
    def depth(self) -> Ints:
        return depth_for(self.count)

    @cached_property
    def chance(self) -> Floats:
        return chance_for(self.count)

    def split(self, lanes: Lanes, readings: Floats) -> tuple[Floats, Floats]:
        """The readings in units, and those less their season."""
        values = in_units(lanes, readings, self.centre, self.unit)
        season = self.season.at(lanes)
        return values, values if season is None else values - season


def chance_for(count: Ints) -> Floats:
    """How many standard deviations of normal noise none of so many readings reaches."""
    return np.asarray(np.sqrt(2 * np.log(np.maximum(count, 100))) + CHANCE_MARGIN)


def farther_than_a_block(count: Ints) -> Floats:
    """Were its tail exponential, a series would reach this many times as far as its blocks do."""
    one_in = np.maximum(block_length(count), 4) / (1 - RECURRING_SHARE)
    return np.asarray(np.log(np.maximum(count, 100)) / np.log(one_in))


def in_units(lanes: Lanes, readings: Floats, centre: Floats, unit: Floats) -> Floats:
    values = np.empty(len(readings), np.float32)
    with np.errstate(over="ignore"):
        np.divide(readings - lanes.spread(centre), lanes.spread(unit), out=values)
    return np.clip(values, -WILDEST, WILDEST, out=values)


def fit_habits(lanes: Lanes, readings: Floats, dated: bool) -> Habits:
    count, held = len(lanes.counts), lanes.counts > 0
    centre, unit = _centre_and_unit(lanes, readings)
    values = in_units(lanes, readings, centre, unit)
    season = fit_season(lanes, values, dated)
    rest = values if (seasonal := season.at(lanes)) is None else values - seasonal
    times = np.zeros((2, count))
    times[:, held] = lanes.at[lanes.firsts], lanes.at[lanes.bounds[1:][held] - 1]
    shape = (len(Measure), 2, count)
    habits = Habits(
        count=lanes.counts,
        centre=centre,
        unit=unit,
        season=season,
        smooth=np.zeros(count, np.bool_),
        rough=np.zeros(count, np.float32),
        floor=np.ones(count, np.float32),
        middle=np.zeros((len(Measure), count), np.float32),
        reach=np.ones(shape, np.float32),
        limit=np.ones(shape, np.float32),
        levels=np.zeros((2, count), np.float32),
        drift=np.zeros(count, np.float32),
        times=times,
    )
    grain = _grain(lanes, readings, rest)
    for some in blocks(lanes):
        _learn(habits, some, values[some.sheet.source], rest[some.sheet.source], grain)
    return habits


def _centre_and_unit(lanes: Lanes, readings: Floats) -> tuple[Floats, Floats]:
    """A middling reading, and a typical distance from it. They only keep 32 bits precise."""
    few, count = 9, len(lanes.counts)
    places = lanes.bounds[:-1, None] + lanes.counts[:, None] * np.arange(few) // few
    some = np.append(
        readings[:0],
        readings[np.minimum(places, len(lanes) - 1)] if len(lanes) else np.zeros(count * few),
    )
    some = np.sort(some.reshape(count, few).astype(np.float64))
    centre = some[:, few // 2]
    unit = some[:, -2] / 2 - some[:, 1] / 2
    if (flat := unit <= 0).any():
        with np.errstate(over="ignore"):
            apart = np.minimum(np.abs(readings - lanes.spread(centre)), np.finfo(np.float64).max)
        logs = np.log(apart, out=np.zeros(len(apart)), where=apart > 0)
        unit = np.where(
            flat, np.exp(lanes.total(logs) / np.maximum(lanes.total(apart > 0), 1)), unit
        )
    return centre, unit


def _grain(lanes: Lanes, readings: Floats, rest: Floats) -> Floats:
    """The usual jump of a series that often stands still, as counts and set points do."""
    if not (readings[1:] == readings[:-1]).any():
        return np.zeros(len(lanes.counts))
    sizes = changes(rest)
    sizes[lanes.firsts] = 0
    moved = sizes > PRECISION
    moves = lanes.total(moved)
    logs = lanes.total(np.log(np.where(moved, sizes, 1)))
    still = 1 - moves / np.maximum(lanes.counts - 1, 1)
    return np.where(moves >= LEAST_CHANGES, still * np.exp(logs / np.maximum(moves, 1)), 0)


def share_of(per_block: Floats, share: float) -> Floats:
    return np.sort(per_block)[:, round(share * (per_block.shape[1] - 1))]


def _learn(habits: Habits, some: Blocks, values: Floats, rest: Floats, grain: Floats) -> None:
    """Fill in the habits of the series on one sheet."""
    lane, sheet = some.lanes, some.sheet
    count, grain = habits.count[lane], grain[lane]
    sizes = changes(rest)
    rough = share_of(some.means(sizes), 0.6)
    slower = share_of(some.means(np.abs(rest - np.roll(rest, 8))), 0.6)
    tiny = PRECISION * np.maximum(share_of(some.reduce(np.maximum, np.abs(values)), 0.8), 1)
    habits.smooth[lane], habits.rough[lane] = slower > SMOOTH * rough, rough
    habits.floor[lane] = rough / 4 + grain / 2 + tiny
    found = measure(
        values, rest, sheet.depth, sheet.spread(habits.smooth), sheet.spread(habits.floor)
    )
    levels = some.reduce(np.minimum, found.base), some.reduce(np.maximum, found.base)
    habits.levels[:, lane] = levels[0].min(axis=1), levels[1].max(axis=1)
    habits.drift[lane] = np.ptp(levels[1], axis=1)

    # A series may be noisier by day than by night.
    rougher = np.maximum(rough, 0.85 * share_of(some.means(found.rough), USUAL_SHARE))
    beyond = farther_than_a_block(count)
    # A profile fits the readings that made it better than it will fit new ones.
    cycles = np.where(habits.season.period[lane] > 0, count / habits.season.slots[lane], np.inf)
    chance = habits.chance[lane] * np.sqrt(1 + 1 / cycles)
    for name, line in found.measures.items():
        middle = np.zeros(len(lane), np.float32)
        if name in (Measure.VALUE, Measure.STEP_5, Measure.STEP_25):
            middle = share_of(some.means(line), 0.5)
        habits.middle[name, lane] = middle
        line = line - sheet.spread(habits.middle[name])
        sizes = some.means(np.abs(line))
        sd = np.sqrt(np.pi / 2) * share_of(sizes, 0.6)
        sides = -some.reduce(np.minimum, line), some.reduce(np.maximum, line)
        reach = np.array([share_of(side, USUAL_SHARE) for side in sides])
        habits.reach[name][:, lane] = (
            np.maximum(reach, OTHER_SIDE * reach.max(0)) + RE * sd + tiny + grain * GR
        )
        recurring = np.array([share_of(side, RECURRING_SHARE) for side in sides])
        least = JUMPS_ALLOWED * grain + tiny
        if name >= Measure.NOISE_25:
            least = np.full(len(lane), LEAST_NOISE_CHANGE)
        else:
            sd = np.maximum(sd, SD_PER_CHANGE * NOISE_LEFT[name] * rougher)
            least = np.maximum(least, rougher)
        # Few independent windows give an unsure standard deviation.
        unsure = 1 + 5 * WIDTHS[name] / count
        habits.limit[name][:, lane] = np.maximum(
            np.maximum(recurring * beyond * BE, least), chance * unsure * sd
        )


RE, GR, BE = 0.4, 0.1, 1.0
