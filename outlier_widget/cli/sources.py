"""What a path on the command line names, and the options that say how to read it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import outlier_widget as ow

from ..errors import InputError
from .job import Given, Job, refuse, taken
from .options import is_pattern, matches

if TYPE_CHECKING:
    from ..screening import Screening
    from ..screening.limits.frozen import Limits

_FENCES = ("threshold", "tail", "q")
_READING = ("sheet", "separator", "decimal", "encoding", "header", "date_order")
_OF_IMAGES = ("classes", "splits", "boxes", "extractor", "pred_probs")
_FOR_IMAGES = (*_OF_IMAGES, "image", "by", "columns", "methods", "flag_rule", "seed", *_FENCES)
_PARQUET = (".parquet", ".pq")
_TABLES = (*_PARQUET, ".csv", ".tsv", ".xlsx", ".xls")


def job_of(source: Path, limits: Path | None, labels: Path | None, **options: Any) -> Job:
    """From a command's parameters, of which those not given are None or empty."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    given |= {name: given[name][0] for name in ("by", "time") if len(given.get(name, ())) == 1}
    job = str(source), limits, labels, given
    if given.keys() & {*_OF_IMAGES} or source.suffix.lower() in (".yaml", ".yml"):
        return _Images(*job)
    if is_pattern(source):
        files = sorted(matches(source))
        are_tables = all(Path(file).suffix.lower() in _TABLES for file in files)
        return _Table(*job, files) if are_tables else _Images(*job)
    return _Images(*job) if source.is_dir() and _is_mostly_pictures(source) else _Table(*job)


def _is_mostly_pictures(folder: Path) -> bool:
    """A folder is a table if it has more Parquet files than pictures."""
    from ..images.inputs.folders import list_images
    from ..tables.files.parquet import parquet_parts

    if not (parts := len(parquet_parts(folder))):
        return True
    try:
        return len(list_images(folder)[0]) > parts
    except InputError:
        return False


class _Table(Job):
    kind = "table"

    def reading(self, options: Given) -> Given:
        return taken(options, _READING)

    def screen(self, reading: Given, options: Given) -> "Screening":
        return ow.screen(self._data(reading, options), **options)

    def judged_by(self, limits: "Limits", reading: Given) -> "Screening":
        return limits.apply(self._data(reading, vars(limits.settings)))

    def would_take_in(self, target: Path) -> bool:
        place = Path(self.source)
        inside = place.is_dir() and target.resolve().is_relative_to(place.resolve())
        inside |= bool(self.files) and target.absolute().match(str(place.absolute()))
        return inside and target.suffix.lower() in _PARQUET

    def _data(self, reading: Given, roles: Given) -> Any:
        """The path itself where possible, so that a large Parquet file is streamed."""
        if self.files:
            if not all(file.lower().endswith(_PARQUET) for file in self.files):
                raise InputError(
                    f"Only Parquet files are joined into one table. Name one file in place of "
                    f"{self.source}, such as {self.files[0]}."
                )
            refuse(reading, "Parquet files need no help to be read")
            return self.files
        if not reading:
            return self.source
        from ..tables import load_table

        as_text = [name for role in ("id", "image") if (name := roles.get(role))]
        return load_table(self.source, as_text=as_text, labels=roles.get("by") or (), **reading)


class _Images(Job):
    kind = "images"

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
        return ow.screen_images(self.source, **reading, **options)

    def judged_by(self, limits: "Limits", reading: Given) -> "Screening":
        return limits.apply(self.source, **reading)


def _array(file: str) -> Any:
    import numpy as np  # --help should not wait for it

    try:
        return np.load(file)
    except (ValueError, EOFError) as error:
        raise InputError(f"{file} is not an array of numbers saved by numpy.save.") from error
