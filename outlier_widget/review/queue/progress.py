"""How far a review has come, and how well each method has done so far."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...screening import Screening
from ...support.arrays import Bools, Ints
from ..log import Snapshot
from ..verdict import STATE_BITS, State, is_reviewed


@dataclass(frozen=True)
class Progress:
    """Counts of items, but for `decisions` and `decided`, in which a pattern counts once.

    `reviewed` is the sum of `outliers`, `corrected`, `normal`, `unsure` and `disputed`. Of those,
    `suggested` are not flagged, and `others_only` lack this reviewer's verdict.
    """

    total: int
    flagged: int
    decisions: int
    decided: int
    reviewed: int
    flagged_left: int
    suggested: int
    others_only: int
    outliers: int
    corrected: int
    normal: int
    unsure: int
    disputed: int
    stale: int
    _screening: Screening = field(repr=False, compare=False)
    _snapshot: Snapshot = field(repr=False, compare=False)

    @cached_property
    def disputes(self) -> Ints:
        """The items on which, or on a cell of which, reviewers disagree."""
        return np.unique(self._snapshot.disputed.items)

    @cached_property
    def found(self) -> Ints:
        """The true outliers found after each reviewed item, in the order of review."""
        return np.cumsum(self._snapshot.outcomes == State.OUTLIER.value)

    @cached_property
    def precision(self) -> dict[str, tuple[int, int]]:
        """`precision_of` each method's flags."""
        flagged_by = self._screening.method_flags
        return {method: self.precision_of(flags) for method, flags in flagged_by.items()}

    def precision_of(self, flags: Bools) -> tuple[int, int]:
        """Among the flagged items: the true outliers, and those ruled outlier or normal."""
        outcomes = self._snapshot.outcomes[flags[self._snapshot.reviewed]]
        counts = np.bincount(outcomes, minlength=len(State)).tolist()
        return counts[State.OUTLIER], counts[State.OUTLIER] + counts[State.NORMAL]


class _Decisions(NamedTuple):
    """A pattern's items are those on which it leads, and it is decided once all are reviewed."""

    total: int
    items: Ints
    numbers: Ints  # the decision of each of `items`


_decisions: WeakKeyDictionary[Screening, _Decisions] = WeakKeyDictionary()


def _decisions_of(screening: Screening) -> _Decisions:
    if screening not in _decisions:
        flagged = np.flatnonzero(screening.flagged)
        distinct, numbers = np.unique(screening.decisions_of(flagged), return_inverse=True)
        _decisions[screening] = _Decisions(len(distinct), flagged, numbers)
    return _decisions[screening]


def measure_progress(screening: Screening, snapshot: Snapshot, reviewer: str) -> Progress:
    marked = np.flatnonzero(snapshot.states != 0)
    states = snapshot.states[marked]
    counts = np.bincount(states & STATE_BITS, minlength=len(State)).tolist()
    reviewed = marked[is_reviewed(states)]
    flagged, suggested = (
        int(np.count_nonzero(mask)) for mask in (screening.flagged, ~screening.flagged[reviewed])
    )
    decisions = _decisions_of(screening)
    undecided = decisions.numbers[~is_reviewed(snapshot.states[decisions.items])]
    return Progress(
        total=snapshot.size,
        flagged=flagged,
        decisions=decisions.total,
        decided=decisions.total - int(np.count_nonzero(np.bincount(undecided))),
        reviewed=len(reviewed),
        flagged_left=flagged - (len(reviewed) - suggested),
        suggested=suggested,
        others_only=len(reviewed) - int(np.count_nonzero(snapshot.reviewed_by(reviewer))),
        outliers=counts[State.OUTLIER],
        corrected=counts[State.CORRECTED],
        normal=counts[State.NORMAL],
        unsure=counts[State.UNSURE],
        disputed=counts[State.DISPUTED],
        stale=counts[State.STALE],
        _screening=screening,
        _snapshot=snapshot,
    )
