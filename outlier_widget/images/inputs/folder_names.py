"""What the names of folders say: a split, a class, or only what kind of file they hold."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

PICTURE_FOLDERS = frozenset({"images", "image", "imgs", "img", "jpegimages"})
_HOLDERS = PICTURE_FOLDERS | {"labels", "annotations"}
_SPLIT = re.compile(
    r"(?:(?:seg|img|images?|data)[_-])?"
    r"(?:(?P<train>train(?:ing)?)|(?P<val>val(?:id(?:ation)?)?|dev|eval)|(?P<test>test(?:ing)?))"
    r"(?:[_ -]?(?:set|data|images|\d+))?",
    re.IGNORECASE,
)

Steps = tuple[str, ...]


def split_kind(name: str) -> str | None:
    """ "train", "val" or "test" for a name such as "valid" or "train2017"."""
    found = _SPLIT.fullmatch(name)
    return found.lastgroup if found else None


def telling(steps: Iterable[str]) -> Steps:
    """Without such folders as "images" and "labels", so that mirrored trees compare equal."""
    return tuple(step for step in steps if step.lower() not in _HOLDERS)


def shared_length(paths: Iterable[Sequence[str]]) -> int:
    """How many first steps all the paths have in common."""
    length = 0
    for level in zip(*paths, strict=False):
        if len(set(level)) > 1:
            break
        length += 1
    return length


def folder_of(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[0]


class FolderMeanings:
    """Each folder's split and class. Unless `rooted`, the folders that all share say nothing."""

    def __init__(self, folders: Iterable[str], rooted: bool) -> None:
        self._steps = {folder: PurePath(folder).parts for folder in set(folders)}
        shared = shared_length(self._steps.values())
        self._first = 0 if rooted else shared
        self._split_level = self._find_split_level()
        if self._split_level is not None and self._split_level <= shared:
            self._first = self._split_level

    def _find_split_level(self) -> int | None:
        """A train among buses and cars is a class: a level needs two splits, or nothing else."""
        depth = max(map(len, self._steps.values()))
        for level in range(self._first, depth):
            names = {steps[level] for steps in self._steps.values() if len(steps) > level}
            splits = sum(split_kind(name) is not None for name in names)
            if splits == len(names) or splits >= max(2, len(names) / 2):
                return level
        return None

    def _class_levels(self, folder: str) -> list[int]:
        steps = self._steps[folder]
        return [
            level
            for level in range(self._first, len(steps))
            if level != self._split_level and steps[level].lower() not in PICTURE_FOLDERS
        ]

    def split(self, folder: str) -> str | None:
        steps, level = self._steps[folder], self._split_level
        return steps[level] if level is not None and level < len(steps) else None

    def class_name(self, folder: str) -> str | None:
        return "/".join(self._steps[folder][at] for at in self._class_levels(folder)) or None

    def with_class(self, folder: str, name: str) -> PurePath:
        """The folder for a picture of this folder's split and the class `name`."""
        steps, levels = self._steps[folder], self._class_levels(folder)
        first = levels[0] if levels else len(steps)
        rest = [step for at, step in enumerate(steps) if at > first and at not in levels]
        return PurePath(*steps[:first], name, *rest)
