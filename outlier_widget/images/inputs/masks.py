"""Tells segmentation masks from the photographs that they lie beside."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..pixels import decode
from .folder_names import folder_of

_WORDS = (
    r"masks?|segs?|segmentations?\w*|gt|gtfine\w*|ground.?truth|labels?|labelids|annotations?"
    r"|anno?s?|lbls?|targets?|trimaps?|mattes?"
)
_MASK_FOLDER = re.compile(rf"(?:^|[\W_])(?:{_WORDS})(?:$|[\W_])", re.IGNORECASE)
_MASK_AFFIX = re.compile(
    rf"^(?:{_WORDS})(?:[_.-]|(?=\d))|[_.-](?:{_WORDS})(?:[_-]\d+)?$", re.IGNORECASE
)
_PICTURE_AFFIX = re.compile(
    r"^(?:image|img|im)(?:[_.-]|(?=\d))|[_.-](?:image|img|sat|rgb|leftimg8bit)$", re.I
)
_LAST_WORD = re.compile(r"[_-][a-z]+$", re.IGNORECASE)
_TRIED = 7  # of each kind of file
_MOST_BUSY = 0.15  # the share of a mask's pixels that differ from the next one


def find_masks(root: Path, names: Sequence[str]) -> dict[str, str | None]:
    """Each mask among the files, with its photograph if it has one.

    Names only suggest masks, as "mask/1.jpg" may show a face. Files that are named in one way are
    masks if a sample of them are made of flat patches and their photographs are not.
    """
    marked_folder = cache(lambda folder: bool(_MASK_FOLDER.search(folder)))
    kinds: dict[tuple[str, bool, str], list[tuple[str, str]]] = defaultdict(list)
    pictures: dict[str, list[str]] = defaultdict(list)
    stems = {name.rpartition(".")[0] for name in names}
    for name in names:
        folder, (path, _, suffix) = folder_of(name), name.rpartition(".")
        bare, affixed = _MASK_AFFIX.subn("", path.rpartition("/")[2])
        if not affixed and _LAST_WORD.sub("", path) in stems:  # any word after a neighbour's name
            bare, affixed = _LAST_WORD.subn("", bare)
        key = _PICTURE_AFFIX.sub("", bare)
        kinds[folder if marked_folder(folder) else "", bool(affixed), suffix].append((name, key))
        if not affixed:
            pictures[key].append(name)
    if len(kinds) < 2:
        return {}

    masks: dict[str, str | None] = {}
    for (marked, affixed, _), members in kinds.items():
        named = bool(marked or affixed)
        pairs = {name: _partner(name, pictures.get(key, ()), named) for name, key in members}
        paired = [(name, other) for name, other in pairs.items() if other]
        tried = paired[:: max(1, len(paired) // _TRIED)][:_TRIED]
        if 2 * sum(_is_mask(root / name, root / other) for name, other in tried) > len(tried):
            masks |= pairs if named and 2 * len(paired) > len(pairs) else dict(paired)
    return masks


def _partner(name: str, others: Sequence[str], named: bool) -> str | None:
    """Of the other files with this stem, the one that is nearest and least like a mask."""
    folder = folder_of(name)
    if not named:
        # Class folders number their files alike, but seldom differ in their format too.
        others = [one for one in others if one.rpartition(".")[2] != name.rpartition(".")[2]]
    steps = set(folder.split("/"))

    def nearness(other: str) -> tuple[int, int]:
        own = folder_of(other).split("/")
        marks = sum(bool(_MASK_FOLDER.search(step)) for step in own if step not in steps)
        return -marks, len(steps.intersection(own))

    return max((other for other in others if other != name), key=nearness, default=None)


def _is_mask(path: Path, partner: Path) -> bool:
    try:
        mask, photograph = _busy_share(path), _busy_share(partner)
    except (ValueError, OSError):
        return False
    return mask[0] == photograph[0] and mask[1] < min(_MOST_BUSY, photograph[1] / 3)


def _busy_share(path: Path) -> tuple[tuple[int, ...], float]:
    """The picture's size, and the share of its pixels that differ from the next one."""
    pixels = decode.file_pixels(path, upright=False)
    changes = (pixels[:, :, 1:] != pixels[:, :, :-1]).any(axis=0)
    return pixels.shape[1:], float(np.sum(changes) / max(changes.size, 1))
