"""Each item's class and each image's split, wherever the input keeps them."""

from pathlib import PureWindowsPath
from typing import Any

import polars as pl

from ..errors import InputError
from .inputs.boxes import class_number, plain
from .inputs.changes import Changes
from .inputs.folder_names import folder_of
from .inputs.hub import HubSet
from .inputs.sources import Source
from .measuring.survey import Measurements

_SHOWN = 10
_PLAIN = (str, int)  # labels that need no reading


class Labelling:
    """`stored` has, for each class, the label that stands for it in the input.

    Classes lie apart if they are not in the items themselves, nor in a column beside them.
    """

    def __init__(self, source: Source, found: Measurements) -> None:
        listing, count = source.listing, len(source)
        self._source = source
        self.stored: dict[str, Any] = {str(name): key for key, name in source.class_names.items()}
        self.from_folders = False
        labels, splits = listing.classes, listing.splits
        self.in_metadata = bool(listing.metadata and listing.classes_in_column)
        in_table = listing.holder and listing.classes_in_column
        self.classes_lie_apart = not (found.labels if labels is None else in_table)
        if labels is None and found.labels:
            labels = [found.labels.get(item) for item in range(count)]
        if meanings := source.folder_meanings:
            folders = [folder_of(name) for name in source.file_names or ()]
            if splits is None:
                splits = _by_folder(meanings.split, folders)
            if labels is None and listing.boxes is None:
                labels, self.from_folders = _by_folder(meanings.class_name, folders), True
        box_labels = [label for boxes in found.boxes.values() for label in boxes.labels]
        labels = [None] * count if labels is None else plain(labels)
        self.classes = self._class_column([*labels, *box_labels])
        self.splits = None if splits is None else _column("split", [*map(_text, plain(splits))])

    def _class_column(self, labels: list[Any]) -> pl.Series | None:
        names: dict[Any, str | None] = {}
        keys = [one if one is None or type(one) in _PLAIN else class_number(one) for one in labels]
        for key in dict.fromkeys(keys):
            names[key] = _text(self._source.class_names.get(key, key))
            self.stored.setdefault(str(names[key]), key)
        return _column("class", [names[key] for key in keys])

    def class_after(self, image: int, changes: Changes) -> str | None:
        return changes.classes.get(image, None if self.classes is None else self.classes[image])

    def labels_after(self, changes: Changes) -> list[Any]:
        """The class of each image that stays, as the input would store it."""
        names = (self.class_after(image, changes) for image in changes.images)
        return [None if name is None else self.stored.get(name, name) for name in names]

    def checked_class(self, value: object) -> str:
        """A class by its name or its number. A new name is allowed where the input can hold one."""
        key = plain(value)
        if not isinstance(key, str | int | float) or not (_text(key) or "").strip():
            raise InputError(f"{value!r} is not a class. Give a class's name.")
        known = set() if self.classes is None else set(self.classes.drop_nulls().unique())
        closed = self._closed_list(known)
        name = str(_text(key)).strip()
        if name not in known and isinstance(key, int):
            name = str(dict(enumerate(closed or ())).get(key, name))
        if name in known or name in (closed or ()):
            return name
        if closed is not None:
            raise InputError(
                f"There is no class {name!r}, and this set's format cannot take a new one. "
                f"Choose from {', '.join(closed[:_SHOWN])}{' and more' * (len(closed) > _SHOWN)}."
            )
        as_path = PureWindowsPath(name)
        if (
            as_path.anchor
            or not name.isprintable()
            or any(s[0] == "." for s in as_path.parts or ".")
        ):
            raise InputError(f"{name!r} cannot be a class, as it could not name a folder.")
        return name

    def _closed_list(self, known: set[str]) -> list[str] | None:
        """All the classes, if the input numbers them."""
        source = self._source
        holder, annotations = source.listing.holder, source.annotations
        if annotations and annotations.numbers is not None:
            return sorted(annotations.numbers, key=annotations.numbers.__getitem__)
        if isinstance(holder, HubSet) and holder.allowed:
            return holder.allowed
        if source.class_names:
            return list(map(str, source.class_names.values()))
        numbered = known and not any(isinstance(self.stored[name], str) for name in known)
        in_place = holder is not None or not self.classes_lie_apart
        in_place |= self.in_metadata or source.boxes_in_metadata
        return sorted(known) if numbered and in_place else None


def _by_folder(meaning: Any, folders: list[str]) -> list[str | None]:
    known = {folder: meaning(folder) for folder in set(folders)}
    return [known[folder] for folder in folders]


def _text(value: Any) -> str | None:
    """NaN is no class, and 2.0 is the class 2."""
    if isinstance(value, float):
        return None if value != value else str(value).removesuffix(".0")
    return str(value) if isinstance(value, str | int) else None


def _column(name: str, texts: list[str | None]) -> pl.Series | None:
    column = pl.Series(name, texts, pl.String)
    return None if column.null_count() == len(column) else column
