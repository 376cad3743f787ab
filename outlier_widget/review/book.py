"""One reviewer's dealings with a verdict file: ruling, undoing, merging. Not thread-safe."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from .digests import Items
from .events import DataNote, Event, Retraction, Verdict
from .identity import Identity
from .ledger import Ledger
from .log import Log
from .standing import NO_ITEMS, Standing

Ruling = tuple[Items, dict[str, Any]]  # items, and the fields of a `Verdict` on them


class Book:
    """Each method that changes something returns the items it touched."""

    def __init__(self, log: Log, identity: Identity, size: int, reviewer: str) -> None:
        self.log, self.reviewer = log, reviewer
        self._last_time = datetime.min.replace(tzinfo=UTC)
        self.reopen(identity, size)
        mine = [
            verdict
            for verdict in self.ledger.verdicts
            if verdict.reviewer == reviewer
            and self.ledger.is_live(verdict)
            and len(self.ledger.items_named_by(verdict))
        ]
        # A step is the events of one call. Undo reaches back into earlier sittings.
        self.done = [[verdict] for verdict in sorted(mine, key=lambda verdict: verdict.time)]
        self.undone: list[list[Verdict]] = []

    @property
    def standing(self) -> Standing:
        return self.ledger.standing

    def reopen(self, identity: Identity, size: int) -> None:
        """Lay every event anew, on items that may have changed."""
        ledger = Ledger(identity, size)
        ledger.add(list(self.log.events.values()))
        self.log.take_fresh()
        self.ledger = ledger

    def catch_up(self) -> Items:
        self.log.read()
        return self._absorb()

    def rule(self, rulings: list[Ruling], *, overrule: bool = False) -> Items:
        """Record verdicts that replace their reviewer's earlier ones, or everyone's."""
        identity = self.ledger.identity
        step = [
            Verdict(
                **{"reviewer": self.reviewer, "time": self._now(), **fields},
                items=identity.name(items),
                data=identity.note.event,
                replaces=self._replaced(items, fields, overrule),
            )
            for items, fields in rulings
        ]
        self.log.append([identity.note, *step])
        self.done.append(step)
        self.undone.clear()
        return self._absorb()

    def undo(self) -> Items:
        while self.done and not any(map(self.ledger.is_live, self.done[-1])):
            self.done.pop()  # undone already, from another kernel
        if not self.done:
            return NO_ITEMS
        retracts = [verdict.event for verdict in self.done[-1]]
        self.log.append([Retraction(reviewer=self.reviewer, retracts=retracts)])
        self.undone.append(self.done.pop())
        return self._absorb()

    def redo(self) -> Items:
        """A retraction is final, so the step is made again under new ids."""
        if not self.undone:
            return NO_ITEMS
        earlier = self.undone[-1]
        step = [verdict.again() for verdict in earlier]
        self.log.append(list(step))
        self.done.append(step)
        self.undone.pop()
        renamed = {old.event: new.event for old, new in zip(earlier, step, strict=True)}
        self.undone = [[_renaming(v, renamed) for v in waiting] for waiting in self.undone]
        return self._absorb()

    def merge(self, other: Log) -> tuple[int, Items]:
        """Also returns how many events were new."""
        new: list[Event] = [e for id, e in other.events.items() if id not in self.log.events]
        if new:
            self.log.append(new)
        return sum(not isinstance(event, DataNote) for event in new), self._absorb()

    def holds(self, items: Items, fields: dict[str, Any]) -> Items:
        """Those of the items on which this very ruling stands already."""
        marks = self.standing.on_items(items)
        marks = marks[~marks.stale]
        wanted = {"reviewer": self.reviewer, **fields}
        same = [
            at
            for at in np.unique(marks.events)
            if all(getattr(self.ledger.verdicts[at], name) == wanted[name] for name in wanted)
        ]
        return marks.items[np.isin(marks.events, same)]

    def _replaced(self, items: Items, fields: dict[str, Any], overrule: bool) -> list[str]:
        marks = self.standing.on_items(items)
        earlier = (self.ledger.verdicts[at] for at in np.unique(marks.events[~marks.stale]))
        reviewer = fields.get("reviewer", self.reviewer)
        return [
            verdict.event
            for verdict in earlier
            if verdict.column == fields["column"]
            and (overrule or verdict.reviewer == reviewer)
            # An imported verdict does not replace one that was made after it.
            and not ("time" in fields and fields["time"] < verdict.time)
        ]

    def _now(self) -> datetime:
        """Never the same twice, even on a coarse clock: the times give the order of review."""
        self._last_time = max(datetime.now(UTC), self._last_time + timedelta(microseconds=1))
        return self._last_time

    def _absorb(self) -> Items:
        fresh = self.log.take_fresh()
        if not fresh:
            return NO_ITEMS
        try:
            return self.ledger.add(fresh)
        except BaseException:
            # Interrupted half way: the events are on disk, so the ledger must have them too.
            self.reopen(self.ledger.identity, self.standing.size)
            raise


def _renaming(verdict: Verdict, renamed: dict[str, str]) -> Verdict:
    if renamed.keys().isdisjoint(verdict.replaces):
        return verdict
    return replace(verdict, replaces=[renamed.get(id, id) for id in verdict.replaces])
