"""Pascal VOC: an XML file per image."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ...errors import InputError
from ..boxes import Boxes
from ..changes import Changes
from .base import NO_BOXES, Annotations, unmatched_note
from .matching import match, match_files

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


class Voc(Annotations):
    """A file belongs to the image of its own name, or else to the one that it names."""

    def __init__(self, folder: Path, files: Sequence[Path], images: Sequence[Path]) -> None:
        super().__init__([NO_BOXES] * len(images))
        matches = match_files(files, images, folder)
        if not matches:
            names = [self._tree(file).findtext("filename", "").strip() for file in files]
            matches = match(names, images, folder)
        self.notes += unmatched_note(folder, len(files), list(matches.values()))
        self._files = {image: files[index] for image, index in matches.items()}
        for image, file in self._files.items():
            tree = self._tree(file)
            objects = _objects(tree)
            corners = [[_number(one, f"bndbox/{side}") for side in _CORNERS] for one in objects]
            width, height = np.nan_to_num(
                [_number(tree, "size/width"), _number(tree, "size/height")]
            )
            self.boxes[image] = Boxes(
                np.array(corners).reshape(-1, 4),
                [one.findtext("name", "").strip() or None for one in objects],
                drawn_on=(float(width), float(height)),
            )

    def _tree(self, file: Path) -> ElementTree.Element:
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
        content = self.read(file)
        try:
            return ElementTree.fromstring(content.lstrip(), parser)
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise InputError(f"{file} is not Pascal VOC's XML ({error}). Repair it.") from error

    def rewritten(self, changes: Changes) -> Iterator[tuple[Path, bytes]]:
        for image, file in self._files.items():
            if image in changes.kept and image in changes.boxes:
                yield file, _changed(self._tree(file), changes.of_boxes(image))
            elif image in changes.kept:
                yield file, self.read(file)


def _objects(tree: ElementTree.Element) -> list[ElementTree.Element]:
    """An object's parts, such as a person's hands, have boxes too, but are not objects."""
    return tree.findall("object[bndbox]")


def _number(element: ElementTree.Element, path: str) -> float:
    try:
        return float(element.findtext(path, ""))
    except ValueError:
        return math.nan


def _changed(tree: ElementTree.Element, changes: Iterator[tuple[int, str | None]]) -> bytes:
    objects = _objects(tree)
    for box, name in changes:
        if name is None:
            tree.remove(objects[box])
        else:
            holder = objects[box].find("name")
            (ElementTree.SubElement(objects[box], "name") if holder is None else holder).text = name
    return ElementTree.tostring(tree, encoding="unicode").encode() + b"\n"
