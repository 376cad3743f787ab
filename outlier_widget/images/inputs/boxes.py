"""Boxes of one image, and the targets of detection data sets that hold them."""

import copy
from collections.abc import Mapping, Set
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError

_PER_BOX_FIELDS = ("boxes", "labels", "scores", "area", "iscrowd", "masks", "keypoints")
# These may happen to be as long as the boxes are many.
_PER_IMAGE_FIELDS = ("image", "image_id", "size", "orig_size", "shape", "metadata")
_OVERHANG = 1.05  # of its picture, up to which a box is only sloppy


@dataclass(frozen=True)
class Boxes:
    """Corners (x0, y0, x1, y1), in pixels or, if `relative`, in fractions of the image's size.

    `drawn_on` is the (width, height) that the annotator saw, where that is known.
    """

    boxes: NDArray[np.float64]
    labels: list[Any]
    relative: bool = False
    drawn_on: tuple[float, float] | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    def were_resized(self, width: float, height: float) -> bool:
        """Whether the picture has another size than these boxes were drawn on.

        Annotations often state a size wrongly, as 0 or with its sides swapped. Boxes that reach
        far beyond the stated size were not drawn on it.
        """
        stated = self.drawn_on
        if not stated or min(stated) <= 0 or stated in ((width, height), (height, width)):
            return False
        within = (self.boxes[:, 2:] <= np.multiply(stated, _OVERHANG)).all(axis=1)
        return bool(len(self) and within.mean() >= 0.5)

    def on_picture(self, width: float, height: float) -> NDArray[np.float64]:
        """The corners in the pixels of a picture of this size."""
        if self.relative:
            # Rounding keeps a fraction's last digit from adding a line of pixels to the window.
            return (self.boxes * [width, height, width, height]).round(2)
        if self.drawn_on and self.were_resized(width, height):
            scale = np.divide([width, height], self.drawn_on)
            return np.asarray(self.boxes * np.tile(scale, 2)).round(2)
        return self.boxes

    def turned(self, orientation: int) -> "Boxes":
        """Boxes drawn on the stored picture, moved onto the one that EXIF turns by a quarter."""
        if self.drawn_on is None or orientation not in (5, 6, 7, 8):
            return self
        width, height = self.drawn_on
        xs, ys = self.boxes[:, ::2], self.boxes[:, 1::2]
        across = height - ys if orientation in (6, 7) else ys
        down = width - xs if orientation in (7, 8) else xs
        return Boxes(np.stack([across, down], axis=2).reshape(-1, 4), self.labels)


def member(holder: Any, name: str) -> Any:
    """A key of a mapping or an attribute of anything else; None if there is none."""
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def plain(value: Any) -> Any:
    """Python numbers and lists in place of an array's or a tensor's."""
    return value.tolist() if hasattr(value, "tolist") else value


def as_boxes(target: Any, image: int) -> Boxes:
    """From a detection target, or from bare corners."""
    if isinstance(target, Boxes):
        return target
    given = member(target, "boxes")
    given = plain(target if given is None else given)
    try:
        corners = np.array([] if given is None else given, dtype=float)
    except (TypeError, ValueError):
        corners = np.zeros(1)
    if corners.size and (corners.shape[-1:] != (4,) or corners.ndim > 2):
        raise InputError(f"The boxes of image {image} must be rows of (x0, y0, x1, y1).")
    corners = corners.reshape(-1, 4)
    labels = plain(member(target, "labels"))
    if not isinstance(labels, list | tuple) or len(labels) != len(corners):
        labels = [None] * len(corners)
    return Boxes(corners, list(labels))


def class_number(label: Any) -> Any:
    """A label as text or a number, from a vector of scores too; None for anything else."""
    label = plain(label)
    if isinstance(label, list | tuple):
        if not label or not all(isinstance(value, int | float) for value in label):
            return None
        return label[0] if len(label) == 1 else label.index(max(label))
    return label if isinstance(label, str | int | float) else None


def like_label(label: Any, old: Any) -> Any:
    """A label in the form of an `old` one, such as a tensor or a vector of scores."""
    values = plain(old)
    if isinstance(values, list | tuple):
        label = [label] if len(values) == 1 else [float(at == label) for at in range(len(values))]
    if hasattr(old, "new_tensor"):
        return old.new_tensor(label)
    numeric = isinstance(old, np.ndarray | np.generic) and old.dtype.kind in "buif"
    return np.array(label, old.dtype)[()] if numeric else label


def changed_target(
    target: Any, count: int, dropped: Set[int], field: str, labels: Mapping[int, Any]
) -> Any:
    """A copy of a target of `count` boxes, of the same type where that can be built.

    It lacks the `dropped` boxes, and has some new `labels` in its `field`.
    """
    kept = [box for box in range(count) if box not in dropped]
    names = _PER_BOX_FIELDS
    if isinstance(target, Mapping):
        names = tuple(name for name in target if name not in _PER_IMAGE_FIELDS)
    changes = {}
    for name in names:
        values = member(target, name)
        listed = isinstance(values, list | tuple)
        if (listed or getattr(values, "ndim", 0) > 0) and len(values) == count:
            changes[name] = [values[box] for box in kept] if listed else values[kept]
    for box, label in labels.items():
        if box not in dropped:
            column = changes.setdefault(field, [None] * len(kept))
            if isinstance(column, np.ndarray) and column.dtype.kind == "U":
                column = changes[field] = column.astype(object)  # a longer name would be cut short
            column[kept.index(box)] = like_label(label, column[kept.index(box)])
    if isinstance(target, Mapping):
        return {**target, **changes}
    if hasattr(target, "_replace"):
        return target._replace(**changes)
    changed = copy.copy(target)
    try:
        for name, values in changes.items():
            object.__setattr__(changed, name, values)  # a frozen dataclass too
    except AttributeError:  # read-only properties
        return SimpleNamespace(**changes)
    return changed
