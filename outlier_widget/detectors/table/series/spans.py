"""From all that one column's tests found to spans that do not overlap, each of its true kind."""

from dataclasses import replace

import numpy as np

from ....support.arrays import Ints
from .counters import with_resets
from .excursions import spikes, stretches
from .kinds import LEVEL_SHIFT, NOISE_CHANGE, SPIKE, UNTIMELY, UNUSUAL_STRETCH, Span
from .measures import changes
from .steps import changes_of, is_leap, middle, sides
from .sweep import Sweep
from .unlike_the_fit import far_levels, is_as_fitted, rough_ends

LONGEST_SPIKE = 4  # readings
LONGEST_BURST = 12  # readings: a peaked excursion up to this long is still a spike
TOUCHING = 2  # readings between two spans that are one event
LONGEST_PAUSE = 25  # readings between two stretches that are one event
PAUSES = 2  # times the longer of two stretches
STANDS_OUT = 3  # times the rest of an episode: a spike so far out is an event of its own
REST_SHARE, CLEAR_SPIKE = 0.9, 2  # the quantile that is its rest, and the least excess of the spike
EVEN = 0.35  # of its height: the most that a level may vary
PEAKED = 2.5  # times its height: a stretch that reaches so far is no level
BEYOND_A_FRONT = 1.25  # times its limit: a series that wanders has its abrupt turns
CYCLE_LEFT = 0.8  # readings so much calmer than their errors have only lost their cycle
EDGE = 3  # readings on each side that show whether a span began abruptly


def spans_of(swept: Sweep, resets: Ints) -> list[Span]:
    """Where two tests speak of the same readings, the one that says more is kept."""
    shifts, noises = (changes_of(swept, kind) for kind in (LEVEL_SHIFT, NOISE_CHANGE))
    far, rough = far_levels(swept), rough_ends(swept)
    loud = [span for span in noises + rough if span.size > 1]
    shifts = [span for span in shifts if not any(_drowns(swept, each, span) for each in loud)]
    long = [span for span in shifts if span.lasting or _is_long_shift(span)]
    brief = [span for span in shifts if not span.lasting and not _is_long_shift(span)]
    passing, lasting = ([s for s in noises if s.lasting is each] for each in (False, True))
    ordered = far + long + passing + rough + stretches(swept) + brief + lasting
    ordered = [span for span in ordered if not is_as_fitted(swept, span)]
    lone = [span for span in spikes(swept) if not is_as_fitted(swept, span)]
    kept: list[Span] = []
    owner = np.full(len(swept.lanes) if ordered else 0, -1, np.int32)
    for span in ordered:
        first, last = swept.lanes.around(span.start)
        slack = TOUCHING if span.lasting else 0
        others = owner[max(span.start - slack, first) : min(span.stop + slack, last)]
        if (at := int(others.max())) < 0:
            owner[span.inside] = len(kept)
            kept.append(span)
        else:
            kept[at].excess = max(kept[at].excess, span.excess)
    inner = []
    for span in lone:
        if not ordered or (at := owner[span.start]) < 0:
            kept.append(span)
        elif _stands_out(swept, span, kept[at]):
            inner.append(span)
        else:
            kept[at].excess = max(kept[at].excess, span.excess)
    named = [_named(swept, span) for span in _joined(swept, kept)]
    named = [span for span in named if not _is_on_its_way(swept, span)]
    for span in named:
        alone = swept.baseline.glitches[swept.lanes.lane[span.start]]
        span.frequent = span.kind == SPIKE and len(span) <= LONGEST_SPIKE and span.excess < alone
    found = with_resets(swept.lanes, swept.readings, resets, named + inner) if kept else []
    return [span for span in found if not _is_across_a_gap(swept, span)]


def _drowns(swept: Sweep, noise: Span, shift: Span) -> bool:
    """Whether a shift is no more than the chance of a noisy stretch."""
    stop = swept.lanes.around(noise.start)[1] if noise.lasting else noise.stop
    if not (noise.start - TOUCHING <= shift.start <= stop and shift.excess < noise.size):
        return False
    before, after = sides(swept, shift.start, shift.start, LONGEST_PAUSE)
    if not len(before):
        return True
    rough = max(changes(side).mean() for side in (before, after))
    return bool(abs(middle(after) - middle(before)) < STANDS_OUT * rough)


def _is_across_a_gap(swept: Sweep, span: Span) -> bool:
    """Readings are no neighbours if the series had the time to move that far between them."""
    lanes, baseline, lane = swept.lanes, swept.baseline, swept.lanes.lane[span.start]
    first, stop = lanes.around(span.start)
    if span.strayed:
        return False
    if len(span) <= LONGEST_SPIKE and baseline.moves[lane]:
        beside = [lanes.gaps[at] for at in (span.start, span.stop) if first < at < stop]
        if min(beside, default=0) > max(span.excess, TOUCHING) * lanes.step[lane]:
            return True
    if len(span) == 1 and span.excess > STANDS_OUT:
        return False
    gaps = lanes.gaps[max(span.start - TOUCHING, first) : min(span.stop + TOUCHING + 1, stop)]
    return bool(gaps.max() > baseline.count[lane] * lanes.step[lane])


