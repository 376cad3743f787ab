"""New values, given as numbers or as a person would type them, in the type of their column."""

import re
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from ..names import listed, unpatterned
from .dates import holds_dates, is_date, parse_clock, parse_dates
from .numbers import column_mark, holds_numbers, is_missing, parse_numbers
from .spelling import plain_text

_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0"], False
)
_SECONDS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "": 1}
_UNIT_ENDING = "(?:eeks?|ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?"
_AMOUNT = rf"(-?[0-9]+(?:\.[0-9]+)?)\s*(ms|w|d|h|m|s|$){_UNIT_ENDING}"
_SPAN = re.compile(
    rf"(?P<amounts>(?:{_AMOUNT}[, ]*)*)"
    r"(?:(?P<sign>[+-]?)(?P<h>[0-9]+):(?P<m>[0-5][0-9])(?::(?P<s>[0-5][0-9](?:\.[0-9]+)?))?)?"
)


def checked_value(cells: pl.Series, value: object) -> Any:
    """One correction as a Python value of the column's type. None blanks the cell."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = value.astype(f"{value.dtype.kind}8[us]")
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or (isinstance(value, Real) and value != value):
        return None
    if type(value).__name__ in ("NAType", "NaTType"):  # the blanks of pandas
        return None
    if not isinstance(value, str | Real | Decimal | timedelta) and not hasattr(value, "isoformat"):
        raise InputError(
            f"A correction for column {cells.name!r} is one number, date or text, not {value!r}."
        )
    # Through text, a fraction or too large a number is refused and never rounded.
    text = plain_text(pl.Series([value if isinstance(value, float) else str(value)]))
    if cells.dtype == pl.String:
        _refuse_unlike(cells, text)
    return as_type_of(cells, text)[0]


def _refuse_unlike(cells: pl.Series, text: pl.Series) -> None:
    """Numbers and dates that are stored as text still take only their like."""
    column = unpatterned(cells)
    if is_missing(text).all() or text[0] in column:
        return
    if holds_dates(column) and not is_date(text).all():
        raise _unfit(cells, text[0], "a date or time, such as 2024-01-31 18:30")
    if holds_numbers(column) and not re.search("[0-9]", text[0]):
        raise _unfit(cells, text[0], "a number")


def as_type_of(cells: pl.Series, values: pl.Series, rows: Any = None) -> pl.Series:
    """`values` in the type of `cells`. Numbers for the `rows` of an integer column are rounded."""
    dtype, values = cells.dtype, values.alias("")
    if values.dtype == pl.String and dtype.is_integer() and rows is not None:
        numbers = values.cast(pl.Float64, strict=False)
        rounded = plain_text(_whole(numbers, unpatterned(cells).gather(rows)))
        values = rounded.zip_with((numbers != numbers.floor()).fill_null(False), values)
    if values.dtype.is_float():
        values = values.fill_nan(None)
        if dtype.is_integer() and rows is not None:
            values = _whole(values, unpatterned(cells).gather(rows))
    if values.dtype == dtype != pl.String:
        return values
    text = plain_text(values)
    if dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        text = text.replace("", None)
    else:
        text = text.str.strip_chars().set(is_missing(text), None)
    new, wanted = _parsed(cells, text)
    if len(unread := text.filter(new.is_null() & text.is_not_null())):
        raise _unfit(cells, unread[0], wanted)
    return new


def _unfit(cells: pl.Series, text: str, wanted: str) -> InputError:
    return InputError(f"Column {cells.name!r} cannot hold {text!r}. Give {wanted}.")


def _whole(values: pl.Series, old: pl.Series) -> pl.Series:
    """Round away from the old values, so that a clipped integer lands inside its fence."""
    return values.floor().zip_with((old.cast(pl.Float64) > values).fill_null(False), values.ceil())


def _parsed(cells: pl.Series, text: pl.Series) -> tuple[pl.Series, str]:
    """The text in the column's type, null where it cannot be read, and what would have done."""
    dtype = cells.dtype
    unread = pl.Series(dtype=dtype).extend_constant(None, len(text))
    if dtype in (pl.String, pl.Null):
        return text, "text"
    if isinstance(dtype, pl.Enum):
        return text.cast(dtype, strict=False), f"one of {listed(dtype.categories.to_list())}"
    if dtype == pl.Categorical:
        return text.cast(dtype), "text"
    if dtype == pl.Boolean:
        truths = text.str.to_lowercase().replace_strict(_TRUTHS, default=None, return_dtype=dtype)
        return truths, "true or false"
    if dtype == pl.Duration:
        spans = pl.Series([cell and _duration(cell) for cell in text], dtype=pl.Duration("us"))
        return spans.cast(dtype), "a duration, such as 0:10:05, 3 days or a number of seconds"
    if dtype.is_numeric():
        wanted = f"a whole number that fits {dtype}" if dtype.is_integer() else "a number"
        try:
            return _numbers(text, dtype), wanted
        except InputError:
            return unread, f"{wanted} with no thousands separator, and a point for decimals"
    if not dtype.is_temporal():
        return unread, f"None to blank it; cells of type {dtype} cannot be typed"
    try:
        moments = _moments(text, dtype)
    except InputError:
        moments = unread
    return moments, "a time, such as 18:30" if dtype == pl.Time else "a date, such as 2024-01-31"


def _numbers(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    exact = text.cast(dtype, strict=False)
    if exact.null_count() == text.null_count():
        return exact
    # A correction may use either decimal mark, so each is read by itself.
    cells = (text.slice(at, 1) for at in range(len(text)))
    numbers = pl.concat(parse_numbers(cell, column_mark(cell, None))[0] for cell in cells)
    if dtype.is_integer():
        numbers = numbers.set((numbers != numbers.floor()).fill_null(False), None)
    return exact.zip_with(exact.is_not_null(), numbers.cast(dtype, strict=False))


def _duration(text: str) -> timedelta | None:
    """0:10:05, "3 days, 0:10:05", "10m 5s", PT10M5S or a number of seconds."""
    span = _SPAN.fullmatch(re.sub(r"^p(?:([0-9]+d))?t?", r"\1", text.lower()))
    if not span or not span[0]:
        return None
    amounts = re.findall(_AMOUNT, span["amounts"])
    clock = sum(float(span[unit] or 0) * _SECONDS[unit] for unit in "hms")
    seconds = sum(float(count) * _SECONDS[unit] for count, unit in amounts)
    try:
        return timedelta(seconds=seconds + (-clock if span["sign"] == "-" else clock))
    except OverflowError:
        return None


def _moments(text: pl.Series, dtype: pl.DataType) -> pl.Series:
    if dtype == pl.Time:
        return parse_clock(text).dt.total_nanoseconds().cast(pl.Time, strict=False)
    # Each by itself, since one may name its zone and another not.
    return pl.concat(_moment(parse_dates(text.slice(at, 1)), dtype) for at in range(len(text)))


def _moment(parsed: pl.Series, dtype: pl.DataType) -> pl.Series:
    if not isinstance(dtype, pl.Datetime):
        return parsed.cast(dtype)
    if parsed.dtype == pl.Date:
        parsed = parsed.cast(pl.Datetime("us"))
    if dtype.time_zone and getattr(parsed.dtype, "time_zone", None):
        parsed = parsed.dt.convert_time_zone(dtype.time_zone)
    else:
        parsed = parsed.dt.replace_time_zone(
            dtype.time_zone, ambiguous="earliest", non_existent="null"
        )
    return parsed.dt.cast_time_unit(dtype.time_unit)
