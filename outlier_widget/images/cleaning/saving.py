"""Writes a cleaned image set to a new folder, laid out as the input is."""

import io
import json
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count, filterfalse
from pathlib import Path, PurePath

import numpy as np
import polars as pl
from PIL import Image

from ...dataset import NewCells
from ..inputs.annotations import Annotations, Coco, Yolo
from ..inputs.annotations.base import files_in
from ..inputs.annotations.twins import carried_over, twins_in
from ..inputs.annotations.yolo_config import SPLITS
from ..inputs.changes import Changes
from ..inputs.folder_names import folder_of
from ..inputs.folders import printable, walk
from ..inputs.hub import HubSet
from ..inputs.path_table import PathTable
from ..inputs.sources import Source
from ..labelling import Labelling
from ..measuring.survey import Measurements
from ..pixels import decode
from ..pixels.ranges import Pixels
from .companions import Companions
from .indexes import rewritten_index
from .subsets import boxes_after, subset

CLASS_LIST, BOX_LIST = "classes.csv", "annotations.json"
# What is kept from beside a data.yaml, which may otherwise lie among a project's code.
_PAPERS = ("README", "LICEN", ".GITATTRIBUTES", ".GITIGNORE")
# Histories, caches and bins tell of the old set, and may hold the very pictures that were dropped.
_STALE = re.compile(
    r"\.(git|hg|svn|dvc|venv|ipynb_checkpoints|huggingface|thumbnails|DS_Store|Trash.*|_.*)$"
    r"|.*\.cache$|\..*_cache$|(__MACOSX|__pycache__|Thumbs\.db)$"
)
_NEAR = 3  # folders; annotations further than this from their images are put beside them


def write_set(
    target: Path, source: Source, found: Measurements, labelling: Labelling, changes: Changes
) -> None:
    """`target` does not exist yet. What the layout cannot hold goes into lists of our own."""
    target.mkdir()
    boxes_apart = bool(found.boxes) and not (source.annotations or source.boxes_in_metadata)
    if isinstance(source.listing.holder, HubSet):
        subset(source, labelling, changes).save_to_disk(str(target))
        names = {image: str(row) for row, image in enumerate(changes.images)}
        classes_apart, boxes_apart = labelling.classes_lie_apart, bool(source.given_boxes)
    elif source.file_names is None:
        names, classes_apart = _write_pixels(target, source, labelling, changes), False
    else:
        copy = _FolderCopy(target, source, labelling, changes)
        names = copy.write(found)
        in_table = source.listing.holder is not None and not labelling.classes_lie_apart
        in_folders = copy.moves or (labelling.from_folders and not changes.classes)
        classes_apart = not (in_table or in_folders or labelling.in_metadata)
    classes = [labelling.class_after(image, changes) for image in names]
    if classes_apart and any(classes):
        lines = {"path": list(map(printable, names.values())), "class": classes}
        pl.DataFrame(lines).write_csv(_free(target / CLASS_LIST))
    if boxes_apart:
        _free(target / BOX_LIST).write_text(json.dumps(_as_coco(source, found, changes, names)))


