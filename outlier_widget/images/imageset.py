"""An image data set as a table of statistics plus a source of thumbnails."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from ..dataset import Edits
from ..errors import InputError
from ..identity import Identity
from ..support.files import PathLike, drafted, new_place
from ..support.progress import ShowProgress
from ..tables.names import counted
from .cleaning.saving import write_set
from .cleaning.subsets import subset
from .identity import ImageIdentity
from .inputs.annotations import Yolo
from .inputs.boxes import plain
from .inputs.changes import BoxChanges, Changes
from .inputs.folders import printable
from .inputs.sources import Source
from .labelling import Labelling
from .measuring.calculate import statistics_of
from .measuring.flags import METRICS
from .measuring.survey import survey
from .pixels.ranges import EIGHT_BIT, Range
from .pixels.thumbnails import BoxOutline, display_range, thumbnail_file

CLASS, SPLIT = "class", "split"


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
        splits: Any = None,
        image: str | None = None,
        layout: str | None = None,
        value_range: tuple[float, float] | None = None,
        orientation: str = "exif",
        executor: Any = None,
        cache: bool = True,
        progress: ShowProgress = True,
        ranges: dict[str, Range] | None = None,
    ) -> None:
        source = self.source = Source(
            images, boxes, layout, orientation, image=image, classes=classes, splits=splits
        )
        found = self.found = survey(
            source, value_range, executor, cache, progress, review=True, ranges=ranges or {}
        )
        if not source.holds_files and len(found.problems) == len(source):
            raise InputError(f"None of the items is an image. The first: {found.problems[0]}.")
        self.path: Path | None = source.listing.origin
        self.image_count = len(source)
        self.ranges = found.ranges
        self.problems = found.problems
        """Why an image could not be read, by its position."""
        self.records = found.records
        self.has_boxes = len(self.records) > self.image_count
        if self.has_boxes:
            self.records = self.records.take(np.argsort(self.records["target"] >= 0, kind="stable"))
        self.item_id: NDArray[np.int64] = self.records["item"].copy()
        self.target_id: NDArray[np.int64] = self.records["target"].astype(np.int64)
        self.is_box = self.target_id >= 0
        self.ids = self._name_items(found.names)
        self._labelling = Labelling(source, found)
        self.classes = self._labelling.classes
        self.class_labels = self._labelling.stored
        """By each class's name, the label that stands for it in the input."""
        self.splits = self._labelling.splits
        """Each image's split, if any has one."""
        self.resized = {
            image: boxes
            for image, boxes in found.boxes.items()
            if image not in self.problems
            and boxes.were_resized(*self.records["shape"][image, [2, 1]].tolist())
        }
        """The boxes of each image that has another size than they were drawn on."""
        self.notes = (*source.notes, *self._resizing_note())

    kind = "images"
    editable = (CLASS,)
    column_noun = "statistic"
    suffix = ""

    @property
    def repairs(self) -> tuple[str, ...]:
        """Imputing gives a confirmed item its suggested class, and drops one that has none."""
        return ("drop",) if self.classes is None else ("drop", "impute")

    @property
    def noun(self) -> str:
        return "item" if self.has_boxes else "image"

    def __len__(self) -> int:
        return len(self.records)

    def __repr__(self) -> str:
        return f"ImageSet({self.image_count:,} images, {len(self) - self.image_count:,} boxes)"

    def _name_items(self, names: dict[int, Any]) -> pl.Series | None:
        """Paths, or the metadata's ids if they are complete; a box adds "#" and its number."""
        texts = [str(plain(name)) for name in names.values()]
        if (files := self.source.file_names) and len(texts) < self.image_count:
            texts = [printable(name) or f"row {row}" for row, name in enumerate(files)]
        if len(texts) < self.image_count:
            return None
        if len(set(texts)) < len(texts):
            if self.source.holds_files:
                twice = Counter(texts).most_common(1)[0][0]
                raise InputError(f"{twice} is listed more than once. List each file once.")
            return None
        boxes = zip(self.item_id[len(texts) :], self.target_id[len(texts) :], strict=True)
        return pl.Series("id", texts + [f"{texts[item]}#{target}" for item, target in boxes])

    def _resizing_note(self) -> list[str]:
        if not self.resized:
            return []
        image = next(iter(self.resized))
        name = f"image {image}" if self.ids is None else self.ids[image]
        _, height, width = self.records["shape"][image]
        stated = " × ".join(f"{side:g}" for side in self.resized[image].drawn_on or ())
        return [
            f"Annotations state another size for {counted(len(self.resized), 'image')}: {name} "
            f"is {width:.0f} × {height:.0f}, but was annotated at {stated}. Their boxes are scaled "
            "to fit, for screening only."
        ]

    @cached_property
    def box_corners(self) -> NDArray[np.float64]:
        """Each item's corners as annotated, by which a box is known. `records` has them scaled."""
        corners: NDArray[np.float64] = self.records["corners"].copy()
        for image, boxes in self.resized.items():
            given = np.sort(boxes.boxes.reshape(-1, 2, 2), axis=1).reshape(-1, 4)
            corners[self._box_items(image)] = given
        return corners

    def column(self, name: str) -> pl.Series:
        """For each item, its class, or its image's split or value in a column of the input."""
        if name == CLASS and self.classes is not None:
            return self.classes
        others = self.source.listing.columns
        if name == SPLIT and self.splits is not None:
            return self.splits.gather(self.item_id)
        if name in others.columns:
            return others[name].gather(self.item_id)
        if name == CLASS:
            raise InputError(
                'by="class" needs classes: subfolders, labels in the data set, or classes=.'
            )
        if name == SPLIT:
            raise InputError('by="split" needs splits: such folders as train and test, or splits=.')
        choices = list(dict.fromkeys([CLASS, SPLIT, *others.columns]))
        raise InputError(f"Images have no column {name!r} to group by. Choose from {choices}.")

    @cached_property
    def digests(self) -> pl.Series:
        """Each image's content digest."""
        return pl.Series("digest", self.records["digest"][: self.image_count]).cast(pl.String)

    def identity(self, ids: object, measured: object, earlier: object = None) -> Identity:
        """No setting changes how a picture is known."""
        return self._identity

    @cached_property
    def _identity(self) -> Identity:
        paths = None if self.ids is None else self.ids.head(self.image_count)
        flat = ~(self.frame["std"].to_numpy() > 0)
        return ImageIdentity(self.digests, paths, self.item_id, self.box_corners, flat)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A line of statistics per item."""
        columns = statistics_of(self.records)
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
        """Encoded bytes and their media type: a close-up of a box, a cross for no picture."""
        image = self.picture_of(item)
        box = self.records["corners"][item] if self.is_box[item] else None
        pixels, shown = None, EIGHT_BIT
        if image not in self.problems:
            with suppress(ValueError, OSError):  # it has changed since it was measured
                pixels = self.source.pixels(image, at_least=size if box is None else None)
                shown = self.display_ranges.get(pixels.dtype.name, shown)
        return thumbnail_file(pixels, shown, size, box)

    def picture_of(self, item: int) -> int:
        return int(self.item_id[item])

    def _box_items(self, image: int) -> range:
        start, stop = np.searchsorted(self.item_id[self.image_count :], [image, image + 1])
        return range(self.image_count + start, self.image_count + stop)

    def boxes(self, item: int) -> list[BoxOutline]:
        """The boxes of the item's image."""
        image = int(self.item_id[item])
        outlines: list[BoxOutline] = []
        for box in self._box_items(image):
            fractions = self.records["corners"][box] / self.records["shape"][image, [2, 1, 2, 1]]
            if np.isfinite(fractions).all():
                x0, y0, x1, y1 = fractions.tolist()
                label = None if self.classes is None else self.classes[box]
                outlines.append(BoxOutline(item=box, label=label, x0=x0, y0=y0, x1=x1, y1=y1))
        return outlines

    @cached_property
    def inputs(self) -> tuple[Path, ...]:
        source, holder = self.source, self.source.listing.holder
        places = [self.path, source.annotation_place, *(holder.inputs if holder else ())]
        if not (source.listing.whole_folder or source.listing.files):
            places[0] = None if self.path == source.listing.folder else self.path
            # A folder that only happens to hold some of the files, as "." may, is no input.
            folders = {path.parent for path in source.file_paths} - {source.listing.base}
            loose = (path for path in source.file_paths if path.parent == source.listing.base)
            places += [*sorted(folders), *loose]
        if isinstance(source.annotations, Yolo):
            places += sorted({file.parent for file in source.annotations.checksums})
        return tuple(dict.fromkeys(filter(None, places)))

    def checked_value(self, column: str, value: object) -> str:
        if column != CLASS:
            raise InputError(
                f'{column!r} cannot be corrected in an image set. Only "class" can be.'
            )
        return self._labelling.checked_class(value)

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        """The input without the items that `keep` leaves out; paths for a folder."""
        return subset(self.source, self._labelling, self._changes(keep, edits))

    def save(self, path: PathLike, keep: ArrayLike, edits: Edits) -> Path:
        target = new_place(path, self.inputs)
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{target} exists already. Name a new folder for the cleaned images.")
        changes = self._changes(keep, edits)
        with drafted(target.resolve()) as draft:
            write_set(draft, self.source, self.found, self._labelling, changes)
        return target

    def take(self, items: ArrayLike) -> Any:
        """The chosen images with all their boxes; for a chosen box alone, its image with it."""
        positions = np.asarray(items, dtype=np.int64)
        chosen = np.zeros(len(self), bool)
        chosen[positions] = True
        images = list(dict.fromkeys(self.item_id[positions].tolist()))
        changes = replace(self._changes(chosen | chosen[self.item_id], {}), images=images)
        return subset(self.source, self._labelling, changes)

    def _changes(self, keep: ArrayLike, edits: Edits) -> Changes:
        kept, first_box = np.asarray(keep, dtype=bool), self.image_count
        classes: dict[int, str] = {}
        boxes: dict[int, BoxChanges] = defaultdict(BoxChanges)
        for item in first_box + np.flatnonzero(~kept[first_box:]):
            boxes[int(self.item_id[item])].dropped.add(int(self.target_id[item]))
        for column, (items, values) in edits.items():
            if values.null_count():
                raise InputError("A class cannot be blank. Correct it, or drop the item.")
            names = {value: self.checked_value(column, value) for value in values.unique()}
            for item, value in zip(items.tolist(), values, strict=True):
                if item < first_box:
                    classes[item] = names[value]
                elif kept[item]:
                    boxes[int(self.item_id[item])].classes[int(self.target_id[item])] = names[value]
        return Changes(np.flatnonzero(kept[:first_box]).tolist(), classes, dict(boxes))
