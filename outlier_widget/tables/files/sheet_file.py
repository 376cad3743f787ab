"""The same workbook again, with some rows and cells of one sheet changed."""

import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import polars as pl

from ...errors import InputError
from ...support.arrays import Bools
from ...support.progress import steps
from ..rebuild import EditsByPosition
from .origins import SourceFile

_RANGE = re.compile(r"(\$?[A-Z]{0,3}\$?)([0-9]+)(?::(\$?[A-Z]{0,3}\$?)([0-9]+))?")
_FORMULA_CELL = re.compile(
    r'(?P<start><c r="(?P<place>\w+)"[^>]*)>(?P<formula><f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)'
)
_RESULT_TYPES = {"s": "str", "b": "b", "e": "e"}  # from openpyxl's names to the file's


def is_xlsx(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


@dataclass(frozen=True, eq=False)
class SheetFile(SourceFile):
    """`top` rows and `left` columns of the sheet come before the first cell below the header."""

    sheet: str
    top: int
    left: int

    def writes(self, target: Path) -> bool:
        suffix = target.suffix.lower()
        # The macros of an .xlsm file are dropped, so the copy is a plain workbook.
        return suffix == ".xlsx" and (not self.path.exists() or is_xlsx(self.path))

    def rewritten(self, keep: Bools, edits: EditsByPosition) -> list[bytes]:
        from openpyxl import load_workbook
        from openpyxl.utils.exceptions import IllegalCharacterError

        content = self.path.read_bytes()
        book = load_workbook(io.BytesIO(content), rich_text=True)
        sheet = book[self.sheet]
        rows = self.table.rows.to_numpy().astype(int) + self.top + 1
        table = list(sheet.iter_rows(max_row=rows[-1]))
        results = {}
        if formulas := [cell for line in table for cell in line if cell.data_type == "f"]:
            stored = load_workbook(io.BytesIO(content), data_only=True)[self.sheet]
            results = {cell: stored[cell.coordinate] for cell in formulas}
        for at, (items, values) in steps(edits.items(), "Writing the cells"):
            column = self.left + self.table.columns[at] + 1
            holds_numbers = 2 * sum(
                results.get(cell, cell).data_type == "s"
                for cell in (sheet.cell(row, column) for row in rows.tolist())
            ) < len(rows)
            for row, value in zip(rows[items].tolist(), values, strict=True):
                try:
                    _write(sheet.cell(row, column), value, as_number=holds_numbers)
                except IllegalCharacterError:
                    raise InputError(
                        f"A workbook cannot hold the correction {value!r}. Change it."
                    ) from None
        if dropped := rows[~keep].tolist():
            _delete_rows(sheet, dropped)
            _follow_rows(book, sheet, dropped)
            _freeze_broken(results)
        _keep_all_digits(book)
        file = io.BytesIO()
        book.save(file)
        kept = {c.coordinate: results[c] for c in _cells(sheet) if c in results} if results else {}
        return [_with_results(file, sheet.path[1:], kept, book.epoch) if kept else file.getvalue()]


def _freeze_broken(results: dict[Any, Any]) -> None:
    """A formula that refers to a dropped row, or fills a range, becomes its result."""
    for cell, result in results.items():
        if cell.data_type == "f" and (not isinstance(cell.value, str) or "#REF!" in cell.value):
            cell.value, cell.data_type = result.value, result.data_type


def _with_results(saved: io.BytesIO, part: str, results: dict[str, Any], epoch: Any) -> bytes:
    """openpyxl stores no result with a formula, so other readers would find such cells empty."""
    from openpyxl.utils.datetime import to_excel

    def filled(match: re.Match[str]) -> str:
        result = results.get(match["place"])
        if result is None or result.value is None:
            return match[0]
        kind = _RESULT_TYPES.get(result.data_type, "n")
        value = to_excel(result.value, epoch) if result.data_type == "d" else result.value
        text = escape(str(int(value) if kind == "b" else value))
        return f'{match["start"]} t="{kind}">{match["formula"]}<v>{text}</v>'

    out = io.BytesIO()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(out, "w") as new:
        for entry in old.infolist():
            content = old.read(entry)
            if entry.filename == part:
                content = _FORMULA_CELL.sub(filled, content.decode()).encode()
            new.writestr(entry, content)
    return out.getvalue()


def _write(cell: Any, value: Any, *, as_number: bool) -> None:
    """Text stays text, unless it is a number in a column of number cells."""
    if isinstance(value, str) and as_number:
        number = pl.Series([value]).cast(pl.Float64, strict=False)[0]
        # A workbook's numbers have 15 digits and no leading zeros.
        value = value if number is None or re.match(r"0[0-9]|\+|[0-9]{16}", value) else number
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"


def _keep_all_digits(book: Any) -> None:
    """openpyxl writes 16 digits of a number, but copies a numeric cell's text as it is."""
    for sheet in book.worksheets:
        for cell in _cells(sheet):
            if cell.data_type == "n" and cell.value and float(f"{cell.value:.16g}") != cell.value:
                cell.value, cell.data_type = repr(cell.value), "n"


def _cells(sheet: Any) -> list[Any]:
    return [cell for line in sheet.iter_rows() for cell in line]


def _delete_rows(sheet: Any, dropped: list[int]) -> None:
    """Move each run of rows up once; deleting rows one by one moves all below each time."""
    from openpyxl.worksheet.cell_range import CellRange

    last, width = sheet.max_row, sheet.max_column
    merged = [str(area) for area in sheet.merged_cells.ranges if area.max_row >= dropped[0]]
    for area in merged:
        sheet.unmerge_cells(area)
    for gone, (row, following) in enumerate(zip(dropped, [*dropped[1:], last + 1], strict=True), 1):
        if following > row + 1:
            sheet.move_range(CellRange(None, 1, row + 1, width, following - 1), rows=-gone)
    sheet.delete_rows(last - len(dropped) + 1, len(dropped))
    sizes = {row: sheet.row_dimensions.pop(row) for row in list(sheet.row_dimensions)}
    for row in sizes.keys() - set(dropped):
        sizes[row].index = row - bisect_left(dropped, row)
        sheet.row_dimensions[sizes[row].index] = sizes[row]
    for area in merged:
        if ":" in (moved := _moved(area, dropped)):
            sheet.merge_cells(moved)
    for cell in _cells(sheet):
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    filters = [table.autoFilter for table in sheet.tables.values()]
    for part in (sheet.auto_filter, *sheet.tables.values(), *filters):
        if part is not None and part.ref:
            part.ref = _moved(part.ref, dropped)


def _moved(area: str, dropped: list[int]) -> str:
    """Where a cell or range lies once the rows are gone, as a spreadsheet would have it."""
    if not (match := _RANGE.fullmatch(area)):
        return area
    first, last = int(match[2]), int(match[4] or match[2])
    first, last = first - bisect_left(dropped, first), last - bisect_right(dropped, last)
    if last < first:
        return "#REF!"
    return f"{match[1]}{first}" + (f":{match[3]}{last}" if match[4] else "")


def _follow_rows(book: Any, changed: Any, dropped: list[int]) -> None:
    """Point the formulas and named ranges that refer to the changed sheet at the same rows."""
    from openpyxl.formula import Tokenizer

    def follow(formula: str, home: Any) -> str:
        parsed = Tokenizer(formula)
        for token in parsed.items:
            title, mark, area = token.value.rpartition("!")
            named = title.strip("'").replace("''", "'") == changed.title
            if token.subtype == "RANGE" and (named if mark else home is changed):
                token.value = title + mark + _moved(area, dropped)
        return str(parsed.render())

    for sheet in book.worksheets:
        for cell in _cells(sheet):
            if cell.data_type == "f" and isinstance(cell.value, str):
                cell.value = follow(cell.value, sheet)
            elif cell.data_type == "f" and getattr(cell.value, "text", None):
                cell.value.text = follow(cell.value.text, sheet)
    for name in book.defined_names.values():
        name.value = follow(f"={name.value}", None)[1:]
