"""Well-conditioned coordinates for the affine equivariant methods.

Their answers do not depend on the coordinates, so they work where the bulk of the data is round,
collinear columns are gone, and a wild value cannot swamp the arithmetic.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats, Ints
from .arrays import NotApplicable, transform_in_place
from .ellipsoids import (
    DistanceRule,
    Ellipsoid,
    classical_ellipsoid,
    mean_and_covariance,
    squared_norms,
)
from .scaling import Scaling, checked_columns, median, median_and_mad, scaling_from

PROBE_ROWS = 2000  # enough for a rough scale
FLAT = 1e-12  # a variance this small, where the bulk has variance one, is rounding error
PULL_IN = 3.0  # median distances


def rough_scaling(columns: Floats) -> Scaling:
    """Brings each column's typical departure from its middle to about one."""
    centre, spread = median_and_mad(columns[:, :: 1 + columns.shape[1] // PROBE_ROWS])
    noise = 2 * np.spacing(np.abs(centre))
    for index in np.flatnonzero(spread <= noise):
        distances = np.abs(columns[index] - centre[index])
        others = distances[distances > noise[index]]
        spread[index] = np.quantile(others, 0.5, method="lower") if len(others) else 0
    return scaling_from(centre, spread)


def _pulled_in(columns: Floats) -> Floats:
    """Far rows moved towards a central row, which keeps every linear relation among columns."""
    anchor = columns[:, [np.argmin(squared_norms(columns))]]
    offsets = columns - anchor
    distances = np.sqrt(squared_norms(offsets))
    reach = PULL_IN * median(distances[distances > 0])
    offsets *= reach / np.maximum(distances, reach)
    offsets += anchor
    return offsets


@dataclass(frozen=True)
class Frame:
    """A table as `points` (rank × n), with the two maps that lead there."""

    scaling: Scaling
    bulk: Ellipsoid
    points: Floats
    order: Ints  # random draws index this, so they pick the same rows however the table is sorted

    def sample(self, size: int, rng: np.random.Generator) -> Ints:
        """Up to `size` rows in random order."""
        return self.order[rng.choice(len(self.order), min(size, len(self.order)), replace=False)]

    def rule(self, fitted: Ellipsoid, cutoff: float) -> DistanceRule:
        """An ellipsoid fitted to the points, as a rule for rows in the input's units."""
        centre = self.bulk.centre + np.linalg.pinv(self.bulk.whitening) @ fitted.centre
        whitening = fitted.whitening @ self.bulk.whitening
        return DistanceRule(self.scaling, Ellipsoid(centre, whitening), cutoff)

    def log_volume(self) -> float:
        """What to add to a covariance's log-determinant here to have it in the input's units."""
        factor = self.scaling.factor
        singular = np.linalg.svd(self.bulk.whitening, compute_uv=False)
        return float(-2 * (np.log(singular).sum() + np.log(factor[factor > 0]).sum()))


def check_rows(n: int, p: int, needed: int) -> None:
    if n < needed:
        raise NotApplicable(
            f"It needs at least {needed} rows for {p} columns, and there are {n}. "
            "PCOut works on wide tables."
        )


def frame_of(X: ArrayLike, most_columns: int) -> Frame:
    """The frame of a table that has more than twice as many rows as independent columns."""
    columns = checked_columns(X, least_rows=4)
    scaling = rough_scaling(columns)
    n, p = columns.shape[1], int(np.count_nonzero(scaling.factor))
    if min(n, p) > 4 * most_columns:
        raise _too_wide(p, most_columns)  # before the cubic work of finding the rank
    scaling.in_place(columns)
    bulk = classical_ellipsoid(_pulled_in(columns))
    rank = len(bulk.whitening)
    p = p if rank == n - 1 else rank
    check_rows(n, p, 2 * p + 1)
    if rank > most_columns:
        raise _too_wide(rank, most_columns)
    order = np.argsort(classical_ellipsoid(columns).distances(columns))
    return Frame(scaling, bulk, transform_in_place(columns, bulk.coordinates, rank), order)


def _too_wide(p: int, most: int) -> NotApplicable:
    return NotApplicable(
        f"It takes at most {most} columns, and there are {p}. PCOut works on wide tables."
    )


def ellipsoid_from(mean: Floats, covariance: Floats) -> tuple[Ellipsoid, float]:
    """The ellipsoid of some points of a frame, and the log-determinant of their covariance.

    Points on one hyperplane have no spread across it and a log-determinant of −∞. The spread of
    the whole table, which is one, then measures how far other rows lie off that plane.
    """
    variances, axes = np.linalg.eigh(covariance)
    flat = variances <= FLAT * max(1.0, variances[-1] * 1e-3)
    variances[flat] = 1.0
    log_det = -np.inf if flat.any() else float(np.log(variances).sum())
    return Ellipsoid(mean, (axes / np.sqrt(variances)).T), log_det


def fit_ellipsoid(points: Floats) -> tuple[Ellipsoid, float]:
    return ellipsoid_from(*mean_and_covariance(points))
