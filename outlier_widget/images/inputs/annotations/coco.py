"""COCO and LVIS: JSON files that list images, categories and annotations."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from outlier_widget.errors import InputError
from outlier_widget.tables.names import counted

from ..boxes import Boxes
from ..changes import Changes
from ..folder_names import shared_length
from .base import NO_BOXES, Annotations, unmatched_note
from .matching import match

Corners = tuple[float, float, float, float]


class Coco(Annotations):
    """One file, or one for each split. A category that one lacks is taken from those `beside`."""

    def __init__(
        self, files: Sequence[Path], images: Sequence[Path], beside: Annotations | None = None
    ) -> None:
        super().__init__([NO_BOXES] * len(images))
        self._categories: dict[str, Any] = (
            {**beside._categories} if isinstance(beside, Coco) else {}
        )
        self._images = images
        # By file and image: the image's id there, and the places of its boxes in the file's list.
        self._entries: dict[Path, dict[int, tuple[str, list[int]]]] = {}
        for file in files:
            try:
                self._read_file(file, images)
            except InputError:
                raise
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise InputError(
                    f"{file} is not COCO JSON with images, annotations and bbox entries "
                    f"({error!r})."
                ) from error
        if not self._entries:
            unmatched_note(files[0], 0, [])

    def _read_file(self, file: Path, images: Sequence[Path]) -> None:
        content = json.loads(self.read(file))
        listed, annotations = content["images"], content.get("annotations", [])
        matches = match([_file_name(entry) for entry in listed], images, file)
        if not matches:
            return
        for other, entries in self._entries.items():
            if twice := entries.keys() & matches.keys():
                raise InputError(
                    f"Both {other} and {file} annotate {images[min(twice)]}. Give boxes= one."
                )
        self.notes += unmatched_note(file, len(listed), list(matches.values()))
        classes = {_key(entry["id"]): entry["name"] for entry in content.get("categories", [])}
        self._categories |= {str(entry["name"]): entry for entry in content.get("categories", [])}
        corners, places = self._corners(file, annotations, {_key(one["id"]) for one in listed})
        self._entries[file] = {}
        for image, index in matches.items():
            entry = listed[index]
            own = places[_key(entry["id"])]
            self._entries[file][image] = _key(entry["id"]), own
            categories = [annotations[place].get("category_id") for place in own]
            self.boxes[image] = Boxes(
                np.array([corners[place] for place in own]).reshape(-1, 4),
                [classes.get(_key(category), category) for category in categories],
                drawn_on=(float(entry.get("width") or 0), float(entry.get("height") or 0)),
            )

    def _corners(
        self, file: Path, annotations: Sequence[Any], ids: set[str]
    ) -> tuple[dict[int, Corners], dict[str, list[int]]]:
        """The corners of each annotation that is an object, and those annotations by image."""
        corners, places, passed = {}, defaultdict(list), Counter[str]()
        for place, entry in enumerate(annotations):
            if _key(entry["image_id"]) not in ids:
                passed["an image_id that its images lack"] += 1
            elif entry.get("iscrowd") in (1, "1"):
                passed["crowd regions"] += 1
            elif (found := _extent(entry)) is None:
                passed["neither bbox nor segmentation"] += 1
            else:
                corners[place] = found
                places[_key(entry["image_id"])].append(place)
        self.notes += [
            f"{counted(count, 'annotation')} in {file.name} went unscreened: {why}."
            for why, count in passed.items()
        ]
        return corners, places

    def rewritten(self, changes: Changes) -> Iterator[tuple[Path, bytes]]:
        for file, entries in self._entries.items():
            content = json.loads(self.read(file))
            annotations, dropped = content.get("annotations", []), set()
            for image, (_, places) in entries.items():
                for box, name in changes.of_boxes(image):
                    if name is None:
                        dropped.add(places[box])
                    else:
                        annotations[places[box]]["category_id"] = self._category(content, name)
            if moved := {entries[at][0]: at for at in changes.moves.keys() & entries.keys()}:
                folders = {key: self._images[at].parent for at, (key, _) in entries.items()}
                self._follow(content, moved, folders, changes)
            kept = {key for image, (key, _) in entries.items() if image in changes.kept}
            content["images"] = [one for one in content["images"] if _key(one["id"]) in kept]
            annotations[:] = [
                entry
                for place, entry in enumerate(annotations)
                if place not in dropped and _key(entry["image_id"]) in kept
            ]
            yield file, json.dumps(content).encode()

    def _follow(
        self, content: Any, moved: dict[str, int], folders: dict[str, Path], changes: Changes
    ) -> None:
        """By their ids, pictures that `moved` take their new paths, and their folder's category."""
        for entry in content["images"]:
            if (image := moved.get(_key(entry["id"]))) is not None:
                steps = _file_name(entry).replace("\\", "/").split("/")
                true = shared_length([steps[::-1], self._images[image].parts[::-1]])
                entry["file_name"] = "/".join([*steps[:-true], *changes.moves[image].parts[-true:]])
        labels = [one for one in content.get("annotations", []) if "category_id" in one]
        usual = defaultdict(set)
        for entry in labels:
            usual[folders.get(_key(entry["image_id"]))].add(entry["category_id"])
        for entry in labels:
            if (key := _key(entry["image_id"])) in moved and len(usual[folders[key]]) == 1:
                there, name = usual[changes.moves[moved[key]].parent], changes.classes[moved[key]]
                entry["category_id"] = (
                    min(there) if len(there) == 1 else self._category(content, name)
                )

    def _category(self, content: dict[str, Any], name: str) -> Any:
        """The id of the category, which is added if the file lacks it."""
        if not content.get("categories") and name.isdecimal():
            return int(name)
        categories = content.setdefault("categories", [])
        for entry in categories:
            if str(entry["name"]) == name:
                return entry["id"]
        used = {_key(entry["id"]) for entry in categories}
        used |= {_key(entry.get("category_id")) for entry in content["annotations"]}
        new = self._categories.get(name)
        if new is None or _key(new["id"]) in used:
            used |= {_key(entry["id"]) for entry in self._categories.values()}
            new = {"id": 1 + max(map(int, filter(str.isdecimal, used)), default=0), "name": name}
        categories.append(new)
        return new["id"]


