"""Runs that are too long: of one value, of missing cells, and of time with no rows at all."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints
from .kinds import Span
from .layout import Lanes, quantiles_by
from .periods import HOUR, WEEK

RECURS = 5  # what happens this many times in a series is usual for it
READINGS_PER_RECURRENCE = 2000  # in a long series it must happen more often,
MOST_WEEKS, LEAST_BETWEEN = 0.7, 20  # or with dates in most weeks, if they hold so many readings
TIMES_USUAL = 2.5
LEAST_RUN = 6  # readings, or usual steps
LEAST_CUT_RUN = 3  # at the edge of a batch, of a series that never had a run of 2
ODDS = 1000  # against a run of equal readings by chance, in a whole series
OFTEN_FLAT = 0.5  # the share of readings that repeat the one before
LEAST_RESTS, IDLE_SHARE = 3, 0.1  # runs of 0, and their share of the readings: a machine is off
SHORT = 50  # readings, too few to show how often a series repeats itself
UNEVEN = 10  # times the spread of a series' steps: beyond what random arrivals leave


@dataclass(frozen=True)
class Runs:
    """Runs of two or more places: where each starts, and how long it is."""

    lanes: Lanes
    starts: Ints
    lengths: Floats

    @classmethod
    def of(cls, lanes: Lanes, linked: Bools) -> "Runs":
        """`linked` says of each place but the last whether it is in one run with the next."""
        padded = np.r_[False, linked, False]
        padded[lanes.firsts] = False
        edges = np.flatnonzero(padded[1:] != padded[:-1])
        return cls(lanes, edges[::2], edges[1::2] + 1 - edges[::2])

    @property
    def lane(self) -> Ints:
        return np.asarray(self.lanes.lane[self.starts])

    def only(self, kept: Bools) -> "Runs":
        return Runs(self.lanes, self.starts[kept], self.lengths[kept])

    def total(self, weights: Floats | None = None) -> Floats:
        return np.bincount(self.lane, weights, len(self.lanes.counts))

    def longest(self, nth: Ints | int = 1) -> Floats:
        """The length of each series' `nth` longest; 0 where it has fewer."""
        sizes = self.total()
        share = np.clip((sizes - nth) / np.maximum(sizes - 1, 1), 0, 1)
        found = quantiles_by(self.lane, self.lengths, sizes, share)[0]
        return np.where(sizes >= nth, found.astype(np.float32), 0)

    def beyond_usual(self) -> Floats:
        """The length from which a run is more than its series' habit."""
        lanes = self.lanes
        nth = lanes.counts // READINGS_PER_RECURRENCE
        if lanes.dated:
            weeks = (lanes.ends[1] - lanes.ends[0]) / WEEK
            nth = np.minimum(MOST_WEEKS * weeks, lanes.counts // LEAST_BETWEEN).astype(np.int64)
        return TIMES_USUAL * self.longest(np.maximum(nth, RECURS))

    def never(self) -> Bools:
        """Whether each series is long enough to show that it has none."""
        return np.asarray((self.total() == 0) & (self.lanes.counts >= SHORT))

    def too_long(self, kind: str, limit: Floats, never: Bools | None) -> list[Span]:
        """In a series that `never` had such a run, one that a batch's edge may have cut counts."""
        starts, stops, lane = self.starts, self.starts + self.lengths, self.lane
        limit = limit[lane]
        if never is not None:
            cut = (starts == self.lanes.bounds[lane]) | (stops == self.lanes.bounds[lane + 1])
            limit = np.where(cut & never[lane] & np.isfinite(limit), LEAST_CUT_RUN, limit)
        excess = self.lengths / limit
        return [
            Span(kind, int(starts[at]), int(stops[at]), float(excess[at]))
            for at in np.flatnonzero(excess >= 1)
        ]


def flat_runs(lanes: Lanes, readings: Floats, idles: Bools | None = None) -> Runs:
    """Of one value, other than the 0 of a series that `idles`."""
    flat = Runs.of(lanes, readings[1:] == readings[:-1])
    return flat if idles is None else flat.only((readings[flat.starts] != 0) | ~idles[flat.lane])


def blank_runs(lanes: Lanes, blank: Bools) -> Runs:
    return Runs.of(lanes, blank[1:] & blank[:-1])


def idling(lanes: Lanes, readings: Floats) -> Bools:
    """Whether each series rests at 0 by habit, its own or that of all the series."""
    flat = flat_runs(lanes, readings)
    off = flat.only((readings[flat.starts] == 0) & (flat.lengths >= LEAST_RUN))
    rests, rested = off.total(), off.total(off.lengths)
    own = (rests >= LEAST_RESTS) & (rested >= IDLE_SHARE * lanes.counts)
    return np.asarray(own | (rests.sum() >= RECURS and rested.sum() >= IDLE_SHARE * len(lanes)))


def stuck_limit(flat: Runs) -> Floats:
    """The shortest run of one value that is stuck; none is, in a series that is often flat."""
    counts, repeats, longest = flat.lanes.counts, flat.total(flat.lengths - 1), flat.longest()
    # Counted by runs and not by readings, the chance of a repeat is blind to one long run.
    chance = flat.total() / np.maximum(counts - repeats, 1)
    # A short series borrows from the others.
    shared = repeats.sum() / max(counts.sum(), 1) if len(counts) >= RECURS else 0
    chance = np.maximum(chance, shared * np.minimum(SHORT / np.maximum(counts, 1), 1) ** 2)
    by_chance = 1 + np.log(ODDS * (counts + 1)) / -np.log(np.clip(chance, 0.01, 1 - 1e-9))
    often = repeats - longest >= OFTEN_FLAT * (counts - longest) - 1
    limit = np.maximum(np.maximum(by_chance, LEAST_RUN), flat.beyond_usual())
    return np.where(often, np.inf, limit)


def blank_limit(empty: Runs, blanks: Floats) -> Floats:
    """The shortest run of missing cells that is an outage; none is, in a mostly empty series."""
    counts, longest = empty.lanes.counts, empty.longest()
    sparse = blanks - longest >= (counts - longest) / 2
    sparse |= len(counts) >= RECURS and 2 * blanks.sum() >= counts.sum()
    return np.where(sparse, np.inf, np.maximum(empty.beyond_usual(), LEAST_RUN))


def gap_limit(lanes: Lanes) -> Floats:
    """The longest time between rows that is no outage. Nights and weekends recur, so are none."""
    usual, longer = lanes.gap_quantiles(0.5, 0.75)
    least = np.nan_to_num((LEAST_RUN - 0.5) * usual + UNEVEN * (longer - usual), nan=np.inf)
    places = np.flatnonzero(lanes.gaps > lanes.spread(least / TIMES_USUAL))
    limit = np.maximum(least, Runs(lanes, places, lanes.gaps[places]).beyond_usual())
    if lanes.dated:
        weekly = places[_comes_weekly(lanes, places)]
        np.maximum.at(limit, lanes.lane[weekly], TIMES_USUAL * lanes.gaps[weekly])
    return np.asarray(limit)


def _comes_weekly(lanes: Lanes, places: Ints) -> Bools:
    """Whether the gap before each place comes again, between the same hours a week later."""
    hours = np.rint(lanes.wall[[places - 1, places]] / HOUR)
    gaps = pl.DataFrame({"lane": lanes.lane[places], "from": hours[0], "to": hours[1]})
    later = gaps.with_columns(pl.col("from", "to") + WEEK / HOUR)
    return later.to_struct().is_in(gaps.to_struct().implode()).to_numpy()
