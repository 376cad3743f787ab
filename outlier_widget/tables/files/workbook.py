"""Excel and OpenDocument workbooks."""

import fnmatch
import logging
import re
import zipfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...errors import InputError
from ..names import listed, unpatterned
from ..size import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_bytes, check_size
from ..values.numbers import (
    EXACT_INTEGERS,
    MISSING_WORDS,
    decimal_mark,
    holds_numbers,
    is_number,
    is_padded,
)
from ..values.spelling import plain_text
from .data_rows import text_columns
from .file_table import file_table
from .layout import HEAD_ROWS, FileLayout, find_layout
from .options import Options
from .origins import stamp_of
from .sheet_file import SheetFile, is_xlsx

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def _extent(references: list[tuple[bytes, bytes]]) -> int:
    """How many cells lie between A1 and the farthest of some references such as (b"AB", b"12")."""
    letters = max((column for column, _ in references), key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in references), default=0)


def _check_workbook_size(path: Path) -> None:
    """The reader allocates a sheet's whole rectangle, so one stray far cell can exhaust memory."""
    check_bytes(path.stat().st_size, MAX_WORKBOOK_BYTES)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), MAX_WORKBOOK_BYTES)
        for part in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(part) as sheet:
                declared = re.findall(rb'dimension ref="\w+:([A-Z]+)([0-9]+)"', sheet.read(4096))
            if declared and _extent(declared) <= MAX_SHEET_CELLS:
                continue
            # The declared range also covers cells that are only formatted.
            filled = re.findall(rb'<c r="([A-Z]+)([0-9]+)"[^>/]*>', archive.read(part))
            if (cells := _extent(filled)) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet spans {cells:,} cells; the limit is {MAX_SHEET_CELLS:,}. "
                    "Delete any stray cell far from the table, or save the table as CSV."
                )


def _first_rows(book: "ExcelReader", sheet: str, count: int) -> list[list[str]]:
    cells = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=count, dtypes="string")
    check_size(cells.total_height, cells.width)
    return [[cell or "" for cell in row] for row in cells.to_polars().iter_rows()]


def _has_numbers(rows: list[list[str]]) -> bool:
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    return int(is_number(cells).sum()) >= 3


def _choose_sheet(
    book: "ExcelReader", options: Options, notes: list[str]
) -> tuple[str, list[list[str]]]:
    """The sheet asked for, or else the first that holds numbers, and its first rows."""
    names, wanted = book.sheet_names, options.sheet
    count = HEAD_ROWS + (options.header or 0)
    if wanted is not None:
        name = names[wanted] if isinstance(wanted, int) and 0 <= wanted < len(names) else wanted
        if not isinstance(name, str) or name not in names:
            raise InputError(f"There is no sheet {wanted!r}. The sheets are {listed(names, 20)}.")
        return name, _first_rows(book, name, count)
    for name in names:
        if book.load_sheet(name, n_rows=0).visible != "visible":
            continue
        if _has_numbers(rows := _first_rows(book, name, count)):
            if others := [other for other in names if other != name]:
                notes.append(
                    f"Read the sheet {name!r}. For {listed(others)}, use read_table(path, sheet=…)."
                )
            return name, rows
    return names[0], _first_rows(book, names[0], count)


def _read_body(
    book: "ExcelReader", sheet: str, layout: FileLayout, options: Options
) -> tuple[pl.DataFrame, int]:
    """The rows below the header, and how many empty columns lie to their left."""
    load = partial(
        book.load_sheet,
        sheet,
        header_row=None,
        skip_rows=layout.first_data_row,
        schema_sample_rows=None,
    )
    loaded = load()
    frame = loaded.to_polars()
    frame.columns = layout.names
    text = text_columns(frame, options)
    mixed = [name for name, cells in text.items() if holds_numbers(cells) and not is_padded(cells)]
    if mixed:
        # Numbers among text cells come back as text rounded to nine decimals, so read them again.
        # Read as booleans, only the number cells are filled.
        exact, truths = (load(dtypes=kind).to_polars() for kind in ("float", "boolean"))
        for name in mixed:
            at = frame.get_column_index(name)
            numbers, rows = (unpatterned(each.to_series(at)) for each in (exact, truths))
            cells = _with_numbers(text[name], numbers, rows.is_not_null())
            frame.replace_column(at, cells.alias(name))
    frame = pl.DataFrame([_as_typed(cells, options) for cells in frame])
    return frame, loaded.selected_columns[0].absolute_index


