"""Predicts each number from a few partner columns, where the rows are too few to use them all."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints, zero_gaps

from .design import GUESS_STEPS, Block
from .numbers import NO_EVIDENCE, ROUNDING_NOISE, Surprise, line_quantiles, plain_evidence
from .views import FARTHEST, spread_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

RUN = 128  # neighbouring columns among which partners are sought, so that cost is linear in width
MOST_PARTNERS, ROWS_PER_PARTNER = 6, 10
MOST_LEVELS, LEAST_LEVEL = 32, 5  # the commonest levels may be partners too, given these rows
MOST_ROWS = 1000
BULK = 4.0  # in spreads; values are pulled in to here for the fit
CHARGE = 6.0  # in deviance, what a partner must gain beyond what the best of noise would
LEAST_VARIANCE = 1e-6  # left in a column, below which 32 bits say nothing more
USUAL, USUAL_SPREADS = 0.85, 1.44  # a quantile of normal residuals' sizes
TAIL, TAIL_SPREADS = 0.99, 3.0  # and one that widens the scale of a long tail
SKEWED = 2.0  # a column's upper side over its lower, from which logarithms straighten it
LEAST_SIDE = 0.01  # in spreads, added to that lower side, which ties can leave at 0
KNEE = 1 / 16  # of its median, at least, below which such a column's scale turns linear


@dataclass(frozen=True, eq=False)
class PartnerModel:
    """Features are the standardised numbers, then an indicator for each of `levels`."""

    knee: Floats  # of a column that is on a log scale, and else 0
    centre: Floats
    spread: Floats
    levels: Ints  # (2, indicators): the category and its level
    partners: Ints  # (numbers, partners), among the features
    weights: Floats
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, block: Block) -> Self:
        block = block.take(slice(MOST_ROWS))
        ordered = np.sort(block.numbers)
        low, centre, spread = spread_of(ordered)
        knee = np.zeros_like(centre)
        # All or none, since a relation between a column and another's logarithm is rare.
        below = centre - low
        if len(low) and np.median((4 * spread - below) / (below + LEAST_SIDE * spread)) > SKEWED:
            knee = np.maximum(np.abs(low), KNEE * np.abs(centre)) + spread / 1e6
            _, centre, spread = spread_of(np.arcsinh(ordered / knee))
        (width, count), levels = ordered.shape, _common_levels(block.levels)
        most = int(np.clip(count // ROWS_PER_PARTNER, 1, MOST_PARTNERS))
        nothing = np.zeros((width, 1), dtype=np.float32)
        partners, weights = np.zeros((width, most), np.int32), np.zeros((width, most), np.float32)
        model = cls(knee, centre, spread, levels, partners, weights, nothing, nothing + 1)
        features, missing = model._features(block)
        bulk = np.clip(features, -BULK, BULK)
        bulk -= bulk.mean(axis=1, keepdims=True)
        for run in np.array_split(np.arange(width), -(-width // RUN)) if width else ():
            offered = np.append(run, np.arange(width, len(bulk)))
            chosen, weights[run] = _select(bulk[offered], len(run), most)
            partners[run] = offered[chosen]
        gaps = features[:width] - model._matrix @ features
        gaps[missing] = np.nan
        (model.offset[:],) = line_quantiles(gaps, [0.5])
        usual, tail = line_quantiles(np.abs(gaps - model.offset), [USUAL, min(TAIL, 1 - 3 / count)])
        # Residuals of the fitted rows are smaller than others' will be.
        fitted = (count + 2 * np.count_nonzero(weights, axis=1, keepdims=True)) / count
        steps = np.diff(ordered)
        grain = np.min(steps, axis=1, where=steps > 0, initial=np.inf, keepdims=True)
        grain = np.where(
            np.isfinite(grain), grain / spread / np.where(knee, np.hypot(knee, low), 1), 1
        )
        scale = np.maximum(usual / USUAL_SPREADS, tail / TAIL_SPREADS) * fitted
        floor = ROUNDING_NOISE * np.minimum(grain, BULK) + np.sqrt(LEAST_VARIANCE)
        model.scale[:] = np.hypot(scale, floor)
        return model

    @cached_property
    def _matrix(self) -> "csr_array":
        from scipy.sparse import csr_array  # slow to load, and most tables do without

        width, most = self.partners.shape
        parts = self.weights.ravel(), self.partners.ravel(), np.arange(width + 1) * most
        return csr_array(parts, shape=(width, width + self.levels.shape[1]))

    @cached_property
    def _squares(self) -> "csr_array":
        return self._matrix[:, : len(self.partners)].power(2)

    def scaled(self, numbers: Floats) -> Floats:
        """In spreads from each column's centre."""
        scaled = (np.arcsinh(numbers / self.knee) if self.knee.any() else numbers) - self.centre
        with np.errstate(over="ignore"):
            scaled /= self.spread
        return np.clip(scaled, -FARTHEST, FARTHEST, out=scaled).astype(np.float32)

    def _features(self, block: Block) -> tuple[Floats, Bools]:
        scaled = self.scaled(block.numbers)
        missing = zero_gaps(scaled)
        indicators = block.levels[self.levels[0]] == self.levels[1][:, None]
        return (np.vstack([scaled, indicators]) if len(indicators) else scaled), missing

    def _predict(self, block: Block, aside: Bools | None) -> tuple[Floats, Floats, Floats]:
        """The standardised values, their predictions, and the scales of their differences."""
        features, unknown = self._features(block)
        width, scale = len(unknown), self.scale
        values = features[:width]
        if aside is not None:
            unknown |= aside
        if len(rows := np.flatnonzero(unknown.any(axis=0))):
            some, unknown = features.take(rows, axis=1), unknown.take(rows, axis=1)
            some[:width] = known = some[:width] * ~unknown
            for _ in range(GUESS_STEPS):
                some[:width] = known + unknown * (self._matrix @ some + self.offset)
            values, features[:, rows] = values.copy(), some
            # A guess is no better than its own partners, and poor where those are guessed too.
            doubts = unknown * np.minimum(self._squares @ unknown + np.square(scale), 1)
            scale = np.repeat(scale, values.shape[1], axis=1)
            scale[:, rows] = np.sqrt(np.square(self.scale) + self._squares @ doubts)
        return values, self._matrix @ features + self.offset, scale

    def surprise(self, block: Block, aside: Bools | None = None) -> Surprise:
        values, predicted, scale = self._predict(block, aside)
        # A line is trusted less far from the rows that it was fitted to.
        scale = scale * np.maximum(np.abs(predicted) * np.float32(2 / BULK), 1)
        size = np.abs(values - predicted) / scale
        evidence, missing = plain_evidence(values, size, scale), np.isnan(block.numbers)
        gaps = np.flatnonzero(missing)
        evidence.put(gaps, NO_EVIDENCE)
        size.put(gaps, 0)
        return Surprise(evidence, size)

    def expected(self, block: Block, aside: Bools | None = None) -> Floats:
        values: Floats = self._predict(block, aside)[1] * self.spread + self.centre
        with np.errstate(over="ignore"):
            return np.sinh(values) * self.knee if self.knee.any() else values


