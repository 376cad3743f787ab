"""Works out from the events which verdicts stand on which items."""

from itertools import chain

import numpy as np

from .digests import Items
from .events import VERDICTS, DataNote, Event, Names, Retraction, Verdict
from .identity import Identity
from .standing import FACTS, NO_ITEMS, Marks, Standing


class Ledger:
    """The outcome depends on the set of events alone, not on the order in which they arrive."""

    def __init__(self, identity: Identity, size: int) -> None:
        self.identity = identity
        self.verdicts: list[Verdict] = []
        self._facts = np.empty(0, FACTS)
        self._live = np.empty(0, bool)
        self._size = size
        self._columns: list[str | None] = [None]
        self._marks = Marks.joined([])
        self._replaced = Marks.joined([])  # each replaced event on each item of its replacer
        self._replacers = NO_ITEMS
        self._notes: dict[str, DataNote] = {}
        self._waiting: list[Verdict] = []  # their note has not arrived
        self._retracted: set[str] = set()
        self._positions: dict[str, int] = {}
        self._early_replacers: dict[str, list[int]] = {}
        self._settle()

    def add(self, events: list[Event]) -> Items:
        """Take in events, and return the items whose verdicts they may have changed."""
        touched = []
        for event in events:
            if isinstance(event, DataNote):
                self._notes[event.event] = event
            elif isinstance(event, Retraction):
                self._retracted.update(event.retracts)
                touched += [self._positions[id] for id in event.retracts if id in self._positions]
            else:
                self._waiting.append(event)
        self._live[touched] = False
        ready = [verdict for verdict in self._waiting if verdict.data in self._notes]
        self._waiting = [verdict for verdict in self._waiting if verdict.data not in self._notes]
        added = self._lay(ready)
        self._settle()
        return np.unique(np.concatenate([added.items, *map(self._items_of, touched)]))

    def _items_of(self, position: int) -> Items:
        """The items in this data that one verdict event names."""
        return self._marks_of(position).items

    def items_named_by(self, verdict: Verdict) -> Items:
        return self._items_of(self._positions[verdict.event])

    def is_live(self, verdict: Verdict) -> bool:
        return verdict.event not in self._retracted

    def unplaced(self) -> int:
        """How many verdicts in force name items that this data lacks."""
        return int(self._facts["named"][self._live].sum() - self._live[self._marks.events].sum())

    def _marks_of(self, position: int) -> Marks:
        first, stop = np.searchsorted(self._marks.events, [position, position + 1])
        return self._marks[np.arange(first, stop)]

    def _lay(self, verdicts: list[Verdict]) -> Marks:
        verdicts = sorted(verdicts, key=lambda verdict: verdict.data)
        first = len(self.verdicts)
        self.verdicts += verdicts
        self._positions.update((verdict.event, at) for at, verdict in enumerate(verdicts, first))
        facts = np.array([self._facts_of(verdict) for verdict in verdicts], FACTS)
        self._facts = np.concatenate([self._facts, facts])
        live = [verdict.event not in self._retracted for verdict in verdicts]
        self._live = np.concatenate([self._live, np.array(live, bool)])
        by_note: dict[str, list[int]] = {}
        for at, verdict in enumerate(verdicts, first):
            by_note.setdefault(verdict.data, []).append(at)
        added = Marks.joined([self._locate(note, group) for note, group in by_note.items()])
        self._marks = Marks.joined([self._marks, added])
        self._link_replacements(first)
        return added

    def _facts_of(self, verdict: Verdict) -> tuple[int, int, float, int]:
        if verdict.column not in self._columns:
            self._columns.append(verdict.column)
        return (
            VERDICTS.index(verdict.verdict) + 1,
            self._columns.index(verdict.column),
            verdict.time.timestamp(),
            len(verdict.items.digests),
        )

    def _locate(self, note_id: str, positions: list[int]) -> Marks:
        parts = [self.verdicts[at].items for at in positions]
        found = self.identity.locate(self._notes[note_id], _joined_names(parts))
        events = np.repeat(positions, [len(part.digests) for part in parts])
        return Marks(found.items, events, found.stale)[found.items >= 0]

    def _link_replacements(self, first: int) -> None:
        links = []
        for at, verdict in enumerate(self.verdicts[first:], first):
            links += [(replacer, at) for replacer in self._early_replacers.pop(verdict.event, [])]
            for replaced in verdict.replaces:
                if replaced in self._positions:
                    links.append((at, self._positions[replaced]))
                else:
                    self._early_replacers.setdefault(replaced, []).append(at)
        if not links:
            return
        replaced_marks, replacers = [self._replaced], [self._replacers]
        for replacer, position in links:
            common = _common_items(self._marks_of(replacer), self._marks_of(position))
            replaced_marks.append(common)
            replacers.append(np.full(len(common), replacer))
        self._replaced = Marks.joined(replaced_marks)
        self._replacers = np.concatenate(replacers)

    def _settle(self) -> None:
        live = self._live
        in_force = live[self._marks.events]
        replaced = self._replaced[live[self._replacers]]
        if len(replaced):
            in_force &= ~np.isin(self._marks.keys(), replaced.keys(), kind="sort")
        marks = self._marks[in_force]
        self.standing = Standing(self._size, marks, self.verdicts, self._facts, self._columns)


def _common_items(newer: Marks, older: Marks) -> Marks:
    """The older marks on items that the newer also name, for the same content."""
    few, many = sorted((newer, older), key=len)
    keys = few.items * 2 + few.stale
    common = few[np.isin(keys, many.items * 2 + many.stale)]
    return Marks(common.items, np.repeat(older.events[:1], len(common)), common.stale)


def _joined_names(parts: list[Names]) -> Names:
    if len(parts) == 1:
        return parts[0]
    has_ids = all(part.ids is not None for part in parts)
    return Names(
        ids=list(chain.from_iterable(part.ids or () for part in parts)) if has_ids else None,
        digests=np.concatenate([part.digests for part in parts]),
        occurrences=list(chain.from_iterable(part.occurrences for part in parts)),
        boxes=list(chain.from_iterable(part.boxes or [None] * len(part.digests) for part in parts)),
    )
