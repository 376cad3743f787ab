"""Writes one reviewer's steps to a log, and takes them back. Not thread-safe."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np

from ...identity import Identity
from ...support.arrays import Ints
from ..verdict import NO_ITEMS, Verdict
from .events import DataEvent, Event, Step, UndoEvent, VerdictEvent, scope_of
from .file import Log
from .replay import Replay
from .snapshot import Marks, Snapshot


@dataclass(frozen=True)
class Ruling:
    """A verdict to record on some items. It replaces its reviewer's earlier ones there."""

    items: Ints
    verdict: Verdict
    blamed: tuple[str, ...] = ()
    overrules: bool = False  # everyone else's as well
    replaces: Sequence[str] = ()  # and these events


class Journal:
    """Each method that changes something returns the items it touched.

    `doubted` events may be about other data. They are stale here, and never join this log.
    """

    def __init__(
        self, log: Log, identity: Identity, size: int, author: str, doubted: Sequence[Event] = ()
    ) -> None:
        self.log, self.author = log, author
        self._doubted = {event.event: event for event in doubted}
        self._last_time = datetime.min.replace(tzinfo=UTC)
        self._undone: list[list[Ruling]] = []
        self.replay_on(identity, size)
        earlier: dict[Step, list[VerdictEvent]] = {}
        for event in self.replay.events:
            if event.step.author == author:
                earlier.setdefault(event.step, []).append(event)
        self._done = [earlier[step] for step in sorted(earlier)]

    def replay_on(self, identity: Identity, size: int, *, same_items: bool = False) -> None:
        """Lay every event anew. Steps to redo go by position, so other items end them."""
        known = self.log.events
        self._doubted = {id: event for id, event in self._doubted.items() if id not in known}
        events = [*known.values(), *self._doubted.values()]
        self.replay = Replay(identity, size, events, self._doubted.keys())
        self.log.take_fresh()
        self._data: DataEvent | None = None
        if not same_items:
            self._undone = []

    def catch_up(self) -> Ints:
        """Take in what has been added to the file, here or elsewhere."""
        self.log.read()
        if not (fresh := self.log.take_fresh()):
            return NO_ITEMS
        if any(isinstance(e, VerdictEvent) and e.event in self._doubted for e in fresh):
            self._replay_again()  # merged by hand, which says that they are about this data
            return np.unique(self.replay.live_marks().items)
        try:
            return self.replay.add(fresh)
        except BaseException:
            # Interrupted half way: the events are on disk, so the replay must have them too.
            self._replay_again()
            raise

    def _replay_again(self) -> None:
        self.replay_on(self.replay.identity, self.replay.snapshot.size, same_items=True)

    def record(self, rulings: Sequence[Ruling]) -> Ints:
        """One step, which is on disk when this returns."""
        touched = self._write(rulings)
        self._undone.clear()
        return touched

    def undo(self) -> Ints:
        """Take back the last step, but only on the items that this data holds as they were."""
        if not self.can_undo():
            return NO_ITEMS
        retracts: dict[str, list[int] | None] = {}
        rulings = []
        for event in self._done[-1]:
            marks = self.replay.live_marks(event)
            if len(marks := marks[~marks.stale]):
                retracts[event.event] = None if len(marks) == event.size else marks.entries.tolist()
                rulings.append(
                    Ruling(marks.items, event.verdict, event.blamed, replaces=event.replaces)
                )
        self.log.append([UndoEvent(step=self._step(), retracts=retracts)])
        self._done.pop()
        self._undone.append(rulings)
        self.catch_up()
        return np.unique(np.concatenate([ruling.items for ruling in rulings]))

    def redo(self) -> Ints:
        """A retraction is final, so the step is made again under new ids."""
        if not self._undone:
            return NO_ITEMS
        touched = self._write(self._undone[-1])
        self._undone.pop()
        return touched

    def can_undo(self) -> bool:
        while self._done and all(self.replay.live_marks(e).stale.all() for e in self._done[-1]):
            self._done.pop()  # undone from another kernel, or about other data
        return bool(self._done)

    def can_redo(self) -> bool:
        return bool(self._undone)

    def _write(self, rulings: Sequence[Ruling]) -> Ints:
        replay, step = self.replay, self._step()
        self._data = self._data or DataEvent.of(replay.identity.description)
        # Replaced ones too: they would come back if a colleague undid what replaced them.
        earlier = replay.live_marks().on(np.concatenate([ruling.items for ruling in rulings]))
        events = []
        for ruling in rulings:
            verdict = ruling.verdict
            marks = _replaced_by(ruling, earlier.on(ruling.items), replay.snapshot)
            replaced = [replay.events[at].event for at in np.unique(marks.events)]
            event = VerdictEvent(
                verdict=verdict,
                step=step,
                items=replay.identity.name(ruling.items, scope_of(verdict, ruling.blamed)),
                blamed=ruling.blamed,
                data=self._data.event,
                replaces=sorted({*replaced, *ruling.replaces}),
            )
            events.append(event)
        self.log.append([self._data, *events])
        self._done.append(events)
        return self.catch_up()

    def now(self) -> datetime:
        """Never the same twice, even on a coarse clock: the times give the order of review."""
        self._last_time = max(datetime.now(UTC), self._last_time + timedelta(microseconds=1))
        return self._last_time

    def _step(self) -> Step:
        return Step(self.now(), self.author)


def _replaced_by(ruling: Ruling, earlier: Marks, snapshot: Snapshot) -> Marks:
    """Those on the same item or cell, and whatever else it contradicts."""
    verdict = ruling.verdict
    if not ruling.overrules:
        earlier = snapshot.where(earlier, reviewer=verdict.reviewer)
    same = snapshot.where(earlier, column=verdict.column)
    if verdict.value is not None and ruling.overrules:
        return Marks.joined([same, snapshot.clearing(earlier)])
    if verdict.column is not None:
        return same
    corrections = earlier[snapshot.fact("value", earlier) != 0]
    if verdict.verdict != "normal":  # a colleague's correction would otherwise keep the row
        theirs = snapshot.fact("reviewer", corrections) != snapshot.codes.get(verdict.reviewer)
        return Marks.joined([same, corrections[theirs]])
    if verdict.pattern is None:
        return Marks.joined([same, corrections])
    in_pattern = (snapshot.where(corrections, column=column) for column in ruling.blamed)
    return Marks.joined([same, *in_pattern])
