"""One way to reach the images, boxes and classes of every kind of input."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ...errors import InputError
from ..pixels import decode
from ..pixels.ranges import Pixels
from ..pixels.stacks import Regions
from .annotations import Annotations, read_annotations
from .boxes import Boxes, as_boxes, member
from .folder_names import FolderMeanings, folder_of
from .folders import printable
from .listing import open_input
from .path_table import PathTable

_LAYOUT_SAMPLE = 32  # images; a data set may be slow to give each
_LAYOUTS = {"chw": False, "channels_first": False, "hwc": True, "channels_last": True}


class Entry(NamedTuple):
    """An image as a file still to be read, as pixels, or as the reason why it has none."""

    image: Path | Pixels | str
    boxes: Boxes | None = None
    label: Any = None
    name: Any = None


def split_item(item: Any) -> tuple[Any, Any, Any]:
    """A data set's item as (image, target, metadata)."""
    if isinstance(item, tuple):
        image, target, metadata = (*item, None, None, None)[:3]
        return image, target, metadata
    if isinstance(item, Mapping):
        return item.get("image"), item if "boxes" in item else item.get("label"), item
    return item, None, None


def _channels_first(array: Pixels, axes: int, last: bool) -> Pixels:
    """An image of so many `axes`, or a stack of them."""
    if axes == 2:
        return array[..., None, :, :]
    return array.swapaxes(-1, -2).swapaxes(-2, -3) if last else array


