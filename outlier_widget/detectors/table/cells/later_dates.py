"""A later batch's dates have moved on, which is no mistake. Only the gaps between them count."""

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints, chunks
from outlier_widget.tables.values.durations import DAY

from .predictor import Predictor
from .reader import Reader
from .values import Possible

MOVED_SHARE = 0.05  # of a batch's dates lie outside the fit's, where it is of another period
# Its period reaches so many median deviations from its middle, and at least so far.
DEVIATIONS, LEAST_REACH = 8, 62 * DAY
FARTHEST = 20 * 365 * DAY  # from the fit's dates; 1970 and 2099 mostly stand for no date
OVERHANG = 0.05  # of the fit's period; a row may belong just past it, as a 31st day does
AGREEMENT, PROBED = 0.9, 200  # of so many rows, for a column to be a date's year or month


def date_shifts(
    reader: Reader, predictor: Predictor, possible: Possible, predictors: Ints
) -> dict[int, Floats]:
    """By column, how far each item's date lies past where the fit would have put that row.

    Dates that are each other's best `predictors`, as of an order and its delivery, share a shift.
    A column that repeats a date's year or month goes with it.
    """
    periods = {
        place: period
        for place, name in enumerate(reader.layout.numbers)
        if (dates := reader.data.dates.get(name)) is not None
        and (period := _in_period(dates, possible.least[place], possible.most[place]))
    }
    if not periods:
        return {}
    places, count = list(periods), len(reader.data)
    moved, credible = (np.array(part) for part in zip(*periods.values(), strict=True))
    calendar = _calendar_columns(reader, moved)
    shifts, ends = moved.copy(), np.array([possible.least, possible.most])[:, places, None]
    ends += OVERHANG * (ends - ends[::-1])
    for rows in chunks(count, len(reader.layout.names)):
        block = reader.block(rows)
        block.numbers[[*places, *calendar]] = np.nan
        shifts[:, rows] -= np.clip(predictor.expected(block).numbers[places], *ends)
    if len(tied := np.flatnonzero(np.isin(predictors[places], places))):
        shifts[tied] = shifts[tied[credible[tied].argmax(axis=0)], np.arange(count)]
    found = dict(zip(places, shifts, strict=True))
    for place, (line, part) in calendar.items():
        now, then = year_and_month(np.array([moved[line], moved[line] - shifts[line]]))[part]
        found[place] = now - then
    return found


def _in_period(dates: Floats, least: float, most: float) -> tuple[Floats, Bools] | None:
    """If they have moved on: those in their period, its middle for the rest, and which are in."""
    near = dates[(dates > least - FARTHEST) & (dates < most + FARTHEST)]
    if np.count_nonzero((near < least) | (near > most)) <= MOVED_SHARE * len(near):
        return None
    middle = np.median(near)
    reach = max(DEVIATIONS * np.median(np.abs(near - middle)), LEAST_REACH)
    credible = np.abs(dates - middle) <= reach
    return np.where(credible, dates, middle), credible


def _calendar_columns(reader: Reader, dates: Floats) -> dict[int, tuple[int, int]]:
    """The columns that repeat a year or month: the line of `dates`, and which of the two it is."""
    probe = slice(PROBED)
    numbers, parts = reader.raw(probe), year_and_month(dates[:, probe])
    shares = (
        (numbers[:, None, None] == parts.swapaxes(0, 1)).mean(axis=-1).reshape(len(numbers), -1)
    )
    places = np.flatnonzero(shares.max(axis=1) > AGREEMENT).tolist()
    return {place: divmod(int(shares[place].argmax()), len(parts)) for place in places}


def year_and_month(seconds: Floats) -> Floats:
    """Stacked on a new first axis."""
    months = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    return np.array([1970 + months // 12, 1 + months % 12], dtype=np.float64)
