"""What an input says before any picture is read: its items, and their names, classes and splits."""

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from ...support.files import has_wildcard
from ...tables import load_table
from .annotations import YoloConfig, own_annotations
from .annotations.yolo_config import SPLITS, SUFFIXES
from .boxes import member
from .folder_metadata import FolderMetadata
from .folders import IMAGE_SUFFIXES, is_image, list_images, printable
from .hub import HubSet, is_hub_set, saved_hub_set
from .masks import find_masks
from .path_table import ColumnNames, PathTable

KINDS = (
    "a folder, a glob pattern, YOLO's data.yaml, a table of paths, a list of paths, arrays or "
    "Pillow images, or a data set that can be indexed"
)


class ImageList(list[Any]):
    """Images, with the `classes`, `splits` and `boxes` that do not lie in the images themselves."""

    classes: Any = None
    splits: Any = None
    boxes: Any = None


class ClassedArray(np.ndarray):
    """A stack of images whose corrected `classes` lie apart from it."""

    classes: Any = None


@dataclass
class Listing:
    """`items` can be indexed. With a `folder` they are names in it, and else as they came.

    `files` names the file behind each item of a data set that reads its own. `masks` has each mask
    that was passed over, with its photograph. `holder` knows how to give the input back.
    """

    items: Any
    origin: Path | None = None
    folder: Path | None = None
    whole_folder: bool = False
    base: Path = field(default_factory=Path.cwd)
    files: Sequence[str] | None = None
    classes: Any = None
    classes_in_column: bool = False
    splits: Any = None
    boxes: Any = None
    columns: pl.DataFrame = field(default_factory=pl.DataFrame)
    masks: Mapping[str, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    holder: PathTable | HubSet | None = None
    metadata: FolderMetadata | None = None
    pattern: str | None = None


def open_input(data: Any, image: str | None, classes: Any, splits: Any) -> Listing:
    """`classes` and `splits` are None, the name of a column, or a value per image."""
    given = {"classes": classes, "splits": splits}
    named = ColumnNames(image, *(one if isinstance(one, str) else None for one in given.values()))
    listing = _open(data, named)
    if not (count := len(listing.items)):
        raise InputError("There are no images in the data.")
    if table := listing.holder or listing.metadata:
        listing.columns, listing.classes = table.columns, table.classes
        listing.classes_in_column = table.classes is not None and classes is named.classes
        listing.splits = listing.splits if table.splits is None else table.splits
    for option, name in named._asdict().items():
        if name is not None and not (listing.holder if option == "image" else table):
            raise InputError(
                f"{option}={name!r} names a column, but the images are not in a table."
            )
    for option, values in given.items():
        if values is not None and not isinstance(values, str):
            if len(values) != count:
                raise InputError(f"{option} has {len(values):,} entries for {count:,} images.")
            setattr(listing, option, values)
    return listing


def _open(data: Any, named: ColumnNames) -> Listing:
    if isinstance(data, str | os.PathLike):
        return _open_place(Path(data).expanduser(), named)
    if is_hub_set(data):
        return Listing(hub := HubSet(data, named), holder=hub)
    if hasattr(data, "columns") or hasattr(data, "column_names"):
        return _open_table(data, named)
    if isinstance(data, ImageList):
        return Listing(list(data), classes=data.classes, splits=data.splits, boxes=data.boxes)
    listing = Listing(_indexable(data), files=_sample_files(data))
    listing.classes = data.classes if isinstance(data, ClassedArray) else None
    if listing.files and isinstance(root := member(data, "root"), str | os.PathLike):
        listing.origin = Path(root).expanduser().resolve()
    return listing


def _open_table(data: Any, named: ColumnNames) -> Listing:
    holder = PathTable(load_table(data), named)
    return Listing(holder.paths, holder.table.path, base=holder.base, holder=holder)


def _indexable(data: Any) -> Any:
    if isinstance(data, np.ndarray):
        return np.asarray(data) if isinstance(data, ClassedArray) else data
    if hasattr(data, "to_list") and hasattr(data, "dtype"):  # a Series
        return data.to_list()
    indexed = hasattr(data, "__getitem__") and hasattr(data, "__len__")
    if isinstance(data, Mapping) or not (indexed or isinstance(data, Iterable)):
        raise InputError(f"A {type(data).__name__} is not a set of images. Give {KINDS}.")
    if indexed and type(data) is not list:
        return data
    return sorted(data) if isinstance(data, set | frozenset) else list(data)


def _sample_files(data: Any) -> list[str] | None:
    """The paths in an `ImageFolder`'s `samples`, also through the subsets that split one."""
    if hasattr(data, "dataset") and hasattr(data, "indices"):
        files = _sample_files(data.dataset)
        return files and [files[index] for index in data.indices]
    samples = getattr(data, "samples", None)
    if not isinstance(samples, list) or not samples or len(samples) != len(data):
        return None
    named = isinstance(samples[0], tuple | list) and isinstance(samples[0][0], str | os.PathLike)
    return [os.fspath(sample[0]) for sample in samples] if named else None


def _open_place(place: Path, named: ColumnNames) -> Listing:
    if place.is_dir():
        saved = saved_hub_set(place)
        return _open_folder(place.resolve(), named) if saved is None else _open(saved, named)
    if place.is_file() and (suffix := place.suffix.lower()) not in IMAGE_SUFFIXES:
        if suffix in (".json", ".xml"):
            raise InputError(f"Give the folder of the images, and {place.name} as boxes=.")
        if suffix in SUFFIXES:
            return _open_yolo(YoloConfig.read(place.resolve()))
        return _open_table(place, named)
    if place.exists() or not has_wildcard(str(place)):
        raise InputError(f"{place} is not a folder. Give {KINDS}.")
    fixed = list(takewhile(lambda step: not has_wildcard(step), place.parts))
    folder, pattern = Path(*fixed).resolve(), str(Path(*place.parts[len(fixed) :]))
    # Unlike Path.glob, this passes over hidden files and takes a last ** to mean files too.
    found = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    names = sorted({Path(name).as_posix() for name in found if is_image(folder / name)})
    if not names:
        raise InputError(
            f"No image matches {place}. Check the pattern; ** reaches into subfolders."
        )
    return replace(_without_masks(folder, names, []), pattern=pattern)


def _open_folder(folder: Path, named: ColumnNames) -> Listing:
    listing = _without_masks(folder, *list_images(folder))
    listing.whole_folder, listing.boxes = True, own_annotations(folder, listing.items)
    lists = [*folder.glob("ImageSets/Main"), *folder.glob("*/ImageSets/Main")]
    listing.splits = _voc_splits(lists, listing.items)
    listing.metadata = FolderMetadata.within(folder, listing.items, listing.notes)
    if metadata := listing.metadata:
        metadata.choose(named)
        listing.boxes = listing.boxes or metadata.boxes
    return listing


def _without_masks(folder: Path, names: list[str], notes: list[str]) -> Listing:
    masks = find_masks(folder, names)
    if masks:
        notes.append(f"Masks were passed over: {len(masks):,}, as {printable(min(masks))}.")
    kept = [name for name in names if name not in masks]
    return Listing(kept, folder, folder, masks=masks, notes=notes)


def _listed(file: Path) -> list[str]:
    lines = file.read_bytes().splitlines()
    return [os.fsdecode(line.strip()) for line in lines if line.strip()]


def _voc_splits(lists: Sequence[Path], names: Sequence[str]) -> list[str | None] | None:
    files = [one / f"{split}.txt" for one in lists for split in ("trainval", *SPLITS)]
    split_of = {stem: file.stem for file in files if file.is_file() for stem in _listed(file)}
    return [split_of.get(Path(name).stem) for name in names] if split_of else None


def _open_yolo(config: YoloConfig) -> Listing:
    splits: dict[Path, list[str]] = {}
    notes: list[str] = []
    for split in SPLITS:
        places = config.places(split)
        if config.content.get(split) and not places:
            notes.append(f"The {split} images, {config.content[split]}, were not found.")
        for place in places:
            if place.is_dir():
                names, passed = list_images(place) if any(place.iterdir()) else ([], [])
                paths, notes = [place / name for name in names], notes + passed
            else:
                paths = [Path(os.path.normpath(place.parent / name)) for name in _listed(place)]
            for path in dict.fromkeys(paths):
                splits.setdefault(path, []).append(split)
    if not splits:
        raise InputError(
            " ".join([f"{config.file} leads to no images. Check its path, train and val.", *notes])
        )
    if shared := sum(len(own) > 1 for own in splits.values()):
        notes.append(f"{shared:,} files are listed in several splits, and count in the first.")
    folder = Path(os.path.commonpath([config.file.parent, *splits]))
    return Listing(
        [path.relative_to(folder).as_posix() for path in splits],
        config.file,
        folder,
        splits=[own[0] for own in splits.values()],
        boxes=config.file,
        notes=notes,
    )
