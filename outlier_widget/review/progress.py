"""How far a review has come, and how well each method has done so far."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .digests import Items
from .standing import STATE_BITS, Mask, Standing, State, is_reviewed

if TYPE_CHECKING:
    from ..screening import Screening


@dataclass(frozen=True)
class Progress:
    """Counts of items. `reviewed` is the sum of `outliers`, `normal`, `unsure` and `disputed`."""

    total: int
    flagged: int
    reviewed: int
    flagged_left: int
    outliers: int
    normal: int
    unsure: int
    disputed: int
    stale: int
    _screening: "Screening" = field(repr=False, compare=False)
    _standing: Standing = field(repr=False, compare=False)

    @cached_property
    def found(self) -> Items:
        """The true outliers found after each reviewed item, in the order of review."""
        return np.cumsum(self._standing.outcomes == State.OUTLIER.value)

    @cached_property
    def precision(self) -> dict[str, tuple[int, int]]:
        """`precision_of` each method's flags."""
        flagged_by = self._screening.method_flags
        return {method: self.precision_of(flags) for method, flags in flagged_by.items()}

    def precision_of(self, flags: Mask) -> tuple[int, int]:
        """Among the flagged items: the true outliers, and those ruled outlier or normal."""
        outcomes = self._standing.outcomes[flags[self._standing.reviewed]]
        counts = np.bincount(outcomes, minlength=len(State)).tolist()
        return counts[State.OUTLIER], counts[State.OUTLIER] + counts[State.NORMAL]


def measure_progress(screening: "Screening", standing: Standing) -> Progress:
    marked = np.flatnonzero(standing.states != 0)
    states = standing.states[marked]
    counts = np.bincount(states & STATE_BITS, minlength=len(State)).tolist()
    reviewed = marked[is_reviewed(states)]
    flagged = int(np.count_nonzero(screening.flagged))
    return Progress(
        total=standing.size,
        flagged=flagged,
        reviewed=len(reviewed),
        flagged_left=flagged - int(screening.flagged[reviewed].sum()),
        outliers=counts[State.OUTLIER],
        normal=counts[State.NORMAL],
        unsure=counts[State.UNSURE],
        disputed=counts[State.DISPUTED],
        stale=counts[State.STALE],
        _screening=screening,
        _standing=standing,
    )
