"""Dates of any type or spelling as seconds since 1970, and back as text."""

from datetime import datetime, timedelta

import polars as pl

from ...errors import InputError
from ...support.arrays import Floats
from .dates import is_date, parse_dates
from .durations import DAY

_EPOCH = datetime(1970, 1, 1)
_ISO = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%SZ")


def moments_of(cells: pl.Series) -> Floats | None:
    """Seconds by the column's own clock, NaN where no date is; None if it cannot be read."""
    if cells.dtype == pl.String:
        try:
            cells = _parsed(cells)
        except InputError:
            return None
    if cells.dtype not in (pl.Date, pl.Datetime):
        return None
    clock = cells.cast(pl.Datetime("ms")) if cells.dtype == pl.Date else cells
    millis = clock.dt.replace_time_zone(None).dt.epoch("ms")
    return (millis / 1000).fill_null(float("nan")).to_numpy()


def _parsed(cells: pl.Series) -> pl.Series:
    # The general parser takes many times as long as one known format.
    for spelling in _ISO:
        if cells.drop_nulls().head(1).str.to_datetime(spelling, strict=False).null_count() == 0:
            moments = cells.str.to_datetime(spelling, strict=False)
            if moments.null_count() == cells.null_count() and cells.str.contains("^....-").all():
                return moments
    distinct = cells.drop_nulls().unique().sort()
    distinct = distinct.filter(is_date(distinct))
    return cells.replace_strict(distinct, parse_dates(distinct), default=None)


def moment_text(seconds: float, *, whole_days: bool) -> str:
    earliest, latest = ((end - _EPOCH).total_seconds() for end in (datetime.min, datetime.max))
    seconds = min(max(seconds, earliest), latest - DAY)
    if whole_days:
        return (_EPOCH + timedelta(days=round(seconds / DAY))).date().isoformat()
    return (_EPOCH + timedelta(seconds=round(seconds))).isoformat(" ")
