"""What recurs by the clock: each series' median profile over the cycle that explains it best."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from ....support.arrays import Floats, Ints, Selection
from .lanes import Lanes, counting, quantiles_by

HOUR, DAY, WEEK, YEAR = 3600.0, 86400.0, 604800.0, 31556952.0
LEAST_CYCLES = 4  # with fewer, one odd day would become part of the profile
LEAST_IN_SLOT = 3
MOST_SLOTS = 2016  # a week of five minutes
FITTED_READINGS = 12 * MOST_SLOTS  # of one series
WORTHWHILE = 0.9  # a profile must leave less than this share of the scatter
LEAST_ECHO = 0.2  # the autocorrelation at which a cycle that no calendar has is tried


@dataclass(frozen=True)
class Season:
    """Per series: a `period` (0 for none), cut into `slots` from `origin`, and their `profile`."""

    period: Floats
    origin: Floats
    slots: Ints
    profile: Floats

    def at(self, lanes: Lanes, places: Selection = slice(None)) -> Floats | None:
        """What the season adds at each place."""
        if not self.period.any():
            return None
        return np.asarray(self.profile[_cells(lanes, self.period, self.origin, self.slots)[places]])


def _cells(lanes: Lanes, period: Floats, origin: Floats, slots: Ints) -> Ints:
    """Each place's position in the profiles, which lie end to end."""
    key = ("cells", period.tobytes(), origin.tobytes(), slots.tobytes())
    if key not in lanes.shared:
        rate = slots / np.where(period > 0, period, np.inf)
        ticks = np.rint((lanes.wall - lanes.spread(origin)) * lanes.spread(rate)).astype(np.int64)
        lanes.shared[key] = ticks % lanes.spread(slots) + lanes.spread(np.cumsum(slots) - slots)
    return cast(Ints, lanes.shared[key])


