"""The files that `screen` writes."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ..errors import InputError
from ..review.handover.targets import checked_target
from ..support.arrays import slices
from ..support.files import drafted, new_place
from ..support.progress import steps
from ..tables.files.writing import EXCEL_ROWS, table_bytes
from .job import Job

if TYPE_CHECKING:
    from ..screening import Screening

_SUFFIXES = {
    "--flags": (".csv", ".parquet", ".xlsx"),
    "--save-limits": (".json",),
    "--report": (".html", ".htm"),
}
_CSV_ROWS = 200_000


def check_targets(job: Job, targets: dict[str, Path | None]) -> None:
    """Refuse, before any long work, an output that could not or must not be written."""
    source = Path(job.source)
    for option, path in targets.items():
        if path is None:
            continue
        target = checked_target(path, [source, *job.files, job.limits, job.labels])
        suffix, folder = target.suffix.lower(), target.absolute().parent
        if suffix not in _SUFFIXES[option]:
            raise InputError(
                f"{option} takes a name that ends in {' or '.join(_SUFFIXES[option])}."
            )
        if job.would_take_in(target):
            raise InputError(f"{target} would become part of the input. Write it elsewhere.")
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {target}: its folder is missing or read-only.")


def check_cleaned_target(job: Job, path: Path | None) -> None:
    """Cleaned data bears no mark of ours, so it replaces nothing."""
    if path is None:
        return
    target = new_place(path, [Path(job.source)])
    if any(target.iterdir()) if target.is_dir() else target.exists():
        raise InputError(f"{target} exists already. Give --save-cleaned a new name, or remove it.")


def _write_csv(batches: Iterator[pl.DataFrame], draft: Path) -> None:
    with draft.open("wb") as file:
        for batch in batches:
            for part in steps(slices(max(batch.height, 1), 1, _CSV_ROWS), "Writing the flags"):
                content = table_bytes(batch[part], "csv")
                file.write(content.partition(b"\n")[2] if file.tell() else content)


def _write_parquet(batches: Iterator[pl.DataFrame], draft: Path) -> None:
    next(batches).write_parquet(draft)
    # Beside the target, since the system's temporary folder may be held in memory. Nothing is
    # moved out of it: on Windows that file would stay private.
    with tempfile.TemporaryDirectory(prefix=".flags-", dir=draft.parent) as folder:
        parts: list[Path] = []
        for batch in batches:
            parts.append(Path(folder, f"part-{len(parts)}"))
            batch.write_parquet(parts[-1])
        if parts:
            first = draft.replace(Path(folder, "first"))
            pl.scan_parquet([first, *parts], glob=False, low_memory=True).sink_parquet(draft)


def _write_excel(batches: Iterator[pl.DataFrame], draft: Path) -> None:
    held = []
    for batch in batches:
        held.append(batch)
        if sum(part.height for part in held) > EXCEL_ROWS:
            raise InputError(
                "The rows do not fit in an Excel sheet. Write .csv or .parquet, or add "
                "--only-flagged."
            )
    draft.write_bytes(table_bytes(pl.concat(held), "xlsx"))


_WRITERS = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_excel}


def write_flags(screening: "Screening", target: Path, *, only_flagged: bool) -> None:
    """Write `rows` a batch at a time. The target is replaced only once all is written."""
    batches = (rows.filter("flagged") if only_flagged else rows for rows in screening.row_batches())
    with drafted(target) as draft:
        _WRITERS[target.suffix.lower()](batches, draft)