class Source:
    """The user's images, read one at a time and never changed."""

    def __init__(
        self,
        data: Any,
        boxes: Any = None,
        layout: str | None = None,
        orientation: str = "exif",
        *,
        image: str | None = None,
        classes: Any = None,
        splits: Any = None,
    ) -> None:
        if layout is not None and str(layout).lower() not in _LAYOUTS:
            raise InputError(f"layout must be one of {', '.join(_LAYOUTS)}, not {layout!r}.")
        if orientation not in ("exif", "stored"):
            raise InputError(f"orientation must be 'exif' or 'stored', not {orientation!r}.")
        self._channels_last = None if layout is None else _LAYOUTS[layout.lower()]
        self.upright = orientation == "exif"
        listing = self.listing = open_input(data, image, classes, splits)
        self.items, self.notes = listing.items, listing.notes
        self._base = listing.folder or listing.base
        self._check_array()
        if boxes is False:
            listing.boxes = None
        self.annotation_place: Path | None = None
        self.annotations: Annotations | None = None
        unsaid = boxes is None or boxes is False
        self.given_boxes = self._own_boxes() if unsaid else self._open_boxes(boxes)
        self.boxes_in_metadata = bool(
            listing.metadata and unsaid and isinstance(listing.boxes, list)
        )

    def __len__(self) -> int:
        return len(self.items)

    def _check_array(self) -> None:
        data = self.items
        if isinstance(data, np.ndarray) and data.dtype.kind in "buif":
            one_picture = data.ndim == 3 and data.shape[2] == 3 and self._channels_last is None
            if data.ndim < 3 or one_picture:
                raise InputError(
                    f"An array of shape {data.shape} is not a stack of images. Put a single image "
                    "in a list, or reshape flat rows to (images, height, width)."
                )

    def _own_boxes(self) -> list[Boxes] | None:
        """Files that only looked like a folder's annotations do not stop its screening."""
        listing = self.listing
        try:
            return None if listing.boxes is None else self._open_boxes(listing.boxes)
        except InputError as error:
            if not listing.whole_folder:
                raise
            self.notes.append(f"No boxes were read. {error}")
            listing.boxes = self.annotation_place = None
            return None

    def _open_boxes(self, boxes: Any) -> list[Boxes]:
        if isinstance(boxes, str | os.PathLike):
            if self.file_names is None:
                raise InputError("Annotations are matched by file name, so give files.")
            self.annotation_place = Path(boxes).expanduser().resolve()
            self.annotations = read_annotations(self.annotation_place, self.file_paths)
            self.notes += self.annotations.notes
            return self.annotations.boxes
        if len(boxes) != len(self):
            raise InputError(
                f"boxes has {len(boxes):,} entries for {len(self):,} images. Give one list of "
                "boxes per image, empty where it has none."
            )
        return [as_boxes(target, index) for index, target in enumerate(boxes)]

    @cached_property
    def holds_files(self) -> bool:
        """Whether the items name files, which are then ours to read."""
        if isinstance(self.listing.holder, PathTable):
            return True
        listed = isinstance(self.items, list | tuple | np.ndarray)
        return listed and isinstance(split_item(self.items[0])[0], str | os.PathLike)

    @cached_property
    def file_names(self) -> Sequence[str] | None:
        """Each image's file as the input spells it, if they all have one."""
        if not self.holds_files:
            return self.listing.files
        if isinstance(self.listing.holder, PathTable):
            return [name or "" for name in self.items]
        names = [split_item(item)[0] for item in self.items]
        named = all(isinstance(name, str | os.PathLike) for name in names)
        return list(map(str, names)) if named else None

    @cached_property
    def file_paths(self) -> list[Path]:
        return list(map(self.resolved, self.file_names or ()))

    @cached_property
    def folder_meanings(self) -> FolderMeanings | None:
        if self.file_names is None:
            return None
        return FolderMeanings(map(folder_of, self.file_names), self.listing.folder is not None)

    @cached_property
    def masks(self) -> dict[Path, Path | None]:
        pairs = self.listing.masks.items()
        return {self._path(mask): self._path(own) if own else None for mask, own in pairs}

    def resolved(self, name: Any) -> Path:
        return Path(os.path.normpath(self._path(name)))

    @cached_property
    def in_memory(self) -> bool:
        return isinstance(self.items, list | tuple | np.ndarray) and not self.holds_files

    def _path(self, name: Any) -> Path:
        return self._base / (str(name) if self.listing.folder else Path(name).expanduser())

    def entry(self, index: int) -> Entry:
        boxes = self.given_boxes[index] if self.given_boxes else None
        if self.stack is not None:
            return Entry(self.stack[index], boxes)
        label = name = None
        try:
            image = self.items[index]
        except Exception as error:  # a data set that decodes files fails on a bad one
            return Entry(decode.why_unreadable(error), boxes)
        if image is None and self.holds_files:
            return Entry("no path is given", boxes)
        if type(image) is not np.ndarray:
            image, label, metadata = split_item(image)
            name = member(metadata, "id")
            if member(label, "boxes") is not None:
                boxes, label = as_boxes(label, index) if boxes is None else boxes, None
            if isinstance(image, str | os.PathLike):
                return Entry(self._path(image), boxes, label, printable(str(image)))
        try:
            return Entry(self._pixels(image), boxes, label, name)
        except (ValueError, OSError) as error:
            return Entry(decode.why_unreadable(error), boxes, label, name)

    @cached_property
    def stack(self) -> Regions | None:
        """Plain arrays of one shape and type as (C, H, W), so that the layout is checked once."""
        items = self.items
        if type(items) is list:
            kinds = {type(item) is np.ndarray and (item.shape, item.dtype) for item in items}
            if len(kinds) > 1 or False in kinds:
                return None
        elif type(items) is not np.ndarray or items.ndim < 3:
            return None
        if np.ndim(items[0]) not in (2, 3):
            return None
        try:
            self._pixels(items[0])
        except decode.UnreadableImage:
            return None
        layout = items[0].ndim, self._has_channels_last(items[0].shape)
        if isinstance(items, list):
            return [_channels_first(item, *layout) for item in items]
        return _channels_first(items, *layout)

    def _pixels(self, image: Any) -> Pixels:
        if isinstance(image, Image.Image):
            return decode.picture_pixels(image, self.upright)
        array = decode.as_array(image)
        pixels = _channels_first(array, array.ndim, self._has_channels_last(array.shape))
        decode.refuse_size(pixels.shape[2], pixels.shape[1])
        return pixels

    def _has_channels_last(self, shape: tuple[int, ...]) -> bool:
        if self._channels_last is not None or len(shape) < 3:
            return bool(self._channels_last)
        last = decode.channels_are_last(shape)
        return self._usually_channels_last if last is None else last

    @cached_property
    def _usually_channels_last(self) -> bool:
        """Settles shapes such as (3, 50, 3) by the first images that leave no doubt."""
        images = (
            split_item(self.items[index])[0] for index in range(min(len(self), _LAYOUT_SAMPLE))
        )
        shapes = [tuple(image.shape) for image in images if getattr(image, "ndim", 0) == 3]
        votes = Counter(map(decode.channels_are_last, shapes))
        if votes[True] or votes[False]:
            return votes[True] > votes[False]
        return all(shape[2] == 3 != shape[0] for shape in shapes) and bool(shapes)

    def pixels(self, index: int, at_least: int | None = None) -> Pixels:
        """One image as (C, H, W); raises `UnreadableImage` or `OSError`."""
        image = self.entry(index).image
        if isinstance(image, str):
            raise decode.UnreadableImage(image)
        return (
            decode.file_pixels(image, self.upright, at_least) if isinstance(image, Path) else image
        )

    @cached_property
    def class_names(self) -> Mapping[Any, Any]:
        """By their numbers, where the data set has them; a split of one has its parent's."""
        holder, names = self.items, None
        while holder is not None and not names:
            names = member(member(holder, "metadata"), "index2label")
            names = names or member(holder, "index2label") or member(holder, "classes")
            holder = getattr(holder, "dataset", None)
        if isinstance(names, Sequence):
            return dict(enumerate(names))
        return names if isinstance(names, Mapping) else {}
