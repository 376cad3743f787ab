"""Three views of each numeric column: its own scale, a log scale, and normal scores.

Sums are straight lines in the first and products in the second. The third straightens any other
rising relation, and shows where a bounded column ends.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from outlier_widget.stats.order import sorted_quantiles
from outlier_widget.support.arrays import Floats, Ints, signed_log

VIEWS = 3
PLAIN, LOG, SCORE = range(VIEWS)
EDGE = 0.02  # the inner 96% of a normal column spans about four standard deviations
FARTHEST = 1e3  # in spreads; keeps products of wild values finite in 32 bits
# The log view is tabulated at these steps, out to REACH spreads on either side.
STEP, REACH = 0.1, 8.0
GRID = np.linspace(-REACH, REACH, round(2 * REACH / STEP) + 1)
KNOTS, LEAST_BEYOND_KNOTS = 11, 5  # of the normal scores, and the values outside the last
OUTER_SLOPES = 0.5, 3.0  # of the normal scores past their last knots, per spread
SMOOTHING, SMOOTHED = 1.5, 12  # steps of the grid: a thousand values' kernel, and its reach
LOG_KNEE = 1 / 64  # of a positive column's low end, below which its log view turns linear
ZEROS_KNEE = 0.1  # of its median; the same, at least, for a column that begins at 0
TIED = 0.2  # of a column at its median, from which the departures give its spread
FINE_STEP = 0.1  # the quantile of the steps between values that is their rounding
NARROW = 0.01  # a spread of logarithms below which 32 bits would blur the column


class Viewed(NamedTuple):
    """`values` and their `slopes` against the log view are (views, columns, rows).

    `grain` is the column's rounding step in the log view, and `density` that of its values there.
    """

    values: Floats
    slopes: Floats
    grain: Floats
    density: Floats


@dataclass(frozen=True, eq=False)
class Views:
    """Each array has a line per column."""

    centre: Floats
    spread: Floats
    knee: Floats
    log_centre: Floats
    log_spread: Floats
    grain: Floats
    scores: Floats  # at each point of GRID
    density: Floats  # of the other values, around each point of GRID

    @classmethod
    def fit(cls, block: Floats) -> Self:
        """Every line of `block` holds at least two different values."""
        ordered = np.sort(block)
        low, centre, spread = spread_of(ordered)
        small, middle = _nonzero_quantiles(ordered, [EDGE, 0.5])
        with_zeros = np.where(low == 0, np.maximum(small, middle * ZEROS_KNEE), middle)
        knee = np.where(low > 0, small * LOG_KNEE, with_zeros)
        with np.errstate(over="ignore"):
            logs = np.arcsinh(np.clip(ordered / knee, -1e300, 1e300))
        _, log_centre, log_spread = spread_of(logs)
        logs = np.clip((logs - log_centre) / log_spread, -FARTHEST, FARTHEST)
        lines = [line[: line.searchsorted(np.nan)] for line in logs]
        return cls(
            centre,
            spread,
            knee,
            log_centre,
            log_spread,
            _nonzero_quantiles(np.diff(ordered), [FINE_STEP])[0],
            np.array([_normal_scores(line) for line in lines], np.float32).reshape(-1, len(GRID)),
            np.array([_density(line) for line in lines], np.float32).reshape(-1, len(GRID)),
        )

    def plain(self, block: Floats) -> Floats:
        with np.errstate(over="ignore"):
            values: Floats = ((block - self.centre) / self.spread).astype(np.float32)
        np.clip(values, -FARTHEST, FARTHEST, out=values)
        return values

    def log(self, block: Floats, lines: Ints | slice = slice(None)) -> Floats:
        # In 32 bits the logarithm would lose a narrow column that lies far from zero.
        with np.errstate(over="ignore"):
            logs = np.arcsinh(block / self.knee[lines])
        logs -= self.log_centre[lines]
        logs /= self.log_spread[lines]
        held: Floats = np.clip(logs, -FARTHEST, FARTHEST, out=logs).astype(np.float32)
        return held

    def rough_log(self, block: Floats) -> Floats:
        """`log` to about four decimals, in a third of the time."""
        if self.log_spread.min() < NARROW:
            return self.log(block)
        with np.errstate(over="ignore"):
            logs = signed_log(np.multiply(block, 1 / self.knee, out=np.empty(block.shape, "f4")))
        logs -= self.log_centre.astype(np.float32)
        logs *= (1 / self.log_spread).astype(np.float32)
        return np.clip(logs, -FARTHEST, FARTHEST, out=logs)

    def from_log(self, logs: Floats) -> Floats:
        with np.errstate(over="ignore"):
            values: Floats = np.sinh(logs * self.log_spread + self.log_centre) * self.knee
        return values

    @cached_property
    def _score_slopes(self) -> Floats:
        steps = np.diff(self.scores) / np.float32(STEP)
        return np.hstack([steps, steps[:, -1:]])

    def of(self, block: Floats) -> Viewed:
        """`block` has no missing cell."""
        logs = self.log(block)
        steps = np.clip((logs + REACH) / STEP, 0, len(GRID) - 1).astype(np.int32)
        at = steps + np.arange(len(block))[:, None] * len(GRID)
        values, slopes = np.ones((2, VIEWS, *block.shape), dtype=np.float32)
        values[PLAIN], values[LOG] = self.plain(block), logs
        slopes[SCORE] = self._score_slopes.take(at)
        logs += REACH - steps.astype(np.float32) * STEP
        values[SCORE] = self.scores.take(at) + slopes[SCORE] * logs
        with np.errstate(over="ignore"):
            stretch = np.sqrt(np.square(block / self.knee) + 1)
            stretch *= self.knee * self.log_spread / self.spread
        np.clip(stretch, 1 / FARTHEST, FARTHEST, out=slopes[PLAIN])
        grain = np.minimum(self.grain, FARTHEST * self.spread) / self.spread
        grain = np.minimum(grain.astype(np.float32) / slopes[PLAIN], REACH)
        return Viewed(values, slopes, grain, self.density.take(at))

    def back(self, values: Floats) -> Floats:
        """Values in each view as the numbers they stand for."""
        logs = [np.interp(*pair, GRID) for pair in zip(values[SCORE], self.scores, strict=True)]
        plain = values[PLAIN] * self.spread + self.centre
        scored = self.from_log(np.reshape(logs, plain.shape))
        return np.array([plain, self.from_log(values[LOG]), scored])


def _nonzero_quantiles(block: Floats, probs: list[float]) -> Floats:
    sizes = np.sort(np.where(block == 0, np.nan, np.abs(block)))
    return sorted_quantiles(sizes, probs, "numpy").T[..., None]


def spread_of(ordered: Floats) -> tuple[Floats, Floats, Floats]:
    """Each line's low end, median and spread. A column of ties has that of its departures."""
    low, centre, high = sorted_quantiles(ordered, [EDGE, 0.5, 1 - EDGE], "numpy").T[..., None]
    spread = (high - low) / 4
    tied = np.flatnonzero((ordered == centre).mean(axis=1) > TIED)
    if len(tied):
        usual = _nonzero_quantiles(ordered[tied] - centre[tied], [0.5])[0]
        spread[tied] = np.fmax(spread[tied], usual / 2)
    return low, centre, np.where(spread > 0, spread, 1.0)


