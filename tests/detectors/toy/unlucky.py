"""A whole detector in one file: it flags each thirteenth floor."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from outlier_widget.detectors.detector import Detector
from outlier_widget.detectors.findings import Findings, Outcome, Pattern


@dataclass(frozen=True)
class Unlucky(Detector):
    name = "unlucky"

    column: str

    @classmethod
    def fit(cls, analysis):
        return cls("floor") if "floor" in analysis.data.names else None

    def judge(self, analysis):
        data = analysis.data
        items = np.flatnonzero(data.columns[data.names.index(self.column)] == 13)

        def describe(lines):
            words = {"column": self.column, "value": "13", "expected": "14", "reason": "Bad luck"}
            return pl.DataFrame({name: [text] * len(lines) for name, text in words.items()})

        ones = np.ones(len(items), dtype=int)
        pattern = Pattern("13", "a floor of 13", self.column)
        found = Findings("unlucky", items, 9.0 * ones, ones > 0, describe, ones - 1, [pattern])
        return Outcome([found])

    def to_json(self):
        return {"column": self.column}

    @classmethod
    def from_json(cls, content):
        return cls(content["column"])
