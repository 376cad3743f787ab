"""Hugging Face's way of keeping boxes in a row: lists side by side, or a record per object."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .boxes import Boxes, changed_target
from .changes import BoxChanges, Changes
from .path_table import CLASS_COLUMNS, choose_column

OBJECTS = "objects"
SAMPLE = 1000  # rows that tell how the boxes are kept
_CORNER_FIELDS = ("bbox", "bboxes", "boxes")
_CLASS_FIELDS = (*CLASS_COLUMNS, "categories", "category_id")
BOX_COLUMNS = (OBJECTS, *_CORNER_FIELDS, *_CLASS_FIELDS, "area", "iscrowd", "segmentation")
_NEARLY_ALL = 0.98

Row = Mapping[str, Any]


def _as_lists(row: Row) -> dict[str, Any]:
    if OBJECTS not in row:
        return {name: row[name] for name in BOX_COLUMNS if name in row}
    objects = row[OBJECTS] or {}
    if isinstance(objects, list):
        return {name: [one.get(name) for one in objects] for name in objects[0]}
    return dict(objects) if isinstance(objects, Mapping) else {}


def class_name(label: Any, names: Sequence[str] | None) -> Any:
    """A class's name, where the set numbers them; -1 stands for none, as in a test split."""
    if names is None or label is None:
        return label
    return names[label] if 0 <= label < len(names) else None


def _stored(name: str, names: Sequence[str] | None, like: Any) -> Any:
    if names is not None:
        return names.index(name)
    return int(name) if isinstance(like, int) else name


@dataclass
class BoxFields:
    """The fields for the boxes and their classes, in a row's `objects` or in the row itself.

    A `sized` box is (x, y, width, height). `names` are those of the classes' numbers.
    """

    corners: str
    label: str | None
    sized: bool
    names: Sequence[str] | None = None

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self | None:
        """A `bbox` is sized, as COCO's is, unless nearly all of them can be corners."""
        targets = list(map(_as_lists, rows))
        lists = [name for one in targets for name in one if isinstance(one[name], list)]
        if not (corners := choose_column(lists, None, _CORNER_FIELDS, "boxes")):
            return None
        boxes = np.array([box for one in targets for box in one.get(corners) or ()], float)
        if boxes.size and boxes.shape[1:] != (4,):
            return None
        sized = corners == "bbox" and bool(len(boxes))
        sized = sized and (boxes[:, 2:] > boxes[:, :2]).all(axis=1).mean() < _NEARLY_ALL
        return cls(corners, choose_column(lists, None, _CLASS_FIELDS, "boxes"), sized)

    def boxes(self, row: Row) -> Boxes:
        target = _as_lists(row)
        corners = np.array(target.get(self.corners) or [], float).reshape(-1, 4)
        if self.sized:
            corners[:, 2:] += corners[:, :2]
        labels = target.get(str(self.label)) or [None] * len(corners)
        return Boxes(corners, [class_name(label, self.names) for label in labels])

    def updates(self, row: Row, changes: BoxChanges) -> dict[str, Any]:
        """The new values of the row's columns that hold something of each box."""
        target = _as_lists(row)
        old = target.get(str(self.label)) or [None] * len(target[self.corners])
        new = {at: _stored(name, self.names, old[at]) for at, name in changes.classes.items()}
        changed = changed_target(target, len(old), changes.dropped, str(self.label), new)
        if OBJECTS not in row:
            return {name: value for name, value in changed.items() if value is not target[name]}
        if isinstance(row[OBJECTS], Mapping):
            return {OBJECTS: changed}
        return {
            OBJECTS: [
                {**one, str(self.label): new[at]} if at in new else one
                for at, one in enumerate(row[OBJECTS])
                if at not in changes.dropped
            ]
        }


def row_updates(
    row: Row, image: int, changes: Changes, label: str | None, names: Any, fields: BoxFields | None
) -> dict[str, Any]:
    """The new values in an image's row. Its class is in the column `label`, numbered by `names`."""
    new = {}
    if label and (name := changes.classes.get(image)):
        new[label] = _stored(name, names, row.get(label))
    if fields and (boxes := changes.boxes.get(image)):
        new |= fields.updates(row, boxes)
    return new
