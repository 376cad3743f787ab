"""One column followed through time: what is learnt of it, and its episodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....support.arrays import Bools, Floats, Ints, places_within
from ...stored import Stored
from . import runs
from .counters import resets_seen
from .habits import Habits
from .kinds import FIRST_READINGS, LEVEL_SHIFT, NOISE_CHANGE, STUCK, UNTIMELY, UNUSUAL_STRETCH, Span
from .lanes import Lanes
from .lasting import prolonged
from .learning import fit_habits
from .spans import spans_of
from .steps import LASTS, middle, sides
from .sweep import Sweep, sweep

NEIGHBOURS = 12  # on each side, averaged for an expected value; in a smooth series, one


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

    @classmethod
    def fit(cls, name: str, follows: Bools, lanes: Lanes, readings: Floats) -> "ColumnRule":
        read = _read(lanes, readings, np.isfinite(readings))
        limit = runs.stuck_limit(*read, idles := runs.idling(*read))
        sound = _read(lanes, readings, _sound(lanes, readings, limit, idles)[0])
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
        )

    def precision(self, lane: int) -> float:
        """About the noise of a series, in the user's units."""
        return float(self.habits.floor[lane] * self.habits.units.size[lane])

    def _sweep(self, lanes: Lanes, readings: Floats) -> tuple[Sweep, Ints | None, list[Span]]:
        """The sweep of the sound readings, their places if they are not all, and the stuck runs."""
        sound, stuck = _sound(lanes, readings, self.stuck_limit, self.idles)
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
        idle = stuck + runs.blanks(lanes, np.isnan(readings), self.blank_limit)
        if not moves and not idle:
            return [], oddness * novelty
        places = np.arange(len(lanes)) if places is None else places
        brief = [span for span in moves if not span.lasting]
        members = [places[span.start : span.stop] for span in brief]
        for span in idle:
            part = readings[span.start : span.stop]
            members.append(span.start + np.flatnonzero(np.isfinite(part) | (span.kind != STUCK)))
        starts = [span.start for span in idle]
        edges = places.searchsorted(starts)
        ends = _neighbours(swept, lanes.lane[starts], edges, edges, brief)
        ends = np.hstack([_levels_beside(swept, brief), ends])

        counts = np.array([len(each) for each in members], np.int64)
        along = (places_within(counts) + 1) / np.repeat(counts + 1, counts)
        levels = np.repeat(ends[0], counts) * (1 - along) + np.repeat(ends[1], counts) * along
        odd, mended = np.concatenate([places[:0], *members]), readings.astype(np.float64)
        mended[odd] = self._restored(lanes, odd, levels)
        for span in brief:
            if span.reset:
                mended[places[span.start]] = sound[span.start - 1]
        found = [(span, at, mended[at]) for span, at in zip(brief + idle, members, strict=True)]
        for span in (span for span in moves if span.lasting):
            at = np.arange(places[span.start], places[span.stop - 1] + 1)
            at = at[np.isfinite(mended[at])]
            if span.offset:
                instead = mended[at] - span.size * self.habits.units.size[lanes.lane[at[0]]]
            else:
                instead = self._restored(
                    lanes, at, _levels_in(swept, span, places.searchsorted(at))
                )
            found.append((span, at, instead))
        return [
            Episode(span, self.name, at, readings[at], instead, oddness[at], novelty[at])
            for span, at, instead in found
        ], oddness * novelty

    def band(self, lanes: Lanes, readings: Floats) -> Band:
        swept, places, _ = self._sweep(lanes, readings)
        lines = [swept.near, *swept.spike_limits()]
        if places is not None:
            lines = [_bridged(lanes, places, line) for line in lines]
        expected = self._restored(lanes, np.arange(len(lanes)), lines[0])
        below, above = (line * lanes.spread(self.habits.units.size) for line in lines[1:])
        return Band(expected, expected - below, expected + above)

    def _restored(self, lanes: Lanes, places: Ints, levels: Floats) -> Floats:
        """Levels with their season, in the user's units."""
        season = self.habits.season.at(lanes, places)
        levels = levels if season is None else levels + season
        return self.habits.units.restored(lanes, places, levels)


def _sound(
    lanes: Lanes, readings: Floats, limit: Floats, idles: Bools | None
) -> tuple[Bools, list[Span]]:
    """Which readings say anything of the series, and the stuck runs, which do not."""
    sound = np.isfinite(readings)
    stuck = runs.stuck(*_read(lanes, readings, sound), limit, idles)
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
            ends[:, at] = np.clip(
                swept.base[span.start], *swept.habits.levels[:, swept.lanes.lane[span.start]]
            )
        elif span.kind in (UNTIMELY, UNUSUAL_STRETCH):
            # It may rise gradually, so its nearest neighbours are already on their way.
            ends[:, at] = swept.base[[span.start, span.stop - 1]]
    return ends


def _neighbours(swept: Sweep, lane: Ints, starts: Ints, stops: Ints, odd: list[Span]) -> Floats:
    """The mean of the sound readings just before each start, and from each stop on."""
    habits, bounds = swept.habits, swept.lanes.bounds
    usual = habits.levels[:, lane].mean(axis=0)
    if not len(lane) or not len(swept.rest):
        return np.array([usual, usual], dtype=np.float64)
    sound = np.ones(len(swept.rest), np.bool_)
    for span in odd:
        sound[span.start : span.stop] = False
    away = np.arange(NEIGHBOURS)
    places = np.array([starts[:, None] - 1 - away, stops[:, None] + away])
    taken = (places >= bounds[lane, None]) & (places < bounds[lane + 1, None])
    places = np.clip(places, 0, len(sound) - 1)
    taken &= sound[places]
    # As many from each side, so that a trend cancels.
    most = np.where(habits.smooth[lane], 1, np.maximum(taken.sum(axis=2).min(axis=0), 1))
    taken &= np.cumsum(taken, axis=2) <= most[:, None]
    counts = taken.sum(axis=2)
    means = np.where(taken, swept.rest[places], 0).sum(axis=2, dtype=np.float64) / np.maximum(
        counts, 1
    )
    return np.asarray(np.where(counts > 0, means, np.where(counts[::-1] > 0, means[::-1], usual)))
