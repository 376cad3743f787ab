"""Turns a prediction into a value that its column could hold."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from .views import spread_of

MOST_DECIMALS = 6
ROUNDED = 0.95  # of a column's values must stop at a decimal for it to be the column's last
DIGITS = 3  # that an unrounded column's spread is given to
SLACK, MOST_SLACK = 1.2e-7, 0.01  # what 32 bits leave of a rounded value; and of its last digit
GLANCE = 100  # rows that show a column's decimals


@dataclass(frozen=True, eq=False)
class Possible:
    """Each column's least and greatest sound value, and its decimals."""

    least: Floats
    most: Floats
    decimals: Ints

    @classmethod
    def fit(cls, sound: Floats) -> Self:
        """`sound` has a line per column, in the user's units, with NaN for a doubtful cell."""
        spreads, decimals = spread_of(np.sort(sound[:, :GLANCE]))[2][:, 0], decimals_of(sound)
        unrounded = DIGITS - np.floor(np.log10(np.abs(spreads)))
        decimals = np.where(np.isnan(decimals), unrounded, decimals).astype(np.int64)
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


def decimals_of(numbers: Floats) -> Floats:
    """The last decimal of each line's values, or NaN if they are not rounded."""
    some, decimals = numbers[:, :GLANCE], np.full(len(numbers), np.nan)
    allowed = (1 - ROUNDED) * np.isfinite(some).sum(axis=1)
    # Each is tried, since a value that was held in 32 bits stops at two decimals but not at six.
    for places in reversed(range(MOST_DECIMALS + 1)):
        decimals[finer_than(some, places).sum(axis=1) <= allowed] = places
    return decimals


@np.errstate(over="ignore", invalid="ignore")
def finer_than(numbers: Floats, decimals: Floats | int) -> Bools:
    steps = numbers * 10.0**decimals
    finer: Bools = np.abs(steps - np.rint(steps)) > np.minimum(SLACK * np.abs(steps), MOST_SLACK)
    return finer


def _rounded(numbers: Floats, decimals: Ints) -> Floats:
    numbers = numbers.copy()
    for places in np.unique(decimals).tolist():
        lines = decimals == places
        with np.errstate(over="ignore", invalid="ignore"):
            rounded = np.round(numbers[lines], places)
        numbers[lines] = np.where(np.isfinite(rounded), rounded, numbers[lines])
    return numbers
