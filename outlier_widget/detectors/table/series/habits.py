"""What one column usually does in each series: its season, and how far each measure reaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from ...stored import Stored
from .grain import JUMPS_ALLOWED, grain_of
from .lanes import Lanes
from .measures import (
    NOISE_LEFT,
    PRECISION,
    WIDTHS,
    Measure,
    Measured,
    changes,
    measure_sheet,
    tamed,
)
from .records import Records
from .season import Season, fit_season
from .sheets import Blocks, Sheet, block_length, blocks, depth_for
from .units import WILDEST, Units

USUAL_SHARE = 0.8  # what more than a fifth of a series' stretches reach is usual
RECURRING_SHARE = 0.7
MIDDLING_SHARE = 0.6  # a little over the median, so that a series that is half flat has a scatter
NOISIER_HOURS = 0.85  # of the roughness of a series' rougher stretches, which counts as usual
REACH_IN_SD, REACH_IN_GRAIN = 0.4, 0.1  # added to a reach, so that it is never next to nothing
STRAYS = 4  # how many of a long tail's readings may pass a limit
HEAVIEST_TAIL = 0.7  # as the reciprocal of Pareto's index
LEAST_TAIL_BLOCK = 8  # readings; the largest of fewer says nothing of a tail
LEAST_POOLED, POOLED_SHARE = 20, 0.9  # short series, and the share of them that shows the usual
MOST_POOLED = 2.5  # times, so that a fault that all series have still shows
NORMAL_SECOND = 0.7  # of its limit, the second highest spike of normal noise
BRIEF, CLEAR_STEP = 50, 6  # in fewer readings, a leap of so many usual changes is a step
SWITCHES, EACH_STATE = 3, 0.15  # so many steps each way, between two such shares of the time,
SWITCH_ROOM = 1.4  # are how a machine works: it may step this many times as far
LEAST_GLITCHES, MOST_GLITCHES = 8, 0.05  # a count, and a share of the readings
VALLEY, EMPTY_VALLEY = 0.7, 0.3  # from this share of a limit up to it, few readings may lie
OTHER_SIDE = 0.3  # a series that leaps one way may stray this share as far the other way
CHANCE_MARGIN = 1.0  # standard deviations beyond the largest that normal noise would give
LEAST_NOISE_CHANGE = np.log(2)
SLOWER, SMOOTH = 8, 1.3  # changes over 8 readings this much larger than over 1 show wandering
WALKING = 2.4  # a random walk changes 2.8 times as much over 8 readings as over one
UNSURE = 5  # a limit from n independent windows is widened by this over n
UNSURE_TREND = 0.5
SD_PER_SIZE = np.sqrt(np.pi / 2)  # of normal noise, per mean distance from its centre
SD_PER_CHANGE = np.sqrt(np.pi) / 2  # of normal noise, per mean change between readings


@dataclass(frozen=True)
class Habits(Stored):
    """Arrays with a value per series, last.

    `reach` and `limit` are distances from `middle`, by measure and then side: down, up.
    """

    count: Ints
    units: Units
    season: Season
    wander: Floats  # the usual change over `SLOWER` readings, in usual changes over one
    rough: Floats
    floor: Floats
    middle: Floats
    reach: Floats
    limit: Floats
    # In a series that often has spikes, how many times its limit one must be to stand alone.
    glitches: Floats
    # What the fit saw: the lowest and highest level, and how much of that was drift.
    levels: Floats
    drift: Floats
    records: Records

    @cached_property
    def smooth(self) -> Bools:
        return self.wander > SMOOTH

    @cached_property
    def moves(self) -> Bools:
        return np.asarray(self.smooth | (self.units.slope != 0))

    @cached_property
    def walks(self) -> Bools:
        return self.wander > WALKING

    @cached_property
    def depth(self) -> Ints:
        return depth_for(self.count)

    @cached_property
    def chance(self) -> Floats:
        return chance_for(self.count)

    def measure(self, sheet: Sheet, values: Floats, rest: Floats) -> Measured:
        per_cell = map(sheet.spread, (self.smooth, self.floor, self.rough))
        return measure_sheet(values, rest, sheet.depth, *per_cell)

    def split(self, lanes: Lanes, readings: Floats) -> tuple[Floats, Floats]:
        """The readings in units, and those less their season."""
        values = self.units.of(lanes, readings)
        season = self.season.at(lanes)
        return values, values if season is None else values - season


def chance_for(count: Ints) -> Floats:
    """How many standard deviations of normal noise none of so many readings reaches."""
    return np.asarray(np.sqrt(2 * np.log(np.maximum(count, 100))) + CHANCE_MARGIN)


def beyond_usual(count: Ints, highest: Floats, heaviest: float = HEAVIEST_TAIL) -> Floats:
    """What few readings would pass, from the `highest` of each block and how fast those thin out.

    The tail is taken to be exponential at least, and a power law where the blocks show one.
    """
    length = block_length(count)
    low, high = block_quantiles(highest, 1 - RECURRING_SHARE, RECURRING_SHARE)
    exponential = np.log(np.maximum(count, 100)) / np.log(
        np.maximum(length, 4) / (1 - RECURRING_SHARE)
    )
    # In each block, this many readings are expected above `high`, and above `low`.
    above, above_low = -np.log([RECURRING_SHARE, 1 - RECURRING_SHARE])
    widening = np.log(np.maximum(high, 1e-30)) - np.log(np.maximum(low, 1e-30))
    power = np.clip(widening / np.log(above_low / above), 0, heaviest) * (
        length >= LEAST_TAIL_BLOCK
    )
    return np.asarray(high * np.maximum(exponential, (above * count / length / STRAYS) ** power))


def fit_habits(lanes: Lanes, readings: Floats) -> Habits:
    count = len(lanes.counts)
    units = Units.fit(lanes, readings)
    values = units.of(lanes, readings)
    season = fit_season(lanes, values)
    rest = values if (seasonal := season.at(lanes)) is None else values - seasonal
    shape = (len(Measure), 2, count)
    habits = Habits(
        count=lanes.counts,
        units=units,
        season=season,
        wander=np.zeros(count, np.float32),
        rough=np.zeros(count, np.float32),
        floor=np.ones(count, np.float32),
        middle=np.zeros((len(Measure), count), np.float32),
        reach=np.ones(shape, np.float32),
        limit=np.ones(shape, np.float32),
        levels=np.zeros((2, count), np.float32),
        drift=np.zeros(count, np.float32),
        records=Records.fit(lanes, rest, lanes.total(rest) / np.maximum(lanes.counts, 1)),
        glitches=np.zeros(count, np.float32),
    )
    grain, seconds = grain_of(lanes, readings, rest, units.size), np.zeros(count)
    for some in blocks(lanes):
        source = some.sheet.source
        seconds[some.lanes] = _learn(habits, some, values[source], rest[source], grain)
    habits.limit[: Measure.NOISE_25] *= pooled(lanes.counts, seconds / NORMAL_SECOND)
    return habits


def pooled(counts: Ints, reached: Floats) -> Floats:
    """A factor on each series' limit. One short series cannot show a long tail, but many do.

    `reached` is how far each went, where normal noise stays below 1.
    """
    short = (counts > 0) & (block_length(counts) < LEAST_TAIL_BLOCK)
    if short.sum() < LEAST_POOLED:
        return np.ones(len(counts))
    return np.where(short, np.clip(np.quantile(reached[short], POOLED_SHARE), 1, MOST_POOLED), 1)


def block_quantile(per_block: Floats, share: float) -> Floats:
    return block_quantiles(per_block, share)[0]


def block_quantiles(per_block: Floats, *shares: float) -> list[Floats]:
    ordered = np.sort(per_block)
    return [ordered[:, round(share * (per_block.shape[1] - 1))] for share in shares]


def _learn(habits: Habits, some: Blocks, values: Floats, rest: Floats, grain: Floats) -> Floats:
    """Fill in the habits of the series on one sheet, and give each one's second highest spike."""
    lane, sheet = some.lanes, some.sheet
    count, grain = habits.count[lane], grain[lane]
    sizes = changes(rest)
    rough = block_quantile(some.means(sizes), MIDDLING_SHARE)
    tiny = PRECISION * np.maximum(
        block_quantile(some.reduce(np.maximum, np.abs(values)), USUAL_SHARE), 1
    )
    habits.floor[lane] = rough / 4 + grain / 2 + tiny
    # Frequent spikes must not pass for noise, so the roughness is measured again without them.
    floor = sheet.spread(habits.floor)
    rough, slower = (
        block_quantile(some.means(tamed(line, floor)), MIDDLING_SHARE)
        for line in (sizes, np.abs(rest - np.roll(rest, SLOWER)))
    )
    if sheet.depth < 3:  # blocks of one or two readings show no mean
        rough = np.maximum(rough, np.mean(some.means(tamed(sizes, floor)), axis=1))
    habits.wander[lane], habits.rough[lane] = slower / (rough + tiny), rough
    habits.floor[lane] = rough / 4 + grain / 2 + tiny
    found = habits.measure(sheet, values, rest)
    levels = some.reduce(np.minimum, found.base), some.reduce(np.maximum, found.base)
    habits.levels[:, lane] = levels[0].min(axis=1), levels[1].max(axis=1)
    # A trend may slacken or quicken after the fit.
    trend = np.abs(habits.units.slope * np.ptp(habits.records.times, axis=0) / habits.units.size)
    habits.drift[lane] = np.ptp(levels[1], axis=1) + UNSURE_TREND * trend[lane]

    rougher = np.maximum(
        rough, NOISIER_HOURS * block_quantile(some.means(found.rough), USUAL_SHARE)
    )
    # A profile fits the readings that made it better than it will fit new ones.
    cycles = np.where(habits.season.period[lane] > 0, count / habits.season.slots[lane], np.inf)
    chance = habits.chance[lane] * np.sqrt(1 + 1 / cycles)
    for name, line in found.measures.items():
        if name in (Measure.VALUE, Measure.STEP_5, Measure.STEP_25):
            habits.middle[name, lane] = block_quantile(some.means(line), 0.5)
            line = line - sheet.spread(habits.middle[name])
        sd = SD_PER_SIZE * block_quantile(some.means(np.abs(line)), MIDDLING_SHARE)
        sides = -some.reduce(np.minimum, line), some.reduce(np.maximum, line)
        reached = sides
        if name == Measure.SPIKE:  # in units, as the other reaches are
            reached = (some.reduce(np.maximum, np.abs(rest - found.near)),) * 2
        reach = np.array([block_quantile(side, USUAL_SHARE) for side in reached])
        reach = np.maximum(reach, OTHER_SIDE * reach.max(axis=0))
        if name < Measure.NOISE_25:  # a steep trend is its own running median, and leaves nothing
            reach = np.maximum(reach, rougher * NOISE_LEFT[name])
        habits.reach[name][:, lane] = (
            reach + REACH_IN_SD * sd * (name != Measure.SPIKE) + REACH_IN_GRAIN * grain + tiny
        )
        if name == Measure.VALUE:  # which never flags
            continue
        least = np.maximum(JUMPS_ALLOWED * grain + tiny, rougher)
        if name >= Measure.NOISE_25:
            least = np.full(len(lane), LEAST_NOISE_CHANGE)
        elif name == Measure.SPIKE:
            scale = rough + habits.floor[lane]
            sd, least = SD_PER_CHANGE * rough / scale, np.maximum(least / scale, 1)
        else:
            sd = np.maximum(sd, SD_PER_CHANGE * NOISE_LEFT[name] * rougher)
        # Few independent windows give an unsure standard deviation.
        least = np.maximum(least, chance * sd * (1 + UNSURE * WIDTHS[name] / count))
        heaviest = HEAVIEST_TAIL * (name < Measure.NOISE_25)
        limit = np.maximum([beyond_usual(count, side, heaviest) for side in sides], least)
        if name == Measure.SPIKE:
            often = _has_glitches(some, np.abs(line), least) & (grain < rough)
            often &= limit.max(axis=0) > least
            habits.glitches[lane] = often * limit.max(axis=0) / least
            limit = np.where(often, least, limit)
            highest = np.sort(np.maximum(*np.divide(sides, limit[..., None])))
            # In a very short series, several blocks hold the same reading.
            seconds = highest[np.arange(len(lane)), -highest.shape[1] // np.maximum(count, 2) - 1]
        elif name == Measure.STEP_5:
            # One step fills so much of a brief series that it would pass for usual.
            clear = np.where(count < BRIEF, CLEAR_STEP * (rough + habits.floor[lane]), np.inf)
            limit = np.minimum(limit, clear + JUMPS_ALLOWED * grain)
            habits.middle[name, lane] *= count >= BRIEF
            switch = _switch(some.means(found.median), sides, limit.max(axis=0))
        habits.limit[name][:, lane] = limit
    steps = slice(Measure.AWAY, Measure.NOISE_25)
    habits.limit[steps, :, lane] = np.maximum(habits.limit[steps, :, lane], SWITCH_ROOM * switch)
    habits.limit[Measure.NOISE_25 :, :, lane[switch > 0]] = WILDEST  # each state has its own noise
    return np.asarray(seconds)


def _switch(levels: Floats, steps: tuple[Floats, Floats], limit: Floats) -> Floats:
    """The distance between two states that a series goes to and fro between, or 0."""
    low, high = block_quantiles(levels, EACH_STATE, 1 - EACH_STATE)
    made = np.array(steps) > np.maximum(limit, (high - low) / 2)[:, None]
    times = (made[..., 1:] > made[..., :-1]).sum(axis=2).min(axis=0)
    return np.where(times >= SWITCHES, high - low, 0)


def _has_glitches(some: Blocks, sizes: Floats, limit: Floats) -> Bools:
    """Whether many spikes stand clear of the noise, as no long tail does."""
    per_series = np.zeros(some.lanes.max() + 1, np.float32)
    per_series[some.lanes] = limit
    sizes = sizes / some.sheet.spread(per_series)
    beyond, near = (
        some.reduce(np.add, (sizes > share).astype(np.float32)).sum(axis=1) for share in (1, VALLEY)
    )
    read = some.lengths.reshape(len(some.lanes), -1).sum(axis=1)
    many = (beyond >= LEAST_GLITCHES) & (beyond <= MOST_GLITCHES * read)
    return np.asarray(many & (near - beyond < EMPTY_VALLEY * beyond))
