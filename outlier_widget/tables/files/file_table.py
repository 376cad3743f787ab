"""Gives each text column of a file its type, and keeps what a number would not say as typed."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from ..names import unnamed, unpatterned
from ..values.dates import holds_clock_times, holds_dates, parse_dates
from ..values.numbers import (
    EXACT_INTEGERS,
    Mark,
    column_mark,
    decimal_mark,
    holds_numbers,
    is_missing,
    parse_numbers,
    present,
    probe,
    without_unit,
)
from ..values.spelling import plain_text
from .data_rows import data_rows, ends_in_sums, text_columns
from .options import Options

_FEW_LEVELS = 12  # lots and versions repeat, as measurements to two decimals seldom do
_DOTTED = r"[0-9]+(?:\.[0-9]+)?"
_VERSION = re.compile(r"(?i)(?<![a-z])(?:version|ver|release|revision|firmware)(?![a-z])")


@dataclass(frozen=True, eq=False)
class FileTable:
    """`frame` has the values to work with, and `typed` each text cell as it is in the file.

    `rows` and `columns` are their positions among the `height` rows below the header.
    """

    frame: pl.DataFrame
    typed: pl.DataFrame
    rows: pl.Series = field(default_factory=pl.Series)
    columns: Sequence[int] = ()
    height: int = 0
    decimal: Mark = "."
    #: The decimal mark of each numeric column that is text for the sake of a few cells.
    spoilt: Mapping[str, Mark] = field(default_factory=dict)

    def retyped(self, cleaned: pl.DataFrame) -> pl.DataFrame:
        """Cleaned rows, with numbers again in those columns from which the last text has gone."""
        for name, mark in self.spoilt.items():
            cells = unpatterned(cleaned[name]).str.strip_chars()
            numbers, says_all = _numbers(cells, mark, labels=False)
            # Long whole numbers are accounts, which would not outlast a float.
            if says_all and (numbers.dtype.is_float() or (numbers.abs() < EXACT_INTEGERS).all()):
                cleaned = cleaned.with_columns(numbers.alias(name))
        return cleaned


def may_be_labels(name: str, cells: Collection[str]) -> bool:
    """Whether a column that starts with these distinct cells may be one of lots or versions."""
    text = "\n".join(cells)  # one search of it is much quicker than one of each cell
    if not (len(cells) <= _FEW_LEVELS or _VERSION.search(name)):
        if not re.search(r"(?m)\.[0-9]+0$", text):
            return False
        if len({len(cell.partition(".")[2]) for cell in cells}) == 1:
            return False
    return all(re.fullmatch(_DOTTED, cell) for cell in cells)


def _are_versions(cells: pl.Series) -> bool:
    """Whether 1.10 comes after 1.9 here. A measurement would be 1.90, or else 1.1."""
    if not probe(cells).str.contains(r"^[0-9]+\.[0-9]+$").any():
        return False
    if not cells.str.contains(r"\.[0-9]+0$").any():
        return False
    levels = present(cells.unique())
    if not levels.str.contains(f"^{_DOTTED}$").all():
        return False
    parts = levels.str.extract(r"\.([0-9]+)").drop_nulls()
    counted_up = len(levels) <= _FEW_LEVELS or not parts.str.contains("^0[0-9]").any()
    return bool(_VERSION.search(cells.name)) or (
        parts.str.len_bytes().n_unique() > 1 and counted_up
    )


def _are_codes(cells: pl.Series) -> bool:
    """Whether whole numbers have a leading zero, as postal codes do, or a phone number's plus."""
    coded = cells.str.contains(r"^(?:0[0-9]+|\+[0-9 ]{7,})$")
    return coded.any() and not cells.str.contains("[0-9][.,]|^-[0-9]").any()


def _numbers(cells: pl.Series, mark: Mark, *, labels: bool) -> tuple[pl.Series, bool]:
    """The column to work with, and whether it says all that the text does."""
    values, text_rows = parse_numbers(cells, mark)
    if len(text_rows) or _are_versions(cells) or (labels and not _one_spelling(cells, values)):
        # The column stays text, in which a number such as 1.234,5 needs no other to be read.
        plain = cells.cast(pl.Float64, strict=False).eq_missing(values)
        plain = plain if labels else plain & values.is_not_null()
        text = cells.zip_with(plain, plain_text(values))
        return text.scatter(text_rows, cells.gather(text_rows)), False
    spelled_as_float = f"[{mark}][0-9]|[0-9][eE]|(?i:inf)"
    if any(part.str.contains(spelled_as_float).any() for part in (cells.head(100), cells)):
        return values, True
    if (values.abs() < EXACT_INTEGERS).all():
        return values.fill_nan(None).cast(pl.Int64), True
    whole = cells.cast(pl.Int64, strict=False)
    return (whole, True) if whole.null_count() == values.null_count() else (cells, False)


