"""Boxes from COCO, LVIS, Pascal VOC and YOLO files, and those files again after cleaning."""

from collections.abc import Sequence
from pathlib import Path

from outlier_widget.errors import InputError

from .base import Annotations, files_in
from .coco import Coco
from .finding import own_annotations
from .voc import Voc
from .yolo import Yolo
from .yolo_config import SUFFIXES, YoloConfig

__all__ = ["Annotations", "Coco", "Yolo", "YoloConfig", "own_annotations", "read_annotations"]

_FORMATS = "a COCO JSON file, YOLO's data.yaml, or a folder of Pascal VOC, YOLO or COCO files"


def read_annotations(place: Path, images: Sequence[Path]) -> Annotations:
    if place.is_file() and place.suffix.lower() in SUFFIXES:
        found = Yolo.configured(YoloConfig.read(place), images)
        if not found.checksums:
            found.notes.append(f"No image has a file in a labels folder, as {place.name} implies.")
        return found
    if place.is_file():
        return Coco([place], images)
    if not place.is_dir():
        raise InputError(f"There is no {place}. Give boxes= {_FORMATS}.")
    # A set in one format may have a few files in another, such as lists of its splits.
    stems = {image.stem for image in images}
    xml, text = files_in(place, ".xml"), files_in(place, ".txt")
    named_xml, named_text = (sum(file.stem in stems for file in kind) for kind in (xml, text))
    if xml and named_xml >= named_text:
        return Voc(place, xml, images)
    if not named_text and (files := files_in(place, ".json")):
        # COCO's own folder also has captions and keypoints for the same pictures.
        return Coco([file for file in files if "instances" in file.name] or files, images)
    if text:
        return Yolo.in_folder(place, text, images)
    raise InputError(f"{place} holds no annotations. Give boxes= {_FORMATS}.")
