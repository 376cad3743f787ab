"""Works out from the events which verdicts stand on which items."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from ...identity import DataDescription, Identity, Names
from ...support.arrays import Ints, places_within
from ..verdict import NO_ITEMS, VERDICTS, State, Verdict
from .events import DataEvent, Event, UndoEvent, VerdictEvent
from .snapshot import FACTS, Marks, Snapshot


class Replay:
    """The outcome depends on the set of events alone, not on the order in which they arrive."""

    def __init__(
        self, identity: Identity, size: int, events: Sequence[Event], doubted: Container[str] = ()
    ) -> None:
        self.identity, self._size, self._doubted = identity, size, doubted
        self.events: list[VerdictEvent] = []
        self._positions: dict[str, int] = {}
        self._facts = np.empty(0, FACTS)
        self._codes: dict[str | None, int] = {None: 0}
        self._marks = Marks.joined([])
        self._live = np.empty(0, bool)  # for each mark, whether it is not retracted
        self._unmatched: dict[int, Ints] = {}  # by event, the live entries that found no item
        self._replacers = self._replaced = NO_ITEMS  # pairs of positions in the marks
        self._data: dict[str, DataDescription] = {}
        # What refers to an event that has not arrived.
        self._waiting: list[VerdictEvent] = []
        self._early_undos: list[tuple[str, list[int] | None]] = []
        self._early_replacers: dict[str, list[int]] = {}
        self.add(events)

    def add(self, events: Sequence[Event]) -> Ints:
        """Take in events, and return the items whose verdicts they may have changed."""
        for event in events:
            if isinstance(event, DataEvent):
                self._data[event.event] = event.description
            elif isinstance(event, UndoEvent):
                self._early_undos += event.retracts.items()
            else:
                self._waiting.append(event)
        ready = [event for event in self._waiting if event.data in self._data]
        self._waiting = [event for event in self._waiting if event.data not in self._data]
        touched = [self._lay(ready)]
        undos, self._early_undos = self._early_undos, []
        for id, entries in undos:
            if id in self._positions:
                touched.append(self._retract(self._positions[id], entries))
            else:
                self._early_undos.append((id, entries))
        self.snapshot = self._standing()
        return np.unique(np.concatenate(touched))

    def live_marks(self, event: VerdictEvent | None = None) -> Marks:
        """The marks, of one event or of all, that are not retracted. Some may be replaced."""
        span = slice(None) if event is None else self._span(self._positions[event.event])
        return self._marks[span][self._live[span]]

    def unmatched_count(self) -> int:
        """How many verdicts name items that this data lacks."""
        return sum(map(len, self._unmatched.values()))

    def unmatched(self) -> Iterator[tuple[DataDescription, Names]]:
        """The ids and digests of those items, for each description of data that is cited."""
        groups: dict[str, list[tuple[Names, Ints]]] = {}
        for position, entries in self._unmatched.items():
            event = self.events[position]
            groups.setdefault(event.data, []).append((event.items, entries))
        for data, group in groups.items():
            keys = {"digests", "ids"} & group[0][0].keys()
            names = {key: np.concatenate([its[key][at] for its, at in group]) for key in keys}
            yield self._data[data], names

    def _span(self, position: int) -> slice:
        return slice(*self._marks.events.searchsorted([position, position + 1]))

    def _lay(self, events: list[VerdictEvent]) -> Ints:
        groups: dict[object, list[VerdictEvent]] = {}
        for event in events:  # those named alike are located in one go
            groups.setdefault((event.data, event.scope, *event.items), []).append(event)
        first = len(self.events)
        added = Marks.joined([self._locate(group) for group in groups.values()])
        facts = np.array([self._facts_of(event.verdict) for event in self.events[first:]], FACTS)
        self._facts = np.concatenate([self._facts, facts])
        self._marks = Marks.joined([self._marks, added])
        self._live = np.concatenate([self._live, np.ones(len(added), bool)])
        self._link_replacements(first)
        return added.items

    def _locate(self, group: list[VerdictEvent]) -> Marks:
        first, like = len(self.events), group[0]
        self.events += group
        self._positions.update((event.event, at) for at, event in enumerate(group, first))
        names = {key: np.concatenate([event.items[key] for event in group]) for key in like.items}
        items, stale = self.identity.locate(self._data[like.data], names, like.scope)
        sizes = np.array([event.size for event in group])
        stale |= np.repeat([event.event in self._doubted for event in group], sizes)
        entries = places_within(sizes)
        marks = Marks(items, np.repeat(np.arange(first, len(self.events)), sizes), entries, stale)
        for position, lost in marks[items < 0].by_event():
            if self.events[position].verdict.verdict:
                self._unmatched[position] = lost.entries
        return marks[items >= 0]

    def _facts_of(self, verdict: Verdict) -> tuple[float, ...]:
        texts = (verdict.column, verdict.value, verdict.reviewer, verdict.pattern)
        codes = [self._codes.setdefault(text, len(self._codes)) for text in texts]
        state = VERDICTS.index(verdict.verdict) + 1 if verdict.verdict else State.NONE
        return state, *codes, verdict.time.timestamp()

    def _retract(self, position: int, entries: list[int] | None) -> Ints:
        span, lost = self._span(position), self._unmatched.pop(position, None)
        if entries is not None and lost is not None:
            self._unmatched[position] = np.setdiff1d(lost, entries)
        marks = self._marks[span]
        named = np.ones(len(marks), bool) if entries is None else np.isin(marks.entries, entries)
        self._live[span] &= ~named
        return marks.items[named]

    def _link_replacements(self, first: int) -> None:
        links = []
        for at, event in enumerate(self.events[first:], first):
            links += [(replacer, at) for replacer in self._early_replacers.pop(event.event, [])]
            for replaced in event.replaces:
                if replaced in self._positions:
                    links.append((at, self._positions[replaced]))
                else:
                    self._early_replacers.setdefault(replaced, []).append(at)
        replacers, replaced_marks = [self._replacers], [self._replaced]
        for pair in links:
            new, old = map(self._span, pair)
            newer, older = _common(self._marks.items[new], self._marks.items[old])
            newer, older = newer + new.start, older + old.start
            # A verdict on other values does not replace one on the values that are here.
            counts = self._marks.stale[older] | ~self._marks.stale[newer]
            replacers.append(newer[counts])
            replaced_marks.append(older[counts])
        self._replacers, self._replaced = np.concatenate(replacers), np.concatenate(replaced_marks)

    def _standing(self) -> Snapshot:
        marks, facts = self._marks, self._facts
        stands = self._live & (facts["state"] != State.NONE.value)[marks.events]
        stands[self._replaced[self._live[self._replacers]]] = False
        current, stale = marks[stands & ~marks.stale], marks[stands & marks.stale]
        if len(stale):  # a reviewer who has ruled on the present values has nothing to confirm
            pairs = facts["column"].astype(np.int64) << 32 | facts["reviewer"]
            kinds = np.unique(pairs, return_inverse=True)[1].astype(np.int64) << 32
            ruled = kinds[current.events] | current.items
            stale = stale[~np.isin(kinds[stale.events] | stale.items, ruled)]
        return Snapshot(self._size, current, stale, self.events, facts, self._codes)


def _common(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The positions in each of the items in both. Often one is a single item and one is vast."""
    in_first = np.flatnonzero(np.isin(first, second))
    in_second = np.flatnonzero(np.isin(second, first[in_first]))
    _, ours, theirs = np.intersect1d(first[in_first], second[in_second], return_indices=True)
    return in_first[ours], in_second[theirs]
