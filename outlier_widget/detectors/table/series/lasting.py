"""How far a change with no abrupt return goes on, and by how much it moved the readings."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from .kinds import FIRST_READINGS, LEVEL_SHIFT, NOISE_CHANGE, SPIKE, Span
from .measures import changes
from .steps import LASTS, levelled_sides, middle, sides
from .sweep import Sweep

#: By kind: when so many more readings side with the old state than with the new, it is back.
RETURNED = {LEVEL_SHIFT: FIRST_READINGS, NOISE_CHANGE: 40}
OPENING = 0.1  # of the fitted time: what ends so early is the fault, and what follows is normal
SAME_NOISE = 2  # times: a shift that changes the noise more is no plain offset
PLAIN = 6  # times the changes around it
WALKED = 3  # readings on each side of a step in a random walk, which forgets those farther off


def prolonged(swept: Sweep, spans: list[Span]) -> list[Span]:
    """`spans`, with each lasting change taken up to the next of its kind, or until it has faded."""
    found = [*_chained(swept, spans, LEVEL_SHIFT), *_chained(swept, spans, NOISE_CHANGE)]
    # Where the readings no longer follow their old course, none departs from it.
    lost = np.zeros(len(swept.lanes) if found else 0, np.bool_)
    for span in found:
        if span.kind == LEVEL_SHIFT and (span.opening or not span.offset):
            lost[span.inside] = True
    brief = (span for span in spans if not span.lasting)
    return [s for s in brief if not lost[s.start : s.stop].any() or _is_plain(swept, s)] + found


def _is_plain(swept: Sweep, span: Span) -> bool:
    """Whether it is a spike of the readings themselves, whatever their season."""
    if span.kind != SPIKE or len(span) > 1:
        return False
    around = swept.values[max(span.start - FIRST_READINGS, 0) : span.stop + FIRST_READINGS]
    apart = abs(swept.values[span.start] - middle(around))
    return bool(apart > PLAIN * swept.scale[span.start])


def _chained(swept: Sweep, spans: list[Span], kind: str) -> Iterator[Span]:
    """A change that follows on from another adds to it, and one that undoes it only ends it."""
    lanes, carried, reached = swept.lanes, 0.0, -1
    heads = sorted((s for s in spans if s.lasting and s.kind == kind), key=lambda s: s.start)
    for head, following in zip_longest(heads, heads[1:]):
        first, end = lanes.around(head.start)
        if head.start < reached - WALKED:
            continue
        offset = kind == LEVEL_SHIFT and _keeps_its_noise(swept, head.start, end)
        lost = kind == LEVEL_SHIFT and not offset
        limit = min(following.start, end) if following and not lost else end
        step, is_first = _step(swept, head, limit), reached <= first
        carried = step + carried * (head.start - reached <= WALKED and not is_first)
        if abs(carried) < abs(step) / 2:
            carried = 0.0
            continue
        reached = min(head.start + max(_held_for(swept, head, limit, step), len(head)), limit)
        span = replace(head, stop=reached, ongoing=end - reached < WALKED, offset=offset)
        if kind == NOISE_CHANGE:
            # Quieter readings need no mending.
            yield span if step > 0 else replace(head, ongoing=True)
            continue
        span.size, span.again = carried, carried != step
        if not span.again and is_first and _opens_wrong(swept, span):
            span = replace(span, start=first, stop=head.start, size=-step, opening=True)
        yield span


def _keeps_its_noise(swept: Sweep, place: int, limit: int) -> bool:
    before = swept.values[max(place - LASTS, swept.lanes.around(place)[0]) : place]
    rough = [changes(side).mean() for side in (before, swept.values[place:limit][:LASTS])]
    return bool(max(rough) <= SAME_NOISE * min(rough))


def _opens_wrong(swept: Sweep, shift: Span) -> bool:
    """Whether a shift comes very early, or takes a later batch back to the fitted levels."""
    lane = swept.lanes.lane[shift.start]
    began, ended = swept.baseline.records.times[:, lane]
    if swept.lanes.ends[0, lane] > ended:
        usual = swept.baseline.levels[:, lane].mean()
        before = middle(sides(swept, shift.start, shift.start, FIRST_READINGS)[0])
        nearer = abs(before + shift.size - usual) < abs(before - usual) / 2
        return bool(nearer and swept.baseline.drift[lane] < abs(shift.size))
    early = 0 < swept.lanes.at[shift.start] - began < OPENING * (ended - began)
    return bool(early and shift.ongoing)


def _step(swept: Sweep, head: Span, limit: int) -> float:
    """The change of level in units, or the log of that of the noise."""
    if head.kind == NOISE_CHANGE:
        return float(np.log(head.size))
    lane = swept.lanes.lane[head.start]
    reach = WALKED if swept.baseline.walks[lane] else FIRST_READINGS
    reach = reach if swept.baseline.smooth[lane] else min(LASTS, limit - head.start)
    before, after = levelled_sides(swept, head.start, head.start, reach)
    return middle(after) - middle(before)


def _held_for(swept: Sweep, head: Span, limit: int, step: float) -> int:
    """For how many readings most are nearer the new state than the old."""
    noise = head.kind == NOISE_CHANGE
    before = sides(swept, head.start, head.start, LASTS if noise else FIRST_READINGS)[0]
    after = swept.rest[head.start : limit]
    if noise:
        floor = swept.baseline.floor[swept.lanes.lane[head.start]]
        before, after = (np.log(changes(side) + floor) for side in (before, after))
        step = middle(after[:LASTS]) - middle(before)
    lead = np.cumsum(np.where((after - middle(before) - step / 2) * step >= 0, 1, -1))
    back = np.flatnonzero(np.maximum.accumulate(lead) - lead >= RETURNED[head.kind])
    if noise and not len(back):  # its last few readings cannot show a return
        return len(after)
    return int(lead[: back[0] if len(back) else None].argmax()) + 1
