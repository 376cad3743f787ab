"""Makes patterns of the wrong cells that are wrong in the same way."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from ...findings import Pattern
from ..causes import Gathered, gathered, with_further
from .blame import NO_SLIP, SWAP, Blame
from .reader import Reader
from .words import ANY_LEVEL, pattern_words

LEAST_SLIPS = 3
# So many cells that differ from their rows in one way are an exception to the rule, not mistakes.
# In a tall table, the root of the number of rows is enough.
LEAST_EXCEPTIONS, EXCEPTION_SHARE = 10, 0.005
# So are a few large amounts in a column that is mostly nil, such as pools' areas or rainfall.
LEAST_AMOUNTS, MOSTLY_NIL = 5, 0.8
STANDS_OUT = 3.0  # times the usual size among those, from which a cell is odd even for one of them


@dataclass(frozen=True, eq=False)
class SharedCauses:
    """The `keys` of the fit's patterns, and for each the size up to which a member is ordinary."""

    keys: tuple[str, ...]
    sizes: Floats

    @classmethod
    def fit(cls, wrong: Blame, strong: Bools, reader: Reader) -> Self:
        pattern, patterns = cls((), np.empty(0))._gathered(wrong, strong, reader)
        members = [wrong.take(pattern == place) for place in range(len(patterns))]
        sizes = [STANDS_OUT * np.median(each.size) * (each.slip[0] == NO_SLIP) for each in members]
        return cls(tuple(each.key for each in patterns), np.array(sizes, dtype=np.float64))

    def of(self, wrong: Blame, strong: Bools, reader: Reader) -> tuple[Ints, list[Pattern], Bools]:
        """Each cell's pattern or -1, the patterns, and which cells are ordinary exceptions."""
        pattern, patterns = self._gathered(wrong, strong, reader)
        known = dict(zip(self.keys, self.sizes, strict=True))
        limit = np.array([*(known.get(each.key, 0) for each in patterns), 0])[pattern]
        ordinary = wrong.size <= limit
        return np.where(ordinary | (limit == 0), pattern, -1), patterns, ordinary

    def _gathered(self, wrong: Blame, strong: Bools, reader: Reader) -> Gathered:
        """A category's weak findings that share no level may still share their column."""
        pattern, patterns = self._by_way(wrong, reader)
        loose = (pattern < 0) & ~strong & (wrong.columns >= reader.width)
        rest = replace(wrong.take(loose), way=np.full(loose.sum(), ANY_LEVEL))
        return with_further((pattern, patterns), loose, self._by_way(rest, reader))

    def _by_way(self, wrong: Blame, reader: Reader) -> Gathered:
        swap, slipped = wrong.slip == SWAP, wrong.slip != NO_SLIP
        one = np.where(swap, np.minimum(wrong.columns, wrong.other), wrong.columns)
        way = np.where(swap, np.maximum(wrong.columns, wrong.other), wrong.way * ~slipped)
        ways, causes = np.unique(np.array([one, wrong.slip, way]).T, axis=0, return_inverse=True)
        names, words = reader.layout.names, [pattern_words(reader, *each) for each in ways.tolist()]
        count = len(reader.data)
        exceptions = max(LEAST_EXCEPTIONS, min(EXCEPTION_SHARE * count, np.sqrt(count)))
        # A swap has a line for each of its cells.
        least = np.where(
            ways[:, 1] == NO_SLIP, exceptions, LEAST_SLIPS * (1 + (ways[:, 1] == SWAP))
        )
        counts = np.bincount(causes.ravel(), minlength=len(ways))
        for at in np.flatnonzero((counts >= LEAST_AMOUNTS) & (counts < least)).tolist():
            (place,) = reader.data.places_of([names[ways[at, 0]]])
            if place >= 0 and np.mean(reader.data.columns[place] == 0) > MOSTLY_NIL:
                least[at] = LEAST_AMOUNTS
        return gathered(
            causes.ravel(),
            words,
            self.keys,
            lambda at: Pattern(words[at], words[at], names[ways[at, 0]]),
            least,
        )
