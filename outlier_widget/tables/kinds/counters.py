"""Tells ids, row counters and time stamps from measurements."""

import re
from functools import lru_cache

import numpy as np
import polars as pl

from ...support.arrays import Floats

_NUMBER = "(?: ?(?:no|nr|num|number|code))"
_ID = re.compile(r"(?:.* )?(?:id|uid|uuid|pid|serial|code|ref)|id .*")
# Under these names whole numbers are labels however far apart they lie.
_LABEL = re.compile(
    r"(?:.* )?(?:(?:zip|postal|postcode|plz|cep|pincode|fips|(?:tele|cell)?phone|tel|telefon|fax"
    rf"|msisdn|ssn|isbn|ean|upc|gtin|imei|iban|barcode|sku){_NUMBER}? ?[0-9]*"
    r"|(?:post|pin|area|country|mobile|cell|contact|account|acct|card|invoice|order|policy|ticket"
    r"|customer|member|employee|patient|passport|licen[cs]e|tracking|serial|product|flight)"
    rf"{_NUMBER})"
)
_COUNTER = re.compile(
    r"(?:.* )?(?:no|nr|num|number|key|index|idx|row|record|seq|sequence|counter|obs|observation)"
    r"|sample|run|case|item|line|step|unit|part|lot|batch|wafer|n|i|unnamed 0|column 0|"
)
_STAMP = re.compile(r"(?:.* )?(?:date|datetime|timestamp|epoch|unixtime)(?: .*)?|when|day|datum")
_TIME = re.compile(r"(?:elapsed )?(?:time|t|ts|zeit|elapsed)(?: (?:s|ms|sec|min|h|utc))?")
# Ways to write a date as a number: its range, the microseconds in a unit, and the units to 1970.
_STAMPS = [(2e4, 8e4, 864e8, 25_569), *((3e8 * k, 4e9 * k, 1e6 / k, 0) for k in (1, 1e3, 1e6, 1e9))]
_DIGITS_OF_A_DATE = (19_000_101, 21_991_231)
PADDED_LABEL = 10_000  # with leading zeros, five digits are a code and no longer a count or a time
LONG_LABEL = 1e8  # nine digits, more than a measurement is usually known to
WILD_RANGES = 4  # interquartile ranges past a quartile
LEAST_DIALLED = 20  # values, to see how they are spread; one in so many is trimmed from each end
MOST_ROUND = 0.3  # of dialled numbers end in 0, where large measurements mostly do
LUMPY = 0.9  # of the range lies in the widest tenth of the gaps, when there are few prefixes
FILLED_RATIO = 3  # of the largest to the smallest, when numbers of one length fill their range
LEAST_SHUFFLED = 30  # rows; fewer distinct small numbers may be ranks or scores
EVEN_STEPS, STEP_SLACK = 0.8, 0.1  # so many of a clock's steps are this near to the usual one


@lru_cache(maxsize=1 << 14)
def words_of(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _has_wild_value(values: Floats) -> bool:
    low, high = np.quantile(values, [0.25, 0.75], method="nearest")
    reach = WILD_RANGES * max(high - low, 1)
    return bool(values.min() < low - reach or values.max() > high + reach)


def _has_one_length(values: Floats) -> bool:
    return bool(values.min() > 0 and len(f"{values.min():.0f}") == len(f"{values.max():.0f}"))


def _looks_dialled(sample: Floats) -> bool:
    """Whether long numbers of one length fill their range or share a few prefixes, as phone and
    account numbers do, and do not gather around a middle."""
    if len(sample) < LEAST_DIALLED or sample.min() < LONG_LABEL or not _has_one_length(sample):
        return False
    if np.mean(sample % 10 == 0) > MOST_ROUND:
        return False
    inner = np.sort(sample)[len(sample) // LEAST_DIALLED : -(len(sample) // LEAST_DIALLED)]
    gaps = np.sort(np.diff(inner))
    lumpy = gaps[-max(1, len(gaps) // 10) :].sum() > LUMPY * gaps.sum() > 0
    return bool(lumpy or inner[-1] > FILLED_RATIO * inner[0])


def is_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def _is_distinct(values: Floats) -> bool:
    return bool((np.diff(values) > 0).all() or np.diff(np.sort(values)).all())


def _counts_rows(values: Floats, sample: Floats) -> bool:
    """Whether the values are 0, 1, 2, … or 1, 2, 3, …, in order or, in a long table, shuffled."""
    count = len(values)
    if sample.min() < 0 or sample.max() > count or np.ptp(sample) < count / 2:
        return False
    if values.min() not in (0, 1) or np.ptp(values) != count - 1 or not is_whole(values):
        return False
    return count >= 3 and bool(
        (np.diff(values) == 1).all() or (count >= LEAST_SHUFFLED and _is_distinct(values))
    )


def _is_stamp(values: Floats) -> bool:
    ranges = [_DIGITS_OF_A_DATE, *(stamp[:2] for stamp in _STAMPS)]
    return any(low <= values.min() and values.max() <= high for low, high in ranges)


def as_dates(numbers: pl.Series) -> pl.Series:
    """Spreadsheet day numbers or Unix times as dates, if the column's name says they are."""
    filled = numbers.drop_nulls().cast(pl.Float64).drop_nans()
    if len(filled) and _STAMP.fullmatch(words_of(numbers.name)):
        for low, high, micros, epoch in _STAMPS:
            if filled.is_between(low, high).all():
                since = (numbers.cast(pl.Float64).fill_nan(None) - epoch) * (micros / 1000)
                return since.round().cast(pl.Int64).cast(pl.Datetime("ms"))
    return numbers


def _ticks(values: Floats) -> bool:
    """Whether the values rise mostly in equal steps, as a clock does and sorted readings do not."""
    steps = np.diff(values)
    usual = np.median(steps)
    even = np.abs(steps - usual) <= STEP_SLACK * usual
    return bool((steps > 0).all() and even.mean() >= EVEN_STEPS)


def label_note(name: str, values: Floats, sample: Floats, *, padded: bool) -> str | None:
    """Why a column labels its rows and measures nothing, or None.

    `sample` is a few of its finite values. A mere guess never sets aside a wild value.
    """
    words, whole = words_of(name), is_whole(sample)
    if whole and _counts_rows(values, sample):
        return "a row counter"
    is_id = whole and bool(_ID.fullmatch(words))
    unsigned = whole and sample.min() >= 0
    if unsigned and (_LABEL.fullmatch(words) or (padded and sample.max() >= PADDED_LABEL)):
        return "an id"
    counts = whole and (padded or bool(_COUNTER.fullmatch(words)))
    stamp, time = _STAMP.fullmatch(words), _TIME.fullmatch(words)
    dialled = whole and not (stamp or time) and _looks_dialled(sample)
    if not (is_id or counts or stamp or time or dialled):
        return None
    values = values[~np.isnan(values)]
    if len(values) < 3 or np.isinf(values).any():
        return None
    if (is_id or dialled) and _has_one_length(values) and is_whole(values):
        return "an id"
    if _has_wild_value(values):
        return None
    if ((stamp or time) and _is_stamp(values)) or (time and words != "t" and _ticks(values)):
        return "dates or times"
    if is_id and is_whole(values):
        return "an id"
    if counts and is_whole(values):
        if padded and _is_distinct(values):
            return "an id"
        steps = np.diff(values)
        if words != "column 0" and (steps > 0).all() and np.median(steps) <= 2:
            return "a row counter"
    return None
