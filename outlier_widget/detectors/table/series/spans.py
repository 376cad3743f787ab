"""From all that one column's tests found to spans that do not overlap, each of its true kind."""

from dataclasses import replace

import numpy as np

from .excursions import spikes, strayings, stretches
from .kinds import LEVEL_SHIFT, NOISE_CHANGE, SPIKE, STUCK, UNTIMELY, UNUSUAL_STRETCH, Span
from .steps import level_shifts, middle, noise_changes
from .sweep import Sweep

LONGEST_SPIKE = 4  # readings
LONGEST_BURST = 12  # readings: a peaked excursion up to this long is still a spike
TOUCHING = 2  # readings between two spans that are one event
LONGEST_PAUSE = 25  # readings between two stretches that are one event
STANDS_OUT = 3  # times the rest of an episode: a spike so far out is an event of its own
EVEN = 0.35  # of its height: the most that a level may vary
EDGE = 3  # readings on each side that show whether a span began abruptly


def spans_of(swept: Sweep, stuck: list[Span]) -> list[Span]:
    """Where two tests speak of the same readings, the one that says more is kept."""
    shifts, noises, lone = level_shifts(swept), noise_changes(swept), spikes(swept)
    long = [
        span
        for span in shifts
        if span.kind == LEVEL_SHIFT and not span.lasting and len(span) > LONGEST_BURST
    ]
    lasting = [span for span in shifts if span.lasting]
    brief = [
        span
        for span in shifts
        if not span.lasting and (span.kind != LEVEL_SHIFT or len(span) <= LONGEST_BURST)
    ]
    rougher = [span for span in noises if not span.lasting and _level_holds(swept, span)]
    ordered = [*stuck, *strayings(swept), *long, *lasting, *rougher, *stretches(swept), *brief]
    ordered += [span for span in noises if span.lasting and not _beside(span, ordered + lone)]
    if not ordered and not lone:
        return []

    kept: list[Span] = []
    owner = np.full(len(swept.lanes) if ordered else 0, -1, np.int32)
    for span in ordered:
        lane = swept.lanes.lane[span.start]
        first, last = swept.lanes.bounds[lane : lane + 2]
        slack = TOUCHING if span.lasting else 0
        others = owner[max(span.start - slack, first) : min(span.stop + slack, last)]
        if (at := int(others.max())) < 0:
            owner[span.start : span.stop] = len(kept)
            kept.append(span)
        elif kept[at].kind != STUCK:
            kept[at].excess = max(kept[at].excess, span.excess)
    inner = []
    for span in lone:
        if not ordered or (at := owner[span.start]) < 0:
            kept.append(span)
        elif _stands_out(swept, span, kept[at]):
            inner.append(span)
        else:
            kept[at].excess = max(kept[at].excess, span.excess)
    return [_named(swept, span) for span in _joined(swept, kept)] + inner


def _level_holds(swept: Sweep, span: Span) -> bool:
    """Whether the readings scatter to both sides, as noise does and a burst does not."""
    away = swept.rest[span.start : span.stop] - swept.base[span.start : span.stop]
    return span.size < 1 or bool(abs(away.mean()) < 0.5 * np.abs(away).mean())


def _beside(change: Span, others: list[Span]) -> bool:
    """Whether other events near a change in noise are what made it."""
    near = [s for s in others if s.start < change.start + 60 and s.stop > change.start - 60]
    return any(len(span) > 1 for span in near)


def _stands_out(swept: Sweep, spike: Span, span: Span) -> bool:
    if len(span) <= LONGEST_BURST:
        return False
    away = np.abs(swept.rest[span.start : span.stop] - swept.near[span.start : span.stop])
    height = abs(swept.near[spike.start] - swept.base[spike.start])
    usual = max(np.quantile(away, 0.9), height)
    return bool(away[spike.start - span.start] > STANDS_OUT * usual) and spike.excess > 2


def _joined(swept: Sweep, spans: list[Span]) -> list[Span]:
    """Excursions that touch, or nearly do for their length, are one."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and _continues(swept, last := joined[-1], span):
            kind = max(last, span, key=len).kind
            joined[-1] = Span(kind, last.start, span.stop, max(last.excess, span.excess))
        else:
            joined.append(span)
    return joined


def _continues(swept: Sweep, last: Span, span: Span) -> bool:
    pause = min(max(TOUCHING, len(last), len(span)), LONGEST_PAUSE)
    if (
        span.start - last.stop > pause
        or swept.lanes.lane[last.start] != swept.lanes.lane[span.start]
    ):
        return False
    return all(
        each.kind in (SPIKE, UNUSUAL_STRETCH)
        or (
            each.kind == LEVEL_SHIFT
            and len(each) <= LONGEST_BURST
            and not (each.lasting or each.strayed)
        )
        for each in (last, span)
    )


def _named(swept: Sweep, span: Span) -> Span:
    if (
        span.kind in (STUCK, NOISE_CHANGE)
        or span.strayed
        or (span.kind == SPIKE and len(span) == 1)
    ):
        return span
    if len(span) <= LONGEST_SPIKE and not span.lasting:
        return replace(span, kind=SPIKE)
    lane = swept.lanes.lane[span.start]
    seasonal = swept.habits.season.period[lane] > 0
    first = max(int(swept.lanes.bounds[lane]), span.start - EDGE)
    if first == span.start:
        return replace(span, kind=UNTIMELY if seasonal else UNUSUAL_STRETCH)
    before, after = slice(first, span.start), slice(span.start, span.start + EDGE)
    jump, seen = (middle(line[after]) - middle(line[before]) for line in (swept.rest, swept.values))
    away = swept.rest[span.start : span.stop] - middle(swept.rest[before])
    height = middle(away)
    scatter = middle(np.abs(away - height)) - swept.habits.rough[lane]
    even = (
        scatter < EVEN * abs(height)
        and np.abs(away).max() < 2.5 * abs(height) + 3 * swept.habits.rough[lane]
    )
    # Where only the season moved, and the readings failed to follow, no level shifted.
    abrupt = (span.kind == LEVEL_SHIFT or abs(jump) > abs(height) / 2) and seen * jump > jump**2 / 2
    if abrupt and (even or span.lasting):
        return replace(span, kind=LEVEL_SHIFT)
    if len(span) <= LONGEST_BURST and not (even and seasonal) and not span.lasting:
        return replace(span, kind=SPIKE)
    return replace(span, kind=UNTIMELY if seasonal else UNUSUAL_STRETCH)
