"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ..errors import InputError
from .body import Options, finish
from .layout import HEAD_ROWS, Layout, find_layout
from .names import listed
from .numbers import is_number
from .size import MAX_WORKBOOK_BYTES, check_bytes, check_size

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def _check_unpacked_size(path: Path) -> None:
    check_bytes(path.stat().st_size, MAX_WORKBOOK_BYTES)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_bytes(sum(part.file_size for part in archive.infolist()), MAX_WORKBOOK_BYTES)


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


def _read_body(book: "ExcelReader", sheet: str, layout: Layout) -> pl.DataFrame:
    def load(**options: object) -> pl.DataFrame:
        cells = book.load_sheet(
            sheet,
            header_row=None,
            skip_rows=layout.first_data_row,
            schema_sample_rows=None,
            **options,  # type: ignore[call-overload]
        )
        return pl.DataFrame(cells.to_polars())

    frame = load()
    frame.columns = layout.names
    return frame


def _as_typed(cells: pl.Series, options: Options) -> pl.Series:
    """Excel holds every number as a float; give whole ones back as the user sees them."""
    if cells.dtype == pl.Null:
        return cells.cast(pl.String)
    if cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**53)).all():
        cells = cells.cast(pl.Int64)
    return cells.cast(pl.String) if cells.name in options.as_text else cells


def read_workbook(path: Path, options: Options, notes: list[str]) -> pl.DataFrame:
    import fastexcel

    _check_unpacked_size(path)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheet, rows = _choose_sheet(book, options, notes)
        layout = find_layout(rows, options.header)
        if layout.first_data_row >= len(rows):
            raise InputError(f"The sheet {sheet!r} has a header but no rows of data.")
        frame = _read_body(book, sheet, layout)
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"It cannot be opened as a workbook ({str(error).splitlines()[0]}). "
            "Save it again, without a password, as .xlsx or CSV."
        ) from None
    notes += layout.notes
    return finish(pl.DataFrame([_as_typed(cells, options) for cells in frame]), options, notes)
