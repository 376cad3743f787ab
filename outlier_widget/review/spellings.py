"""Text that one reader keeps and another turns into a value. Part of the digests' format."""

import polars as pl

_MISSING = ["?", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"]
_WORDS = dict.fromkeys(_MISSING, float("nan")) | {"true": 1.0, "false": 0.0}
_STARTS_LIKE_A_TIME = r"^(?:[0-9]{4}-[0-9]{2}-|[0-9]{2}:[0-9]{2}:)"
_DATE_FORMATS = ("%F", "%F %H:%M", "%F %T%.f", "%F %T%.f%#z")


def spelt_values(texts: pl.Series) -> pl.Series:
    """Booleans and ISO dates and times as their numbers, NaN for "missing", null for other text."""
    values = texts.str.to_lowercase().replace_strict(_WORDS, default=None, return_dtype=pl.Float64)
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
