"""Whether a table's rows are series at all, and which column tells its stations apart."""

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints
from ...columns.data import Data
from ...columns.groups import Groups
from .layout import Lanes, quantiles_by

LEAST_READINGS = 8  # in a series; fewer are judged as rows
STEADY_SHARE = 0.6  # of a series' steps, within a quarter of the usual one: a clock made them
SHARED_TIMES = 0.3  # of the rows: so many repeated times mean several stations, or events
MEMORY = 4  # standard errors by which neighbours must be more alike than strangers
LEAST_MEMORY = 0.08  # as a rank correlation
TURN = 360
PAST_NORTH, ABOUT = 0.85, 0.1  # in turns: a leap over 0, and how near half a turn is opposite
TRIED_ROWS, TRIED_COLUMNS = 5000, 8


def is_steady(lanes: Lanes) -> Bools:
    """Whether each series is read at an even pace, as a sensor is and sales are not."""
    some = lanes.thinned()
    lane, step = lanes.lane[some], lanes.step[lanes.lane[some]]
    even = np.bincount(lane, np.abs(lanes.gaps[some] - step) <= step / 4, len(lanes.counts))
    return np.asarray(even >= STEADY_SHARE * (np.bincount(lane, minlength=len(even)) - 1))


def has_memory(lanes: Lanes, readings: Floats) -> Bools:
    """Whether a reading says anything about the next, in each series."""

    def pair() -> Ints:
        some = lanes.thinned()
        return np.asarray(some[some + 1 < lanes.bounds[lanes.lane[some] + 1]])

    some = lanes.kept("pairs", pair)
    now, then = readings[some], readings[some + 1]
    read = np.isfinite(now) & np.isfinite(then)
    pairs, then = lanes.kept("paired", lambda: lanes.only(some)).read(then, read)
    now = now if len(now) == len(then) else now[read]
    sizes = pairs.counts
    # Which fifth a reading is in stands for its rank. Taking one off first keeps 32 bits precise.
    origin = pairs.spread(np.append(now, 0)[pairs.bounds[:-1]])
    with np.errstate(over="ignore", invalid="ignore"):
        now, then = (np.clip(line - origin, -1e38, 1e38).astype(np.float32) for line in (now, then))
    ranks = np.zeros((2, len(now)), np.int8)
    for cut in quantiles_by(pairs.lane, now, len(sizes), 0.2, 0.4, 0.6, 0.8).astype(np.float32):
        for rank, line in zip(ranks, (now, then), strict=True):
            rank += line > (at := pairs.spread(cut))
            rank += line >= at
    sums = [pairs.total(rank) for rank in ranks]
    alike, first, second = (
        pairs.total(ranks[a] * ranks[b]) - sums[a] * sums[b] / np.maximum(sizes, 1)
        for a, b in ((0, 1), (0, 0), (1, 1))
    )
    correlation = np.abs(alike) / np.maximum(np.sqrt(np.abs(first * second)), 1)
    by_chance = np.tanh(MEMORY / np.sqrt(sizes + 10))
    return np.asarray(correlation > np.maximum(by_chance, LEAST_MEMORY))


def goes_round(lanes: Lanes, column: Floats) -> bool:
    """Whether a column is a direction: from 350 it goes to 10 more often than to 170."""
    some = lanes.thinned(max(TRIED_ROWS // len(lanes.counts), 2))
    now, then = (column[lanes.items[some - back]] for back in (0, 1))
    if not 0 <= np.fmin.reduce(now) < TURN / 12 < TURN * 11 / 12 < np.fmax.reduce(now) <= TURN:
        return False
    turns = np.abs(now - then) / TURN
    return bool(
        (turns > PAST_NORTH).sum() > max((np.abs(turns - 0.5) < ABOUT).sum(), LEAST_READINGS)
    )


def could_name_stations(column: pl.Series) -> bool:
    kinds = (pl.String, pl.Categorical, pl.Enum)
    return column.dtype.is_integer() or any(column.dtype == kind for kind in kinds)


def station_column(data: Data, lanes: Lanes, reserved: set[str]) -> str | None:
    """The column with fewest values that parts repeated times, or makes the readings smooth."""
    start = max(0, (len(lanes) - TRIED_ROWS) // 2)
    tried = slice(start, start + TRIED_ROWS)
    items, at, lane = lanes.items[tried], lanes.at[tried], lanes.lane[tried].astype(np.int64)
    if len(items) < 2 * LEAST_READINGS:
        return None
    frame, shared = data.source.frame, _share_of_ties(lane, at)
    keys = [
        column.gather(items)
        for column in frame
        if column.name not in reserved
        and could_name_stations(column)
        and (shared >= SHARED_TIMES or column.name not in data.names)
    ]
    lines = (
        [np.asarray(line[items], np.float64) for line in data.columns[:TRIED_COLUMNS]]
        if keys
        else []
    )
    # Many stations leave each only a few of the rows tried.
    least = LEAST_READINGS if len(items) == len(lanes) else 2
    for key in sorted(keys, key=pl.Series.n_unique):
        if not 1 < key.n_unique() <= len(items) // least:
            continue
        codes = key.cast(pl.String).rank("dense").fill_null(0).to_numpy() + lane * (len(items) + 1)
        order = np.argsort(codes, kind="stable")
        if _share_of_ties(codes[order], at[order]) > SHARED_TIMES / 10:
            continue
        if shared >= SHARED_TIMES:
            return key.name
        if sum(_change(line[order]) < _change(line) / 2 for line in lines) > len(lines) / 2:
            return key.name
    return None


def series_of(data: Data, station: str) -> Groups:
    key = data.source.frame[station]
    if not data.groups.named:
        return Groups.of(key)
    return Groups.of(pl.Series(data.groups.labels, dtype=pl.String).gather(data.groups.codes), key)


def _share_of_ties(lane: Floats, at: Floats) -> float:
    return float(np.mean((np.diff(at) == 0) & (np.diff(lane) == 0)))


def _change(line: Floats) -> float:
    """A large usual change between readings: the upper quartile."""
    with np.errstate(over="ignore"):
        sizes = np.abs(np.diff(line[np.isfinite(line)]))
    return float(np.sort(sizes)[len(sizes) * 3 // 4]) if len(sizes) else 0.0
