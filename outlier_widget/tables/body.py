"""From a file's cells to typed columns, without the blank rows and the totals below them."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from ..errors import InputError
from .dates import DateOrder, holds_clock_times, holds_dates, parse_dates
from .layout import HEAD_ROWS
from .names import counted, listed, unnamed
from .numbers import (
    Mark,
    column_mark,
    decimal_mark,
    holds_numbers,
    is_missing,
    is_number,
    is_padded,
    parse_numbers,
)

_TOTAL = (
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|suma|somme|合計|合计|итого"
    r"|average|avg|mean|mittelwert|moyenne)"
)
# Alone, these may be a name or a reading's label; among other summary rows they are not.
_STATISTIC = r"median|min(?:imum)?|max(?:imum)?|count|st(?:d|dev|d\.? ?dev)"
_SUMMARY = re.compile(rf"(?:{_TOTAL}|{_STATISTIC})\.?\s*:?(?:\s*\(.*\))?", re.IGNORECASE)
_FOOTER_ROWS = 12
_EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Options:
    """What the user said about a file; None leaves it to be worked out."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    header: int | bool | None = None
    date_order: DateOrder | None = None
    as_text: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f'date_order must be "dmy" or "mdy", not {self.date_order!r}.')
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise InputError(f'separator must be one character such as ";", not {mark!r}.')
        if isinstance(self.as_text, str):
            object.__setattr__(self, "as_text", [self.as_text])


def _footer_label(frame: pl.DataFrame, row: int) -> str | None:
    """The text that shows a last row to be a total or a remark, if it is one."""
    cells = {name: cell for name, cell in frame.row(row, named=True).items() if cell is not None}
    name, word = next(iter(cells.items()))
    if not isinstance(word, str) or word[0].isdigit():
        return None
    above = frame[name].slice(max(0, row - 200), min(row, 200)).drop_nulls()
    if _SUMMARY.fullmatch(word):
        # Under a column of such words ("min", "max", "mean") it is a label like the others.
        labels = sum(bool(_SUMMARY.fullmatch(cell)) for cell in above)
        return word if word not in above and 2 * labels <= len(above) else None
    if len(cells) > 1 or name != frame.columns[0]:
        return None
    # A lone first cell is an id with no readings, unless it is wordier than any id above it.
    wordier = frame.width > 1 and (above.str.count_matches(" ") < word.count(" ")).all()
    return word if wordier or word.startswith(("# ", "```")) else None


