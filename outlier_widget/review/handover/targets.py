"""Where an audit or a report may be written: it replaces nothing but an earlier one."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from ...errors import InputError
from ...screening.limits.file import holds_limits
from ...support.files import PathLike, path_to_write
from ...tables.files.writing import PARQUET_SUFFIXES
from ..log.file import is_verdict_log

#: Every audit and every file of flags has these columns.
_OUR_COLUMNS = ("row", "id", "rank", "flagged", "reason")
_OUR_PAGE = b'<meta name="generator" content="outlier-widget">'
_OUR_FIRST_PAGE = b'initial-scale=1"><link rel="icon" href="data:,"><title>Outlier'  # of 0.1.0
_START_BYTES = 4096  # holds the headings of any of them


def checked_target(path: PathLike, protect: Iterable[PathLike | None]) -> Path:
    """The path, unless writing there would harm an input or replace a file that is not ours."""
    target = path_to_write(path)
    for source in (Path(other) for other in protect if other is not None):
        both_exist = target.exists() and source.exists()
        if target.samefile(source) if both_exist else target.resolve() == source.resolve():
            raise InputError(f"Writing to {target} would overwrite the input. Choose another name.")
        if _would_join(target, source):
            raise InputError(f"{target} would become part of the input. Write it elsewhere.")
    if is_verdict_log(target):
        raise InputError(f"Writing to {target} would overwrite verdicts. Choose another name.")
    if target.is_file() and target.stat().st_size and not _is_our_output(target):
        raise InputError(
            f"Writing to {target} would overwrite a file that outlier-widget did not make. "
            "Choose another name, or remove that file."
        )
    return target


def _would_join(target: Path, source: Path) -> bool:
    """A folder of Parquet files is read as one table."""
    if target.suffix.lower() not in PARQUET_SUFFIXES or not source.is_dir():
        return False
    parts = (part for suffix in PARQUET_SUFFIXES for part in source.rglob(f"*{suffix}"))
    return target.resolve().is_relative_to(source.resolve()) and not all(map(_is_our_output, parts))


def _is_our_output(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
        if start.startswith(b"PAR1"):
            return set(_OUR_COLUMNS) <= set(pl.read_parquet_schema(path))
        if start.startswith(b"PK"):
            with zipfile.ZipFile(path) as book, book.open("xl/sharedStrings.xml") as texts:
                start = texts.read(_START_BYTES)
            return all(f"<t>{name}</t>".encode() in start for name in _OUR_COLUMNS)
    except (OSError, KeyError, zipfile.BadZipFile, pl.exceptions.PolarsError):
        return False
    headings = start.partition(b"\n")[0]
    is_table = all(f'"{name}"'.encode() in headings for name in _OUR_COLUMNS)
    return is_table or _OUR_PAGE in start or _OUR_FIRST_PAGE in start or holds_limits(path)
