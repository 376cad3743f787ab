"""Which columns can be screened, their values, and why the others cannot."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from ..support.arrays import Floats
from .kinds.categories import repeats_enough
from .kinds.counters import label_note
from .names import name_of, unpatterned
from .table import Table
from .values.dates import holds_dates
from .values.durations import holds_durations, parse_durations
from .values.numbers import (
    MISSING_WORDS,
    PROBE_CELLS,
    column_mark,
    holds_numbers,
    is_padded,
    parse_numbers,
    probe,
)

Kind = Literal["number", "duration", "category", "date"]

BOOLEAN, BINARY, CATEGORIES = "boolean (true or false)", "only 0 and 1", "categories"
DATES, INDEX, IGNORED = "dates or times", "the frame's index", "ignored"
NOT_CHOSEN = "not chosen"
_NO_ROWS = pl.Series(dtype=pl.UInt32)


@dataclass(frozen=True, eq=False)
class Column:
    """One input column.

    `values` is read-only, with NaN for missing, or None if the column is not numeric. A duration
    is in seconds. `note` says why it is not a measurement, and is None if it is one.
    `kind` is what it is screened as, and None if it is set aside.
    `text_rows` are the cells of a numeric column that held text.
    """

    name: str
    values: Floats | None
    note: str | None
    kind: Kind | None = None
    text_rows: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def could_be_screened(self) -> bool:
        """Whether it is, or was left out only by the user or by a guess that they can overrule."""
        varied = self.values is not None and self.note not in ("constant", "empty")
        return varied or self.kind is not None or self.note in (IGNORED, NOT_CHOSEN)


def _floats(cells: pl.Series) -> Floats:
    # Filling the nulls first is several times faster than leaving them to to_numpy. Each call to
    # polars costs more than a short column does, so none is made that can be spared.
    if cells.dtype not in (pl.Float64, pl.Float32, pl.Int64, pl.Int32) or cells.has_nulls():
        cells = cells.cast(pl.Float64).fill_null(np.nan)
    values = np.ascontiguousarray(cells.to_numpy(), dtype=np.float64)
    values.flags.writeable = False
    return values


def _only_words(cells: pl.Series) -> set[str]:
    """The words of a sample if no digit is among them, which rules out numbers and times."""
    if cells.dtype != pl.String:
        return set()
    found = set(probe(cells).to_list())
    words = {word.strip().lower() for word in found}
    wordy = words - MISSING_WORDS and not re.search(r"\d|\binf|∞", " ".join(words))
    return found if wordy else set()


def _kind_of(cells: pl.Series, words: set[str]) -> tuple[str, Kind | None]:
    """The note and kind of a column that holds no numbers."""
    if cells.null_count() == len(cells):
        return "empty", None
    if cells.dtype.is_temporal() or (cells.dtype == pl.String and not words and holds_dates(cells)):
        return DATES, "date"
    if cells.dtype not in (pl.String, pl.Boolean, pl.Categorical, pl.Enum):
        return f"not numbers ({cells.dtype.base_type()})", None
    sample = {word.lower() for word in words or probe(cells).cast(pl.String).to_list()}
    if len(sample) == 1 and cells.drop_nulls().n_unique() == 1:
        return "constant", None
    if sample <= {"true", "false"}:
        return BOOLEAN, "category"
    return (CATEGORIES, "category") if repeats_enough(cells) else ("text", None)


def _value_note(name: str, values: Floats, *, chosen: bool, padded: bool) -> str | None:
    sample = values[:: max(1, len(values) // PROBE_CELLS)]
    sample = sample[np.isfinite(sample)]
    constant = not len(sample) or (sample[0] == sample[-1] and sample.min() == sample.max())
    if constant or _is_binary(sample):
        sample = values[~np.isnan(values)]
        if not len(sample):
            return "empty"
        if np.isinf(sample).any():
            return None
        if sample.min() == sample.max():
            return "constant"
        if _is_binary(sample):
            return BINARY
    return None if chosen else label_note(name, values, sample, padded=padded)


def _is_binary(values: Floats) -> bool:
    return values[0] in (0, 1) and bool(((values == 0) | (values == 1)).all())


def _column(cells: pl.Series, note: str | None, *, chosen: bool) -> Column:
    name, cells = cells.name, unpatterned(cells)
    if not chosen and re.fullmatch(r"__index_level_[0-9]+__", name):
        note = note or INDEX
    if chosen and cells.dtype in (pl.Categorical, pl.Enum):
        cells = cells.cast(pl.String)
    kind: Kind | None = "number"
    text_rows, padded, words = _NO_ROWS, False, _only_words(cells)
    if cells.dtype.is_numeric():
        numbers = cells
    elif not words and holds_durations(cells):
        (numbers, text_rows), kind = parse_durations(cells), "duration"
    elif cells.dtype == pl.String and not words and holds_numbers(cells):
        try:
            numbers, text_rows = parse_numbers(cells, column_mark(cells, None))
        except InputError as ambiguity:
            return Column(name, None, note or str(ambiguity))
        padded = is_padded(cells)
    else:
        return Column(name, None, note) if note else Column(name, None, *_kind_of(cells, words))
    values = _floats(numbers)
    own = note or _value_note(name, values, chosen=chosen or kind == "duration", padded=padded)
    if own:
        kind = "category" if own == BINARY else None
    rows = text_rows.to_numpy() if len(text_rows) else ()
    return Column(name, values, own, kind, np.array(rows, dtype=np.intp))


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
        note = notes.get(cells.name, NOT_CHOSEN if unchosen else None)
        result.append(_column(cells, note, chosen=cells.name in chosen))
    return result
