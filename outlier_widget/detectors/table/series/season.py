"""What recurs by the clock: each series' median profile over the cycle that explains it best."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ....support.arrays import Bools, Floats, Ints, Selection, spanned
from .layout import Lanes, quantiles_by
from .periods import CALENDAR, DAY, HOUR, LEAST_CYCLES, YEAR, own_period

LEAST_IN_SLOT = 3  # readings, so that one odd reading is not the median
MOST_SLOTS = 2016  # a week of five minutes
FITTED_READINGS = 12 * MOST_SLOTS  # of one series
FINER = 8  # slots per step, for a cycle that is no whole number of steps
JITTER = 0.05  # of a step: a day that is so nearly a whole number of them is one
WORTHWHILE = 0.9  # a profile must leave less than this share of the scatter
PROMISING = 0.08  # of the variance, which the means of slots must explain for it to be tried
KNOTS = 4  # stretches of a series, each with its own height of cycle
LEAST_GROWING = 10  # cycles, to tell a change of height from one odd cycle
LEAST_GROWTH = 1.03  # times, from its least height to its greatest
FASTEST = 3  # times, by which a height may grow or shrink from one stretch to the next
LEAST_SCATTERED = 6  # readings in a slot, to tell its scatter from one odd reading
SCATTER_SHARE, SD_AT_SHARE = 0.8, 1.28  # a quantile of distances, and where normal noise has it
WANDERS = 48  # a daily job may start this share of a day early or late: half an hour
RECURRING_PEAK = 0.35  # the share of days on which it must come: winter time lasts a little more
PEAKED = 3  # times the largest distance in most half hours, for a peak to be a job's
ROOM_FOR_PEAK = 0.25  # of its height, as a standard deviation: it passes, and twice it does not
SURELY_NOISIER = 1.5  # standard errors by which a slot's scatter must pass the series'


@dataclass(frozen=True)
class Season:
    """Per series: a `period` (0 for none), cut into `slots` from `origin`.

    The slots of all series lie end to end in `profile`, and in `scatter`, which is the standard
    deviation of a slot that is noisier than the rest. `gain` scales the profile, by knot and
    series, over the `span` of time from `began`.
    """

    period: Floats
    origin: Floats
    slots: Ints
    profile: Floats
    scatter: Floats
    gain: Floats
    began: Floats
    span: Floats

    def at(self, lanes: Lanes, places: Selection = slice(None)) -> Floats | None:
        """What the season adds at each place."""
        if not self.period.any():
            return None
        heights: Floats = self.profile.take(self.cells(lanes)[places])
        return heights if (self.gain == 1).all() else heights * self._gains(lanes, places)

    def scatter_at(self, lanes: Lanes, places: Selection) -> Floats | float:
        return self.scatter.take(self.cells(lanes)[places]) if self.scatter.any() else 0.0

    def cells(self, lanes: Lanes) -> Ints:
        """Each place's position in the profiles."""

        def lay_out() -> Ints:
            rate = 1 / np.where(self.period > 0, self.period, np.inf)
            slots = lanes.spread(self.slots)
            turns = (lanes.wall - lanes.spread(self.origin)) * lanes.spread(rate)
            turns += 0.5 / slots
            turns -= np.floor(turns)
            ticks = np.minimum((turns * slots).astype(np.intp), slots - 1)
            return np.asarray(ticks + lanes.spread(np.cumsum(self.slots) - self.slots))

        return lanes.kept(("cells", self._layout), lay_out)

    def sizes(self, lanes: Lanes) -> Ints:
        """How many places each slot has."""
        count = partial(np.bincount, self.cells(lanes), minlength=int(self.slots.sum()))
        return lanes.kept(("sizes", self._layout), count)

    @cached_property
    def _layout(self) -> bytes:
        return self.period.tobytes() + self.origin.tobytes() + self.slots.tobytes()

    def along(self, lanes: Lanes, places: Selection) -> Floats:
        """How far through the fitted time each place is, from 0 to `KNOTS`."""
        lane = lanes.lane[places]
        return np.asarray(KNOTS * (lanes.at[places] - self.began[lane]) / self.span[lane])

    def _gains(self, lanes: Lanes, places: Selection) -> Floats:
        def lay_out() -> tuple[Ints, Floats]:
            # A cycle goes on growing for one more stretch, and no further.
            along = np.clip(self.along(lanes, slice(None)), -1, KNOTS + 1).astype(np.float32) - 0.5
            knot = np.clip(np.floor(along), 0, KNOTS - 2)
            return knot.astype(np.intp) * len(self.span) + lanes.lane, along - knot

        cells, along = lanes.kept(("knots", self.began.tobytes(), self.span.tobytes()), lay_out)
        gain, cells = self.gain.astype(np.float32), cells[places]
        return np.asarray(gain.take(cells) + along[places] * np.diff(gain, axis=0).take(cells))