def _with_numbers(cells: pl.Series, numbers: pl.Series, stored: pl.Series) -> pl.Series:
    """The number cells with all their digits, and the decimal mark of the text around them."""
    read = cells.cast(pl.Float64, strict=False)
    stored &= read.is_not_null()
    texts = cells.zip_with(read.eq_missing(numbers), plain_text(numbers))
    if decimal_mark([cells.filter(~stored)]) == ",":
        texts = texts.str.replace(".", ",", literal=True)
    return texts.zip_with(stored, cells)


def _has_error_cells(path: Path) -> bool:
    if not is_xlsx(path):
        return False
    with zipfile.ZipFile(path) as archive:
        sheets = fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml")
        return any(b' t="e"' in archive.read(part) for part in sheets)


def _restore_errors(frame: pl.DataFrame, path: Path, sheet: str, top: int, left: int) -> None:
    """Write errors such as #DIV/0!, which the fast reader blanks, back into their cells."""
    from openpyxl import load_workbook

    found: dict[int, dict[int, str]] = {}
    with path.open("rb") as file:
        cells = load_workbook(file, read_only=True, data_only=True)[sheet]
        area = cells.iter_rows(top + 1, top + frame.height, left + 1, left + frame.width)
        for row, line in enumerate(area):
            for position, cell in enumerate(line):
                if cell.data_type == "e" and str(cell.value).lower() not in MISSING_WORDS:
                    found.setdefault(position, {})[row] = str(cell.value)
    for position, errors in found.items():
        column = frame.to_series(position)
        if column.dtype.is_numeric() or column.dtype == pl.String:
            restored = column.cast(pl.String).scatter(list(errors), list(errors.values()))
            frame.replace_column(position, restored)


def _as_typed(cells: pl.Series, options: Options) -> pl.Series:
    """Excel holds every number as a float; give whole ones back as the user sees them."""
    if cells.dtype == pl.Null:
        return cells.cast(pl.String)
    own = unpatterned(cells)
    if cells.dtype.is_float() and ((own == own.floor()) & (own.abs() < EXACT_INTEGERS)).all():
        cells = cells.cast(pl.Int64)
    return cells.cast(pl.String) if cells.name in options.as_text else cells


def read_workbook(path: Path, options: Options, notes: list[str]) -> SheetFile:
    import fastexcel

    stamp = stamp_of(path)
    # With no handler, Python would print the reader's remark on every empty column.
    log, silence = logging.getLogger("fastexcel"), logging.NullHandler()
    log.addHandler(silence)
    try:
        _check_workbook_size(path)
        book = fastexcel.read_excel(path.read_bytes())
        sheet, rows = _choose_sheet(book, options, notes)
        layout = find_layout(rows, options.header)
        if layout.first_data_row >= len(rows):
            raise InputError(f"The sheet {sheet!r} has a header but no rows of data.")
        frame, left = _read_body(book, sheet, layout, options)
        if any(cells.has_nulls() for cells in frame) and _has_error_cells(path):
            _restore_errors(frame, path, sheet, layout.first_data_row, left)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(
            f"It cannot be opened as a workbook ({str(error).splitlines()[0]}). "
            "Save it again, without a password, as .xlsx or CSV."
        ) from None
    finally:
        log.removeHandler(silence)
    notes += layout.notes
    table = file_table(frame, options, notes)
    return SheetFile(path.absolute(), stamp, table, sheet, layout.first_data_row, left)
