"""Parquet files, folders and lists of parts, with the columns that their folders' names hold."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ...errors import InputError
from ..values.numbers import PLAIN_INTEGER

_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
# Folders whose files include deleted and replaced rows, by what marks them, and their readers.
_VERSIONED = {
    "_delta_log": ("a Delta", "polars.scan_delta(path)"),
    "metadata/*.metadata.json": ("an Iceberg", "polars.scan_iceberg(table)"),
    ".hoodie": ("a Hudi", "the frame that a Hudi reader gives"),
}


def parquet_parts(folder: Path) -> list[Path]:
    """A folder's Parquet files in a fixed order, without the hidden ones that writers leave."""
    return sorted(
        part
        for part in folder.rglob("*.[pP][aA][rR][qQ][uU][eE][tT]")
        if part.is_file() and not re.search(r"(?:^|/)[._]", part.relative_to(folder).as_posix())
    )


def _is_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".parquet" or file.read(5) == b"PAR1\x15"


def scan_parquet(path: Path) -> pl.LazyFrame | None:
    """A scan of a Parquet file or of a folder of them; None for anything else."""
    if path.is_dir():
        _refuse_versioned(path)
        parts = parquet_parts(path)
        return scan_parts(parts) if parts else None
    return pl.scan_parquet(path, glob=False) if _is_parquet(path) else None


def scan_parts(parts: Sequence[Path]) -> pl.LazyFrame:
    """Folders named like lot=7 hold a column that the files themselves lack."""
    for folder in {part.parent for part in parts}:
        _refuse_versioned(folder)
    keys = _partitions(parts)
    if not keys:
        return pl.scan_parquet(list(parts), glob=False, hive_partitioning=False)
    query = pl.scan_parquet(list(parts), glob=False, hive_partitioning=True)
    guessed, stored = query.collect_schema(), pl.read_parquet_schema(parts[0])
    # polars would read lot=007 as 7 and version=1.10 as 1.1.
    types = {
        key: guessed[key] if key in stored or _spells(values, guessed[key]) else pl.String()
        for key, values in keys.items()
    }
    return pl.scan_parquet(list(parts), glob=False, hive_partitioning=True, hive_schema=types)


def _partitions(parts: Sequence[Path]) -> dict[str, set[str]]:
    """Each key's values, if all parts have the same keys."""
    found = [
        dict(name.split("=", 1) for name in folder.parts if name.count("=") == 1)
        for folder in dict.fromkeys(part.parent for part in parts)
    ]
    if any(keys.keys() != found[0].keys() for keys in found):
        raise InputError(
            "The Parquet files lie in folders with different keys, as in lot=7 and site=a. "
            "Pass files that are partitioned alike."
        )
    return {key: {keys[key] for keys in found} - {_NO_KEY} for key in found[0]}


def _spells(values: set[str], dtype: pl.DataType) -> bool:
    """Whether the values would be written the same again after being read as this type."""
    if dtype.is_integer():
        return all(map(PLAIN_INTEGER.fullmatch, values))
    return not dtype.is_float() or all(value == str(float(value)) for value in values)


def _refuse_versioned(folder: Path) -> None:
    while "=" in folder.name:
        folder = folder.parent
    for mark, (kind, reader) in _VERSIONED.items():
        root = folder.parent if folder.name == "data" and "/" in mark else folder
        if any(root.glob(mark)):
            raise InputError(
                f"{root} is {kind} table, whose files also hold deleted rows. Pass {reader}."
            )


@dataclass(frozen=True)
class ParquetStyle:
    """What a Parquet input has beside its cells: partitions, and pandas' note on its index."""

    is_input: bool = False
    keys: Sequence[str] = ()
    metadata: dict[str, str] = field(default_factory=dict)
    schema: Mapping[str, pl.DataType] = field(default_factory=dict)

    def write(self, query: pl.LazyFrame, path: Path, *, folder: bool) -> None:
        keys = [key for key in self.keys if key in query.collect_schema()]
        place: Path | pl.PartitionBy = path
        if folder:
            path.mkdir()
            place = path / "0.parquet"
        if folder and keys:
            place = pl.PartitionBy(path, key=keys, include_key=False)
        # The metadata describes the input's columns, and is wrong for any others.
        stored = query.drop(keys if folder else ()).collect_schema()
        alike = list(stored.items()) == list(self.schema.items())
        query.sink_parquet(place, metadata=self.metadata if alike else None)


def parquet_style(inputs: Sequence[Path]) -> ParquetStyle:
    first = inputs[0] if inputs else None
    parts = [] if first is None else parquet_parts(first) if first.is_dir() else [first]
    if not parts or not _is_parquet(parts[0]):
        return ParquetStyle()
    metadata, schema = pl.read_parquet_metadata(parts[0]), pl.read_parquet_schema(parts[0])
    if "pandas" not in metadata:  # pandas finds its note inside this entry; polars writes its own
        metadata.pop("ARROW:schema", None)
    return ParquetStyle(True, list(_partitions(parts[:1])), metadata, schema)
