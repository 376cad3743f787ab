"""The default method: fitted on a sample, it then judges each row alone."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Bools, Floats
from .clusters import separated_clusters
from .cutoffs import fence_reach, log_fence, normal_cutoff
from .ellipsoid import Ellipsoid
from .oddness import Oddness, fit_oddness
from .ranking import squash

CORE_SHARE = 0.6
READMIT = 2.5  # rows within this log fence shape the final fit


@dataclass(frozen=True)
class Judgement:
    """`oddness` is in [0, 1); `distance` is the squared robust distance."""

    oddness: Floats
    strong: Bools
    distance: Floats


@dataclass(frozen=True)
class Model:
    """A row is strong if it is too far as a whole, or if one cell is too unexpected."""

    ellipsoid: Ellipsoid
    distance_cutoff: float
    surprise_cutoff: float
    oddness: Oddness

    def judge(self, block: Floats) -> Judgement:
        offset, pull = self.ellipsoid.offsets(block)
        distance, surprise = _measures(self.ellipsoid, offset, pull)
        strong = (distance > self.distance_cutoff) | (surprise > self.surprise_cutoff)
        offset += self.ellipsoid.centre[:, None]
        return Judgement(squash(self.oddness.level(offset, distance)), strong, distance)


def sample_size(width: int) -> int:
    return int(np.clip(15 * width, 3000, 4000))


def fit_model(block: Floats, rows: int, seed: int) -> Model:
    """Fit to `block`, a standardised sample of a table of `rows` rows."""
    rng = np.random.default_rng(seed)
    has_value = ~np.isnan(block).all(axis=0)
    block = block[:, has_value] if has_value.sum() > 1 else np.nan_to_num(block)
    ordered = np.sort(block)
    noise = _column_noise(ordered)
    ellipsoid, core, unclustered = _robust_fit(block, noise, rng)
    offset, pull = ellipsoid.offsets(block)
    distance, surprise = _measures(ellipsoid, offset, ellipsoid.held_out(offset, pull, core))
    width, members = len(block), int(core.sum())
    # Where columns outnumber rows, shrinkage steadies the fit more than its freedom suggests.
    freedom = max(members - width, members / 2, 1)
    reach = fence_reach(ordered)
    return Model(
        ellipsoid,
        distance_cutoff=max(
            log_fence(distance[unclustered], reach),
            normal_cutoff(distance, width, max(freedom, width), rows),
        ),
        surprise_cutoff=max(
            log_fence(surprise[unclustered], reach),
            normal_cutoff(surprise, 1, freedom, rows, tests_per_row=width),
        ),
        oddness=fit_oddness(offset + ellipsoid.centre[:, None], _squares(offset, pull), rng),
    )


def _robust_fit(
    block: Floats, noise: Floats, rng: np.random.Generator
) -> tuple[Ellipsoid, Bools, Bools]:
    """The ellipsoid, the rows it was fitted to, and the rows outside any separated cluster."""
    width = len(block)
    missing = np.isnan(block)
    gappy = missing.any()
    filled = np.where(missing, 0, block)
    distance = _squares(filled, filled)
    plain_fence = max(log_fence(distance), 3.0 * width + 10)
    ellipsoid = Ellipsoid.sphere(width)

    def refit(rows: Bools) -> Ellipsoid:
        gaps = missing.compress(rows, axis=1) if gappy else None
        return ellipsoid.refit(filled.compress(rows, axis=1), noise, gaps)

    for _ in range(2 if gappy else 0):
        ellipsoid = refit(distance <= plain_fence)
        filled = ellipsoid.offsets(block)[0] + ellipsoid.centre[:, None]
    # Wild rows are pulled in rather than dropped, since a far cluster must be seen whole.
    pulled = filled * np.minimum(1, np.sqrt(2 * plain_fence / (distance + 1e-12)))
    unclustered = ~separated_clusters(pulled, noise, rng)
    for step in range(5):
        candidates = distance[unclustered]
        if step < 3:
            limit = float(np.quantile(candidates, CORE_SHARE, method="higher"))
        else:
            limit = max(log_fence(candidates, READMIT), 2.0 * width + 6)
        core = unclustered & (distance <= limit)
        ellipsoid = refit(core)
        if step < 4:
            offset, pull = ellipsoid.offsets(block)
            distance = _squares(offset, ellipsoid.held_out(offset, pull, core))
            filled = offset + ellipsoid.centre[:, None] if gappy else filled
    return ellipsoid, core, unclustered


def _squares(offset: Floats, pull: Floats) -> Floats:
    squares: Floats = np.maximum(np.einsum("ij,ij->j", offset, pull), 0)
    return squares


def _measures(ellipsoid: Ellipsoid, offset: Floats, pull: Floats) -> tuple[Floats, Floats]:
    """The squared distance, and the squared z-score of the cell least expected from the others."""
    residual = pull * ellipsoid.conditional_spread[:, None]
    return _squares(offset, pull), np.square(residual, out=residual).max(axis=0)


def _column_noise(ordered: Floats) -> Floats:
    """A variance floor for coarse or tied columns, so that an ordinary step is never a surprise."""
    noise = np.zeros(len(ordered))
    for column in np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).mean(axis=1) > 0.2):
        line = ordered[column]
        values, counts = np.unique(line[~np.isnan(line)], return_counts=True)
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        grain = np.median(np.repeat(np.minimum(gaps[1:], gaps[:-1]), counts))
        tied = max(0.0, counts.max() / counts.sum() - 0.25)
        noise[column] = max(min(grain, 2.5) ** 2 / 8, 1.5 * tied**2)
    return noise
