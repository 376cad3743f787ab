"""Judges a category by all the rest of its row, with linear discriminants."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from .design import Block
from .numbers import NO_EVIDENCE, Surprise
from .pairs import FORGIVEN, Pair
from .regression import Regression

# Discriminants assume normal data and are too sure of themselves. Their log odds are scaled by
# the best of these, and a level's chance falls with their square and not exponentially.
TEMPERS = (0.05, 0.3, 1.0, 2.0)
TRIED_ROWS = 1000  # are enough to choose among those
HEAD_START = 0.5  # a wrong level is mostly another row's, which a wrong number seldom is
LEAST_GAIN = 0.01  # in log likelihood a row, without which a category is not judged this way
LEAST_TOTAL_GAIN = 6.0  # and over all rows, or in a short table it only blurs what counts show


@dataclass(frozen=True, eq=False)
class LevelDiscriminant:
    """`weights` turn features into each level's tempered log likelihood."""

    weights: Floats
    shares: Floats

    @classmethod
    def fit(
        cls, regression: Regression, column: int, features: Floats, members: Bools, gain: Floats
    ) -> tuple[Self | None, Floats | None]:
        """Also each row's held-out likelihood ratio. `gain` is what holds its residual out."""
        own = regression.blocks[column]
        if len(own) < 2:
            return None, None
        count, given = int(members.sum()), features[own]
        tally = given @ members.astype(np.float32) + 0.5
        corner = regression.precision[np.ix_(own, own)] * count
        offsets = (count / tally - np.diag(corner)) / 2
        pull = regression.precision[own].astype(np.float32) @ features * count
        logs = corner.astype(np.float32) @ given - pull * gain + offsets[:, None].astype(np.float32)
        known, levels = given.max(axis=0) > 0, given.argmax(axis=0)
        shares = (tally / tally.sum()).astype(np.float32)
        gaps = logs.max(axis=0) - logs

        def ratio(temper: float, rows: slice) -> Floats:
            return np.where(known[rows], _ratio(temper * gaps[:, rows], shares, levels[rows]), 1)

        gains = [np.log(ratio(each, slice(TRIED_ROWS)) + FORGIVEN).mean() for each in TEMPERS]
        best = int(np.argmax(gains))
        if gains[best] < max(LEAST_GAIN, LEAST_TOTAL_GAIN / len(levels)):
            return None, None
        weights = -count * regression.precision[own]
        weights[:, own] = 0
        weights[:, -1] += offsets
        return cls((TEMPERS[best] * weights).astype(np.float32), shares), ratio(
            TEMPERS[best], slice(None)
        )

    def _gaps(self, features: Floats) -> Floats:
        logs = self.weights @ features
        gaps: Floats = np.subtract(logs.max(axis=0), logs, out=logs)
        return gaps

    def ratio(self, features: Floats, levels: Ints) -> Floats:
        """Each level's chance given its row over its chance given nothing; 1 if unknown."""
        known = (levels >= 0) & (levels < len(self.shares))
        return np.where(known, _ratio(self._gaps(features), self.shares, levels * known), 1)

    def chances(self, features: Floats) -> Floats:
        """Of every level that it knows, up to a factor per row."""
        return _likelihoods(self._gaps(features)) * self.shares[:, None]


def pair_ratios(pairs: Sequence[Pair | None], block: Block) -> Floats:
    """Each level's chance given its best context, over its chance given nothing."""
    ratios = np.ones(block.levels.shape, dtype=np.float32)
    for line, pair, levels in zip(ratios, pairs, block.levels, strict=True):
        if pair:
            line[:] = pair.ratios[levels, pair.contexts(block)]
    return ratios


def level_surprise(ratios: Floats, exceptions: Floats | float) -> Surprise:
    evidence = HEAD_START - np.log(ratios + exceptions)
    evidence[ratios == 1] = NO_EVIDENCE
    return Surprise(evidence, np.sqrt(2 * np.maximum(evidence - HEAD_START, 0)))


def likeliest_levels(
    pairs: Sequence[Pair | None], block: Block, discriminated: Sequence[Floats | None], wrong: Ints
) -> Ints:
    """By both judges where both speak, and the commonest level where neither does.

    `wrong` has the levels that are ruled out, and else -1.
    """
    levels = np.zeros_like(block.levels)
    for line, pair, known, ruled_out in zip(levels, pairs, discriminated, wrong, strict=True):
        chances = known
        if pair:
            chances = pair.counts[pair.contexts(block)].T + pair.prior * pair.shares[:, None]
            if known is not None:
                chances[: len(known)] *= known
                chances[len(known) :] *= known.min(axis=0)
        if chances is not None:
            chances[np.arange(len(chances))[:, None] == ruled_out] = -1
            line[:] = chances.argmax(axis=0)
    return levels


def _likelihoods(gaps: Floats) -> Floats:
    gaps += 2
    np.square(gaps, out=gaps)
    return np.divide(4, gaps, out=gaps)


def _ratio(gaps: Floats, shares: Floats, levels: Ints) -> Floats:
    likelihoods = _likelihoods(gaps)
    ratio: Floats = likelihoods[levels, np.arange(len(levels))] / (shares @ likelihoods)
    return ratio
