"""Which columns can be screened, their values, and why the others cannot."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from .counters import Floats, label_note
from .dates import holds_dates
from .names import name_of, unpatterned
from .numbers import PROBE_CELLS, column_mark, holds_numbers, is_padded, parse_numbers, probe
from .table import Table


@dataclass(frozen=True, eq=False)
class Column:
    """One input column.

    `values` is read-only, with NaN for missing, or None if the column is not numeric.
    `note` says why it is set aside, and is None if it can be screened.
    `text_rows` are the cells of a numeric column that held text.
    """

    name: str
    values: Floats | None
    note: str | None
    text_rows: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))


def _floats(cells: pl.Series) -> Floats:
    # Filling the nulls first is several times faster than leaving them to to_numpy.
    values = np.ascontiguousarray(cells.cast(pl.Float64).fill_null(np.nan).to_numpy())
    values.flags.writeable = False
    return values


def _kind_note(cells: pl.Series) -> str:
    if cells.null_count() == len(cells):
        return "empty"
    if cells.dtype == pl.Boolean:
        return "boolean (true or false)"
    if cells.dtype.is_temporal() or (cells.dtype == pl.String and holds_dates(cells)):
        return "dates or times"
    if cells.dtype == pl.String:
        truths = probe(cells).str.to_lowercase().is_in(["true", "false"]).all()
        return "boolean (true or false)" if truths else "text"
    if isinstance(cells.dtype, pl.Categorical | pl.Enum):
        return "categories"
    return f"not numbers ({cells.dtype.base_type()})"


def _value_note(name: str, values: Floats, *, chosen: bool, padded: bool) -> str | None:
    sample = values[:: max(1, len(values) // PROBE_CELLS)]
    sample = sample[np.isfinite(sample)]
    if not len(sample) or sample.min() == sample.max() or _is_binary(sample):
        sample = values[~np.isnan(values)]
        if not len(sample):
            return "empty"
        if np.isinf(sample).any():
            return None
        if sample.min() == sample.max():
            return "constant"
        if _is_binary(sample):
            return "only 0 and 1"
    return None if chosen else label_note(name, values, sample, padded=padded)


def _is_binary(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _column(cells: pl.Series, note: str | None, *, chosen: bool) -> Column:
    name, cells = cells.name, unpatterned(cells)
    if chosen and isinstance(cells.dtype, pl.Categorical | pl.Enum):
        cells = cells.cast(pl.String)
    if cells.dtype.is_numeric():
        values = _floats(cells)
        return Column(name, values, note or _value_note(name, values, chosen=chosen, padded=False))
    if cells.dtype != pl.String or not holds_numbers(cells):
        return Column(name, None, note or _kind_note(cells))
    try:
        numbers, text_rows = parse_numbers(cells, column_mark(cells, None))
    except InputError as ambiguity:
        return Column(name, None, note or str(ambiguity))
    values = _floats(numbers)
    note = note or _value_note(name, values, chosen=chosen, padded=is_padded(cells))
    return Column(name, values, note, text_rows.to_numpy().astype(np.intp))


def numeric_columns(
    table: Table,
    columns: Iterable[Hashable] | None = None,
    reserved: Mapping[str, str] | None = None,
) -> list[Column]:
    """A `Column` for each of the table's columns, in order.

    `columns` chooses the ones to screen, and overrules the guess that one is an id or a counter.
    `reserved` gives the note of each column that has another job, such as the id.
    """
    notes = {name_of(name): note for name, note in (reserved or {}).items()}
    chosen: set[str] = set()
    if columns is not None:
        names = [columns] if isinstance(columns, str) else columns
        chosen = {table.require(name, "columns").name for name in names}
    result = []
    for cells in table.frame:
        unchosen = columns is not None and cells.name not in chosen
        note = notes.get(cells.name, "not chosen" if unchosen else None)
        result.append(_column(cells, note, chosen=cells.name in chosen))
    return result
