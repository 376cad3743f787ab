"""Says why a row is odd: each column's share of its distance, and a sentence."""

import numpy as np
import polars as pl

from ..support.arrays import Floats, Ints, chunks
from .analysis import Analysis
from .fences import Fences

ORDINARY = 3.0  # in scales from the column's centre
APART = 4.0  # in the fit's standard deviations, past which a value is odd by itself


def explanation(analysis: Analysis, fences: Fences, item: int) -> pl.DataFrame:
    data, items = analysis.data, np.array([item])
    values = data.values(items)[:, 0]
    block, ellipsoid = analysis.scaler.standardise(data, items), analysis.model.ellipsoid
    parts = np.multiply(*ellipsoid.offsets(block))
    parts[np.isnan(block)] = 0
    # A cell outside its fences would drag along what is expected of every other.
    lower, upper = fences.around(items)
    block[(values < lower[:, 0]) | (values > upper[:, 0])] = np.nan
    expected = ellipsoid.expected(block)
    infinite = np.isinf(values)
    shares = infinite.astype(np.float64) if infinite.any() else parts[:, 0]
    frame = pl.DataFrame(
        {
            "column": pl.Series(data.names, dtype=pl.String),
            "value": pl.Series(values).fill_nan(None),
            "expected": analysis.scaler.restore(expected, data.groups.codes[items])[:, 0],
            "share": shares / (shares.sum() or 1) + 0.0,
        }
    )
    return frame.sort("share", descending=True, maintain_order=True)


def sentences(analysis: Analysis, fences: Fences, items: Ints) -> pl.Series:
    """A sentence per item. Items with a cell outside never need the multivariate fit."""
    words = pl.repeat("", len(items), eager=True).alias("reason")
    outside = fences.outside[items]
    for places, describe in (
        (np.flatnonzero(outside), _of_cells),
        (np.flatnonzero(~outside), _of_combination),
    ):
        if len(places):
            pieces = chunks(len(places), len(analysis.data.names) // 8)
            texts = [describe(analysis, fences, items[places[piece]]) for piece in pieces]
            words = words.scatter(places, pl.concat(texts))
    return words


def _of_cells(analysis: Analysis, fences: Fences, items: Ints) -> pl.Series:
    data, each = analysis.data, np.arange(len(items))
    values = data.values(items)
    lower, upper = (np.broadcast_to(side, values.shape) for side in fences.around(items))
    scale = _unit_scale(analysis, items)
    with np.errstate(invalid="ignore", over="ignore"):
        beyond = np.where(np.isinf(values), np.inf, np.fmax(lower - values, values - upper) / scale)
    worst = np.where(np.isnan(beyond), -np.inf, beyond).argmax(axis=0), each
    high = values[worst] > upper[worst]
    fence = np.where(high, upper[worst], lower[worst])
    with np.errstate(invalid="ignore"):
        # Enough digits to tell the value from its fence.
        step = np.fmin(scale[worst], np.abs(values[worst] - fence) * 10)
    frame = pl.DataFrame(
        {
            "column": pl.Series(data.names).gather(worst[0]),
            "value": _shown(values[worst], step / 10),
            "fence": _shown(fence, step),
            "high": high,
            "infinite": np.isinf(values[worst]),
            "more": (beyond > 0).sum(axis=0) - 1,
        }
    )
    side = pl.when("high").then(pl.lit("upper")).otherwise(pl.lit("lower"))
    first = (
        pl.when("infinite")
        .then(pl.format("{} is infinite", "column"))
        .otherwise(pl.format("{} is {}; the {} fence is {}", "column", "value", side, "fence"))
    )
    rest = (
        pl.when(pl.col("more") > 1)
        .then(pl.format(" ({} more cells are outside)", "more"))
        .when(pl.col("more") == 1)
        .then(pl.lit(" (1 more cell is outside)"))
        .otherwise(pl.lit(""))
    )
    return frame.select(reason=first + rest).to_series()


def _of_combination(analysis: Analysis, _: Fences, items: Ints) -> pl.Series:
    data, each = analysis.data, np.arange(len(items))
    block = analysis.scaler.standardise(data, items)
    ellipsoid = analysis.model.ellipsoid
    expected, parts = ellipsoid.expected(block), np.multiply(*ellipsoid.offsets(block))
    missing = np.isnan(block)
    top = np.where(missing, -np.inf, parts).argmax(axis=0), each
    step = _unit_scale(analysis, items)[top]
    # A far cluster widens its column's scale, but not the fit, which leaves the cluster out.
    fitted = (block[top] - ellipsoid.centre[top[0]]) / ellipsoid.marginal_spread[top[0]]
    frame = pl.DataFrame(
        {
            "column": pl.Series(data.names).gather(top[0]),
            "value": _shown(data.values(items)[top], step / 10),
            "expected": _shown(
                analysis.scaler.restore(expected, data.groups.codes[items])[top], step
            ),
            "size": np.where(np.abs(fitted) > APART, fitted, block[top]),
            "present": (~missing).sum(axis=0),
            "all_ordinary": ~(np.abs(block) > ORDINARY).any(axis=0),
            "strong": analysis.judgement.strong[items],
        }
    )
    against = (
        pl.when(pl.col("present") > 1)
        .then(pl.format("the other values suggest {}", "expected"))
        .otherwise(pl.format("a usual value is {}", "expected"))
    )
    side = pl.when(pl.col("size") > 0).then(pl.lit("high")).otherwise(pl.lit("low"))
    fact = pl.format("{} is {}, where {}", "column", "value", against)
    reason = (
        pl.when(pl.col("present") == 0)
        .then(pl.lit("Every screened cell is missing"))
        .when(pl.col("size").abs() > ORDINARY)
        .then(pl.format("{} is unusually {} at {}; {}", "column", side, "value", against))
        .when(~pl.col("strong") | (pl.col("present") == 1))
        .then("Least expected: " + fact)
        .when("all_ordinary")
        .then("Each value is ordinary, but the combination is not: " + fact)
        .otherwise("An unusual combination: " + fact)
    )
    return frame.select(reason=reason).to_series()


def _unit_scale(analysis: Analysis, items: Ints) -> Floats:
    """Each cell's scale in the user's units, a line per column."""
    codes = analysis.data.groups.codes[items]
    scaler = analysis.scaler
    scale: Floats = scaler.scale[codes].T
    for column, transform in enumerate(scaler.transforms):
        if transform:
            centre = scaler.centre[codes, column]
            scale[column] = transform.back(centre + scale[column]) - transform.back(centre)
    return scale


def _shown(values: Floats, step: Floats) -> pl.Series:
    """Numbers as text, rounded to about a hundredth of `step`, but to three digits or more."""
    with np.errstate(divide="ignore", invalid="ignore"):
        digits = np.floor(np.log10(np.abs(values))) - np.floor(np.log10(step)) + 2
    digits = np.clip(np.nan_to_num(digits), 3, 15).astype(np.int64)
    text = pl.repeat("", len(values), eager=True)
    for count in np.unique(digits):
        places = np.flatnonzero(digits == count)
        rounded = pl.Series(values[places]).round_sig_figs(int(count))
        text = text.scatter(places, rounded.cast(pl.String).str.strip_suffix(".0"))
    # Rounding in binary leaves a tail such as 1.0000000000000003e+300 on extreme magnitudes.
    extreme = np.flatnonzero((np.abs(values) > 1e22) | ((np.abs(values) < 1e-15) & (values != 0)))
    exact = [f"{values[place]:.{digits[place]}g}" for place in extreme]
    return text.scatter(extreme, pl.Series(exact, dtype=pl.String))