def _is_on_its_way(swept: Sweep, span: Span) -> bool:
    """Whether a series that is on the move anyway only turned, or gathered pace."""
    lane = swept.lanes.lane[span.start]
    if span.kind == LEVEL_SHIFT and swept.baseline.smooth[lane] and not span.strayed:
        return span.excess < BEYOND_A_FRONT and not is_leap(swept, span.start)
    if span.kind != SPIKE or not swept.baseline.moves[lane]:
        return False
    inside = swept.rest[span.inside]
    errors = inside - swept.near[span.inside]
    peak = int(np.abs(errors).argmax())
    around = [side for side in sides(swept, span.start, span.stop, 2) if len(side)]
    guesses = [side[0] for side in around]
    if len(around) == 1:  # at a series' end, which must leave its course in one leap
        guesses.append(around[0][0] + len(span) * (around[0][0] - around[0][-1]))
        if np.abs(np.diff(inside)).sum() > abs(inside[peak] - guesses[0]) / 2:
            return True
    return any((inside[peak] - guess) * errors[peak] < errors[peak] ** 2 / 2 for guess in guesses)


def _stands_out(swept: Sweep, spike: Span, span: Span) -> bool:
    if len(span) <= LONGEST_BURST:
        return False
    away = np.abs(swept.rest[span.inside] - swept.near[span.inside])
    height = abs(swept.near[spike.start] - swept.base[spike.start])
    usual = max(np.quantile(away, REST_SHARE), height)
    return bool(away[spike.start - span.start] > STANDS_OUT * usual) and spike.excess > CLEAR_SPIKE


def _is_long_shift(span: Span) -> bool:
    return span.kind == LEVEL_SHIFT and not span.lasting and len(span) > LONGEST_BURST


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
    both = last, span
    if any(each.kind == NOISE_CHANGE or each.lasting or each.strayed for each in both):
        return False
    lengths = sorted(len(each) for each in both)
    # A shift has sharp ends, and a lone spike has no length to bridge a pause with.
    sharp = lengths[0] == 1 or any(map(_is_long_shift, both))
    pause = min(max(TOUCHING, lengths[0] if sharp else PAUSES * lengths[1]), LONGEST_PAUSE)
    lane = swept.lanes.lane
    return span.start - last.stop <= pause and bool(lane[last.start] == lane[span.start])


def _named(swept: Sweep, span: Span) -> Span:
    if span.kind == NOISE_CHANGE and span.size > 1 and not (span.lasting or span.strayed):
        lines = swept.values, swept.rest
        seen, left = (changes(line[span.inside]).sum() for line in lines)
        if seen < CYCLE_LEFT * left:
            return replace(span, kind=UNTIMELY)
    if span.kind == NOISE_CHANGE or span.strayed:
        return span
    if len(span) <= LONGEST_SPIKE and not span.lasting:
        return replace(span, kind=SPIKE)
    lane = swept.lanes.lane[span.start]
    seasonal = swept.baseline.season.period[lane] > 0
    before, after = sides(swept, span.start, span.stop, EDGE)
    if not len(before):
        return replace(span, kind=UNTIMELY if seasonal else UNUSUAL_STRETCH)
    inside, rough = swept.rest[span.inside], swept.baseline.rough[lane]
    jump = middle(inside[:EDGE]) - middle(before)
    if span.lasting:
        unmoved = _only_season_moved(swept, span, jump)
        return replace(span, kind=UNTIMELY, lasting=False) if unmoved else span
    ends = middle(before), middle(after if len(after) else before)
    away = inside - np.linspace(*ends, len(inside))
    height = middle(away)
    even = middle(np.abs(away - height)) - rough < EVEN * abs(height)
    # A wrong value or two within a long level are spikes of their own.
    even &= np.sort(np.abs(away))[-1 - len(away) // LONGEST_PAUSE] < PEAKED * (abs(height) + rough)
    abrupt = span.kind == LEVEL_SHIFT or abs(jump) > max(abs(height) / 2, 2 * rough)
    if abrupt and even and not _only_season_moved(swept, span, jump):
        return replace(span, kind=LEVEL_SHIFT)
    if len(span) <= LONGEST_BURST and not (even and seasonal):
        return replace(span, kind=SPIKE)
    return replace(span, kind=UNTIMELY if seasonal else UNUSUAL_STRETCH)


def _only_season_moved(swept: Sweep, span: Span, jump: float) -> bool:
    """Where the readings failed to follow their season's leap, no level shifted."""
    near = slice(max(span.start - EDGE, 0), span.start + EDGE)
    lines = swept.values[near], swept.values[near] - swept.rest[near]
    # A steep but smooth cycle has no leap.
    seen, season = ((rises - middle(rises)) * np.sign(jump) for rises in map(np.diff, lines))
    return bool(seen.max() < abs(jump) / 2 < -season.min())
