"""Predicts each column from all the others, in three views of the numbers at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from .design import Block, Design
from .levels import LevelDiscriminant
from .numbers import (
    NO_EVIDENCE,
    USUAL,
    Residuals,
    Spreads,
    Surprise,
    exception_rate,
    line_quantiles,
)
from .regression import Regression, held_out_gain
from .views import LOG, VIEWS, Viewed

WILD, MOST_WILD = 6.0, 0.1  # in spreads; the share of rows that the first fit may leave out
SUSPECT, MOST_SUSPECT = 3.0, 0.05  # in scales; the share that the second fit may leave out
SUSPECT_RATIO = 0.05  # of a level's chances, below which its row is left out too
MOST_LEVEL_EXCEPTIONS = 0.02


@dataclass(frozen=True, eq=False)
class JointModel:
    """Columns are numbered as in a `Block`: the numbers, then the categories."""

    design: Design
    regression: Regression
    spreads: Spreads
    level_effects: Floats  # (views × numbers, categories): the variance due to an unknown level
    discriminants: tuple[LevelDiscriminant | None, ...]
    level_exceptions: Floats
    ends: Floats | None = None  # the least and the greatest sound value, in each view

    @classmethod
    def fit(cls, block: Block, paired: Floats) -> Self:
        """`paired` has the likelihood ratio of each level, given its best single context."""
        design = Design.fit(block)
        features, viewed = design.features(block)
        width, count = block.numbers.shape
        ridge, owners, columns = design.ridge(count), design.owners, width + len(paired)
        wildness = np.abs(viewed.values[LOG]).max(axis=0, initial=0)
        first = wildness <= max(WILD, np.quantile(wildness, 1 - MOST_WILD))
        scatter = _scatter(features, first)
        regression = Regression.fit(scatter, ridge, owners, columns)
        gain = held_out_gain(leverage := regression.leverage(features, width), first)
        residuals = _held_out(regression, block, features, viewed, gain, leverage)
        members = _unsuspected(residuals, paired)
        scatter += _scatter(features, members & ~first) - _scatter(features, first & ~members)
        regression = Regression.fit(scatter, ridge, owners, columns)
        gain = held_out_gain(leverage := regression.leverage(features, columns), members)
        residuals = _held_out(regression, block, features, viewed, gain[:width], leverage[:width])
        fits = [
            LevelDiscriminant.fit(regression, column, features, members, gain[column])
            for column in range(width, columns)
        ]
        ratios = [_joined(*both) for both in zip(paired, (ratio for _, ratio in fits), strict=True)]
        sound = viewed.values.compress(members, axis=-1)
        return cls(
            design,
            regression,
            Spreads.fit(residuals, features, regression, members, gain[:width]),
            _level_effects(design, regression, features),
            tuple(fit for fit, _ in fits),
            np.minimum(exception_rate(np.reshape(ratios, (-1, count))), MOST_LEVEL_EXCEPTIONS),
            np.array([sound.min(axis=-1, keepdims=True), sound.max(axis=-1, keepdims=True)]),
        )

    @property
    def width(self) -> int:
        """How many of the columns are numbers."""
        return self.design.width

    @cached_property
    def _residual_weights(self) -> Floats:
        return self.regression.residual_weights[: VIEWS * self.width].astype(np.float32)

    def _features(self, block: Block, aside: Bools | None) -> tuple[Floats, Viewed]:
        """A number that is set `aside`, or missing where few were, predicts nothing."""
        features, viewed = self.design.features(block)
        unknown = np.isnan(block.numbers)
        unknown[self.design.gappy] = False
        if aside is not None:
            unknown |= aside
        if unknown.any():
            self.regression.fill(features, np.tile(unknown, (VIEWS, 1)))
        return features, viewed

    def _predictions(self, features: Floats, viewed: Viewed) -> Floats:
        numeric: Floats = features[: VIEWS * self.width] - self._residual_weights @ features
        return numeric.reshape(viewed.values.shape)

    def surprise(
        self, block: Block, aside: Bools | None, paired: Floats
    ) -> tuple[Surprise, Floats]:
        """Of the numbers; and the levels' `paired` ratios, joined with the discriminants'."""
        features, viewed = self._features(block, aside)
        gaps = viewed.values - self._predictions(features, viewed)
        if self.ends is not None:
            # A prediction past the end of its column counts as that end.
            from_low, from_high = viewed.values - self.ends
            np.clip(gaps, np.minimum(from_high, 0), np.maximum(from_low, 0), out=gaps)
        unknown = ~self.design.known(block.levels)
        extra = (self.level_effects @ unknown).reshape(gaps.shape) if unknown.any() else 0.0
        doubt = np.sqrt(1 + self.regression.leverage(features, self.width))
        evidence, size = self.spreads.surprise(Residuals(gaps, doubt, extra, viewed), features)
        missing = np.isnan(block.numbers)
        evidence[missing], size[missing] = NO_EVIDENCE, 0
        for line, fit, levels in zip(paired, self.discriminants, block.levels, strict=True):
            line[:] = _joined(line, fit.ratio(features, levels) if fit else None)
        return Surprise(evidence, size), paired

    def expected(self, block: Block, aside: Bools | None) -> tuple[Floats, list[Floats | None]]:
        """The numbers, and for each category the chances of its common levels."""
        features, viewed = self._features(block, aside)
        predictions = self._predictions(features, viewed)
        numbers = self.design.views.back(predictions)[self._best_views, np.arange(self.width)]
        return numbers, [fit.chances(features) if fit else None for fit in self.discriminants]

    @cached_property
    def _best_views(self) -> Ints:
        """For each number, the view whose residuals are the smallest part of its spread."""
        best: Ints = self.spreads.scale[..., 0].argmin(axis=0)
        return best


def _scatter(features: Floats, rows: Bools) -> Floats:
    chosen = features.compress(rows, axis=1).astype(np.float64)
    return chosen @ chosen.T


def _held_out(
    regression: Regression,
    block: Block,
    features: Floats,
    viewed: Viewed,
    gain: Floats,
    leverage: Floats,
) -> Residuals:
    weights = regression.residual_weights[: VIEWS * len(gain)].astype(np.float32)
    gaps = (weights @ features).reshape(viewed.values.shape) * gain
    gaps[:, np.isnan(block.numbers)] = np.nan
    return Residuals(gaps, np.sqrt(np.maximum(gain, 1 + leverage)), 0.0, viewed)


def _unsuspected(residuals: Residuals, paired: Floats) -> Bools:
    sizes = np.abs(residuals.gaps) / residuals.doubt
    sizes /= line_quantiles(sizes, [USUAL])[0] / 2 + residuals.floor
    worst = np.fmax.reduce(sizes.min(axis=0), axis=0, initial=0)
    sound: Bools = worst <= max(SUSPECT, np.quantile(worst, 1 - MOST_SUSPECT))
    least = paired.min(axis=0, initial=1)
    sound &= least >= min(SUSPECT_RATIO, np.quantile(least, MOST_SUSPECT))
    return sound


def _joined(paired: Floats, discriminated: Floats | None) -> Floats:
    """Two judges of the same evidence, so their geometric mean where both can speak."""
    if discriminated is None:
        return paired
    both = paired * discriminated
    return np.where((paired == 1) | (discriminated == 1), both, np.sqrt(both))


def _level_effects(design: Design, regression: Regression, features: Floats) -> Floats:
    weights = regression.residual_weights[: VIEWS * design.width]
    effects = np.zeros((len(weights), len(design.indicated)), dtype=np.float32)
    shares = features.mean(axis=1)
    for place, own in enumerate(regression.blocks[design.width :]):
        effects[:, place] = np.square(weights[:, own]) @ shares[own]
    return effects
