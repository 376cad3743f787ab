"""The class probabilities that a model of the user's gave the items."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Predictions:
    """`values` has a row per item, NaN where there is no prediction, and a column per name."""

    names: pl.Series
    values: Floats

    def covers(self, items: Ints) -> Bools:
        return np.asarray(~np.isnan(self.values[items]).any(axis=1))
