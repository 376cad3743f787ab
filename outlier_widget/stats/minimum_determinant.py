"""The reweighted minimum covariance determinant estimate, scaled as in R's robustbase."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats
from ..support.progress import working
from .arrays import check_number
from .concentration import tightest_rows
from .ellipsoids import DistanceRule, Ellipsoid, chi2_quantile, truncation_factor
from .frame import fit_ellipsoid, frame_of
from .small_samples import member_cutoff, newcomer_cutoff, raw_cutoff

MOST_COLUMNS = 250
QUANTILE = 0.975
READMITTED = 0.995  # the quantile within which a row returns to a small sample's fit

# Small-sample curves of Pison, Van Aelst and Willems (2002), at coverage 0.5 and 0.875.
# Each holds (u, v) for one column, (u, v) for two, and (a₂, b₂, a₃, b₃) for more.
Curve = tuple[tuple[float, ...], ...]
RAW_CURVES: tuple[Curve, Curve] = (
    (
        (0.262024211897096, 0.604756680630497),
        (0.673292623522027, 0.691365864961895),
        (1.42764571687802, 1.26263336932151, 1.06141115981725, 1.28907991440387),
    ),
    (
        (-0.351584646688712, 1.01646567502486),
        (0.446537815635445, 1.06690782995919),
        (0.455179464070565, 1.11192541278794, 0.294241208320834, 1.09649329149811),
    ),
)
REWEIGHTED_CURVES: tuple[Curve, Curve] = (
    (
        (1.11098143415027, 1.5182890270453),
        (3.11101712909049, 1.91401056721863),
        (1.02842572724793, 1.67659883081926, 0.26800273450853, 1.35968562893582),
    ),
    (
        (-0.66046776772861, 0.88939595831888),
        (0.79473550581058, 1.10081930350091),
        (0.544482443573914, 1.25994483222292, 0.343791072183285, 1.25159004257133),
    ),
)
LARGEST_CORRECTION = 10.0  # the curves were not fitted to a handful of rows, and diverge there


@dataclass(frozen=True)
class MCD:
    """`scores` are squared robust distances. `support` marks the tightest subset.

    `log_det` is that of the subset's plain covariance. It is −∞ for an exact fit, where the
    subset lies on a hyperplane; distance off that plane is then in units of the table's spread.
    """

    scores: Floats
    flags: Bools
    log_det: float
    support: Bools
    rule: DistanceRule


@working("Running MCD")
def mcd(
    X: ArrayLike,
    *,
    coverage: float = 0.5,
    starts: int | None = None,
    small_sample: bool = False,
    seed: int = 0,
) -> MCD:
    """Distance from the tightest `coverage` of the rows, reweighted; flagged beyond χ²(0.975).

    That flags far more than 2.5% of a clean table with few rows per column. `small_sample` takes
    Cerioli's (2010) cut-offs instead.
    The search makes 500 random `starts`, or up to 3,000 on a table so small that they cost little.
    """
    check_number("coverage", coverage, 0.5, 1)
    frame = frame_of(X, MOST_COLUMNS)
    points = frame.points
    p, n = points.shape
    if starts is None:
        starts = int(np.clip(3e6 / (n * p), 500, 3000))
    check_number("starts", starts, 1)
    half = (n + p + 1) // 2
    h = int(2 * half - n + 2 * coverage * (n - half))
    support = tightest_rows(frame, h, starts, np.random.default_rng(seed))

    raw, log_det = fit_ellipsoid(points.compress(support, axis=1))
    raw = raw.inflated(truncation_factor(p, h / n) * _correction(RAW_CURVES, n, p, coverage))
    if small_sample:
        fitted, cutoff = _reweighted_by_cerioli(points, raw, h / n)
    else:
        fitted, cutoff = _reweighted(points, raw, coverage)
    scores = fitted.distances(points)
    rule = frame.rule(fitted, cutoff)
    return MCD(scores, scores > cutoff, log_det + frame.log_volume(), support, rule)


def _reweighted(points: Floats, raw: Ellipsoid, coverage: float) -> tuple[Ellipsoid, float]:
    p, n = points.shape
    cutoff = chi2_quantile(QUANTILE, p)
    kept = raw.distances(points) < cutoff
    if kept.all():
        return fit_ellipsoid(points)[0], cutoff
    return _trimmed_fit(points, kept).inflated(
        _correction(REWEIGHTED_CURVES, n, p, coverage)
    ), cutoff


def _reweighted_by_cerioli(points: Floats, raw: Ellipsoid, share: float) -> tuple[Ellipsoid, float]:
    """He has a cut-off for the fitted rows and one for the others, but limits can hold only one.

    So the fitted rows that fail theirs leave the fit, and are then judged as others.
    """
    p, n = points.shape
    kept = raw.distances(points) < raw_cutoff(n, p, share, QUANTILE)
    # A subset that is tight by chance shuts out sound rows. Those near enough come back in turn.
    while True:
        near = newcomer_cutoff(max(int(kept.sum()), p + 1), p, READMITTED)
        wider = kept | (_trimmed_fit(points, kept).distances(points) <= near)
        if wider.sum() == kept.sum():
            break
        kept = wider
    own = member_cutoff(max(int(kept.sum()), p + 2), p, QUANTILE)
    passed = kept & (_trimmed_fit(points, kept).distances(points) <= own)
    return _trimmed_fit(points, passed), newcomer_cutoff(max(int(passed.sum()), p + 1), p, QUANTILE)


def _trimmed_fit(points: Floats, kept: Bools) -> Ellipsoid:
    fitted, _ = fit_ellipsoid(points.compress(kept, axis=1))
    return fitted.inflated(truncation_factor(len(points), QUANTILE))


def _correction(curves: tuple[Curve, Curve], n: int, p: int, coverage: float) -> float:
    shrinkage = [_shrinkage(curve, n, p) for curve in curves]
    share = float(np.interp(coverage, [0.5, 0.875, 1], [*shrinkage, 1]))
    return 1 / max(share, 1 / LARGEST_CORRECTION)


def _shrinkage(curve: Curve, n: int, p: int) -> float:
    if p <= 2:
        u, v = curve[p - 1]
        return float(1 - np.exp(u) / n**v)
    a2, b2, a3, b3 = curve[2]
    g2, g3 = a2 / p**b2, a3 / p**b3
    return float(1 - g2 * (2 * p**2 / n) ** (np.log(g2 / g3) / np.log(1.5)))
