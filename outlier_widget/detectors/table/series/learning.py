"""Learns a column's baseline: what blocks of each series reach, and from that its limits."""

import numpy as np

from ....support.arrays import Floats
from .baseline import BRIEF, SMOOTH, WALKING, Baseline
from .layout import Lanes
from .measures import (
    NOISE_LEFT,
    PRECISION,
    SD_PER_CHANGE,
    SD_PER_SIZE,
    SLOWER,
    WIDTHS,
    Measure,
    changes,
    measure_sheet,
    tamed,
)
from .novelty import Records
from .resolution import JUMPS_ALLOWED, grain_of
from .season import fit_season
from .tails import (
    HEAVIEST_TAIL,
    MIDDLING_SHARE,
    TAIL_SHARES,
    beyond_usual,
    block_quantiles,
    chance_for,
    pooled,
)
from .units import WILDEST, Units
from .windows import Blocks, blocks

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
LEVELS, NOISES = slice(Measure.NOISE_25), slice(Measure.NOISE_25, None)


def fit_baseline(lanes: Lanes, readings: Floats) -> Baseline:
    units = Units.fit(lanes, readings)
    values = units.of(lanes, readings)
    season = fit_season(lanes, values)
    rest = values if (seasonal := season.at(lanes)) is None else values - seasonal
    grain = grain_of(lanes, readings, rest, units.size)
    flattered = np.sqrt(1 + (season.period > 0) * season.slots / np.maximum(lanes.counts, 1))
    learnt: dict[str, Floats] = {}
    for some in blocks(lanes):
        own = values[some.sheet.source]
        less = own if rest is values else rest[some.sheet.source]
        known = (each[some.lanes] for each in (lanes.counts, grain, flattered))
        for name, part in _Learner(some, own, less, *known).learnt().items():
            if name not in learnt:
                learnt[name] = np.ones((*part.shape[:-1], len(grain)), np.float32)
            learnt[name][..., some.lanes] = part
    limit, drift = learnt["limit"], learnt["drift"]
    limit[LEVELS] *= pooled(lanes.counts, learnt.pop("reached"))
    # A level that moved no more than its noise allows is going nowhere.
    moved = np.maximum(drift - limit[Measure.AWAY].min(axis=0) / 2, 0)
    rise = np.abs(units.slope * np.ptp(lanes.ends, axis=0) / units.size)
    drift[:] = moved + np.minimum(UNSURE_TREND * rise, drift)
    return Baseline(lanes.counts, units, season, records=Records.fit(lanes, rest), **learnt)


