"""Words the cell that adds most to a row's robust distance."""

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Bools, Ints

from ...columns.data import Data
from ...scaler import Scaler
from ...wording import written_cells
from .covariance import Covariance

ORDINARY = 3.0  # in scales from the column's centre
APART = 4.0  # in the fit's standard deviations, past which a value is odd by itself


def sentences(
    data: Data, scaler: Scaler, covariance: Covariance, items: Ints, strong: Bools
) -> pl.Series:
    block, codes = scaler.standardise(data, items), data.groups.codes[items]
    expected, parts = covariance.expected(block), np.multiply(*covariance.offsets(block))
    missing = np.isnan(block)
    top = np.where(missing, -np.inf, parts).argmax(axis=0), np.arange(len(items))
    step = scaler.units[codes, top[0]]
    # A far cluster widens its column's scale, but not the fit, which leaves the cluster out.
    fitted = (block[top] - covariance.centre[top[0]]) / covariance.marginal_spread[top[0]]
    frame = pl.DataFrame(
        {
            "column": pl.Series(data.names).gather(top[0]),
            "value": written_cells(data, data.names, top[0], data.values(items)[top], step / 10),
            "expected": written_cells(
                data, data.names, top[0], scaler.restore(expected, codes)[top], step
            ),
            "size": np.where(np.abs(fitted) > APART, fitted, block[top]),
            "present": (~missing).sum(axis=0),
            "all_ordinary": ~(np.abs(block) > ORDINARY).any(axis=0),
            "strong": strong,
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
