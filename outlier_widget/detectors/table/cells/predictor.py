"""What each cell should be, given the rest of its row, and the evidence that it is wrong."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from .design import Block
from .habits import Habit
from .levels import level_surprise, likeliest_levels, pair_ratios
from .model import JointModel
from .numbers import LEAST_EXCEPTIONS, Surprise, line_quantiles
from .pairs import Pair
from .partners import PartnerModel
from .views import VIEWS

# The joint model's cost grows with the square of the width, and it needs rows to fix each feature.
WIDEST_JOINT, ROWS_PER_FEATURE = 80, 4
# In a wide table a few partners predict as well, and far sooner, until the rows are twice as many.
WIDE, ROWS_PER_FEATURE_IF_WIDE = 40, 8
# A number is wild past this many spreads, and past so many times the edge of its column's tail.
WILD, PAST_EDGE, EDGE, BEYOND_EDGE = 7.0, 1.5, 0.99, 4
PLAINLY_WILD = 4.4  # spreads on its own scale, which a normal column hardly reaches


@dataclass(frozen=True, eq=False)
class Predictor:
    """It has a `joint` model or else `partners`. Columns are numbered as in a `Block`.

    A cell that is set `aside` is still judged, but predicts no other.
    """

    pairs: tuple[Pair | None, ...]
    habits: tuple[Habit, ...]
    # In spreads; a number beyond it is always set aside, or two would excuse each other.
    reach: Floats
    joint: JointModel | None
    partners: PartnerModel | None

    @classmethod
    def fit(cls, block: Block, pairs: tuple[Pair | None, ...], dates: Bools) -> Self:
        """Readings drift with the season, so only a tight relation can gainsay one of `dates`."""
        width, count = block.numbers.shape
        per_feature = ROWS_PER_FEATURE_IF_WIDE if width > WIDE else ROWS_PER_FEATURE
        if width <= WIDEST_JOINT and count >= per_feature * VIEWS * max(width, 3):
            plain = np.flatnonzero(~dates).tolist()
            habits = tuple(filter(None, map(Habit.fit, plain, np.sort(block.numbers[plain]))))
            joint = JointModel.fit(block, pair_ratios(pairs, block))
            joint = replace(joint, spreads=joint.spreads.unbound(dates))
            fit = cls(pairs, habits, np.empty(0), joint, None)
        else:
            fit = cls(pairs, (), np.empty(0), None, PartnerModel.fit(block))
        edge = max(0.5, min(EDGE, 1 - BEYOND_EDGE / count))
        (ends,) = line_quantiles(np.abs(fit.scaled(block.numbers)), [edge])
        return replace(fit, reach=np.maximum(WILD, PAST_EDGE * ends))

    def wild(self, numbers: Floats) -> Bools:
        return self.beyond(numbers, self.reach, PLAINLY_WILD)

    def beyond(self, numbers: Floats, scaled: Floats | float, plain: float) -> Bools:
        """Past so many spreads on both scales: a logarithm alone makes any small value far."""
        far: Bools = np.abs(self.scaled(numbers)) > scaled
        if self.joint and far.any():
            far &= np.abs(self.joint.design.views.plain(numbers)) > plain
        return far

    def _without(self, block: Block, aside: Bools | None) -> tuple[Block, Bools | None]:
        """The block less the levels that are set aside, and the numbers that are, if any."""
        width, numbers = len(block.numbers), self.wild(block.numbers)
        if aside is not None:
            numbers |= aside[:width]
            block = Block(block.numbers, np.where(aside[width:], -1, block.levels))
        return block, numbers if numbers.any() else None

    def scaled(self, numbers: Floats) -> Floats:
        """In spreads from each column's centre, on a scale that shortens a long tail."""
        if self.joint:
            return self.joint.design.views.log(numbers)
        assert self.partners
        return self.partners.scaled(numbers)

    def surprise(self, block: Block, aside: Bools | None = None) -> Surprise:
        seen, numbers_aside = self._without(block, aside)
        ratios = pair_ratios(self.pairs, _blanked(seen, numbers_aside))
        if self.joint:
            # A discriminant leans on a category's best context, and guesses without that level.
            led = [bool(pair and pair.context >= len(block.numbers)) for pair in self.pairs]
            unled = (ratios == 1) & np.array(led, np.bool_)[:, None]
            numbers, ratios = self.joint.surprise(seen, numbers_aside, ratios)
            ratios[unled] = 1
            levels = level_surprise(ratios, self.joint.level_exceptions)
        else:
            assert self.partners
            numbers = self.partners.surprise(seen, numbers_aside)
            levels = level_surprise(ratios, LEAST_EXCEPTIONS)
        for habit in self.habits:
            numbers.add(habit.column, habit.against(block.numbers))
        if not len(ratios):
            return numbers
        return Surprise(*(np.vstack(both) for both in zip(numbers, levels, strict=True)))

    def expected(self, block: Block, aside: Bools | None = None) -> Block:
        seen, numbers_aside = self._without(block, aside)
        if self.joint:
            numbers, chances = self.joint.expected(seen, numbers_aside)
        else:
            assert self.partners
            numbers, chances = self.partners.expected(seen, numbers_aside), [None] * len(self.pairs)
        for habit in self.habits:
            numbers[habit.column] = habit.kept_to(numbers)
        wrong = np.where(seen.levels < 0, block.levels, -1)
        return Block(
            numbers, likeliest_levels(self.pairs, _blanked(seen, numbers_aside), chances, wrong)
        )


def _blanked(block: Block, aside: Bools | None) -> Block:
    return block if aside is None else Block(np.where(aside, np.nan, block.numbers), block.levels)
