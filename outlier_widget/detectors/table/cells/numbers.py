"""The evidence that a number is wrong, given the rest of its row.

Evidence is the log of a likelihood ratio: how much likelier the value is as a mistake, which
could be anything, than as a sound reading. Sound residuals follow Student's t, widened on a
side with a long tail, and mixed with the column's own rate of exceptions.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from outlier_widget.stats.order import sorted_quantiles
from outlier_widget.support.arrays import Bools, Floats

from .regression import Regression
from .views import LOG, VIEWS, Viewed

FREEDOM = 6
USUAL = 0.95  # the share of residuals within two scales
_STRETCH = float(special.stdtrit(FREEDOM, (1 + USUAL) / 2) / 2)
_PEAK = _STRETCH / float(np.sqrt(FREEDOM) * special.beta(FREEDOM / 2, 0.5))
ROUNDING_NOISE, LEAST_SCALE = 0.3, 3e-4  # in grains; in spreads
TAIL, LEAST_IN_TAIL = 0.005, 3  # the share and count of residuals that set a side's width
TAIL_TRUST = 0.7  # the power of that width that is believed, since mistakes lengthen a tail too
SIZE_GAIN = 1.4  # undoes the flattening of sizes by the floor under their logarithm
TRUST, MOST_LEAD = 2.0, 5.0  # per unit of a view's lead in mean log density; and one cell's most
WILDEST_GUESS = 10.0  # of a log size; only a column with a handful of values comes near it
# A relation that is tight but not exact is a curve, which a line misses most where rows are few.
MISFIT_TIMES, MOST_MISFIT = 4.0, 0.02  # of the residuals' scale; in spreads
# A residual's size is modelled up to this quantile, and a guess of it is held between those two.
HIGH_SIZE, GUESS_RANGE = 0.97, [0.01, 0.995]
LEAST_SIZE = 1 / 8  # of that high size; smaller residuals are alike on the log scale
FIRST_EXCEPTIONS, LEAST_EXCEPTIONS, EXCEPTION_STEPS = 0.02, 1e-3, 5
FIXED = 0.1  # in spreads, the largest scale of residuals where a row fixes its cell
NO_EVIDENCE = -9.0
# A mistake is another row's value with this chance, and else Cauchy with this many spreads.
BORROWED, STRAY_WIDTH = 0.4, 1.5


class Residuals(NamedTuple):
    """`gaps` from the predictions are (views, columns, rows), in each view.

    `doubt` widens their scale for a row far from the fit. `extra` is variance from unknown levels.
    """

    gaps: Floats
    doubt: Floats
    extra: Floats | float
    viewed: Viewed

    @property
    def floor(self) -> Floats:
        return self.viewed.slopes * (ROUNDING_NOISE * self.viewed.grain) + LEAST_SCALE


class Surprise(NamedTuple):
    """Per column and row: the `evidence`, and the `size` of the residual in scales."""

    evidence: Floats
    size: Floats

    def add(self, columns: int | slice, evidence: Floats) -> None:
        """Count further evidence on some columns, in place."""
        self.evidence[columns] += evidence
        self.size[columns] = np.sqrt(np.square(self.size[columns]) + 2 * np.maximum(evidence, 0))


@dataclass(frozen=True, eq=False)
class Spreads:
    """How large sound residuals are. Arrays are (views, columns, 1) unless marked."""

    size_weights: Floats  # (views × columns, features): the log of a residual's usual size
    least_size: Floats
    most_size: Floats
    scale: Floats
    below: Floats
    above: Floats
    trust: Floats  # sums to 1 over the views, and is highest for the one that fits best
    exceptions: Floats  # (columns, 1)
    misfit: Floats | None = None  # what a line may miss of a curve

    @classmethod
    def fit(
        cls,
        residuals: Residuals,
        features: Floats,
        regression: Regression,
        members: Bools,
        gain: Floats,
    ) -> Self:
        """The `residuals` are held out, and NaN where missing. `gain` is what held them out."""
        sizes = np.abs(residuals.gaps) / residuals.doubt
        middle, high = line_quantiles(sizes, [0.5, HIGH_SIZE])
        floor = np.maximum(middle, LEAST_SIZE * high) + residuals.floor.mean(axis=-1, keepdims=True)
        logs = np.log(np.minimum(sizes, 2 * high) + floor)
        logs -= np.nanmean(logs, axis=-1, keepdims=True)
        missing = np.isnan(logs)
        logs[missing] = 0
        width = logs.shape[1]
        products = (logs * members).reshape(VIEWS * width, len(members)) @ features.T
        weights = regression.weights_for(products, np.tile(np.arange(width), VIEWS))
        guess = logs - gain * (logs - (weights.astype(np.float32) @ features).reshape(logs.shape))
        least, most = line_quantiles(guess, GUESS_RANGE).clip(-WILDEST_GUESS, WILDEST_GUESS)
        np.clip(guess, least, most, out=guess)
        # The slope of held-out guesses is zero where the other columns say nothing of the size.
        slope = np.einsum("vcr,vcr->vc", logs, guess) / (
            np.einsum("vcr,vcr->vc", guess * ~missing, guess) + 1e-9
        )
        slope = SIZE_GAIN * np.clip(slope, 0, 1)[..., None]
        relative = np.exp(slope * guess)
        ones = np.ones_like(slope)
        spreads = cls(
            (weights * slope.reshape(-1, 1)).astype(np.float32),
            least * slope,
            most * slope,
            line_quantiles(sizes / relative, [USUAL])[0] / 2,
            ones,
            ones,
            ones / VIEWS,
            ones[0],
        )
        misfit = np.minimum(MISFIT_TIMES * spreads.scale, MOST_MISFIT)
        spreads = replace(spreads, misfit=misfit)
        return spreads._with_tails(residuals, spreads._scales(residuals, relative))

    def _with_tails(self, residuals: Residuals, scales: Floats) -> Self:
        tail = min(max(TAIL, LEAST_IN_TAIL / scales.shape[-1]), 0.1)
        reach = float(special.stdtrit(FREEDOM, 1 - tail)) / _STRETCH
        low, high = line_quantiles(residuals.gaps / scales, [tail, 1 - tail])
        below, above = (np.maximum(side / reach, 1) ** TAIL_TRUST for side in (-low, high))
        spreads = replace(self, below=below, above=above)
        logs = spreads._log_densities(residuals, scales)
        fits = np.nanmean(
            np.clip(logs - logs.mean(axis=0), -MOST_LEAD, MOST_LEAD), axis=-1, keepdims=True
        )
        spreads = replace(spreads, trust=special.softmax(TRUST * fits, axis=0))
        sound = _PEAK * np.exp((logs * spreads.trust).sum(axis=0))
        ratio = np.nan_to_num(sound / (residuals.viewed.density + 1e-12), nan=np.inf)
        return replace(spreads, exceptions=exception_rate(ratio))

    def unbound(self, columns: Bools) -> Self:
        """With those of these columns that their rows do not fix judged by their own range."""
        loose = columns[:, None] & (self.scale.min(axis=0) > FIXED)
        return replace(self, exceptions=np.where(loose, np.float32(1), self.exceptions))

    def _scales(self, residuals: Residuals, relative: Floats) -> Floats:
        squares = np.square(self.scale * relative) + np.square(residuals.floor) + residuals.extra
        if self.misfit is not None:
            squares += np.square(self.misfit)
        scales: Floats = np.sqrt(squares, out=squares) * residuals.doubt
        return scales

    def _log_densities(self, residuals: Residuals, scales: Floats) -> Floats:
        """Of a sound value according to each view, on the log view's scale, less a constant."""
        scales = scales * (self.below + (residuals.gaps > 0) * (self.above - self.below))
        falls = np.log1p(np.square(residuals.gaps / scales) * (_STRETCH**2 / FREEDOM))
        logs: Floats = np.log(residuals.viewed.slopes / scales) - (FREEDOM + 1) / 2 * falls
        return logs

    def surprise(self, residuals: Residuals, features: Floats) -> Surprise:
        viewed = residuals.viewed
        guess = (self.size_weights @ features).reshape(residuals.gaps.shape)
        scales = self._scales(residuals, np.exp(np.clip(guess, self.least_size, self.most_size)))
        logs = self._log_densities(residuals, scales)
        sound = _PEAK * np.exp((logs * self.trust).sum(axis=0)) + self.exceptions * viewed.density
        wrong = BORROWED * viewed.density + (1 - BORROWED) * _stray(viewed.values[LOG])
        # A harmonic mean, since a residual that is large in just one view may be that view's fault.
        size = np.maximum(
            1 / (self.trust / (np.abs(residuals.gaps / scales) + 1)).sum(axis=0) - 1, 0
        )
        return Surprise(np.log(wrong / (sound + 1e-30)), size)


