"""Lengths of time, typed or written as 0:10:05, as seconds and back."""

import polars as pl

from .numbers import is_missing, probe, unread_rows

_WRITTEN = (
    r"^\s*(?<sign>-)?(?:(?<days>[0-9]+) ?(?:days?|d),? *\+?)?"
    r"(?<hours>[0-9]+):(?<minutes>[0-5][0-9])(?::(?<seconds>[0-5][0-9](?:\.[0-9]+)?))?\s*$"
)
DAY = 86_400  # seconds


def holds_durations(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype in (pl.Duration, pl.Time)
    sample = probe(cells)
    written = int(sample.str.contains(_WRITTEN).sum())
    return written > 0 and 2 * written > (~is_missing(sample)).sum()


def parse_durations(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells in seconds, and the positions of those that hold other text."""
    if cells.dtype != pl.String:
        none = pl.Series(dtype=pl.UInt32)
        if cells.dtype == pl.Time:
            return cells.to_physical() / 1e9, none
        return cells.dt.total_seconds(fractional=True), none
    days, hours, minutes, rest = (
        pl.col(part).cast(pl.Float64) for part in ("days", "hours", "minutes", "seconds")
    )
    sign = pl.when(pl.col("sign").is_null()).then(1).otherwise(-1)
    clock = hours * 3600 + minutes * 60 + rest.fill_null(0)
    # Python and pandas write minus an hour as "-1 day, 23:00:00": the sign is the days' alone.
    total = pl.when(days.is_null()).then(sign * clock).otherwise(sign * days * DAY + clock)
    seconds = cells.str.extract_groups(_WRITTEN).struct.unnest().select(total).to_series()
    return seconds, unread_rows(cells, seconds)


def duration_text(seconds: float) -> str:
    """Hours, minutes and seconds, such as 72:00:00 or 0:00:01.25."""
    whole, micros = divmod(round(abs(seconds) * 1e6), 1_000_000)
    fraction = f".{micros:06}".rstrip("0") if micros else ""
    sign = "-" if seconds < 0 else ""
    return f"{sign}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"
