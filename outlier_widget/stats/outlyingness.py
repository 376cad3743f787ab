"""Stahel-Donoho outlyingness: a row's worst robust z-score over many directions."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import BATCH_CELLS, Bools, Floats, slices
from ..support.progress import steps, working
from .arrays import check_number
from .frame import frame_of
from .scaling import SIGMA_PER_MAD, Scaling, log_fence, median_and_mad

MOST_COLUMNS = 250
FIT_ROWS = 20_000
LEAST_CUTOFF = 2.0  # reached only when most scores are tied
NO_SPREAD = 1e-9  # where the bulk has a spread of one


@dataclass(frozen=True)
class OutlyingnessRule:
    """A row's z-scores are `directions` (d × p) times its scaled values, less `medians`."""

    scaling: Scaling
    directions: Floats
    medians: Floats
    cutoff: float

    def scores(self, X: ArrayLike) -> Floats:
        columns = self.scaling.columns_of(X)
        scores = np.empty(columns.shape[1])
        for part in steps(slices(len(scores), len(self.medians))):
            z = columns[:, part].T @ self.directions.T
            z -= self.medians
            scores[part] = np.abs(z, out=z).max(axis=1)
        return scores

    def flags(self, X: ArrayLike) -> Bools:
        return self.scores(X) > self.cutoff


@dataclass(frozen=True)
class StahelDonoho:
    scores: Floats
    flags: Bools
    rule: OutlyingnessRule


@working("Running Stahel-Donoho")
def stahel_donoho(X: ArrayLike, *, directions: int = 1000, seed: int = 0) -> StahelDonoho:
    """Outlyingness over `directions` normals to hyperplanes through random rows.

    Its size depends on the table's shape, so the cut-off is a fence on the scores themselves.
    In a direction where over half the rows tie, the whole table's spread stands in for the MAD.
    """
    check_number("directions", directions, 1)
    frame = frame_of(X, MOST_COLUMNS)
    rng = np.random.default_rng(seed)
    points = frame.points[:, frame.sample(FIT_ROWS, rng)]
    normals = _normals(points.T, directions, rng)
    medians, spreads = _measure(normals, points)
    if tied := np.count_nonzero(spreads <= NO_SPREAD):
        # Draws from rows that share a plane all give its normal, and none looks along the plane.
        extra = rng.normal(size=(tied, len(points)))
        normals = np.vstack([normals, extra / np.linalg.norm(extra, axis=1, keepdims=True)])
        medians, spreads = _measure(normals, points)
        spreads[spreads <= NO_SPREAD] = 1.0
    scaled = normals @ frame.bulk.whitening / spreads[:, None]
    offsets = medians / spreads + scaled @ frame.bulk.centre
    rule = OutlyingnessRule(frame.scaling, scaled, offsets, np.inf)
    scores = rule.scores(X)
    rule = replace(rule, cutoff=max(log_fence(scores), LEAST_CUTOFF))
    return StahelDonoho(scores, scores > rule.cutoff, rule)


def _measure(normals: Floats, points: Floats) -> tuple[Floats, Floats]:
    medians, deviations = np.empty((2, len(normals)))
    for part in steps(slices(len(normals), points.shape[1], BATCH_CELLS)):
        medians[part], deviations[part] = median_and_mad(normals[part] @ points)
    return medians, SIGMA_PER_MAD * deviations


def _normals(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Unit normals to the hyperplanes through `count` draws of p rows."""
    n, p = rows.shape
    draws = np.array([rng.choice(n, p, replace=False) for _ in range(count)])
    found = []
    for part in steps(slices(count, p * p, BATCH_CELLS), "Drawing directions"):
        chosen = rows[draws[part]]
        # The last column of a complete Q is orthogonal to the plane's edges even when tied rows
        # leave the plane undetermined, where solving for the normal would fail.
        edges = (chosen[:, 1:] - chosen[:, :1]).transpose(0, 2, 1)
        found.append(np.linalg.qr(edges, mode="complete").Q[:, :, -1])
    return np.concatenate(found)