def _stray(values: Floats) -> Floats:
    density: Floats = (STRAY_WIDTH / np.pi) / (STRAY_WIDTH**2 + np.square(values))
    return density


def plain_evidence(values: Floats, size: Floats, scale: Floats) -> Floats:
    """From standardised values and their residuals' `size`, in units of `scale`."""
    falls = np.log1p(np.square(size) * (_STRETCH**2 / FREEDOM))
    evidence: Floats = np.log(_stray(values) * scale / _PEAK) + (FREEDOM + 1) / 2 * falls
    return evidence


def line_quantiles(block: Floats, probs: list[float]) -> Floats:
    """Along the last axis, which is kept; a quantile per leading line."""
    lines = np.sort(block.reshape(-1, block.shape[-1]))
    found = sorted_quantiles(lines, probs, "numpy").T.astype(np.float32)
    return np.nan_to_num(found).reshape(len(probs), *block.shape[:-1], 1)


def exception_rate(ratio: Floats) -> Floats:
    """The share of each line's cells that owe nothing to their row, by steps of EM.

    `ratio` is a cell's likelihood given its row over that given nothing.
    """
    rate = np.full((len(ratio), 1), FIRST_EXCEPTIONS, dtype=np.float32)
    for _ in range(EXCEPTION_STEPS):
        rate = (rate / (rate + (1 - rate) * ratio)).mean(axis=1, keepdims=True) + 1e-6
    return np.maximum(rate, LEAST_EXCEPTIONS).astype(np.float32)
