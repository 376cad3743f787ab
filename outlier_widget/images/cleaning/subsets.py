"""The images and boxes that stay, with their corrections, as the kind of object that came in."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..inputs.boxes import Boxes, changed_target, like_label, member
from ..inputs.changes import BoxChanges, Changes
from ..inputs.hub import HubSet
from ..inputs.listing import ClassedArray, ImageList
from ..inputs.path_table import PathTable
from ..inputs.sources import Source, split_item
from ..labelling import Labelling


class Subset:
    """A view of a data set with the changes made. It reads nothing ahead."""

    def __init__(self, dataset: Any, changes: Changes, stored: Mapping[str, Any]) -> None:
        self.dataset, self.indices = dataset, list(changes.images)
        self._changes, self._stored = changes, stored
        for name in ("metadata", "index2label", "classes"):
            if (value := member(dataset, name)) is not None:
                setattr(self, name, value)

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __getitem__(self, position: int) -> Any:
        index = self.indices[position]
        item = self.dataset[index]
        target = split_item(item)[1]
        if boxes := self._changes.boxes.get(index):
            labels = {box: self._stored.get(name, name) for box, name in boxes.classes.items()}
            count = len(member(target, "boxes"))
            target = changed_target(target, count, boxes.dropped, "labels", labels)
            if isinstance(item, Mapping):
                return target
        elif (name := self._changes.classes.get(index)) is not None:
            target = like_label(self._stored.get(name, name), target)
            if isinstance(item, Mapping):
                return {**item, "label": target}
        else:
            return item
        parts = (item[0], target, *item[2:])
        return item._make(parts) if hasattr(item, "_make") else parts


def subset(source: Source, labelling: Labelling, changes: Changes) -> Any:
    """What does not lie in the images is in the result's `classes`, `splits` and `boxes`."""
    holder, items, given = source.listing.holder, source.items, source.given_boxes
    inner = Changes(
        changes.images,
        {} if labelling.classes_lie_apart else changes.classes,
        {} if given else changes.boxes,
    )
    if isinstance(holder, HubSet):
        return holder.cleaned(inner)
    if isinstance(holder, PathTable):
        return holder.table.cleaned(holder.keep(changes), holder.edits(inner))
    apart: dict[str, Any] = {}
    if labelling.classes_lie_apart:
        apart["classes"] = labelling.labels_after(changes)
    if given:
        apart["boxes"] = [boxes_after(given[at], changes.boxes.get(at)) for at in changes.images]
    result: Any = Subset(items, inner, labelling.stored)
    if source.listing.folder:
        result = ImageList(source.file_paths[image] for image in changes.images)
    elif hasattr(items, "shape") and not given and not inner.boxes:
        result = items[list(changes.images)]
        if not changes.classes:
            return result
        result = result.view(ClassedArray) if isinstance(result, np.ndarray) else result
    elif isinstance(items, tuple) and not given and not (apart and changes.classes):
        return tuple(result)
    elif isinstance(items, list | tuple | np.ndarray):
        result = ImageList(result)
    if isinstance(result, ImageList) and labelling.splits is not None:
        apart["splits"] = labelling.splits.gather(list(changes.images)).to_list()
    # On a view of a data set, `classes` already means the names of the classes.
    if isinstance(result, Subset) and "classes" in apart:
        apart["labels"] = apart.pop("classes")
    vars(result).update(apart)
    return result


def boxes_after(boxes: Boxes, changes: BoxChanges | None) -> Boxes:
    if changes is None:
        return boxes
    kept = [box for box in range(len(boxes)) if box not in changes.dropped]
    labels = [changes.classes.get(box, boxes.labels[box]) for box in kept]
    return replace(boxes, boxes=boxes.boxes[kept], labels=labels)
