"""Writes a frame in the format that a path's suffix names. Users' text stays text."""

import io
import re
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import InputError
from ...support.arrays import slices
from ...support.files import drafted
from ...support.progress import steps
from ..values.spelling import plain_text
from .parquet import ParquetStyle

SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
PARQUET_SUFFIXES = (".parquet", ".pq")
ARROW_SUFFIXES = (".arrow", ".feather", ".ipc")
BINARY_SUFFIXES = (*PARQUET_SUFFIXES, *ARROW_SUFFIXES, ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
EXCEL_ROWS = 1_048_575
_EXCEL_CELL_LENGTH = 32_767
_FORMULA_START = r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])"
# Narrower, for cleaned data, in which "-" or a phone number must come out as it was given.
_FORMULA = re.compile(r"\s*(?:[=＝]|[+\-@＋－＠].*[^\W\d_].*[(!|]|[+\-@＋－＠][^\W\d])")
_SIGNED_NUMBER = r"^[+-]\d+(\.\d+)?([eE][+-]?\d+)?$"


def format_suffix(path: Path) -> str:
    """The suffix that names the format: .csv for table.CSV.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def write_query(query: pl.LazyFrame, target: Path, style: ParquetStyle) -> None:
    """Write a table's own cells. Parquet, Arrow and plain text go a batch at a time."""
    suffix = format_suffix(target)
    if target.is_dir() and any(target.iterdir()):
        raise InputError(f"The folder {target} is not empty. Choose a new name.")
    with drafted(target) as draft:
        try:
            if suffix in PARQUET_SUFFIXES or (not suffix and style.is_input):
                style.write(query, draft, folder=not suffix)
            elif suffix in ARROW_SUFFIXES:
                query.sink_ipc(draft)
            elif suffix in SEPARATORS:
                _without_durations(query).sink_csv(
                    draft,
                    separator=SEPARATORS[suffix],
                    compression="gzip" if is_packed(target) else "uncompressed",
                )
            elif suffix == ".xlsx":
                draft.write_bytes(table_bytes(_fitting_a_sheet(query.collect()), suffix))
            else:
                raise InputError(
                    f"Cannot write {target}. End its name in .csv, .tsv, .xlsx, .parquet or .arrow."
                )
        except (TypeError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot write {target}: {cause}. Try .parquet.") from error


def _fitting_a_sheet(frame: pl.DataFrame) -> pl.DataFrame:
    for cells in frame.select(pl.col(pl.String)):
        if len(rows := (cells.alias("").str.len_chars() > _EXCEL_CELL_LENGTH).arg_true()):
            raise InputError(
                f"Row {rows[0]:,} of column {cells.name!r} is longer than the "
                f"{_EXCEL_CELL_LENGTH:,} characters of a workbook's cell. Save as .csv or .parquet."
            )
    return frame


def guarded(new: pl.Series, cells: pl.Series) -> pl.Series:
    """New text for a text file, with an apostrophe where a spreadsheet would run it."""
    texts = [
        f"'{text}" if text and _FORMULA.match(text) and text not in cells else text for text in new
    ]
    return pl.Series(new.name, texts, pl.String)


def _without_durations(query: pl.LazyFrame) -> pl.LazyFrame:
    """polars writes no durations to text files."""
    spans = pl.selectors.duration()
    return query.with_columns(spans.map_batches(plain_text, pl.String, is_elementwise=True))


def table_bytes(frame: pl.DataFrame, kind: str) -> bytes:
    file = io.BytesIO()
    match kind.lower().removeprefix("."):
        case "csv":
            _write_csv(frame, file)
        case "xlsx":
            _write_excel(frame, file)
        case "parquet":
            frame.write_parquet(file)
        case _:
            raise InputError(f"Cannot write a table as {kind!r}. Use .csv, .xlsx or .parquet.")
    return file.getvalue()


def _inert(text: pl.Expr) -> pl.Expr:
    """A spreadsheet reads a cell that starts with an apostrophe as text."""
    text = text.cast(pl.String)
    is_formula = text.str.contains(_FORMULA_START) & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(is_formula).then("'" + text).otherwise(text).name.keep()


def as_typed(text: pl.Expr) -> pl.Expr:
    """The text of one of our CSV files without the apostrophe that kept it from being a formula."""
    guarded = text.str.starts_with("'") & text.str.slice(1).str.contains(_FORMULA_START)
    return pl.when(guarded).then(text.str.slice(1)).otherwise(text).name.keep()


def _write_csv(frame: pl.DataFrame, file: io.BytesIO) -> None:
    names = pl.DataFrame({"name": frame.columns}).select(_inert(pl.col("name")))["name"]
    frame = frame.with_columns(_inert(pl.col(pl.String, pl.Categorical, pl.Enum)))
    frame.columns = names.to_list()
    # Without the mark, Excel takes the file for the system's old code page.
    frame.write_csv(file, include_bom=True, quote_style="non_numeric")


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    text = text[:_EXCEL_CELL_LENGTH]
    # XlsxWriter would copy text of this shape into the file as markup.
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, *text[:2], text[2:], *filter(None, style))
    return sheet.write_string(row, column, text, *style)


def _write_excel(frame: pl.DataFrame, file: io.BytesIO) -> None:
    import xlsxwriter

    if frame.height > EXCEL_ROWS:
        raise InputError(
            f"{frame.height:,} rows do not fit in an Excel sheet. Write .csv or .parquet instead."
        )
    options = {
        "in_memory": True,
        "remove_timezone": True,
        "nan_inf_to_errors": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, _write_text)
        sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
        for part in steps(slices(*frame.shape), "Writing the workbook"):
            for row, cells in enumerate(frame[part].fill_nan(None).iter_rows(), part.start + 1):
                sheet.write_row(row, 0, cells)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, frame.height, frame.width - 1)
        sheet.autofit(400)
        for column, kind in enumerate(frame.dtypes):
            if kind.is_temporal():
                sheet.set_column(column, column, 20)
