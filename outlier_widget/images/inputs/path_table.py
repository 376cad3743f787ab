"""A table with a line per picture: its path, and perhaps its class, its split and more."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
import polars as pl

from ...dataset import Dataset, Edits, NewCells
from ...errors import InputError
from ...support.arrays import Bools
from .changes import Changes
from .folders import IMAGE_SUFFIXES

CLASS_COLUMNS = ("class", "label", "labels", "class_name", "category", "target", "fine_label")
SPLIT_COLUMNS = ("split", "subset", "partition", "set")
_SAMPLE = 50


def choose_column(
    names: Sequence[str], given: str | None, usual: Sequence[str], option: str
) -> str | None:
    """The column that `option` names, or else the first that has a usual name."""
    if given is None:
        lowered = {name.lower(): name for name in names}
        return next((lowered[name] for name in usual if name in lowered), None)
    if given not in names:
        raise InputError(f"There is no column {given!r} for {option}=. Choose from {list(names)}.")
    return given


class ColumnNames(NamedTuple):
    """The columns that the user named. None stands for one of a usual name."""

    image: str | None
    classes: str | None
    splits: str | None

    def class_column(self, names: Sequence[str], likelier: Sequence[str] = ()) -> str | None:
        return choose_column(names, self.classes, [*likelier, *CLASS_COLUMNS], "classes")

    def splits_in(self, frame: pl.DataFrame) -> pl.Series | None:
        name = choose_column(frame.columns, self.splits, SPLIT_COLUMNS, "splits")
        return frame[name] if name else None


class PathTable:
    """Relative paths start where most lead to a file: beside the table, here, or one folder down.

    `home` is the folder that holds both the table and that `base`, or else the base.
    """

    def __init__(self, table: Dataset, named: ColumnNames) -> None:
        self.table, self.inputs = table, table.inputs
        frame = self.columns = table.frame
        given = choose_column(frame.columns, named.image, (), "image")
        self.path_column = given or _path_column(frame)
        self.paths: list[str | None] = frame[self.path_column].cast(pl.String).to_list()
        self.class_column, self.splits = named.class_column(frame.columns), named.splits_in(frame)
        self.classes = frame[self.class_column] if self.class_column else None
        some = list(filter(None, self.paths[:_SAMPLE]))
        bases = [*([table.path.parent] if table.path else []), Path.cwd()]
        folders = [one for one in sorted(bases[0].iterdir()) if table.path and one.is_dir()]
        # train/ and test/ may hold the same names, and train.csv means the first.
        folders.sort(key=lambda one: not (table.path and one.name.startswith(table.path.stem)))
        self.base = max(
            bases + folders[:_SAMPLE],
            key=lambda base: sum(os.path.exists(base / name) for name in some),  # noqa: PTH110
        )
        self.home = self.base if self.base in bases else bases[0]

    def keep(self, changes: Changes) -> Bools:
        return np.isin(np.arange(len(self.paths)), changes.images)

    def edits(self, changes: Changes) -> Edits:
        if not (self.class_column and changes.classes):
            return {}
        items, names = zip(*changes.classes.items(), strict=True)
        return {self.class_column: NewCells(np.array(items), pl.Series(names))}


def _path_column(frame: pl.DataFrame) -> str:
    for column in frame.head(_SAMPLE):
        texts = [value for value in column if isinstance(value, str)]
        if 2 * sum(PurePath(text).suffix.lower() in IMAGE_SUFFIXES for text in texts) > len(texts):
            return column.name
    raise InputError(
        f"None of the columns {frame.columns} holds the paths of images. Name it with image=."
    )
