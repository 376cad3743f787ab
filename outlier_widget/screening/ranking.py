"""Turns the methods' evidence and the fences into flags, scores and an order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..support.arrays import Bools, Floats, Ints
from .data import Data
from .methods import LOG_FENCE, MethodRun

if TYPE_CHECKING:
    from .fences import Fences

USUAL_WIDTH = 18  # in scales, between the default fences of a normal column
BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


def squash(level: Floats) -> Floats:
    """Map any number into [0, 1), keeping the order."""
    level = np.clip(level, -1e6, 1e6)
    squashed: Floats = np.minimum(
        (0.5 + 0.5 * level / (4 + np.abs(level))).astype(np.float32), BELOW_ONE
    )
    return squashed


def descending(keys: Ints) -> Ints:
    """The order of 32-bit keys, highest first and ties in input order.

    Sorting each key packed with its position is far faster than a stable argsort.
    """
    packed = (~keys).astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    packed &= np.uint64(0xFFFFFFFF)
    return packed.view(np.int64)


@dataclass(frozen=True)
class Evidence:
    """How odd each item is, in [0, 1), and whether that is enough to call it strong."""

    oddness: Floats
    strong: Bools

    @property
    def keys(self) -> Ints:
        """The bits of a positive float sort as the float does."""
        return self.oddness.astype(np.float32).view(np.uint32)

    @cached_property
    def order(self) -> Ints:
        return descending(self.keys)

    def with_worst(self, items: Bools) -> "Evidence":
        return Evidence(np.where(items, BELOW_ONE, self.oddness), self.strong | items)


def evidence_of_methods(runs: Sequence[MethodRun]) -> Evidence:
    level = np.mean([run.level for run in runs], axis=0)
    return Evidence(squash(level), level > LOG_FENCE)


def evidence_of_fences(data: Data, fences: "Fences", scale: Callable[[], Floats]) -> Evidence:
    """The farthest cell decides; strong is beyond a fence by more than the fences are apart."""
    farthest, strong = np.zeros(len(data)), np.zeros(len(data), dtype=np.bool_)
    spread = data.groups.spread
    with np.errstate(over="ignore"):
        width = fences.upper - fences.lower
    if not (usable := np.isfinite(width) & (width > 0)).all():
        width = np.where(usable, width, USUAL_WIDTH * scale())
    for column, items in enumerate(fences.cell_items):
        values = data.columns[column][items]
        lower, upper = (spread(side[:, column], items) for side in (fences.lower, fences.upper))
        with np.errstate(invalid="ignore", over="ignore"):
            beyond = np.fmax(lower - values, values - upper)
            strong[items] |= beyond > upper - lower
            farthest[items] = np.fmax(farthest[items], beyond / spread(width[:, column], items))
    oddness = np.full(len(data), squash(np.zeros(1))[0])
    odd = np.flatnonzero(fences.outside)
    oddness[odd] = squash(np.log1p(farthest[odd]))
    return Evidence(oddness, strong)


@dataclass(frozen=True)
class Ranking:
    """Strong items come first, then the other flagged ones, each by their oddness."""

    evidence: Evidence
    flagged: Bools
    strong: Bools

    @cached_property
    def tier(self) -> Ints:
        return self.flagged.view(np.int8) + self.strong.view(np.int8)

    @cached_property
    def score(self) -> Floats:
        return np.add(self.tier, self.evidence.oddness.astype(np.float32), dtype=np.float64)

    @property
    def keys(self) -> Ints:
        """Four bytes an item that sort as the scores do. A float below 1 leaves two bits free."""
        keys: Ints = self.tier.astype(np.uint32) << np.uint32(30) | self.evidence.keys
        return keys

    @cached_property
    def order(self) -> Ints:
        order = self.evidence.order
        tier = self.tier[order]
        return np.concatenate([order[tier == each] for each in (2, 1, 0)])

    @cached_property
    def rank(self) -> Ints:
        rank = np.empty(len(self.flagged), dtype=np.int64)
        rank[self.order] = np.arange(1, len(rank) + 1)
        return rank
