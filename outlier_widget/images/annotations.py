"""Boxes from a COCO JSON file or a folder of YOLO text files."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import InputError
from .boxes import Boxes

_NONE = Boxes(np.empty((0, 4)), [])


def read_annotations(place: Path, images: Sequence[Path]) -> tuple[list[Boxes], list[str]]:
    """Each image's boxes, and notes on annotations that match no image."""
    if place.is_dir():
        return _read_yolo(place, images)
    if place.is_file():
        return _read_coco(place, images)
    raise InputError(f"There is no {place}. Give boxes= a COCO JSON file or a YOLO label folder.")


def _match(
    names: Sequence[str], images: Sequence[Path], place: Path
) -> tuple[dict[int, int], list[str]]:
    """For each image's position, the name that agrees with most of the end of its path."""
    endings = defaultdict(list)
    for position, image in enumerate(images):
        for length in range(1, len(image.parts) + 1):
            endings[image.parts[-length:]].append(position)
    best: dict[int, tuple[int, int]] = {}
    for index, name in enumerate(names):
        parts = tuple(name.replace("\\", "/").split("/"))
        for length in range(len(parts), 0, -1):
            if found := endings.get(parts[-length:]):
                # Among a/1.jpg and a/b/1.jpg, "1.jpg" means the one nearer the top.
                depths = [len(images[position].parts) for position in found]
                nearest = [at for at, d in zip(found, depths, strict=True) if d == min(depths)]
                whole = length == len(parts)
                if len({images[position] for position in nearest}) == 1:
                    fit = 2 * length + whole
                    for position in nearest:
                        best[position] = max(best.get(position, (0, 0)), (fit, index))
                elif whole:
                    raise InputError(
                        f"{place} names {name}, which fits several images, such as "
                        f"{images[nearest[0]]} and {images[nearest[1]]}. "
                        "Screen one folder at a time."
                    )
                break
    if not best:
        raise InputError(f"{place} has annotations for none of these images. Check the file names.")
    unused = len(names) - len({index for _, index in best.values()})
    notes = [f"{unused:,} annotated images in {place.name} are not among these."] if unused else []
    return {position: index for position, (_, index) in best.items()}, notes


def _read_coco(path: Path, images: Sequence[Path]) -> tuple[list[Boxes], list[str]]:
    try:
        content = json.loads(path.read_bytes())
        classes = {entry["id"]: entry["name"] for entry in content.get("categories", [])}
        corners, labels = defaultdict(list), defaultdict(list)
        for entry in content["annotations"]:
            if entry.get("bbox"):
                x, y, width, height = map(float, entry["bbox"])
                category = entry.get("category_id")
                corners[entry["image_id"]].append((x, y, x + width, y + height))
                labels[entry["image_id"]].append(classes.get(category, category))
        found = [
            Boxes(
                np.array(corners[entry["id"]]).reshape(-1, 4),
                labels[entry["id"]],
                drawn_on=(float(entry.get("width") or 0), float(entry.get("height") or 0)),
            )
            for entry in content["images"]
        ]
        names = [str(entry["file_name"]) for entry in content["images"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not COCO JSON with images, annotations and bbox entries ({error!r})."
        ) from error
    matches, notes = _match(names, images, path)
    return [found[matches[at]] if at in matches else _NONE for at in range(len(images))], notes


def _read_yolo(folder: Path, images: Sequence[Path]) -> tuple[list[Boxes], list[str]]:
    class_file = folder / "classes.txt"
    classes = dict(enumerate(_lines(class_file))) if class_file.is_file() else {}
    files = [
        file
        for file in sorted(folder.rglob("*.txt"))
        if file != class_file and not file.name.startswith(".")
    ]
    names = [file.relative_to(folder).as_posix() for file in files]
    matches, notes = _match(names, [image.with_suffix(".txt") for image in images], folder)
    return [
        _yolo_boxes(files[matches[at]], classes) if at in matches else _NONE
        for at in range(len(images))
    ], notes


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").splitlines()


def _yolo_boxes(path: Path, classes: dict[int, str]) -> Boxes:
    corners, labels = [], []
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        try:
            label, *values = map(float, line.split())
            if len(values) >= 6 and len(values) % 2 == 0:  # a segment's outline
                xs, ys = values[::2], values[1::2]
                corners.append((min(xs), min(ys), max(xs), max(ys)))
            else:  # a fifth value is a confidence
                x, y, width, height = values[:4] if len(values) == 5 else values
                corners.append((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
            labels.append(classes.get(int(label), int(label)))
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"Line {number} of {path} is not YOLO's 'class x y width height': {line[:60]!r}."
            ) from error
    return Boxes(np.array(corners).reshape(-1, 4), labels, relative=True)
