"""The verdicts that stand at one moment, as arrays that never change."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .digests import Items
from .events import Verdict


class State(IntEnum):
    """An item's state: the low three bits of its entry in `Review.states`."""

    NONE = 0
    OUTLIER = 1
    NORMAL = 2
    UNSURE = 3
    DISPUTED = 4
    STALE = 5


STATE_BITS = 7
HAS_CELL_VERDICT = 8
WHOLE_ITEM = 0  # the column code of a verdict that is not about one cell

States = NDArray[np.uint8]
Mask = NDArray[np.bool_]

FACTS = np.dtype(
    [("state", np.uint8), ("column", np.int32), ("time", np.float64), ("named", np.int64)],
    align=True,
)


@dataclass(frozen=True)
class Marks:
    """Verdicts laid on items, an entry per item of each event."""

    items: Items
    events: Items  # positions in the list of verdicts
    stale: Mask

    def __getitem__(self, which: Mask | Items) -> "Marks":
        return Marks(self.items[which], self.events[which], self.stale[which])

    def __len__(self) -> int:
        return len(self.items)

    def keys(self) -> NDArray[np.int64]:
        """A number that is the same for the same event on the same item."""
        return self.events.astype(np.int64) << 32 | self.items

    @staticmethod
    def joined(parts: list["Marks"]) -> "Marks":
        return Marks(
            np.concatenate([NO_ITEMS, *(part.items for part in parts)]),
            np.concatenate([NO_ITEMS, *(part.events for part in parts)]),
            np.concatenate([np.empty(0, bool), *(part.stale for part in parts)]),
        )


NO_ITEMS: Items = np.empty(0, np.intp)


def is_reviewed(states: States) -> Mask:
    own = states & STATE_BITS
    return np.asarray((own != State.NONE.value) & (own != State.STALE.value))


def agreed_states(places: Items, states: States, size: int) -> States:
    """The state at each place: that of its verdicts if they agree, else disputed."""
    agreed = np.zeros(size, np.uint8)
    agreed[places] = states
    agreed[places[agreed[places] != states]] = State.DISPUTED
    return agreed


@dataclass(frozen=True, eq=False)
class Standing:
    """Safe to read from any thread: the two lists only ever grow."""

    size: int
    marks: Marks
    verdicts: list[Verdict]
    facts: NDArray[np.void]  # a line of `FACTS` per verdict
    columns: list[str | None]  # by code

    def on_items(self, items: Items) -> Marks:
        return self.marks[np.isin(self.marks.items, items)]

    @cached_property
    def whole(self) -> Marks:
        """The verdicts on whole items that are not stale."""
        return self.marks[~self.marks.stale & (self.column_codes(self.marks) == WHOLE_ITEM)]

    @cached_property
    def cells(self) -> Marks:
        """The verdicts on single cells that are not stale."""
        return self.marks[~self.marks.stale & (self.column_codes(self.marks) != WHOLE_ITEM)]

    def column_codes(self, marks: Marks) -> NDArray[np.int32]:
        return self.facts["column"][marks.events]

    def states_of(self, marks: Marks) -> States:
        return self.facts["state"][marks.events]

    @cached_property
    def states(self) -> States:
        states = agreed_states(self.whole.items, self.states_of(self.whole), self.size)
        stale = self.marks.items[self.marks.stale]
        states[stale[states[stale] == State.NONE.value]] = State.STALE
        states[self.cells.items] |= HAS_CELL_VERDICT
        states.flags.writeable = False
        return states

    def having(self, state: State) -> Mask:
        return np.asarray(self.states & STATE_BITS == state.value)

    def cell_states(self) -> States:
        """For each entry of `cells`, the state of that cell."""
        keys = self.cells.items * len(self.columns) + self.column_codes(self.cells)
        distinct, places = np.unique(keys, return_inverse=True)
        return agreed_states(places, self.states_of(self.cells), len(distinct))[places]

    @cached_property
    def reviewed(self) -> Items:
        """The reviewed items, by the time of the earliest verdict standing on each."""
        times = self.facts["time"][self.whole.events]
        by_time = self.whole.items[np.lexsort((self.whole.items, times))]
        return by_time[np.sort(np.unique(by_time, return_index=True)[1])]

    @cached_property
    def outcomes(self) -> States:
        """The state of each entry of `reviewed`."""
        return self.states[self.reviewed] & np.uint8(STATE_BITS)
