"""What each reading of an episode should have been."""

from collections.abc import Iterator

import numpy as np

from ....support.arrays import Bools, Floats, Ints, places_within
from .kinds import LEVEL_SHIFT, NOISE_CHANGE, STUCK, Span, uncovered
from .layout import Lanes
from .steps import LASTS, middle, sides
from .sweep import Sweep

NEIGHBOURS = 12  # on each side, averaged for an expected value; in a smooth series, one


def mended(
    swept: Sweep, lanes: Lanes, readings: Floats, read: Bools, moves: list[Span], idle: list[Span]
) -> Iterator[tuple[Span, Ints, Floats]]:
    """Each span, its places on `lanes`, and the values expected there.

    `moves` are of the `read` places, which were swept. The `idle` runs are of all places.
    """
    baseline, brief = swept.baseline, [span for span in moves if not span.lasting]
    sound = np.flatnonzero(read)
    members = [sound[span.inside] for span in brief]
    for span in idle:
        part = readings[span.inside]
        members.append(span.start + np.flatnonzero(np.isfinite(part) | (span.kind != STUCK)))
    starts = [span.start for span in idle]
    edges = sound.searchsorted(starts)
    beside_idle = _neighbours(swept, lanes.lane[starts], edges, edges, brief)
    first, last = np.hstack([_levels_beside(swept, brief), beside_idle])

    counts = np.array([len(each) for each in members], np.int64)
    along = (places_within(counts) + 1) / np.repeat(counts + 1, counts)
    levels = np.repeat(first, counts) * (1 - along) + np.repeat(last, counts) * along
    odd, values = np.concatenate([sound[:0], *members]), readings.astype(np.float64)
    values[odd] = baseline.restored(lanes, odd, levels)
    for span, at in zip(brief + idle, members, strict=True):
        if span.reset:
            values[at] = readings[sound[span.start - 1]]
        yield span, at, values[at]

    for span in (span for span in moves if span.lasting):
        at = np.arange(sound[span.start], sound[span.stop - 1] + 1)
        at = at[np.isfinite(values[at])]
        if span.offset:
            yield span, at, values[at] - span.size * baseline.units.size[lanes.lane[at[0]]]
        else:
            levels = _levels_in(swept, span, sound.searchsorted(at))
            yield span, at, baseline.restored(lanes, at, levels)


def _levels_in(swept: Sweep, span: Span, places: Ints) -> Floats:
    """Had a lasting change not come."""
    if span.kind == NOISE_CHANGE:
        return np.asarray(swept.near[places])
    sound = sides(swept, span.start, span.stop, LASTS)[span.opening]
    return np.full(len(places), middle(sound))


def _levels_beside(swept: Sweep, spans: list[Span]) -> Floats:
    """The level that each span should have had at its start, and at its end."""
    starts = np.array([span.start for span in spans], dtype=np.int64)
    stops = np.array([span.stop for span in spans], dtype=np.int64)
    ends = _neighbours(swept, swept.lanes.lane[starts], starts, stops, spans)
    for at, span in enumerate(spans):
        if span.strayed and span.kind == LEVEL_SHIFT:
            fitted = swept.baseline.levels[:, swept.lanes.lane[span.start]]
            ends[:, at] = np.clip(swept.base[span.start], *fitted)
    return ends


def _neighbours(swept: Sweep, lane: Ints, starts: Ints, stops: Ints, odd: list[Span]) -> Floats:
    """The mean of the sound readings just before each start, and from each stop on."""
    baseline, bounds = swept.baseline, swept.lanes.bounds
    usual = baseline.levels[:, lane].mean(axis=0)
    if not len(lane) or not len(swept.rest):
        return np.array([usual, usual], dtype=np.float64)
    sound, away = uncovered(odd, len(swept.rest)), np.arange(NEIGHBOURS)
    places = np.array([starts[:, None] - 1 - away, stops[:, None] + away])
    taken = (places >= bounds[lane, None]) & (places < bounds[lane + 1, None])
    places = np.clip(places, 0, len(sound) - 1)
    taken &= sound[places]
    taken &= (np.cumsum(taken, axis=2) == 1) | ~baseline.smooth[lane, None]
    counts = taken.sum(axis=2)
    means = swept.rest[places].sum(axis=2, dtype=np.float64, where=taken) / np.maximum(counts, 1)
    return np.asarray(np.where(counts > 0, means, np.where(counts[::-1] > 0, means[::-1], usual)))
