"""PCOut (Filzmoser, Maronna and Werner 2008), with the defaults of R's mvoutlier."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats
from ..support.progress import working
from .arrays import NotApplicable, check_number, transform_in_place
from .ellipsoids import chi2_quantile
from .scaling import (
    SIGMA_PER_MAD,
    Scaling,
    checked_columns,
    median,
    median_and_mad,
    robust_scaling,
)

WEIGHT_FLOOR = 0.25
ROUNDING = 1e-10  # in MADs of the columns


@dataclass(frozen=True)
class Phase:
    """Turns a norm into a distance, and that into a weight that falls from `full` to `none`."""

    stretch: float
    full: float
    none: float

    def weights(self, distances: Floats) -> Floats:
        share = np.clip((distances - self.full) / max(self.none - self.full, ROUNDING), 0, 1)
        return np.asarray((1 - share**2) ** 2)


@dataclass(frozen=True)
class PCOutRule:
    """A PCOut fit. `components` is (k, p); each has a variance share and a kurtosis weight."""

    scaling: Scaling
    components: Floats
    shares: Floats
    component_scaling: Scaling
    kurtosis_weights: Floats
    location: Phase
    scatter: Phase
    cutoff: float

    def component_scores(self, X: ArrayLike) -> Floats:
        """The rows (n × k) on the robustly scaled components."""
        return self.component_scaling.in_place(self.components @ self.scaling.columns_of(X)).T

    def scores(self, X: ArrayLike) -> Floats:
        return self.judge(X).scores

    def flags(self, X: ArrayLike) -> Bools:
        return self.judge(X).flags

    def judge(self, X: ArrayLike) -> "PCOut":
        return _weigh(self, _norms(np.square(self.component_scores(X).T), self.kurtosis_weights))


@dataclass(frozen=True)
class PCOut:
    """`scores` are the scatter distances, since all clear outliers share one final weight."""

    scores: Floats
    flags: Bools
    weights: Floats
    location_distances: Floats
    location_weights: Floats
    scatter_weights: Floats
    rule: PCOutRule


@working("Running PCOut")
def pcout(X: ArrayLike, *, explained: float = 0.99, cutoff: float = 0.25) -> PCOut:
    """Weigh each row by its place on the components that hold `explained` of the variance.

    A row is flagged when its final weight is at most `cutoff`. Columns may outnumber rows.
    """
    check_number("explained", explained, 0, 1)
    check_number("cutoff", cutoff, 0, 1)
    columns = checked_columns(X, least_rows=4)
    scaling = robust_scaling(columns)
    components, shares = _components(scaling.in_place(columns), explained)
    k, n = len(components), columns.shape[1]
    scores = transform_in_place(columns, lambda part: components @ part, k)
    component_scaling = robust_scaling(scores, noise=ROUNDING)
    squares = np.square(component_scaling.in_place(scores), out=scores)

    excess = np.abs(np.einsum("ij,ij->i", squares, squares) / n - 3)
    kurtosis_weights = excess / excess.sum() if excess.any() else np.full(k, 1 / k)
    norms = _norms(squares, kurtosis_weights)
    if median(norms[1]) <= ROUNDING:
        raise NotApplicable(
            "Over half the rows coincide on the main components, so there is no typical "
            "distance to compare a row with."
        )
    middle, deviation = median_and_mad(norms)
    stretch = np.sqrt(chi2_quantile(0.5, k)) / middle
    location = Phase(
        float(stretch[0]),
        float(stretch[0] * np.quantile(norms[0], 1 / 3)),
        float(stretch[0] * (middle[0] + 2.5 * SIGMA_PER_MAD * deviation[0])),
    )
    scatter = Phase(float(stretch[1]), chi2_quantile(0.25, k) ** 0.5, chi2_quantile(0.99, k) ** 0.5)
    rule = PCOutRule(
        scaling, components, shares, component_scaling, kurtosis_weights, location, scatter, cutoff
    )
    return _weigh(rule, norms)


def _components(columns: Floats, explained: float) -> tuple[Floats, Floats]:
    """The fewest leading eigenvectors of the covariance whose share exceeds `explained`."""
    p, n = columns.shape
    mean = columns.mean(axis=1)
    if p > n:
        centred = columns - mean[:, None]
        variances, row_axes = np.linalg.eigh(centred.T @ centred)
        axes = centred @ row_axes
    else:
        # Columns are centred on their medians, within a standard deviation of the mean,
        # so this subtraction loses nothing.
        variances, axes = np.linalg.eigh(columns @ columns.T - n * np.outer(mean, mean))
    variances = variances[::-1]
    variances = variances[variances > 1e-14 * variances[0]]
    shares = variances / variances.sum()
    k = min(len(shares), 1 + np.count_nonzero(shares.cumsum() <= explained))
    leading = axes[:, ::-1][:, :k]
    return np.ascontiguousarray((leading / np.linalg.norm(leading, axis=0)).T), shares[:k]


def _norms(squares: Floats, kurtosis_weights: Floats) -> Floats:
    """The location norm and the scatter norm of every row, as two lines."""
    return np.asarray(
        np.sqrt(np.array([kurtosis_weights**2, np.ones_like(kurtosis_weights)]) @ squares)
    )


def _weigh(rule: PCOutRule, norms: Floats) -> PCOut:
    location_distances = rule.location.stretch * norms[0]
    scores = rule.scatter.stretch * norms[1]
    location, scatter = rule.location.weights(location_distances), rule.scatter.weights(scores)
    weights = (location + WEIGHT_FLOOR) * (scatter + WEIGHT_FLOOR) / (1 + WEIGHT_FLOOR) ** 2
    return PCOut(
        scores, weights <= rule.cutoff, weights, location_distances, location, scatter, rule
    )
