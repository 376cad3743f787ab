"""Hugging Face's `Dataset` and `DatasetDict`, known by their shape so that nothing is imported."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import polars as pl

from ...errors import InputError
from .changes import Changes
from .objects import BOX_COLUMNS, OBJECTS, SAMPLE, BoxFields, class_name, row_updates
from .path_table import ColumnNames, choose_column

_SAVED_MARKS = (("dataset_dict.json",), ("dataset_info.json", "state.json"))


def is_hub_set(data: Any) -> bool:
    if isinstance(data, Mapping):
        return bool(data) and all(map(is_hub_set, data.values()))
    return hasattr(data, "features") and hasattr(data, "select_columns")


def saved_hub_set(folder: Path) -> Any:
    """The set that `save_to_disk` wrote into this folder, or None."""
    if not any(all((folder / name).is_file() for name in marks) for marks in _SAVED_MARKS):
        return None
    try:
        from datasets import load_from_disk
    except ImportError as error:
        raise InputError(f"{folder} is a Hugging Face set. Run: pip install datasets") from error
    return load_from_disk(str(folder))


def _of_type(features: Mapping[str, Any], *names: str) -> list[str]:
    return [column for column, feature in features.items() if type(feature).__name__ in names]


def _inner(feature: Any) -> Any:
    return getattr(feature, "feature", feature)


class HubSet:
    """The splits in turn, as one data set of (image, target, metadata)."""

    def __init__(self, data: Any, named: ColumnNames) -> None:
        self._data = data
        self._parts: dict[Any, Any] = dict(data) if isinstance(data, Mapping) else {None: data}
        if not all(hasattr(part, "__len__") for part in self._parts.values()):
            raise InputError("A streamed data set cannot be screened. Load it without streaming.")
        features = next(iter(self._parts.values())).features
        names = list(features)
        pictures = [name.lower() for name in _of_type(features, "Image")]
        self._image = choose_column(names, named.image, ["image", *pictures, "img"], "image")
        if self._image is None:
            raise InputError(f"None of the columns {names} holds images. Name it with image=.")
        labelled = [name.lower() for name in _of_type(features, "ClassLabel")]
        self._label = named.class_column(names, ["label", *labelled])
        self._starts = [0, *accumulate(map(len, self._parts.values()))]
        stored = [part.with_format(None) for part in self._parts.values()]
        self._pictures = [part.select_columns([self._image]) for part in stored]
        self.columns = pl.concat(map(self._plain_columns, stored), how="diagonal_relaxed")
        self.splits: Any = named.splits_in(self.columns)
        if isinstance(data, Mapping) and not named.splits:
            self.splits = [str(name) for name, part in data.items() for _ in range(len(part))]
        self._class_names = getattr(features.get(self._label), "names", None)
        sample = self.columns.gather_every(max(1, len(self) // SAMPLE))
        self._fields = BoxFields.of(sample.iter_rows(named=True))
        if self._fields:
            inner = _inner(features.get(OBJECTS)) or features
            self._fields.names = getattr(_inner(inner.get(self._fields.label)), "names", None)

    def _plain_columns(self, part: Any) -> pl.DataFrame:
        """All that may tell of a picture's class, group or boxes, and nothing bulky."""
        wanted = [self._label, *_of_type(part.features, "Value", "ClassLabel"), *BOX_COLUMNS]
        chosen = [name for name in part.column_names if name in wanted and name != self._image]
        if not chosen:
            return pl.DataFrame({"row": range(len(part))})
        return pl.DataFrame(part.select_columns(chosen).with_format("arrow")[:])

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[Any, Any, Any]:
        part = bisect_right(self._starts, index) - 1
        image = self._pictures[part][index - self._starts[part]][self._image]
        name = self.columns["id"][index] if "id" in self.columns.columns else None
        boxes = self._fields and self._fields.boxes(self.columns.row(index, named=True))
        return image, boxes, {"id": name}

    @cached_property
    def classes(self) -> list[Any] | None:
        if self._label is None or self.columns[self._label].dtype.is_nested():
            return None
        return [class_name(label, self._class_names) for label in self.columns[self._label]]

    @property
    def inputs(self) -> list[Path]:
        files = (file for part in self._parts.values() for file in part.cache_files)
        return list(dict.fromkeys(Path(file["filename"]).parent for file in files))

    @property
    def allowed(self) -> list[str]:
        """The only classes that the set can hold, if it numbers them."""
        return [*(self._class_names or ()), *((self._fields and self._fields.names) or ())]

    def cleaned(self, changes: Changes) -> Any:
        parts = {
            name: self._cleaned_part(part, start, changes)
            for (name, part), start in zip(self._parts.items(), self._starts, strict=False)
        }
        return parts[None] if None in parts else type(self._data)(parts)

    def _cleaned_part(self, part: Any, start: int, changes: Changes) -> Any:
        """In memory throughout, as the library would otherwise write beside the original."""
        from datasets import concatenate_datasets

        rows = [image - start for image in changes.images if 0 <= image - start < len(part)]
        edited = [
            row for row in rows if start + row in changes.classes or start + row in changes.boxes
        ]
        if not edited:
            return part.select(rows, keep_in_memory=True)
        stored = part.with_format(None)
        images = [start + row for row in edited]
        updates = [
            row_updates(row, image, changes, self._label, self._class_names, self._fields)
            for image, row in zip(images, self.columns[images].to_dicts(), strict=True)
        ]
        # Every row must give the same columns.
        columns = list(dict.fromkeys(name for each in updates for name in each))
        old = self.columns[images, columns].to_dicts()
        new = stored.select(edited, keep_in_memory=True).map(
            lambda _, at: old[at] | updates[at],
            with_indices=True,
            input_columns=columns[:1],
            features=part.features,
            keep_in_memory=True,
            load_from_cache_file=False,
        )
        moved = {row: len(part) + at for at, row in enumerate(edited)}
        joined = concatenate_datasets([stored, new], info=part.info, split=part.split)
        joined = joined.select([moved.get(row, row) for row in rows], keep_in_memory=True)
        shown = dict(part.format)
        return joined.with_format(**shown.pop("format_kwargs"), **shown)
