"""Hugging Face's `Dataset` and `DatasetDict`, known by their shape so that nothing is imported."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..errors import InputError
from .boxes import Boxes, changed_target
from .changes import Changes
from .path_table import CLASS_COLUMNS, SPLIT_COLUMNS, choose_column

_BOX_COLUMNS = ("bbox", "bboxes", "boxes")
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


def _of_type(features: Mapping[str, Any], name: str) -> list[str]:
    return [column for column, feature in features.items() if type(feature).__name__ == name]


def _inner(feature: Any) -> Any:
    return getattr(feature, "feature", feature)


class HubSet:
    """The splits in turn, as one data set of (image, target, metadata)."""

    def __init__(
        self,
        data: Any,
        image: str | None = None,
        classes: str | None = None,
        splits: str | None = None,
    ) -> None:
        self._data = data
        self._parts: dict[Any, Any] = dict(data) if isinstance(data, Mapping) else {None: data}
        if not all(hasattr(part, "__len__") for part in self._parts.values()):
            raise InputError("A streamed data set cannot be screened. Load it without streaming.")
        features = next(iter(self._parts.values())).features
        names = list(features)
        pictures = [name.lower() for name in _of_type(features, "Image")]
        self._image = choose_column(names, image, ["image", *pictures, "img"], "image")
        if self._image is None:
            raise InputError(f"None of the columns {names} holds images. Name it with image=.")
        labelled = [name.lower() for name in _of_type(features, "ClassLabel")]
        self._label = choose_column(names, classes, ["label", *labelled, *CLASS_COLUMNS], "classes")
        self._objects = "objects" if "objects" in names else None
        fields = _inner(features.get(self._objects)) or features
        self._corners = choose_column(list(fields), None, _BOX_COLUMNS, "boxes")
        self._box_label = choose_column(list(fields), None, CLASS_COLUMNS, "boxes")
        if self._corners and not self._objects and self._label == self._box_label:
            self._label = None
        self._class_names = getattr(features.get(self._label), "names", None)
        self._box_class_names = getattr(_inner(fields.get(self._box_label)), "names", None)

        self._starts = [0, *accumulate(map(len, self._parts.values()))]
        stored = [part.with_format(None) for part in self._parts.values()]
        self._pictures = [part.select_columns([self._image]) for part in stored]
        self.columns = pl.concat(map(self._plain_columns, stored), how="diagonal_relaxed")
        column = choose_column(self.columns.columns, splits, SPLIT_COLUMNS, "splits")
        self.splits = self.columns[column].to_list() if column else None
        if isinstance(data, Mapping) and not splits:
            self.splits = [str(name) for name, part in data.items() for _ in range(len(part))]
        self._sized = self._corners == "bbox" and self._boxes_have_sizes()

    def _plain_columns(self, part: Any) -> pl.DataFrame:
        wanted: list[str | None] = [
            *_of_type(part.features, "Value"),
            *_of_type(part.features, "ClassLabel"),
        ]
        wanted += [self._label, self._objects or self._corners, self._box_label]
        chosen = [name for name in part.column_names if name in wanted and name != self._image]
        if not chosen:
            return pl.DataFrame({"row": range(len(part))})
        return pl.DataFrame(part.select_columns(chosen).with_format("arrow")[:])

    def _target(self, index: int) -> dict[str, Any]:
        row = self.columns.row(index, named=True)
        objects = row[self._objects] or {} if self._objects else row
        if isinstance(objects, list):
            return {name: [one[name] for one in objects] for name in (objects or [()])[0]}
        return dict(objects)

    def _boxes_have_sizes(self) -> bool:
        """A `bbox` is COCO's (x, y, width, height) unless nearly all of them can be corners."""
        some = range(0, len(self), max(1, len(self) // 1000))
        boxes = np.array([box for at in some for box in self._target(at).get("bbox") or ()])
        return boxes.ndim == 2 and (boxes[:, 2:4] > boxes[:, :2]).all(axis=1).mean() < 0.98

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> tuple[Any, Any, Any]:
        part = bisect_right(self._starts, index) - 1
        image = self._pictures[part][index - self._starts[part]][self._image]
        name = self.columns["id"][index] if "id" in self.columns.columns else None
        return image, self._boxes(index) if self._corners else None, {"id": name}

    def _boxes(self, index: int) -> Boxes:
        target = self._target(index)
        corners = np.array(target.get(str(self._corners)) or [], float).reshape(-1, 4)
        if self._sized:
            corners[:, 2:] += corners[:, :2]
        labels = target.get(str(self._box_label)) or [None] * len(corners)
        return Boxes(corners, [_named(label, self._box_class_names) for label in labels])

    @property
    def classes(self) -> list[Any] | None:
        if self._label is None or self.columns[self._label].dtype.is_nested():
            return None
        return [_named(label, self._class_names) for label in self.columns[self._label]]

    @property
    def inputs(self) -> list[Path]:
        files = (file for part in self._parts.values() for file in part.cache_files)
        return list(dict.fromkeys(Path(file["filename"]).parent for file in files))

    def allowed(self, of_boxes: bool) -> list[str] | None:
        """The only classes that the column can hold, if it numbers them."""
        names: list[str] | None = self._box_class_names if of_boxes else self._class_names
        return names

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
        updates = [self._updates(start + row, changes) for row in edited]
        new = stored.select(edited, keep_in_memory=True).map(
            lambda _, at: updates[at],
            with_indices=True,
            input_columns=list(updates[0])[:1],
            features=part.features,
            keep_in_memory=True,
            load_from_cache_file=False,
        )
        moved = {row: len(part) + at for at, row in enumerate(edited)}
        joined = concatenate_datasets([stored, new], info=part.info, split=part.split)
        joined = joined.select([moved.get(row, row) for row in rows], keep_in_memory=True)
        shown = dict(part.format)
        return joined.with_format(**shown.pop("format_kwargs"), **shown)

    def _updates(self, index: int, changes: Changes) -> dict[str, Any]:
        """The new values of all the columns that cleaning can change."""
        row, updates = self.columns.row(index, named=True), {}
        if self._label:
            name = changes.classes.get(index)
            old = row[self._label]
            updates[self._label] = old if name is None else _stored(name, self._class_names, old)
        if self._corners:
            target = self._target(index)
            fields = list(target) if self._objects else [self._corners, self._box_label]
            target = {name: target[name] for name in fields if name}
            if boxes := changes.boxes.get(index):
                old = target.get(str(self._box_label), [])
                new = {
                    box: _stored(name, self._box_class_names, old[box])
                    for box, name in boxes.classes.items()
                }
                count = len(target[self._corners])
                target = changed_target(target, count, boxes.dropped, str(self._box_label), new)
            if self._objects and isinstance(row[self._objects], list):
                lines = zip(*target.values(), strict=True)
                updates[self._objects] = [dict(zip(target, line, strict=True)) for line in lines]
            else:
                updates |= {self._objects: target} if self._objects else target
        return updates


def _named(label: Any, names: list[str] | None) -> Any:
    """A class's name; -1 stands for none, as in a test split."""
    if names is None or label is None:
        return label
    return names[label] if 0 <= label < len(names) else None


def _stored(name: str, names: list[str] | None, like: Any) -> Any:
    if names is not None:
        return names.index(name)
    return int(name) if isinstance(like, int) else name
