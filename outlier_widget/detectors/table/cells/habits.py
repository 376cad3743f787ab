"""Where a column keeps to a few values, such as disk sizes, one between them is suspect."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Floats

LEAST_REPEATS = 3  # a mistake can happen twice
LEAST_SHARE = 0.7  # of a column's cells must hold its habitual values
NEIGHBOURS, LEAST_NEIGHBOURS = 0.03, 20  # on each side show how often a value there is new
NEW_IF_WRONG = 0.4  # the chance that a wrong value is none of the habitual ones
TRUST = 0.7  # a new value is often also a far one, which has been counted already
SUSPECT = 1.5  # in evidence, from which a value is not one to suggest


@dataclass(frozen=True, eq=False)
class Habit:
    """`evidence` is for a value in each gap of the sorted `values`, and beyond both ends."""

    column: int
    values: Floats
    evidence: Floats

    @classmethod
    def fit(cls, column: int, ordered: Floats) -> Self | None:
        ordered = ordered[: ordered.searchsorted(np.nan)]
        starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
        counts = np.diff(starts, append=len(ordered))
        habitual = counts >= LEAST_REPEATS
        if counts[habitual].sum() < LEAST_SHARE * len(ordered):
            return None
        # A value counts for few neighbours, or a column's zeros would speak for all its range.
        reach = max(LEAST_NEIGHBOURS, int(NEIGHBOURS * len(ordered)))
        counts = np.minimum(counts, reach // 2)
        new = np.append(0, np.cumsum(np.repeat(~habitual, counts)))
        gaps = np.append(0, np.cumsum(counts)[habitual])
        low, high = np.maximum(gaps - reach, 0), np.minimum(gaps + reach, len(new) - 1)
        evidence = TRUST * np.log(NEW_IF_WRONG * (high - low + 1) / (new[high] - new[low] + 1))
        return cls(column, ordered[starts[habitual]], np.maximum(evidence, 0).astype(np.float32))

    def against(self, numbers: Floats) -> Floats:
        line = numbers[self.column]
        places = self.values.searchsorted(line)
        new = (self.values.take(places, mode="clip") != line) & ~np.isnan(line)
        evidence: Floats = self.evidence[places] * new
        return evidence

    def kept_to(self, numbers: Floats) -> Floats:
        """The column's line, with the nearest habitual value in place of a suspect one."""
        line, between = numbers[self.column], (self.values[1:] + self.values[:-1]) / 2
        nearest = self.values[between.searchsorted(line)]
        kept: Floats = np.where(self.against(numbers) > SUSPECT, nearest, line)
        return kept
