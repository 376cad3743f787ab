"""Takes in an image set, at the fit and in each later batch."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from ...detectors.columns.data import Data
from ...detectors.columns.embeddings import Embeddings
from ...detectors.columns.groups import Groups
from ...detectors.columns.predictions import Predictions
from ...detectors.image.items import within_kinds
from ...detectors.settings import Settings
from ...detectors.stored import Json
from ...errors import InputError
from ...images import METRICS, FlattenExtractor, ImageSet, PretrainedExtractor
from ...images.dataeval.issues import require_metrics
from ...images.embeddings.extractors import embed
from ...images.pixels.ranges import Range
from ..results.frames import nullable
from ..results.screened import checked_rows
from .image_predictions import read_predictions
from .protocols import path_source

_OF_BOXES_ONLY = ("offset_x", "offset_y", "distance_center", "distance_edge")
_FOR_TABLES = ("id", "time", "image", "transform", "missing_codes")
_OF_STORAGE = ("layout", "value_range", "orientation")
_OF_MODELS = ("extractor", "pred_probs")
_NAMING = ("extractor", "image", "classes", "splits")
_READING = ("ranges", "display_ranges", "embedding_length", "has_boxes")
_SAVED_EXTRACTORS: dict[str, Any] = {"flatten": FlattenExtractor, "pretrained": PretrainedExtractor}


@dataclass(frozen=True)
class ImageInput:
    """Measured images with their embeddings, and the options of `screen_images` that read them."""

    images: ImageSet
    embeddings: Embeddings | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    predictions: Predictions | None = None

    @classmethod
    def read(
        cls,
        data: Any,
        options: Mapping[str, Any],
        shown: Mapping[str, Range] | None = None,
        **running: Any,
    ) -> Self:
        """`shown` overrides the ranges on which a pretrained network is shown the images."""
        reading = {name: value for name, value in options.items() if name not in _OF_MODELS}
        images = data if isinstance(data, ImageSet) else ImageSet(data, **reading, **running)
        probabilities = options.get("pred_probs")
        predictions = None if probabilities is None else read_predictions(probabilities, images)
        if options.get("extractor") is None:
            return cls(images, None, options, predictions)
        found = replace(images.found, ranges={**images.display_ranges, **(shown or {})})
        cache, progress = running.get("cache", True), running.get("progress", True)
        vectors = embed(images.source, found, options["extractor"], cache, progress)
        return cls(images, Embeddings(vectors, images.item_id), options, predictions)

    @property
    def path(self) -> Path | None:
        return self.images.path

    def data(self, settings: Settings) -> Data:
        images = self.images
        if given := [name for name in _FOR_TABLES if getattr(settings, name) is not None]:
            raise InputError(f"{given[0]} is an option for tables, not for images.")
        require_metrics(settings.columns or ())
        unused = () if images.has_boxes else _OF_BOXES_ONLY
        names = tuple(settings.columns or [name for name in METRICS if name not in unused])
        fitted = None
        if settings.exclude is not None:
            excluded = checked_rows(settings.exclude, len(images))
            fitted = np.setdiff1d(np.arange(len(images)), excluded)
            if not len(fitted):
                raise InputError("exclude leaves no images to compare with. Exclude fewer.")
        return Data(
            source=images,
            names=names,
            columns=[images.frame[name].to_numpy().astype(np.float64) for name in names],
            groups=_groups(images, settings.names("by")),
            ids=images.ids,
            pictures=images,
            notes=images.notes,
            fitted=fitted,
            unsuited_settings=_FOR_TABLES,
            captions=_captions(images),
            embeddings=self.embeddings,
            predictions=self.predictions,
        )

    def schema(self, data: Data, settings: Settings) -> tuple["ImageSchema", Settings]:
        if settings.deciding_methods:
            raise InputError("Limits for images hold the default rule only. Leave out methods=.")
        kept = {name: value for name, value in self.options.items() if _outlasts(name, value)}
        schema = ImageSchema(
            data.names,
            data.groups.labels,
            self.images.ranges,
            self.images.display_ranges,
            kept,
            self.embeddings.vectors.shape[1] if self.embeddings else None,
            self.images.has_boxes,
        )
        return schema, Settings(by=settings.by)

    def python_line(self, settings: Settings) -> str:
        options = [f"{name}={_source(name, value)}" for name, value in self.options.items()]
        pattern = self.images.source.listing.pattern
        place = self.path / pattern if self.path and pattern else self.path
        if self.images.source.listing.files:
            place = None  # a data set may transform what it reads from there
        arguments = [path_source(place, "images"), *options, *settings.arguments()]
        return f"ow.explore_images({', '.join(arguments)})"


@dataclass(frozen=True)
class ImageSchema:
    """The statistics and classes that were screened, and how the images were read."""

    kind: ClassVar[str] = "images"
    subject: ClassVar[str] = "images"

    names: tuple[str, ...]
    groups: tuple[str | None, ...]
    ranges: dict[str, Range]
    display_ranges: dict[str, Range]
    options: Mapping[str, Any]
    embedding_length: int | None
    has_boxes: bool

    def open(self, data: Any, settings: Settings, **options: Any) -> ImageInput:
        running = {
            name: options.pop(name) for name in {"executor", "cache", "progress"} & {*options}
        }
        options, wanted = {**self.options, **options}, self.embedding_length
        if not self.has_boxes:
            options.setdefault("boxes", False)  # those that a folder brings could not be judged
        if wanted is None:
            options.pop("extractor", None)
        elif options.get("extractor") is None:
            raise InputError("These limits were fitted on embeddings. Pass the same extractor=.")
        batch = ImageInput.read(data, options, self.display_ranges, ranges=self.ranges, **running)
        if batch.embeddings and (length := batch.embeddings.vectors.shape[1]) != wanted:
            raise InputError(f"The limits need embeddings of length {wanted}, not {length}.")
        return batch

    def read(self, batch: ImageInput, settings: Settings) -> tuple[Data, Settings]:
        settings = replace(settings, columns=self.names)
        data = batch.data(settings)
        if settings.names("by") == ["class"] and not {*data.groups.labels} & {*self.groups}:
            data = replace(data, groups=_by_folder(batch.images, self.groups) or data.groups)
        if unseen := [str(label) for label in data.groups.labels if label not in self.groups]:
            note = (
                "Classes that the limits have not seen are scored against the whole old set, "
                f"without fences: {', '.join(unseen[:10])}."
            )
            data = replace(data, notes=(*data.notes, note))
        return data, settings

    def added_to(self, fences: Json) -> Json:
        """An extractor of the user's own is not saved, and is passed to `apply` again."""
        options = dict(self.options)
        extractor = options.pop("extractor", None)
        if isinstance(extractor, str):
            extractor = PretrainedExtractor(extractor)
        for kind, saved in _SAVED_EXTRACTORS.items():
            if type(extractor) is saved:
                options["extractor"] = {"kind": kind, **asdict(extractor)}
        if "value_range" in options:
            options["value_range"] = [*map(float, options["value_range"])]
        reading = {name: getattr(self, name) for name in _READING}
        return fences | {"reading": reading | {"options": options}}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        reading = content["reading"]
        options = _tupled(reading["options"])
        if extractor := options.get("extractor"):
            options["extractor"] = _SAVED_EXTRACTORS[extractor.pop("kind")](**_tupled(extractor))
        return cls(
            tuple(column["name"] for column in content["columns"]),
            tuple(content["groups"]),
            _tupled(reading["ranges"]),
            _tupled(reading["display_ranges"]),
            options,
            reading["embedding_length"],
            reading["has_boxes"],
        )


