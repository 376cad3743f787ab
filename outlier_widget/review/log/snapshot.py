"""The verdicts that stand at one moment, as arrays that never change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import Bools, Ints
from ..verdict import HAS_CELL_VERDICT, NO_ITEMS, STATE_BITS, State, States, Verdict
from .events import VerdictEvent

#: A line per event. Its texts are codes, with 0 for None.
FACTS = np.dtype(
    [
        ("state", np.uint8),
        *((name, np.int32) for name in ("column", "value", "reviewer", "pattern")),
        ("time", np.float64),
    ],
    align=True,
)


@dataclass(frozen=True)
class Marks:
    """Verdicts laid on items, an entry per item of each event."""

    items: Ints
    events: Ints  # positions in the list of events
    entries: Ints  # positions in the event's list of items
    stale: Bools

    def __getitem__(self, which: Bools | Ints | slice) -> "Marks":
        return Marks(self.items[which], self.events[which], self.entries[which], self.stale[which])

    def __len__(self) -> int:
        return len(self.items)

    def keys(self) -> NDArray[np.int64]:
        """A number that is the same for the same event on the same item."""
        return np.asarray(self.events.astype(np.int64) << 32 | self.items)

    def on(self, items: Ints) -> "Marks":
        return self[np.isin(self.items, items)]

    def off(self, items: Ints) -> "Marks":
        return self[~np.isin(self.items, items)]

    def by_event(self) -> list[tuple[int, "Marks"]]:
        """For marks in order of event, as a replay gives them."""
        firsts = np.flatnonzero(np.diff(self.events, prepend=-1))
        spans = zip(firsts, [*firsts[1:], len(self)], strict=False)
        return [(int(self.events[first]), self[first:stop]) for first, stop in spans]

    @staticmethod
    def joined(parts: Sequence["Marks"]) -> "Marks":
        return Marks(
            np.concatenate([NO_ITEMS, *(part.items for part in parts)]),
            np.concatenate([NO_ITEMS, *(part.events for part in parts)]),
            np.concatenate([NO_ITEMS, *(part.entries for part in parts)]),
            np.concatenate([np.empty(0, bool), *(part.stale for part in parts)]),
        )


def _differ(groups: Ints, codes: Ints, count: int) -> Bools:
    """For each of `count` groups, whether its members have more than one code."""
    last, differ = np.zeros(count, codes.dtype), np.zeros(count, bool)
    last[groups] = codes
    differ[groups[last[groups] != codes]] = True
    return differ


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Safe to read from any thread: `events` and `codes` only ever grow."""

    size: int
    current: Marks
    stale: Marks
    events: list[VerdictEvent]
    facts: NDArray[np.void]
    codes: dict[str | None, int]

    def verdict(self, event: int) -> Verdict:
        return self.events[event].verdict

    def fact(self, name: str, marks: Marks) -> Ints:
        return self.facts[name][marks.events]

    def where(self, marks: Marks, **texts: str | None) -> Marks:
        """The marks whose verdicts have this `column`, `value`, `reviewer` or `pattern`."""
        for name, text in texts.items():
            marks = marks[self.fact(name, marks) == self.codes.get(text, -1)]
        return marks

    def on(self, items: Ints) -> Marks:
        """The verdicts on these items, stale or current."""
        return Marks.joined([self.stale.on(items), self.current.on(items)])

    def clearing(self, marks: Marks) -> Marks:
        """Those that call a whole item normal."""
        return self.where(marks[self.fact("state", marks) == State.NORMAL.value], column=None)

    @cached_property
    def whole(self) -> Marks:
        """The current verdicts on whole items."""
        return self.where(self.current, column=None)

    @cached_property
    def cells(self) -> Marks:
        return self.current[self.fact("column", self.current) != 0]

    @cached_property
    def corrections(self) -> Marks:
        return self.cells[self.fact("value", self.cells) != 0]

    @cached_property
    def deciding(self) -> Marks:
        """The verdicts that make their items reviewed."""
        return Marks.joined([self.whole, self.corrections])

    @cached_property
    def disputed(self) -> Marks:
        """Verdicts that differ on one item or cell, and corrections of a colleague's "normal"."""
        marks = self.current
        places = marks.items
        if len(self.cells):
            places = np.unique(places << 32 | self.fact("column", marks), return_inverse=True)[1]
        count = int(places.max(initial=0)) + 1
        states, values = self.fact("state", marks), self.fact("value", marks)
        corrects = values != 0
        differ = _differ(places, states, count)
        if not corrects.any():
            return marks[differ[places]]
        differ |= _differ(places[corrects], values[corrects], count)
        clears = (states == State.NORMAL.value) & (self.fact("column", marks) == 0)
        either = (corrects | clears) & np.isin(marks.items, marks.items[corrects])
        either &= np.isin(marks.items, marks.items[clears])
        by_two = _differ(marks.items[either], self.fact("reviewer", marks)[either], self.size)
        return marks[differ[places] | (either & by_two[marks.items])]

    def undisputed(self, marks: Marks) -> Marks:
        return marks[~np.isin(marks.keys(), self.disputed.keys())]

    @cached_property
    def states(self) -> States:
        states = np.zeros(self.size, np.uint8)
        states[self.stale.items] = State.STALE
        states[self.whole.items] = self.fact("state", self.whole)
        if len(self.corrections):
            # A correction mends the row, unless its reviewer has ruled on the row since.
            marks = self.deciding.on(self.corrections.items)
            marks = marks[np.isin(self._by_whom(marks), self._by_whom(self.corrections))]
            marks = marks[np.argsort(self.fact("time", marks))[::-1]]
            latest = marks[np.unique(marks.items, return_index=True)[1]]
            states[latest.items[self.fact("value", latest) != 0]] = State.CORRECTED
        disputed = self.disputed
        deciding = (self.fact("column", disputed) == 0) | (self.fact("value", disputed) != 0)
        states[disputed.items[deciding]] = State.DISPUTED
        states[self.cells.items] |= HAS_CELL_VERDICT
        states.flags.writeable = False
        return states

    def _by_whom(self, marks: Marks) -> NDArray[np.int64]:
        return np.asarray(self.fact("reviewer", marks).astype(np.int64) << 32 | marks.items)

    def having(self, *wanted: State) -> Ints:
        """The items in any of these states."""
        marked = np.flatnonzero(self.states != 0)
        return marked[np.isin(self.states[marked] & STATE_BITS, wanted)]

    def reviewed_by(self, reviewer: str) -> Bools:
        mask = np.zeros(self.size, bool)
        mask[self.where(self.deciding, reviewer=reviewer).items] = True
        return mask

    @cached_property
    def reviewed(self) -> Ints:
        """The reviewed items, by the time of the earliest verdict standing on each."""
        marks = self.deciding
        by_time = marks.items[np.lexsort((marks.items, self.fact("time", marks)))]
        return by_time[np.sort(np.unique(by_time, return_index=True)[1])]

    @cached_property
    def outcomes(self) -> States:
        """The state of each of `reviewed`. What needed correcting was a true outlier."""
        states = self.states[self.reviewed] & np.uint8(STATE_BITS)
        states[states == State.CORRECTED.value] = State.OUTLIER
        return states