def _without_footer(frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    labels: list[str] = []
    while len(labels) < min(frame.height - 1, _FOOTER_ROWS):
        if (label := _footer_label(frame, frame.height - 1 - len(labels))) is None:
            break
        labels.insert(0, label)
    if not labels or (len(labels) == 1 and re.fullmatch(_STATISTIC, labels[0], re.IGNORECASE)):
        return frame
    notes.append(f"Skipped {counted(len(labels), 'row')} below the table: {listed(labels)}.")
    return frame.head(-len(labels))


def _ends_in_sums(frame: pl.DataFrame) -> bool:
    """Whether the last row, however it is labelled, adds up the rows above it."""
    if frame.height < 6:
        return False
    sums = 0
    for cells in frame:
        if cells.dtype.is_numeric() and (last := cells[-1]):
            above = cells.head(-1).cast(pl.Float64)
            if not math.isclose(last, above.sum(), rel_tol=1e-6) or last == above.max():
                return False
            sums += 1
    return sums >= 2


def without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if any(not cells.has_nulls() for cells in frame):
        return frame
    return frame.filter(~pl.all_horizontal(pl.all().is_null()))


def _without_repeated_headers(frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Exports joined end to end repeat their header, which leaves every column as text."""
    named = [name for at, name in enumerate(frame.columns) if name != unnamed(at)]
    if not named or any(frame[name].dtype != pl.String for name in named):
        return frame
    repeats = frame[named[0]].eq_missing(named[0])
    for name in named[1:3]:
        repeats &= frame[name].eq_missing(name)
    if not repeats.any():
        return frame
    notes.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
    return frame.filter(~repeats)


def _refuse_second_table(frame: pl.DataFrame, options: Options) -> None:
    """Below a second header with other names, the values would fall into the wrong columns."""
    measured = [
        cells
        for cells in frame
        if cells.dtype.is_numeric()
        or (cells.dtype == pl.String and cells.name not in options.as_text and holds_numbers(cells))
    ]
    if len(measured) < 2 or any(cells.dtype != pl.String for cells in measured):
        return
    names = pl.Series(frame.columns)
    names = names.filter(~is_number(names))
    after_gap = frame.select(pl.all_horizontal(pl.all().is_null())).to_series().shift()
    suspects = after_gap | measured[0].is_in(names.implode()) | measured[1].is_in(names.implode())
    rows = suspects.arg_true()
    rows = rows.filter(rows < frame.height - 1)
    for cells in measured:
        found = cells.gather(rows)
        rows = rows.filter(~is_number(found) & ~is_missing(found))
    for row in rows.head(HEAD_ROWS):
        words = [" ".join(cells[row].split()) for cells in measured]
        same = all(
            cells.name.lower().endswith(word.lower())
            for cells, word in zip(measured, words, strict=True)
        )
        has_values = any(is_number(cells.slice(row + 1, 3)).any() for cells in measured)
        if not same and has_values and len(set(words)) == len(words):
            raise InputError(
                f"A second table, with the columns {listed(words)}, starts after "
                f"{counted(row, 'row')}. Give each table a file or sheet of its own, or "
                "skip the first with read_table(path, header=…)."
            )


def _typed(cells: pl.Series, mark: Mark) -> pl.Series:
    values, text_rows = parse_numbers(cells, mark)
    if len(text_rows):
        # The column stays text, to keep those cells, with its numbers in one plain spelling.
        return values.cast(pl.String).scatter(text_rows, cells.gather(text_rows))
    spelled_as_float = f"[{mark}][0-9]|[0-9][eE]|(?i:inf)"
    if any(part.str.contains(spelled_as_float).any() for part in (cells.head(100), cells)):
        return values
    if (values.abs() < _EXACT_INTEGERS).all():
        return values.fill_nan(None).cast(pl.Int64)
    whole = cells.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == values.null_count() else cells


def finish(
    frame: pl.DataFrame,
    options: Options,
    notes: list[str],
    parsed_with: Mark = ".",
    *,
    points_may_group: bool = False,
) -> pl.DataFrame:
    """Give each text column of a file its type, and drop the rows that are not data.

    `parsed_with` is the decimal mark of the columns that are floats already.
    """
    text = [cells.name for cells in frame if cells.dtype == pl.String]
    frame = frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    _refuse_second_table(frame, options)
    height = frame.height
    frame = without_blank_rows(frame)
    if blank := height - frame.height:
        notes.append(f"Skipped {counted(blank, 'empty row')}; row numbers do not count them.")
    frame = _without_footer(_without_repeated_headers(frame, notes), notes)

    open_columns = [frame[name] for name in text if name not in options.as_text]
    numeric = {cells.name: cells for cells in open_columns if holds_numbers(cells)}
    has_floats = any(dtype.is_float() for dtype in frame.dtypes)
    usual = decimal_mark(numeric.values(), parsed_with if has_floats else None)
    typed = []
    for cells in open_columns:
        if cells.name in numeric:
            if not is_padded(cells):
                mark = options.decimal or column_mark(
                    cells, usual, points_may_group=points_may_group
                )
                typed.append(_typed(cells, mark))
        elif is_missing(cells.head(50)).all() and is_missing(cells).all():
            typed.append(pl.Series(cells.name, dtype=pl.Float64).extend_constant(None, len(cells)))
        elif options.date_order and holds_dates(cells) and not holds_clock_times(cells):
            typed.append(parse_dates(cells, options.date_order))
    frame = frame.with_columns(typed)
    if _ends_in_sums(frame):
        notes.append("Skipped the last row, which holds the sums of the rows above it.")
        frame = frame.head(-1)
    return frame.drop(
        cells.name
        for position, cells in enumerate(frame)
        if cells.name == unnamed(position) and cells.null_count() == frame.height
    )
