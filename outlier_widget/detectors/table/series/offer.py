"""Which column is plainly a time axis, when none was named."""

import numpy as np
import polars as pl

from outlier_widget.tables.kinds.counters import as_dates
from outlier_widget.tables.values.dates import holds_clock_times, holds_dates

from ....errors import InputError
from ....tables import Table
from ....tables.names import unpatterned
from ...columns.data import Data
from .clock import IN_ORDER, Clock
from .stations import LEAST_READINGS, is_steady

TRIED_ROWS = 20_000  # from the top; reading every date of a long table would keep people waiting
MOSTLY_DATED = 0.9


def plain_time_axis(data: Data) -> str | list[str] | None:
    """The only column of dates that runs in order or at an even pace.

    Birthdays do neither. Of a date and a timestamp that both do, the finer is the axis. A date
    that repeats is joined to the one column of clock times.
    """
    if not isinstance(data.source, Table):
        return None
    head = data.source.frame.head(TRIED_ROWS)
    table = Table(head, head)
    distinct = {each.name: _distinct_times(table, each.name) for each in head if _is_dated(each)}
    most = max(distinct.values(), default=0)
    finest = [name for name, count in distinct.items() if 2 * count > most]
    if len(finest) != 1:
        return None
    clocks = [each.name for each in head if _is_clock(each)]
    if len(clocks) == 1 and _distinct_times(table, [*finest, *clocks]) > most:
        return [*finest, *clocks]
    return finest[0]


def _is_clock(column: pl.Series) -> bool:
    column = unpatterned(column)
    return column.dtype == pl.Time or (column.dtype == pl.String and holds_clock_times(column))


def _is_dated(column: pl.Series) -> bool:
    column = unpatterned(column)
    if column.dtype == pl.String:
        return holds_dates(column) and not _is_clock(column)
    if column.dtype.is_integer() or column.dtype.is_float():
        column = as_dates(column)
    return column.dtype in (pl.Date, pl.Datetime)


def _distinct_times(table: Table, name: str | list[str]) -> int:
    """0 for dates that are no axis."""
    try:
        at = Clock.of(table.times(name)).at
    except InputError:
        return 0
    known = at[np.isfinite(at)]
    times = np.unique(known)
    if len(known) < MOSTLY_DATED * len(at) or len(times) < LEAST_READINGS:
        return 0
    steps = np.diff(known)
    ordered = max((steps >= 0).mean(), (steps <= 0).mean()) >= IN_ORDER
    # Readings come equally often at each time; sales and births do not.
    repeats = np.unique_counts(known).counts
    even = (repeats == np.median(repeats)).mean() >= MOSTLY_DATED
    codes, usable = np.zeros(len(times), np.int64), np.ones(len(times), np.bool_)
    steady = is_steady(Clock(times, times, dated=True).lanes(codes, 1, usable))[0]
    return len(times) if ordered or (steady and even) else 0
