"""The `metadata.csv`, `.jsonl` or `.parquet` files of a Hugging Face image folder."""

import json
import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ...dataset import NewCells
from ...errors import InputError
from ...tables import load_table
from .changes import Changes
from .folder_names import folder_of
from .objects import SAMPLE, BoxFields, Row, row_updates
from .path_table import ColumnNames

_NAMES = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
_FILE = "file_name"


class _MetadataFile:
    def __init__(self, path: Path) -> None:
        self.path, self._content = path, path.read_bytes()
        if path.suffix == ".jsonl":
            self._lines = [line for line in self._content.splitlines(True) if line.strip()]
            self.rows: list[Row] = [dict(json.loads(line)) for line in self._lines]
        elif path.suffix == ".parquet":
            self._frame = pl.read_parquet(self._content)
            self.rows = [*self._frame.to_dicts()]
        else:
            self._table = load_table(path)
            self.rows = [*self._table.frame.to_dicts()]

    def write(self, place: Path, updates: Mapping[int, Row]) -> None:
        """With only the rows that have an entry in `updates`."""
        if self.path.read_bytes() != self._content:
            raise InputError(f"{self.path} has changed since it was screened. Screen it again.")
        place.parent.mkdir(parents=True, exist_ok=True)
        rows = {at: {**self.rows[at], **new} for at, new in updates.items()}
        if self.path.suffix == ".jsonl":
            lines = (
                f"{json.dumps(row, ensure_ascii=False)}\n".encode()
                if updates[at]
                else self._lines[at]
                for at, row in rows.items()
            )
            place.write_bytes(b"".join(lines))
        elif self.path.suffix == ".parquet":
            pl.DataFrame(list(rows.values()), self._frame.schema).write_parquet(place)
        else:
            edits = {}
            for name in {name for new in updates.values() for name in new}:
                cells = {at: str(new[name]) for at, new in updates.items() if name in new}
                edits[name] = NewCells(np.array(list(cells)), pl.Series(list(cells.values())))
            self._table.save(place, np.isin(np.arange(len(self.rows)), list(rows)), edits)


class FolderMetadata:
    """What those files say of each picture: `columns`, and perhaps its class, split and boxes."""

    def __init__(self, folder: Path, files: Sequence[Path], names: Sequence[str]) -> None:
        position = {name: at for at, name in enumerate(names)}
        rows: list[Row] = [{}] * len(names)
        self._files: dict[_MetadataFile, list[int | None]] = {}
        for file in map(_MetadataFile, files):
            home = file.path.parent.relative_to(folder).as_posix()
            written = (f"{home}/{row.get(_FILE)}".replace("\\", "/") for row in file.rows)
            images = [position.get(posixpath.normpath(name)) for name in written]
            for image, row in zip(images, file.rows, strict=True):
                if image is not None:
                    rows[image], self._files[file] = row, images
        self.paths = [file.path for file in self._files]
        fields = dict.fromkeys(name for row in rows for name in row)
        cells = {name: [row.get(name) for row in rows] for name in fields}
        plain = [
            pl.Series(name, values, strict=False)
            for name, values in cells.items()
            if not any(isinstance(value, list | dict) for value in values)
        ]
        self.columns = pl.DataFrame(plain)
        self._fields = BoxFields.of(rows[:: max(1, len(rows) // SAMPLE)])
        self.boxes = list(map(self._fields.boxes, rows)) if self._fields else None

    def choose(self, named: ColumnNames) -> None:
        """Apart from reading, since a column that the user misnames is an error and no note."""
        self._label = named.class_column(self.columns.columns)
        self.classes = self.columns[self._label] if self._label else None
        self.splits = named.splits_in(self.columns)

    @classmethod
    def within(
        cls, folder: Path, names: Sequence[str], notes: list[str]
    ) -> "FolderMetadata | None":
        """Files that are not of that kind after all add a note, and do not stop the screening."""
        homes = {up for home in set(map(folder_of, names)) for up in Path(home, "_").parents}
        files = [folder / home / name for home in sorted(homes) for name in _NAMES]
        try:
            found = cls(folder, list(filter(Path.is_file, files)), names)
        except (OSError, ValueError, TypeError, AttributeError, pl.exceptions.PolarsError) as error:
            notes.append(f"A metadata file in {folder} was not read: {error}")
            return None
        return found if found.paths else None

    def write(
        self, changes: Changes, places: Sequence[Path | None], mirrored: Callable[[Path], Any]
    ) -> None:
        """`places` has each picture's new file, or None. A row for no picture here is kept."""
        label = self._label
        for file, images in self._files.items():
            place, updates = mirrored(file.path), dict[int, Row]()
            for at, (row, image) in enumerate(zip(file.rows, images, strict=True)):
                if image is None:
                    updates[at] = {}
                elif picture := places[image]:
                    new = updates[at] = row_updates(row, image, changes, label, None, self._fields)
                    name = Path(os.path.relpath(picture, place.parent)).as_posix()
                    if name != posixpath.normpath(row[_FILE].replace("\\", "/")):
                        new[_FILE] = name
            file.write(place, updates)
