"""Numbers as they appear in a reason."""

import numpy as np
import polars as pl

from ..support.arrays import Floats

LEAST_DIGITS, MOST_DIGITS = 3, 15
# Outside these, rounding in binary leaves a tail such as 1.0000000000000003e+300.
LEAST_ROUNDED, MOST_ROUNDED = 1e-15, 1e22


def shown(values: Floats, step: Floats) -> pl.Series:
    """Numbers as text, rounded to about a hundredth of `step`, but to three digits or more."""
    with np.errstate(divide="ignore", invalid="ignore"):
        digits = np.floor(np.log10(np.abs(values))) - np.floor(np.log10(step)) + 2
    digits = np.clip(np.nan_to_num(digits), LEAST_DIGITS, MOST_DIGITS).astype(np.int64)
    text = pl.repeat("", len(values), eager=True)
    for count in np.unique(digits):
        places = np.flatnonzero(digits == count)
        text = text.scatter(places, exactly(pl.Series(values[places]).round_sig_figs(int(count))))
    sizes = np.abs(values)
    extreme = np.flatnonzero((sizes > MOST_ROUNDED) | ((sizes < LEAST_ROUNDED) & (values != 0)))
    exact = [f"{values[place]:.{digits[place]}g}" for place in extreme]
    return text.scatter(extreme, pl.Series(exact, dtype=pl.String))


def exactly(values: Floats | pl.Series) -> pl.Series:
    """Numbers as the shortest text that reads back as them."""
    return pl.Series(values).cast(pl.String).str.strip_suffix(".0")
