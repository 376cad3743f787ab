"""An image data set as a table of statistics plus a source of thumbnails."""

from collections import Counter
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from ..dataset import Edits
from ..errors import InputError
from ..support.files import PathLike
from ..support.progress import ShowProgress
from .boxes import plain
from .calculate import statistics
from .flags import METRICS
from .measure import Plan
from .ranges import EIGHT_BIT, Range, checked_range
from .sources import Source
from .subsets import subset
from .survey import survey
from .thumbnails import BoxOutline, crop, display_range, encode


class ImageSet:
    """Measured images. The items are the images in order, then all their boxes.

    `ranges` fixes the value range of some storage types. The other options are those of
    `screen_images`.
    """

    def __init__(
        self,
        images: Any,
        *,
        boxes: Any = None,
        classes: Any = None,
        layout: str | None = None,
        value_range: tuple[float, float] | None = None,
        orientation: str = "exif",
        executor: Any = None,
        cache: bool = True,
        progress: ShowProgress = True,
        ranges: dict[str, Range] | None = None,
    ) -> None:
        source = self.source = Source(images, boxes=boxes, layout=layout, orientation=orientation)
        if classes is not None and len(classes) != len(source):
            raise InputError(f"classes has {len(classes):,} entries for {len(source):,} images.")
        plan = Plan(
            review=True,
            upright=source.upright,
            value_range=checked_range(value_range),
            ranges=ranges or {},
        )
        found = survey(source, plan, executor=executor, cache=cache, progress=progress)
        if source.folder is None and not source.holds_files and len(found.problems) == len(source):
            raise InputError(f"None of the items is an image. The first: {found.problems[0]}.")
        self.path: Path | None = source.folder
        self.image_count = len(source)
        self.notes = tuple(source.notes)
        self.ranges = found.ranges
        self.problems = found.problems
        """Why an image could not be read, by its position."""
        self.records = found.records
        if len(self.records) > self.image_count:
            self.records = self.records.take(np.argsort(self.records["target"] >= 0, kind="stable"))
        self.item_id: NDArray[np.int64] = self.records["item"].copy()
        self.target_id: NDArray[np.int64] = self.records["target"].astype(np.int64)
        self.box_corners: NDArray[np.float64] = self.records["corners"]
        self.ids = self._name_items(found.names)
        if classes is not None:
            labels = dict(enumerate(map(source.class_name, classes)))
        else:
            labels = found.labels or self._folder_classes(found.names)
        self.classes = self._classify_items(labels, found.box_labels)

    kind = "images"
    editable = ()

    @property
    def noun(self) -> str:
        return "image" if len(self) == self.image_count else "item"

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"ImageSet({self.image_count:,} images, {len(self) - self.image_count:,} boxes)"

    def _name_items(self, names: dict[int, Any]) -> pl.Series | None:
        """Paths, or the metadata's ids if they are complete; a box adds "#" and its number."""
        texts = [str(plain(name)) for name in names.values()]
        if len(texts) < self.image_count:
            return None
        if len(set(texts)) < len(texts):
            if self.source.holds_files:
                twice = Counter(texts).most_common(1)[0][0]
                raise InputError(f"{twice} is listed more than once. List each file once.")
            return None
        boxes = zip(self.item_id[len(texts) :], self.target_id[len(texts) :], strict=True)
        return pl.Series("id", texts + [f"{texts[item]}#{target}" for item, target in boxes])

    def _folder_classes(self, names: dict[int, Any]) -> dict[int, Any]:
        """The folders between the images' common folder and each image."""
        if not self.source.holds_files:
            return {}
        parents = {
            item: str(name).replace("\\", "/").rpartition("/")[0] for item, name in names.items()
        }
        parts = {parent: PurePath(parent).parts for parent in set(parents.values())}
        shared = 0
        if self.path is None:
            levels = zip(*parts.values(), strict=False)
            shared = next(
                (at for at, level in enumerate(levels) if len(set(level)) > 1),
                min(map(len, parts.values())),
            )
        labels = {parent: "/".join(steps[shared:]) or None for parent, steps in parts.items()}
        return {item: labels[parent] for item, parent in parents.items()}

    def _classify_items(
        self, labels: dict[int, Any], box_labels: dict[int, list[Any]]
    ) -> pl.Series | None:
        names = [labels.get(item) for item in range(self.image_count)]
        names += [self.source.class_name(one) for boxes in box_labels.values() for one in boxes]
        classes = pl.Series("class", names, pl.String)
        return None if classes.null_count() == len(classes) else classes

    @cached_property
    def digests(self) -> pl.Series:
        """Each image's content digest."""
        return pl.Series("digest", self.records["digest"][: self.image_count]).cast(pl.String)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A line of statistics per item."""
        columns = statistics(self.records)
        return pl.DataFrame({name: columns[name] for name in (*METRICS, "invalid_box")})

    @cached_property
    def display_ranges(self) -> dict[str, Range]:
        """One range per storage type, so that a dark picture looks dark beside the others."""
        shown = dict(self.ranges)
        images = self.records[: self.image_count]
        for storage in shown.keys() - {"uint8"}:
            maxima = images["extremes"][images["storage"] == storage.encode(), 1]
            if len(maxima := maxima[np.isfinite(maxima)]):
                shown[storage] = display_range(shown[storage], float(np.quantile(maxima, 0.9)))
        return shown

    def thumbnail(self, item: int, size: int) -> tuple[bytes, str]:
        """Encoded bytes and their media type: a crop for a box, a cross if there is no picture."""
        image, is_box = int(self.item_id[item]), self.target_id[item] >= 0
        if image in self.problems:
            return encode(None, EIGHT_BIT, size)
        try:
            pixels = self.source.pixels(image, at_least=None if is_box else size)
        except (ValueError, OSError):
            return encode(None, EIGHT_BIT, size)
        shown = self.display_ranges.get(pixels.dtype.name, EIGHT_BIT)
        return encode(crop(pixels, self.box_corners[item]) if is_box else pixels, shown, size)

    def _box_items(self, image: int) -> range:
        start, stop = np.searchsorted(self.item_id[self.image_count :], [image, image + 1])
        return range(self.image_count + start, self.image_count + stop)

    def boxes(self, item: int) -> list[BoxOutline]:
        """The boxes of the item's image."""
        image = int(self.item_id[item])
        outlines: list[BoxOutline] = []
        for box in self._box_items(image):
            fractions = self.box_corners[box] / self.records["shape"][image, [2, 1, 2, 1]]
            if np.isfinite(fractions).all():
                x0, y0, x1, y1 = fractions.tolist()
                label = None if self.classes is None else self.classes[box]
                outlines.append(BoxOutline(item=box, label=label, x0=x0, y0=y0, x1=x1, y1=y1))
        return outlines

    @property
    def inputs(self) -> tuple[Path, ...]:
        return (self.path,) if self.path else ()

    def checked_value(self, column: str, value: object) -> Any:
        raise InputError(f"{column!r} cannot be corrected in an image set. Rule on the image.")

    def save(self, path: PathLike, keep: ArrayLike, edits: Edits) -> Path:
        raise InputError("An image set cannot be saved. Call cleaned() for the images that stay.")

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        """The input without the items that `keep` leaves out; paths for a folder."""
        kept = np.asarray(keep, dtype=bool)
        return self._subset(np.flatnonzero(kept[: self.image_count]).tolist(), kept)

    def take(self, items: ArrayLike) -> Any:
        """The chosen images with all their boxes; for a chosen box alone, its image with it."""
        positions = np.asarray(items, dtype=np.int64)
        chosen = np.zeros(len(self), bool)
        chosen[positions] = True
        images = list(dict.fromkeys(self.item_id[positions].tolist()))
        return self._subset(images, chosen | chosen[self.item_id])

    def _subset(self, images: list[int], kept: NDArray[np.bool_]) -> Any:
        losing = np.unique(self.item_id[self.image_count :][~kept[self.image_count :]]).tolist()
        return subset(self.source, images, {at: kept[self._box_items(at)] for at in losing})
