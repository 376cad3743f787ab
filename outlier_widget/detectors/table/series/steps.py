"""Abrupt changes of level or of noise. One that is later undone makes one span with its undoing."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats
from .baseline import BRIEF
from .kinds import FIRST_READINGS, LEVEL_SHIFT, NOISE_CHANGE, UNUSUAL_STRETCH, Span
from .measures import PRECISION, WIDTHS, Measure, changes, tamed
from .sweep import PARTNER, Sweep
from .windows import FAN

LASTS = 100  # readings on each side, which show what a series was before a step and after it
WANDERING = 40  # of them must differ, since a series that wanders soon forgets its level
NOISE_LASTS = 600  # readings; a busy afternoon is no lasting change
LEAST_SLOPED = 10  # readings in each half of a side, to tell its slope
MOST_PASSED = 8  # unsure steps between a step and its undoing
FARTHEST_RETURN = 10_000  # readings
LEAST_SIDE = {5: 2, 25: 8, 125: 40}  # by width: the readings needed on each side of a step
SURE = 0.85  # a step measured at one place falls short of its peak over many
HELD = 0.5  # of a step: while more is left, it still holds
UNDOES = 2  # times: a step and its undoing differ less in size
LEAP = 0.7  # of a step, between two readings
LONG_GAP = 5  # usual steps: across a longer gap, a series may have moved at its usual pace
MEASURES = {
    LEVEL_SHIFT: (Measure.STEP_25, Measure.STEP_5),
    NOISE_CHANGE: (Measure.NOISE_125, Measure.NOISE_25),
}


@dataclass(frozen=True)
class Jump:
    """`place` is the first reading after it."""

    place: int
    size: float
    excess: float


def changes_of(swept: Sweep, kind: str) -> list[Span]:
    """The level shifts, or the changes in noise."""
    lanes, peaks = swept.lanes, swept.peaks(MEASURES[kind], apart=2)
    sure = np.sort([place for _, place, excess in peaks if abs(excess) > 1]).astype(np.int64)
    steps: dict[int, Jump] = {}
    for name, place, excess in peaks if len(sure) else ():
        near = sure[slice(*sure.searchsorted([place - FARTHEST_RETURN, place + FARTHEST_RETURN]))]
        accompanied = (lanes.lane[near] == lanes.lane[place]).any()
        if accompanied and (step := _located(swept, name, place, excess)):
            around = range(step.place - WIDTHS[name] // 2 - 1, step.place + WIDTHS[name] // 2 + 2)
            if not any(steps[at].size * step.size > 0 for at in around if at in steps):
                steps.setdefault(step.place, step)

    spans, waiting = [], [steps[place] for place in sorted(steps, reverse=True)]
    while waiting:
        step = waiting.pop()
        if back := _undoing(swept, kind, step, waiting):
            del waiting[waiting.index(back) :]
            length = back.place - step.place
            size = _noise_ratio(swept, step.place, length) if kind == NOISE_CHANGE else 0
            excess = max(step.excess, back.excess)
            spans.append(Span(kind, step.place, back.place, excess, size=size))
        elif step.excess > 1 and _lasts(swept, kind, step):
            stop = min(lanes.around(step.place)[1], step.place + FIRST_READINGS)
            size = _noise_ratio(swept, step.place, LASTS) if kind == NOISE_CHANGE else 0
            spans.append(Span(kind, step.place, stop, step.excess, lasting=True, size=size))
        elif step.excess > 1 and kind == LEVEL_SHIFT and (span := _fading(swept, step)):
            spans.append(span)
    return spans


def sides(swept: Sweep, start: int, stop: int, reach: int) -> tuple[Floats, Floats]:
    """A series' readings before `start`, nearest first, and those from `stop` on."""
    first, last = swept.lanes.around(start)
    before = swept.rest[max(first, start - reach) : start][::-1]
    return before, swept.rest[stop : min(last, stop + reach)]


def is_leap(swept: Sweep, place: int) -> bool:
    """Whether a change of level came all at once."""
    before, after = sides(swept, place, place, FAN)
    whole = middle(after) - middle(before) if len(before) else 0
    return bool(whole and (after[0] - before[0]) / whole >= LEAP)


