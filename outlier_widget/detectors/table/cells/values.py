"""Turns a prediction into a value that its column could hold."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Floats, Ints

from ...stored import Stored
from .views import spread_of

MOST_DECIMALS = 6
ROUNDED = 0.95  # of a column's values must stop at a decimal for it to be the column's last
DIGITS = 3  # that an unrounded column's spread is given to
GLANCE = 100  # rows that show a column's decimals


@dataclass(frozen=True, eq=False)
class Possible(Stored):
    """Each column's least and greatest sound value, and its decimals."""

    least: Floats
    most: Floats
    decimals: Ints

    @classmethod
    def fit(cls, sound: Floats) -> Self:
        """`sound` has a line per column, in the user's units, with NaN for a doubtful cell."""
        some = sound[:, :GLANCE]
        digits = DIGITS - np.floor(np.log10(np.abs(spread_of(np.sort(some))[2][:, 0])))
        decimals = digits.astype(np.int64)
        with np.errstate(over="ignore", invalid="ignore"):
            for places in reversed(range(MOST_DECIMALS + 1)):
                longer = np.abs(np.round(some, places) - some) > 1e-12 * np.abs(some)
                stops = longer.sum(axis=1) <= (1 - ROUNDED) * np.isfinite(some).sum(axis=1)
                decimals[stops] = places
        ends = np.array([np.fmin.reduce(sound, axis=1), np.fmax.reduce(sound, axis=1)]).T
        # Rounded inwards, so that limits quote no more digits than the column's last.
        rounded, step = (
            _rounded(ends, decimals),
            10.0 ** -decimals.clip(-300, 300)[:, None] * [1, -1],
        )
        outside = (rounded - ends) * [1, -1] < 0
        least, most = _rounded(rounded + step * outside, decimals).T
        return cls(least, most, decimals)

    def held(self, numbers: Floats) -> Floats:
        """Within each column's range, and rounded as it is."""
        numbers = _rounded(numbers, self.decimals)
        held: Floats = np.fmin(np.fmax(numbers, self.least[:, None]), self.most[:, None]) + 0.0
        return held


def _rounded(numbers: Floats, decimals: Ints) -> Floats:
    numbers = numbers.copy()
    for places in np.unique(decimals).tolist():
        lines = decimals == places
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = np.round(numbers[lines], places)
        numbers[lines] = np.where(np.isfinite(rounded), rounded, numbers[lines])
    return numbers
