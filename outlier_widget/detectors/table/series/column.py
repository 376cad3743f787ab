"""One column followed through time: what is learnt of it, and its episodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from ...stored import Stored
from . import runs
from .counters import resets_seen
from .habits import Habits
from .kinds import FIRST_READINGS, Span
from .lanes import Lanes
from .lasting import prolonged
from .learning import fit_habits
from .mending import mended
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
class ColumnRule(Stored):
    """It `follows` some series, and `governs` those that nothing else need judge.

    The limits are lengths of runs. A series that `idles` is off, and not stuck, while it reads 0.
    """

    name: str
    follows: Bools
    governs: Bools
    habits: Habits
    resets: Ints
    stuck_limit: Floats
    blank_limit: Floats
    idles: Bools | None = None
    never_repeats: Bools | None = None
    never_blank: Bools | None = None

    @classmethod
    def fit(cls, name: str, follows: Bools, lanes: Lanes, readings: Floats) -> "ColumnRule":
        read = _read(lanes, readings, np.isfinite(readings))
        limit = runs.stuck_limit(*read, idles := runs.idling(*read))
        sound = _read(lanes, readings, _sound(lanes, readings, limit, idles, None)[0])
        blank = runs.blank_limit(lanes, np.isnan(readings))
        limits = np.where(follows, [limit, blank], np.inf)
        return cls(
            name,
            follows,
            follows,
            fit_habits(*sound),
            resets_seen(*sound),
            limits[0],
            limits[1],
            idles,
            runs.never(read[0], read[1][1:] == read[1][:-1]),
            runs.never(lanes, np.isnan(readings[1:]) & np.isnan(readings[:-1])),
        )

    def precision(self, lane: int) -> float:
        """About the noise of a series, in the user's units."""
        return float(self.habits.floor[lane] * self.habits.units.size[lane])

    def _sweep(self, lanes: Lanes, readings: Floats) -> tuple[Sweep, Ints | None, list[Span]]:
        """The sweep of the sound readings, their places if they are not all, and the stuck runs."""
        sound, stuck = _sound(lanes, readings, self.stuck_limit, self.idles, self.never_repeats)
        if not self.follows.all():
            sound &= lanes.spread(self.follows)
        read, values = _read(lanes, readings, sound)
        places = None if read is lanes else np.flatnonzero(sound)
        return sweep(read, values, self.habits), places, stuck

    def judge(self, lanes: Lanes, readings: Floats) -> tuple[list[Episode], Floats]:
        """The episodes, and each place's oddness."""
        swept, places, stuck = self._sweep(lanes, readings)
        sound, oddness = readings, swept.oddness
        if places is not None:
            sound, oddness = readings[places], np.zeros(len(lanes), np.float32)
            oddness[places] = swept.oddness
        novelty = self.habits.records.novelty_at(lanes)
        moves = spans_of(swept, sound, self.resets)
        _weigh(swept, moves)
        moves = prolonged(swept, moves)
        idle = stuck + runs.blanks(lanes, np.isnan(readings), self.blank_limit, self.never_blank)
        if not moves and not idle:
            return [], oddness * novelty
        places = np.arange(len(lanes)) if places is None else places
        found = mended(swept, lanes, readings, places, moves, idle)
        return [
            Episode(span, self.name, at, readings[at], instead, oddness[at], novelty[at])
            for span, at, instead in found
        ], oddness * novelty

    def band(self, lanes: Lanes, readings: Floats) -> Band:
        swept, places, _ = self._sweep(lanes, readings)
        lines = [swept.near, *swept.spike_limits()]
        if places is not None:
            lines = [_bridged(lanes, places, line) for line in lines]
        expected = self.habits.restored(lanes, np.arange(len(lanes)), lines[0])
        below, above = (line * lanes.spread(self.habits.units.size) for line in lines[1:])
        return Band(expected, expected - below, expected + above)


def _sound(
    lanes: Lanes, readings: Floats, limit: Floats, idles: Bools | None, never: Bools | None
) -> tuple[Bools, list[Span]]:
    """Which readings say anything of the series, and the stuck runs, which do not."""
    sound = np.isfinite(readings)
    stuck = runs.stuck(*_read(lanes, readings, sound), limit, idles, never)
    places = np.flatnonzero(sound if stuck else [])
    for span in stuck:
        span.start, span.stop = int(places[span.start]), int(places[span.stop - 1]) + 1
        sound[span.start : span.stop] = False
    return sound, stuck


def _read(lanes: Lanes, readings: Floats, usable: Bools) -> tuple[Lanes, Floats]:
    read = lanes.only(usable)
    return read, readings if read is lanes else readings[usable]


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
        news = swept.habits.records.news(swept.lanes, places, swept.rest)
        starts = np.cumsum([0, *map(len, spans[:-1])])
        for span, most in zip(spans, np.maximum.reduceat(news, starts).tolist(), strict=True):
            span.news = most
