"""Centring and scaling columns. Here and in every method, `columns` is a (p, n) array."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats, slices
from ..support.workers import threaded
from .arrays import NotApplicable, as_table, copy_columns
from .selection import WORTH_SELECTING, ranked

# Of a normal distribution: its standard deviation over three measures of its spread, and the point
# past which half a percent of it lies.
SIGMA_PER_MAD, SIGMA_PER_MEAN_DEVIATION, IQR_PER_SIGMA = 1.4826, 1.253314, 1.34898
HALF_PERCENT = 2.5758
LOG_OFFSET = 0.1  # the authors' own, which keeps a score of zero finite
FARTHEST = 1e60  # in spreads; a fourth power of this still fits in a float


def checked_columns(X: ArrayLike, least_rows: int) -> Floats:
    """A private copy of a finite table's columns."""
    columns = copy_columns(as_table(X))
    p, n = columns.shape
    if n < least_rows or p == 0:
        raise NotApplicable(
            f"It needs at least {least_rows} rows and one column, and the table is {n} × {p}."
        )
    finite = np.isfinite(columns).all(axis=1)
    if not finite.all():
        raise NotApplicable(
            f"Column {np.argmin(finite)} has missing or infinite values. "
            "Fill or drop them, or use screen(), which handles them."
        )
    return columns


def median_in_place(lines: Floats) -> Floats:
    """The median along the last axis, which is left reordered."""
    n = lines.shape[-1]
    lines.partition(n // 2, axis=-1)  # one k at a time is vectorised, and several are not
    upper = lines[..., n // 2]
    return upper.copy() if n % 2 else np.asarray(lines[..., : n // 2].max(axis=-1) / 2 + upper / 2)


def median(values: Floats) -> float:
    below, above = ranked(values, [(len(values) - 1) // 2, len(values) // 2])
    return below / 2 + above / 2


def median_and_mad(lines: Floats) -> tuple[Floats, Floats]:
    """Each line's median and median absolute deviation, with no consistency factor."""
    centre, deviation = np.empty(len(lines)), np.empty(len(lines))

    def measure(part: slice) -> None:
        scratch = lines[part].copy()
        centre[part] = median_in_place(scratch)
        scratch -= centre[part, None]
        deviation[part] = median_in_place(np.abs(scratch, out=scratch))

    def measure_long(at: int) -> None:
        centre[at] = median(lines[at])
        offsets = lines[at] - centre[at]
        deviation[at] = median(np.abs(offsets, out=offsets))

    if lines.shape[1] < WORTH_SELECTING:
        threaded(measure, slices(*lines.shape), lines.size)
    else:
        threaded(measure_long, range(len(lines)), lines.size)
    return centre, deviation


@dataclass(frozen=True)
class Scaling:
    """(x − `centre`) × `factor` per column. A constant column has a factor of zero."""

    centre: Floats
    factor: Floats

    def in_place(self, columns: Floats) -> Floats:
        def scale(part: slice) -> None:
            lines = columns[part]
            with np.errstate(over="ignore"):
                lines -= self.centre[part, None]
                lines *= self.factor[part, None]
            np.clip(lines, -FARTHEST, FARTHEST, out=lines)

        threaded(scale, slices(*columns.shape), columns.size)
        return columns

    def columns_of(self, X: ArrayLike) -> Floats:
        """The scaled columns of a table of new rows."""
        table = as_table(X)
        if table.shape[1] != len(self.centre):
            raise ValueError(
                f"The fit has {len(self.centre)} columns, and these rows have {table.shape[1]}."
            )
        return self.in_place(copy_columns(table))


def scaling_from(centre: Floats, spread: Floats) -> Scaling:
    if not spread.any():
        raise NotApplicable("Every column is constant, so no row differs from another.")
    return Scaling(centre, np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0))


def robust_scaling(columns: Floats, noise: float = 0.0) -> Scaling:
    """Median and MAD, with the mean deviation for a column whose MAD is only rounding error."""
    centre, deviation = median_and_mad(columns)
    spread = SIGMA_PER_MAD * deviation
    for index in np.flatnonzero(deviation <= np.maximum(noise, np.spacing(np.abs(centre)))):
        distances = np.abs(columns[index] - centre[index])
        varies = distances.max() > max(noise, 2 * np.spacing(abs(centre[index])))
        spread[index] = varies * SIGMA_PER_MEAN_DEVIATION * (distances / len(distances)).sum()
    return scaling_from(centre, spread)


def log_fence(scores: Floats) -> float:
    """The cut-off of Rousseeuw, Raymaekers and Hubert (2018): 2.58 MADs up on a log scale."""
    centre, deviation = median_and_mad(np.log(LOG_OFFSET + scores)[None])
    return float(np.exp(centre[0] + HALF_PERCENT * SIGMA_PER_MAD * deviation[0]) - LOG_OFFSET)
