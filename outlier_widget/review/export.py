"""Writes frames, never over the input or the verdicts."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from ..errors import InputError
from ..support.files import PathLike, write_whole
from ..tables.writing import table_bytes
from .log import is_verdict_log


def check_target(path: PathLike, protect: Iterable[PathLike | None] = ()) -> Path:
    """The path, unless writing there would replace a protected file or a verdict file."""
    target = Path(path).expanduser()
    for other in (Path(other) for other in protect if other is not None):
        both_exist = target.exists() and other.exists()
        if target.samefile(other) if both_exist else target.resolve() == other.resolve():
            raise InputError(f"Writing to {target} would overwrite the input. Choose another name.")
    if is_verdict_log(target):
        raise InputError(f"Writing to {target} would overwrite verdicts. Choose another name.")
    return target


def write_table(
    frame: pl.DataFrame, path: PathLike, *, protect: Iterable[PathLike | None] = ()
) -> Path:
    """Write a frame as CSV, Excel or Parquet, as the path's suffix says."""
    target = check_target(path, protect)
    write_whole(target, table_bytes(frame, target.suffix))
    return target
