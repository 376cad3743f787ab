"""Pascal VOC: an XML file per image."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from outlier_widget.errors import InputError

from ..boxes import Boxes
from ..changes import Changes
from .base import NO_BOXES, Annotations, unmatched_note
from .matching import match, match_files

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
# A parsed tree loses what surrounds its root: the declaration, a document type and comments.
_PROLOGUE = re.compile(rb"(?:\xef\xbb\xbf|\s|<!--.*?-->|<!DOCTYPE[^>[]*\[.*?]|<[?!].*?>|>)*", re.S)
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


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
        builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
        parser, content = ElementTree.XMLParser(target=builder), self.read(file)
        try:
            return ElementTree.fromstring(content.lstrip(), parser)
        except (ElementTree.ParseError, ValueError, LookupError) as error:
            raise InputError(f"{file} is not Pascal VOC's XML ({error}). Repair it.") from error

    def rewritten(self, changes: Changes) -> Iterator[tuple[Path, bytes]]:
        for image, file in self._files.items():
            if image in changes.kept and image in changes.boxes:
                tree = self._tree(file)
                _change(tree, changes.of_boxes(image))
                yield file, _in_place_of(self.read(file), tree)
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


def _change(tree: ElementTree.Element, changes: Iterator[tuple[int, str | None]]) -> None:
    objects = _objects(tree)
    for box, name in changes:
        if name is None:
            tree.remove(objects[box])
        else:
            holder = objects[box].find("name")
            (ElementTree.SubElement(objects[box], "name") if holder is None else holder).text = name


def _in_place_of(old: bytes, tree: ElementTree.Element) -> bytes:
    """The tree with the old file's prologue, epilogue, encoding and line ends."""
    prologue, declared = _PROLOGUE.match(old), _ENCODING.search(old)
    epilogue = re.match(rb".*</%b\s*>(.*)" % re.escape(tree.tag.encode()), old, re.S)
    text = ElementTree.tostring(tree, encoding="unicode")
    if not (prologue and epilogue):  # UTF-16, or a root in a namespace
        return text.encode()
    text = text.replace("\n", "\r\n" if b"\r\n" in old else "\n")
    body = text.encode(declared[1].decode() if declared else "utf-8", "xmlcharrefreplace")
    return prologue[0] + body + epilogue[1]
