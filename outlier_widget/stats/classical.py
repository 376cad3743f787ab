"""The classical Mahalanobis distance, with Hotelling's T² and the jackknife distance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats
from ..support.progress import working
from .arrays import check_number
from .ellipsoids import DistanceRule, chi2_quantile, classical_ellipsoid
from .frame import check_rows, rough_scaling
from .scaling import checked_columns
from .small_samples import member_cutoff


@dataclass(frozen=True)
class Mahalanobis:
    """All distances and limits are squared. `scores` are D², which is also T²."""

    scores: Floats
    flags: Bools
    jackknife: Floats
    t2_limit: float
    jackknife_limit: float
    rank: int
    rule: DistanceRule


@working("Measuring distances")
def mahalanobis(X: ArrayLike, *, quantile: float = 0.975, alpha: float = 0.05) -> Mahalanobis:
    """Distance from the mean in the metric of the covariance, flagged beyond χ²(`quantile`).

    `alpha` sets the T² and jackknife limits. Constant and collinear columns are dropped. With so
    few rows that no D² can reach the χ² cut-off, the T² limit flags instead.
    """
    check_number("quantile", quantile, 0, 1)
    check_number("alpha", alpha, 0, 1)
    columns = checked_columns(X, least_rows=4)
    scaling = rough_scaling(columns)
    n, p = columns.shape[1], int(np.count_nonzero(scaling.factor))
    check_rows(n, p, p + 2)
    ellipsoid = classical_ellipsoid(scaling.in_place(columns))
    rank = len(ellipsoid.whitening)
    scores = ellipsoid.distances(columns)

    ceiling = (n - 1) ** 2 / n
    t2_limit = member_cutoff(n, rank, 1 - alpha)
    cutoff = chi2_quantile(quantile, rank)
    rule = DistanceRule(scaling, ellipsoid, cutoff if cutoff < ceiling else t2_limit)
    limit = float(_jackknife(np.array(t2_limit), n))
    return Mahalanobis(
        scores, scores > rule.cutoff, _jackknife(scores, n), t2_limit, limit, rank, rule
    )


def _jackknife(squared: Floats, n: int) -> Floats:
    """The squared distance from the other n − 1 rows; infinite for a row alone off their plane."""
    with np.errstate(divide="ignore"):
        return np.asarray(
            n**2 * (n - 2) / (n - 1) * squared / np.maximum((n - 1) ** 2 - n * squared, 0)
        )
