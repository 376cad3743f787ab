"""Finds zeros that stand for a missing value."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ...stats.order import value_at
from ...support.arrays import Bools, Floats, Ints
from ..analysis import Analysis
from ..columns.data import Data
from ..detector import Detector
from ..findings import Findings, Outcome, Pattern, squash
from ..stored import Stored

ZERO_FOR_MISSING = "zero for missing"
SAMPLE_CELLS, LEAST_SAMPLE, MOST_SAMPLE = 200_000, 500, 4000
LEAST_VALUES = 15  # other than zero, to show where a column begins
STRAYS = 0.004  # of those may be other mistakes, lying below where it begins
NEAR = 0.02  # of them, from its beginning, show how closely values follow each other there
# The gap above zero must be this many steps of rounding, and this share of the median.
LEAST_STEPS, LEAST_GAP = 3, 0.08
FINER = 0.25  # of the steps between values may be finer than the rounding, left by stray values
COARSE, COARSE_STEPS = 30, 8  # a column of fewer values, such as an hour, needs more steps
CLEAR = 2.0  # times the stretch that the nearest values cover, which the gap must exceed
HEAP = 5  # so many zeros are no chance, and the gap need only match that stretch
MOST_ZEROS = 0.55  # of a column; with more, zero is its ordinary value
COMMON = 0.2  # of a column; so many zeros may well be real
NARROW = 0.25  # of the median; a column that begins below this could well reach a real zero
LEAST_EXPLAINED = 3  # zeros, for another column to be seen to explain them
AGREEMENT = 0.9  # of the rows with some other value are zeros, and hold that share of the zeros
RARE = 0.05  # of a column; commoner zeros are a convention, and no single one is worth a look
MANY_NEAR = 10  # and so are this many in a column that could well reach zero
SCORE = 10.0


@dataclass(frozen=True, eq=False)
class Zeros(Stored, Detector):
    """The `columns` whose values keep well clear of zero, with the fit's `shares` of zeros.

    Those that are `near` begin so low, and have so many zeros, that these may well be real.
    """

    name = "zeros"
    extremes_in = "numbers"
    precedence = 32

    columns: tuple[str, ...]
    shares: Floats
    repeated: Bools
    near: tuple[str, ...] = ()

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        data = analysis.data
        size = int(np.clip(SAMPLE_CELLS // max(len(data.names), 1), LEAST_SAMPLE, MOST_SAMPLE))
        # The heap of zeros is the evidence, also once a review has confirmed and excluded them.
        items = data.sample(size, excluded_too=True)
        block = data.values(items)
        zero = block == 0
        shares = zero.sum(axis=1) / np.maximum(np.isfinite(block).sum(axis=1), 1)
        gaps = _gaps(block)
        clear, narrow = (gaps > 0) & (shares <= MOST_ZEROS), gaps < NARROW
        clear[data.places_of(list(data.wraps))] = False
        counts = {}
        for place in np.flatnonzero(clear).tolist():
            if not (found := np.flatnonzero(data.columns[place] == 0)).size:
                continue
            # Suspects cannot vouch for each other: a zero width does not excuse a zero depth.
            rows = np.union1d(items, found) if len(found) < size else items
            if not _explained(data, place, rows, ~clear, narrow[place]):
                counts[place] = len(found)
        # Where some amounts are often really nil, as a house's pool is, so may the others be.
        others = np.setdiff1d(np.flatnonzero(shares > COMMON), list(counts))
        ordered = np.sort(block[others])
        varied = np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1) >= COARSE
        often = [place for place in counts if shares[place] > COMMON and narrow[place]]
        real = varied.any() or _ingredients(zero[often])
        places = [place for place in counts if shares[place] <= COMMON or not real]
        names = tuple(data.names[place] for place in places)
        near = tuple(data.names[at] for at in places if narrow[at] and counts[at] >= MANY_NEAR)
        return cls(names, shares[places], np.array([counts[at] > 1 for at in places], bool), near)

    @property
    def habitual(self) -> list[str]:
        """The columns in which such a zero is too common to be what is wrong with its row."""
        shares = zip(self.columns, self.shares, strict=True)
        return [name for name, share in shares if share > RARE or name in self.near]

    def items(self, analysis: Analysis) -> Ints:
        """Those that have such a zero."""
        found = self.outcome(analysis).findings
        return np.concatenate([np.empty(0, np.int64), *(each.items for each in found)])

    def judge(self, analysis: Analysis) -> Outcome:
        data, usual = analysis.data, self.habitual
        found = [
            _findings(name, np.flatnonzero(data.columns[place] == 0), name not in usual, repeated)
            for name, place, repeated in zip(
                self.columns, data.places_of(self.columns), self.repeated, strict=True
            )
        ]
        rare = [each.items for each in found if each.strong.any()]
        if not rare:
            return Outcome(found, 0.0)
        oddness = np.zeros(len(data), dtype=np.float32)
        oddness[np.concatenate(rare)] = squash(np.array(SCORE))
        return Outcome(found, oddness)


def _gaps(block: Floats) -> Floats:
    """Where each line begins, as a share of its median.

    It is 0 unless the line is positive but for zeros, and begins too far above zero to reach it.
    """
    clear: Bools = (block < 0).sum(axis=1) <= STRAYS * block.shape[1]
    ordered = np.sort(
        np.where((block[clear] > 0) & np.isfinite(block[clear]), block[clear], np.nan)
    )
    counts = np.count_nonzero(ordered > 0, axis=1)
    first = (STRAYS * counts).astype(np.intp)
    start, middle = value_at(ordered, first), value_at(ordered, counts // 2)
    near = value_at(ordered, first + np.maximum(NEAR * counts, 3).astype(np.intp))
    steps = np.diff(ordered)
    rises = np.count_nonzero(steps > 0, axis=1)
    grain = value_at(np.sort(np.where(steps > 0, steps, np.nan)), (FINER * rises).astype(np.intp))
    margin = np.where((block[clear] == 0).sum(axis=1) < HEAP, CLEAR, 1)
    coarse = rises < COARSE
    wide = (start / np.where(coarse, COARSE_STEPS, LEAST_STEPS) >= grain) & (
        start >= LEAST_GAP * middle
    )
    wide &= (start / margin > near - start) & (counts >= LEAST_VALUES)
    gaps = np.zeros(len(block))
    gaps[clear] = np.where(wide, start / middle, 0)
    return gaps


def _ingredients(zero: Bools) -> bool:
    """Whether two columns are each often zero without the other, as a mixture's amounts are.

    Measurements that were skipped nest: who missed the commoner one missed the rarer one too.
    """
    together = zero.astype(np.float32) @ zero.T
    counts = together.diagonal()
    return bool((together < AGREEMENT * np.minimum.outer(counts, counts)).any())


def _explained(data: Data, place: int, rows: Ints, witnesses: Bools, narrow: bool) -> bool:
    """Whether some values of another column go with the zeros, as no garage goes with no area."""
    zero = data.columns[place][rows] == 0
    if zero.sum() < LEAST_EXPLAINED:
        return False
    for codes in (data.groups.codes, *(category.codes for category in data.categories)):
        levels = codes[rows] + 1
        together, total = np.bincount(levels, zero), np.bincount(levels)
        telling = (together >= AGREEMENT * total) & (total >= LEAST_EXPLAINED)
        if together[telling].sum() >= AGREEMENT * zero.sum():
            return True
    for other in np.flatnonzero(witnesses).tolist():
        also = data.columns[other][rows] == 0
        both = (also & zero).sum()
        # For a zero that is nearly in reach, it is enough that an uncommon nil goes with it.
        enough = narrow and both >= HEAP and also.mean() <= COMMON
        if both >= AGREEMENT * zero.sum() and (enough or both >= AGREEMENT * also.sum()):
            return True
    return False


def _findings(name: str, items: Ints, strong: bool, repeated: bool) -> Findings:
    remark = "far below its other values, which may mean missing"
    words = pl.DataFrame({"column": name, "value": "0", "reason": f"{name} is 0, {remark}"})
    return Findings(
        ZERO_FOR_MISSING,
        items,
        np.full(len(items), SCORE),
        np.full(len(items), strong),
        lambda lines: words[np.zeros_like(lines)],
        np.full(len(items), 0 if repeated or len(items) > 1 else -1),
        [Pattern(name, f"{name} of 0, {remark}", name)],
        telling=True,
        card_hint="correction",
    )
