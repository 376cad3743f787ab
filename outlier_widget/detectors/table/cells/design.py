"""Turns rows of numbers and levels into the features that predict each cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from ...common.distance.covariance import Covariance
from .views import VIEWS, Viewed, Views

MOST_INDICATORS, ROWS_PER_INDICATOR = 256, 4  # the cost grows with their square
CATEGORY_COST = 3  # features, for the time that its own judges take
LEAST_LEVEL = 3  # rows, for a level to predict anything
OFTEN_MISSING = 0.02  # from this share, a column's gaps are a feature
BULK = 5.0  # in spreads; values are pulled in to here while gaps are guessed
GUESS_NOISE, GUESS_STEPS = 1e-3, 3
# Ridges. The first is per row, and small enough to leave an exact formula exact.
LINE_RIDGE, SCORE_RIDGE, INDICATOR_RIDGE = 1e-7, 0.3, 0.2


class Block(NamedTuple):
    """Some rows, a line per column. A missing number is NaN, and a missing or unknown level -1."""

    numbers: Floats
    levels: Ints

    def take(self, rows: Ints | slice) -> "Block":
        return Block(self.numbers[:, rows], self.levels[:, rows])


@dataclass(frozen=True, eq=False)
class Design:
    """The features are each view of the numbers, the gaps, the common levels, and a constant.

    Levels are numbered from the commonest, and the first `indicated` of a category are features.
    """

    views: Views
    guesser: Covariance
    gappy: Ints
    indicated: Ints

    @classmethod
    def fit(cls, block: Block) -> Self:
        views, missing = Views.fit(block.numbers), np.isnan(block.numbers)
        width, count = missing.shape
        guesser = Covariance(np.zeros(width), (np.eye(width),))
        logs = np.clip(views.log(block.numbers), -BULK, BULK)
        for _ in range(GUESS_STEPS if missing.any() else 0):
            filled = guesser.offsets(logs)[0] + guesser.centre[:, None]
            guesser = guesser.refit(filled, np.full(width, GUESS_NOISE), missing)
        gappy = np.flatnonzero(missing.sum(axis=1) >= max(LEAST_LEVEL, OFTEN_MISSING * count))
        return cls(views, guesser, gappy, _indicated(block.levels))

    @property
    def width(self) -> int:
        return len(self.views.centre)

    @cached_property
    def starts(self) -> Ints:
        """Where each category's features begin, and last where the constant is."""
        starts: Ints = VIEWS * self.width + len(self.gappy) + np.cumsum([0, *self.indicated])
        return starts

    @property
    def owners(self) -> Ints:
        numbers = np.tile(np.arange(self.width), VIEWS)
        levels = self.width + np.repeat(np.arange(len(self.indicated)), self.indicated)
        return np.concatenate([numbers, self.gappy, levels, [-1]])

    def ridge(self, count: int) -> Floats:
        ridge = np.full(self.starts[-1] + 1, INDICATOR_RIDGE)
        ridge[: VIEWS * self.width] = SCORE_RIDGE
        ridge[: (VIEWS - 1) * self.width] = ridge[-1] = LINE_RIDGE * count
        return ridge

    def filled(self, numbers: Floats, missing: Bools) -> Floats:
        """With a rough guess in each gap."""
        rows = np.flatnonzero(missing.any(axis=0))
        if not len(rows):
            return numbers
        logs = np.clip(self.views.log(numbers[:, rows]), -BULK, BULK)
        guesses = self.guesser.offsets(logs)[0] + self.guesser.centre[:, None]
        guesses = self.views.from_log(np.clip(guesses, -BULK, BULK))
        filled = numbers.copy()
        filled[:, rows] = np.where(missing[:, rows], guesses, numbers[:, rows])
        return filled

    def known(self, levels: Ints) -> Bools:
        """Which levels are features."""
        return (levels >= 0) & (levels < self.indicated[:, None])

    def features(self, block: Block) -> tuple[Floats, Viewed]:
        missing, numeric = np.isnan(block.numbers), VIEWS * self.width
        viewed = self.views.of(self.filled(block.numbers, missing))
        count = missing.shape[1]
        features = np.zeros((self.starts[-1] + 1, count), dtype=np.float32)
        features[:numeric] = viewed.values.reshape(numeric, count)
        features[numeric : self.starts[0]] = missing[self.gappy]
        places = np.where(self.known(block.levels), block.levels + self.starts[:-1, None], -1)
        features[places, np.arange(count)] = 1
        features[-1] = 1
        return features, viewed


def _indicated(levels: Ints) -> Ints:
    """How many levels of each category get a feature: the commonest, as far as there is room."""
    count = levels.shape[1]
    tallies = [np.bincount(line + 1)[1:] for line in levels]
    # Names that mostly occur once or twice would spend the room and predict little.
    tallies = [each * (2 * each[each >= 2 * LEAST_LEVEL].sum() > each.sum()) for each in tallies]
    ranked = np.sort(np.concatenate([[0], *tallies]))[::-1]
    affordable = max(MOST_INDICATORS - CATEGORY_COST * len(levels), MOST_INDICATORS // 2)
    room = min(affordable, count // ROWS_PER_INDICATOR, len(ranked) - 1)
    least = max(LEAST_LEVEL, ranked[room] + 1)
    return np.array([np.count_nonzero(each >= least) for each in tallies], dtype=np.int64)
