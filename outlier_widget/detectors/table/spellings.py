"""Finds misspelt levels, and levels that a category otherwise never has."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ...support.arrays import Ints
from ...tables.kinds.categories import Category
from ..analysis import Analysis
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Findings, Outcome, Pattern
from ..stored import Stored
from .causes import gathered, with_further
from .misspelling import slips

MISSPELT, UNEXPECTED_CATEGORY = "misspelt category", "unexpected category"
# Where under this share of the rows have a level of their own, a new level is not to be expected.
CLOSED, LEAST_CLOSED = 0.002, 50
STRAY_GAP = 30  # rows that each other level must have, for a level seen once to be a stray
LEAST_VARIANTS = 5  # different slips for one level, each seen once, make a pattern together
STRAY_LEVEL = 4.0  # the score of a level that is merely new


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A category's accepted levels, commonest first.

    `repeated` are the slips that the fit saw twice, and the levels that it saw many others for.
    """

    name: str
    levels: tuple[str, ...]
    counts: Ints
    repeated: tuple[str, ...]
    closed: bool

    @classmethod
    def fit(cls, category: Category, fitted: Ints | None) -> Self:
        counts = category.counts
        if fitted is not None:
            counts = np.bincount(category.codes[fitted] + 1, minlength=len(counts) + 1)[1:]
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        seen = {category.levels[at]: int(counts[at]) for at in order}
        wrong = slips(seen, seen)
        kept = {level: count for level, count in seen.items() if level not in wrong}
        lone, total = sum(count == 1 for count in kept.values()), sum(kept.values())
        closed = total >= LEAST_CLOSED and lone <= max(1, CLOSED * total)
        if closed and lone <= 2 and all(n == 1 or n >= STRAY_GAP for n in kept.values()):
            kept = {level: count for level, count in kept.items() if count > 1}
        variants = Counter(right for level, right in wrong.items() if seen[level] == 1)
        repeated = tuple(level for level in wrong if seen[level] > 1)
        repeated += tuple(right for right, count in variants.items() if count >= LEAST_VARIANTS)
        counts = np.array(list(kept.values()), dtype=np.int64)
        return cls(category.name, tuple(kept), counts, repeated, closed)

    def read(self, category: Category) -> "Spelt":
        known = dict(zip(self.levels, self.counts.tolist(), strict=True))
        # A level is judged as if seen once, so that its batch has no say.
        meant = slips({level: 0 for level in category.levels if level not in known}, known)
        place = {level: at for at, level in enumerate(self.levels)}
        places = [place.get(meant.get(level, level), -1) for level in category.levels]
        return Spelt(category, self, np.array([*places, -1], dtype=np.int32), meant)


@dataclass(frozen=True, eq=False)
class Spelt:
    """`places` takes a cell's code to the accepted level that it `meant`, or to -1."""

    category: Category
    vocabulary: Vocabulary
    places: Ints
    meant: dict[str, str]

    @property
    def faults(self) -> tuple[list[int], list[int]]:
        """The codes that are misspelt, and those that are strays."""
        levels = self.category.levels
        strays = np.flatnonzero(self.places[:-1] < 0).tolist() if self.vocabulary.closed else []
        return [code for code, level in enumerate(levels) if level in self.meant], strays


@dataclass(frozen=True, eq=False)
class Spellings(Stored, Detector):
    name = "spellings"
    precedence = 30

    vocabularies: tuple[Vocabulary, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        data = analysis.data
        return cls(tuple(Vocabulary.fit(each, data.fitted) for each in data.categories))

    def read(self, analysis: Analysis) -> dict[str, Spelt]:
        """Each category that the data has."""
        known = {each.name: each for each in self.vocabularies}
        return analysis.kept(
            Spelt,
            lambda: {each.name: known[each.name].read(each) for each in analysis.data.categories},
        )

    def judge(self, analysis: Analysis) -> Outcome:
        found = [
            _findings(spelt, codes, kind)
            for spelt in self.read(analysis).values()
            for kind, codes in zip((MISSPELT, UNEXPECTED_CATEGORY), spelt.faults, strict=True)
            if codes
        ]
        return Outcome(found)


def _findings(spelt: Spelt, codes: list[int], kind: str) -> Findings:
    category, name = spelt.category, spelt.category.name
    items = np.flatnonzero(np.isin(category.codes, codes))
    causes = np.searchsorted(codes, category.codes[items])
    levels = [category.levels[code] for code in codes]
    words = pl.DataFrame({"value": levels}).with_columns(column=pl.lit(name))
    remarks = [f"not one of its {len(spelt.vocabulary.levels):,} usual values"] * len(levels)
    if kind == MISSPELT:
        words = words.with_columns(expected=pl.Series([spelt.meant[level] for level in levels]))
        remarks = [f"which looks like a slip for {right!r}" for right in words["expected"]]
    facts = [f"{level!r}, {remark}" for level, remark in zip(levels, remarks, strict=True)]
    words = words.with_columns(reason=pl.Series([f"{name} is {fact}" for fact in facts]))
    pattern, patterns = gathered(
        causes,
        levels,
        spelt.vocabulary.repeated,
        lambda at: Pattern(f"{name}: {levels[at]}", f"{name} {facts[at]}", name),
    )
    if kind == MISSPELT and (lone := pattern < 0).any():
        rights, meant = np.unique(words["expected"].to_numpy(), return_inverse=True)
        second = gathered(
            meant[causes[lone]],
            rights.tolist(),
            spelt.vocabulary.repeated,
            lambda at: Pattern(
                f"{name}: {rights[at]}", f"{name} with one slip or another for {rights[at]!r}", name
            ),
            LEAST_VARIANTS,
        )
        pattern, patterns = with_further((pattern, patterns), lone, second)
    return Findings(
        kind,
        items,
        np.full(len(items), CERTAIN_LEVEL if kind == MISSPELT else STRAY_LEVEL),
        np.full(len(items), kind == MISSPELT),
        lambda lines: words[causes[lines]],
        pattern,
        patterns,
        telling=True,
    )
