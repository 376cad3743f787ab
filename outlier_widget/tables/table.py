"""A table from any source, with its columns in polars and a way back to what came in."""

import os
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..dataset import Edits, NewCells
from ..errors import InputError
from ..identity import Identity
from ..support.arrays import Bools
from ..support.files import PathLike, new_place
from ..support.progress import steps, working
from .files.options import Options
from .files.origins import SourceFile, files_of_query, note_output, recall
from .files.parquet import parquet_style
from .files.reading import read_file
from .files.writing import ARROW_SUFFIXES, SEPARATORS, format_suffix, guarded, write_query
from .frames import from_pandas_column, is_from, nested_columns, pandas_columns, snapshot
from .identity import TableIdentity
from .kinds.counters import as_dates
from .names import listed, name_of, no_such_column, unnamed, unpatterned
from .rebuild import EditsByPosition, rebuild
from .values.corrections import as_type_of, checked_value
from .values.dates import holds_clock_times, parse_clock, parse_dates
from .values.numbers import column_mark, holds_numbers, parse_numbers
from .values.spelling import plain_text, spelt_like

# Excel's day zero, on which it also puts a time of day that has no date.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has every input column, in order; `native` is a snapshot of what came in."""

    frame: pl.DataFrame
    native: Any
    path: Path | None = None
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    origin: SourceFile | None = None

    kind: ClassVar[str] = "table"
    noun: ClassVar[str] = "row"
    column_noun: ClassVar[str] = "column"
    repairs: ClassVar[tuple[str, ...]] = ("drop", "blank", "clip", "impute")
    classes: ClassVar[None] = None

    @property
    def editable(self) -> list[str]:
        return self.frame.columns

    @property
    def suffix(self) -> str:
        if self.path is None:
            flat = not any(dtype.is_nested() for dtype in self.frame.dtypes)
            return ".csv" if flat else ".parquet"
        if self.origin:
            kinds = (format_suffix(self.path) or ".csv", ".xlsx")
            return next((kind for kind in kinds if self.origin.writes(Path(f"a{kind}"))), ".xlsx")
        return self.path.suffix if self.path.suffix in ARROW_SUFFIXES else ".parquet"

    def identity(
        self, ids: pl.Series | None, measured: Sequence[str], earlier: Identity | None = None
    ) -> Identity:
        return TableIdentity(self.frame, self.index, self.path, ids, measured).after(earlier)

    def take(self, items: ArrayLike) -> Any:
        keep = np.zeros(len(self), dtype=np.bool_)
        keep[np.asarray(items, dtype=np.int64)] = True
        return rebuild(self.native, self.frame.columns, keep, {})

    def checked_value(self, column: str, value: object) -> Any:
        return checked_value(self._column(column), value)

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        mask = np.asarray(keep, dtype=np.bool_)
        cleaned = rebuild(self.native, self.frame.columns, mask, self._typed(edits))
        return self.origin.table.retyped(cleaned) if self.origin and self.path else cleaned

    @working("Saving the table")
    def save(self, path: PathLike, keep: ArrayLike, edits: Edits) -> Path:
        target = new_place(path, self.inputs)
        mask = np.asarray(keep, dtype=np.bool_)
        origin = self.origin
        if origin and origin.writes(target) and origin.table.frame.equals(self.frame):
            origin.write(target, mask, self._typed(edits))
        else:
            suffix, table = format_suffix(target), self
            if suffix in SEPARATORS:
                edits = self._guarded(edits)
            elif suffix != ".xlsx" and (nested := nested_columns(self.native)):
                untouched = (cells for cells in nested if cells.name not in edits)
                table = replace(self, frame=self.frame.with_columns(untouched))
            write_query(table._cleaned_query(mask, edits), target, parquet_style(self.inputs))
        note_output(target)
        return target

    def _guarded(self, edits: Edits) -> Edits:
        texts = {
            name: NewCells(items, guarded(values, cells.cast(pl.String)))
            for name, (items, values) in edits.items()
            if (cells := self._column(name)).dtype in (pl.String, pl.Categorical)
            and values.dtype == pl.String
        }
        return {**edits, **texts}

    def _cleaned_query(self, keep: Bools, edits: Edits) -> pl.LazyFrame:
        """What `cleaned` gives, in polars, with a pandas index that says something in front."""
        start = self.native if isinstance(self.native, pl.DataFrame) else self.frame
        frame: pl.DataFrame = rebuild(start, start.columns, keep, self._typed(edits))
        index = pl.DataFrame() if self.index is None else self.index.filter(keep)
        return pl.DataFrame([*(cells for cells in index if cells.name not in frame), *frame]).lazy()

    @cached_property
    def index(self) -> pl.DataFrame | None:
        """The levels of a pandas index, unless it only numbers the rows."""
        if not is_from(self.native, "pandas", "DataFrame", "Series"):
            return None
        index = self.native.index
        if index.names == [None] and index.dtype.kind in "iu":
            return None
        unlabelled = "index" if index.nlevels == 1 else "level_{}"
        levels = ((label, index.get_level_values(at)) for at, label in enumerate(index.names))
        return pl.DataFrame(pandas_columns(levels, unlabelled.format))

    def _column(self, name: str) -> pl.Series:
        if name not in self.frame.columns:
            raise no_such_column(name, "the column to correct", self.frame.columns)
        return self.frame.get_column(name)

    def _typed(self, edits: Edits) -> EditsByPosition:
        """The edits by column position, each in its column's type and spelling."""
        typed = {}
        for name, (items, values) in steps(edits.items(), "Changing the cells"):
            cells, rows = self._column(name), np.asarray(items, dtype=np.int64)
            if not len(rows):
                continue
            at = self.frame.get_column_index(name)
            if isinstance(self.native, pl.DataFrame):
                cells = self.native.to_series(at)
            new = as_type_of(cells, values, rows)
            if cells.dtype == pl.String:
                mark = self.origin.table.decimal if self.origin else None
                new = spelt_like(new, unpatterned(cells), mark)
            typed[at] = rows, new
        return typed

    def __len__(self) -> int:
        return self.frame.height

    def _index_levels(self) -> dict[str, int]:
        if not is_from(self.native, "pandas", "DataFrame", "Series"):
            return {}
        labels = enumerate(self.native.index.names)
        return {"index" if label is None else name_of(label): level for level, label in labels}

    def require(self, name: Hashable, role: str) -> pl.Series:
        """The column or pandas index level that the option `role` names.

        A whole number that is no column's label is the position of an unnamed column.
        """
        text = name_of(name)
        candidates = [text, unnamed(int(name))] if isinstance(name, int | np.integer) else [text]
        for candidate in candidates:
            with suppress(pl.exceptions.ColumnNotFoundError):
                return self.frame.get_column(candidate)
        levels = self._index_levels()
        if text in levels:
            return from_pandas_column(text, self.native.index.get_level_values(levels[text]))
        raise no_such_column(text, role, [*self.frame.columns, *levels.keys() - {"index"}])

    def ids(self, name: Hashable, first_row: int = 0) -> pl.Series:
        """The column as text. Every row must have an id, and one of its own."""
        column = unpatterned(self.require(name, "id"))
        if column.dtype.is_nested() or column.dtype == pl.Object:
            raise InputError(f"Column {column.name!r} cannot be the id: use text or numbers.")
        ids = _as_text(column)
        empty = (ids.str.strip_chars() == "").fill_null(True)
        if empty.any():
            raise InputError(
                f"The id column {ids.name!r} is empty (null) in rows "
                f"{listed((empty.arg_true() + first_row).to_list())}. Fill them, or leave out id=."
            )
        if ids.n_unique() < len(ids):
            repeated = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
            raise InputError(
                f"The id column {ids.name!r} has repeated values: {listed(repeated.to_list())}. "
                "Choose a column that differs in every row, or leave out id=."
            )
        return ids

    def times(self, name: Any) -> pl.Series:
        """A column, or a date column plus a time-of-day column, as Datetime, Date or numbers."""
        names = name if isinstance(name, list | tuple) else [name]
        if isinstance(name, tuple) and name_of(name) in self.frame.columns:
            names = [name]
        if len(names) not in (1, 2):
            raise InputError("time takes one column, or a date column and a time-of-day column.")
        first = _as_times(unpatterned(self.require(names[0], "time")))
        if len(names) == 1:
            return first
        if not first.dtype.is_temporal():
            raise InputError(f"Column {first.name!r} holds no dates. Name the date column first.")
        days = first.cast(pl.Date).cast(pl.Datetime("us"))
        return days + _time_of_day(unpatterned(self.require(names[1], "time")))


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
        # 7.0 and 7 are one id, whichever way a library stored it.
        if ((column == column.floor()) & (column.abs() < 2**63)).all():
            column = column.cast(pl.Int64)
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    return plain_text(column) if column.dtype == pl.Datetime else column.cast(pl.String)