def _common_levels(levels: Ints) -> Ints:
    found = [
        (count, category, level)
        for category, line in enumerate(levels)
        for level, count in enumerate(np.bincount(line + 1)[1 : MOST_LEVELS + 1].tolist())
        if count >= LEAST_LEVEL
    ]
    return np.array(sorted(found)[-MOST_LEVELS:], dtype=np.int64).reshape(-1, 3).T[1:]


def _select(features: Floats, width: int, most: int) -> tuple[Ints, Floats]:
    """Forward selection for each of the first `width` centred features at once."""
    count, targets = features.shape[1], np.arange(width)
    moments = (features @ features.T / count).astype(np.float64)
    moments[np.diag_indices(len(moments))] += LEAST_VARIANCE
    # Per target, what the partners so far leave of its covariances, and of the others' variances.
    left, variances = moments[:width].copy(), np.tile(np.diag(moments), (width, 1))
    factors = np.zeros((width, most, len(moments)))
    chosen, used = np.zeros((width, most), np.intp), np.zeros((width, most), np.bool_)
    needed = -np.expm1(-(2 * np.log(len(moments)) + CHARGE) / count)
    live = targets
    for step in range(most):
        gains = np.square(left[live]) / np.maximum(variances[live], LEAST_VARIANCE)
        gains[np.arange(len(live)), live] = 0
        best, helps = gains.argmax(axis=1), gains.max(axis=1) > needed * left[live, live]
        live, best = live[helps], best[helps]
        if not len(live):
            break
        line = moments[best] - np.einsum(
            "ts,tsf->tf", factors[live, :step, best], factors[live, :step]
        )
        line /= np.sqrt(np.maximum(variances[live, best], LEAST_VARIANCE))[:, None]
        factors[live, step], chosen[live, step], used[live, step] = line, best, True
        left[live] -= line * line[np.arange(len(live)), live, None]
        variances[live] -= np.square(line)
    corners = moments[chosen[:, :, None], chosen[:, None]] * (used[:, :, None] & used[:, None])
    corners += np.eye(most) * (~used[:, None] + LEAST_VARIANCE)
    sides = moments[targets[:, None], chosen] * used
    return chosen, np.linalg.solve(corners, sides[..., None])[..., 0]
