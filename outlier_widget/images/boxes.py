"""Boxes of one image, and the targets of detection data sets that hold them."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

_PER_BOX_FIELDS = ("boxes", "labels", "scores", "area", "iscrowd", "masks", "keypoints")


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


def keep_boxes(target: Any, kept: NDArray[np.bool_]) -> Any:
    """A copy of a target, of the same type where that can be built, with only some boxes."""
    if kept.all():
        return target
    positions = np.flatnonzero(kept).tolist()
    changes = {}
    for name in _PER_BOX_FIELDS:
        values = member(target, name)
        if values is not None and len(values) == len(kept):
            listed = isinstance(values, list | tuple)
            changes[name] = [values[at] for at in positions] if listed else values[positions]
    if isinstance(target, Mapping):
        return {**target, **changes}
    if hasattr(target, "_replace"):
        return target._replace(**changes)
    if dataclasses.is_dataclass(target) and not isinstance(target, type):
        return dataclasses.replace(target, **changes)
    changed = copy.copy(target)
    try:
        for name, values in changes.items():
            setattr(changed, name, values)
    except AttributeError:  # read-only properties
        return SimpleNamespace(**changes)
    return changed
