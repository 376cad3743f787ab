"""One column followed through time: what is learnt of it, and its episodes."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from . import runs
from .baseline import Baseline
from .counters import resets_seen
from .expected_values import mended
from .kinds import FIRST_READINGS, NO_READINGS, STUCK, Span, uncovered
from .lasting import prolonged
from .layout import Lanes
from .learning import fit_baseline
from .spans import spans_of
from .sweep import Sweep, sweep


class Band(NamedTuple):
    """What neighbours and season give for each reading, and the bounds of a spike."""

    expected: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Episode:
    """`places` are on the table's lanes, and each later array has a value for each."""

    span: Span
    column: str
    places: Ints
    values: Floats
    expected: Floats
    oddness: Floats
    novelty: Floats | float = 1.0

    @property
    def shown(self) -> slice:
        """The readings that show it: of a lasting change, those beside the step."""
        if self.span.opening:
            return slice(-FIRST_READINGS, None)
        return slice(FIRST_READINGS if self.span.lasting else None)


@dataclass(frozen=True)
class ColumnRule:
    """It `follows` some series, and `governs` those that nothing else need judge.

    The limits are lengths of runs. A series that `idles` is off, and not stuck, while it reads 0.
    """

    name: str
    follows: Bools
    governs: Bools
    baseline: Baseline = field(metadata={"key": "habits"})
    resets: Ints
    stuck_limit: Floats
    blank_limit: Floats
    idles: Bools | None = None
    never_repeats: Bools | None = None
    never_blank: Bools | None = None

    @classmethod
    def fit(cls, name: str, follows: Bools, lanes: Lanes, readings: Floats) -> "ColumnRule":
        read, values = lanes.read(readings, np.isfinite(readings))
        flat = runs.flat_runs(read, values, idles := runs.idling(read, values))
        limit, empty = runs.stuck_limit(flat), runs.blank_runs(lanes, blank := np.isnan(readings))
        sound = read.read(values, uncovered(flat.too_long(STUCK, limit, None), len(values)))
        stuck, outage = np.where(
            follows, [limit, runs.blank_limit(empty, lanes.count(blank))], np.inf
        )
        learnt = fit_baseline(*sound), resets_seen(*sound)
        return cls(
            name, follows, follows, *learnt, stuck, outage, idles, flat.never(), empty.never()
        )

    def precision(self, lane: int) -> float:
        """About the noise of a series, in the user's units."""
        return float(self.baseline.floor[lane] * self.baseline.units.size[lane])

    def _sweep(self, lanes: Lanes, readings: Floats) -> tuple[Sweep, Bools, list[Span]]:
        """The sweep of the sound readings, which those are, and the stuck runs, which are not."""
        flat = runs.flat_runs(*lanes.read(readings, sound := np.isfinite(readings)), self.idles)
        stuck = flat.too_long(STUCK, self.stuck_limit, self.never_repeats)
        places = np.flatnonzero(sound if stuck else [])
        for span in stuck:
            span.start, span.stop = int(places[span.start]), int(places[span.stop - 1]) + 1
            sound[span.inside] = False
        if not self.follows.all():
            sound &= lanes.spread(self.follows)
        return sweep(*lanes.read(readings, sound), self.baseline), sound, stuck

    def judge(self, lanes: Lanes, readings: Floats) -> tuple[list[Episode], Floats]:
        """The episodes, and each place's oddness."""
        swept, sound, stuck = self._sweep(lanes, readings)
        oddness, novelty = swept.oddness, self.baseline.records.novelty_at(lanes)
        if len(oddness) < len(lanes):
            oddness = np.zeros(len(lanes), np.float32)
            oddness[sound] = swept.oddness
        moves = spans_of(swept, self.resets)
        _weigh(swept, moves)
        moves = prolonged(swept, moves)
        empty = runs.blank_runs(lanes, np.isnan(readings))
        idle = stuck + empty.too_long(NO_READINGS, self.blank_limit, self.never_blank)
        found = mended(swept, lanes, readings, sound, moves, idle) if moves or idle else ()
        return [
            Episode(span, self.name, at, readings[at], instead, oddness[at], novelty[at])
            for span, at, instead in found
        ], oddness * novelty

    def band(self, lanes: Lanes, readings: Floats) -> Band:
        swept, sound, _ = self._sweep(lanes, readings)
        lines = [swept.near, *swept.spike_limits()]
        if not sound.all():
            lines = [_bridged(lanes, np.flatnonzero(sound), line) for line in lines]
        expected = self.baseline.restored(lanes, np.arange(len(lanes)), lines[0])
        below, above = (line * lanes.spread(self.baseline.units.size) for line in lines[1:])
        return Band(expected, expected - below, expected + above)


def _bridged(lanes: Lanes, places: Ints, line: Floats) -> Floats:
    """Values at `places`, carried to the places between; NaN in a series that has none."""
    if not len(places):
        return np.full(len(lanes), np.nan)
    cuts = places.searchsorted(lanes.bounds)
    first, last = places[np.minimum(cuts[:-1], len(places) - 1)], places[cuts[1:] - 1]
    at = np.clip(np.arange(len(lanes)), lanes.spread(first), lanes.spread(last))
    return np.where(lanes.spread(np.diff(cuts) > 0), np.interp(at, places, line), np.nan)


def _weigh(swept: Sweep, spans: list[Span]) -> None:
    if spans:
        places = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        news = swept.baseline.records.news(swept.lanes, places, swept.rest)
        starts = np.cumsum([0, *map(len, spans[:-1])])
        for span, most in zip(spans, np.maximum.reduceat(news, starts).tolist(), strict=True):
            span.news = most
