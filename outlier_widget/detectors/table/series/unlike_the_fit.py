"""Where a later batch is unlike the fitted series. Neighbours cannot show that all are wrong."""

from dataclasses import replace

import numpy as np

from ....support.arrays import Floats
from .kinds import FIRST_READINGS, LEVEL_SHIFT, NOISE_CHANGE, UNUSUAL_STRETCH, Span
from .measures import SPIKE_IN_NOISE, Measure, changes
from .steps import middle
from .sweep import Sweep

RANGES_PER_SPAN = 6  # how fast a series may go on: tenfold growth ends about this steep
LAG = 0.04  # of the fitted time, by which the widest median trails the end of a trend
WANDERED = 0.25  # of a limit: this much of the range of the fitted levels may be the same noise
WIDEST_RATIO = 50  # as a log; the limit of a series whose noise is never judged is far higher
SURE_LEVEL = 20  # readings, whose level is about as sure as a mean of 25
LEAST_ROUGH = 8  # readings, of which two spikes do not make most changes
#: Log odds against a noisy stretch: enough to trim its end, and enough to show that it is over.
CALMER, OVER = 4, 10


def far_levels(swept: Sweep) -> list[Span]:
    """Levels that the series could not have come to. The widest window finds, the readings end."""
    lanes, baseline = swept.lanes, swept.baseline
    low, high = baseline.levels
    # The level of many readings is surer than that of one.
    one, many = baseline.limit[[Measure.AWAY, Measure.AWAY_25]].max(axis=1)
    margins = np.array([one, np.where(baseline.depth >= 3, np.minimum(one, many), one)])
    one, many = margins - np.minimum((high - low) / 2, WANDERED * margins)
    if not (_outside(swept.base, lanes.spread(low - many), lanes.spread(high + many)) > 0).any():
        return []
    began, ended = map(lanes.spread, baseline.records.times)
    elapsed = np.maximum(_outside(lanes.at, began, ended), 0) / np.maximum(ended - began, 1e-300)
    # A curve may go on as a parabola does, and a random walk as far as the root of the time.
    walked = np.sqrt(elapsed) / 3 * lanes.spread(baseline.walks)
    ranges = RANGES_PER_SPAN * (LAG + np.maximum(elapsed * (1 + elapsed), walked))
    drift = ranges * lanes.spread(baseline.drift)
    wide, narrow, own = (
        _outside(level, lanes.spread(low), lanes.spread(high))
        for level in (swept.base, swept.near, swept.rest)
    )
    spans: list[Span] = []
    halfway = np.flatnonzero(2 * narrow > drift + lanes.spread(many))
    for run in lanes.clusters(halfway, FIRST_READINGS):
        first, last = lanes.around(run[0])
        first = max(first, run[0] - FIRST_READINGS, spans[-1].stop if spans else 0)
        if first > run[-1]:
            continue
        lane, line = lanes.lane[first], own[first : min(last, run[-1] + FIRST_READINGS)]
        enough = min(middle(narrow[run]) / 2, drift[run[0]] + one[lane])
        start, stop = (first + at for at in _best_run(np.clip(line - enough, -enough, enough)))
        allowed = drift[start:stop] + (many if stop - start >= SURE_LEVEL else one)[lane]
        noisier = max(middle(changes(swept.rest[start:stop])) - baseline.rough[lane], 0)
        allowed += baseline.chance[lane] * noisier / np.sqrt(stop - start)
        excess = min((wide[start:stop] / allowed).max(), middle(own[start:stop] / allowed))
        if excess > 1:
            spans.append(Span(LEVEL_SHIFT, int(start), int(stop), float(excess), strayed=True))
    return spans


def _best_run(gains: Floats) -> tuple[int, int]:
    lead = np.r_[0, np.cumsum(gains)]
    stop = int((lead - np.minimum.accumulate(lead))[1:].argmax()) + 1
    return int(lead[:stop].argmin()), stop


