"""What a person can say about an item."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints

VERDICTS = ("outlier", "normal", "unsure")
CAUSES = {
    "measurement": "Measurement or entry error",
    "intentional": "Deliberately wrong answer",
    "sampling": "From another population",
    "heterogeneity": "Natural variation",
}
NO_ITEMS: Ints = np.empty(0, np.intp)


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """One reviewer's word on an item, or with `column` on one cell of it."""

    verdict: str | None  # None withdraws the reviewer's earlier one
    cause: str | None = None
    note: str | None = None
    reviewer: str
    time: datetime
    column: str | None = None
    value: str | None = None  # what the cell should be, which makes this a correction; "" is blank
    pattern: str | None = None  # the description of the pattern that was ruled on whole


class State(IntEnum):
    """An item's state: the low three bits of its entry in `Review.states`."""

    NONE = 0
    OUTLIER = 1
    NORMAL = 2
    UNSURE = 3
    DISPUTED = 4
    STALE = 5
    CORRECTED = 6  # since any verdict on the item as a whole


STATE_BITS = 7
HAS_CELL_VERDICT = 8

States = NDArray[np.uint8]


def is_reviewed(states: States) -> Bools:
    own = states & STATE_BITS
    return np.asarray((own != State.NONE.value) & (own != State.STALE.value))
