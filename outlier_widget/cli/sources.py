"""What a path on the command line names, and the options that say how to read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import outlier_widget as ow

from ..errors import InputError
from .options import is_pattern, matches

if TYPE_CHECKING:
    from ..screening import Screening
    from ..screening.limits import Limits

Given = dict[str, Any]

_FENCES = ("threshold", "tail", "q")
_READING = ("sheet", "separator", "decimal", "encoding", "header", "date_order")
_OF_IMAGES = ("classes", "splits", "boxes", "extractor", "pred_probs")
_FOR_IMAGES = (*_OF_IMAGES, "image", "by", "columns", "methods", "flag_rule", "seed", *_FENCES)
_PARQUET = (".parquet", ".pq")
_TABLES = (*_PARQUET, ".csv", ".tsv", ".xlsx", ".xls")
_FLAG_OF = {"columns": "column", "methods": "method"}


def refuse(options: Given, why: str) -> None:
    if options:
        flags = (f"--{_FLAG_OF.get(name, name).replace('_', '-')}" for name in options)
        raise InputError(f"Leave out {', '.join(flags)}: {why}.")


def taken(options: Given, names: tuple[str, ...]) -> Given:
    return {name: options.pop(name) for name in names if name in options}


class CommandInput(Protocol):
    kind: ClassVar[str]

    @property
    def files(self) -> list[str]:
        """Those that a pattern joins into one data set."""

    def reading(self, options: Given) -> Given:
        """Take out of `options` those that say how to read it."""

    def screen(self, reading: Given, options: Given) -> "Screening": ...

    def judged_by(self, limits: "Limits", reading: Given) -> "Screening": ...

    def would_take_in(self, target: Path) -> bool:
        """Whether a file written there would be read as a part of it next time."""


def input_at(path: str, options: Given) -> CommandInput:
    """A folder is a table if it has more Parquet files than pictures."""
    place = Path(path)
    if options.keys() & {*_OF_IMAGES} or place.suffix.lower() in (".yaml", ".yml"):
        return _Images(path)
    if is_pattern(place):
        found = sorted(matches(path))
        are_tables = found and all(Path(file).suffix.lower() in _TABLES for file in found)
        return _Table(path, found) if are_tables else _Images(path)
    return _Images(path) if place.is_dir() and _is_mostly_pictures(place) else _Table(path, [])


def _is_mostly_pictures(folder: Path) -> bool:
    from ..images.folders import list_images
    from ..tables.parquet import parquet_parts

    if not (parts := len(parquet_parts(folder))):
        return True
    try:
        return len(list_images(folder)[0]) > parts
    except InputError:
        return False


@dataclass(frozen=True)
class _Table:
    path: str
    files: list[str]
    kind: ClassVar[str] = "table"

    def reading(self, options: Given) -> Given:
        return taken(options, _READING)

    def screen(self, reading: Given, options: Given) -> "Screening":
        return ow.screen(self._data(reading, options), **options)

    def judged_by(self, limits: "Limits", reading: Given) -> "Screening":
        return limits.apply(self._data(reading, vars(limits.settings)))

    def would_take_in(self, target: Path) -> bool:
        place = Path(self.path)
        inside = place.is_dir() and target.resolve().is_relative_to(place.resolve())
        inside |= bool(self.files) and target.absolute().match(str(place.absolute()))
        return inside and target.suffix.lower() in _PARQUET

    def _data(self, reading: Given, roles: Given) -> Any:
        """The path itself where possible, so that a large Parquet file is streamed."""
        if self.files:
            if not all(file.lower().endswith(_PARQUET) for file in self.files):
                raise InputError(
                    f"Only Parquet files are joined into one table. Name one file in place of "
                    f"{self.path}, such as {self.files[0]}."
                )
            refuse(reading, "Parquet files need no help to be read")
            return self.files
        if not reading:
            return self.path
        from ..tables import load_table

        as_text = [name for role in ("id", "image") if (name := roles.get(role))]
        return load_table(self.path, as_text=as_text, labels=roles.get("by") or (), **reading)


@dataclass(frozen=True)
class _Images:
    path: str
    kind: ClassVar[str] = "images"

    @property
    def files(self) -> list[str]:
        return []

    def reading(self, options: Given) -> Given:
        tables_only = {name: options[name] for name in options if name not in _FOR_IMAGES}
        refuse(tables_only, "only tables take that, and this is a set of images")
        reading = taken(options, (*_OF_IMAGES, "image"))
        if reading.get("boxes") == "none":
            reading["boxes"] = False
        if (extractor := reading.get("extractor", "")) == "pixels":
            reading["extractor"] = ow.images.FlattenExtractor()
        elif extractor.lower().endswith(".npy"):
            reading["extractor"] = _array(extractor)
        if file := reading.get("pred_probs"):
            reading["pred_probs"] = (
                _array(file) if file.lower().endswith(".npy") else ow.read_table(file)
            )
        return reading

    def screen(self, reading: Given, options: Given) -> "Screening":
        return ow.screen_images(self.path, **reading, **options)

    def judged_by(self, limits: "Limits", reading: Given) -> "Screening":
        return limits.apply(self.path, **reading)

    def would_take_in(self, target: Path) -> bool:
        return False


def _array(file: str) -> Any:
    import numpy as np  # --help should not wait for it

    try:
        return np.load(file)
    except (ValueError, EOFError) as error:
        raise InputError(f"{file} is not an array of numbers saved by numpy.save.") from error
