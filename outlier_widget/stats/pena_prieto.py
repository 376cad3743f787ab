"""The kurtosis method (Peña and Prieto 2001): peel along 2p directions, then readmit."""

from dataclasses import dataclass
from itertools import count
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Bools, Floats, Ints
from ..support.progress import working
from .arrays import NotApplicable, check_number
from .ellipsoids import DistanceRule, Ellipsoid, chi2_quantile, squared_norms
from .frame import Frame, fit_ellipsoid, frame_of
from .pursuit import extreme_directions, projected_kurtosis
from .scaling import Scaling, median, median_and_mad

MOST_COLUMNS = 100  # a pass costs about p³ per row
PEEL_ROWS = 2000
WILD = 1e5  # median distances; such a row is sure to be peeled, and would spoil the whitening
NO_SPREAD = 1e-9


@dataclass(frozen=True)
class Variant:
    """The constants in which the authors' program and their paper differ."""

    limits: Floats  # per direction, in unscaled MADs
    floor: int  # peeling leaves at least this many rows
    refill: int  # readmission begins from at least this many
    cutoff: float
    inflation: float


def _program(n: int, p: int) -> Variant:
    first, last = 3.05 + 0.324 * p, np.exp(1.522) * p**-0.268
    maximising = first - 0.75 * (first - last) * np.arange(p - 1) / max(p - 2, 1)
    limits = np.r_[maximising, last, np.full(p - 1, 3.5), 3.0]
    if p <= 20:  # the program's two-decimal table is 0.01 high in four places
        cutoff = round(chi2_quantile(0.99, p), 2) + 0.01 * (p in (1, 3, 11, 19))
    else:
        cutoff = (2.33 + (2 * p - 1) ** 0.5) ** 2 / 2
    return Variant(limits, min(2 * p, max(p + 2, n // 4)), max((n + p + 1) // 2, 2 * p), cutoff, 1)


def _paper(n: int, p: int) -> Variant:
    slope = np.log2(6.9 / 4.1 if p < 10 else 10.8 / 6.9)
    limits = np.full(2 * p, 6.9 * (p / 10) ** slope)
    shrinkage = float(np.interp(np.log(p), np.log([5, 10, 20]), [0.98, 0.95, 0.92]))
    return Variant(limits, (n + p + 1) // 2, 0, chi2_quantile(0.99, p), 1 / shrinkage)


VARIANTS = {"program": _program, "paper": _paper}


@dataclass(frozen=True)
class KurtosisDirections:
    """The first pass: p directions of greatest kurtosis, then p of least."""

    scaling: Scaling
    axes: Ellipsoid
    kurtosis: Floats

    @property
    def directions(self) -> Floats:
        """A column per direction, in the input's units."""
        return (self.axes.whitening * self.scaling.factor).T

    def projections(self, X: ArrayLike) -> Floats:
        """A column per direction, each of mean zero and variance one on the fitted rows."""
        return self.axes.coordinates(self.scaling.columns_of(X)).T


@dataclass(frozen=True)
class Kurtosis(KurtosisDirections):
    """`scores` are squared distances from the rows that were kept, and `flags` mark the rest.

    A row that was never peeled stays unflagged whatever its score, so `rule`, which knows only
    the score, may flag a few more of the fitted rows.
    """

    scores: Floats
    flags: Bools
    passes: int
    rule: DistanceRule


def kurtosis_directions(X: ArrayLike, *, seed: int = 0) -> KurtosisDirections:
    """Only the directions of `kurtosis`, at a small part of its cost."""
    frame = frame_of(X, MOST_COLUMNS)
    return _first_pass(frame, _rows_to_peel(frame, seed))[0]


@working("Running the kurtosis method")
def kurtosis(
    X: ArrayLike,
    *,
    variant: Literal["program", "paper"] = "program",
    max_passes: int | None = None,
    seed: int = 0,
) -> Kurtosis:
    """Peel the rows that stand out where kurtosis is extreme, then readmit those near the rest.

    `variant` chooses the constants of the authors' program or of their paper. Past 2,000 rows a
    seeded sample of that many is peeled, and every row is judged at readmission.
    """
    if variant not in VARIANTS:
        raise ValueError(f"variant must be 'program' or 'paper', not {variant!r}.")
    if max_passes is not None:
        check_number("max_passes", max_passes, 1)
    frame = frame_of(X, MOST_COLUMNS)
    points = frame.points
    rows = sample = _rows_to_peel(frame, seed)
    constants = VARIANTS[variant](len(rows), len(points))
    first, axes = _first_pass(frame, rows)
    for passes in count(1):
        before, rows = rows, _peel(axes.coordinates(points[:, rows]), rows, constants)
        if len(rows) in (len(before), constants.floor) or passes == max_passes:
            break
        following = _extreme_axes(points[:, rows])
        if following is None:
            break
        axes = following

    kept, fitted = _readmit(points, _refill(points, rows, sample, constants.refill), constants)
    rule = frame.rule(fitted, constants.cutoff)
    scores = fitted.distances(points)
    return Kurtosis(first.scaling, first.axes, first.kurtosis, scores, ~kept, passes, rule)


def _rows_to_peel(frame: Frame, seed: int) -> Ints:
    rows = frame.order
    if len(rows) > PEEL_ROWS:
        rows = frame.sample(PEEL_ROWS, np.random.default_rng(seed))
    squared = squared_norms(frame.points[:, rows])
    return rows[squared <= WILD**2 * max(1.0, median(squared))]


def _extreme_axes(points: Floats) -> Ellipsoid | None:
    """The map from points to their 2p projections; None if they lie on a hyperplane."""
    ellipsoid, log_det = fit_ellipsoid(points)
    if log_det == -np.inf:
        return None
    directions = extreme_directions(ellipsoid.coordinates(points))
    return Ellipsoid(ellipsoid.centre, directions @ ellipsoid.whitening)


def _first_pass(frame: Frame, rows: Ints) -> tuple[KurtosisDirections, Ellipsoid]:
    points = frame.points[:, rows]
    axes = _extreme_axes(points)
    if axes is None:
        # The few rows off the plane were wild or unsampled. Readmission will judge them.
        ellipsoid, _ = fit_ellipsoid(points)
        spanned = ellipsoid.coordinates(points).var(axis=1) > 0.25
        if not spanned.any():
            raise NotApplicable("Nearly all rows are identical, so no direction has a kurtosis.")
        along, across = ellipsoid.whitening[spanned], ellipsoid.whitening[~spanned]
        found = extreme_directions(ellipsoid.coordinates(points)[spanned]) @ along
        maximising, minimising = np.split(found, 2)
        axes = Ellipsoid(ellipsoid.centre, np.vstack([maximising, across, minimising, across]))
    moments = projected_kurtosis(axes.coordinates(points))
    return KurtosisDirections(frame.scaling, frame.rule(axes, 0).ellipsoid, moments), axes


def _peel(projections: Floats, rows: Ints, constants: Variant) -> Ints:
    centre, deviation = median_and_mad(projections)
    reach = np.where(deviation > NO_SPREAD, constants.limits * deviation, np.inf)
    worst = (np.abs(projections - centre[:, None]) / reach[:, None]).max(axis=0)
    if np.count_nonzero(worst <= 1) < constants.floor:
        return rows[np.argsort(worst)[: constants.floor]]
    return rows.compress(worst <= 1)


def _refill(points: Floats, rows: Ints, sample: Ints, size: int) -> Ints:
    """`rows`, filled up to `size` with the nearest of those peeled from `sample`."""
    peeled = np.setdiff1d(sample, rows)
    distances = fit_ellipsoid(points[:, rows])[0].distances(points[:, peeled])
    return np.concatenate([rows, peeled[np.argsort(distances)[: max(0, size - len(rows))]]])


def _readmit(points: Floats, rows: Ints, constants: Variant) -> tuple[Bools, Ellipsoid]:
    kept = np.zeros(points.shape[1], dtype=np.bool_)
    kept[rows] = True
    while True:
        fitted = fit_ellipsoid(points.compress(kept, axis=1))[0].inflated(constants.inflation)
        outside = np.flatnonzero(~kept)
        entering = outside[fitted.distances(points[:, outside]) <= constants.cutoff]
        if not len(entering):
            return kept, fitted
        kept[entering] = True
