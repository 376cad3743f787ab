"""Finds text in a column of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from ...support.arrays import Ints
from ...tables.names import unpatterned
from ..analysis import Analysis
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Findings, Outcome, Pattern
from ..stored import Stored
from .causes import gathered

TEXT_AMONG_NUMBERS = "text among numbers"
MOST_SHOWN = 40  # characters of a cell, in a sentence


@dataclass(frozen=True, eq=False)
class TextCells(Stored, Detector):
    """`repeated` are the keys of the fit's patterns."""

    name = "text_cells"
    precedence = 31

    repeated: tuple[str, ...] = ()

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        found = cls().judge(analysis).findings
        return cls(tuple(pattern.key for each in found for pattern in each.patterns))

    def judge(self, analysis: Analysis) -> Outcome:
        frame = analysis.data.source.frame
        return Outcome(
            [
                self._findings(name, items, unpatterned(frame[name]).gather(items).cast(pl.String))
                for name, items in analysis.data.text_rows.items()
            ]
        )

    def _findings(self, name: str, items: Ints, cells: pl.Series) -> Findings:
        texts = cells.unique().sort().to_list()
        causes = cells.rank("dense").to_numpy().astype(np.int64) - 1
        keys = [f"{name}: {text}" for text in texts]
        quoted = [repr(text[:MOST_SHOWN]) for text in texts]
        pattern, patterns = gathered(
            causes,
            keys,
            self.repeated,
            lambda at: Pattern(
                keys[at], f"the text {quoted[at]} among the numbers of {name}", name
            ),
        )
        reasons = [f"{name} is {text}, which is not a number" for text in quoted]
        words = pl.DataFrame({"column": name, "value": texts, "reason": reasons})
        return Findings(
            TEXT_AMONG_NUMBERS,
            items,
            np.full(len(items), CERTAIN_LEVEL),
            pattern < 0,  # what is written again and again, such as "<0.1", is a convention
            lambda lines: words[causes[lines]],
            pattern,
            patterns,
            telling=True,
        )
