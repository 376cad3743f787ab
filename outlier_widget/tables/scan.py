"""Tables that are read a batch at a time: polars LazyFrames and Parquet files."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..dataset import Edits
from ..errors import InputError
from ..support.arrays import Ints, rows_per_chunk
from ..support.files import PathLike
from ..support.progress import progress_meter
from .origins import files_of_query
from .parquet import scan_parquet, scan_parts
from .rebuild import Mask
from .size import check_size
from .table import Table

CELLS_HELD_WHOLE = 30_000_000
CELLS_PER_BATCH = 5_000_000
MAX_STREAMED_ROWS = 2_000_000_000


@dataclass(frozen=True)
class Scan:
    """A query whose rows must come in the same order each time it runs."""

    query: pl.LazyFrame
    native: Any
    path: Path | None
    height: int
    width: int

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
        return [(start, min(size, self.height - start)) for start in range(0, self.height, size)]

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

    def _cleaned_query(self, keep: Mask, edits: Edits) -> pl.LazyFrame:
        position = "row"
        while position in self.frame.columns:
            position += "_"
        row = pl.col(position)
        query = self.scan.query.with_row_index(position)
        for at, (items, values) in self._typed(edits).items():
            places = self.positions[items]
            new = row.replace_strict(places, values, default=None, return_dtype=values.dtype)
            either = pl.when(row.is_in(places.tolist())).then(new).otherwise(pl.nth(at + 1))
            query = query.with_columns(either.alias(self.frame.columns[at]))
        return query.filter(~row.is_in(self.positions[~keep].tolist())).drop(position)


def should_stream(data: Any, executor: Any) -> Scan | None:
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
    return scan if wanted and height else None


def _scan_of(data: Any) -> pl.LazyFrame | None:
    """The query over a Parquet file, a folder of them or a list of them."""
    if isinstance(data, Path):
        return scan_parquet(data)
    if not isinstance(data, list | tuple) or not data or not all(map(_is_parquet, data)):
        return None
    return scan_parts(_absolute(data))


def _absolute(paths: Iterable[PathLike]) -> list[Path]:
    return [Path(path).expanduser().absolute() for path in paths]


def _is_parquet(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and Path(path).suffix.lower() in (".parquet", ".pq")


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot read {path or 'the table'}: {cause}") from error
