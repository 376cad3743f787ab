"""How a wrong cell stands beside a row that is odd as a whole, in strength and in rank."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from ...analysis import Analysis
from ...common.distance import RobustDistance
from ...findings import squash
from ...stored import Stored
from .blame import Blame

PLAIN = 2.0  # evidence over the bar, from which a cell is plainly wrong
# As the share of rows with such a cell grows, lesser evidence is likelier to mean a mistake too.
PLAIN_SHARES, WEIGHTS = (0.001, 0.004), (0.05, 1.5)
UNSEEN_WEIGHT = 1.0  # the least, where the robust distance is blind to some columns
# As far rows with no cell to blame outnumber those, the table's trouble lies in whole rows, and a
# cell needs more evidence over the bar to come before them.
FAR_PER_PLAIN, SURE = (0.4, 0.9), (1.5, 6.5)
AMPLE = 4.0  # evidence over the bar; more makes a mistake no surer, and the distance decides
LEAST_FAR = 5  # far rows that chance and skew account for
VAST = 7.0  # in scales; a residual that makes a finding strong in a far row


@dataclass(frozen=True, eq=False)
class Standing(Stored):
    """`weight` is the evidence's beside the distance's level. A finding is strong past `sure`."""

    weight: float
    sure: float

    @classmethod
    def fit(cls, analysis: Analysis, margins: Floats, blamed: Ints) -> Self:
        """`margins` are each row's evidence over the bar."""
        data, distance = analysis.data, analysis.rule(RobustDistance)
        plain = np.count_nonzero(margins > PLAIN)
        weight = float(np.interp((plain - 1) / len(data), PLAIN_SHARES, WEIGHTS))
        if distance is None or len(data.screened) > len(data.names):
            return cls(max(weight, UNSEEN_WEIGHT), SURE[0])
        far = np.count_nonzero(np.delete(distance.distances(analysis).strong, blamed))
        ratio = (far - LEAST_FAR) / (plain + 1)
        weight = float(np.interp(ratio, FAR_PER_PLAIN, [weight, 0]))
        return cls(weight, float(np.interp(ratio, FAR_PER_PLAIN, SURE)))

    def strong(self, analysis: Analysis, wrong: Blame, bar: float) -> Bools:
        strong: Bools = wrong.evidence > bar + self.sure
        if distance := analysis.rule(RobustDistance):
            strong |= distance.distances(analysis).strong[wrong.rows] & (wrong.size > VAST)
        return strong

    def oddness(self, analysis: Analysis, margins: Floats) -> Floats:
        level = np.float32(self.weight) * np.minimum(margins, AMPLE)
        distance = analysis.rule(RobustDistance)
        return squash(level + distance.distances(analysis).level if distance else level)
