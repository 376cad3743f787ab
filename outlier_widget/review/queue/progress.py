"""How far a review has come, and how well each method has done so far."""

from dataclasses import dataclass, field
from functools import cached_property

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


def _decisions(screening: Screening, items: Ints) -> int:
    """The patterns that lead on any of these flagged items, plus the items that stand alone."""
    counts = np.bincount(screening.pattern_of[items] + 1, minlength=1)
    return int(counts[0] + np.count_nonzero(counts[1:]))


def measure_progress(screening: Screening, snapshot: Snapshot, reviewer: str) -> Progress:
    states = snapshot.states[np.flatnonzero(snapshot.states != 0)]
    counts = np.bincount(states & STATE_BITS, minlength=len(State)).tolist()
    reviewed = int(np.count_nonzero(is_reviewed(states)))
    flagged = np.flatnonzero(screening.flagged)
    left = flagged[~is_reviewed(snapshot.states[flagged])]
    decisions = _decisions(screening, flagged)
    return Progress(
        total=snapshot.size,
        flagged=len(flagged),
        decisions=decisions,
        decided=decisions - _decisions(screening, left),
        reviewed=reviewed,
        flagged_left=len(left),
        suggested=reviewed - (len(flagged) - len(left)),
        others_only=reviewed - int(np.count_nonzero(snapshot.reviewed_by(reviewer))),
        outliers=counts[State.OUTLIER],
        corrected=counts[State.CORRECTED],
        normal=counts[State.NORMAL],
        unsure=counts[State.UNSURE],
        disputed=counts[State.DISPUTED],
        stale=counts[State.STALE],
        _screening=screening,
        _snapshot=snapshot,
    )