def _time_of_day(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Datetime:
        column = column.dt.time()
    if column.dtype in (pl.Time, pl.Duration):
        return column.cast(pl.Duration("us"))
    return parse_clock(column.cast(pl.String))


def _as_times(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Categorical | pl.Enum):
        column = column.cast(pl.String)
    if column.dtype in (pl.Date, pl.Datetime):
        return column
    if column.dtype.is_numeric():
        return as_dates(column.cast(pl.Float64) if column.dtype.is_decimal() else column)
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    if column.dtype == pl.Time or (column.dtype == pl.String and holds_clock_times(column)):
        clock = _time_of_day(column).to_frame()
        return clock.select(pl.first() + _SPREADSHEET_EPOCH).to_series()
    if column.dtype != pl.String:
        raise InputError(f"Column {column.name!r} cannot be the time: use dates or numbers.")
    if holds_numbers(column):
        return as_dates(parse_numbers(column, column_mark(column, None))[0])
    return parse_dates(column)


def load_table(data: Any, *, as_text: Collection[str] = (), **reading: Any) -> Table:
    """A path, frame, series, array, list or dict as a `Table`.

    `as_text` names columns of a file to keep as typed, such as ids like 007.
    `reading` takes the other options of `read_table`, and `labels` for columns that name groups.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        contents, origin, notes = read_file(path, Options(as_text=as_text, **reading))
        path = path.absolute()
        return Table(contents.frame, contents.typed, path, tuple(notes), (path,), origin)
    native, frame = snapshot(data)
    inputs, origin = recall(data, frame.columns)
    if isinstance(data, pl.LazyFrame):
        inputs = files_of_query(data)
    return Table(frame, native, inputs=inputs, origin=origin)