def fit_season(lanes: Lanes, values: Floats, dated: bool) -> Season:
    """Try each cycle from the shortest, and keep it where it beats the one before."""
    count, step = len(lanes.counts), lanes.step
    if "season sample" not in lanes.shared:
        thin = lanes.counts.max() > FITTED_READINGS
        lanes.shared["season sample"] = lanes.only(lanes.thinned(FITTED_READINGS)) if thin else None
    sample = cast(Lanes | None, lanes.shared["season sample"]) or lanes
    some = values if sample is lanes else values[lanes.thinned(FITTED_READINGS)]
    # What is rarer than one reading a cycle must not decide whether there is a cycle.
    rare = np.minimum(np.maximum(1e-3, 2 / np.maximum(sample.counts, 1)), 0.1)
    low, high = quantiles_by(sample.lane, some, count, rare, 1 - rare).astype(np.float32)
    tame = np.clip(some, sample.spread(low), sample.spread(high))

    origin, span = np.zeros(count), np.zeros(count)
    held = lanes.counts > 0
    origin[held] = lanes.wall[lanes.firsts + lanes.counts[held] // 2]
    span[held] = lanes.at[lanes.bounds[1:][held] - 1] - lanes.at[lanes.firsts] + step[held]
    periods = {HOUR, DAY, WEEK, YEAR} if dated else set()
    best = Season(np.zeros(count), origin, np.ones(count, np.int64), np.zeros(count, np.float32))
    for period in sorted(periods | _own_period(lanes, values, periods)):
        slots = np.minimum(np.rint(period / np.where(step > 0, step, np.inf)), MOST_SLOTS)
        usable = (slots >= 2) & (span >= LEAST_CYCLES * period)
        usable &= sample.counts >= np.maximum(span / period, LEAST_CYCLES) * 2
        if usable.any():
            slots = np.where(usable, slots, 1).astype(np.int64)
            best = _challenge(best, sample, some, tame, period * usable, slots)
    return best


def _challenge(
    best: Season, lanes: Lanes, values: Floats, tame: Floats, period: Floats, slots: Ints
) -> Season:
    cells = _cells(lanes, period, best.origin, slots)
    level = _cycle_level(lanes, tame, period.max())
    sizes = np.bincount(cells, minlength=slots.sum())
    owner = np.repeat(np.arange(len(slots)), slots)
    repeats = lanes.counts / np.maximum(np.bincount(owner, sizes > 0), 1)
    if not (sound := sizes >= LEAST_IN_SLOT).any():
        return best

    def medians(of: Floats) -> Floats:
        found = quantiles_by(cells, of, len(sizes), 0.5)[0]
        return np.asarray(np.interp(np.arange(len(sizes)), np.flatnonzero(sound), found[sound]))

    before = tame - level
    after = before - medians(before)[cells]
    if (earlier := best.at(lanes)) is not None:
        before = values - earlier
        before = np.clip(before, tame - earlier - np.abs(earlier), tame - earlier + np.abs(earlier))
        before -= _cycle_level(lanes, before, period.max())
    some = lanes.thinned()
    before -= lanes.spread(quantiles_by(lanes.lane[some], before[some], len(slots), 0.5)[0])
    # A median fits the readings that made it better than it will fit others.
    flattery = np.sqrt((repeats + np.pi / 2) / np.maximum(repeats - 1, 1e-9))
    better = np.zeros(len(slots), dtype=np.bool_)
    for power in (1, 2):  # the first sees a gentle cycle among bursts, the second a brief peak
        old, new = (lanes.total(np.abs(part) ** power) ** (1 / power) for part in (before, after))
        better |= new * flattery < WORTHWHILE * old
    better &= (period > 0) & (repeats >= LEAST_IN_SLOT)
    if not better.any():
        return best
    # With the first profile gone, the level no longer wavers where a cycle is incomplete.
    profile = medians(values - level)
    profile = medians(values - _cycle_level(lanes, tame - profile[cells], period.max()))
    kept = np.where(better, slots, best.slots)
    starts = np.where(
        better, np.cumsum(slots) - slots, len(profile) + np.cumsum(best.slots) - best.slots
    )
    joined = np.r_[profile, best.profile][np.repeat(starts, kept) + counting(kept)]
    return Season(np.where(better, period, best.period), best.origin, kept, joined.astype("f4"))


def _cycle_level(lanes: Lanes, values: Floats, period: float) -> Floats:
    """The mean of each cycle, joined by straight lines."""
    if ("cycles", period) not in lanes.shared:
        first = lanes.at[np.minimum(lanes.bounds[:-1], len(lanes) - 1)]
        fresh = np.diff((lanes.at - lanes.spread(first)) // period, prepend=-1) != 0
        fresh[lanes.firsts] = True
        lanes.shared["cycles", period] = np.flatnonzero(fresh)
    starts = cast(Ints, lanes.shared["cycles", period])
    sizes = np.diff(starts, append=len(values))
    means = np.add.reduceat(values, starts, dtype=np.float64) / sizes
    lane, middles = lanes.lane[starts], starts + (sizes - 1) / 2
    # Each series' first and last means hold to its ends, so that none leans on the next.
    opens, closes = np.diff(lane, prepend=-1) != 0, np.diff(lane, append=-1) != 0
    knots = np.r_[starts[opens] - 0.25, middles, (starts + sizes)[closes] - 0.75]
    order = np.argsort(knots)
    heights = np.r_[means[opens], means, means[closes]]
    return np.asarray(np.interp(np.arange(len(values)), knots[order], heights[order]))


def _own_period(lanes: Lanes, values: Floats, known: set[float]) -> set[float]:
    """The cycle of the longest series, if it is a whole number of steps and not a known one."""
    lane = int(lanes.counts.argmax())
    head = values[lanes.bounds[lane] : lanes.bounds[lane + 1]][: 8 * 1024].astype(np.float64)
    if len(head) < 6 * LEAST_CYCLES or not lanes.step[lane] > 0:
        return set()
    head -= np.polyval(np.polyfit(places := np.arange(len(head)), head, 1), places)
    head = np.clip(head, *np.quantile(head, [0.005, 0.995]))
    power = np.abs(np.fft.rfft(head - head.mean(), 2 << len(head).bit_length())) ** 2
    echo = np.fft.irfft(power)[: len(head)]
    # The first lags are high in any smooth series; a cycle is a recovery from them.
    recovery = (echo - np.maximum(np.minimum.accumulate(echo), 0))[: len(head) // LEAST_CYCLES + 1]
    lag = int(recovery.argmax())
    if lag < 2 or recovery[lag] <= LEAST_ECHO * echo[0]:
        return set()
    echo /= len(head) - places
    laps, exact = 1, float(lag)
    while (laps := 2 * laps) * exact < 0.6 * len(head):
        near = np.arange(round(exact * (laps - 0.4)), round(exact * (laps + 0.4)) + 1)
        exact = near[echo[near].argmax()] / laps
    period = round(exact) * float(lanes.step[lane])
    drifts = abs(exact - round(exact)) * laps / 2 > max(1, exact / 50)
    return set() if drifts or any(abs(period / each - 1) < 0.02 for each in known) else {period}
