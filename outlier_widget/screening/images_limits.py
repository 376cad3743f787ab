"""An image screening's review score and fences, frozen to judge later batches."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..errors import InputError
from ..images import FlattenExtractor, PretrainedExtractor
from ..images.neighbours import NeighbourRule
from ..images.ranges import Range
from ..support.arrays import Floats
from . import limits_file
from .data import Data, Groups
from .fences import Bounds
from .images import Collection, ImageScreening
from .images_looks import FAULTS, FEATURES
from .images_review import ReviewRule
from .images_score import GroupRule
from .settings import Settings

_KEPT_OPTIONS = ("extractor", "layout", "value_range", "orientation")
_SAVED_EXTRACTORS = {"flatten": FlattenExtractor, "pretrained": PretrainedExtractor}


@dataclass(frozen=True, eq=False, repr=False)
class ImageLimits:
    """Judges each new image alone, so that it gets the same flag in any batch.

    It holds the features and embeddings of up to 2,000 images per class, but no pixels.
    """

    rule: ReviewRule
    names: tuple[str, ...]
    groups: tuple[str | None, ...]
    bounds: Bounds
    by: Any
    ranges: dict[str, Range]
    display_ranges: dict[str, Range]
    options: Mapping[str, Any]

    @staticmethod
    def of(screening: ImageScreening) -> "ImageLimits":
        if screening.settings.deciding_methods:
            raise InputError("Limits for images hold the default rule only. Leave out methods=.")
        options = screening.collection.options
        kept = {name: options[name] for name in _KEPT_OPTIONS if name in options}
        if not callable(kept.get("extractor")) and not isinstance(kept.get("extractor"), str):
            kept.pop("extractor", None)  # embeddings belong to the old images
        return ImageLimits(
            rule=screening.review_score.rule,
            names=screening.data.names,
            groups=_labels(screening.data.groups),
            bounds=Bounds(screening.fences.lower, screening.fences.upper),
            by=screening.settings.by,
            ranges=screening.images.ranges,
            display_ranges=screening.images.display_ranges,
            options=kept,
        )

    def apply(
        self,
        images: Any,
        *,
        executor: Any = None,
        cache: bool = True,
        progress: Any = True,
        **options: Any,
    ) -> ImageScreening:
        """Screen new images by the old fit. `options` are such as `boxes` and `extractor`."""
        options = {**self.options, **options}
        content = self.rule.pooled[0] and self.rule.pooled[0].content
        if content is None:
            options.pop("extractor", None)
        elif options.get("extractor") is None:
            raise InputError("These limits were fitted on embeddings. Pass the same extractor=.")
        collection = Collection.read(
            images,
            options,
            self.display_ranges,
            ranges=self.ranges,
            executor=executor,
            cache=cache,
            progress=progress,
        )
        if content and collection.embeddings is not None:
            width, wanted = collection.embeddings.shape[1], content.reference.shape[1]
            if width != wanted:
                raise InputError(f"The limits need embeddings of length {wanted}, not {width}.")
        if len(collection.images) > collection.images.image_count and not self.rule.pooled[1]:
            raise InputError("These limits were fitted without boxes, so they cannot judge any.")
        return FrozenImageScreening(self, collection)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON. An extractor of your own is not saved; pass it to `apply` again."""
        options = dict(self.options)
        extractor = options.pop("extractor", None)
        if isinstance(extractor, str):
            extractor = PretrainedExtractor(extractor)
        for kind, saved in _SAVED_EXTRACTORS.items():
            if type(extractor) is saved:
                options["extractor"] = {"kind": kind, **_plain(extractor)}
        content = {field.name: getattr(self, field.name) for field in fields(self)}
        limits_file.write(
            Path(path).expanduser(), {"images": _plain(content | {"options": options})}
        )

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "ImageLimits":
        path = Path(path).expanduser()
        try:
            content = _restored(limits_file.read(path)["images"])
            rule, options = content["rule"], content["options"]
            if extractor := options.get("extractor"):
                options["extractor"] = _SAVED_EXTRACTORS[extractor.pop("kind")](**extractor)
            for name in ("by_group", "pooled"):
                rule[name] = tuple(group and _group_rule(**group) for group in rule[name])
            built = {"rule": ReviewRule(**rule), "bounds": Bounds(**content["bounds"])}
            return ImageLimits(**content | built)
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise limits_file.damaged(path) from error

    def __repr__(self) -> str:
        return (
            f"Limits for images in {len(self.groups):,} groups" if self.by else "Limits for images"
        )


class FrozenImageScreening(ImageScreening):
    """Images judged by limits."""

    def __init__(self, limits: ImageLimits, collection: Collection) -> None:
        self._limits = limits
        super().__init__(collection, Settings(by=limits.by, columns=limits.names))

    def _run_review(self, data: Data, seed: int) -> None:
        self.review_score.apply(self._limits.rule)

    def _notes(self, groups: Groups, settings: Settings) -> list[str]:
        unseen = [str(label) for label in _labels(groups) if label not in self._limits.groups]
        sentence = "Classes that the limits have not seen are scored against the whole old set"
        return [f"{sentence}, without fences: {', '.join(unseen[:10])}."] if unseen else []

    def _bounds(self) -> Bounds:
        limits = self._limits
        bounds = Bounds.none((len(self.data.groups), len(limits.names)))
        for place, label in enumerate(_labels(self.data.groups)):
            if label in limits.groups:
                old = limits.groups.index(label)
                bounds.lower[place], bounds.upper[place] = (
                    limits.bounds.lower[old],
                    limits.bounds.upper[old],
                )
        return bounds

    def with_settings(self, **changes: Any) -> NoReturn:
        raise InputError(
            "These images are judged by frozen limits, which cannot be changed. "
            "Use ow.screen_images or ow.explore_images on them to fit new ones."
        )

    def limits(self) -> ImageLimits:
        return self._limits

    def python_line(self) -> str:
        return f"ow.explore(limits.apply({self._source_text}))"


def _labels(groups: Groups) -> tuple[str | None, ...]:
    return groups.labels if groups.named else ("images",)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: _plain(part) for name, part in value.items()}
    return (
        [_plain(part) for part in value] if isinstance(value, tuple) else limits_file.encode(value)
    )


def _restored(value: Any) -> Any:
    if isinstance(value, dict) and "array" not in value:
        return {name: _restored(part) for name, part in value.items()}
    return tuple(map(_restored, value)) if isinstance(value, list) else limits_file.decode(value)


def _group_rule(look: Any, content: Any, **parts: Any) -> GroupRule:
    if parts["centre"].shape != (len(FEATURES),) or parts["edges"].shape != (len(FAULTS),):
        raise ValueError("other features")
    return GroupRule(
        look=look and _neighbour_rule(**look),
        content=content and _neighbour_rule(**content),
        **parts,
    )


def _neighbour_rule(reference: Floats, **parts: Any) -> NeighbourRule:
    return NeighbourRule(reference.astype(np.float32), **parts)
