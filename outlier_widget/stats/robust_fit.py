"""JMP's robust fit outliers: a robust centre ± k robust spreads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from ..support.arrays import Bools, Floats, Ints, slices
from ..support.progress import checkpoint
from ..support.workers import threaded
from .order import sample_sizes, sorted_mad, sorted_quantiles
from .scaling import IQR_PER_SIGMA
from .thresholds import Threshold, line_means, open_where_missing
from .ties import rounding, tied_fences

HUBER_BEND = 1.345  # 95% efficient on normal data
_BENT = 2 * special.ndtr(-HUBER_BEND)
HUBER_VARIANCE = special.chdtr(3, HUBER_BEND**2) + HUBER_BEND**2 * _BENT
ROUNDS, TOLERANCE = 200, 1e-9  # in spreads; a fit usually settles that far in thirty rounds
ROUGH_FROM, THINNING = 10_000, 31  # so long a line starts from the fit to every so many values
FARTHEST = 1e100  # spreads; squaring anything further would overflow

Step = Callable[[Floats, Ints], tuple[Floats, Floats]]


def _huber_step(z: Floats, count: Ints) -> tuple[Floats, Floats]:
    """Huber's proposal 2: the mean and spread of the values pulled in to the bend."""
    pulled = np.clip(z, -HUBER_BEND, HUBER_BEND, out=z)
    shift = line_means(pulled, count)
    variance = line_means(np.square(pulled, out=pulled), count) * count / (count - 1)
    return shift, np.sqrt(variance / HUBER_VARIANCE)


def _cauchy_step(z: Floats, count: Ints) -> tuple[Floats, Floats]:
    """An EM step towards the Cauchy distribution's maximum likelihood."""
    weights = 1 / (1 + np.square(np.clip(z, -FARTHEST, FARTHEST, out=z)))
    total = line_means(weights, count)
    shift = line_means(weights * z, count) / total
    return shift, np.sqrt(np.maximum((1 - total) / total - shift**2, TOLERANCE))


STEPS: dict[str, Step] = {"huber": _huber_step, "cauchy": _cauchy_step}


@dataclass(frozen=True)
class RobustFitThreshold(Threshold):
    """Fences `k` spreads either side of a centre, both estimated by `method`.

    "huber" is Huber's joint M-estimate, "cauchy" the maximum likelihood of that distribution,
    and "quartile" the median with IQR / 1.349. Where ties leave no spread to estimate, the
    other values set the fences: see `outlier_widget.stats.ties`.
    """

    method: Literal["huber", "cauchy", "quartile"] = "huber"
    k: float = 4.0

    def __post_init__(self) -> None:
        if self.method not in (*STEPS, "quartile"):
            raise ValueError(
                f"method must be 'huber', 'cauchy' or 'quartile', not {self.method!r}."
            )
        self._store_number("k", 0)

    @np.errstate(over="ignore")  # a fence beyond the largest float is no fence
    def fences(self, block: Floats) -> tuple[Floats, Floats]:
        count = sample_sizes(block)
        q1, median, q3 = sorted_quantiles(block, [0.25, 0.5, 0.75]).T
        if self.method == "quartile":
            spread = (q3 - q1) / IQR_PER_SIGMA
        else:
            spread = sorted_mad(block, count, median)
        tied = spread <= rounding(median)
        centre = median.copy()
        if self.method in STEPS:
            step, wanted = STEPS[self.method], ~tied & (count > 1)
            threaded(
                lambda at: _iterate(step, block[at], count[at], centre[at], spread[at], wanted[at]),
                slices(*block.shape),
                block.size,
            )
        lower, upper = centre - self.k * spread, centre + self.k * spread
        if tied.any():
            lower[tied], upper[tied] = tied_fences(block[tied], median[tied], 0.1, self.k - 1)
        return open_where_missing(lower, upper)


def _iterate(
    step: Step, block: Floats, count: Ints, centre: Floats, spread: Floats, wanted: Bools
) -> None:
    """Move `centre` and `spread` in place until each wanted line has settled."""
    if count.min(initial=block.shape[1]) > ROUGH_FROM:
        thinned = block[:, THINNING // 2 :: THINNING].copy()
        _iterate(step, thinned, sample_sizes(thinned), centre, spread, wanted)
    lines = np.flatnonzero(wanted)
    for _ in range(ROUNDS):
        if not len(lines):
            return
        checkpoint()
        z = block[lines]
        z -= centre[lines, None]
        z /= spread[lines, None]
        shift, stretch = step(z, count[lines])
        centre[lines] += shift * spread[lines]
        spread[lines] *= stretch
        lines = lines[np.abs(shift) + np.abs(stretch - 1) > TOLERANCE]
