"""DataEval 1.1's `compute_stats`: other units, groups of channels, and backgrounds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...support.arrays import Floats
from ..inputs.sources import Source
from ..measuring.calculate import CalculationResult, calculate_stats
from ..measuring.flags import BACKGROUND_FRACTION, ImageStats, flag_names
from ..pixels.ranges import EIGHT_BIT, Pixels
from ..pixels.thumbnails import crop
from ..pixels.tones import Columns

_OF_VALUES = ImageStats.PIXEL | ImageStats.VISUAL
_IN_GRAY_LEVELS = ("percentiles", "brightness", "darkness")
_POWERS = {"mean": 1, "std": 1, "var": 2}  # of the pixels' unit


@dataclass(frozen=True)
class _Parts:
    """A data set of some images' `bands` with their boxes, or with `fill` in the boxes' place."""

    source: Source
    items: list[int]
    bands: Any
    fill: float | None

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, position: int) -> tuple[Pixels, Any]:
        item = self.items[position]
        pixels, boxes = self.source.pixels(item)[self.bands], self.source.entry(item).boxes
        if self.fill is None:
            return pixels, boxes
        pixels = pixels.astype(float)
        for corners in boxes.on_picture(*pixels.shape[:0:-1]) if boxes else ():
            crop(pixels, np.sort(corners.reshape(2, 2), axis=0).ravel())[:] = self.fill
        return pixels, None


def compute_stats(
    data: Any,
    *,
    stats: ImageStats = ImageStats.ALL,
    per_image: bool = True,
    per_background: bool = False,
    channels: Mapping[str, Any] | bool | None = None,
    normalize_pixel_values: bool = False,
    **options: Any,
) -> CalculationResult:
    """`calculate_stats` with the options and in the units of DataEval 1.1.

    Percentiles, brightness and darkness run to 255. Mean, std and var are in the pixels' own
    units, unless `normalize_pixel_values` puts them on 0 to 1. `channels` names groups of channels
    to measure too, and `per_background` adds the pixels that lie in no box.
    """
    data = list(data) if isinstance(data, Iterator) else data
    if isinstance(options.get("boxes"), Iterator):
        options["boxes"] = list(options["boxes"])
    if tell := options.get("progress_callback"):
        options["progress_callback"] = lambda done, total: tell(done, total=total)
    groups = channels if isinstance(channels, Mapping) else {}
    bands = {f"{name}_": np.atleast_1d(group) for name, group in groups.items()}
    if any(group.dtype.kind not in "iu" for group in bands.values()):
        raise InputError(f"channels must give each name one or more channels' numbers: {groups}.")
    per_channel = options.pop("per_channel", False) or channels is True
    if per_channel and groups:
        raise InputError("Give either per_channel=True or groups of channels, not both.")
    result = calculate_stats(
        data, stats=stats, per_image=per_image or per_background, per_channel=per_channel, **options
    )
    columns = {name: result["stats"][name] for name in flag_names(stats)}
    parts = {"": _in_units(columns, result["value_range"], normalize_pixel_values)}
    if groups or per_background:
        opening = {name: options[name] for name in {"boxes", "layout", "orientation"} & {*options}}
        measure = _measurer(Source(data, **opening), result, stats, normalize_pixel_values)
        parts |= {prefix: measure(group) for prefix, group in bands.items()}
        if not per_image:
            whole = np.array([place.target is None for place in result["source_index"]])
            parts = {prefix: _blanked(part, whole) for prefix, part in parts.items()}
        for prefix, group in ({"": slice(None)} | bands).items() if per_background else ():
            # Blanking the boxes counts them as missing; filling them tells what else is.
            outside, lacking = measure(group, np.nan), measure(group, 0.0)["missing"]
            parts[f"background_{prefix}"] = _as_shares_of_background(outside, lacking)
    result["stats"] = {
        prefix + name: values
        for prefix, part in parts.items()
        for name, values in part.items()
        if name in columns or prefix + name == BACKGROUND_FRACTION
    }
    return result


def _measurer(
    source: Source, result: CalculationResult, stats: ImageStats, normalized: bool
) -> Callable[..., Columns]:
    """Measures `_Parts`, each on its whole image's range, and gives them the result's rows."""
    row_of = {place: row for row, place in enumerate(result["source_index"])}
    ranges, items = result["value_range"], np.array([place.item for place in row_of])

    def measure(bands: Any, fill: float | None = None) -> Columns:
        columns: Columns = {"missing": np.full(len(ranges), np.nan, np.float32)}
        for low, high in np.unique(ranges[np.isfinite(ranges[:, 0])], axis=0):
            chosen = np.unique(items[(ranges == (low, high)).all(axis=1)]).tolist()
            found = calculate_stats(
                _Parts(source, chosen, bands, fill),
                stats=stats & _OF_VALUES | ImageStats.PIXEL_MISSING,
                layout="chw",
                value_range=(low, high),
            )
            places = (place._replace(item=chosen[place.item]) for place in found["source_index"])
            rows = np.array([row_of.get(place, -1) for place in places])
            for name, values in found["stats"].items():
                blank = np.full((len(ranges), *values.shape[1:]), np.nan, np.float32)
                columns.setdefault(name, blank)[rows[rows >= 0]] = values[rows >= 0]
        return _in_units(columns, ranges, normalized)

    return measure


def _as_shares_of_background(columns: Columns, lacking: Floats) -> Columns:
    fraction = 1 - columns["missing"] + lacking
    with np.errstate(invalid="ignore"):
        shares = {"missing": lacking / fraction, "zeros": columns.get("zeros", 0) / fraction}
    return columns | shares | {"fraction": fraction}


def _blanked(columns: Columns, rows: Any) -> Columns:
    return {
        name: np.where(rows, np.nan, values.T).T if values.dtype.kind == "f" else values
        for name, values in columns.items()
    }


def _in_units(columns: Columns, ranges: Floats, normalized: bool) -> Columns:
    low, high = ranges.astype(np.float32).T
    for name in columns.keys() & _IN_GRAY_LEVELS:
        columns[name] = columns[name] * EIGHT_BIT[1]
    for name in () if normalized else columns.keys() & _POWERS:
        columns[name] = columns[name] * (high - low) ** _POWERS[name] + low * (name == "mean")
    return columns
