"""What to screen and how."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import outlier_widget as ow

from ..errors import InputError
from .options import is_pattern, matches

if TYPE_CHECKING:
    from ..screening import Screening

_FENCES = ("threshold", "tail", "q")
_READING = ("sheet", "separator", "decimal", "encoding", "header", "date_order")
_OF_IMAGES = ("classes", "splits", "boxes", "extractor", "pred_probs")
_FOR_IMAGES = (*_OF_IMAGES, "image", "by", "columns", "methods", "flag_rule", "seed", *_FENCES)
_PARQUET = (".parquet", ".pq")
_TABLES = (*_PARQUET, ".csv", ".tsv", ".xlsx", ".xls")
_FLAG_OF = {"columns": "column", "methods": "method"}


def _refuse(options: dict[str, Any], why: str) -> None:
    if options:
        flags = (f"--{_FLAG_OF.get(name, name).replace('_', '-')}" for name in options)
        raise InputError(f"Leave out {', '.join(flags)}: {why}.")


@dataclass(frozen=True)
class Job:
    source: str
    limits: str | None
    labels: str | None
    options: dict[str, Any]

    @classmethod
    def of(cls, source: Path, limits: Path | None, labels: Path | None, **options: Any) -> Self:
        """From a command's parameters, of which those not given are None or empty."""
        given = {name: value for name, value in options.items() if value not in (None, ())}
        for name in ("by", "time"):
            if len(given.get(name, ())) == 1:
                given[name] = given[name][0]
        paths = [None if path is None else os.fspath(path) for path in (limits, labels)]
        return cls(os.fspath(source), paths[0], paths[1], given)

    @cached_property
    def tables(self) -> list[str]:
        """The files that a pattern matches, if they are all tables."""
        found = sorted(matches(self.source)) if is_pattern(self.source) else []
        return found if all(Path(file).suffix.lower() in _TABLES for file in found) else []

    def holds_images(self) -> bool:
        """Whether the source is a set of images, and not a table or a folder of Parquet files."""
        folder = Path(self.source)
        if self.options.keys() & {*_OF_IMAGES} or folder.suffix.lower() in (".yaml", ".yml"):
            return True
        if is_pattern(folder):
            return not self.tables
        if not folder.is_dir():
            return False
        from ..images.folders import list_images
        from ..tables.parquet import parquet_parts

        if not (parts := len(parquet_parts(folder))):
            return True
        try:
            return len(list_images(folder)[0]) > parts
        except InputError:
            return False

    def run(self) -> "Screening":
        options = dict(self.options)
        images = self.holds_images()
        if images:
            tables_only = {name: options[name] for name in options if name not in _FOR_IMAGES}
            _refuse(tables_only, "only tables take that, and this is a set of images")
        reading = _image_reading(options) if images else _taken(options, _READING)
        if self.limits:
            _refuse(options, "the saved limits already fix how to screen")
            limits = ow.Limits.load(self.limits)
            if (limits.kind == "images") != images:
                wanted = "a table" if images else "a folder of images"
                raise InputError(f"{self.limits} holds the limits of {wanted}. Give it {wanted}.")
            if images:
                return limits.apply(self.source, **reading)
            return limits.apply(self._data(reading, vars(limits.settings)))
        if threshold := _threshold(options):
            options["threshold"] = threshold
        if images:
            return ow.screen_images(self.source, **reading, **options)
        return ow.screen(self._data(reading, options), **options)

    def _data(self, reading: dict[str, Any], roles: dict[str, Any]) -> Any:
        """The path itself where possible, so that a large Parquet file is streamed."""
        if self.tables:
            if not all(file.lower().endswith(_PARQUET) for file in self.tables):
                raise InputError(
                    f"Only Parquet files are joined into one table. Name one file in place of "
                    f"{self.source}, such as {self.tables[0]}."
                )
            _refuse(reading, "Parquet files need no help to be read")
            return self.tables
        if not reading:
            return self.source
        from ..tables import load_table

        as_text = [name for role in ("id", "image") if (name := roles.get(role))]
        return load_table(self.source, as_text=as_text, labels=roles.get("by") or (), **reading)


def _taken(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _image_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Take out of `options` those that say how to read images, with the files that they name."""
    reading = _taken(options, (*_OF_IMAGES, "image"))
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


def _array(file: str) -> Any:
    import numpy as np  # --help should not wait for it

    try:
        return np.load(file)
    except (ValueError, EOFError) as error:
        raise InputError(f"{file} is not an array of numbers saved by numpy.save.") from error


def _threshold(options: dict[str, Any]) -> Any:
    """Take the options about fences out of `options`, as one threshold or None."""
    quantile = _taken(options, ("tail", "q"))
    named = options.pop("threshold", None)
    try:
        if named is None:
            return ow.QuantileRangeThreshold(**quantile) if quantile else None
        _refuse(quantile, "--threshold names another rule")
        return ow.stats.resolve_threshold(named)
    except ValueError as error:
        raise InputError(str(error)) from None
