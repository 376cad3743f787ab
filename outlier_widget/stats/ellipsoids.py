"""Squared distances from a centre in the metric of a covariance, and rules built on them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..support.arrays import CACHE_CELLS, Bools, Floats, slices
from .scaling import Scaling

WELL_CONDITIONED = 1e-6  # least over greatest eigenvalue that a covariance resolves to 1e-10
COLLINEAR = 1e-7  # least over greatest singular value, as in R's qr()


def chi2_quantile(share: float, degrees: int) -> float:
    return float(special.chdtri(degrees, 1 - share))


def truncation_factor(p: int, share: float) -> float:
    """Undoes the shrinkage of a covariance fitted to the central `share` of a normal sample."""
    return share / float(special.chdtr(p + 2, chi2_quantile(share, p)))


def squared_norms(columns: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", columns, columns))


def mean_and_covariance(columns: Floats) -> tuple[Floats, Floats]:
    p, n = columns.shape
    mean, products = columns.mean(axis=1), np.zeros((p, p))
    for part in slices(n, p, max(CACHE_CELLS, p * p)):
        centred = columns[:, part] - mean[:, None]
        products += centred @ centred.T
    return mean, products / (n - 1)


@dataclass(frozen=True)
class Ellipsoid:
    """`whitening` (rank × p) turns offsets from `centre` into uncorrelated unit coordinates."""

    centre: Floats
    whitening: Floats

    def coordinates(self, columns: Floats) -> Floats:
        return np.asarray(self.whitening @ (columns - self.centre[:, None]))

    def distances(self, columns: Floats) -> Floats:
        """The squared distance of every row."""
        p, n = columns.shape
        squared = np.empty(n)
        for part in slices(n, p):
            squared[part] = squared_norms(self.coordinates(columns[:, part]))
        return squared

    def inflated(self, factor: float) -> "Ellipsoid":
        """The ellipsoid of `factor` times the covariance."""
        return Ellipsoid(self.centre, self.whitening / np.sqrt(factor))


def classical_ellipsoid(columns: Floats) -> Ellipsoid:
    """The mean and covariance of all rows, without the directions in which nothing varies."""
    mean, covariance = mean_and_covariance(columns)
    spread = np.sqrt(np.diag(covariance))
    varying = spread > 0
    spread = spread[varying]
    variances, axes = np.linalg.eigh(covariance[varying][:, varying] / np.outer(spread, spread))
    if variances[0] < WELL_CONDITIONED * variances[-1]:
        # A covariance squares the condition number, so near collinearity is judged on the rows.
        rows = (columns[varying].T - mean[varying]) / spread
        _, singular, transposed = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
        kept = singular > COLLINEAR * singular[0]
        variances, axes = singular[kept] ** 2 / (len(rows) - 1), transposed[kept].T
    whitening = np.zeros((len(variances), len(mean)))
    whitening[:, varying] = (axes / np.sqrt(variances)).T / spread
    return Ellipsoid(mean, whitening)


@dataclass(frozen=True)
class DistanceRule:
    """Flags the rows whose squared distance from a fitted centre exceeds `cutoff`."""

    scaling: Scaling
    ellipsoid: Ellipsoid
    cutoff: float

    def scores(self, X: ArrayLike) -> Floats:
        return self.ellipsoid.distances(self.scaling.columns_of(X))

    def flags(self, X: ArrayLike) -> Bools:
        return self.scores(X) > self.cutoff

    @property
    def location(self) -> Floats:
        """The fitted centre in the input's units."""
        factor = self.scaling.factor
        return self.scaling.centre + self.ellipsoid.centre / np.where(factor > 0, factor, np.inf)

    @property
    def precision(self) -> Floats:
        """The inverse of the fitted covariance in the input's units."""
        whitening = self.ellipsoid.whitening * self.scaling.factor
        return np.asarray(whitening.T @ whitening)