def _normal_scores(line: Floats) -> Floats:
    count = len(line)
    end = -special.ndtri(min(max(EDGE / 2, LEAST_BEYOND_KNOTS / count), 0.25))
    places = np.rint(special.ndtr(np.linspace(-end, end, KNOTS)) * (count - 1)).astype(np.intp)
    knots = np.unique(line[places])
    if len(knots) < 3:
        return GRID
    scores = special.ndtri(
        (line.searchsorted(knots) + line.searchsorted(knots, "right")) / 2 / count
    )
    below, above = np.clip((np.diff(scores) / np.diff(knots))[[0, -1]], *OUTER_SLOPES)
    outside = below * np.minimum(GRID - knots[0], 0) + above * np.maximum(GRID - knots[-1], 0)
    # A slight tilt keeps every step rising in 32 bits.
    tabulated: Floats = np.interp(GRID, knots, scores) + outside + 1e-3 * GRID
    return tabulated


def _density(line: Floats) -> Floats:
    """Less one value at each point, so that no value vouches for itself."""
    steps = np.clip((line + REACH) / STEP, 0, len(GRID) - 1).astype(np.intp)
    counts = np.bincount(steps, minlength=len(GRID))
    counts[[0, -1]] = 0
    width = SMOOTHING * (len(line) / 1000) ** -0.2
    kernel = np.exp(-0.5 * (np.arange(-SMOOTHED, SMOOTHED + 1) / width) ** 2)
    kernel /= kernel.sum()
    others: Floats = np.maximum(np.convolve(counts, kernel, "same") - kernel.max(), 0)
    return others / len(line) / STEP
