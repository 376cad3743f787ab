"""Records and reads verdicts by row, from any thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..support.files import PathLike
from .arguments import checked, identity_of, login_name, open_log, read_log
from .book import Book
from .digests import Items
from .frames import agreement_frame, disputed_marks, verdict_frame
from .imports import read_rulings
from .progress import Progress, measure_progress
from .standing import NO_ITEMS, Standing, State, States

if TYPE_CHECKING:
    from ..screening import Screening

Observer = Callable[[Items], object]


class Desk:
    """Keeps a `Book` in step with its file, its screening and its observers, under one lock."""

    def __init__(
        self, screening: "Screening", labels: PathLike | None, reviewer: str | None
    ) -> None:
        if not hasattr(screening, "items_of"):
            raise InputError("Review takes a screening: use ow.Review(ow.screen(data)).")
        identity = identity_of(screening, None)
        log = open_log(labels, screening, identity)
        self._book = Book(log, identity, screening.size, str(reviewer or login_name()))
        self._screening = screening
        self._lock = threading.RLock()
        self._observers: list[Observer] = []
        # Not a method of ours: a cycle would keep a dropped review and its data in memory.
        self._notify = partial(_notify, self._observers)
        self.version = 0

    @property
    def screening(self) -> "Screening":
        return self._screening

    @property
    def path(self) -> Path:
        """The verdict file, which the first verdict creates."""
        return self._book.log.path

    @property
    def reviewer(self) -> str:
        return self._book.reviewer

    @property
    def notes(self) -> tuple[str, ...]:
        """What the file holds that is not in use."""
        with self._lock:
            damaged, unplaced = self._book.log.damaged_lines, self._book.ledger.unplaced()
        notes = {
            f"Incomplete lines in the verdict file, skipped: {damaged:,}.": damaged,
            f"Verdicts on items that are not in this data, kept: {unplaced:,}.": unplaced,
        }
        return tuple(note for note, count in notes.items() if count)

    def rebind(self, screening: "Screening") -> None:
        """Follow the same data under new settings. Verdicts and the undo history stay."""
        with self._lock:
            old, identity = self._screening, self._book.ledger.identity
            same_source = screening.dataset is old.dataset
            if not same_source or screening.settings.id != old.settings.id:
                identity = identity_of(screening, identity if same_source else None)
                self._book.reopen(identity, screening.size)
            self._screening = screening
            self.version += 1

    # Ruling

    def label(
        self,
        rows: Any,
        verdict: str,
        cause: str | None = None,
        note: str | None = None,
        *,
        column: str | None = None,
    ) -> None:
        """Rule on one row or several, or with `column` on that cell of each.

        `verdict` is "outlier", "normal" or "unsure", and `cause` a key of `CAUSES`. The verdict
        is on disk when this returns, and replaces this reviewer's earlier one.
        """
        self._rule(rows, {"verdict": verdict, "cause": cause, "note": note, "column": column})

    def settle(
        self,
        rows: Any,
        verdict: str,
        cause: str | None = None,
        note: str | None = None,
        *,
        column: str | None = None,
    ) -> None:
        """As `label`, but replacing every reviewer's verdict, which ends a dispute."""
        fields = {"verdict": verdict, "cause": cause, "note": note, "column": column}
        self._rule(rows, fields, overrule=True)

    def _rule(self, rows: Any, fields: dict[str, Any], *, overrule: bool = False) -> None:
        with self._changing() as touched:
            fields = checked(fields, self._screening)
            items = np.unique(self._items_of(rows))
            if len(items):
                touched.append(self._book.rule([(items, fields)], overrule=overrule))

    def undo(self) -> list[int]:
        """Take back this reviewer's last call to `label`, and return its rows."""
        return self._step(self._book.undo)

    def redo(self) -> list[int]:
        return self._step(self._book.redo)

    def _step(self, step: Callable[[], Items]) -> list[int]:
        with self._changing() as touched:
            touched.append(step())
            return self._rows_of(touched[-1])

    @property
    def can_undo(self) -> bool:
        return bool(self._book.done)

    @property
    def can_redo(self) -> bool:
        return bool(self._book.undone)

    def merge(self, path: PathLike) -> int:
        """Copy in the events of another verdict file, and return how many were new."""
        other = read_log(path)
        if not other.path.exists():
            raise InputError(f"There is no verdict file at {other.path}.")
        with self._changing() as touched:
            count, items = self._book.merge(other)
            touched.append(items)
        return count

    def import_labels(self, frame: Any) -> int:
        """Take verdicts from a frame or table file, and return how many were new.

        It needs `verdict` and either `id` or `row`, and may have `cause`, `note`, `reviewer`,
        `time` and `column`. One `undo` takes the whole import back.
        """
        with self._changing() as touched:
            rulings = []
            for items, given in read_rulings(frame, self._screening):
                reviewer = given["reviewer"] or self.reviewer
                fields = checked(given, self._screening) | {"reviewer": reviewer}
                if len(new := np.setdiff1d(items, self._book.holds(items, fields))):
                    rulings.append((new, fields))
            if rulings:
                touched.append(self._book.rule(rulings))
        return sum(len(items) for items, _ in rulings)

    def refresh(self) -> None:
        """Read what another kernel has added to the file."""
        with self._changing():
            pass

    # Reading

    @property
    def labels(self) -> pl.DataFrame:
        """A line per verdict in force: one per reviewer and row, or cell if `column` is set."""
        screening, standing = self._current()
        return verdict_frame(screening, standing, standing.marks[~standing.marks.stale])

    @property
    def stale(self) -> pl.DataFrame:
        """Verdicts whose id now has other content. They are never acted on."""
        screening, standing = self._current()
        return verdict_frame(screening, standing, standing.marks[standing.marks.stale])

    @property
    def conflicts(self) -> pl.DataFrame:
        """The lines of `labels` on which reviewers disagree."""
        screening, standing = self._current()
        return verdict_frame(screening, standing, disputed_marks(standing))

    @property
    def agreement(self) -> pl.DataFrame:
        """For each pair of reviewers: items `shared` and `agreed`, their `share`, and `kappa`."""
        return agreement_frame(self._current()[1])

    @property
    def confirmed(self) -> list[int]:
        """The rows with an undisputed, current verdict of "outlier"."""
        screening, standing = self._current()
        return list(screening.rows_of(np.flatnonzero(standing.having(State.OUTLIER))).tolist())

    @property
    def states(self) -> States:
        """A byte per item: a `State`, plus `HAS_CELL_VERDICT`. A change makes a new array."""
        return self._snapshot()[1].states

    def verdicts_of(self, item: int) -> list[dict[str, Any]]:
        """The verdicts standing on one item, oldest first, ready for JSON."""
        standing = self._snapshot()[1]
        marks = standing.on_items(np.array([item]))
        found = [
            {name: getattr(verdict, name) for name in ("verdict", "cause", "note", "column")}
            | {"reviewer": verdict.reviewer, "mine": verdict.reviewer == self.reviewer}
            | {"time": verdict.time.isoformat(timespec="microseconds"), "stale": bool(stale)}
            for at, stale in zip(marks.events, marks.stale, strict=True)
            for verdict in [standing.verdicts[at]]
        ]
        return sorted(found, key=lambda ruling: ruling["time"])

    def progress(self) -> Progress:
        return measure_progress(*self._snapshot())

    def observe(self, observer: Observer) -> Callable[[], None]:
        """Call `observer(items)` after each change; no items means only the queue's order.

        It may be called from another thread. Returns the function that stops the calls.
        """
        self._observers.append(observer)

        def stop() -> None:
            self._observers[:] = [other for other in self._observers if other is not observer]

        return stop

    @contextmanager
    def _changing(self) -> Iterator[list[Items]]:
        """Hold the lock with the file read, then tell the observers of the items collected."""
        touched: list[Items] = []
        try:
            with self._lock:
                try:
                    touched.append(self._book.catch_up())
                    yield touched
                finally:
                    self.version += any(map(len, touched))
        finally:
            if any(map(len, touched)):
                self._notify(np.concatenate(touched))

    def _snapshot(self) -> tuple["Screening", Standing]:
        with self._lock:
            return self._screening, self._book.standing

    def _current(self) -> tuple["Screening", Standing]:
        self.refresh()
        return self._snapshot()

    def _rows_of(self, items: Items) -> list[int]:
        return list(self._screening.rows_of(items).tolist())

    def _items_of(self, rows: Any) -> Items:
        listed = list(rows) if isinstance(rows, set | frozenset | Iterator) else rows
        return self._screening.items_of(np.ravel(listed))


def _notify(observers: list[Observer], items: Items = NO_ITEMS) -> None:
    for observer in list(observers):
        observer(items)
