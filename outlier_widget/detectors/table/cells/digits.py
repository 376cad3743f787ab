"""What a number's digits say. A slip or another unit often leaves more than its column has."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from .values import decimals_of, finer_than

# Of all wrong numbers, the shares that have too many decimals, that are 0, and that look as usual.
WRONG_LONG, WRONG_ZERO, WRONG_USUAL = 0.15, 0.1, 0.6
TRUST, MOST_EVIDENCE = 0.7, 3.0  # digits alone make no finding: a filled-in mean has many too


@dataclass(frozen=True, eq=False)
class Digits:
    """Per column: its `decimals`, or NaN, and the evidence of a `long`er value and of a `zero`."""

    decimals: Floats
    long: Floats
    zero: Floats

    @classmethod
    def fit(cls, raw: Floats) -> Self:
        decimals, present = decimals_of(raw)[:, None], np.isfinite(raw).sum(axis=1, keepdims=True)

        def evidence(if_wrong: float, cells: Bools) -> Floats:
            ratio = if_wrong * present / np.maximum(cells.sum(axis=1, keepdims=True), 1)
            found: Floats = np.minimum(TRUST * np.log(WRONG_USUAL + ratio), MOST_EVIDENCE)
            return found.astype(np.float32)

        long = evidence(WRONG_LONG, finer_than(raw, decimals))
        return cls(decimals, long, evidence(WRONG_ZERO, raw == 0))

    def against(self, raw: Floats) -> Floats:
        usual = np.float32(TRUST * np.log(WRONG_USUAL))
        evidence, rounded = np.full(raw.shape, usual), ~np.isnan(self.decimals[:, 0])
        finer = finer_than(raw[rounded], self.decimals[rounded])
        evidence[rounded] = np.where(finer, self.long[rounded], usual)
        np.copyto(evidence, self.zero, where=raw == 0)
        return evidence
