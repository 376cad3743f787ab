"""Reads a table from a file of any supported kind."""

import csv
import os
import zlib
from collections.abc import Collection
from pathlib import Path

import polars as pl

from ...errors import InputError
from ...support.progress import working
from ..size import check_size
from ..values.dates import DateOrder
from ..values.numbers import Mark
from .delimited import read_delimited
from .file_table import FileTable
from .options import Options
from .origins import SourceFile, remember
from .parquet import scan_parquet
from .workbook import read_workbook

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    header: int | bool | None = None,
    date_order: DateOrder | None = None,
    as_text: Collection[str] = (),
) -> pl.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or Arrow file. Options left out are worked out from it.

    sheet: a workbook's sheet, by name or 0-based position.
    separator: the character between fields.
    decimal: the decimal mark, "." or ",".
    encoding: the name of a Python codec.
    header: the header's 0-based row, True for the first filled row, or False for none.
    date_order: "dmy" or "mdy"; also turns the columns that hold dates from text into dates.
    as_text: columns to keep as typed.
    """
    options = Options(sheet, separator, decimal, encoding, header, date_order, as_text)
    file = Path(path).expanduser()
    contents, origin, _ = read_file(file, options)
    frame = contents.frame.clone()
    remember(frame, file.absolute(), origin)
    return frame


def _read(path: Path, options: Options, notes: list[str]) -> tuple[FileTable, SourceFile | None]:
    if (scan := scan_parquet(path)) is None:
        if path.is_dir():
            raise InputError(
                "It is a folder with no Parquet files. Name a table's file, or use explore_images."
            )
        # The content decides, because exports named .xls are often text.
        with path.open("rb") as file:
            signature = file.read(6)
        if signature != b"ARROW1":
            read = read_workbook if signature.startswith(_WORKBOOK_SIGNATURES) else read_delimited
            source = read(path, options, notes)
            return source.table, source
        scan = pl.scan_ipc(path, glob=False)
    check_size(scan.select(pl.len()).collect().item(), scan.collect_schema().len())
    frame = scan.collect()
    return FileTable(frame, frame), None


@working("Reading the file")
def read_file(path: Path, options: Options) -> tuple[FileTable, SourceFile | None, list[str]]:
    """The table, a way to write it back, and a note on everything that was skipped or assumed."""
    notes: list[str] = []
    try:
        return *_read(path, options, notes), notes
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {path} (looked from {Path.cwd()}).") from None
    except (OSError, EOFError, zlib.error, csv.Error, pl.exceptions.PolarsError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} cannot be read: {cause}. Check it or save it again.") from None
