"""A review: verdicts, and the queue, cleaned data and exports that follow from them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import InputError
from ..screening import Screening
from ..screening.result import FrozenFit
from ..support.arrays import Bools, Ints
from ..support.files import PathLike
from ..tables.writing import table_bytes
from . import cleaning, handover
from .arguments import checked, items_given, login_name
from .identity import Identity, identity_of
from .log import Journal, Marks, Observer, Ruling, SharedJournal, Snapshot, default_log, read_log
from .queue import Progress, Queue, QueueOptions, measure_progress, nearest_items
from .rulings import Default, Rulings
from .verdict import State, States, Verdict


class _QueueOption:
    """A switch of the queue. Setting it tells the observers."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, review: "Review", _: type) -> bool:
        return review is not None and bool(getattr(review._options, self._name))

    def __set__(self, review: "Review", on: bool) -> None:
        change: dict[str, Any] = {self._name: bool(on)}
        review._options = replace(review._options, **change)
        review._shared.notify()


class Review:
    """Verdicts on a screening's items, kept in a file, and a queue that learns from them.

    `labels` is the verdict file; by default one in the working folder that the same data finds
    again. `reviewer` defaults to the login name. Every method is safe to call from any thread.
    """

    #: Whether verdicts reorder the queue. If not, it keeps the screening's order.
    learn = _QueueOption()
    #: Whether the queue holds back unflagged items until the flagged ones are done.
    flagged_first = _QueueOption()
    #: Whether the queue holds just the items that only other reviewers have ruled on.
    second_opinion = _QueueOption()

    def __init__(
        self,
        screening: Screening,
        labels: PathLike | None = None,
        reviewer: str | None = None,
        *,
        learn: bool = True,
    ) -> None:
        if not isinstance(screening, Screening):
            raise InputError("Review takes a screening: use ow.Review(ow.screen(data)).")
        identity = identity_of(screening)
        log, self._doubtful = (
            default_log(identity, screening.dataset) if labels is None else (read_log(labels), [])
        )
        self._journal = Journal(log, identity, screening.size, str(reviewer or login_name()))
        self._shared = SharedJournal(self._journal)
        self._screening, self._accepted = screening, screening.settings.accepted or ()
        self._options = QueueOptions(self.reviewer, learn=learn)
        self._queue = Queue(on_new_order=self._shared.notify)

    def __repr__(self) -> str:
        done = self.progress()
        summary = (
            f"<Review: {done.decided:,} of {done.decisions:,} decisions made, {done.outliers:,} "
            f"true outliers, {done.corrected:,} corrected; verdicts in {self.path.name}>"
        )
        return "\n".join([summary, *self.notes])

    @property
    def screening(self) -> Screening:
        return self._screening

    @property
    def path(self) -> Path:
        """The verdict file, which the first verdict creates."""
        return self._journal.log.path

    @property
    def reviewer(self) -> str:
        return self._journal.author

    @property
    def version(self) -> int:
        """Rises with each change of the verdicts or the screening."""
        return self._shared.version

    @property
    def notes(self) -> tuple[str, ...]:
        """The verdicts that are not in use, and why."""
        with self._shared.lock:
            return tuple(handover.unused_verdicts(self._screening, self._journal, self._doubtful))

    def rebind(self, screening: Screening) -> None:
        """Follow the same data under new settings. Verdicts and the undo history stay."""
        with self._shared.lock:
            earlier = self._journal.replay.identity
            same_items = screening.dataset is self._screening.dataset
            if (identity := identity_of(screening, earlier)) is not earlier:
                self._journal.replay_on(identity, screening.size, same_items=same_items)
            self._screening = screening
            self._shared.version += 1

    def observe(self, observer: Observer) -> Callable[[], None]:
        """Call `observer(items)` after each change; no items means only the queue's order.

        It may be called from another thread. Returns the function that stops the calls.
        """
        return self._shared.observe(observer)

    def close(self) -> None:
        """Stop background work and drop the observers. Verdicts can still be read and made."""
        self._shared.observers.clear()
        self._queue.release()

    # Ruling. Each call is one step to undo, and is on disk when it returns.

    def label(
        self,
        rows: Any = None,
        verdict: str | None = None,
        cause: str | None = None,
        note: str | None = None,
        *,
        column: str | None = None,
        ids: Any = None,
        skip_ruled: bool = False,
    ) -> None:
        """Rule "outlier", "normal" or "unsure" on rows, or with `column` on that cell of each.

        It replaces this reviewer's earlier verdict, but keeps its `cause` (a key of `CAUSES`) and
        `note` unless they are given; "" removes one. `skip_ruled` leaves ruled rows as they are.
        """

        def rulings(ask: Rulings) -> list[Ruling]:
            made = ask.label(self._items(rows, ids), self._verdict(verdict, cause, note, column))
            return ask.on_unruled(made, by_anyone=not self.second_opinion) if skip_ruled else made

        self._record(rulings)

    def settle(
        self,
        rows: Any = None,
        verdict: str | None = None,
        cause: str | None = None,
        note: str | None = None,
        *,
        column: str | None = None,
        ids: Any = None,
        only_disputed: bool = False,
    ) -> None:
        """As `label`, but replacing every reviewer's verdict, which ends a dispute."""

        def rulings(ask: Rulings) -> list[Ruling]:
            said, items = self._verdict(verdict, cause, note, column), self._items(rows, ids)
            items = ask.disputed(items, said.column) if only_disputed else items
            return ask.label(items, said, overrules=True)

        self._record(rulings)

    def correct(
        self,
        rows: Any = None,
        column: str | None = None,
        value: Any = Default.EXPECTED,
        cause: str | None = None,
        note: str | None = None,
        *,
        ids: Any = None,
        settle: bool = False,
    ) -> None:
        """Say what a cell of each row should be: one value, one per row, or None for a blank.

        With no `value`, each gets the one that the screening expects. `settle` ends any dispute.
        """
        if column is None:
            raise InputError('Say which column to correct. For a picture or a box it is "class".')

        def rulings(ask: Rulings) -> list[Ruling]:
            said = self._verdict("outlier", cause, note, column)
            return ask.correct(self._items(rows, ids), said, value, settle=settle)

        self._record(rulings)

    def label_pattern(
        self,
        pattern: int,
        verdict: str,
        cause: str | None = None,
        note: str | None = None,
        *,
        skip_ruled: bool = False,
    ) -> None:
        """Rule on a pattern's members, but for those that this reviewer has ruled on singly.

        "normal" accepts the pattern. "outlier" on a group of copies keeps the best one.
        """

        def rulings(ask: Rulings) -> list[Ruling]:
            made = ask.label_pattern(pattern, self._verdict(verdict, cause, note))
            return ask.on_unruled(made, by_anyone=not self.second_opinion) if skip_ruled else made

        self._record(rulings)

    def correct_pattern(
        self,
        pattern: int,
        value: Any = Default.EXPECTED,
        cause: str | None = None,
        note: str | None = None,
        *,
        column: str | None = None,
    ) -> None:
        """`correct` a pattern's column in its members, as `label_pattern` chooses them."""

        def rulings(ask: Rulings) -> list[Ruling]:
            said = self._verdict("outlier", cause, note, column)
            return ask.correct_pattern(pattern, said, value)

        self._record(rulings)

    def annotate(
        self,
        rows: Any = None,
        cause: str | None = None,
        note: str | None = None,
        *,
        ids: Any = None,
    ) -> None:
        """Change the cause or note of this reviewer's verdicts on these rows; "" removes one."""

        def rulings(ask: Rulings) -> list[Ruling]:
            said = self._verdict("unsure", cause, note)
            return ask.annotate(self._items(rows, ids), said.cause, said.note)

        self._record(rulings)

    def withdraw(self, rows: Any = None, *, column: str | None = None, ids: Any = None) -> None:
        """Remove this reviewer's verdict on these rows, or on that cell of each."""

        def rulings(ask: Rulings) -> list[Ruling]:
            nothing = replace(self._verdict("unsure", column=column), verdict=None)
            return ask.withdraw(self._items(rows, ids), nothing)

        self._record(rulings)

    def confirm_stale(self, rows: Any = None) -> int:
        """Put stale verdicts, all or those on some rows, back in force, and return how many."""
        return self._record(
            lambda ask: ask.confirm_stale(None if rows is None else self._items(rows))
        )

    def import_labels(self, frame: Any) -> int:
        """Take verdicts from a frame or table file, and return how many were new.

        It needs `verdict` and one of `id`, `fingerprint` and `row`, and may have the other
        columns of `labels`.
        """
        return self._record(
            lambda ask: handover.imported_rulings(frame, ask.screening, self._journal)
        )

    def undo(self) -> list[int]:
        """Take back this reviewer's last step on this data, and return its rows."""
        return self._step(self._journal.undo)

    def redo(self) -> list[int]:
        return self._step(self._journal.redo)

    @property
    def can_undo(self) -> bool:
        with self._shared.lock:
            return self._journal.can_undo()

    @property
    def can_redo(self) -> bool:
        return self._journal.can_redo()

    def merge(self, path: PathLike) -> int:
        """Copy in the events of another verdict file, and return how many were new."""
        other = read_log(path)
        if not other.path.exists():
            raise InputError(f"There is no verdict file at {other.path}.")
        with self._shared.changing() as touched:
            count = self._journal.log.merge(other)
            touched.append(self._journal.catch_up())
        return count

    def refresh(self) -> bool:
        """Read what another kernel has added to the file, and say whether that changed any item."""
        with self._shared.changing() as touched:
            return len(touched[0]) > 0

    def _verdict(
        self, verdict: Any, cause: Any = None, note: Any = None, column: Any = None
    ) -> Verdict:
        time, dataset = self._journal.now(), self._screening.dataset
        said = Verdict(verdict=verdict, cause=cause, note=note, reviewer=self.reviewer, time=time)
        return checked(replace(said, column=column), dataset)

    def _items(self, rows: Any, ids: Any = None) -> Ints:
        return items_given(self._screening, rows, ids)

    def _record(self, make: Callable[[Rulings], Iterable[Ruling]]) -> int:
        with self._shared.changing() as touched:
            if rulings := list(make(Rulings(*self._held(), self.reviewer))):
                touched.append(self._journal.record(rulings))
        return sum(len(ruling.items) for ruling in rulings)

    def _step(self, step: Callable[[], Ints]) -> list[int]:
        with self._shared.changing() as touched:
            touched.append(step())
            return _rows(self._screening, touched[-1])

    # Reading

    @property
    def labels(self) -> pl.DataFrame:
        """A line per verdict in force: one per reviewer and row, or cell if `column` is set."""
        return self._frame(lambda snapshot: snapshot.current)

    @property
    def stale(self) -> pl.DataFrame:
        """Verdicts on values that have changed since. They are never acted on."""
        return self._frame(lambda snapshot: snapshot.stale)

    @property
    def conflicts(self) -> pl.DataFrame:
        """The lines of `labels` on which reviewers disagree."""
        return self._frame(lambda snapshot: snapshot.disputed)

    @property
    def agreement(self) -> pl.DataFrame:
        """For each pair of reviewers: items `shared` and `agreed`, their `share`, and `kappa`."""
        return handover.agreement_frame(self._current()[1])

    @property
    def confirmed(self) -> list[int]:
        """The rows with an undisputed, current verdict of "outlier", and no correction since."""
        screening, snapshot = self._current()
        return _rows(screening, snapshot.having(State.OUTLIER))

    @property
    def states(self) -> States:
        """A byte per item: a `State`, plus `HAS_CELL_VERDICT`. A change makes a new array."""
        return self._held()[1].states

    @property
    def mine(self) -> Bools:
        """For each item, whether this reviewer has ruled on it or corrected it."""
        return self._held()[1].reviewed_by(self.reviewer)

    def verdicts_of(self, item: int) -> list[dict[str, Any]]:
        """The verdicts standing on one item, oldest first, ready for JSON."""
        return handover.verdict_records(self._held()[1], item, self.reviewer)

    def progress(self) -> Progress:
        return measure_progress(*self._held(), self.reviewer)

    def _held(self) -> tuple[Screening, Snapshot]:
        with self._shared.lock:
            return self._screening, self._journal.replay.snapshot

    def _current(self) -> tuple[Screening, Snapshot]:
        self.refresh()
        return self._held()

    def _identified(self) -> tuple[Screening, Snapshot, Identity]:
        with self._shared.changing():
            return *self._held(), self._journal.replay.identity

    def _frame(self, marks: Callable[[Snapshot], Marks]) -> pl.DataFrame:
        screening, snapshot, identity = self._identified()
        return handover.verdict_frame(screening, snapshot, marks(snapshot), identity)

    # The queue

    def queue(self, k: int = 10) -> list[int]:
        """The next `k` unreviewed rows, flagged or not. One member stands for each pattern."""
        screening, snapshot = self._current()
        return _rows(screening, self._queue.exact(screening, snapshot, k, self._options))

    def upcoming(self, k: int) -> list[int]:
        """The next `k` items at once, in an order that may lack the latest verdicts' lesson.

        The observers are called when a newer order is ready.
        """
        return list(self._queue.latest(*self._held(), k, self._options).tolist())

    def similar(self, row: int, k: int = 20) -> list[int]:
        """The row and its nearest neighbours, `k` in all, nearest first."""
        screening = self._screening
        if len(items := items_given(screening, row)) != 1:
            raise InputError(f"similar takes one row, not {len(items):,}. Call it for each.")
        return _rows(screening, nearest_items(screening, items[0], k))

    # Acting on the verdicts

    def cleaned(self, how: str = "drop") -> Any:
        """A copy of the data, of the kind that came in, with the corrections made.

        "drop" removes the confirmed rows. The others repair their cells to blame: "blank" empties
        them, "clip" moves them to the fences, and "impute" puts the expected value in.
        """
        repair = self._repair(how)
        return repair.dataset.cleaned(repair.keep, repair.edits)

    def save_cleaned(self, path: PathLike, how: str = "drop") -> Path:
        """Write `cleaned(how)` to a new place, with every other cell or file as it was."""
        return cleaning.save(self._repair(how), path, self.path)

    def preview(self, how: str = "drop") -> pl.DataFrame:
        """What `cleaned(how)` does to each column: cells changed, mean and standard deviation."""
        screening, snapshot = self._current()
        return cleaning.preview_frame(screening, cleaning.plan_repair(screening, snapshot, how))

    def _repair(self, how: str) -> cleaning.Repair:
        with self._shared.changing():
            return cleaning.repair_throughout(self._screening, self._journal, how)

    def rescan_settings(self) -> dict[str, list[int]]:
        """The options of `screen` that `rescan` changes."""
        screening, snapshot = self._current()
        sound = {*self._accepted, *_rows(screening, snapshot.having(State.NORMAL))}
        wrong = _rows(screening, snapshot.having(State.OUTLIER, State.CORRECTED))
        return {"exclude": wrong, "accepted": sorted(sound.difference(wrong))}

    def rescan(self) -> Screening:
        """The screening again, fitted without the wrong rows. Accepted patterns do not flag."""
        return self._screening.with_settings(**self.rescan_settings())

    def limits(self) -> FrozenFit:
        """Freeze `rescan()`, to judge later batches by what this review has taught."""
        return self.rescan().limits()

    # Handing over

    def audit(self) -> pl.DataFrame:
        """Each flagged or reviewed item with its reason and verdicts, oddest first."""
        return handover.audit_frame(*self._identified())

    def export(self, path: PathLike) -> Path:
        """Write the audit table as .csv, .xlsx or .parquet."""
        return handover.write_table(self.audit(), self.checked_target(path))

    def export_bytes(self, kind: str) -> bytes:
        return table_bytes(self.audit(), kind)

    def checked_target(self, path: PathLike) -> Path:
        """The path, if an audit or a report may be written there."""
        return handover.checked_target(path, [self.path, *self._screening.dataset.inputs])


def _rows(screening: Screening, items: Ints) -> list[int]:
    return list(screening.rows_of(items).tolist())
