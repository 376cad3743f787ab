"""A quick first look at a tall table, which passes on the few rows that may hold a wrong cell."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, zero_gaps

from .design import Block
from .levels import pair_ratios
from .numbers import line_quantiles
from .predictor import Predictor
from .regression import Regression
from .views import LOG

PASSED = 0.03  # of the fitted rows pass each of the tests of residuals
EDGE = 0.99  # the quantile of a column's residuals that is its scale
DOUBTFUL_RATIO = 0.15  # of a level's chances, with and without its context


@dataclass(frozen=True, eq=False)
class Sieve:
    """Straight lines on the log view and the levels alone, which cost a tenth of the joint model.

    `effects` has, for each category, a line per level that is a feature and a last for any other.
    `cutoffs` are for a complete row, for one with gaps, and for the robust distance's worst cell.
    """

    weights: Floats
    effects: tuple[Floats, ...]
    offset: Floats
    scale: Floats
    cutoffs: Floats

    @classmethod
    def fit(cls, predictor: Predictor, block: Block, worst: Floats) -> Self | None:
        """`worst` is what the robust distance makes of each row's least expected cell."""
        joint, width = predictor.joint, len(block.numbers)
        if joint is None or not width:
            return None
        design, whole = joint.design, joint.regression
        kept = np.r_[LOG * width : (LOG + 1) * width, design.starts[0] : len(whole.owners)]
        scatter = np.linalg.inv(whole.precision)[np.ix_(kept, kept)]
        lines = Regression.fit(scatter, np.zeros(len(kept)), whole.owners[kept], whole.width)
        weights = lines.residual_weights[:width].T.astype(np.float32)
        parts = np.split(weights, design.starts - design.starts[0] + width)
        effects = tuple(np.vstack([part, np.zeros(width, np.float32)]) for part in parts[1:-1])
        sieve = cls(parts[0], effects, parts[-1], np.ones(width, np.float32), np.empty(0))
        sizes, gappy = sieve._sizes(predictor, block)
        sieve = replace(sieve, scale=line_quantiles(sizes, [EDGE]).ravel() + np.float32(1e-4))
        largest = (sizes / sieve.scale[:, None]).max(axis=0)
        samples = largest[~gappy], largest[gappy], worst
        cutoffs = [np.quantile(each, 1 - PASSED) if len(each) else 0 for each in samples]
        return replace(sieve, cutoffs=np.array(cutoffs))

    def _sizes(self, predictor: Predictor, block: Block) -> tuple[Floats, Bools]:
        """A line per column, and which rows have gaps."""
        assert predictor.joint
        logs = predictor.joint.design.views.rough_log(block.numbers)
        missing = zero_gaps(logs)
        sizes, offsets = self.weights.T @ logs, self.offset
        for effects, levels in zip(self.effects, block.levels, strict=True):
            offsets = offsets + effects.take(np.minimum(levels, len(effects) - 1), axis=0)
        sizes += offsets.T
        sizes *= ~missing
        return np.abs(sizes, out=sizes), np.logical_or.reduce(missing)

    def passes(self, predictor: Predictor, block: Block, worst: Floats) -> Bools:
        sizes, gappy = self._sizes(predictor, block)
        sizes /= self.scale[:, None]
        passed: Bools = sizes.max(axis=0) > self.cutoffs.take(gappy)
        passed |= worst > self.cutoffs[-1]
        passed |= (pair_ratios(predictor.pairs, block) < DOUBTFUL_RATIO).any(axis=0)
        return passed
