"""How much evidence a cell needs in one table, and what it weighs beside an odd whole row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats

from ...analysis import Analysis
from ...common.distance import RobustDistance
from ...findings import squash
from ..spellings import Spellings
from ..zeros import Zeros
from .blame import Bar, Blame
from .judge import Judged

PLAIN = 2.0  # evidence over the bar, from which a cell is plainly wrong
# As the share of rows with such a cell grows, lesser evidence is likelier to mean a mistake too.
PLAIN_SHARES, WEIGHTS = (0.001, 0.004), (0.05, 2.0)
LEAST_CAUSES, COMMON = 4, 0.003  # different mistakes, and their share, that lower the bar itself
RECURRING = 10  # of a column's misspellings or empty zeros count among those
UNSEEN_WEIGHT = 1.5  # the least, where the robust distance is blind to some columns
# As far rows with no cell to blame outnumber those, the table's trouble lies in whole rows, and a
# cell needs more evidence over the bar to come before them.
FAR_PER_PLAIN, SURE = (0.4, 0.9), (1.5, 6.5)
AMPLE = 4.0  # evidence over the bar; more makes a mistake no surer, and the distance decides
RAISED = (-1.0, 1.0)  # and the bar itself, which otherwise is the judge's
LEAST_FAR = 5  # far rows that chance and skew account for
VAST = 7.0  # in scales; a residual that makes a finding strong in a far row
# In scales, and evidence over the bar: an exact relation that is broken, strong in any table.
BROKEN, BROKEN_MARGIN = 50.0, 3.0


@dataclass(frozen=True, eq=False)
class Strictness:
    """`weight` is the evidence's beside the distance's level.

    A cell with the `least` evidence is a finding, and past `sure` a strong one.
    `mistakes` is the share of rows with a plainly wrong cell, or 0 unless they are the rule here.
    """

    weight: float
    least: float
    sure: float
    mistakes: float

    @classmethod
    def fit(cls, analysis: Analysis, judged: Judged, bar: Bar) -> Self:
        data, distance = analysis.data, analysis.rule(RobustDistance)
        plain = int(np.count_nonzero(judged.margins > PLAIN))
        weight = float(np.interp((plain - 1) / len(data), PLAIN_SHARES, WEIGHTS))
        sure = judged.wrong.take(judged.wrong.evidence > bar.evidence + PLAIN)
        causes = len(set(zip(sure.columns.tolist(), sure.way.tolist(), strict=True)))
        for kind in (Spellings, Zeros):
            for found in analysis.require(kind).outcome(analysis).findings:
                plain += min(int(found.strong.sum()), RECURRING)
                causes += bool(found.strong.any())
        common, ratio = causes >= LEAST_CAUSES and plain >= COMMON * len(data), 0.0
        if distance is None or not data.mostly_numbers:
            weight = max(weight, UNSEEN_WEIGHT)
        else:
            far = np.delete(distance.distances(analysis).strong, judged.wrong.rows)
            ratio = float((np.count_nonzero(far) - LEAST_FAR) / (plain + 1))
        return cls(
            float(np.interp(ratio, FAR_PER_PLAIN, [weight, 0])),
            bar.evidence + float(np.interp(ratio, FAR_PER_PLAIN, RAISED)),
            bar.evidence + float(np.interp(ratio, FAR_PER_PLAIN, SURE)),
            float(plain / len(data)) if common and ratio <= FAR_PER_PLAIN[0] else 0.0,
        )

    def kept(self, judged: Judged) -> Judged:
        return Judged(judged.margins, judged.wrong.take(judged.wrong.evidence > self.least))

    def strong(self, analysis: Analysis, wrong: Blame, bar: Bar) -> Bools:
        strong: Bools = wrong.evidence > self.sure
        strong |= (wrong.size > BROKEN) & (wrong.evidence > bar.evidence + BROKEN_MARGIN)
        if distance := analysis.rule(RobustDistance):
            strong |= distance.distances(analysis).strong[wrong.rows] & (wrong.size > VAST)
        return strong

    def oddness(self, analysis: Analysis, margins: Floats) -> Floats:
        level = np.float32(self.weight) * np.minimum(margins, AMPLE)
        distance = analysis.rule(RobustDistance)
        return squash(level + distance.distances(analysis).level if distance else level)
