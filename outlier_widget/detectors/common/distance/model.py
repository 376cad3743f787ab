"""The robust distance: fitted on a sample, it then judges each row alone."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from ...stored import Stored
from .clusters import separated_clusters
from .covariance import WIDEST_PART, Covariance
from .cutoffs import LEAST_SQUARE, fence_reach, normal_cutoff, tail_fence
from .oddness import Oddness, fit_oddness

CORE_SHARE = 0.6  # of the rows, the most central, which a third of outliers cannot reach
READMIT = 2.5  # rows within this log fence shape the final fit
CORE_STEPS, READMIT_STEPS = 3, 2  # refits to the core, then to all that fit with it
FILL_STEPS = 2  # of the EM algorithm, before clusters are sought among rows with gaps
MUCH_MISSING = 0.25  # of the cells; steps are then costly and short, so fewer are made, but hasty
SETTLED = 0.004  # of the rows; to move no more is not worth another fit of a wide table
ROWS_PER_COLUMN, LEAST_SAMPLE = 12, 3000  # enough to fix a covariance
# Squared distances, as (per column, plus), beyond nearly all normal rows at any width.
PLAINLY_FAR, ORDINARY = (3.0, 10), (2.0, 6)
PULLED_TO = 2  # times the plain fence, in squared distance: still far, but not overwhelming
LEAST_FREEDOM = 0.5  # per fitted row; shrinkage leaves that much however many the columns
TIED_SHARE = 0.2  # of neighbouring values being equal makes a column coarse
WIDEST_GRAIN = 2.5  # in scales; a longer step between values is a departure, not rounding
GRAIN_VARIANCE = 1 / 8  # per squared step, so that one step is under three standard deviations
# One value held by more than a quarter of the rows shrinks the scale, which this makes up for.
USUAL_TIE, TIE_VARIANCE = 0.25, 1.5


class Distances(NamedTuple):
    """`level` is about 0 for a typical row. The others are squares, as `_measures` gives them."""

    level: Floats
    strong: Bools
    distance: Floats
    surprise: Floats


@dataclass(frozen=True)
class Model(Stored):
    """A row is strong if it is too far as a whole, or if one cell is too unexpected."""

    covariance: Covariance = field(metadata={"key": "ellipsoid"})
    distance_cutoff: float
    surprise_cutoff: float
    oddness: Oddness

    def judge(self, block: Floats) -> Distances:
        offset, pull = self.covariance.offsets(block, rough=True)
        distance, surprise = _measures(self.covariance, offset, pull)
        strong = (distance > self.distance_cutoff) | (surprise > self.surprise_cutoff)
        offset += self.covariance.centre.astype(offset.dtype)[:, None]
        return Distances(self.oddness.level(offset, distance), strong, distance, surprise)


def sample_size(width: int) -> int:
    """Each run of a wide table's columns is fitted apart, and needs only its own rows."""
    return max(LEAST_SAMPLE, ROWS_PER_COLUMN * width // -(-width // WIDEST_PART))


def fit_model(block: Floats, rows: int) -> Model:
    """Fit to `block`, a standardised sample of a table of `rows` rows."""
    # The sample's order is already as good as random, and the result should follow from the data.
    rng = np.random.default_rng(0)
    has_value = ~np.isnan(block).all(axis=0)
    if not has_value.all():
        block = block[:, has_value] if has_value.sum() > 1 else np.nan_to_num(block)
    ordered = np.sort(block)
    noise = _column_noise(ordered)
    (covariance, core, filled, fitted, distance, surprise), unclustered = _robust_fit(
        block, noise, rng
    )
    width, members = len(block), int(core.sum())
    # Where columns outnumber rows, shrinkage steadies the fit more than its freedom suggests.
    freedom = max(members - width, LEAST_FREEDOM * members, 1)
    reach = fence_reach(ordered)
    return Model(
        covariance,
        distance_cutoff=max(
            tail_fence(distance[unclustered], reach),
            normal_cutoff(distance, width, max(freedom, width), rows),
        ),
        surprise_cutoff=max(
            tail_fence(surprise[unclustered], reach),
            normal_cutoff(surprise, 1, freedom, rows, tests_per_row=width),
        ),
        oddness=fit_oddness(filled, fitted, rng),
    )


class _Trial(NamedTuple):
    """A fit to the `core` rows. `distance` and `surprise` hold each row out, and `fitted` not."""

    covariance: Covariance
    core: Bools
    filled: Floats
    fitted: Floats
    distance: Floats
    surprise: Floats

    @classmethod
    def of(cls, covariance: Covariance, core: Bools, filled: Floats, missing: Bools) -> "_Trial":
        offset, pull = covariance.offsets(filled, rough=True, guessed=missing)
        fitted = _squares(offset, pull)
        covariance.hold_out(offset, pull, core)
        measures = _measures(covariance, offset, pull)
        offset += covariance.centre.astype(offset.dtype)[:, None]
        return cls(covariance, core, offset, fitted, *measures)


def _robust_fit(block: Floats, noise: Floats, rng: np.random.Generator) -> tuple[_Trial, Bools]:
    """The last fit, and the rows outside any separated cluster."""
    width = len(block)
    missing = np.isnan(block)
    share = float(np.count_nonzero(missing) / missing.size)
    gappy, hurried = share > 0, share > MUCH_MISSING
    filled = np.where(missing, 0, block) if gappy else block
    distance = _squares(filled, filled)
    plain_fence = max(tail_fence(distance), float(np.polyval(PLAINLY_FAR, width)))
    covariance = Covariance.sphere(width)

    def refit(rows: Bools, *, hasty: bool) -> Covariance:
        gaps = missing.compress(rows, axis=1) if gappy else None
        return covariance.refit(filled.compress(rows, axis=1), noise, gaps, hasty=hasty)

    for _ in range(FILL_STEPS - hurried if gappy else 0):
        covariance = refit(distance <= plain_fence, hasty=hurried)
        filled = covariance.offsets(block, rough=True)[0] + covariance.centre[:, None]
    # Wild rows are pulled in rather than dropped, since a far cluster must be seen whole.
    pulled = filled * np.minimum(1, np.sqrt(PULLED_TO * plain_fence / (distance + LEAST_SQUARE)))
    unclustered = ~separated_clusters(pulled, noise, rng)
    core_steps, settled = CORE_STEPS - hurried, 0.0
    if width > WIDEST_PART:  # distances then vary so little that the first core is the last
        core_steps, settled = 1, SETTLED
    trial = None
    for step in range(1, core_steps + READMIT_STEPS + 1):
        candidates = distance[unclustered]
        if step <= core_steps:
            limit = float(np.quantile(candidates, CORE_SHARE, method="higher"))
        else:
            limit = max(tail_fence(candidates, READMIT), float(np.polyval(ORDINARY, width)))
        core = unclustered & (distance <= limit)
        if trial and not gappy and np.mean(trial.core != core) <= settled:
            continue
        covariance = refit(core, hasty=hurried and step <= core_steps)
        trial = _Trial.of(covariance, core, filled, missing)
        distance, filled = trial.distance, trial.filled if gappy else filled
    assert trial
    return trial, unclustered


def _squares(offset: Floats, pull: Floats) -> Floats:
    squares: Floats = np.maximum(np.einsum("ij,ij->j", offset, pull), 0, dtype=np.float64)
    return squares


def _measures(covariance: Covariance, offset: Floats, pull: Floats) -> tuple[Floats, Floats]:
    """The squared distance, and the squared z-score of the cell least expected from the others."""
    residual = pull * covariance.conditional_spread.astype(pull.dtype)[:, None]
    return _squares(offset, pull), np.abs(residual, out=residual).max(axis=0).astype(float) ** 2


def _column_noise(ordered: Floats) -> Floats:
    """A variance floor for coarse or tied columns, so that an ordinary step is never a surprise."""
    noise = np.zeros(len(ordered))
    for column in np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).mean(axis=1) > TIED_SHARE):
        line = ordered[column]
        values, counts = np.unique(line[~np.isnan(line)], return_counts=True)
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        grain = np.median(np.repeat(np.minimum(gaps[1:], gaps[:-1]), counts))
        tied = max(0.0, counts.max() / counts.sum() - USUAL_TIE)
        noise[column] = max(GRAIN_VARIANCE * min(grain, WIDEST_GRAIN) ** 2, TIE_VARIANCE * tied**2)
    return noise