def _key(value: Any) -> str:
    """Tools write one id as 1, 1.0 and "1"."""
    return str(value).removesuffix(".0")


def _file_name(entry: Mapping[str, Any]) -> str:
    """LVIS gives only the address of COCO's picture, which ends in its folder and name."""
    return str(entry.get("file_name") or "/".join(entry["coco_url"].split("/")[-2:]))


def _extent(entry: Mapping[str, Any]) -> Corners | None:
    if entry.get("bbox"):
        x, y, width, height = map(float, entry["bbox"])
        return x, y, x + width, y + height
    outline = entry.get("segmentation")
    if isinstance(outline, Mapping):
        return _mask_extent(outline["counts"], int(outline["size"][0]))
    points = np.hstack(outline or [[]], dtype=float).reshape(-1, 2)
    return (*points.min(axis=0), *points.max(axis=0)) if len(points) else None


def _mask_extent(counts: str | list[int], height: int) -> Corners:
    """Of a mask given as the lengths of its runs down the columns, background first."""
    edges = np.cumsum(_unpacked(counts) if isinstance(counts, str) else counts)
    runs = edges[: len(edges) // 2 * 2].reshape(-1, 2)
    runs = runs[runs[:, 1] > runs[:, 0]] - [0, 1]
    if not len(runs):
        return 0, 0, 0, 0
    xs, ys = np.divmod(runs, height)
    wraps = (xs[:, 0] != xs[:, 1]).any()
    return xs.min(), 0 if wraps else ys.min(), xs.max() + 1, height if wraps else ys.max() + 1


def _unpacked(text: str) -> list[int]:
    """COCO packs signed numbers five bits to a letter, each but the first three as a difference."""
    counts: list[int] = []
    value = shift = 0
    for letter in text:
        more, bits = divmod(ord(letter) - ord("0"), 32)
        value |= bits << shift
        shift += 5
        if not more:
            value -= (bits >= 16) << shift
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
