"""Learns a column's habits: what blocks of each series reach, and from that its limits."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from .grain import JUMPS_ALLOWED, grain_of
from .habits import BRIEF, Habits
from .lanes import Lanes
from .measures import (
    NOISE_LEFT,
    PRECISION,
    SD_PER_CHANGE,
    SD_PER_SIZE,
    SLOWER,
    WIDTHS,
    Measure,
    Measured,
    changes,
    tamed,
)
from .records import Records
from .season import fit_season
from .sheets import Blocks, blocks
from .tails import HEAVIEST_TAIL, MIDDLING_SHARE, TAIL_SHARES, beyond_usual, block_quantiles, pooled
from .units import WILDEST, Units

USUAL_SHARE = 0.8  # what more than a fifth of a series' stretches reach is usual
NOISIER_HOURS = 0.85  # of the roughness of a series' rougher stretches, which counts as usual
REACH_IN_SD, REACH_IN_GRAIN = 0.4, 0.1  # added to a reach, so that it is never next to nothing
OTHER_SIDE = 0.3  # a series that leaps one way may stray this share as far the other way
NORMAL_SECOND = 0.7  # of its limit, the second highest spike of normal noise
CLEAR_STEP = 6  # usual changes: in a brief series, whose one step would pass for usual
SWITCHES, EACH_STATE = 3, 0.15  # so many steps each way, between two such shares of the time,
SWITCH_ROOM = 1.4  # are how a machine works: it may step this many times as far
LEAST_GLITCHES, MOST_GLITCHES = 8, 0.05  # a count, and a share of the readings
VALLEY, EMPTY_VALLEY = 0.7, 0.3  # from this share of a limit up to it, few readings may lie
LEAST_NOISE_CHANGE = np.log(2)
UNSURE = 5  # a limit from n independent windows is widened by this over n
UNSURE_TREND = 0.5  # of its rise: a trend may slacken or quicken after the fit
CENTRED = (Measure.VALUE, Measure.STEP_5, Measure.STEP_25)
LEVELS, NOISES = slice(Measure.NOISE_25), slice(Measure.NOISE_25, None)


@dataclass(frozen=True)
class Seen:
    """What the blocks showed. The series come last, after any measure and side."""

    grain: Floats
    tiny: Floats
    rougher: Floats
    switch: Floats
    second_spike: Floats
    highest_step: Floats
    glitchy: Floats
    sd: Floats
    usual: Floats
    tail: Floats  # at each of `TAIL_SHARES`


def fit_habits(lanes: Lanes, readings: Floats) -> Habits:
    count = len(lanes.counts)
    units = Units.fit(lanes, readings)
    values = units.of(lanes, readings)
    season = fit_season(lanes, values)
    rest = values if (seasonal := season.at(lanes)) is None else values - seasonal

    def zeros(*shape: int) -> Floats:
        return np.zeros((*shape, count), np.float32)

    measures = len(Measure)
    habits = Habits(
        count=lanes.counts,
        units=units,
        season=season,
        wander=zeros(),
        rough=zeros(),
        floor=zeros() + 1,
        middle=zeros(measures),
        reach=zeros(measures, 2),
        limit=zeros(measures, 2),
        levels=zeros(2),
        drift=zeros(),
        records=Records.fit(lanes, rest),
        glitches=zeros(),
    )
    grain = grain_of(lanes, readings, rest, units.size)
    seen = Seen(
        grain=grain,
        tiny=zeros() + 1,
        rougher=zeros(),
        switch=zeros(),
        second_spike=zeros(),
        highest_step=zeros(),
        glitchy=zeros(),
        sd=zeros(measures),
        usual=zeros(measures, 2),
        tail=zeros(len(TAIL_SHARES), measures, 2),
    )
    for some in blocks(lanes):
        own = values[some.sheet.source]
        less = own if rest is values else rest[some.sheet.source]
        _learn_noise(habits, seen, some, own, less)
        _learn_reaches(habits, seen, some, habits.measured(some.sheet, own, less), less)
    _set_reaches(habits, seen)
    _set_limits(habits, seen)
    # A level that moved no more than its noise allows is going nowhere.
    noise = habits.limit[Measure.AWAY].min(axis=0) / 2
    rise = np.abs(units.slope * np.ptp(lanes.ends, axis=0) / units.size)
    habits.drift[:] = np.maximum(habits.drift - noise, 0) + np.minimum(
        UNSURE_TREND * rise, habits.drift
    )
    return habits


def _learn_noise(habits: Habits, seen: Seen, some: Blocks, values: Floats, rest: Floats) -> None:
    lane, sizes = some.lanes, changes(rest)
    (size,) = block_quantiles(np.abs(some.cells(values)).max(axis=0), USUAL_SHARE)
    tiny = seen.tiny[lane] = PRECISION * np.maximum(size, 1)
    (rough,) = block_quantiles(some.means(some.cells(sizes)), MIDDLING_SHARE)
    habits.floor[lane] = rough / 4 + seen.grain[lane] / 2 + tiny
    # Frequent spikes must not pass for noise, so the roughness is measured again without them.
    floor, lines = some.sheet.spread(habits.floor), (sizes, np.abs(rest - np.roll(rest, SLOWER)))
    means = np.array([some.means(some.cells(tamed(line, floor))) for line in lines])
    rough, slower = block_quantiles(means, MIDDLING_SHARE)[0]
    if some.sheet.depth < 3:  # blocks of one or two readings show no mean
        rough = np.maximum(rough, means[0].mean(axis=1))
    habits.wander[lane], habits.rough[lane] = slower / (rough + tiny), rough
    habits.floor[lane] = rough / 4 + seen.grain[lane] / 2 + tiny


def _learn_reaches(habits: Habits, seen: Seen, some: Blocks, found: Measured, rest: Floats) -> None:
    lane, base = some.lanes, some.cells(found.base)
    highest = base.max(axis=0)
    habits.levels[:, lane] = base.min(axis=0).min(axis=1), highest.max(axis=1)
    habits.drift[lane] = np.ptp(highest, axis=1)
    (rougher,) = block_quantiles(some.means(some.cells(found.rough)), USUAL_SHARE)
    seen.rougher[lane] = np.maximum(habits.rough[lane], NOISIER_HOURS * rougher)
    for name, line in found.measures.items():
        cells = some.cells(line)
        if name in CENTRED:
            (middle,) = block_quantiles(some.means(cells), 0.5)
            middle *= (name == Measure.VALUE) | (habits.count[lane] >= BRIEF)
            habits.middle[name, lane] = middle
            cells -= middle[:, None]
        sides = np.array([-cells.min(axis=0), cells.max(axis=0)])
        usual, *tail = block_quantiles(sides, USUAL_SHARE, *TAIL_SHARES)
        seen.tail[:, name][..., lane] = tail
        if name == Measure.SPIKE:
            _learn_spikes(habits, seen, some, np.abs(cells), sides.max(axis=0))
            # Its reach is in units, as the others are.
            spikes = some.cells(np.abs(rest - found.near)).max(axis=0)
            (usual,) = block_quantiles(spikes, USUAL_SHARE)
        else:
            (size,) = block_quantiles(some.means(np.abs(cells, out=cells)), MIDDLING_SHARE)
            seen.sd[name, lane] = SD_PER_SIZE * size
        seen.usual[name][:, lane] = usual
        if name == Measure.STEP_5:
            least = habits.chance[lane] * seen.sd[name, lane]
            rare = np.maximum(beyond_usual(habits.count[lane], *tail).max(axis=0), least)
            seen.highest_step[lane] = sides.max(axis=(0, 2))
            seen.switch[lane] = _switch(some.means(some.cells(found.median)), sides, rare)


def _learn_spikes(habits: Habits, seen: Seen, some: Blocks, sizes: Floats, highest: Floats) -> None:
    lane = some.lanes
    # In a very short series, several blocks hold the same reading.
    second = -highest.shape[1] // np.maximum(habits.count[lane], 2) - 1
    seen.second_spike[lane] = np.sort(highest)[np.arange(len(lane)), second]
    # Many spikes may stand clear of the noise, as no long tail does.
    least = _least_spike(habits, seen, lane).astype(np.float32)[:, None]
    beyond, near = (
        (some.means(sizes > share * least) * some.lengths).sum(axis=1) for share in (1, VALLEY)
    )
    many = (beyond.round() >= LEAST_GLITCHES) & (beyond <= MOST_GLITCHES * some.lengths.sum(axis=1))
    seen.glitchy[lane] = many & (near - beyond < EMPTY_VALLEY * beyond)


def _switch(levels: Floats, steps: Floats, rare: Floats) -> Floats:
    """The distance between two states that a series goes to and fro between, or 0."""
    low, high = block_quantiles(levels, EACH_STATE, 1 - EACH_STATE)
    made = steps > np.maximum(rare, (high - low) / 2)[:, None]
    times = (made[..., 1:] > made[..., :-1]).sum(axis=2).min(axis=0)
    return np.where((times >= SWITCHES) & (high - low > rare), high - low, 0)


def _by_chance(habits: Habits, lane: Ints | slice, width: Ints | int) -> Floats:
    """In standard deviations, which a profile flatters and few windows leave unsure."""
    count, season = np.maximum(habits.count[lane], 1), habits.season
    per_cycle = (season.period[lane] > 0) * season.slots[lane] / count
    return np.asarray(habits.chance[lane] * np.sqrt(1 + per_cycle) * (1 + UNSURE * width / count))


def _least_jump(seen: Seen, lane: Ints | slice) -> Floats:
    jump = JUMPS_ALLOWED * seen.grain[lane] + seen.tiny[lane]
    return np.asarray(np.maximum(jump, seen.rougher[lane]))


def _least_spike(habits: Habits, seen: Seen, lane: Ints | slice) -> Floats:
    noise = _by_chance(habits, lane, 1) * SD_PER_CHANGE * habits.rough[lane]
    scale = habits.rough[lane] + habits.floor[lane]
    return np.asarray(np.maximum(np.maximum(noise, _least_jump(seen, lane)) / scale, 1))


def _set_reaches(habits: Habits, seen: Seen) -> None:
    reach = np.maximum(seen.usual, OTHER_SIDE * seen.usual.max(axis=1, keepdims=True))
    # A steep trend is its own running median, and leaves nothing.
    reach[LEVELS] = np.maximum(reach[LEVELS], seen.rougher * NOISE_LEFT[:, None, None])
    habits.reach[:] = (
        reach + REACH_IN_SD * seen.sd[:, None] + REACH_IN_GRAIN * seen.grain + seen.tiny
    )


def _set_limits(habits: Habits, seen: Seen) -> None:
    everyone, limit, sd = slice(None), habits.limit, seen.sd.copy()
    sd[LEVELS] = np.maximum(sd[LEVELS], SD_PER_CHANGE * NOISE_LEFT[:, None] * seen.rougher)
    least = _by_chance(habits, everyone, WIDTHS[:, None]) * sd
    least[LEVELS] = np.maximum(least[LEVELS], _least_jump(seen, everyone))
    least[NOISES] = np.maximum(least[NOISES], LEAST_NOISE_CHANGE)
    least[Measure.SPIKE] = least_spike = _least_spike(habits, seen, everyone)
    heaviest = HEAVIEST_TAIL * (np.arange(len(Measure)) < Measure.NOISE_25)[:, None, None]
    limit[:] = np.maximum(beyond_usual(habits.count, *seen.tail, heaviest=heaviest), least[:, None])

    spike = limit[Measure.SPIKE].max(axis=0)
    often = (seen.glitchy > 0) & (seen.grain < habits.rough) & (spike > least_spike.astype("f4"))
    habits.glitches[:] = often * spike / least_spike
    limit[Measure.SPIKE][:, often] = least_spike[often]

    clear = CLEAR_STEP * (habits.rough + habits.floor) + JUMPS_ALLOWED * seen.grain
    limit[Measure.STEP_5] = np.minimum(
        limit[Measure.STEP_5], np.where(habits.count < BRIEF, clear, np.inf)
    )
    steps = slice(Measure.AWAY, Measure.NOISE_25)
    limit[steps] = np.maximum(limit[steps], SWITCH_ROOM * seen.switch)
    limit[NOISES, :, seen.switch > 0] = WILDEST  # each state has its own noise
    second = seen.second_spike / limit[Measure.SPIKE].max(axis=0)
    turns = seen.highest_step / limit[Measure.STEP_5].max(axis=0) * habits.walks
    limit[LEVELS] *= pooled(habits.count, np.maximum(second / NORMAL_SECOND, turns))
