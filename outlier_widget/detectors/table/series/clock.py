"""A time column as numbers, the order that it puts rows in, and the times that cannot be right."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ....support.arrays import Bools, Floats, Ints
from .layout import Lanes
from .periods import DAY, HOUR

PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}
CHANGE_MONTHS = (3, 4, 9, 10, 11)  # in which clocks change, on a Sunday, in the small hours
CHANGE_HOURS = 4
STRAY_SHARE = 0.02  # of the rows: more than this, far from the rest, are another period
PLACEHOLDER_SHARE = 0.25  # or this many, if they all have one time
FAR_STEPS = 20  # usual steps between a wrong time and where it belongs
TRIED_TIMES = 4096
EVEN_STEP = 0.2  # the share by which the steps of a steady sequence may differ
IN_ORDER = 0.98  # the share of rows later than the one before, in a table kept in order


@dataclass(frozen=True)
class Clock:
    """Per item: the time, NaN if it has none, and the time by the local clock."""

    at: Floats
    wall: Floats
    dated: bool

    @classmethod
    def of(cls, time: pl.Series) -> "Clock":
        if not time.dtype.is_temporal():
            at = time.cast(pl.Float64).to_numpy()
            return cls(at, at, dated=False)
        at = wall = _seconds(time)
        if isinstance(time.dtype, pl.Datetime) and time.dtype.time_zone not in (None, "UTC"):
            wall = _seconds(time.dt.replace_time_zone(None))
        return cls(at, wall, dated=True)

    def lanes(self, codes: Ints, count: int, usable: Bools) -> Lanes:
        """The `usable` items in order. Those with equal times stay in the table's order."""
        whole = bool(usable.all())
        items = np.arange(len(usable)) if whole else np.flatnonzero(usable)
        if count > 1:
            narrow = codes[items].astype(np.min_scalar_type(count))
            items, whole = items[np.argsort(narrow, kind="stable")], False
        sizes = np.bincount(codes[items], minlength=count) if count > 1 else [len(items)]
        bounds = np.r_[0, np.cumsum(sizes)]
        at = self.at if whole else self.at[items]
        backs = np.flatnonzero(at[1:] < at[:-1]) + 1
        backs = backs[~np.isin(backs, bounds)]
        if len(backs) and self.dated and _are_clock_changes(at[backs - 1], at[backs]).all():
            # The hour that comes twice keeps the order in which it was written.
            at = at.copy()
            for back in backs:
                stop = bounds[bounds.searchsorted(back)]
                at[back:stop] = np.maximum(at[back:stop], at[back - 1])
        elif len(backs):
            keys = pl.DataFrame({"lane": codes[items], "at": at})
            order = keys.select(pl.arg_sort_by("lane", "at", maintain_order=True)).to_series()
            items, whole = items[order.to_numpy()], False
            at = self.at[items]
        wall = self.wall if whole else self.wall[items]
        return Lanes(items, bounds, at, wall, self.dated, in_order=whole)

    def skips_an_hour(self, before: Floats, after: Floats, step: Floats) -> Bools:
        """Whether each gap is only the hour that a clock put forward leaves out."""
        brief: Bools = after - before <= HOUR + 2 * step
        return brief & _in_small_hours(before) & self.dated

    def strays(self, span: float) -> Ints:
        """The few items that a gap longer than `span`, and than all the rest, parts from them."""
        known = self.at[np.isfinite(self.at)]
        if len(known) < 4:
            return np.zeros(0, np.int64)
        some = np.sort(known[:: -(-len(known) // TRIED_TIMES)])
        edge = max(1, int(PLACEHOLDER_SHARE * len(some)))
        low, high = some[edge], some[-1 - edge]
        steps = np.diff(some)[np.diff(some) > 0]
        least = max(span, high - low, FAR_STEPS * np.median(steps) if len(steps) > 1 else np.inf)
        # Grow the body of the times outwards, until a gap is longer than all that it holds.
        outer = [known[known < low - least], known[known > high + least]]
        if not any(map(len, outer)):
            return np.zeros(0, np.int64)
        inner = known[(known >= low - least) & (known <= high + least)]
        low, high = inner.min(), inner.max()
        early = _beyond_gap(low - outer[0], high - low, least, len(known))
        late = _beyond_gap(outer[1] - high, high - low, least, len(known))
        return np.flatnonzero((low - self.at >= early) | (self.at - high >= late))

    def misplaced(self, codes: Ints, count: int) -> tuple[Ints, Floats]:
        """Items whose time breaks a steady sequence, and the times that would continue it."""
        items = (
            np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
            if count > 1
            else None
        )
        at = self.at if items is None else self.at[items]
        backs = np.flatnonzero(at[1:] < at[:-1])
        if not 0 < len(backs) <= max(1, (1 - IN_ORDER) * len(at)) + count - 1:
            return np.zeros(0, np.int64), np.zeros(0)
        places = np.unique(np.r_[backs, backs + 1])
        places = places[(places >= 2) & (places < len(at) - 2)]
        first, before, own, after, last = (at[places + shift] for shift in range(-2, 3))
        step = (after - before) / 2
        steady = np.isclose(before - first, step, EVEN_STEP, 0) & np.isclose(
            last - after, step, EVEN_STEP, 0
        )
        wrong = steady & (step > 0) & (np.abs(own - before) > FAR_STEPS * step)
        places = places[wrong]
        return places if items is None else items[places], (before + step)[wrong]


def _seconds(time: pl.Series) -> Floats:
    numbers = time.to_physical().to_numpy()
    if isinstance(time.dtype, pl.Datetime):
        return np.asarray(numbers / PER_SECOND[time.dtype.time_unit])
    return np.asarray(numbers * DAY)


def as_times(seconds: Floats, like: pl.Series) -> pl.Series:
    """The inverse of `Clock.of`."""
    if isinstance(like.dtype, pl.Datetime):
        seconds = np.rint(seconds * PER_SECOND[like.dtype.time_unit])
    elif like.dtype == pl.Date:
        seconds = np.rint(seconds / DAY)
    return pl.Series(seconds).fill_nan(None).cast(like.to_physical().dtype).cast(like.dtype)


def _in_small_hours(wall: Floats) -> Bools:
    days = np.clip(wall // DAY, -1e8, 1e8).astype(np.int64)
    month = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12 + 1
    sunday = days % 7 == 3  # 1 January 1970 was a Thursday
    return np.asarray(sunday & np.isin(month, CHANGE_MONTHS) & (wall % DAY < CHANGE_HOURS * HOUR))


def _are_clock_changes(before: Floats, after: Floats) -> Bools:
    return (before - after <= HOUR) & (before - after >= HOUR / 2) & _in_small_hours(after)


def _beyond_gap(distances: Floats, body: float, least: float, count: int) -> float:
    """The least of these distances from the body that is stray; infinite if none is."""
    distances = np.sort(distances)
    reached = np.r_[0, distances[:-1]]
    left = len(distances) - np.arange(len(distances))
    few = (left <= max(1, STRAY_SHARE * count)) | (distances[-1:] - distances <= 0)
    # A clock that was reset goes on ticking, so more rows may follow a much longer gap.
    few |= distances - reached > FAR_STEPS * (body + reached)
    parted = distances[few & (distances - reached > np.maximum(body + reached, least))]
    return float(parted[0]) if len(parted) else np.inf
