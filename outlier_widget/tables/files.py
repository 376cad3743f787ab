"""Reads a table from a file of any supported kind."""

import csv
import os
import re
import zlib
from collections.abc import Collection
from pathlib import Path

import polars as pl

from ..errors import InputError
from .body import Options
from .dates import DateOrder
from .delimited import read_delimited
from .numbers import Mark
from .size import check_size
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
    return read_file(Path(path).expanduser(), options)[0]


def _read_columnar(scan: pl.LazyFrame) -> pl.DataFrame:
    check_size(scan.select(pl.len()).collect().item(), scan.collect_schema().len())
    return scan.collect()


def _signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(6)


def parquet_parts(folder: Path) -> list[Path]:
    """A folder's Parquet files in a fixed order, without the hidden ones that writers leave."""
    return sorted(
        part
        for part in folder.rglob("*.[pP][aA][rR][qQ][uU][eE][tT]")
        if part.is_file() and not re.search(r"(?:^|/)[._]", part.relative_to(folder).as_posix())
    )


def scan_parquet(path: Path) -> pl.LazyFrame | None:
    """A scan of a Parquet file or of a folder of them; None for anything else."""
    if path.is_dir():
        parts = parquet_parts(path)
        # Folders named like lot=7 hold a column that the files themselves lack.
        keyed = any("=" in str(part.parent.relative_to(path)) for part in parts)
        return pl.scan_parquet(parts, glob=False, hive_partitioning=keyed) if parts else None
    if path.is_file() and (
        path.suffix.lower() == ".parquet" or _signature(path)[:5] == b"PAR1\x15"
    ):
        return pl.scan_parquet(path, glob=False)
    return None


def _read(path: Path, options: Options, notes: list[str]) -> pl.DataFrame:
    if (scan := scan_parquet(path)) is not None:
        return _read_columnar(scan)
    if path.is_dir():
        raise InputError(
            "It is a folder with no Parquet files. Name a table's file, or use explore_images."
        )
    # The content decides, because exports named .xls are often text.
    signature = _signature(path)
    if signature == b"ARROW1":
        return _read_columnar(pl.scan_ipc(path, glob=False))
    if signature.startswith(_WORKBOOK_SIGNATURES):
        return read_workbook(path, options, notes)
    return read_delimited(path, options, notes)


def read_file(path: Path, options: Options) -> tuple[pl.DataFrame, list[str]]:
    """The table, and a note on everything that was skipped or assumed."""
    notes: list[str] = []
    try:
        return _read(path, options, notes), notes
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except FileNotFoundError:
        raise InputError(f"There is no file {path} (looked from {Path.cwd()}).") from None
    except (OSError, EOFError, zlib.error, csv.Error, pl.exceptions.PolarsError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path} cannot be read: {cause}. Check it or save it again.") from None
