"""Dates and times as people spell them."""

from typing import Literal

import polars as pl

from ...errors import InputError
from .numbers import probe, unread_rows

DateOrder = Literal["dmy", "mdy"]

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"[0-9]{4}[-/. ][0-9]{1,2}[-/. ][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}(?:[0-9]{2})?"
    rf"|[0-9]{{1,2}}[-/. ]*{_MONTH}[-/., ]*[0-9]{{2,4}}"
    rf"|{_MONTH}[-/. ]+[0-9]{{1,2}}[-/., ]+[0-9]{{2,4}}"
    rf"|[0-9]{{4}}[-/. ]{_MONTH}[-/. ][0-9]{{1,2}}|[0-9]{{4}}-[01][0-9]|{_MONTH}[- ][0-9]{{4}}"
)
_CLOCK = (
    r"(?<hour>[0-9]{1,2})[:.](?<minute>[0-9]{2})(?:[:.](?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r"\s*(?<half>[ap]m)?\s*(?<zone>z|utc|gmt|[+-][0-9]{2}(?::?[0-9]{2})?)?"
)
_WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENT = rf"^{_WEEKDAY}(?<date>{_DATE})(?:(?:t|,?\s+|_){_CLOCK})?$"
#: 18.00.00 has the shape of a date, but no month is 0. 00.00.00 may stand for a missing date.
_ON_THE_HOUR = r"^(?:0?[1-9]|1[0-9]|2[0-3])\.00\.00$"
_CLOCK_ALONE = r"^[0-9]{1,2}(?::[0-9]{2}(?:\s*[ap]m)?$|[:.][0-9]{2}[:.][0-9]{2})"

# polars reads "24" as the year 24 under %Y, so the formats with %y come first.
_CERTAIN = ("%d %b %y", "%b %d %y", "%d %b %Y", "%b %d %Y", "%Y %b %d")
_BY_ORDER = {"dmy": ("%d %m %y", "%d %m %Y"), "mdy": ("%m %d %y", "%m %d %Y")}


def _tidy(cells: pl.Series) -> pl.Series:
    text = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return text.str.replace_all("[年月]", "-").str.replace(r"日|([0-9])(?:st|nd|rd|th)\b", "$1")


def is_date(cells: pl.Series) -> pl.Series:
    """Whether each cell is a date, a time of day, or both."""
    return _tidy(cells).str.contains(f"{_MOMENT}|{_CLOCK_ALONE}").fill_null(False)


def holds_dates(cells: pl.Series) -> bool:
    sample = probe(cells)
    return 2 * int(is_date(sample).sum()) > len(sample)


def _days(text: pl.Series, order: DateOrder | None) -> pl.Series:
    """Dates from the date parts of cells; null where there is none."""
    distinct = text.drop_nulls().unique(maintain_order=True)
    words = (
        distinct.str.replace(r"([a-z]{3})[a-z]*", " $1 ")
        .str.replace_all(r"[-/., ]+", " ")
        .str.strip_chars()
        .str.replace("^[a-z]{3} [0-9]{4}$", "1 $0")
        .str.replace("^[0-9]{4} [0-9]{2}$", "$0 1")
    )

    def read(formats: tuple[str, ...]) -> pl.Series:
        word = pl.first()
        year_first = pl.when(word.str.contains("^[0-9]{4} [0-9]+ ")).then(word)
        tries = [word.str.to_date(spelling, strict=False) for spelling in (*formats, *_CERTAIN)]
        iso = year_first.str.to_date("%Y %m %d", strict=False)
        return words.to_frame().select(pl.coalesce(iso, *tries)).to_series()

    if order is None and distinct.str.contains(r"^[0-9]{1,2}\.[0-9]").any():
        order = "dmy"  # nobody writes the month first with dots
    if order:
        days = read(_BY_ORDER[order])
    else:
        days, other = sorted(map(read, _BY_ORDER.values()), key=pl.Series.null_count)
        differing = distinct.filter(days != other)
        if days.null_count() == other.null_count() and len(differing):
            raise InputError(
                f"The date {differing[0]!r} in column {text.name!r} is ambiguous: the day or the "
                'month could come first. Say which: read_table(path, date_order="dmy") or "mdy", '
                "or convert the column to dates yourself."
            )
    return text.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def _since_midnight(parts: pl.DataFrame) -> pl.Series:
    """The clock parts as a duration, moved to UTC where a zone is given."""
    hour, minute = pl.col("hour").cast(pl.Int64), pl.col("minute").cast(pl.Int64)
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    half = pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False)
    offset = (zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)).fill_null(0)
    micros = (((hour * 60 + minute - offset) * 60 + second) * 1e6).round().cast(pl.Int64)
    valid = (hour <= 24) & (minute < 60) & (second < 61)
    return parts.select(pl.when(valid).then(micros).cast(pl.Duration("us"))).to_series()


def _refuse_unread(cells: pl.Series, parsed: pl.Series, kind: str, example: str) -> None:
    if len(rows := unread_rows(cells, parsed)):
        raise InputError(
            f"{cells[rows[0]]!r} in row {rows[0]} of column {cells.name!r} is not {kind}. "
            f"Write it like the others or like {example}, or leave it empty."
        )


def parse_clock(cells: pl.Series) -> pl.Series:
    """Times of day as durations since midnight."""
    clock = _since_midnight(_tidy(cells).str.extract_groups(f"^{_CLOCK}$").struct.unnest())
    _refuse_unread(cells, clock, "a time of day", "18:30:00")
    return clock.alias(cells.name)


def holds_clock_times(cells: pl.Series) -> bool:
    has = _tidy(probe(cells)).str.contains
    return has(_ON_THE_HOUR).any() or (has(_CLOCK_ALONE).any() and not has(_MOMENT).any())


def parse_dates(cells: pl.Series, order: DateOrder | None = None) -> pl.Series:
    """A Date column, or a Datetime column if any cell has a time of day."""
    parts = _tidy(cells).str.extract_groups(_MOMENT).struct.unnest()
    moments = _days(parts["date"].alias(cells.name), order)
    if parts["hour"].is_not_null().any():
        clocks = parts.with_columns(pl.col("hour", "minute").fill_null("0"))
        moments = moments.cast(pl.Datetime("us")) + _since_midnight(clocks)
        if parts["zone"].is_not_null().any():
            moments = moments.dt.replace_time_zone("UTC")
    _refuse_unread(cells, moments, "a date", "2024-01-31 18:30:00")
    return moments.alias(cells.name)
