"""Turns the detectors' outcomes into scores and an order."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...detectors.findings import Outcome, squash
from ...support.arrays import Bools, Floats, Ints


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


def takes_part(outcome: Outcome) -> bool:
    """Whether an outcome has any say in the order."""
    if outcome.oddness is None:
        return bool(outcome.findings)
    return bool(np.ndim(outcome.oddness) or outcome.oddness)


class JointOddness:
    """The most that any detector makes of each item, in [0, 1)."""

    def __init__(self, size: int, outcomes: Iterable[Outcome]) -> None:
        self.values: Floats = np.zeros(size, dtype=np.float32)
        for outcome in outcomes:
            if outcome.oddness is not None:
                np.fmax(self.values, outcome.oddness, out=self.values)
                continue
            for findings in outcome.findings:
                np.fmax.at(self.values, findings.items, squash(findings.score))

    @property
    def keys(self) -> Ints:
        """The bits of a positive float sort as the float does."""
        return self.values.view(np.uint32)

    @cached_property
    def order(self) -> Ints:
        return descending(self.keys)


@dataclass(frozen=True)
class Ranking:
    """Strong items come first, then the other flagged ones, each by their oddness."""

    oddness: JointOddness
    flagged: Bools
    strong: Bools

    @cached_property
    def tier(self) -> Ints:
        return self.flagged.view(np.int8) + self.strong.view(np.int8)

    @cached_property
    def score(self) -> Floats:
        return np.add(self.tier, self.oddness.values, dtype=np.float64)

    @property
    def keys(self) -> Ints:
        """Four bytes an item that sort as the scores do. A float below 1 leaves two bits free."""
        keys: Ints = self.tier.astype(np.uint32) << np.uint32(30) | self.oddness.keys
        return keys

    @cached_property
    def order(self) -> Ints:
        order = self.oddness.order
        tier = self.tier[order]
        return np.concatenate([order[tier == each] for each in (2, 1, 0)])

    @cached_property
    def rank(self) -> Ints:
        rank = np.empty(len(self.flagged), dtype=np.int64)
        rank[self.order] = np.arange(1, len(rank) + 1)
        return rank
