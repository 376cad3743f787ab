"""Tells ids, row counters and time stamps from measurements."""

import re

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_ID = re.compile(r"(?:.* )?(?:id|uid|uuid|serial|zip|zipcode|postcode|barcode|sku)|id .*")
_COUNTER = re.compile(
    r"(?:.* )?(?:no|nr|num|number|key|index|idx|row|record|seq|sequence|counter|obs|observation)"
    r"|sample|run|case|item|line|step|unit|part|lot|batch|wafer|n|i|unnamed 0|column 0|"
)
_STAMP = re.compile(r"(?:.* )?(?:date|datetime|timestamp|epoch|unixtime)(?: .*)?|when|day|datum")
_TIME = re.compile(r"(?:elapsed )?(?:time|t|ts|zeit|elapsed)(?: (?:s|ms|sec|min|h|utc))?")
# Spreadsheet day numbers, dates written 20240131, and Unix time in s, ms, µs and ns.
_STAMP_RANGES = [(2e4, 8e4), (1.9e7, 2.2e7), *((3e8 * k, 4e9 * k) for k in (1, 1e3, 1e6, 1e9))]


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _has_wild_value(values: Floats) -> bool:
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    reach = 4 * max(high - low, 1)
    return bool(values.min() < low - reach or values.max() > high + reach)


def _is_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def _is_distinct(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all() or np.diff(np.sort(values)).all())


def _counts_rows(values: Floats, sample: Floats) -> bool:
    """Whether the values are 0, 1, 2, … or 1, 2, 3, …, in order or, in a long table, shuffled."""
    count = len(values)
    if sample.min() < 0 or sample.max() > count or np.ptp(sample) < count / 2:
        return False
    if values.min() not in (0, 1) or np.ptp(values) != count - 1 or not _is_whole(values):
        return False
    return count >= 3 and bool(
        (np.diff(values) == 1).all() or (count >= 30 and _is_distinct(values))
    )


def _is_stamp(values: Floats) -> bool:
    return any(low <= values.min() and values.max() <= high for low, high in _STAMP_RANGES)


def _ticks(values: Floats) -> bool:
    """Whether the values rise mostly in equal steps, as a clock does and sorted readings do not."""
    steps = np.diff(values)
    usual = np.median(steps)
    return bool((steps > 0).all() and np.mean(np.abs(steps - usual) <= 0.1 * usual) >= 0.8)


def label_note(name: str, values: Floats, sample: Floats, *, padded: bool) -> str | None:
    """Why a column labels its rows and measures nothing, or None.

    `sample` is a few of its finite values. A column with a wild value is never set aside.
    """
    words, whole = _words(name), _is_whole(sample)
    if whole and _counts_rows(values, sample):
        return "a row counter"
    is_id = whole and bool(_ID.fullmatch(words))
    counts = whole and (padded or bool(_COUNTER.fullmatch(words)))
    stamp, time = _STAMP.fullmatch(words), _TIME.fullmatch(words)
    if not (is_id or counts or stamp or time):
        return None
    values = values[~np.isnan(values)]
    if len(values) < 3 or np.isinf(values).any() or _has_wild_value(values):
        return None
    if ((stamp or time) and _is_stamp(values)) or (time and words != "t" and _ticks(values)):
        return "dates or times"
    if is_id and _is_whole(values):
        return "an id"
    if counts and _is_whole(values):
        if padded and _is_distinct(values):
            return "an id"
        steps = np.diff(values)
        if words != "column 0" and (steps > 0).all() and np.median(steps) <= 2:
            return "a row counter"
    return None