def fit_season(lanes: Lanes, values: Floats) -> Season:
    """Try each cycle from the shortest, and keep it where it beats the one before."""
    count, step, held = len(lanes.counts), lanes.step, lanes.counts > 0
    sample, some = lanes, values
    if lanes.counts.max() > FITTED_READINGS:
        places = lanes.thinned(FITTED_READINGS)
        sample, some = lanes.kept("season sample", lambda: lanes.only(places)), values[places]
    # What is rarer than one reading a cycle must not decide whether there is a cycle.
    rare = np.minimum(np.maximum(1e-3, 2 / np.maximum(sample.counts, 1)), 0.1)
    low, high = quantiles_by(sample.lane, some, sample.counts, rare, 1 - rare).astype(np.float32)
    tame = np.minimum(np.maximum(some, sample.spread(low)), sample.spread(high))

    origin, (began, ended) = np.zeros(count), lanes.ends
    origin[held] = lanes.wall[lanes.firsts + lanes.counts[held] // 2]
    span = np.nan_to_num(ended - began + step, nan=1)
    nothing, gain = np.zeros(count, np.float32), np.ones((KNOTS, count), np.float32)
    slots = np.ones(count, np.int64)
    best = Season(np.zeros(count), origin, slots, nothing, nothing, gain, began, span)
    periods = set(CALENDAR) if lanes.dated else set()
    for period in sorted(periods | own_period(lanes, values, periods)):
        steps = period / np.where(step > 0, step, np.inf)
        usable = (np.rint(steps) >= 2) & (span >= LEAST_CYCLES * period)
        usable &= sample.counts >= 2 * np.maximum(np.minimum(span / period, MOST_SLOTS), 1)
        if period != YEAR:  # whose months are uneven, but come round exactly
            whole = np.abs(steps - np.rint(steps)) < (JITTER if period in periods else 1e-9)
            steps *= np.where(whole, 1, np.clip(span / period // FINER, 1, FINER))
        if usable.any():
            slots = np.where(usable, np.minimum(np.rint(steps), MOST_SLOTS), 1).astype(np.int64)
            rival = replace(best, period=period * usable, slots=slots)
            best = _challenge(best, rival, sample, some, tame)
    if best.period.any():
        best = _with_gain(best, sample, some, tame)
    elif not lanes.dated:
        return best
    distances = _distances(best, sample, some)
    best = _with_scatter(best, sample, distances) if best.period.any() else best
    return _with_wandering_peaks(best, sample, distances) if lanes.dated else best


def _medians(cells: Ints, values: Floats, sizes: Ints) -> Floats:
    """Each slot's median. One with too few readings takes after its neighbours."""
    count, sound = len(sizes), np.flatnonzero(sizes >= LEAST_IN_SLOT)
    if not len(sound):
        return np.zeros(count, np.float32)
    found = quantiles_by(cells, values, sizes, 0.5)[0]
    if len(sound) == count:
        return np.asarray(found, np.float32)
    return np.asarray(np.interp(np.arange(count), sound, found[sound]), np.float32)


def _challenge(best: Season, rival: Season, lanes: Lanes, values: Floats, tame: Floats) -> Season:
    cells, slots, period = rival.cells(lanes), rival.slots, rival.period
    owner = np.repeat(np.arange(len(slots)), slots)
    sizes = rival.sizes(lanes)
    filled = np.bincount(owner, sizes > 0)
    repeats = lanes.counts / np.maximum(filled, 1)
    # A median fits the readings that made it better than it will fit others.
    flattery = (repeats + np.pi / 2) / np.maximum(repeats - 1, 1e-9)
    level = _cycle_level(lanes, tame, period)
    before = levelled = tame - level
    if (earlier := best.at(lanes)) is not None:
        before = tame - earlier
        before -= _cycle_level(lanes, before, period)

    def differs(line: Floats) -> bool:
        between = np.bincount(cells, line, len(owner)) ** 2 / np.maximum(sizes, 1)
        least = (1 - (1 - PROMISING) / flattery) * lanes.total(line * line)
        return bool((np.bincount(owner, between) > least).any())

    # Slots that differ by no more than chance, in size and in sign, are spared the sorting.
    if not (differs(before) or differs(np.sign(before))):
        return best
    profile = _medians(cells, values - level, sizes)
    after, some = levelled - profile.take(cells), lanes.thinned()
    before = before - lanes.spread(quantiles_by(lanes.lane[some], before[some], len(slots), 0.5)[0])
    better = np.zeros(len(slots), dtype=np.bool_)
    for power in (1, 2):  # the first sees a gentle cycle among bursts, the second a brief peak
        old, new = (lanes.total(np.abs(part) ** power) ** (1 / power) for part in (before, after))
        better |= new * np.sqrt(flattery) < WORTHWHILE * old
    better &= (period > 0) & (repeats >= LEAST_IN_SLOT)
    return _either(better, replace(rival, profile=profile, scatter=np.zeros_like(profile)), best)


def _either(chosen: Bools, first: Season, second: Season) -> Season:
    """The first's cycle in the chosen series, and the second's in the rest."""
    slots = np.where(chosen, first.slots, second.slots)
    starts = [np.cumsum(each.slots) - each.slots for each in (first, second)]
    starts = np.where(chosen, starts[0], starts[1] + len(first.profile))
    cells = spanned(starts, starts + slots)
    return replace(
        second,
        period=np.where(chosen, first.period, second.period),
        slots=slots,
        profile=np.r_[first.profile, second.profile][cells],
        scatter=np.r_[first.scatter, second.scatter][cells],
    )


def _with_gain(season: Season, lanes: Lanes, values: Floats, tame: Floats) -> Season:
    """The cycle of a growing business grows with it."""
    cells, count = season.cells(lanes), len(season.period)
    shape = season.profile[cells]
    level = _cycle_level(lanes, tame - shape, season.period)
    swing, starts = tame - level, _cycle_starts(lanes, season.period)
    along, size = (np.add.reduceat(shape * line, starts) for line in (swing, shape))
    knots = np.minimum(season.along(lanes, starts).astype(np.intp), KNOTS - 1)
    codes = knots * count + lanes.lane[starts]
    gain = quantiles_by(codes, along / np.maximum(size, 1e-30), KNOTS * count, 0.5)
    gain = gain.reshape(KNOTS, count)
    able = (season.period > 0) & (season.span >= LEAST_GROWING * season.period)
    # A cycle that stops has not shrunk.
    able &= (np.minimum(gain[1:], gain[:-1]) > np.maximum(gain[1:], gain[:-1]) / FASTEST).all(0)
    able &= gain.max(axis=0) > LEAST_GROWTH * gain.min(axis=0)
    if not able.any():
        return season
    gains = replace(season, gain=np.where(able, gain, 1))._gains(lanes, slice(None))
    old, new = (lanes.total(np.abs(swing - shape * each)) for each in (1, gains))
    if not (better := able & (new < np.sqrt(WORTHWHILE) * old)).any():
        return season
    profile = _medians(cells, (values - level) / np.maximum(gains, 0.1), season.sizes(lanes))
    return replace(
        season,
        profile=np.where(np.repeat(better, season.slots), profile, season.profile),
        gain=np.where(better, gain, 1).astype(np.float32),
    )


def _distances(season: Season, lanes: Lanes, values: Floats) -> Floats:
    """From the season, and from the middle one of three neighbours."""
    rest = values if (seasonal := season.at(lanes)) is None else values - seasonal
    a, b, c = (np.roll(rest, shift) for shift in (-2, 1, 3))
    return np.asarray(np.abs(rest - np.minimum(np.maximum(c, np.minimum(a, b)), np.maximum(a, b))))


def _by_slot(
    season: Season, lanes: Lanes, line: Floats, share: float
) -> tuple[Floats, Floats, Ints]:
    """Each slot's quantile (0 if it has few readings), its series' usual one, and its size."""
    owner, sizes = np.repeat(np.arange(len(season.slots)), season.slots), season.sizes(lanes)
    slot, read = quantiles_by(season.cells(lanes), line, sizes, share)[0], sizes > 0
    usual = quantiles_by(owner[read], slot[read], len(season.slots), 0.5)[0]
    return np.where(sizes >= LEAST_SCATTERED, slot, 0), usual[owner], np.maximum(sizes, 1)


def _with_scatter(season: Season, lanes: Lanes, distances: Floats) -> Season:
    """A peak varies more than the lull around it."""
    slot, usual, sizes = _by_slot(season, lanes, distances, SCATTER_SHARE)
    noisier = slot > usual * (1 + SURELY_NOISIER / np.sqrt(sizes))
    return replace(season, scatter=np.where(noisier, slot / SD_AT_SHARE, 0).astype(np.float32))


def _with_wandering_peaks(season: Season, lanes: Lanes, nearby: Floats) -> Season:
    """A daily job that starts at odd minutes, or follows summer time, is in no slot's median."""
    least = 2 * PEAKED * lanes.total(nearby) / np.maximum(lanes.counts, 1)
    if lanes.total(nearby > lanes.spread(least.astype(np.float32))).max() < LEAST_CYCLES:
        return season
    steps = np.rint(DAY / np.where(lanes.step > 0, lanes.step, np.inf))
    able = (season.period == 0) & (steps >= DAY / HOUR) & (season.span >= LEAST_SCATTERED * DAY)
    slots = np.where(able, np.minimum(steps, MOST_SLOTS), 1).astype(np.int64)
    nothing = np.zeros(slots.sum(), np.float32)
    daily = replace(season, period=DAY * able, slots=slots, profile=nothing, scatter=nothing)
    tried = _either(able, daily, season)
    if not (tried.period >= DAY).any():
        return season
    reach = int(steps.max() // WANDERS)
    for shift in 2 ** np.arange(min(reach, MOST_SLOTS // WANDERS).bit_length()):
        nearby = np.maximum(nearby, np.maximum(np.roll(nearby, shift), np.roll(nearby, -shift)))
    slot, usual, _ = _by_slot(tried, lanes, nearby, 1 - RECURRING_PEAK)
    peaks = np.where(slot > PEAKED * usual, ROOM_FOR_PEAK * slot, 0).astype(np.float32)
    found = np.add.reduceat(peaks, np.cumsum(tried.slots) - tried.slots) > 0
    tried = replace(tried, scatter=np.maximum(tried.scatter, peaks))
    return _either(found & (tried.period >= DAY), tried, season)


def _cycle_starts(lanes: Lanes, period: Floats) -> Ints:
    def find() -> Ints:
        since, length = lanes.at - lanes.spread(lanes.ends[0]), np.where(period > 0, period, np.inf)
        fresh = np.diff(np.floor(since / lanes.spread(length)), prepend=-1)
        fresh[lanes.firsts] = 1
        return np.flatnonzero(fresh)

    return lanes.kept(("cycles", period.tobytes()), find)


def _cycle_level(lanes: Lanes, values: Floats, period: Floats) -> Floats:
    """The mean of each cycle, joined by straight lines that run on to each series' ends."""

    def lay_out() -> tuple[Ints, Ints, Floats, Floats]:
        starts = _cycle_starts(lanes, period)
        sizes = np.diff(starts, append=len(values))
        halves = np.column_stack([sizes // 2, sizes - sizes // 2]).ravel()
        middles = starts + (sizes - 1) / 2
        apart = np.where(np.diff(lanes.lane[starts]) == 0, np.diff(middles), np.nan)
        along = np.arange(len(values)) - middles.repeat(sizes)
        return sizes, halves, apart, along.astype(np.float32)

    sizes, halves, apart, along = lanes.kept(("halves", period.tobytes()), lay_out)
    means = np.add.reduceat(values, _cycle_starts(lanes, period)) / sizes
    between = np.r_[np.nan, np.diff(means) / apart, np.nan]
    slopes = np.column_stack([between[:-1], between[1:]])
    slopes = np.nan_to_num(np.where(np.isnan(slopes), slopes[:, ::-1], slopes)).astype(np.float32)
    return np.asarray(
        means.astype(np.float32).repeat(sizes) + along * slopes.ravel().repeat(halves)
    )
