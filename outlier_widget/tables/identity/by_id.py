"""Knows a table again by the columns that are as they were, when no whole row is."""

import numpy as np
import polars as pl

from ...identity import DataDescription
from ...identity.digests import DigestIndex, Digests, Words, paired, value_words
from ...identity.overlap import NEARLY_ALL, SAMPLE_SIZE, Match, compared

MOST_COLUMNS = 64  # enough to tell, and keeps a wide table's line short
# A cell leaves one bit in the file, and only where that is little of what it holds.
LEAST_LEVELS = 16
LEAST_BITS = 12  # rows in common: fewer would agree by chance
ROUNDINGS = range(4)  # decimal places that people round to
AGREEING_BITS = 0.95  # not all, since a cell may have been edited


class ColumnsById:
    """The cells of a sample of ids, which do not depend on the order of the rows."""

    def __init__(self, columns: dict[str, pl.Series], ids: DigestIndex, missing: Words) -> None:
        self._names, self._columns = [*columns][:MOST_COLUMNS], [*columns.values()][:MOST_COLUMNS]
        self._ids, self._missing = ids, missing
        self.sample = ids.distinct()[0][:SAMPLE_SIZE].copy()

    def summary(self, ids: Digests) -> tuple[dict[str, np.uint64], dict[str, str]]:
        """A digest of each column that varies, and a bit per id of each that varies much."""
        rows = self._ids.find(ids)
        sums, bits = {}, {}
        lines = value_words([cells[rows] for cells in self._columns], self._missing, fold=True)
        for name, words in zip(self._names, lines, strict=True):
            keyed, levels = paired(words, ids), len(np.unique(words))
            if levels > 1:
                sums[name] = keyed.sum()
            if levels >= min(LEAST_LEVELS, len(ids) / 2):
                bits[name] = "".join(map(str, (keyed & np.uint64(1)).tolist()))
        return sums, bits

    def rounded(self) -> Digests:
        """The digests that the sample's columns would have after rounding."""
        rows = self._ids.find(self.sample)
        numbers = [cells[rows] for cells in self._columns if cells.dtype.is_float()]
        versions = [cells.round(places) for cells in numbers for places in ROUNDINGS]
        lines = value_words([cells for cells in versions if cells.n_unique() > 2], self._missing)
        return np.unique(paired(lines, self.sample).sum(axis=1)) if len(lines) else lines.ravel()

    def compare(self, earlier: DataDescription, observed: set[str]) -> Match:
        """The same data has half of its columns unchanged, and among them one that was observed.

        Ids and dates alone may be another sensor's too.
        """
        present = self._ids.count(earlier.id_sample) > 0
        ids = earlier.id_sample[present]
        sums, bits = self.summary(ids)
        if present.all():
            known = {*earlier.id_column_digests, *earlier.id_rounded_digests}
            same = {name for name, digest in sums.items() if digest in known}
            fewer = min(len(sums), len(earlier.id_column_digests))
            if 2 * len(same) >= fewer and same & observed:
                return Match.SAME
        agreeing = {
            name: np.mean(np.array(list(then))[present] == list(bits[name])) >= AGREEING_BITS
            for name, then in earlier.id_column_bits.items()
            if name in bits and len(ids) >= LEAST_BITS
        }
        same = {name for name, agrees in agreeing.items() if agrees}
        if 2 * len(same) >= len(agreeing) and same & observed:
            return Match.SAME
        same_ids = len(ids) >= NEARLY_ALL * compared(earlier.id_sample, self.sample) > 0
        return Match.DOUBTFUL if same_ids else Match.OTHER
