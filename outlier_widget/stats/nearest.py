"""Distance to the nearest other rows, which finds a row in a gap that no ellipsoid shows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import BATCH_CELLS, Bools, Floats, slices
from ..support.progress import steps, working
from .arrays import NotApplicable, check_number
from .ellipsoids import squared_norms
from .scaling import checked_columns, log_fence, robust_scaling
from .search import nearest, places_in

REFERENCE_ROWS = 4096
LEAST_CUTOFF = 1.0  # a row within one robust standard deviation of its neighbours is not alone


@dataclass(frozen=True)
class Neighbours:
    """There is no `rule`, since judging a new row would need the old rows."""

    scores: Floats
    flags: Bools
    k: int
    cutoff: float
    rule: None = None


@working("Finding neighbours")
def neighbours(X: ArrayLike, k: int | None = None, *, seed: int = 0) -> Neighbours:
    """The mean distance to the `k` nearest other rows, on columns scaled by median and MAD.

    `k` defaults to a twentieth of the rows, from 5 to 50. Past 4,096 rows the neighbours come
    from a seeded sample of that many, which keeps the cost linear.
    """
    columns = checked_columns(X, least_rows=4)
    n = columns.shape[1]
    if k is None:
        k = min(50, max(5, n // 20), (n - 1) // 2)
    k = int(check_number("k", k, 1, REFERENCE_ROWS - 1))
    if k >= n:
        raise NotApplicable(f"It needs more than {k} rows to find {k} neighbours; there are {n}.")
    norms = squared_norms(robust_scaling(columns).in_place(columns))
    chosen = np.arange(n)
    if n > REFERENCE_ROWS:
        # Drawing by rank picks the same rows however the table is sorted.
        draws = np.random.default_rng(seed).choice(n, REFERENCE_ROWS, replace=False)
        chosen = np.argsort(norms)[draws]
    rows, own = columns.T, places_in(chosen, n)
    reference, scores = rows[chosen], np.empty(n)
    for part in steps(slices(n, k, BATCH_CELLS), "Finding neighbours"):
        scores[part] = nearest(rows[part], reference, k, own[part]).distances.mean(axis=1)
    cutoff = max(log_fence(scores), LEAST_CUTOFF)
    return Neighbours(scores, scores > cutoff, k, cutoff)
