"""Readings that leave their neighbours and come back: spikes, and longer stretches."""

import numpy as np

from ....support.arrays import Floats
from .kinds import SPIKE, UNUSUAL_STRETCH, Span
from .measures import SD_PER_CHANGE, Measure
from .steps import LASTS, levelled_sides, middle, sides
from .sweep import Sweep
from .windows import FAN

OUTLOOK = {1: 16, 2: 48, 3: 200, 4: 320}  # by depth: how far a stretch may reach from its peak
TRENDING = 0.3  # of a stretch's height: a level that moved this much just before it is a trend
CLEAR = 0.5  # of a stretch's height, by which it must differ from the readings on each side
BEYOND_A_WALK = 2  # times its limit
WALK = 3  # times the usual change and the root of a length: about what a random walk covers


def spikes(swept: Sweep) -> list[Span]:
    """Single readings far from their neighbours. Those in a row are joined later."""
    near, (places, excess) = swept.hits[Measure.SPIKE], swept.hits[Measure.AWAY]
    level = swept.near[places]
    lone = np.abs(swept.rest[places] - level) > np.abs(level - swept.base[places])
    places, excess = np.r_[near.places, places[lone]], np.abs(np.r_[near.excess, excess[lone]])
    highest = dict(sorted(zip(places.tolist(), excess.tolist(), strict=True)))
    return [Span(SPIKE, place, place + 1, size) for place, size in highest.items()]


def stretches(swept: Sweep) -> list[Span]:
    """Runs of readings far from the level of the widest window, strongest first."""
    peaks = swept.peaks((Measure.AWAY_5, Measure.AWAY_25), apart=1)
    spans, done = [], np.zeros(len(swept.lanes) if peaks else 0, np.bool_)
    for name, place, excess in peaks:
        if not done[place]:
            span = _around(swept, place, excess, name)
            done[span.inside] = True
            if _stands_clear(swept, span) and not _is_on_a_curve(swept, span):
                spans.append(span)
    return spans


def extent(gains: Floats, peak: int) -> tuple[int, int]:
    """The run around `peak` whose gains sum highest."""
    back = int(np.cumsum(gains[peak::-1]).argmax())
    return peak - back, peak + int(np.cumsum(gains[peak:]).argmax()) + 1


def _around(swept: Sweep, peak: int, excess: float, name: Measure) -> Span:
    """The readings about a peak that are on the whole nearer its height than the level."""
    lanes, baseline = swept.lanes, swept.baseline
    lane, side = lanes.lane[peak], int(excess > 0)
    reach = OUTLOOK[int(baseline.depth[lane])]
    first, last = max(lanes.bounds[lane], peak - reach), min(lanes.bounds[lane + 1], peak + reach)
    away = np.sign(excess) * (swept.rest[first:last] - swept.base[first:last])
    height = abs(excess) * baseline.limit[name, side, lane]
    enough = min(height / 2, baseline.limit[Measure.AWAY, side, lane])
    start, stop = extent(np.clip(away - enough, -2 * enough, enough), peak - first)
    return Span(UNUSUAL_STRETCH, int(first + start), int(first + stop), abs(excess))


def _stands_clear(swept: Sweep, span: Span) -> bool:
    """Whether it leaves both its sides. A running median lags a trend at its ends and steps."""
    level = middle(swept.rest[span.inside])
    height = level - middle(swept.base[span.inside])
    around = levelled_sides(swept, span.start, span.stop, max(len(span), LASTS))
    baseline, lane = swept.baseline, swept.lanes.lane[span.start]
    by_chance = baseline.chance[lane] * SD_PER_CHANGE * baseline.rough[lane] / len(span) ** 0.5
    if baseline.walks[lane] and span.excess < BEYOND_A_WALK:
        by_chance = max(by_chance, WALK * baseline.rough[lane] * len(span) ** 0.5)
    least = max(CLEAR * abs(height), by_chance)
    return all((level - middle(side)) * np.sign(height) > least for side in around if len(side))


def _is_on_a_curve(swept: Sweep, span: Span) -> bool:
    """At the turn or the end of a slow curve, the readings around were already on their way."""
    lane = swept.lanes.lane[span.start]
    reach = max(len(span), min(FAN ** int(swept.baseline.depth[lane]) // FAN, LASTS), FAN)
    level, rising = middle(swept.rest[span.inside]), []
    for side in sides(swept, span.start, span.stop, 2 * reach):
        if len(side) > reach:
            near, far = middle(side[: len(side) // 2]), middle(side[len(side) // 2 :])
            rising.append((near - far) * (level - near) > TRENDING * (level - near) ** 2)
    return bool(rising) and all(rising)