def _free(path: Path, taken: Callable[[Path], bool] = Path.exists) -> Path:
    """The path, numbered if it is taken."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(filterfalse(taken, chain([path], numbered)))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


class _FolderCopy:
    """Copies the files that stay, and rewrites those that tell of the images."""

    def __init__(
        self, target: Path, source: Source, labelling: Labelling, changes: Changes
    ) -> None:
        self._target, self._source = target, source
        listing, self._labelling = source.listing, labelling
        self._paths = source.file_paths
        self._roots = self._find_roots()
        self._places: dict[Path, Path | None] = dict.fromkeys(self._paths)
        # Annotations and tables name their pictures, which therefore stay where they are.
        own_classes = labelling.from_folders or (
            listing.files is not None and not labelling.classes_lie_apart
        )
        self.moves = own_classes and source.annotations is None and listing.holder is None
        moved = {
            at: name for at, name in changes.classes.items() if self.moves and at in changes.kept
        }
        self._places |= {self._paths[at]: self._mirrored(self._paths[at]) for at in changes.images}
        taken = {str(path).casefold() for path in self._paths} if moved else set()
        moves = {image: self._moved(image, name, taken) for image, name in moved.items()}
        for image, path in moves.items():
            self._places[self._paths[image]] = (
                self._mirrored(path) or target / moved[image] / path.name
            )
        self._changes = replace(changes, moves=moves)

    def _find_roots(self) -> dict[Path, PurePath]:
        """The input's folders, each with its place in the output."""
        source, listing = self._source, self._source.listing
        parents = {path.parent for path in self._paths if path.is_file()} or {self._paths[0].parent}
        pictures = listing.folder or Path(os.path.commonpath(parents))
        if listing.files and listing.origin and pictures.is_relative_to(listing.origin):
            pictures = listing.origin
        if isinstance(listing.holder, PathTable) and pictures.is_relative_to(listing.base):
            pictures = listing.holder.home
        if source.annotation_place is None:
            return {pictures: PurePath()}
        place = source.annotation_place
        labels = place if place.is_dir() else place.parent
        shared = Path(os.path.commonpath([pictures, labels]))
        if max(len(one.relative_to(shared).parts) for one in (pictures, labels)) <= _NEAR:
            return {shared: PurePath()}
        return {pictures: PurePath("images"), labels: PurePath("labels" if place.is_dir() else "")}

    def _mirrored(self, path: Path) -> Path | None:
        inside = [root for root in self._roots if path.is_relative_to(root)]
        root = max(inside, key=lambda root: len(root.parts), default=None)
        return None if root is None else self._target / self._roots[root] / path.relative_to(root)

    def _moved(self, image: int, name: str, taken: set[str]) -> Path:
        """Where the picture would lie in the input if it had this class, under a free name."""
        source, old = self._source, self._paths[image]
        assert source.file_names is not None
        assert source.folder_meanings is not None
        folder = source.folder_meanings.with_class(folder_of(source.file_names[image]), name)
        place = _free(
            source.resolved(folder / old.name),
            lambda one: one != old and str(one).casefold() in taken,
        )
        taken.add(str(place).casefold())
        return place

    def write(self, found: Measurements) -> dict[int, str]:
        """Returns each remaining image's new name."""
        source, changes = self._source, self._changes
        companions = Companions(self._places, source.masks, self._mirrored)
        for path, place in self._places.items():
            self._copy(path, place)
        done = set(self._places)
        if metadata := source.listing.metadata:
            classes = changes.classes if self._labelling.in_metadata else {}
            boxes = changes.boxes if source.boxes_in_metadata else {}
            own = Changes(changes.images, classes, boxes)
            metadata.write(own, [self._places[path] for path in self._paths], self._mirrored)
            done.update(metadata.paths)
        done.update(source.annotations.checksums if source.annotations else ())
        others = [one for one in dict.fromkeys(self._other_files()) if one not in done]
        home = source.annotation_place if isinstance(source.annotations, Coco) else None
        beside = {*others, *(files_in(home, ".json") if home else ())} - done
        twins = [*twins_in(sorted(beside), self._paths, source.annotations)]
        for path, content in self._annotation_files(found, twins):
            _write(self._mirrored(path) or self._target / path.name, content)
            done.add(path)
        done.update(path for twin in twins for path in twin.checksums)
        for path in dict.fromkeys([*source.masks, *others]):
            if path not in done:
                self._write_other(path, companions)
        names = {
            image: place.relative_to(self._target).as_posix()
            for image in changes.images
            if (place := self._places[self._paths[image]])
        }
        if isinstance(source.listing.holder, PathTable):
            self._write_table(source.listing.holder, names)
        return names

    def _copy(self, path: Path, place: Path | None) -> None:
        """A copy and never a link, so that no later change to one set reaches the other."""
        if place and path.is_file():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, place)

    def _annotation_files(
        self, found: Measurements, twins: list[Annotations]
    ) -> Iterator[tuple[Path, bytes]]:
        annotations = self._source.annotations
        if annotations:
            yield from annotations.rewritten(self._changes)
        sizes = found.shapes[:, :0:-1]
        for twin in twins:
            yield from twin.rewritten(carried_over(self._changes, found.boxes, twin, sizes))
        if isinstance(annotations, Yolo) and (config := annotations.config):
            yield config.file, config.relocated(lambda old: self._split_place(config.file, old))

    def _split_place(self, config: Path, old: Path) -> str | None:
        home, place = self._mirrored(config), self._mirrored(old)
        if not (home and place and (place.exists() or old.is_file())):
            return None
        return Path(os.path.relpath(place, home.parent)).as_posix()

    def _other_files(self) -> Iterator[Path]:
        listing, annotations = self._source.listing, self._source.annotations
        if listing.whole_folder and listing.folder:
            yield from (listing.folder / name for name in walk(listing.folder, [], _STALE))
        if isinstance(annotations, Yolo) and annotations.config:
            for place in (place for split in SPLITS for place in annotations.config.places(split)):
                whole = place.is_dir() and listing.origin == annotations.config.file
                yield from (place / name for name in walk(place, [], _STALE)) if whole else [place]
            beside = sorted(annotations.config.file.parent.iterdir())
            yield from (file for file in beside if file.name.upper().startswith(_PAPERS))
        if home := self._source.annotation_place:
            yield from sorted((home.parent / "ImageSets").rglob("*.txt"))

    def _write_other(self, path: Path, companions: Companions) -> None:
        if companions.has(path):
            self._copy(path, companions.place(path))
        elif (place := self._mirrored(path)) and path.is_file():
            content = rewritten_index(path, self._places, self._mirrored)
            if content is None:
                self._copy(path, place)
            else:
                _write(place, content)
            # A script still runs, and a private file is still private.
            place.chmod(path.stat().st_mode & 0o777 | stat.S_IWUSR)

    def _write_table(self, holder: PathTable, names: dict[int, str]) -> None:
        """Its paths lead to the new files."""
        edits = dict(holder.edits(self._changes))
        below = holder.base.relative_to(holder.home)
        written = {at: (below / (holder.paths[at] or "")).as_posix() for at in names}
        if names != written:
            new = {at: name for at, name in names.items() if name != holder.paths[at]}
            edits[holder.path_column] = NewCells(np.array(list(new)), pl.Series(list(new.values())))
        name = holder.table.path.name if holder.table.path else "images.parquet"
        holder.table.save(self._target / name, holder.keep(self._changes), edits)


