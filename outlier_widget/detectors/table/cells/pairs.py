"""Judges a category by the one other column that says most about it, in counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from outlier_widget.stats.order import sorted_quantiles
from outlier_widget.support.arrays import Floats, Ints

from .design import Block

BINS = 12
PRIORS = (0.3, 3.0, 30.0)  # in rows: how firmly a context's levels are taken to be the column's
KIN_PRIOR = 0.3  # in rows: how firmly a level is taken to occur in any context
MOST_CELLS = 60_000  # of a table of counts
SEARCH_CELLS, LEAST_SEARCHED = 3_000_000, 500
FORGIVEN = 0.003  # added to a likelihood ratio, so that a few mistakes do not hide a relation
FORGIVEN_ROWS, MOST_FORGIVEN = 6, 0.1  # one mistake is a larger share of a short table
LEAST_GAIN = 1.5  # in held-out log likelihood, which an unrelated column seldom gives
ITSELF = 0.999  # a row is left out of its level's count, which must stay above 0


@dataclass(frozen=True, eq=False)
class Pair:
    """`counts` are by context and level. Context 0 is a missing cell.

    The `context` is a column of the block; a numeric one is cut at `edges`.
    """

    context: int
    edges: Floats
    counts: Ints
    prior: float

    def contexts(self, block: Block) -> Ints:
        width = len(block.numbers)
        if self.context >= width:
            levels: Ints = block.levels[self.context - width] + 1
            return levels
        return _binned(block.numbers[self.context], self.edges)

    @cached_property
    def shares(self) -> Floats:
        shares: Floats = (self.counts.sum(axis=0) + 0.5) / max(self.counts.sum(), 1)
        return shares

    @cached_property
    def ratios(self) -> Floats:
        """Each level's chance in each context over its chance anywhere, one row left out.

        The last line is for an unknown level, and says nothing.
        """
        totals = np.maximum(self.counts.sum(axis=1, keepdims=True) - 1, 0)
        others = np.maximum(self.counts - 1, 0)
        ratios = (others / self.shares + self.prior) / (totals + self.prior)
        # A rare level has too few other rows to show where it does not belong.
        kin = np.maximum(self.counts.sum(axis=0) - 1, 0)
        np.maximum(ratios, KIN_PRIOR / (kin + KIN_PRIOR), out=ratios)
        ratios[0] = 1
        return np.vstack([ratios.T, np.ones(len(ratios))]).astype(np.float32)

    def counted(self, block: Block, levels: Ints) -> Self:
        """The same pair, with the counts of these rows."""
        cells = (self.contexts(block) * self.counts.shape[1] + levels)[levels >= 0]
        counts = np.bincount(cells, minlength=self.counts.size).reshape(self.counts.shape)
        return type(self)(self.context, self.edges, counts, self.prior)


def _binned(values: Floats, edges: Floats) -> Ints:
    bins = np.ones(len(values), dtype=np.int32)
    for edge in edges:  # quicker than a binary search among so few
        bins += values > edge
    return bins * ~np.isnan(values)


def best_pairs(block: Block, sizes: list[int]) -> tuple[Pair | None, ...]:
    """For each category of so many levels, its best context, if any helps. They hold no counts."""
    width = len(block.numbers)
    pairs = max(1, len(sizes) * (width + len(sizes)))
    block = block.take(slice(max(LEAST_SEARCHED, SEARCH_CELLS // pairs)))
    if not sizes:
        return ()
    cuts = sorted_quantiles(np.sort(block.numbers), np.arange(1, BINS) / BINS, "numpy")
    edges = [*map(np.unique, cuts), *(np.empty(0) for _ in sizes)]
    contexts = np.array([*map(_binned, block.numbers, edges), *(block.levels + 1)], dtype=np.intp)
    lengths = np.array([*(len(each) + 2 for each in edges[:width]), *(n + 1 for n in sizes)])
    starts = np.cumsum(lengths) - lengths
    contexts += starts[:, None]
    owner = np.repeat(np.arange(len(lengths)), lengths)

    def best(place: int) -> Pair | None:
        levels, size = block.levels[place], sizes[place]
        usable = lengths * size <= MOST_CELLS
        usable[width + place] = False
        if size < 2 or not usable.any():
            return None
        cells = contexts[usable] * (size + 1) + (levels + 1)
        counts = np.bincount(cells.ravel(), minlength=len(owner) * (size + 1))
        counts = counts.reshape(-1, size + 1)[:, 1:]
        counts[starts] = 0
        context, level = np.nonzero(counts)
        joint, totals = counts[context, level], counts.sum(axis=1)[context]
        shares = (np.bincount(levels + 1)[1:][level] - ITSELF) / np.count_nonzero(levels >= 0)
        ratios = (((joint - 1) / shares + prior) / (totals - 1 + prior) for prior in PRIORS)
        forgiven = np.clip(FORGIVEN_ROWS / len(levels), FORGIVEN, MOST_FORGIVEN)
        gains = np.array(
            [
                np.bincount(owner[context], joint * np.log(ratio + forgiven), len(lengths))
                for ratio in ratios
            ]
        )
        prior, column = np.unravel_index(gains.argmax(), gains.shape)
        if gains[prior, column] < (np.log1p(forgiven) + FORGIVEN) * len(levels) + LEAST_GAIN:
            return None
        empty = np.zeros((lengths[column], size), dtype=np.int64)
        return Pair(int(column), edges[column], empty, PRIORS[prior])

    return tuple(map(best, range(len(sizes))))