def _slope(before: Floats, after: Floats) -> float:
    """The rise per reading that both sides of a step agree on."""
    rises = [
        sign * (middle(side[half:]) - middle(side[:half])) / half
        for sign, side in ((-1, before), (1, after))
        if (half := len(side) // 2) >= LEAST_SLOPED
    ]
    return min(rises, key=abs) if rises and rises[0] * rises[-1] > 0 else 0.0


def levelled_sides(swept: Sweep, start: int, stop: int, reach: int) -> tuple[Floats, Floats]:
    """`sides`, each carried along their common slope to halfway between them."""
    before, after = sides(swept, start, stop, reach)
    slope, half = _slope(before, after), (stop - start) / 2
    before = before + slope * (half + np.arange(len(before)))
    return before, after - slope * (half + np.arange(len(after)))


def _noise_ratio(swept: Sweep, start: int, length: int) -> float:
    """The mean change between these readings, over that of those before."""
    before, inside = sides(swept, start, start, max(length, LASTS))
    sizes = [np.abs(np.diff(part)).mean() for part in (inside[:length], before)]
    return float((sizes[0] + PRECISION) / (sizes[1] + PRECISION))


def _held(swept: Sweep, kind: str, step: Jump, earlier: int, later: int) -> float:
    """How much of a step is left between this many readings before it and after it."""
    before, after = levelled_sides(swept, step.place, step.place, max(earlier, later))
    both = before[:earlier], after[:later]
    if kind == LEVEL_SHIFT:
        return (middle(both[1]) - middle(both[0])) / step.size
    # The size of most changes, which bursts do not move.
    old, new = (np.sort(changes(side))[len(side) * 2 // 3] for side in both)
    floor = swept.baseline.floor[swept.lanes.lane[step.place]]
    return float(np.log((new + floor) / (old + floor)) / step.size)


def _lasts(swept: Sweep, kind: str, step: Jump) -> bool:
    reaches = (NOISE_LASTS,) if kind == NOISE_CHANGE else (FIRST_READINGS, WANDERING)
    return all(_held(swept, kind, step, reach, reach) > HELD for reach in reaches)


def _fading(swept: Sweep, step: Jump) -> Span | None:
    """The excursion that a step begins or ends, when its other end is gradual."""
    before, after = levelled_sides(swept, step.place, step.place, LASTS)
    level = middle(np.r_[before, after])
    begins = abs(middle(after[:3]) - level) > abs(middle(before[:3]) - level)
    away = (after - middle(before[:3]) if begins else middle(after[:3]) - before) / step.size
    if away[0] < HELD:
        return None
    length = int(np.cumsum(np.minimum(away, 1) - HELD).argmax()) + 1
    start = step.place if begins else step.place - length
    return Span(UNUSUAL_STRETCH, start, start + length, step.excess)


def _undoing(swept: Sweep, kind: str, step: Jump, waiting: list[Jump]) -> Jump | None:
    """The later step that undoes this one, if no sure step comes between."""
    lane = swept.lanes.lane[step.place]
    # What fills most of a series is not an episode of it.
    farthest = min(FARTHEST_RETURN, swept.baseline.count[lane] / 2)
    for back in waiting[: -1 - MOST_PASSED : -1]:
        length = back.place - step.place
        if length > farthest or swept.lanes.lane[back.place] != lane:
            return None
        paired = max(step.excess, back.excess) > 1 and 1 / UNDOES < -back.size / step.size < UNDOES
        if paired and _differs_between(swept, kind, step, back):
            return back
        if back.excess > 1:
            return None
    return None


def _differs_between(swept: Sweep, kind: str, step: Jump, back: Jump) -> bool:
    """From what is before and after. Otherwise it is the lull between two bursts."""
    length = back.place - step.place
    inner = min(length, WANDERING) if kind == LEVEL_SHIFT and length < NOISE_LASTS else length
    outer = max(inner, LASTS if kind == NOISE_CHANGE else FIRST_READINGS)
    held = _held(swept, kind, step, outer, inner), _held(swept, kind, back, inner, outer)
    return min(held) > HELD


def middle(values: Floats) -> float:
    """The median. For a few values, numpy's own spends its time on checks."""
    ordered = np.sort(values)
    return (float(ordered[len(values) // 2]) + float(ordered[(len(values) - 1) // 2])) / 2


def _located(swept: Sweep, name: Measure, peak: int, excess: float) -> Jump | None:
    """The step near `peak`, unless it is a trend, a brief excursion or the far side of a gap."""
    lanes, baseline, width = swept.lanes, swept.baseline, int(WIDTHS[name])
    lane = lanes.lane[peak]
    first = max(int(lanes.bounds[lane]), peak - 3 * width)
    line = swept.rest[first : min(lanes.bounds[lane + 1], peak + 3 * width)]
    low, high = max(peak - first - width, 0), min(peak - first + width + 1, len(line))
    if high - low < 2 * LEAST_SIDE[width]:
        return None
    noise, sign = name >= Measure.NOISE_25, np.sign(excess)
    if noise:
        line = tamed(changes(line), baseline.floor[lane]) + baseline.floor[lane]
    at = low + (_noise_split if noise else _level_split)(line[low:high], sign)
    if min(at, len(line) - at) < LEAST_SIDE[width]:
        return None

    def level(start: int) -> float:
        part = line[max(start, 0) : max(start + width, 0)]
        if len(part) < LEAST_SIDE[width]:
            return np.nan
        return float(np.log(part.mean())) if noise else middle(part)

    moves = sign * np.diff([level(at + turn * width) for turn in (-2, -1, 0, 1)])
    # What the series was doing anyway, just before or just after, is no part of the step.
    size = moves[1] - np.fmax(np.fmax(moves[0], moves[2]), 0)
    limit = baseline.limit[name, int(sign > 0), lane]
    if not noise and (skipped := lanes.gaps[first + at] / lanes.step[lane]) > LONG_GAP:
        size -= max(sign * _slope(*sides(swept, first + at, first + at, LASTS)), 0) * skipped
        limit *= np.sqrt(skipped) if baseline.smooth[lane] else 1
    brief = baseline.count[lane] < BRIEF
    if not size > PARTNER * limit or (brief and not is_leap(swept, first + at)):
        return None
    return Jump(first + at, float(sign * size), float(min(abs(excess), size / (SURE * limit))))


def _level_split(line: Floats, sign: float) -> int:
    """Where readings nearer the earlier level give way to those nearer the later one."""
    half = len(line) // 2
    before, after = middle(line[:half]), middle(line[half:])
    reach = abs(after - before) / 2
    leaning = np.clip(sign * (line - (before + after) / 2), -reach, reach)
    return int(np.cumsum(leaning[:-1]).argmin()) + 1


def _noise_split(sizes: Floats, sign: float) -> int:
    """The likeliest place for the changes' mean size to have changed."""
    sums, left = np.cumsum(sizes, dtype=np.float64), np.arange(1, len(sizes))
    right = len(sizes) - left
    before, after = sums[:-1] / left, np.maximum(sums[-1] - sums[:-1], sizes.min()) / right
    cost = left * np.log(before) + right * np.log(after)
    return int(np.where(sign * (after - before) > 0, cost, np.inf).argmin()) + 1
