"""What to screen and how."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import outlier_widget as ow

from ..errors import InputError

if TYPE_CHECKING:
    from ..screening import Screening

_READING = ("sheet", "separator", "decimal", "encoding", "header", "date_order")
_FOR_IMAGES = ("threshold", "tail", "q")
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

    def holds_images(self) -> bool:
        """Whether the source is a folder of images, and not one of Parquet files."""
        folder = Path(self.source)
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
            _refuse(tables_only, "only tables take that, and this is a folder of images")
        reading = {name: options.pop(name) for name in _READING if name in options}
        if self.limits:
            _refuse(options, "the saved limits already fix how to screen")
            limits = ow.Limits.load(self.limits)
            if (limits.kind == "images") != images:
                wanted = "a table" if images else "a folder of images"
                raise InputError(f"{self.limits} holds the limits of {wanted}. Give it {wanted}.")
            if images:
                return limits.apply(self.source)
            return limits.apply(self._data(reading, vars(limits.settings)))
        if threshold := _threshold(options):
            options["threshold"] = threshold
        if images:
            return ow.screen_images(self.source, **options)
        return ow.screen(self._data(reading, options), **options)

    def _data(self, reading: dict[str, Any], roles: dict[str, Any]) -> Any:
        """The path itself where possible, so that a large Parquet file is streamed."""
        if not reading:
            return self.source
        from ..tables import load_table

        as_text = [name for role in ("id", "image") if (name := roles.get(role))]
        return load_table(self.source, as_text=as_text, labels=roles.get("by") or (), **reading)


def _threshold(options: dict[str, Any]) -> Any:
    """Take the options about fences out of `options`, as one threshold or None."""
    quantile: dict[str, Any] = {
        name: options.pop(name) for name in ("tail", "q") if name in options
    }
    named = options.pop("threshold", None)
    try:
        if named is None:
            return ow.QuantileRangeThreshold(**quantile) if quantile else None
        _refuse(quantile, "--threshold names another rule")
        return ow.stats.resolve_threshold(named)
    except ValueError as error:
        raise InputError(str(error)) from None
