"""Merges all detectors' findings: what is flagged, which finding leads, and the patterns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from ...detectors.findings import DESCRIPTION, Findings, Pattern
from ...support.arrays import Bools, Ints, spanned

#: A pattern's kind and key, which name it in every batch that one rule judges.
PatternName = tuple[str, str]
LESS_STRONG = ", not counting any that stand out on their own"


@dataclass(frozen=True)
class CountedPattern:
    kind: str
    pattern: Pattern
    count: int


class MergedFindings:
    """All findings in parallel arrays, in the detectors' order. A *line* is a position in these.

    `numbers` gives the patterns of a larger table their numbers, when these items are part of it.
    """

    def __init__(
        self,
        size: int,
        blocks: Sequence[Findings],
        numbers: Mapping[PatternName, int] | None = None,
    ) -> None:
        self.size, self._given_numbers = size, numbers
        self._blocks = [block for block in blocks if len(block.items)]
        self._starts = np.cumsum([0, *(len(block.items) for block in self._blocks)])
        self.items = self._joined([block.items for block in self._blocks], np.int64)
        self._strong_lines = self._joined([block.strong for block in self._blocks], np.bool_)
        self.flagged, self.strong = (
            self._mask(self.items),
            self._mask(self.items[self._strong_lines]),
        )
        self._blocks = [self._less_strong_members(block) for block in self._blocks]

    def _less_strong_members(self, block: Findings) -> Findings:
        ordinary = np.array([*(each.ordinary for each in block.patterns), False])
        if block.pattern is None or not ordinary.any():
            return block
        apart = ordinary[block.pattern] & self.strong[block.items]
        patterns = list(block.patterns)
        for place in np.unique(block.pattern[apart]).tolist():
            patterns[place] = replace(patterns[place], words=patterns[place].words + LESS_STRONG)
        return replace(block, pattern=np.where(apart, -1, block.pattern), patterns=patterns)

    @staticmethod
    def _joined(parts: Sequence[np.ndarray], dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype)

    def _mask(self, items: Ints) -> Bools:
        mask = np.zeros(self.size, dtype=np.bool_)
        mask[items] = True
        return mask

    @cached_property
    def _block_of(self) -> Ints:
        return np.repeat(np.arange(len(self._blocks)), np.diff(self._starts))

    @cached_property
    def score(self) -> np.ndarray:
        return self._joined([block.score for block in self._blocks], np.float64)

    # Patterns

    def _used_patterns(self, block: Findings) -> Iterator[tuple[int, PatternName]]:
        if block.pattern is not None:
            for place in np.flatnonzero(np.bincount(block.pattern + 1)[1:]).tolist():
                name = block.kind, block.patterns[place].key
                if self._given_numbers is None or name in self._given_numbers:
                    yield place, name

    @cached_property
    def numbers(self) -> dict[PatternName, int]:
        numbers = dict(self._given_numbers or {})
        for block in self._blocks:
            for _, name in self._used_patterns(block):
                numbers.setdefault(name, len(numbers))
        return numbers

    @cached_property
    def pattern(self) -> Ints:
        """Each line's pattern, or -1."""
        pattern = np.full(len(self.items), -1)
        for block, start in zip(self._blocks, self._starts, strict=False):
            if block.pattern is not None:
                number = np.full(len(block.patterns) + 1, -1)
                for place, name in self._used_patterns(block):
                    number[place] = self.numbers[name]
                pattern[start : start + len(block.items)] = number[block.pattern]
        return pattern

    @cached_property
    def _memberships(self) -> tuple[Ints, Ints]:
        """Each pattern beside each of its items, once, in order."""
        grouped = self.pattern >= 0
        pairs = pl.Series(self.pattern[grouped] * self.size + self.items[grouped]).unique().sort()
        patterns, items = np.divmod(pairs.to_numpy(), max(self.size, 1))
        return patterns, items

    @cached_property
    def _counts(self) -> Ints:
        return np.bincount(self._memberships[0], minlength=len(self.numbers))

    def members(self, pattern: int) -> Ints:
        patterns, items = self._memberships
        return items[slice(*patterns.searchsorted([pattern, pattern + 1]))]

    @cached_property
    def patterns(self) -> dict[PatternName, CountedPattern]:
        return {
            name: CountedPattern(
                block.kind, block.patterns[place], int(self._counts[self.numbers[name]])
            )
            for block in self._blocks
            for place, name in self._used_patterns(block)
        }

    def patterns_mostly_of(self, chosen: Ints, sizes: Ints | None = None) -> set[PatternName]:
        """`sizes` are those of the patterns in a larger table."""
        sizes = self._counts if sizes is None else sizes
        patterns, items = self._memberships
        among = np.bincount(patterns[self._mask(chosen)[items]], minlength=len(self.numbers))
        return {name for name, at in self.numbers.items() if 2 * among[at] > sizes[at]}

    def without(self, accepted: Collection[PatternName]) -> "MergedFindings":
        """Less these patterns, and less the loose findings that they account for."""
        numbers = [self.numbers[name] for name in accepted if name in self.numbers]
        if not numbers:
            return self
        excused = np.isin(self.pattern_of, numbers)[self.items] & (self.pattern < 0)
        kept = np.split(~excused & ~np.isin(self.pattern, numbers), self._starts[1:-1])
        blocks = [block.only(lines) for block, lines in zip(self._blocks, kept, strict=True)]
        return MergedFindings(self.size, blocks, self._given_numbers)

    # Each item's findings, the leading one first

    @cached_property
    def _by_item(self) -> Ints:
        """The lines by item, and within an item from the leading one down.

        A pattern accounts for an item's weak findings, but not for a strong one outside it: that
        item is odd even within its pattern. A smaller pattern says more than a larger.
        """
        loose = self.pattern < 0
        spare = [block.items[block.spare] for block in self._blocks if block.spare is not None]
        odd = self._mask(self.items[loose & self._strong_lines])
        alone = (odd & ~self._mask(self._joined(spare, np.int64)))[self.items]
        telling = np.array([each.telling for each in self._blocks], np.bool_)[self._block_of]
        keys = pl.DataFrame(
            {
                "item": self.items,
                "outranked": loose != alone,
                "weak pattern": ~loose & ~self._strong_lines,
                "plain": ~telling | (loose & ~self._strong_lines),
                "block": self._block_of,
                "pattern size": np.append(self._counts, 0)[self.pattern],
                "doubt": -self.score,
            }
        )
        order = keys.with_row_index("line").sort(keys.columns, maintain_order=True)["line"]
        return order.to_numpy().astype(np.int64)

    @cached_property
    def _sorted_items(self) -> Ints:
        return self.items[self._by_item]

    def leading(self, items: Ints) -> Ints:
        """The leading line of each of these flagged items."""
        return self._by_item[self._sorted_items.searchsorted(items)]

    def lines_of(self, items: Ints) -> Ints:
        starts, stops = (self._sorted_items.searchsorted(items, side) for side in ("left", "right"))
        return self._by_item[spanned(starts, stops)]

    @cached_property
    def pattern_of(self) -> Ints:
        """The pattern of each item's leading finding, or -1."""
        pattern = np.full(self.size, -1)
        if self.numbers:
            flagged = np.flatnonzero(self.flagged)
            pattern[flagged] = self.pattern[self.leading(flagged)]
        return pattern

    def kinds(self, lines: Ints) -> pl.Series:
        kinds = pl.Series("kind", [block.kind for block in self._blocks], pl.String)
        return kinds.gather(self._block_of[lines])

    def lines_of_kind(self, kind: str) -> Ints:
        return np.flatnonzero(
            np.array([b.kind == kind for b in self._blocks], bool)[self._block_of]
        )

    @property
    def copies(self) -> Ints:
        """Each duplicate line's set, which is its pattern unless that holds several."""
        sets = self.pattern.copy()
        for block, start in zip(self._blocks, self._starts, strict=False):
            if block.copies is not None:
                sets[start : start + len(block.items)] = block.copies
        return sets

    def block_with(self, item: int, kind: str | None) -> Findings | None:
        return next((b for b in self._blocks if b.kind == kind and item in b.items), None)

    def describe(self, lines: Ints) -> pl.DataFrame:
        """These lines in words. `unasked` marks those whose detector gives no expected value."""
        blocks = self._block_of[lines]
        order = np.argsort(blocks, kind="stable")
        parts = [DESCRIPTION.to_frame().with_columns(unasked=True)]
        for at in np.unique(blocks).tolist():
            part = self._blocks[at].describe(lines[blocks == at] - self._starts[at])
            parts.append(part.with_columns(unasked="expected" not in part.columns))
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return pl.concat(parts, how="diagonal_relaxed")[places]
