"""Columns that only restate the time, such as its month. Their leaps are no events."""

import numpy as np
import polars as pl

from ....support.arrays import Floats
from .layout import Lanes
from .periods import HOUR

TRIED_ROWS = 200
ZONES = np.arange(-12, 15)  # hours by which the column's clock may differ from the time's
AGREEING = 0.9  # of the rows; summer time moves a few into the next day
PARTS = ("year", "quarter", "month", "week", "ordinal_day", "day", "weekday", "hour", "minute")
WEEKDAY, HOUR_OF_DAY = PARTS.index("weekday"), PARTS.index("hour")
LATEST = 1e11  # seconds, within which every time is a date


def restates_the_time(lanes: Lanes, column: Floats) -> bool:
    """Whether a column is a part of each date, counted from any number."""
    some = np.random.default_rng(0).integers(len(lanes), size=TRIED_ROWS)
    values = column[lanes.items[some]]
    if not (np.isfinite(values) & (values == np.floor(values))).all():
        return False
    parts = lanes.kept("calendar", lambda: _parts(lanes.wall[some]))
    apart = values - parts
    apart[WEEKDAY] %= 7
    same = apart == np.median(apart, axis=2, keepdims=True)
    # Summer time takes an hour's column from one zone to the next.
    same[HOUR_OF_DAY] = (apart[HOUR_OF_DAY] == 0) | np.roll(apart[HOUR_OF_DAY] == 0, 1, axis=0)
    # A part that hardly changes here would match any column that seldom does.
    still = (parts == np.median(parts, axis=2, keepdims=True)).mean(axis=2)
    agreeing = same.mean(axis=2)
    return bool(((agreeing >= AGREEING) & (1 - agreeing < (1 - still) / 2)).any())


def _parts(wall: Floats) -> Floats:
    """By part, zone and time."""
    seconds = np.clip(wall, -LATEST, LATEST) + HOUR * ZONES[:, None]
    times = pl.Series((1000 * seconds.ravel()).astype(np.int64)).cast(pl.Datetime("ms"))
    parts = [getattr(times.dt, part)().to_numpy() for part in PARTS]
    return np.array(parts, np.float64).reshape(len(PARTS), *seconds.shape)
