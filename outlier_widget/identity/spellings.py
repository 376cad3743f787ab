"""Text that one reader keeps and another turns into a value. Part of the digests' format."""

from collections.abc import Sequence

import polars as pl

# Fixed by format 1. A data line lists the further words that the readers then took as missing.
_ALWAYS_MISSING = ["?", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
_WORDS = dict.fromkeys(_ALWAYS_MISSING, float("nan")) | {"true": 1.0, "false": 0.0}
_STARTS_LIKE_A_TIME = r"^(?:[0-9]{4}-[0-9]{2}-|[0-9]{2}:[0-9]{2}:)"
_DATE_FORMATS = ("%F", "%F %H:%M", "%F %T%.f", "%F %T%.f%#z")


def spelt_values(texts: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Booleans and ISO dates and times as their numbers, NaN for "missing", null for other text."""
    lower = texts.str.to_lowercase()
    values = lower.replace_strict(_WORDS, default=None, return_dtype=pl.Float64)
    if missing:
        values = values.scatter(lower.str.strip_chars().is_in(missing).arg_true(), float("nan"))
    timely = texts.str.contains(_STARTS_LIKE_A_TIME).arg_true()
    if timely.is_empty():
        return values
    spelt = texts.gather(timely).str.replace("T", " ", literal=True)
    readings = [
        spelt.str.to_datetime(layout, time_unit="us", strict=False, cache=False).dt.epoch("us")
        for layout in _DATE_FORMATS
    ]
    readings.append(spelt.str.to_time("%T%.f", strict=False, cache=False).to_physical())
    return values.scatter(timely, pl.select(pl.coalesce(readings)).to_series().cast(pl.Float64))