def _outside(values: Floats | float, low: Floats, high: Floats) -> Floats:
    return np.asarray(np.maximum(low - values, values - high))


def is_as_fitted(swept: Sweep, span: Span) -> bool:
    """Whether a span of a later batch left only neighbours that were themselves unlike the fit."""
    baseline, lane = swept.baseline, swept.lanes.lane[span.start]
    if span.strayed or swept.lanes.ends[0, lane] <= baseline.records.times[1, lane]:
        return False
    inside = span.inside
    if span.kind == NOISE_CHANGE:
        own = np.abs(np.diff(swept.rest[inside])).mean() + baseline.floor[lane]
        quieter = np.log((baseline.rough[lane] + baseline.floor[lane]) / own)
        return bool(span.size < 1 and quieter < baseline.limit[Measure.NOISE_25, 0, lane])
    level, base = (middle(line[inside]) for line in (swept.rest, swept.base))
    first, last = swept.lanes.around(span.start)
    # At a batch's edge, a curve that has grown steeper leaves the middle of the batch behind.
    at_edge = span.kind == UNUSUAL_STRETCH and (span.start == first or span.stop == last)
    if at_edge and abs(level - base) < baseline.drift[lane] / 2:
        return True
    own, around = (_outside(each, *baseline.levels[:, lane]) for each in (level, base))
    return bool(np.maximum(own, 0) < around / 2)


def rough_ends(swept: Sweep) -> list[Span]:
    """Noise that began before the batch, or so near its end that no step shows."""
    lanes, baseline, spans = swept.lanes, swept.baseline, list[Span]()
    later = (lanes.ends[0] > baseline.records.times[1]) & (lanes.counts >= LEAST_ROUGH)
    if not (later := later & (baseline.depth >= 3)).any():
        return []
    usual, sizes = baseline.rough + baseline.floor, changes(swept.rest)
    narrow, wide = np.minimum(baseline.limit[Measure.NOISE_25 :, 1], WIDEST_RATIO)
    ratio = np.exp(np.where(baseline.depth >= 4, (narrow + np.minimum(narrow, wide)) / 2, narrow))
    least = usual * ratio
    sizes[lanes.firsts] = 0
    for lane in np.flatnonzero(later & (lanes.total(sizes > lanes.spread(least)) > 1)).tolist():
        first, stop = lanes.bounds[lane : lane + 2].tolist()
        line, count = sizes[first + 1 : stop], stop - first - 1
        # The log odds that each change is noisy. One spike, however high, has two votes.
        odds = (line / usual[lane]) ** 2 / 2 - np.log(2 * ratio[lane])
        odds = np.minimum(odds, CALMER)
        tail, head = _noisy_start(odds[::-1])
        for start, end in {_noisy_start(odds), (count - head, count - tail)}:
            inside = line[start:end]
            if len(inside) < LEAST_ROUGH - 1:
                continue
            size = np.minimum(inside, SPIKE_IN_NOISE * middle(inside) / 2).mean()
            if (excess := (size + baseline.floor[lane]) / least[lane]) > 1:
                span = Span(NOISE_CHANGE, first + start + (start > 0), first + end + 1, excess)
                spans.append(replace(span, strayed=True, size=inside.mean() / usual[lane]))
    return sorted(spans, key=len, reverse=True)


def _noisy_start(odds: Floats) -> tuple[int, int]:
    """The noisy stretch at the start of some changes. A few calm ones at an end show no return."""
    lead = np.r_[0, np.cumsum(odds)]
    lost = np.maximum.accumulate(lead) - lead
    over = np.flatnonzero(lost >= OVER)
    stop = int(lead[: over[0] if len(over) else None].argmax())
    if not len(over) and lost[-1] < CALMER:
        stop = len(odds)
    start = int(lead[: stop + 1].argmin())
    return start * int(lead[start] < -CALMER), stop
