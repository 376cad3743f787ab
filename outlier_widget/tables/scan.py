"""Tables that are read a batch at a time: polars LazyFrames and Parquet files."""

import os
import re
import zlib
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..dataset import Edits
from ..errors import InputError
from ..support.arrays import Bools, Ints, rows_per_chunk, slices
from ..support.files import PathLike
from ..support.progress import progress_meter
from .files.origins import files_of_query
from .files.parquet import scan_parquet, scan_parts
from .files.writing import PARQUET_SUFFIXES
from .names import name_of
from .size import check_size
from .table import Table

CELLS_HELD_WHOLE = 30_000_000
CELLS_PER_BATCH = 5_000_000
MAX_STREAMED_ROWS = 2_000_000_000
_SHOWN_IDS = 100  # repeated hashes to look up; a few may be mere collisions
_REPEATED_RUNS = 2  # threads can finish in the same order once by chance
# The steps of a query's plan for which polars promises no order.
_MAY_REORDER = re.compile(r"UNIQUE|AGGREGATE|JOIN|SORT|UNION|PYTHON|\.(?:unique|sample|shuffle)")


@dataclass(frozen=True)
class Scan:
    """A query whose rows come in the same order each time it runs. `id` names each row."""

    query: pl.LazyFrame
    native: Any
    path: Path | None
    height: int
    width: int
    id: str | None = None

    @property
    def inputs(self) -> tuple[Path, ...]:
        if isinstance(self.native, pl.LazyFrame):
            return files_of_query(self.native)
        return (self.path,) if self.path else tuple(_absolute(self.native))

    @property
    def fits_in_memory(self) -> bool:
        return self.height * self.width <= CELLS_HELD_WHOLE

    def spans(self, screened: int) -> list[tuple[int, int]]:
        """Each batch's first row and length. Whole chunks keep the arithmetic that of one pass."""
        chunk = rows_per_chunk(screened)
        size = max(1, CELLS_PER_BATCH // (self.width * chunk)) * chunk
        return [(part.start, part.stop - part.start) for part in slices(self.height, 1, size)]

    def batches(self, screened: int, title: str) -> Iterator[tuple[int, pl.DataFrame]]:
        """Each batch with the position of its first row."""
        spans, start = self.spans(screened), 0
        with reading(self.path), progress_meter(True, self.height, title, "rows") as advance:
            # A stream reads far ahead, so files, which can be entered anywhere, are sliced.
            frames = (
                self.query.collect_batches(chunk_size=spans[0][1])
                if isinstance(self.native, pl.LazyFrame)
                else (self.query.slice(*span).collect() for span in spans)
            )
            for batch in frames:
                yield start, batch
                start += batch.height
                advance(batch.height)

    def gather(self, rows: Ints, title: str) -> pl.DataFrame:
        """The rows at these ascending positions."""
        parts = []
        for start, batch in self.batches(self.width, title):
            first, last = rows.searchsorted([start, start + batch.height])
            parts.append(batch[rows[first:last] - start])
        return pl.concat(parts, rechunk=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldRows(Table):
    """Some rows of a scan, at `positions`. `cleaned` and `save` answer for all of its rows."""

    scan: Scan
    positions: Ints

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", self.scan.inputs)

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        query = self._cleaned_query(np.asarray(keep, dtype=np.bool_), edits)
        lazy = isinstance(self.scan.native, pl.LazyFrame) or not self.scan.fits_in_memory
        return query if lazy else query.collect()

    def _cleaned_query(self, keep: Bools, edits: Edits) -> pl.LazyFrame:
        position = "row"
        while position in self.frame.columns:
            position += "_"
        # The result runs later, when the rows may have moved; their ids go with them.
        row, keys = pl.col(position), pl.Series(self.positions)
        if self.scan.id is not None:
            row = pl.nth(self.frame.get_column_index(self.scan.id) + 1)
            keys = self.frame[self.scan.id]
        query = self.scan.query.with_row_index(position)
        columns = []
        for at, (items, values) in self._typed(edits).items():
            ruled = keys.gather(items)
            new = row.replace_strict(ruled, values, default=None, return_dtype=values.dtype)
            either = pl.when(row.is_in(ruled.implode())).then(new).otherwise(pl.nth(at + 1))
            columns.append(either.alias(self.frame.columns[at]))
        query = query.filter(~row.is_in(keys.filter(~keep).implode()))
        return query.with_columns(columns).drop(position)


def should_stream(data: Any, executor: Any, id: Hashable | None = None) -> Scan | None:
    """The scan of `data`, if it is too large to hold or the user wants the work spread out."""
    path = Path(data).expanduser().absolute() if isinstance(data, str | os.PathLike) else None
    with reading(path):
        query = data if isinstance(data, pl.LazyFrame) else _scan_of(path or data)
        if query is None:
            if executor is not None:
                raise InputError("executor= scores Parquet files or a polars LazyFrame. Pass one.")
            return None
        width = query.collect_schema().len()
        check_size(0, width)
        height = query.select(pl.len()).collect().item()
    if height > MAX_STREAMED_ROWS:
        raise InputError(
            f"The table has {height:,} rows; the limit is {MAX_STREAMED_ROWS:,}. "
            "Fit limits on a part of it and apply them to each part."
        )
    scan = Scan(query, data, path, height, width)
    wanted = executor is not None or not scan.fits_in_memory or isinstance(data, list | tuple)
    if not wanted or not height:
        return None
    with reading(path):
        if id is not None and name_of(id) in query.collect_schema():
            scan = replace(scan, id=name_of(id))
            _check_ids(scan, name_of(id))
        return _in_stable_order(scan)


def _check_ids(scan: Scan, name: str) -> None:
    """Ids must differ across all batches. Their hashes take eight bytes a row."""
    ids = scan.query.select(pl.nth(scan.query.collect_schema().names().index(name)))
    hashes, start = np.empty(scan.height, np.uint64), 0
    for batch in ids.collect_batches():
        Table(batch, batch).ids(name, first_row=start)
        hashes[start : start + batch.height] = batch.to_series().hash().to_numpy()
        start += batch.height
    hashes.sort()
    if len(twice := hashes[1:][hashes[1:] == hashes[:-1]]):
        suspects = ids.filter(pl.first().hash().is_in(pl.Series(twice[:_SHOWN_IDS]).implode()))
        frame = suspects.collect()
        Table(frame, frame).ids(name)


def _in_stable_order(scan: Scan) -> Scan:
    """The scan, sorted by its id if its rows come in another order each time."""
    if not _MAY_REORDER.search(scan.query.explain(optimized=False)) or _repeats_itself(scan.query):
        return scan
    if scan.id is None:
        raise InputError(
            "The query gives its rows in another order each time it runs, so a verdict could reach "
            "the wrong row. Name the rows with id=, sort the query by a column that differs in "
            "every row, or pass maintain_order to its unique, group_by or join."
        )
    by_id = scan.query.sort(pl.nth(scan.query.collect_schema().names().index(scan.id)))
    if not _repeats_itself(by_id):
        raise InputError(
            'The query gives other rows each time it runs. Pass keep="first" to its unique or a '
            "seed to its sample, or write it out with sink_parquet and screen that file."
        )
    return replace(scan, query=by_id)


def _repeats_itself(query: pl.LazyFrame) -> bool:
    """Whether the query gives the same rows in the same order, run after run."""
    # Sums differ in their last bits with the order in which threads add them.
    rounded = query.with_columns(pl.selectors.float().cast(pl.Float32))
    rounded = rounded.drop(pl.selectors.object())

    def checksum() -> int:
        total = 0
        for batch in rounded.collect_batches():
            total = zlib.crc32(batch.hash_rows().to_numpy().tobytes(), total)
        return total

    first = checksum()
    return all(checksum() == first for _ in range(_REPEATED_RUNS))


def _scan_of(data: Any) -> pl.LazyFrame | None:
    """The query over a Parquet file, a folder of them or a list of them."""
    if isinstance(data, Path):
        return scan_parquet(data)
    if not isinstance(data, list | tuple) or not data or not all(map(_names_parquet, data)):
        return None
    return scan_parts(_absolute(data))


def _absolute(paths: Iterable[PathLike]) -> list[Path]:
    return [Path(path).expanduser().absolute() for path in paths]


def _names_parquet(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and Path(path).suffix.lower() in PARQUET_SUFFIXES


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path or 'the table'}: {cause}") from error
