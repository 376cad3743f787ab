"""`screen_images`: the outliers of an image data set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..errors import InputError
from ..images import METRICS, ImageSet
from ..images.extractors import embed
from ..images.outliers import require_metrics
from ..images.ranges import Range
from ..stats import ConstantThreshold
from ..support.arrays import Floats, Ints, sample_of
from ..support.progress import ShowProgress
from .analysis import Analysis
from .base import Screening, checked_rows
from .data import Data, Groups
from .fences import Bounds, column_thresholds, fit_bounds
from .images_review import LEAST_CLASS, ImageReview
from .images_score import LEAST_COMPARED
from .ranking import Evidence, squash
from .settings import FENCES, Settings, usual_flag_rule

if TYPE_CHECKING:
    from .images_limits import ImageLimits

EMBEDDING_AXES = ("embedding 1", "embedding 2")
_OF_BOXES_ONLY = ("offset_x", "offset_y", "distance_center", "distance_edge")
_FOR_TABLES = ("id", "time", "image", "transform", "missing_codes")
_COMPONENTS, _COMPONENT_SAMPLE = 24, 2000


@dataclass(frozen=True)
class Collection:
    """Measured images with their embeddings, and the options of `screen_images` that read them."""

    images: ImageSet
    embeddings: Floats | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        data: Any,
        options: Mapping[str, Any],
        shown: Mapping[str, Range] | None = None,
        **running: Any,
    ) -> "Collection":
        """`shown` overrides the ranges on which a pretrained network is shown the images."""
        reading = {name: value for name, value in options.items() if name != "extractor"}
        images = data if isinstance(data, ImageSet) else ImageSet(data, **reading, **running)
        if options.get("extractor") is None:
            return cls(images, None, options)
        embeddings = embed(
            images.source,
            options["extractor"],
            images.records["shape"][: images.image_count],
            {**images.display_ranges, **(shown or {})},
            cache=running.get("cache", True),
            progress=running.get("progress", True),
        )
        return cls(images, embeddings, options)

    @cached_property
    def components(self) -> Floats:
        """Each item's image on the embeddings' principal components, of total variance 1."""
        from sklearn.utils.extmath import randomized_svd

        assert self.embeddings is not None
        usable = np.isfinite(self.embeddings).all(axis=1)
        scores = np.zeros((len(self.embeddings), _COMPONENTS), np.float32)
        if usable.any():
            points = self.embeddings[usable]
            points -= points.mean(axis=0)
            sample = points[sample_of(np.arange(len(points)), _COMPONENT_SAMPLE, 0)]
            axes = randomized_svd(sample, min(_COMPONENTS, *sample.shape), random_state=0)[2]
            scores[usable, : len(axes)] = points @ axes.T
        scaled: Floats = scores / (np.sqrt(scores.var(axis=0).sum()) or 1)
        return scaled[self.images.item_id]


class ImageScreening(Screening):
    """A screening whose items are images, and after them their boxes."""

    default_method = "review_score"

    def __init__(self, collection: Collection, settings: Settings) -> None:
        self.collection, self.images = collection, collection.images
        self.embeddings = collection.embeddings
        data = self._prepare(settings)
        self.review_score = ImageReview(self.images, data.groups, self.embeddings)
        self._run_review(data, settings.seed)
        super().__init__(Analysis(data, seed=settings.seed), settings)

    def _run_review(self, data: Data, seed: int) -> None:
        fitted = np.zeros(len(data), bool)
        fitted[data.fitted_items] = True
        self.review_score.fit(fitted, seed)

    def _prepare(self, settings: Settings) -> Data:
        images = self.images
        if given := [name for name in _FOR_TABLES if getattr(settings, name) is not None]:
            raise InputError(f"{given[0]} is an option for tables, not for images.")
        require_metrics(settings.columns or ())
        unused = () if len(images) > images.image_count else _OF_BOXES_ONLY
        names = tuple(settings.columns or [name for name in METRICS if name not in unused])
        fitted = None
        if settings.exclude is not None:
            excluded = checked_rows(settings.exclude, len(images))
            fitted = np.setdiff1d(np.arange(len(images)), excluded)
            if not len(fitted):
                raise InputError("exclude leaves no images to compare with. Exclude fewer.")
        groups = _groups(images, settings.by)
        return Data(
            source=images,
            names=names,
            columns=[images.frame[name].to_numpy().astype(np.float64) for name in names],
            groups=groups,
            ids=images.ids,
            pictures=images,
            notes=(*images.notes, *self._notes(groups, settings)),
            fitted=fitted,
        )

    def _notes(self, groups: Groups, settings: Settings) -> list[str]:
        if self.images.image_count < LEAST_COMPARED:
            return [f"Among fewer than {LEAST_COMPARED} images, only plain faults are flagged."]
        if settings.by and (small := int((np.bincount(groups.codes) < LEAST_CLASS).sum())):
            return [
                f"Classes of fewer than {LEAST_CLASS} items are scored against the whole set "
                f"({small:,} of {len(groups):,})."
            ]
        return []

    def _bounds(self) -> Bounds:
        """No statistic has fences unless a threshold asks for them."""
        wanted = self.settings.threshold
        if wanted is None and FENCES not in self.settings.deciding_methods:
            return Bounds.none((len(self.data.groups), len(self.data.names)))
        if isinstance(wanted, Mapping):
            require_metrics([name for name in wanted if name is not None])
            wanted = {None: ConstantThreshold(), **wanted}
        thresholds = column_thresholds(wanted, self.data.names)
        return fit_bounds(thresholds, self.analysis)

    def _default_evidence(self) -> Evidence:
        found = self.review_score.found
        return Evidence(squash(found.level), self.review_score.flagged)

    def _judge(self, settings: Settings) -> None:
        super()._judge(settings)
        if self.default_method in self.method_flags:
            # The review score flags doubtful items too; only the certain ones are strong.
            self.strong = self.review_score.found.certain
            self.ranking = replace(self.ranking, strong=self.strong)

    def _identity(self) -> dict[str, pl.Series]:
        columns, images = super()._identity(), self.images
        if len(images) > images.image_count:
            columns["item_id"] = pl.Series(images.item_id)
            columns["target_id"] = pl.Series(images.target_id).replace(-1, None)
        return columns if images.classes is None else columns | {"class": images.classes}

    def _sentences(self, items: Ints) -> pl.Series:
        review = self.review_score
        flagged = review.flagged[items]
        texts = pl.Series("reason", review.reasons(items, flagged), pl.String)
        # What only a fence or a named method flags is explained as a table's row would be.
        others = np.flatnonzero(self.flagged[items] & ~flagged)
        return texts.scatter(others, super()._sentences(items[others])) if len(others) else texts

    def explain_item(self, item: int) -> pl.DataFrame:
        """Each statistic beside its group's median, with its share of the squared departures."""
        items, scaler = np.array([item]), self.analysis.scaler
        squares = np.nan_to_num(scaler.standardise(self.data, items)[:, 0]) ** 2
        frame = pl.DataFrame(
            {
                "column": self.data.names,
                "value": pl.Series(self.data.values(items)[:, 0]).fill_nan(None),
                "expected": scaler.centre[self.data.groups.codes[item]],
                "share": squares / (squares.sum() or 1),
            }
        )
        return frame.sort("share", descending=True, maintain_order=True)

    def features(self, items: ArrayLike) -> Floats:
        """Looks and embeddings with equal weight, and boxes set apart from images."""
        chosen = np.asarray(items, dtype=np.int64)
        looks = np.arcsinh(self.review_score.points(chosen))
        size = np.sqrt(looks.shape[1])
        parts = [looks, size * (self.images.target_id[chosen, None] >= 0)]
        if self.embeddings is not None:
            parts.append(size * self.collection.components[chosen])
        return np.hstack(parts, dtype=np.float32)

    @property
    def axis_names(self) -> list[str]:
        return [*(EMBEDDING_AXES if self.embeddings is not None else ()), *super().axis_names]

    def axis(self, name: str) -> Floats:
        if name in EMBEDDING_AXES and self.embeddings is not None:
            return self.collection.components[:, EMBEDDING_AXES.index(name)].astype(np.float64)
        return super().axis(name)

    def typical(self, item: int, k: int = 4) -> Ints:
        """Ordinary items to compare one with: of its class if possible, and else of its kind."""
        images = self.images
        chosen = ((images.target_id >= 0) == (images.target_id[item] >= 0)) & ~self.flagged
        chosen[item] = False
        if images.classes is not None:
            same = images.classes.eq_missing(images.classes[int(item)]).to_numpy()
            chosen = chosen & same if (chosen & same).any() else chosen
        most_ordinary = self.order[::-1]
        found: Ints = most_ordinary[chosen[most_ordinary]]
        # Spread over the ordinary half, since the very most ordinary tend to be alike.
        return found[:: max(1, len(found) // (2 * max(k, 1)))][:k]

    def limits(self) -> "ImageLimits":
        from .images_limits import ImageLimits

        return ImageLimits.of(self)

    def python_line(self) -> str:
        options = [
            f"{name}={_source(name, value)}" for name, value in self.collection.options.items()
        ]
        arguments = [self._source_text, *options, *self.settings.arguments()]
        return f"ow.explore_images({', '.join(arguments)})"

    @property
    def _source_text(self) -> str:
        return _source("images", self.images.path)

    def _rescreen(self, settings: Settings) -> Self:
        return type(self)(self.collection, settings)


def _source(name: str, value: Any) -> str:
    """An option as Python source; one that cannot be written out goes by its own name."""
    if isinstance(value, Path):
        return repr(
            str(value.relative_to(Path.cwd()) if value.is_relative_to(Path.cwd()) else value)
        )
    if name == "value_range":
        return repr(tuple(map(float, value)))
    if type(value).__module__ == embed.__module__:
        return f"ow.images.{value!r}"
    return repr(value) if isinstance(value, str) else name


def _check_by(by: Any) -> None:
    if by is not None and by not in ("class", ["class"], ("class",)):
        raise InputError('Images can be screened by="class" only. To group them, pass classes=.')


def _groups(images: ImageSet, by: Any) -> Groups:
    _check_by(by)
    is_box = images.target_id >= 0
    kinds = Groups(is_box.astype(np.int32), ("images", "boxes"))
    if by is None:
        return kinds if is_box.any() else Groups.one(len(images))
    if images.classes is None:
        raise InputError(
            'by="class" needs classes: subfolders, labels in the data set, or classes=.'
        )
    named = pl.DataFrame({"box": is_box, "class": images.classes}).select(
        pl.when("box").then(pl.col("class").fill_null("other") + " boxes").otherwise("class")
    )
    return Groups.of(named.to_series())


def screen_images(
    images: Any,
    *,
    extractor: Any = None,
    threshold: Any = None,
    by: str | None = None,
    classes: Sequence[Any] | None = None,
    boxes: Any = None,
    layout: str | None = None,
    value_range: tuple[float, float] | None = None,
    orientation: str = "exif",
    executor: Any = None,
    cache: bool = True,
    progress: ShowProgress = True,
    columns: Sequence[str] | None = None,
    methods: Sequence[str] | None = None,
    flag_rule: str | None = None,
    exclude: Sequence[int] | None = None,
    seed: int = 0,
) -> ImageScreening:
    """Find, rank and explain the odd images and boxes of a data set.

    Args:
        images: A folder; a list of paths, arrays or Pillow images; a stack of arrays; or a data
            set of `(image, target, metadata)`.
        extractor: A function from a list of (C, H, W) arrays to a vector each, a pretrained
            model's name, or the embeddings themselves.
        threshold: Also flag statistics outside these fences. A dict gives rules by statistic.
        by: "class" compares each item with its own class.
        classes: A label per image. By default, the subfolders or the data set's labels.
        boxes: A COCO JSON file, a folder of YOLO labels, or (x0, y0, x1, y1) rows per image.
        layout: "chw" or "hwc", where the arrays' shapes leave it in doubt.
        value_range: The values of black and white. By default, one range per storage type.
        orientation: "exif" turns files upright, boxes being given on the upright picture;
            "stored" leaves them as they are.
        executor: A `concurrent.futures` executor or a Dask client to measure the images on.
        cache: Whether to remember the statistics of files.
        progress: False for no bar, or a function to call with (done, total).
        columns: The statistics to plot and fence. By default, all.
        methods: Names of functions in `ow.stats` to run on those statistics.
        flag_rule: "default", "any", "all" or one method. "any" if `methods` are named.
        exclude: Rows to leave out of the fits. They are still scored.
        seed: Fixes every random choice.
    """
    # Mistakes in the options should show before a long reading, not after it.
    _check_by(by)
    require_metrics([name for name in threshold if name] if isinstance(threshold, Mapping) else ())
    column_thresholds(threshold, ())
    settings = Settings(
        columns=[columns] if isinstance(columns, str) else columns,
        by=by,
        threshold=threshold,
        methods=methods,
        flag_rule=flag_rule or usual_flag_rule(methods),
        exclude=exclude,
        seed=seed,
    )
    options = {
        "extractor": extractor,
        "classes": classes,
        "boxes": boxes,
        "layout": layout,
        "value_range": value_range,
        "orientation": None if orientation == "exif" else orientation,
    }
    given = {name: value for name, value in options.items() if value is not None}
    collection = Collection.read(images, given, executor=executor, cache=cache, progress=progress)
    return ImageScreening(collection, settings)
