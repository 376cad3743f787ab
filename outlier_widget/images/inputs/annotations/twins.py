"""Further annotations of a set's pictures, such as keypoints or the same boxes in another format.

They are not screened, but a box that is dropped or corrected must be so in them too.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from outlier_widget.errors import InputError
from outlier_widget.support.arrays import Floats

from ..boxes import Boxes
from ..changes import BoxChanges, Changes
from .base import Annotations
from .coco import Coco
from .voc import Voc
from .yolo import Yolo

# One box in two files differs by rounding, by VOC's counting from 1, and by a share of its size.
_PIXELS_OFF, _SHARE_OFF = 1.5, 0.05
# Among boxes drawn over each other: one of the same class, then one that stays, then by order.
_SAME_CLASS, _STAYS, _OUT_OF_ORDER = 0.1, 0.01, 1e-7


def twins_in(
    files: Sequence[Path], images: Sequence[Path], screened: Annotations | None
) -> Iterator[Annotations]:
    """Those of the files that annotate the images. Most are something else, and are passed over."""
    stems = {image.stem for image in images}
    for file in files:
        if file.suffix.lower() == ".json" and file.stem not in stems:
            with suppress(InputError):
                yield Coco([file], images, screened)
    for suffix, reader in ((".xml", Voc), (".txt", Yolo.in_folder)) if screened else ():
        if named := [file for file in files if file.suffix == suffix and file.stem in stems]:
            with suppress(InputError):
                yield reader(Path(os.path.commonpath([f.parent for f in named])), named, images)


def carried_over(
    changes: Changes, ours: Mapping[int, Boxes], twin: Annotations, sizes: Floats
) -> Changes:
    """The changes in terms of the twin's boxes and classes. `sizes` are (width, height)."""
    known = {*(twin.numbers or ()), *(str(name) for boxes in twin.boxes for name in boxes.labels)}

    @cache
    def pairs(image: int) -> dict[int, int]:
        dropped = changes.boxes.get(image, BoxChanges()).dropped
        return _pairs(ours[image], twin.boxes[image], sizes[image], dropped)

    @cache
    def their_class(name: str) -> str | None:
        """What the twin calls boxes of this class; None if it numbers its classes and lacks it."""
        usual = Counter(
            str(twin.boxes[image].labels[theirs])
            for image, boxes in ours.items()
            if name not in known and name in map(str, boxes.labels)
            for own, theirs in pairs(image).items()
            if str(boxes.labels[own]) == name
        )
        name = usual.most_common(1)[0][0] if usual else name
        return name if twin.numbers is None or name in twin.numbers else None

    carried: dict[int, BoxChanges] = {}
    for image in changes.boxes:
        for box, name in changes.of_boxes(image):
            if (theirs := pairs(image).get(box)) is not None:
                change = carried.setdefault(image, BoxChanges())
                if new := name and their_class(name):
                    change.classes[theirs] = new
                else:
                    change.dropped.add(theirs)
    return replace(changes, boxes=carried)


def _pairs(ours: Boxes, theirs: Boxes, size: Floats, dropped: set[int]) -> dict[int, int]:
    """Each of our boxes that they have too, with its number there."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    own, other = (np.nan_to_num(boxes.on_picture(*size)) for boxes in (ours, theirs))
    allowed = _PIXELS_OFF + _SHARE_OFF * np.tile(np.abs(own[:, 2:] - own[:, :2]), 2)
    apart = (np.abs(own[:, None] - other) / allowed[:, None]).max(axis=2)
    rows, columns = np.indices(apart.shape)
    alike = np.array(ours.labels, str)[:, None] == np.array(theirs.labels, str)
    gain = 2 - apart + _SAME_CLASS * alike + _STAYS * ~np.isin(rows, list(dropped))
    gain -= _OUT_OF_ORDER * (rows - columns) ** 2
    best = zip(*linear_sum_assignment(np.where(apart < 1, gain, 0), maximize=True), strict=True)
    return {int(row): int(column) for row, column in best if apart[row, column] < 1}
