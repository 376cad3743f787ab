"""Where a later batch is unlike the fitted series. Neighbours cannot show that all are wrong."""

from dataclasses import replace

import numpy as np

from ....support.arrays import Bools, Ints
from .excursions import extent
from .kinds import FIRST_READINGS, LEVEL_SHIFT, NOISE_CHANGE, Span
from .lanes import Lanes
from .measures import Measure, changes
from .steps import middle
from .sweep import Sweep

RANGES_PER_SPAN = 2  # how fast a series may go on as it did while it was fitted
WIDEST_RATIO = 50  # as a log; the limit of a series whose noise is never judged is far higher


def strayings(swept: Sweep) -> list[Span]:
    return [*_far_levels(swept), *_rough_ends(swept)]


def _runs(lanes: Lanes, chosen: Bools) -> tuple[Ints, Ints]:
    places = np.flatnonzero(chosen)
    fresh = (np.diff(places, prepend=-2) > 1) | (np.diff(lanes.lane[places], prepend=-1) != 0)
    return places[fresh], places[np.roll(fresh, -1)] + 1


def _far_levels(swept: Sweep) -> list[Span]:
    """Levels that the series could not have come to. The widest window finds, a narrow one ends."""
    lanes, habits = swept.lanes, swept.habits
    low, high = habits.levels
    margin = habits.limit[Measure.AWAY].max(axis=0)
    far = (swept.base < lanes.spread(low - margin)) | (swept.base > lanes.spread(high + margin))
    if not far.any():
        return []
    began, ended = map(lanes.spread, habits.records.times)
    elapsed = np.maximum(np.maximum(began - lanes.at, lanes.at - ended), 0)
    elapsed /= np.maximum(ended - began, 1e-300)
    # A random walk goes as far as the root of the time.
    elapsed = np.maximum(elapsed, np.sqrt(elapsed) * lanes.spread(habits.walks))
    allowed = lanes.spread(margin) + RANGES_PER_SPAN * lanes.spread(habits.drift) * elapsed
    wide, narrow = (
        np.maximum(lanes.spread(low) - level, level - lanes.spread(high)) / allowed
        for level in (swept.base, swept.near)
    )
    return [
        Span(LEVEL_SHIFT, start, stop, worst, strayed=True)
        for start, stop in np.transpose(_runs(lanes, narrow > 1 / 2)).tolist()
        if (worst := float(wide[start:stop].max())) > 1
    ]


def _rough_ends(swept: Sweep) -> list[Span]:
    """Noise that began before the batch, or so near its end that no step shows."""
    lanes, habits, spans = swept.lanes, swept.habits, list[Span]()
    later = (lanes.ends[0] > habits.records.times[1]) & (lanes.counts >= FIRST_READINGS)
    if not later.any():
        return []
    usual, sizes = habits.rough + habits.floor, changes(swept.rest)
    narrow, wide = np.minimum(habits.limit[Measure.NOISE_25 :, 1], WIDEST_RATIO)
    least = usual * np.exp((narrow + np.minimum(narrow, wide)) / 2)
    sizes[lanes.firsts] = 0
    for lane in np.flatnonzero(later & (lanes.total(sizes > lanes.spread(least)) > 1)).tolist():
        first, stop = lanes.bounds[lane : lane + 2].tolist()
        # One spike, however high, has two votes.
        votes = np.where(sizes[first + 1 : stop] > np.sqrt(usual[lane] * least[lane]), 1, -1)
        for start, end in sorted({extent(votes, 0), extent(votes, len(votes) - 1)}):
            inside = sizes[first + 1 + start : first + 1 + end]
            if len(inside) >= FIRST_READINGS - 1 and (excess := middle(inside) / least[lane]) > 1:
                span = Span(NOISE_CHANGE, first + start + (start > 0), first + end + 1, excess)
                spans.append(replace(span, strayed=True, size=inside.mean() / usual[lane]))
    return spans
