"""A review: verdicts, and the queue, cleaned data and exports that follow from them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ..errors import InputError
from ..support.files import PathLike
from ..tables import Table
from ..tables.scan import HeldRows
from ..tables.writing import table_bytes
from .desk import Desk
from .export import write_table
from .frames import audit_frame
from .neighbours import nearest_items
from .queue import Queue
from .repairs import new_cells, plan_repair, preview_frame
from .unheld import cleaned_throughout

if TYPE_CHECKING:
    from ..screening import Screening


class Review(Desk):
    """Verdicts on a screening's items, kept in a file, and a queue that learns from them.

    `labels` is the verdict file; by default one in the working folder that the same data finds
    again. `reviewer` defaults to the login name. Every method is safe to call from any thread.
    """

    def __init__(
        self,
        screening: "Screening",
        labels: PathLike | None = None,
        reviewer: str | None = None,
        *,
        learn: bool = True,
    ) -> None:
        super().__init__(screening, labels, reviewer)
        self._learn = learn
        self._queue = Queue(on_new_order=self._notify)

    def __repr__(self) -> str:
        done = self.progress()
        return (
            f"<Review: {done.reviewed:,} reviewed, {done.outliers:,} true outliers, "
            f"{done.flagged_left:,} flagged left; verdicts in {self.path.name}>"
        )

    @property
    def learn(self) -> bool:
        """Whether verdicts reorder the queue. If not, it keeps the screening's order."""
        return self._learn

    @learn.setter
    def learn(self, on: bool) -> None:
        self._learn = bool(on)
        self._notify()

    def close(self) -> None:
        """Stop background work and drop the observers. Verdicts can still be read and made."""
        self._observers.clear()
        self._queue.release()

    # The queue

    def queue(self, k: int = 10) -> list[int]:
        """The next `k` unreviewed rows, flagged or not."""
        screening, standing = self._current()
        items = self._queue.exact(screening, standing, k, learn=self._learn)
        return list(screening.rows_of(items).tolist())

    def upcoming(self, k: int) -> list[int]:
        """The next `k` items at once, in an order that may lack the latest verdicts' lesson.

        The observers are called when a newer order is ready.
        """
        screening, standing = self._snapshot()
        return list(self._queue.latest(screening, standing, k, learn=self._learn).tolist())

    def similar(self, row: int, k: int = 20) -> list[int]:
        """The row and its nearest neighbours, `k` in all, nearest first."""
        screening = self._screening
        (item,) = self._items_of(row)
        return list(screening.rows_of(nearest_items(screening, item, k)).tolist())

    # Acting on the verdicts

    def cleaned(self, how: str = "drop") -> Any:
        """A copy of the data, of the kind that came in, without the confirmed outliers.

        "drop" removes their rows, "blank" empties their bad cells, and "clip" moves those cells
        to the fences. A cell with a verdict of "outlier" is blanked or clipped by itself.
        """
        screening, standing = self._current()
        source = screening.dataset
        if how != "drop" and not isinstance(source, Table):
            raise InputError("Images can only be dropped: call cleaned() with no argument.")
        repair = plan_repair(screening, standing, how)
        with self._lock:
            events, unplaced = list(self._book.log.events.values()), self._book.ledger.unplaced()
        if isinstance(source, HeldRows) and unplaced:
            return cleaned_throughout(screening, source, repair, events, how)
        return source.cleaned(repair.keep, new_cells(repair.edits))

    def preview(self, how: str = "drop") -> pl.DataFrame:
        """What `cleaned(how)` does to each screened column's mean and standard deviation."""
        screening, standing = self._current()
        return preview_frame(screening, plan_repair(screening, standing, how))

    def rescan(self) -> "Screening":
        """The screening again, with the confirmed outliers left out of the fences and fits."""
        return self._screening.with_settings(exclude=self.confirmed)

    # Handing over

    def audit(self) -> pl.DataFrame:
        """Each flagged or reviewed item with its reason and verdicts, oddest first."""
        return audit_frame(*self._current())

    def export(self, path: PathLike) -> Path:
        """Write the audit table as .csv, .xlsx or .parquet."""
        return write_table(self.audit(), path, protect=self._protected())

    def export_bytes(self, kind: str) -> bytes:
        return table_bytes(self.audit(), kind)

    def _protected(self) -> list[Path | None]:
        return [self.path, self._screening.dataset.path]