class _Learner:
    """What some series' blocks show. The series come last, after any measure and side.

    `flattered` is how much less a series scatters about its own profile than later readings will.
    """

    def __init__(
        self,
        some: Blocks,
        values: Floats,
        rest: Floats,
        count: Floats,
        grain: Floats,
        flattered: Floats,
    ) -> None:
        self.some, self.rest, self.count, self.grain = some, rest, count, grain
        sizes = changes(rest)
        self.tiny = PRECISION * np.maximum(self._usual_highest(np.abs(values)), 1)
        (rough,) = block_quantiles(self._means(sizes), MIDDLING_SHARE)
        # Frequent spikes must not pass for noise, so the roughness is measured again without them.
        floor = some.sheet.spread(self._floor(rough))
        lines = sizes, np.abs(rest - np.roll(rest, SLOWER))
        means = np.array([self._means(tamed(line, floor)) for line in lines])
        rough, slower = block_quantiles(means, MIDDLING_SHARE)[0]
        if some.sheet.depth < 3:  # blocks of one or two readings show no mean
            rough = np.maximum(rough, means[0].mean(axis=1))
        self.rough, self.floor = rough, self._floor(rough)
        self.wander = slower / (rough + self.tiny)
        smooth = self.wander > SMOOTH
        self.found = measure_sheet(some.sheet, values, rest, smooth, self.floor, rough)
        (rougher,) = block_quantiles(self._means(self.found.rough), USUAL_SHARE)
        self.rougher = np.maximum(rough, NOISIER_HOURS * rougher)
        self.least_jump = np.maximum(JUMPS_ALLOWED * grain + self.tiny, self.rougher)
        # In standard deviations, which few windows leave unsure.
        self.by_chance = chance_for(count) * flattered * (1 + UNSURE * WIDTHS[:, None] / count)

    def _floor(self, rough: Floats) -> Floats:
        return np.asarray(rough / 4 + self.grain / 2 + self.tiny, np.float32)

    def _means(self, line: Floats) -> Floats:
        return self.some.means(self.some.cells(line))

    def _usual_highest(self, line: Floats) -> Floats:
        return block_quantiles(self.some.reduce(np.maximum, self.some.cells(line)), USUAL_SHARE)[0]

    def learnt(self) -> dict[str, Floats]:
        """Fields of `Baseline`, and how far each series `reached`, for pooling."""
        some, count, found = self.some, self.count, self.found
        middle, sd = np.zeros((2, len(Measure), len(count)), np.float32)
        usual, *tails = reaches = np.zeros((3, len(Measure), 2, len(count)), np.float32)
        sides = {}
        for name, line in found.measures.items():
            cells = some.cells(line)
            if name == Measure.VALUE:
                (middle[name],) = block_quantiles(some.means(cells), 0.5)
                cells = cells - some.spread(middle[name])
            lowest, highest = (some.reduce(how, cells) for how in (np.minimum, np.maximum))
            sides[name] = np.array([-lowest, highest])
            reaches[:, name] = block_quantiles(sides[name], USUAL_SHARE, *TAIL_SHARES)
            if name == Measure.SPIKE:  # whose reach is in units, as the others are
                spikes = np.abs(cells)
                usual[name] = self._usual_highest(np.abs(self.rest - found.near))
            else:
                (size,) = block_quantiles(some.means(np.abs(cells)), MIDDLING_SHARE)
                sd[name] = SD_PER_SIZE * size
        heaviest = HEAVIEST_TAIL * (np.arange(len(Measure)) < Measure.NOISE_25)[:, None, None]
        limit = beyond_usual(count, *tails, heaviest=heaviest)
        rare = np.maximum(limit[Measure.STEP_5].max(axis=0), chance_for(count) * sd[Measure.STEP_5])
        least = self._least_limits(sd)
        limit = np.maximum(limit, least[:, None])
        # Where many spikes stand clear of the noise, they are no tail of it.
        glitches = limit[Measure.SPIKE].max(axis=0) / least[Measure.SPIKE]
        glitches *= (glitches > 1) & self._glitchy(spikes, least[Measure.SPIKE])
        limit[Measure.SPIKE] = np.where(glitches, least[Measure.SPIKE], limit[Measure.SPIKE])
        self._fit_steps(limit, sides[Measure.STEP_5], rare)

        # In a very short series, several blocks hold the same reading.
        highest = np.sort(sides[Measure.SPIKE].max(axis=0))
        second = highest[np.arange(len(count)), -highest.shape[1] // np.maximum(count, 2) - 1]
        second = second / NORMAL_SECOND / limit[Measure.SPIKE].max(axis=0)
        turns = sides[Measure.STEP_5].max(axis=(0, 2)) / limit[Measure.STEP_5].max(axis=0)
        base = some.cells(found.base)
        low, high = (some.reduce(how, base) for how in (np.minimum, np.maximum))
        return {
            "wander": self.wander,
            "rough": self.rough,
            "floor": self.floor,
            "middle": middle,
            "reach": self._reach(usual, sd),
            "limit": limit,
            "glitches": glitches,
            "levels": np.array([low.min(axis=1), high.max(axis=1)]),
            "drift": np.ptp(high, axis=1),
            "reached": np.maximum(second, turns * (self.wander > WALKING)),
        }

    def _reach(self, usual: Floats, sd: Floats) -> Floats:
        reach = np.maximum(usual, OTHER_SIDE * usual.max(axis=1, keepdims=True))
        # A steep trend is its own running median, and leaves nothing.
        reach[LEVELS] = np.maximum(reach[LEVELS], self.rougher * NOISE_LEFT[:, None, None])
        least = REACH_IN_GRAIN * self.grain + self.tiny
        return np.asarray(reach + REACH_IN_SD * sd[:, None] + least)

    def _least_limits(self, sd: Floats) -> Floats:
        """What normal noise and the last digit would reach."""
        noise = np.maximum(sd[LEVELS], SD_PER_CHANGE * NOISE_LEFT[:, None] * self.rougher)
        noise[Measure.SPIKE] = SD_PER_CHANGE * self.rough
        levels = np.maximum(self.by_chance[LEVELS] * noise, self.least_jump)
        levels[Measure.SPIKE] = np.maximum(levels[Measure.SPIKE] / (self.rough + self.floor), 1)
        noises = np.maximum(self.by_chance[NOISES] * sd[NOISES], LEAST_NOISE_CHANGE)
        return np.vstack([levels, noises])

    def _glitchy(self, spikes: Floats, least: Floats) -> Floats:
        """Whether many spikes pass the `least` limit while few come near it, as in no long tail."""
        some, least = self.some, self.some.spread(least.astype(np.float32))
        beyond, near = (
            (some.means(spikes > share * least) * some.lengths).sum(axis=1) for share in (1, VALLEY)
        )
        most = MOST_GLITCHES * some.lengths.sum(axis=1)
        many = (beyond.round() >= LEAST_GLITCHES) & (beyond <= most)
        apart = near - beyond < EMPTY_VALLEY * beyond
        return np.asarray(many & apart & (self.grain < self.rough))

    def _fit_steps(self, limit: Floats, steps: Floats, rare: Floats) -> None:
        """Narrower limits for a brief series, and wider for one that switches between states."""
        clear = CLEAR_STEP * (self.rough + self.floor) + JUMPS_ALLOWED * self.grain
        step = limit[Measure.STEP_5]
        np.minimum(step, clear, out=step, where=self.count < BRIEF)
        low, high = block_quantiles(self._means(self.found.median), EACH_STATE, 1 - EACH_STATE)
        made = steps > np.maximum(rare, (high - low) / 2)[:, None]
        times = (made[..., 1:] > made[..., :-1]).sum(axis=2).min(axis=0)
        switches = (times >= SWITCHES) & (high - low > rare)
        moves = slice(Measure.AWAY, Measure.NOISE_25)
        limit[moves] = np.maximum(limit[moves], SWITCH_ROOM * (high - low) * switches)
        limit[NOISES, :, switches] = WILDEST  # each state has its own noise
