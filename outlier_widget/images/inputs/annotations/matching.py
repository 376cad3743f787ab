"""Which image each annotation is about, when both are known by the ends of their paths."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from outlier_widget.errors import InputError

from ..folder_names import Steps, shared_length, split_kind, telling


class _Fit(NamedTuple):
    """How well a name's folder fits an image's; the greater is the better."""

    agreeing: int  # folders, counted from the end
    whole: bool  # all the folders that the name spells out agree
    same_split: bool
    shallowness: int  # among a/1.jpg and a/b/1.jpg, "1.jpg" means the one nearer the top


def _agreeing(one: Steps, other: Steps) -> int:
    return shared_length([one[::-1], other[::-1]])


def _split_of(steps: Steps) -> str | None:
    return next(filter(None, map(split_kind, steps[:-3:-1])), None)


def _fit(place: Path, spelt: Steps, folder: Path) -> _Fit | None:
    """None if the name is plainly of another folder's image. It is `spelt` out in `place`."""
    holder = place if place.is_dir() else place.parent
    named, named_in_full, own = telling(spelt), telling(holder.parts + spelt), telling(folder.parts)
    agreeing = _agreeing(named, own)
    whole = agreeing == len(named)
    shared = shared_length([named_in_full, own])
    split = _split_of(own[shared:]) or (None if whole else _split_of(own))
    # A file of one split's annotations may well list another's images; a folder of labels does not.
    claimed = _split_of(named_in_full[shared:] if place.is_dir() else named)
    if place.is_dir() and split and claimed and split != claimed:
        return None
    if not whole:
        differing = folder.parents[agreeing] if agreeing < len(folder.parents) else folder
        if (differing / named[-1 - agreeing]).is_dir() and not (split and split == claimed):
            return None
    hinted = _split_of(tuple(re.split(r"[\W_]+", place.stem))) or _split_of(holder.parts)
    same_split = split is not None and split == hinted
    return _Fit(_agreeing(named_in_full, own) if whole else agreeing, whole, same_split, -len(own))


def match(names: Sequence[str], images: Sequence[Path], place: Path) -> dict[int, int]:
    """By each annotated image's position, the position of its name in the file or folder."""
    fit_of = cache(_fit)
    by_folder: dict[str, dict[Path, list[int]]] = defaultdict(lambda: defaultdict(list))
    by_ending: dict[Steps, set[Path]] = defaultdict(set)
    for position, image in enumerate(images):
        by_folder[image.name][image.parent].append(position)
        by_ending[(*image.parent.parts[-1:], image.name)].add(image.parent)
    chosen: dict[int, tuple[_Fit, int]] = {}
    for index, name in enumerate(names):
        *steps, last = (step for step in name.replace("\\", "/").split("/") if step != ".")
        # Where thousands of folders each have a 1.jpg, only those of the right name are tried.
        near = by_ending.get((*steps[-1:], last)) if telling(steps[-1:]) else None
        fits = {
            folder: fit
            for folder in near or set(by_folder.get(last, ()))
            if (fit := fit_of(place, tuple(steps), folder))
        }
        best = max(fits.values(), default=None)
        folders = sorted(folder for folder, fit in fits.items() if fit == best)
        if best and best.whole and len(folders) > 1:
            raise InputError(
                f"{place} names {name}, which fits several images, such as {folders[0] / last} "
                f"and {folders[1] / last}. Screen one folder at a time."
            )
        if best and len(folders) == 1:
            for position in by_folder[last][folders[0]]:
                chosen[position] = max(chosen.get(position, (best, index)), (best, index))
    # A folder that has labels of its own takes none from other folders for its other images.
    served = {images[at].parent for at, (fit, _) in chosen.items() if fit.whole and fit.agreeing}
    return {
        at: index
        for at, (fit, index) in chosen.items()
        if fit.whole or not place.is_dir() or images[at].parent not in served
    }


def match_files(files: Sequence[Path], images: Sequence[Path], folder: Path) -> dict[int, int]:
    """The same for a file per image, named like it but for the suffix."""
    names = [file.relative_to(folder).as_posix() for file in files]
    return match(names, [image.with_suffix(files[0].suffix) for image in images], folder)
