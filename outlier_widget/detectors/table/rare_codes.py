"""A value that looks like a code for missing, but is so rare that it may be a real, wild one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Ints

from ..analysis import Analysis
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Outcome, Pattern, alike_cells
from ..stored import Json

RARE_SHARE = 0.01  # of a column; a commoner code is a habit of the logger


@dataclass(frozen=True, eq=False)
class RareCodes(Detector):
    """The codes stay out of the fits, and their rows are flagged: −500 may be a refund."""

    name = "rare_codes"
    precedence = 5

    codes: dict[str, list[float]]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data, codes = analysis.data, dict[str, list[float]]()
        for name, code, count, _ in data.sentinels.filter("applied").iter_rows():
            if count < RARE_SHARE * len(data) and analysis.settings.named_codes(name) is None:
                codes.setdefault(name, []).append(code)
        return cls(codes) if codes else None

    def judge(self, analysis: Analysis) -> Outcome:
        def holding(name: str, code: float) -> Ints:
            values = analysis.data.with_codes.get(name, np.empty(0))
            with np.errstate(over="ignore"):  # a later batch may hold the code in 32 bits
                return np.flatnonzero(values.astype(np.float32) == np.float32(code))

        return Outcome(
            [
                alike_cells(
                    "possible code",
                    holding(name, code),
                    CERTAIN_LEVEL,
                    Pattern(
                        f"{name} {code}", f"{name} of {code:.15g}, which may mean missing", name
                    ),
                    value=f"{code:.15g}",
                    expected=None,
                    reason=f"{name} is {code:.15g}, far from the rest; it may mean missing",
                )
                for name, codes in self.codes.items()
                for code in codes
            ]
        )

    def to_json(self) -> Json:
        return self.codes

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls({name: [*map(float, codes)] for name, codes in content.items()})
