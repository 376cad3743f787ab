"""What one column usually does in each series: its season, and how far each measure reaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from ...stored import Stored
from .lanes import Lanes
from .measures import NOISE_LEFT, WIDTHS, Measure, Measured, changes, measure, tamed
from .records import Records
from .season import Season, fit_season
from .sheets import Blocks, Sheet, block_length, blocks, depth_for
from .units import Units

USUAL_SHARE = 0.8  # what more than a fifth of a series' stretches reach is usual
RECURRING_SHARE = 0.7
MIDDLING_SHARE = 0.6  # a little over the median, so that a series that is half flat has a scatter
NOISIER_HOURS = 0.85  # of the roughness of a series' rougher stretches, which counts as usual
REACH_IN_SD, REACH_IN_GRAIN = 0.4, 0.1  # added to a reach, so that it is never next to nothing
STRAYS = 4  # how many of a long tail's readings may pass a limit
HEAVIEST_TAIL = 0.7  # as the reciprocal of Pareto's index
LEAST_TAIL_BLOCK = 8  # readings; the largest of fewer says nothing of a tail
LEAST_GLITCHES, MOST_GLITCHES = 8, 0.05  # a count, and a share of the readings
VALLEY, EMPTY_VALLEY = 0.7, 0.3  # from this share of a limit up to it, few readings may lie
OTHER_SIDE = 0.3  # a series that leaps one way may stray this share as far the other way
CHANCE_MARGIN = 1.0  # standard deviations beyond the largest that normal noise would give
LEAST_CHANGES = 20  # a mostly flat series with this many changes moves in jumps by nature,
LEAST_SETTINGS = 3  # and so does a set point that has been given this many new values
JUMPS_ALLOWED = 4  # times its usual jump
LEAST_NOISE_CHANGE = np.log(2)
SLOWER, SMOOTH = 8, 1.3  # changes over 8 readings this much larger than over 1 show wandering
WALKING = 2.4  # a random walk changes 2.8 times as much over 8 readings as over one
UNSURE = 5  # a limit from n independent windows is widened by this over n
UNSURE_TREND = 0.5
SD_PER_SIZE = np.sqrt(np.pi / 2)  # of normal noise, per mean distance from its centre
PRECISION = 2e-5  # of a series' size: less is the rounding of 32-bit sums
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

    @property
    def smooth(self) -> Bools:
        return self.wander > SMOOTH

    @property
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
        return measure(values, rest, sheet.depth, *per_cell)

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
    low, high = shares_of(highest, 1 - RECURRING_SHARE, RECURRING_SHARE)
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
    grain = _grain(lanes, readings, rest)
    for some in blocks(lanes):
        _learn(habits, some, values[some.sheet.source], rest[some.sheet.source], grain)
    return habits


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
    settings = lanes.total(moved & ~np.roll(moved, 1) & ~np.roll(moved, -1))
    jumpy = (moves >= LEAST_CHANGES) | (settings >= LEAST_SETTINGS)
    return np.where(jumpy, still * np.exp(logs / np.maximum(moves, 1)), 0)


def share_of(per_block: Floats, share: float) -> Floats:
    return shares_of(per_block, share)[0]


def shares_of(per_block: Floats, *shares: float) -> list[Floats]:
    ordered = np.sort(per_block)
    return [ordered[:, round(share * (per_block.shape[1] - 1))] for share in shares]


def _learn(habits: Habits, some: Blocks, values: Floats, rest: Floats, grain: Floats) -> None:
    """Fill in the habits of the series on one sheet."""
    lane, sheet = some.lanes, some.sheet
    count, grain = habits.count[lane], grain[lane]
    sizes = changes(rest)
    rough = share_of(some.means(sizes), MIDDLING_SHARE)
    tiny = PRECISION * np.maximum(share_of(some.reduce(np.maximum, np.abs(values)), USUAL_SHARE), 1)
    habits.floor[lane] = rough / 4 + grain / 2 + tiny
    # Frequent spikes must not pass for noise, so the roughness is measured again without them.
    floor = sheet.spread(habits.floor)
    rough, slower = (
        share_of(some.means(tamed(line, floor)), MIDDLING_SHARE)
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

    rougher = np.maximum(rough, NOISIER_HOURS * share_of(some.means(found.rough), USUAL_SHARE))
    # A profile fits the readings that made it better than it will fit new ones.
    cycles = np.where(habits.season.period[lane] > 0, count / habits.season.slots[lane], np.inf)
    chance = habits.chance[lane] * np.sqrt(1 + 1 / cycles)
    for name, line in found.measures.items():
        if name in (Measure.VALUE, Measure.STEP_5, Measure.STEP_25):
            habits.middle[name, lane] = share_of(some.means(line), 0.5)
            line = line - sheet.spread(habits.middle[name])
        sd = SD_PER_SIZE * share_of(some.means(np.abs(line)), MIDDLING_SHARE)
        sides = -some.reduce(np.minimum, line), some.reduce(np.maximum, line)
        reached = sides
        if name == Measure.SPIKE:  # in units, as the other reaches are
            reached = (some.reduce(np.maximum, np.abs(rest - found.near)),) * 2
        reach = np.array([share_of(side, USUAL_SHARE) for side in reached])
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
        habits.limit[name][:, lane] = limit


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
