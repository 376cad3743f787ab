"""A review: verdicts, and the queue, cleaned data and exports that follow from them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..detectors.findings import LEVEL_SHIFT
from ..errors import InputError
from ..identity import Identity
from ..screening import Screening
from ..screening.results.result import FrozenFit
from ..support.arrays import Bools, Ints
from ..support.files import PathLike, write_whole
from ..support.progress import working
from ..tables.files.writing import table_bytes
from . import cleaning
from .arguments import count, items_given
from .handover import frames, targets
from .log import Marks, Snapshot
from .queue import Progress, Queue, measure_progress, nearest_items
from .recorder import Recorder, rows_of
from .verdict import State, States


class _QueueOption:
    """A switch of the queue. Setting it tells the observers."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, review: "Review", _: type) -> bool:
        return review is not None and bool(getattr(review._queue, self._name))

    def __set__(self, review: "Review", on: bool) -> None:
        setattr(review._queue, self._name, bool(on))
        review._shared.notify()


class Review(Recorder):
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
        super().__init__(screening, labels, reviewer)
        self._given = screening.settings
        self._queue = Queue(self.reviewer, self._shared.notify, learn=learn)

    def __repr__(self) -> str:
        done = self.progress()
        summary = (
            f"<Review: {done.decided:,} of {done.decisions:,} decisions made, {done.outliers:,} "
            f"true outliers, {done.corrected:,} corrected; verdicts in {self.path.name}>"
        )
        return "\n".join([summary, *self.notes])

    def close(self) -> None:
        """Stop background work and drop the observers. Verdicts can still be read and made."""
        self._shared.observers.clear()
        self._queue.release()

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
        return frames.agreement_frame(self._current()[1])

    @property
    def confirmed(self) -> list[int]:
        """The rows with an undisputed, current verdict of "outlier", and no correction since."""
        screening, snapshot = self._current()
        return rows_of(screening, snapshot.having(State.OUTLIER))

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
        return frames.verdict_records(self._held()[1], item, self.reviewer)

    def fingerprints(self, items: Ints) -> list[str]:
        """A text for each item by which it is found again, as in the audit table."""
        return self._identified()[2].fingerprints(items).to_list()

    def items_with_fingerprints(self, texts: list[str]) -> list[int]:
        """The item that has each fingerprint, or -1."""
        return list(self._identified()[2].items_with_fingerprints(pl.Series(texts)).tolist())

    def progress(self) -> Progress:
        return measure_progress(*self._held(), self.reviewer)

    def _current(self) -> tuple[Screening, Snapshot]:
        self.refresh()
        return self._held()

    def _identified(self) -> tuple[Screening, Snapshot, Identity]:
        with self._shared.changing():
            return *self._held(), self._journal.replay.identity

    def _frame(self, marks: Callable[[Snapshot], Marks]) -> pl.DataFrame:
        screening, snapshot, identity = self._identified()
        return frames.verdict_frame(screening, snapshot, marks(snapshot), identity)

    # The queue

    def _skips_others(self) -> bool:
        return not self.second_opinion

    def queue(self, k: int = 10) -> list[int]:
        """The next `k` unreviewed rows, flagged or not. One member stands for each pattern."""
        screening, snapshot = self._current()
        return rows_of(screening, self._queue.exact(screening, snapshot, count(k)))

    def upcoming(self, k: int) -> list[int]:
        """The next `k` items at once, in an order that may lack the latest verdicts' lesson.

        The observers are called when a newer order is ready.
        """
        return list(self._queue.latest(*self._held(), k).tolist())

    @working("Finding similar items")
    def similar(self, row: int, k: int = 20) -> list[int]:
        """The row and its nearest neighbours, `k` in all, nearest first."""
        screening = self._screening
        if len(items := items_given(screening, row)) != 1:
            raise InputError(f"similar takes one row, not {len(items):,}. Call it for each.")
        return rows_of(screening, nearest_items(screening, items[0], count(k)))

    # Acting on the verdicts

    @working("Cleaning")
    def cleaned(self, how: str = "drop") -> Any:
        """A copy of the data, of the kind that came in, with the corrections made.

        "drop" removes the confirmed rows. The others repair their cells to blame: "blank" empties
        them, "clip" moves them to the fences, and "impute" puts the expected value in.
        """
        repair = self._repair(how)
        return repair.dataset.cleaned(repair.keep, repair.edits)

    @working("Cleaning")
    def save_cleaned(self, path: PathLike, how: str = "drop") -> Path:
        """Write `cleaned(how)` to a new place, with every other cell or file as it was."""
        return cleaning.save(self._repair(how), path, self.path)

    @working("Cleaning")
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
        sound = {*(self._given.accepted or ()), *rows_of(screening, snapshot.having(State.NORMAL))}
        wrong = snapshot.having(State.OUTLIER, State.CORRECTED)
        # Cutting a shift out would join its two sides, and make another.
        shifted = screening.findings_of(wrong).filter(kind=LEVEL_SHIFT)["item"].to_numpy()
        left_out = {*(self._given.exclude or ()), *rows_of(screening, np.setdiff1d(wrong, shifted))}
        accepted = sound.difference(rows_of(screening, wrong))
        return {"exclude": sorted(left_out), "accepted": sorted(accepted)}

    def rescan(self) -> Screening:
        """The screening again, fitted without the wrong rows. Accepted patterns do not flag."""
        return self._screening.with_settings(**self.rescan_settings())

    def limits(self) -> FrozenFit:
        """Freeze `rescan()`, to judge later batches by what this review has taught."""
        return self.rescan().limits()

    # Handing over

    @working("Listing the verdicts")
    def audit(self, *, fingerprints: bool = True) -> pl.DataFrame:
        """Each flagged or reviewed item with its reason and verdicts, oddest first.

        The `fingerprints`, by which a file of it is imported, take a pass over all the data.
        """
        screening, snapshot, identity = self._identified()
        return frames.audit_frame(screening, snapshot, identity if fingerprints else None)

    @working("Exporting")
    def export(self, path: PathLike) -> Path:
        """Write the audit table as .csv, .xlsx or .parquet."""
        target = self.checked_target(path)
        write_whole(target, self.export_bytes(target.suffix))
        return target

    def export_bytes(self, kind: str) -> bytes:
        audit = self.audit().with_columns(pl.col("new_value").replace("", frames.BLANK))
        return table_bytes(audit, kind)

    def checked_target(self, path: PathLike) -> Path:
        """The path, if an audit or a report may be written there."""
        return targets.checked_target(path, [self.path, *self._screening.dataset.inputs])
