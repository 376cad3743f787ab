"""Where a folder that is a whole detection set keeps its annotations."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from ..folder_names import PICTURE_FOLDERS, folder_of, split_kind
from ..folders import walk
from .yolo_config import YoloConfig

_COCO_NAME = re.compile(r"annotation|instances|coco|lvis", re.IGNORECASE)
_ENDINGS = (".xml", ".txt", ".json", ".names")


def own_annotations(folder: Path, images: Sequence[str]) -> Path | None:
    """None where the subfolders are classes: that set is of whole pictures, whatever it brings."""
    homes = {PurePath(home).name.lower() for home in set(map(folder_of, images))} - {""}
    classes = [home for home in homes if home not in PICTURE_FOLDERS and not split_kind(home)]
    config = YoloConfig.within(folder)
    if config and (not classes or any(folder.glob("**/labels"))):
        return config.file
    if classes and "jpegimages" not in homes:
        return None
    others = [PurePath(name) for name in walk(folder, []) if name.endswith(_ENDINGS)]
    stems = {PurePath(name).stem for name in images if others}
    named = [file for file in others if file.stem in stems]
    # Text beside a picture may be its caption, unless a list of classes lies there too.
    listed = {file.parent for file in others if file.match("classes.txt") or file.match("*.names")}
    voc = [file for file in named if file.suffix == ".xml"]
    yolo = [
        file
        for file in named
        if file.suffix == ".txt" and ("labels" in file.parts or file.parent in listed)
    ]
    coco = [
        file
        for file in others
        if file.suffix == ".json" and file.stem not in stems and _COCO_NAME.search(str(file))
    ]
    if files := voc or yolo:
        return folder / os.path.commonpath([file.parent for file in files])
    return folder / os.path.commonpath(coco) if coco else None
