"""Numbers as they appear in a reason."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..support.arrays import Floats, Ints
from ..tables.values.durations import duration_text
from ..tables.values.moments import moment_text
from .columns.data import Data

LEAST_DIGITS, MOST_DIGITS = 3, 15
# Outside these, rounding in binary leaves a tail such as 1.0000000000000003e+300.
LEAST_ROUNDED, MOST_ROUNDED = 1e-15, 1e22
UNWRAPPED_DIGITS = 12  # adding and removing a turn spoils the last few


def shown(values: Floats, step: Floats) -> pl.Series:
    """Numbers as text, rounded to about a hundredth of `step`, but to three digits or more."""
    with np.errstate(divide="ignore", invalid="ignore"):
        digits = np.floor(np.log10(np.abs(values))) - np.floor(np.log10(step)) + 2
    digits = np.clip(np.nan_to_num(digits), LEAST_DIGITS, MOST_DIGITS).astype(np.int64)
    text = pl.repeat("", len(values), eager=True)
    for count in np.unique(digits):
        places = np.flatnonzero(digits == count)
        rounded = pl.Series(values[places]).round_sig_figs(int(count)).to_numpy()
        # Rounding to thousands can leave a tail such as 240699999.99999997.
        rounded = np.where(np.abs(rounded) >= 10.0**count, np.rint(rounded), rounded)
        text = text.scatter(places, exactly(rounded))
    sizes = np.abs(values)
    extreme = np.flatnonzero((sizes > MOST_ROUNDED) | ((sizes < LEAST_ROUNDED) & (values != 0)))
    exact = [f"{values[place]:.{digits[place]}g}" for place in extreme]
    return text.scatter(extreme, pl.Series(exact, dtype=pl.String))


def exactly(values: Floats | pl.Series) -> pl.Series:
    """Numbers as the shortest text that reads back as them."""
    return pl.Series(values).cast(pl.String).str.strip_suffix(".0")


def written(data: Data, name: str, values: Floats, step: Floats | None = None) -> pl.Series:
    """Values of a column of numbers or dates as its cells would hold them; null for NaN.

    They are exact, or else rounded as by `shown`.
    """
    if name in data.dates:
        whole_days = name in data.days
        texts = [None if np.isnan(at) else moment_text(at, whole_days=whole_days) for at in values]
        return pl.Series(texts, dtype=pl.String)
    if name in data.wraps:
        values = data.wraps[name].wrapped(values)
        values = pl.Series(values).round_sig_figs(UNWRAPPED_DIGITS).to_numpy()
    text = exactly(values) if step is None else shown(values, step)
    if name in data.durations:
        finite = np.flatnonzero(np.isfinite(values))
        lengths = [duration_text(float(seconds)) for seconds in text.gather(finite)]
        text = text.scatter(finite, pl.Series(lengths, dtype=pl.String))
    return text.scatter(np.flatnonzero(np.isnan(values)), None)


def written_cells(
    data: Data, names: Sequence[str], columns: Ints, values: Floats, step: Floats | None = None
) -> pl.Series:
    """`written` for cells of several columns, which are positions in `names`."""
    text = exactly(values) if step is None else shown(values, step)
    for column in np.unique(columns).tolist():
        name = names[column]
        if name in data.dates or name in data.wraps or name in data.durations:
            at = np.flatnonzero(columns == column)
            text = text.scatter(
                at, written(data, name, values[at], None if step is None else step[at])
            )
    return text.scatter(np.flatnonzero(np.isnan(values)), None)
