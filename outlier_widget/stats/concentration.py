"""The FAST-MCD search (Rousseeuw and Van Driessen 1999) for the tightest h rows.

A C-step takes the h rows nearest to a fit and fits those; the determinant never rises.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ..support.arrays import BATCH_CELLS, Bools, Floats, slices
from ..support.progress import checkpoint, steps
from .ellipsoids import Ellipsoid, mean_and_covariance
from .frame import Frame, ellipsoid_from
from .selection import ranked

# The paper's search: starts are tried in so many groups of rows, and each passes on its best.
GROUP_ROWS, GROUPS, KEPT = 300, 5, 10
ROWS_PER_COLUMN = 6  # a group of a wide table has more, or its halves would be singular
FIRST_STEPS, POOLED_STEPS, NARROWING_STEPS = 3, 2, 8  # in a group, in all, and in a small table
FINISH_ALL_UP_TO = 5000  # rows; past this, only the best candidate is taken to the end
SMALL_TABLE_GAIN = 4  # times the candidates are kept in such a table, where they cost little
MOST_STEPS = 100  # C-steps converge in a few dozen
LEAST_GAIN = 1e-7  # in a tall table's log-determinant, which single rows go on shaving
RIDGE = 1e-11  # far below the bulk's variance of one, and far above its rounding
QUADRATIC_UP_TO = 40  # columns; beyond, the products of all pairs outgrow their use


@dataclass(frozen=True)
class Fits:
    means: Floats
    covariances: Floats

    def best(self, count: int) -> "Fits":
        """The fits of least determinant, without repeats."""
        log_dets = np.linalg.slogdet(self.covariances)[1]
        chosen = np.unique(log_dets.round(8), return_index=True)[1][:count]
        return Fits(self.means[chosen], self.covariances[chosen])


def _ridged(means: Floats, covariances: Floats) -> Fits:
    """Fits that can be inverted even where the rows lie on a plane."""
    diagonals = np.einsum("kii->ki", covariances)
    diagonals += RIDGE * (1 + diagonals.mean(axis=1) + np.square(means).mean(axis=1))[:, None]
    return Fits(means, covariances)


def _fit_rows(chosen: Floats) -> Fits:
    """One fit for each (rows × p) layer."""
    means = chosen.mean(axis=1)
    centred = chosen - means[:, None]
    return _ridged(means, centred.transpose(0, 2, 1) @ centred / chosen.shape[1])


def _nearest(distances: Floats, h: int) -> Bools:
    """Marks exactly h least distances on each line."""
    if distances.ndim == 1:
        edge = np.array(ranked(distances, [h - 1]))
    else:
        edge = np.partition(distances, h - 1, axis=-1)[..., h - 1 : h]
    inside = distances <= edge
    if np.count_nonzero(inside) > h * edge.size:
        on_edge = distances == edge
        room = h - (distances < edge).sum(axis=-1, keepdims=True)
        inside &= ~on_edge | (on_edge.cumsum(axis=-1) <= room)
    return inside


class Pool:
    """Some rows (n × p) on which many candidates take their C-steps together."""

    def __init__(self, rows: Floats, share: float) -> None:
        self.rows = rows
        self.h = min(len(rows), int(np.ceil(share * len(rows) - 1e-9)))
        self.pairs = np.triu_indices(rows.shape[1])

    @cached_property
    def features(self) -> Floats:
        """Each row followed by its products in pairs: distances and moments are linear in these."""
        return np.hstack([self.rows, self.rows[:, self.pairs[0]] * self.rows[:, self.pairs[1]]])

    def starts(self, count: int, rng: np.random.Generator) -> Fits:
        n, p = self.rows.shape
        return _fit_rows(self.rows[rng.random((count, n)).argpartition(p, axis=1)[:, : p + 1]])

    def step(self, fits: Fits) -> Fits:
        p = self.rows.shape[1]
        precisions = np.asarray(np.linalg.inv(fits.covariances), dtype=np.float64)
        if p > QUADRATIC_UP_TO:
            parts = slices(len(precisions), self.rows.size, BATCH_CELLS)
            return _joined(
                [self._step_directly(fits.means[at], precisions[at]) for at in steps(parts)]
            )
        first, second = self.pairs
        linear = -2 * np.einsum("kij,kj->ki", precisions, fits.means)
        quadratic = precisions[:, first, second] * np.where(first == second, 1, 2)
        # Each line lacks its constant term, which does not change who is nearest.
        inside = _nearest(np.hstack([linear, quadratic]) @ self.features.T, self.h)
        moments = inside.astype(np.float64) @ self.features / self.h
        means, covariances = moments[:, :p], np.empty_like(precisions)
        covariances[:, first, second] = covariances[:, second, first] = moments[:, p:]
        return _ridged(means, covariances - means[:, :, None] * means[:, None, :])

    def _step_directly(self, means: Floats, precisions: Floats) -> Fits:
        offsets = self.rows - means[:, None]
        distances = np.einsum("kij,kij->ki", offsets @ precisions, offsets)
        return _fit_rows(self.rows[distances.argpartition(self.h - 1, axis=1)[:, : self.h]])

    def steps(self, fits: Fits, count: int) -> Fits:
        """Up to `count` C-steps, ending early once no candidate moves."""
        for _ in range(count):
            checkpoint()
            before, fits = fits, self.step(fits)
            if np.array_equal(before.means, fits.means):
                break
        return fits


def _joined(parts: list[Fits]) -> Fits:
    return Fits(
        np.concatenate([part.means for part in parts]),
        np.concatenate([part.covariances for part in parts]),
    )


def tightest_rows(frame: Frame, h: int, starts: int, rng: np.random.Generator) -> Bools:
    """The h rows of least covariance determinant that the search finds."""
    p, n = frame.points.shape
    group_rows = max(GROUP_ROWS, ROWS_PER_COLUMN * p)
    rows = np.ascontiguousarray(frame.points[:, frame.sample(GROUPS * group_rows, rng)].T)
    pool = Pool(rows, h / n)
    groups = [Pool(part, h / n) for part in np.array_split(rows, max(1, len(rows) // group_rows))]
    each = -(-starts // len(groups))
    kept = (1 if n > FINISH_ALL_UP_TO else SMALL_TABLE_GAIN) * GROUPS * KEPT // len(groups)
    batches = list(product(groups, slices(each, p * p, BATCH_CELLS)))
    found = [
        group.steps(group.starts(batch.stop - batch.start, rng), FIRST_STEPS).best(kept)
        for group, batch in steps(batches, "Trying MCD's starts")
    ]
    fits = pool.steps(_joined(found), POOLED_STEPS)
    if n <= FINISH_ALL_UP_TO:
        # Early determinants foretell final ones poorly, so small tables narrow the field slowly.
        fits = pool.steps(fits.best(GROUPS * KEPT), NARROWING_STEPS)
    fits = pool.steps(fits.best(KEPT), MOST_STEPS)
    fits = fits.best(KEPT if n <= FINISH_ALL_UP_TO else 1)
    tolerance = 0.0 if n <= FINISH_ALL_UP_TO else LEAST_GAIN
    finished = [
        _converge(frame.points, mean, covariance, h, tolerance)
        for mean, covariance in steps([*zip(fits.means, fits.covariances, strict=True)])
    ]
    return min(finished, key=lambda candidate: candidate[0])[1]


def _converge(
    points: Floats, mean: Floats, covariance: Floats, h: int, tolerance: float
) -> tuple[float, Bools]:
    """C-steps on all rows until the log-determinant gains no more than `tolerance`."""
    variances, axes = np.linalg.eigh(covariance)
    inside = _nearest(Ellipsoid(mean, (axes / np.sqrt(variances)).T).distances(points), h)
    mean, covariance = mean_and_covariance(points.compress(inside, axis=1))
    ellipsoid, log_det = ellipsoid_from(mean, covariance)
    for _ in range(MOST_STEPS):
        checkpoint()
        if log_det == -np.inf:
            break
        before, inside = inside, _nearest(ellipsoid.distances(points), h)
        # Few rows change sides, so the moments are updated and not summed afresh.
        moved = np.flatnonzero(before != inside)
        offsets = points[:, moved] - mean[:, None]
        signed = offsets * np.where(inside[moved], 1, -1)
        shift = signed.sum(axis=1) / h
        mean = mean + shift
        covariance = covariance + (signed @ offsets.T - h * np.outer(shift, shift)) / (h - 1)
        previous = log_det
        ellipsoid, log_det = ellipsoid_from(mean, covariance)
        if previous - log_det <= tolerance:
            break
    return log_det, inside
