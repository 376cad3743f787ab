"""The kinds of episode, and a stretch of one series that is of one kind."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Bools
from ...findings import LEVEL_SHIFT as LEVEL_SHIFT
from ...findings import NO_READINGS as NO_READINGS

SPIKE = "spike"
STUCK = "stuck"
UNTIMELY = "unusual for its time"
UNUSUAL_STRETCH = "unusual stretch"
NOISE_CHANGE = "change in noise"
BROKEN_RELATION = "broken relation"
WRONG_TIME = "wrong time"
#: On a row that has several, the first leads. What may last says less than what happens within it.
KINDS = (
    WRONG_TIME,
    BROKEN_RELATION,
    SPIKE,
    STUCK,
    UNTIMELY,
    UNUSUAL_STRETCH,
    NO_READINGS,
    LEVEL_SHIFT,
    NOISE_CHANGE,
)
FIRST_READINGS = 12  # of a change that lasts, which show it; those that follow are no news


@dataclass(slots=True)
class Span:
    """The places `start:stop`, `excess` times as far out as their limit.

    `size` is a shift in units, or a ratio of noises. `news` weighs the rank.
    """

    kind: str
    start: int
    stop: int
    excess: float
    lasting: bool = False  # a change with no abrupt return
    ongoing: bool = False  # still there at the series' end
    again: bool = False  # a shift on top of another
    offset: bool = False  # a shift that only added to each reading
    opening: bool = False  # the readings before an early shift
    strayed: bool = False  # unlike anything that the fit saw
    frequent: bool = False  # a spike that is one of many alike
    reset: bool = False  # of a counter
    size: float = 0.0
    news: float = 1.0

    @property
    def is_movement(self) -> bool:
        return self.kind not in (STUCK, NO_READINGS)

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def inside(self) -> slice:
        return slice(self.start, self.stop)


def uncovered(spans: list[Span], count: int) -> Bools:
    """Which of so many places are in no span."""
    free = np.ones(count, np.bool_)
    for span in spans:
        free[span.inside] = False
    return free
