"""The lengths of cycle worth trying: the calendar's, and one that a series shows by itself."""

import numpy as np

from ....support.arrays import Floats
from .layout import Lanes

HOUR, DAY, WEEK, YEAR = 3600.0, 86400.0, 604800.0, 31556952.0
CALENDAR = (HOUR, DAY, WEEK, YEAR)
LEAST_CYCLES = 3  # with fewer, one odd day would become part of the profile
LEAST_SEARCHED, MOST_SEARCHED = 24, 8192  # readings
LEAST_ECHO = 0.2  # the autocorrelation at which a cycle that no calendar has is tried
BY_CHANCE = 1.5  # standard errors of it, since a few slow swings echo by chance
AS_HIGH = 0.8  # of the highest echo: the first so high is the cycle, and the rest its multiples
WILD_SHARE = 0.005  # of the readings, at each extreme
SURE_CYCLES, BROAD = 6, 0.2  # with fewer, a cycle must show with this share cut off each extreme
SAME_PERIOD = 0.02  # as a share of it
SLIP = 0.5  # steps over a whole series: a cycle that slips less is a whole number of steps
TRIED_RATES = np.linspace(-0.5, 0.5, 9)  # in cycles gained over a stretch
WIDENING = 4  # each stretch is this many times as long as the one that gave the rate so far


def own_period(lanes: Lanes, values: Floats, known: set[float]) -> set[float]:
    """The cycle of the longest series, if it has one that is not `known`."""
    lane = int(lanes.counts.argmax())
    part, step = slice(*lanes.bounds[lane : lane + 2]), float(lanes.step[lane])
    head = values[part][:MOST_SEARCHED].astype(np.float64)
    if len(head) < LEAST_SEARCHED or not step > 0 or not (lag := _echoing_lag(_levelled(head))):
        return set()
    # A few brief events that happen to be evenly spaced are still events.
    if len(head) < SURE_CYCLES * lag and not _echoing_lag(_levelled(head, BROAD)):
        return set()
    if any(abs(lag * step / each - 1) < SAME_PERIOD for each in known):
        return set()
    steps = _exact((lanes.at[part] - lanes.at[part.start]) / step, values[part], lag)
    slip = abs(steps - lag) * lanes.counts[lane] / lag
    # The calendar's cycles are tried anyway, so a rival that is a little off does no harm.
    return {step * (lag if slip < SLIP else steps)}


def _levelled(values: Floats, share: float = WILD_SHARE) -> Floats:
    """Less a straight line, and with the wildest values cut down."""
    places, wild = np.arange(len(values)) - (len(values) - 1) / 2, max(share, 1 / len(values))
    for _ in range(2):  # a wild value tilts the line, and a trend hides a wild value
        values = np.clip(values, *np.quantile(values, [wild, 1 - wild], method="nearest"))
        values = values - places * (places @ values) / (places @ places)
    return np.asarray(values - values.mean())


def _echoing_lag(head: Floats) -> int:
    """The first lag at which the series is about as like itself as it ever is again, or 0."""
    echo = np.fft.irfft(np.abs(np.fft.rfft(head, 1 << (2 * len(head) - 1).bit_length())) ** 2)
    echo = echo[: len(head) // LEAST_CYCLES + 1]
    # The first lags are high in any smooth series; a cycle is a recovery from them.
    recovery = echo - np.maximum(np.minimum.accumulate(echo), 0)
    first = int((recovery >= AS_HIGH * recovery.max()).argmax())
    cycles = len(head) / max(first, 1)
    if recovery.max() <= max(LEAST_ECHO, BY_CHANCE * (1 - 1 / cycles) / cycles**0.5) * echo[0]:
        return 0
    return first + int(recovery[first : first + first // 3 + 1].argmax())


def _exact(times: Floats, values: Floats, period: float) -> float:
    """The period near this one whose wave fits best, over ever longer stretches."""
    rate, reach = 1 / period, 0.0
    while reach < times[-1]:
        reach = min(max(WIDENING * reach, LEAST_CYCLES * period), times[-1])
        count = int(times.searchsorted(reach, "right"))
        some = np.arange(count)
        if count > MOST_SEARCHED:
            some = np.sort(np.random.default_rng(0).integers(count, size=MOST_SEARCHED))
        if len(some) < LEAST_CYCLES:
            continue
        line, at = _levelled(values[some].astype(np.float64)), times[some]
        line *= np.hanning(len(line))
        turns = np.outer(rate + TRIED_RATES / reach, at)
        angles = (2 * np.pi * (turns - np.floor(turns))).astype(np.float32)
        power = np.hypot(np.cos(angles) @ line, np.sin(angles) @ line)
        best = int(np.clip(power.argmax(), 1, len(power) - 2))
        low, peak, high = power[best - 1 : best + 2]
        bend = low - 2 * peak + high
        between = best + np.clip((low - high) / (2 * bend), -1, 1) if bend < 0 else power.argmax()
        rate += np.interp(between, np.arange(len(power)), TRIED_RATES) / reach
    return float(1 / rate)
