"""What a screening counts, which can be added up over the batches of a table."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

import polars as pl

from ...support.arrays import Ints
from .merging import CountedPattern, PatternName


@dataclass(frozen=True)
class Counts:
    total: int
    flagged: int
    strong: int


@dataclass
class Totals:
    """`alone` counts the flagged items in no pattern. A `leading` pattern leads on some item."""

    counts: Counts
    outliers: Ints
    missing: dict[str, Ints]
    sentinels: pl.DataFrame
    patterns: dict[PatternName, CountedPattern]
    alone: int
    leading: set[PatternName]

    def add(self, other: Self) -> None:
        self.counts = Counts(*map(int.__add__, astuple(self.counts), astuple(other.counts)))
        self.outliers = self.outliers + other.outliers
        self.missing = {name: some + other.missing[name] for name, some in self.missing.items()}
        self.sentinels = summed_sentinels([self.sentinels, other.sentinels])
        self.alone += other.alone
        self.leading |= other.leading
        for name, each in other.patterns.items():
            earlier = self.patterns.get(name, replace(each, count=0))
            # One batch's words may have a proviso that another's do not need.
            fullest = max(earlier, each, key=lambda one: len(one.pattern.words))
            self.patterns[name] = replace(fullest, count=earlier.count + each.count)


def summed_sentinels(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    grouped = pl.concat(parts).group_by("column", "value", maintain_order=True)
    return grouped.agg(pl.col("count").sum(), pl.col("applied").first())
