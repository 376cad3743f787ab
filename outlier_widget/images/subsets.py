"""Some of the user's images and boxes, as the kind of object that they came in."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boxes import Boxes, keep_boxes, member
from .sources import Source

BoxMasks = Mapping[int, NDArray[np.bool_]]


class Subset:
    """A view of a data set without some of its images and boxes. It reads nothing ahead."""

    def __init__(self, dataset: Any, indices: list[int], box_masks: BoxMasks) -> None:
        self.dataset, self.indices, self._box_masks = dataset, indices, box_masks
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
        kept = self._box_masks.get(index)
        if kept is None:
            return item
        if isinstance(item, Mapping):
            return keep_boxes(item, kept)
        parts = (item[0], keep_boxes(item[1], kept), *item[2:])
        return item._make(parts) if hasattr(item, "_make") else parts


class ImagesWithBoxes(list[Any]):
    """Images whose boxes came apart from them; `boxes` has each image's remaining boxes."""

    def __init__(self, images: Iterable[Any], boxes: list[Boxes]) -> None:
        super().__init__(images)
        self.boxes = boxes


def subset(source: Source, indices: list[int], box_masks: BoxMasks) -> Any:
    """`box_masks` says, for the images that lose a box, which boxes stay."""
    items = source.items
    if source.given_boxes is not None:
        boxes = [
            keep_boxes(source.given_boxes[index], box_masks.get(index, np.ones(0, bool)))
            for index in indices
        ]
        images = _images(source, indices, {})
        if isinstance(images, Subset):
            images.boxes = boxes  # type: ignore[attr-defined]
            return images
        return ImagesWithBoxes(images, boxes)
    if hasattr(items, "shape") and not box_masks:
        return items[indices]
    return _images(source, indices, box_masks)


def _images(source: Source, indices: list[int], box_masks: BoxMasks) -> Any:
    if source.folder:
        return [source.entry_path(index) for index in indices]
    view = Subset(source.items, indices, box_masks)
    if isinstance(source.items, list | np.ndarray):
        return list(view)
    return tuple(view) if isinstance(source.items, tuple) else view