def _write_pixels(
    target: Path, source: Source, labelling: Labelling, changes: Changes
) -> dict[int, str]:
    """Images that have no files get one each, in a folder for their split and class."""
    names, digits = {}, len(str(len(source) - 1))
    for image in changes.images:
        try:
            suffix, content = _encoded(source.pixels(image))
        except decode.UnreadableImage:
            continue
        split = None if labelling.splits is None else labelling.splits[image]
        steps = re.split(r"[/\\]", f"{split or ''}/{labelling.class_after(image, changes) or ''}")
        safe = [step.lstrip(".").replace(":", "_") or "_" for step in steps if step]
        names[image] = "/".join([*safe, f"{image:0{digits}}{suffix}"])
        _write(target / names[image], content)
    return names


def _encoded(pixels: Pixels) -> tuple[str, bytes]:
    """Without loss: as a picture file where one can hold the values, and else as numpy's."""
    stream, gray = io.BytesIO(), len(pixels) == 1
    kinds = {"uint8": "png", "uint16": "png", "float32": "tiff", "int32": "tiff"}
    kind = kinds.get(pixels.dtype.name)
    if kind and (gray or (len(pixels) == 3 and pixels.dtype == np.uint8)):
        Image.fromarray(pixels[0] if gray else pixels.transpose(1, 2, 0)).save(stream, kind)
        return f".{kind}", stream.getvalue()
    np.save(stream, pixels)
    return ".npy", stream.getvalue()


def _as_coco(
    source: Source, found: Measurements, changes: Changes, names: dict[int, str]
) -> dict[str, object]:
    """Boxes that came with no file of their own."""
    shapes = np.nan_to_num(found.shapes).astype(int)
    images, annotations, categories = [], list[dict[str, object]](), dict[str, int]()
    for image, name in names.items():
        _, height, width = shapes[image].tolist()
        images.append({"id": image, "file_name": name, "width": width, "height": height})
        if image not in found.boxes:
            continue
        boxes = boxes_after(found.boxes[image], changes.boxes.get(image))
        corners = boxes.on_picture(width, height).tolist()
        for (x0, y0, x1, y1), label in zip(corners, boxes.labels, strict=True):
            category = "object" if label is None else str(source.class_names.get(label, label))
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image,
                    "category_id": categories.setdefault(category, len(categories) + 1),
                    "bbox": [x0, y0, x1 - x0, y1 - y0],
                    "area": (x1 - x0) * (y1 - y0),
                    "iscrowd": 0,
                }
            )
    listed = [{"id": number, "name": name} for name, number in categories.items()]
    return {"images": images, "annotations": annotations, "categories": listed}
