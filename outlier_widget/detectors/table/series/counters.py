"""Running totals, which only rise until they are reset."""

import numpy as np

from ....support.arrays import Floats, Ints
from .kinds import LEVEL_SHIFT, Span
from .layout import Lanes

MOST_FALLS = 0.05  # per rise; a total that restarts daily and is read hourly has fewer
RESTART = 0.25  # of the reading before, at most, is left after a reset
ROUTINE = 3  # so many resets are how a counter works
NO_COUNTER = -1


@np.errstate(invalid="ignore")
def _falls(lanes: Lanes, readings: Floats) -> tuple[Ints, Ints]:
    """The places below the one before, and the resets among them: one wrong reading is none."""
    falls = np.flatnonzero(readings[1:] < readings[:-1]) + 1
    falls = falls[lanes.lane[falls] == lanes.lane[falls - 1]]
    first, stop = lanes.bounds[lanes.lane[falls]], lanes.bounds[lanes.lane[falls] + 1]
    before, after = (
        readings[np.maximum(falls - 2, first)],
        readings[np.minimum(falls + 1, stop - 1)],
    )
    low = (readings[falls] >= 0) & (readings[falls] <= RESTART * readings[falls - 1])
    return falls, falls[low & (readings[falls] < before) & (after < before)]


def resets_seen(lanes: Lanes, readings: Floats) -> Ints:
    """How often each series was reset, or `NO_COUNTER`."""
    seen = np.full(len(lanes.counts), NO_COUNTER)
    rises, falls = (
        lanes.total(np.r_[False, how(readings[1:], readings[:-1])][: len(readings)])
        for how in (np.greater, np.less)
    )
    # One fall may be that from the series before.
    if (counts := (falls <= MOST_FALLS * rises + 1) & (rises >= 1 / MOST_FALLS)).any():
        resets = np.bincount(lanes.lane[_falls(lanes, readings)[1]], minlength=len(seen))
        seen[counts] = resets[counts]
    return seen


def with_resets(lanes: Lanes, readings: Floats, seen: Ints, spans: list[Span]) -> list[Span]:
    """`spans`, less those that a counter's resets caused. A reset that is rare is one itself."""
    if (seen == NO_COUNTER).all():
        return spans
    falls, resets = _falls(lanes, readings)
    resets = resets[seen[lanes.lane[resets]] != NO_COUNTER]
    restarting, others = set(lanes.lane[resets].tolist()), np.setdiff1d(falls, resets)

    def stands(span: Span) -> bool:
        # Its level is a saw's edge, so only a fall that is no reset, or a leap that stays, is odd.
        falls_within = np.ptp(others.searchsorted([span.start, span.stop + 1])) > 0
        leaps = span.lasting and readings[span.start] > readings[span.start - 1]
        has_reset = np.ptp(resets.searchsorted([span.start, span.stop])) > 0
        return not has_reset and bool(falls_within or (leaps and span.kind == LEVEL_SHIFT))

    kept = [span for span in spans if lanes.lane[span.start] not in restarting or stands(span)]
    rare = resets[seen[lanes.lane[resets]] < ROUTINE].tolist()
    return kept + [Span(LEVEL_SHIFT, place, place + 1, 1.0, reset=True) for place in rare]