def _outlasts(option: str, value: Any) -> bool:
    """Whether it serves later batches too. Embeddings and labels belong to the old images."""
    named = isinstance(value, str) or callable(value)
    return option in _OF_STORAGE or (option in _NAMING and named)


def _by_folder(images: ImageSet, known: Sequence[str | None]) -> Groups | None:
    """Limits of version 1 know train/cat as one class."""
    if images.splits is None or images.classes is None or images.has_boxes:
        return None
    folders = pl.select(
        pl.concat_str(images.splits, images.classes, separator="/", ignore_nulls=True)
    )
    groups = Groups.of(folders.to_series())
    return groups if {*groups.labels} & {*known} else None


def _tupled(content: Json) -> Json:
    return {key: tuple(part) if isinstance(part, list) else part for key, part in content.items()}


def _captions(images: ImageSet) -> dict[str, pl.Series]:
    captions = {}
    if images.has_boxes:
        captions = {"item_id": pl.Series(images.item_id), "target_id": nullable(images.target_id)}
    for name, column in (("class", images.classes), ("split", images.splits)):
        if column is not None:
            captions[name] = images.column(name)
    return captions


def _source(name: str, value: Any) -> str:
    """An option as Python source; one that cannot be written out goes by its own name."""
    if isinstance(value, Path):
        return path_source(value, name)
    if name == "value_range":
        return repr(tuple(map(float, value)))
    if type(value).__module__ == embed.__module__:
        return f"ow.images.{value!r}"
    return repr(value) if isinstance(value, str | bool) else name


def _groups(images: ImageSet, by: Sequence[str]) -> Groups:
    if by:
        groups = Groups.of(*map(images.column, by))
        return within_kinds(groups, images.is_box) if images.has_boxes else groups
    kinds = Groups(images.is_box.astype(np.int32), ("images", "boxes"))
    return kinds if images.has_boxes else Groups.one(len(images), "images")
