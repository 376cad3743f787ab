"""Knows a table again by the columns that are as they were, when no whole row is."""

import numpy as np
import polars as pl

from .base import DataDescription
from .digests import DigestIndex, Digests, Words, paired, value_words
from .overlap import NEARLY_ALL, SAMPLE_SIZE, Match, compared

MOST_COLUMNS = 64  # enough to tell, and keeps a wide table's line short
# A cell leaves one bit in the file, and only where that is little of what it holds.
LEAST_LEVELS = 16
LEAST_BITS = 12  # rows in common: fewer would agree by chance
ROUNDINGS = range(4)  # decimal places that people round to
AGREEING_BITS = 0.95  # not all, since a cell may have been edited


class ColumnsById:
    """The cells of a sample of ids, which do not depend on the order of the rows."""

    def __init__(self, columns: list[pl.Series], ids: DigestIndex, missing: Words) -> None:
        self._columns, self._ids, self._missing = columns[:MOST_COLUMNS], ids, missing
        self.sample = ids.distinct()[0][:SAMPLE_SIZE].copy()

    def summary(self, ids: Digests) -> tuple[Digests, dict[str, str]]:
        """A digest of each column that varies, and a bit per id of each that varies much."""
        rows = self._ids.find(ids)
        sums, bits = [], {}
        lines = value_words([cells[rows] for cells in self._columns], self._missing, fold=True)
        for cells, words in zip(self._columns, lines, strict=True):
            keyed, levels = paired(words, ids), len(np.unique(words))
            if levels > 1:
                sums.append(keyed.sum())
            if levels >= min(LEAST_LEVELS, len(ids) / 2):
                bits[cells.name] = "".join(map(str, (keyed & np.uint64(1)).tolist()))
        return np.array(sums, np.uint64), bits

    def rounded(self) -> Digests:
        """The digests that the sample's columns would have after rounding."""
        rows = self._ids.find(self.sample)
        numbers = [cells[rows] for cells in self._columns if cells.dtype.is_float()]
        versions = [cells.round(places) for cells in numbers for places in ROUNDINGS]
        lines = value_words([cells for cells in versions if cells.n_unique() > 2], self._missing)
        return np.unique(paired(lines, self.sample).sum(axis=1)) if len(lines) else lines.ravel()

    def compare(self, earlier: DataDescription) -> Match:
        """The same data has half of its columns unchanged. Ids alone may be next month's too."""
        present = self._ids.count(earlier.id_sample) > 0
        sums, bits = self.summary(earlier.id_sample[present])
        if present.all():
            same = np.isin(sums, [*earlier.id_column_digests, *earlier.id_rounded_digests]).sum()
            if 2 * same >= min(len(sums), len(earlier.id_column_digests)) and same:
                return Match.SAME
        agreeing = [
            np.mean(np.array(list(then))[present] == list(bits[name])) >= AGREEING_BITS
            for name, then in earlier.id_column_bits.items()
            if name in bits and present.sum() >= LEAST_BITS
        ]
        if 2 * sum(agreeing) >= len(agreeing) > 0:
            return Match.SAME
        same_ids = present.sum() >= NEARLY_ALL * compared(earlier.id_sample, self.sample) > 0
        return Match.DOUBTFUL if same_ids else Match.OTHER