def _one_spelling(cells: pl.Series, values: pl.Series) -> bool:
    """Whether each label is its number's own text, give or take a ".0"."""
    filled = values.null_count() == cells.null_count()
    return filled and not cells.str.contains(r"\.[0-9]+0$|[0-9][eE]|^0[0-9]").any()


def _note_points(cells: pl.Series, mark: Mark, notes: list[str]) -> None:
    """Say how 1.018 was read where nothing in the file proves it."""
    if len(doubtful := cells.filter(cells.str.contains(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"))):
        example, other = doubtful[0], "." if mark == "," else ","
        value = example.replace(".", "") if mark == "," else f"the decimal {example}"
        notes.append(
            f"Read {example} in column {cells.name!r} as {value}. "
            f'If that is wrong, use read_table(path, decimal="{other}").'
        )


def _typed_columns(
    frame: pl.DataFrame, options: Options, notes: list[str], parsed_with: Mark, separator: str
) -> tuple[list[pl.Series], set[str], Mark, dict[str, Mark]]:
    """The text columns in new types, those that lose nothing by it, `decimal` and `spoilt`."""
    text = text_columns(frame, options)
    numeric = {name: cells for name, cells in text.items() if holds_numbers(cells)}
    has_floats = any(dtype.is_float() for dtype in frame.dtypes)
    usual = options.decimal or decimal_mark(numeric.values(), parsed_with if has_floats else None)
    columns, whole, marks, spoilt = [], set(), set(), {}
    for name, cells in text.items():
        if name in numeric and not _are_codes(cells):
            mark = options.decimal or column_mark(cells, usual, points_may_group=separator == ";")
            marks.add(mark)
            if not usual and (mark == "," or separator in "\t|") and not decimal_mark([cells]):
                _note_points(cells, mark, notes)
            column, says_all = _numbers(cells, mark, labels=name in options.labels)
            if not without_unit(probe(cells)).equals(probe(cells)):
                # Each cell keeps its unit, unless only the other columns tell how to read it.
                column, says_all = cells if _reads_alone(cells, mark) else column, False
            elif not says_all and name not in options.labels and not _are_versions(cells):
                spoilt[name] = mark
        elif is_missing(cells.head(50)).all() and is_missing(cells).all():
            if name in options.labels:
                continue
            column = pl.Series(name, dtype=pl.Float64).extend_constant(None, len(cells))
            says_all = cells.null_count() == len(cells)
        elif options.date_order and holds_dates(cells) and not holds_clock_times(cells):
            column, says_all = parse_dates(cells, options.date_order), True
        else:
            continue
        columns.append(column.alias(name))
        whole |= {name} if says_all else set()
    return columns, whole, usual or ("," if "," in marks else "."), spoilt


def _reads_alone(cells: pl.Series, mark: Mark) -> bool:
    return decimal_mark([cells]) == mark or not cells.str.contains("[0-9][.,][0-9]").any()


def file_table(
    raw: pl.DataFrame,
    options: Options,
    notes: list[str],
    parsed_with: Mark = ".",
    separator: str = ",",
) -> FileTable:
    """Type the text columns of a file, and drop the rows that are not data.

    `parsed_with` is the decimal mark of the columns that are floats already.
    """
    frame = raw.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    frame, rows = data_rows(frame, options, notes)
    columns, whole, decimal, spoilt = _typed_columns(frame, options, notes, parsed_with, separator)
    frame = frame.with_columns(columns)
    if ends_in_sums(frame):
        notes.append("Skipped the last row, which holds the sums of the rows above it.")
        frame, rows = frame.head(-1), rows.head(-1)
    text = [cells for cells in raw if cells.dtype == pl.String and cells.name not in whole]
    typed = frame.with_columns(cells if len(rows) == raw.height else cells[rows] for cells in text)
    unused = [
        cells.name
        for at, cells in enumerate(frame)
        if cells.name == unnamed(at) and cells.null_count() == frame.height
    ]
    used = [at for at, name in enumerate(frame.columns) if name not in unused]
    return FileTable(
        frame.drop(unused), typed.drop(unused), rows, used, raw.height, decimal, spoilt
    )
