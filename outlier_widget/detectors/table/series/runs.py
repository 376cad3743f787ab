"""Runs that are too long: of one value, of missing cells, and of time with no rows at all."""

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints
from .kinds import NO_READINGS, STUCK, Span
from .lanes import Lanes, nth_largest_by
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


def _usual_longest(lanes: Lanes, places: Ints, lengths: Floats) -> Floats:
    nth = lanes.counts // READINGS_PER_RECURRENCE
    if lanes.dated:
        weeks = (lanes.ends[1] - lanes.ends[0]) / WEEK
        nth = np.minimum(MOST_WEEKS * weeks, lanes.counts // LEAST_BETWEEN).astype(np.int64)
    nth = np.maximum(nth, RECURS)
    return TIMES_USUAL * nth_largest_by(lanes.lane[places], lengths, nth)


def _too_long(
    kind: str, lanes: Lanes, starts: Ints, stops: Ints, limit: Floats, never: Bools | None
) -> list[Span]:
    """In a series that `never` had such a run, one that a batch's edge may have cut counts."""
    lane = lanes.lane[starts]
    limit = limit[lane]
    if never is not None:
        cut = (starts == lanes.bounds[lane]) | (stops == lanes.bounds[lane + 1])
        limit = np.where(cut & never[lane] & np.isfinite(limit), LEAST_CUT_RUN, limit)
    excess = (stops - starts) / limit
    return [
        Span(kind, int(starts[at]), int(stops[at]), float(excess[at]))
        for at in np.flatnonzero(excess >= 1)
    ]


def never(lanes: Lanes, linked: Bools) -> Bools:
    """Whether each series is long enough to show that none of its readings is so to the next."""
    return np.asarray(
        (lanes.total(np.r_[linked, False][: len(lanes)]) == 0) & (lanes.counts >= SHORT)
    )


def _flat_runs(lanes: Lanes, readings: Floats, idles: Bools | None) -> tuple[Ints, Ints]:
    starts, stops = lanes.runs(np.r_[False, readings[1:] == readings[:-1]][: len(readings)])
    if idles is None:
        return starts, stops
    working = (readings[starts] != 0) | ~idles[lanes.lane[starts]]
    return starts[working], stops[working]


def idling(lanes: Lanes, readings: Floats) -> Bools:
    """Whether each series rests at 0 by habit, its own or that of all the series."""
    starts, stops = _flat_runs(lanes, readings, None)
    off = (readings[starts] == 0) & (stops - starts >= LEAST_RUN)
    lane, count = lanes.lane[starts[off]], len(lanes.counts)
    rests, rested = (
        np.bincount(lane, minlength=count),
        np.bincount(lane, (stops - starts)[off], count),
    )
    own = (rests >= LEAST_RESTS) & (rested >= IDLE_SHARE * lanes.counts)
    return np.asarray(own | (len(lane) >= RECURS and rested.sum() >= IDLE_SHARE * len(lanes)))


def stuck_limit(lanes: Lanes, readings: Floats, idles: Bools) -> Floats:
    """The shortest run of one value that is stuck; none is, in a series that is often flat."""
    starts, stops = _flat_runs(lanes, readings, idles)
    lengths, lane, count = stops - starts, lanes.lane[starts], len(lanes.counts)
    repeats = np.bincount(lane, lengths - 1, count)
    # Counted by runs and not by readings, the chance of a repeat is blind to one long run.
    chance = np.bincount(lane, minlength=count) / np.maximum(lanes.counts - repeats, 1)
    # A short series borrows from the others.
    shared = repeats.sum() / max(len(lanes), 1) if count >= RECURS else 0
    chance = np.maximum(chance, shared * np.minimum(SHORT / np.maximum(lanes.counts, 1), 1) ** 2)
    by_chance = 1 + np.log(ODDS * (lanes.counts + 1)) / -np.log(np.clip(chance, 0.01, 1 - 1e-9))
    longest = nth_largest_by(lane, lengths, np.ones(count, np.int64))
    often = repeats - longest >= OFTEN_FLAT * (lanes.counts - longest) - 1
    limit = np.maximum(np.maximum(by_chance, LEAST_RUN), _usual_longest(lanes, starts, lengths))
    return np.where(often, np.inf, limit)


def stuck(
    lanes: Lanes, readings: Floats, limit: Floats, idles: Bools | None, never: Bools | None
) -> list[Span]:
    return _too_long(STUCK, lanes, *_flat_runs(lanes, readings, idles), limit, never)


def _blank_runs(lanes: Lanes, blank: Bools) -> tuple[Ints, Ints]:
    return lanes.runs(np.r_[False, blank[1:] & blank[:-1]][: len(blank)])


def blank_limit(lanes: Lanes, blank: Bools) -> Floats:
    """The shortest run of missing cells that is an outage; none is, in a mostly empty series."""
    starts, stops = _blank_runs(lanes, blank)
    lengths, ones = stops - starts, np.ones(len(lanes.counts), np.int64)
    longest = nth_largest_by(lanes.lane[starts], lengths, ones)
    sparse = lanes.total(blank) - longest >= (lanes.counts - longest) / 2
    sparse |= len(lanes.counts) >= RECURS and 2 * blank.sum() >= len(lanes)
    return np.where(sparse, np.inf, np.maximum(_usual_longest(lanes, starts, lengths), LEAST_RUN))


def blanks(lanes: Lanes, blank: Bools, limit: Floats, never: Bools | None) -> list[Span]:
    return _too_long(NO_READINGS, lanes, *_blank_runs(lanes, blank), limit, never)


def gap_limit(lanes: Lanes) -> Floats:
    """The longest time between rows that is no outage. Nights and weekends recur, so are none."""
    usual, longer = lanes.gap_quantiles(0.5, 0.75)
    least = np.nan_to_num((LEAST_RUN - 0.5) * usual + UNEVEN * (longer - usual), nan=np.inf)
    places = np.flatnonzero(lanes.gaps > lanes.spread(least / TIMES_USUAL))
    limit = np.maximum(least, _usual_longest(lanes, places, lanes.gaps[places]))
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
