"""The half of a review that writes: each call that rules, undoes, imports or merges."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Ints
from ..support.files import PathLike
from .arguments import checked, items_given, login_name
from .handover.imports import imported_rulings
from .handover.notes import unused_verdicts
from .log import Journal, Snapshot
from .log.discovery import OpenedLog, default_log
from .log.file import read_log
from .log.shared import Observer, SharedJournal
from .rulings import Default, Rulings
from .verdict import Verdict


class Recorder:
    """One reviewer's pen on one verdict file."""

    def __init__(self, screening: Screening, labels: PathLike | None, reviewer: str | None) -> None:
        if not isinstance(screening, Screening):
            raise InputError("Review takes a screening: use ow.Review(ow.screen(data)).")
        identity = screening.identity()
        log, revised, self._doubtful = (
            default_log(identity, screening.dataset)
            if labels is None
            else OpenedLog(read_log(labels))
        )
        self._journal = Journal(
            log, identity, screening.size, str(reviewer or login_name()), revised
        )
        self._shared = SharedJournal(self._journal)
        self._screening = screening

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
            return tuple(unused_verdicts(self._screening, self._journal, self._doubtful))

    def rebind(self, screening: Screening) -> None:
        """Follow the same data under new settings. Verdicts and the undo history stay."""
        if not isinstance(screening, Screening):
            raise InputError("rebind takes a screening, such as review.rescan().")
        with self._shared.lock:
            earlier = self._journal.replay.identity
            same_items = screening.dataset is self._screening.dataset
            if (identity := screening.identity(earlier)) is not earlier:
                self._journal.replay_on(identity, screening.size, same_items=same_items)
            self._screening = screening
            self._shared.version += 1

    def observe(self, observer: Observer) -> Callable[[], None]:
        """Call `observer(items)` after each change; no items means only the queue's order.

        It may be called from another thread. Returns the function that stops the calls.
        """
        return self._shared.observe(observer)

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
        with self._ruling(skip_ruled) as step:
            step.label(self._items(rows, ids), self._verdict(verdict, cause, note, column))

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
        with self._ruling() as step:
            said, items = self._verdict(verdict, cause, note, column), self._items(rows, ids)
            items = step.disputed(items, said.column) if only_disputed else items
            step.label(items, said, overrules=True)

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
        with self._ruling() as step:
            said = self._verdict("outlier", cause, note, column)
            step.correct(self._items(rows, ids), said, value, settle=settle)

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
        with self._ruling(skip_ruled) as step:
            step.label_pattern(pattern, self._verdict(verdict, cause, note))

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
        with self._ruling() as step:
            step.correct_pattern(pattern, self._verdict("outlier", cause, note, column), value)

    def annotate(
        self,
        rows: Any = None,
        cause: str | None = None,
        note: str | None = None,
        *,
        ids: Any = None,
    ) -> None:
        """Change the cause or note of this reviewer's verdicts on these rows; "" removes one."""
        with self._ruling() as step:
            said = self._verdict("unsure", cause, note)
            step.annotate(self._items(rows, ids), said.cause, said.note)

    def withdraw(self, rows: Any = None, *, column: str | None = None, ids: Any = None) -> None:
        """Remove this reviewer's verdict on these rows or else their cells, or on that cell."""
        with self._ruling() as step:
            nothing = replace(self._verdict("unsure", column=column), verdict=None)
            step.withdraw(self._items(rows, ids), nothing)

    def confirm_stale(self, rows: Any = None) -> int:
        """Put stale verdicts, all or those on some rows, back in force, and return how many."""
        with self._ruling() as step:
            step.confirm_stale(None if rows is None else self._items(rows))
        return step.count

    def import_labels(self, frame: Any) -> int:
        """Take verdicts from a frame or table file, and return how many were new.

        It needs `verdict` and one of `id`, `fingerprint` and `row`, and may have the other
        columns of `labels`.
        """
        with self._ruling() as step:
            step.made += imported_rulings(frame, step.screening, self._journal)
        return step.count

    def undo(self) -> list[int]:
        """Take back this reviewer's last step on this data, and return its rows."""
        return self._retrace(self._journal.undo)

    def redo(self) -> list[int]:
        return self._retrace(self._journal.redo)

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

    def _skips_others(self) -> bool:
        """Whether `skip_ruled` also skips what only colleagues have ruled on."""
        return True

    def _items(self, rows: Any, ids: Any = None) -> Ints:
        return items_given(self._screening, rows, ids)

    @contextmanager
    def _ruling(self, skip_ruled: bool = False) -> Iterator[Rulings]:
        """Record what the block rules as one step, unless it raises."""
        with self._shared.changing() as touched:
            yield (step := Rulings(*self._held(), self.reviewer))
            if skip_ruled:
                step.skip_ruled(by_anyone=self._skips_others())
            if step.made:
                touched.append(self._journal.record(step.made))

    def _retrace(self, step: Callable[[], Ints]) -> list[int]:
        with self._shared.changing() as touched:
            touched.append(step())
            return rows_of(self._screening, touched[-1])

    def _held(self) -> tuple[Screening, Snapshot]:
        with self._shared.lock:
            return self._screening, self._journal.replay.snapshot


def rows_of(screening: Screening, items: Ints) -> list[int]:
    return list(screening.rows_of(items).tolist())
