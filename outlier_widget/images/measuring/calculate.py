"""Every statistic by name, and `calculate_stats`."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..inputs.sources import Source
from ..pixels.ranges import bit_depth
from ..pixels.tones import Columns
from .batch import Records
from .flags import ImageStats, statistic_names
from .hashes import hashes
from .survey import Measurements, survey


class SourceIndex(NamedTuple):
    """Where a row of statistics comes from. None means the whole image, or all channels."""

    item: int
    target: int | None = None
    channel: int | None = None


class CalculationResult(TypedDict):
    """`stats` and `value_range` have an entry per `source_index`, the counts one per image."""

    stats: Columns
    source_index: list[SourceIndex]
    value_range: NDArray[np.float64]
    image_count: int
    object_count: list[int]
    invalid_box_count: list[int]
    unreadable: dict[int, str]


def statistics_of(records: Records, flags: ImageStats = ImageStats.ALL) -> Columns:
    """The chosen statistics that these records hold or imply, rounded to float32."""
    with np.errstate(all="ignore"):  # a box without area has no aspect ratio
        dimensions = _dimensions(records)
    return {
        name: dimensions[name] if name in dimensions else np.ascontiguousarray(records[name])
        for name in statistic_names(flags)
        if name in dimensions or name in (records.dtype.names or ())
    }


def _dimensions(records: Records) -> Columns:
    channels, image_height, image_width = records["shape"].T
    x0, y0, x1, y1 = records["corners"].T
    width, height = x1 - x0, y1 - y0
    center = np.column_stack([x0 + x1, y0 + y1]) / 2
    readable = ~np.isnan(channels)
    values = {
        "offset_x": x0,
        "offset_y": y0,
        "width": width,
        "height": height,
        "channels": channels,
        "size": width * height,
        "aspect_ratio": np.where(width >= height, 1 - height / width, width / height - 1),
        "depth": np.where(readable, bit_depth(*records["range"].T), np.nan),
        "center": center,
        "distance_center": np.hypot(
            center[:, 0] - image_width / 2, center[:, 1] - image_height / 2
        ),
        "distance_edge": np.abs([x0, y0, image_width - x1, image_height - y1]).min(axis=0),
    }
    inside = (x1 > 0) & (y1 > 0) & (x0 < image_width) & (y0 < image_height)
    rounded: Columns = {name: column.astype(np.float32) for name, column in values.items()}
    return rounded | {"invalid_box": readable & ~(inside & (width > 0) & (height > 0))}


def calculate_stats(
    data: Any,
    boxes: Any = None,
    stats: ImageStats = ImageStats.ALL,
    *,
    per_image: bool = True,
    per_target: bool = True,
    per_channel: bool = False,
    progress_callback: Callable[[int, int], object] | None = None,
    layout: str | None = None,
    value_range: tuple[float, float] | None = None,
    orientation: str = "exif",
    executor: Any = None,
    cache: bool = True,
) -> CalculationResult:
    """Statistics of each image, followed by those of its boxes.

    With `per_channel`, each row is followed by one for each of its channels. The other options
    are those of `screen_images`.
    """
    require_rows(per_image, per_target)
    source, progress = Source(data, boxes, layout, orientation), progress_callback or True
    rows = {"per_target": per_target, "per_channel": per_channel}
    found = survey(source, value_range, executor, cache, progress, **rows)
    return calculation_result(source, found, stats, per_image)


def require_rows(per_image: bool, per_target: bool) -> None:
    if not (per_image or per_target):
        raise InputError("At least one of per_image and per_target must be True.")


def calculation_result(
    source: Source, found: Measurements, flags: ImageStats, per_image: bool
) -> CalculationResult:
    records = found.records if per_image else found.records[found.records["target"] >= 0]
    if not len(records):
        raise InputError("per_image is False but the data has no boxes, so nothing is measured.")
    boxes = (records["target"] >= 0) & (records["channel"] < 0)
    _, height, width = records["shape"].T
    starts = np.maximum(np.floor(records["corners"][:, :2]), 0)
    ends = np.minimum(np.ceil(records["corners"][:, 2:]), np.column_stack([width, height]))
    off_image = boxes & ~np.isnan(width) & ~(ends > starts).all(axis=1)

    def per_item(chosen: NDArray[np.bool_]) -> list[int]:
        counts: list[int] = np.bincount(records["item"][chosen], minlength=len(source)).tolist()
        return counts

    def or_none(name: str) -> list[int | None]:
        return [None if value < 0 else value for value in records[name].tolist()]

    places = zip(records["item"].tolist(), or_none("target"), or_none("channel"), strict=True)
    return {
        "stats": statistics_of(records, flags) | hashes(source, records, flags),
        "source_index": list(map(SourceIndex._make, places)),
        "value_range": records["range"].copy(),
        "image_count": len(source),
        "object_count": per_item(boxes),
        "invalid_box_count": per_item(off_image),
        "unreadable": dict(sorted(found.problems.items())),
    }
