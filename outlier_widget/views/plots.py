"""What the plots draw. Values are centred and then narrowed to 32 bits, for drawing only."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Floats
from .captions import time_label
from .common import Payload, item_list, label_of, place_of
from .overview import trouble

RANGE_SAMPLE = 4096
# How far an axis may run past the middle 80% of the values, in widths of that middle.
COLUMN_REACH = 4.5  # past the default fences, which stand at 3
PROJECTION_REACH = 2.0
PADDING = 0.02
# How far off a fence may be and still be shown, and the room beyond it, in widths of the bulk.
FENCE_REACH, FENCE_ROOM = 3.0, 0.15
MOST_LOADINGS = 40


def drawn_axis(label: str, values: Floats, reach: float, *, is_time: bool = False) -> Payload:
    centre, low, high = _bulk(values, reach)
    pad = PADDING * (high - low) or max(abs(centre) * 1e-3, 1.0)
    centred = np.empty(len(values), dtype=np.float32)
    with np.errstate(over="ignore"):
        np.subtract(values, centre, out=centred, casting="same_kind")
    return {
        "label": label,
        "values": centred,
        "centre": centre,
        "domain": (low - centre - pad, high - centre + pad),
        "isTime": is_time,
    }


def _bulk(values: Floats, reach: float) -> tuple[float, float, float]:
    """The middle of the values, and a range that a wild one cannot stretch."""
    finite = np.isfinite(values)
    if not finite.all():
        values = values[finite]
    if not len(values):
        return 0.0, 0.0, 0.0
    sample = values
    if len(values) > RANGE_SAMPLE:
        sample = values[np.random.default_rng(0).integers(len(values), size=RANGE_SAMPLE)]
    low, centre, high = _deciles(sample)
    if low == high and len(others := values[values != centre]):
        low, _, high = _deciles(others[:RANGE_SAMPLE])
        low, high = min(low, centre), max(high, centre)
    beyond = reach * (high - low)
    return centre, max(float(values.min()), low - beyond), min(float(values.max()), high + beyond)


def _deciles(values: Floats) -> tuple[float, float, float]:
    """The first, fifth and ninth, each a value that occurs and never the most extreme of many."""
    ordered = np.sort(values)
    step = math.ceil((len(values) - 1) / 10) if len(values) > 2 else 0
    return float(ordered[step]), float(ordered[len(values) // 2]), float(ordered[-1 - step])


def columns(screening: Screening, names: Sequence[str]) -> list[Payload]:
    def column(name: str) -> Payload:
        place = place_of(screening, name)
        box = screening.boxes(place)
        sides = screening.fence_bounds(name)
        return fenced_axis(name, screening.numbers[place], *sides) | {
            "q1": box.q1,
            "median": box.median,
            "q3": box.q3,
            "lowWhisker": box.low_whisker,
            "highWhisker": box.high_whisker,
        }

    return [column(name) for name in names]


def fenced_axis(name: str, values: Floats, lower: Floats, upper: Floats) -> Payload:
    drawn = drawn_axis(name, values, COLUMN_REACH)
    bulk, fences = drawn["domain"], np.concatenate([lower, upper])
    return drawn | {"bulk": bulk, "domain": _reaching(fences, bulk, drawn["centre"])}


def _reaching(fences: Floats, bulk: tuple[float, float], centre: float) -> tuple[float, float]:
    """The bulk's range, stretched to the fences that are near and that a value could cross."""
    low, high = bulk
    span = high - low
    floor = 0 if low + centre + 2 * PADDING * span > 0 else -np.inf
    near = fences[fences > floor] - centre
    near = near[(near > low - FENCE_REACH * span) & (near < high + FENCE_REACH * span)]
    room = FENCE_ROOM * span
    return float(np.min(near - room, initial=low)), float(np.max(near + room, initial=high))


def fences(screening: Screening, names: Sequence[str]) -> list[Payload]:
    places = [place_of(screening, name) for name in names]
    return [
        {
            "lower": lower,
            "upper": upper,
            "counts": counts.astype(np.uint32),
        }
        for (lower, upper), counts in zip(
            map(screening.fence_bounds, names), trouble(screening, places).T, strict=True
        )
    ]


def biplot(screening: Screening, without_flagged: bool = False) -> Payload:
    found = screening.biplot(without_flagged)
    longest = np.argsort(-np.hypot(*found.loadings.T), kind="stable")[:MOST_LOADINGS]
    return {
        "x": drawn_axis(f"PC1 · {found.shares[0]:.0%} of variance", found.x, PROJECTION_REACH),
        "y": drawn_axis(f"PC2 · {found.shares[1]:.0%} of variance", found.y, PROJECTION_REACH),
        "loadings": [
            {"name": screening.names[place], "x": x, "y": y}
            for place, (x, y) in zip(longest, found.loadings[longest], strict=True)
        ],
    }


def axis(screening: Screening, name: str) -> Payload:
    return drawn_axis(label_of(name), screening.axis(name), COLUMN_REACH)


def times(screening: Screening) -> Payload:
    time = screening.times
    if time is None:
        raise InputError("A run chart needs the option time=.")
    is_time = time.dtype.is_temporal()
    if isinstance(time.dtype, pl.Datetime):
        time = time.dt.replace_time_zone(None)  # the chart shows the clock that the data used
    values = (time.dt.epoch("ms") if is_time else time).cast(pl.Float64).to_numpy()
    return drawn_axis(time_label(screening), values, COLUMN_REACH, is_time=is_time)


def groups(screening: Screening) -> Payload:
    found = screening.groups
    labels = ["(none)" if label is None else label for label in found.labels]
    return {"labels": labels, "codes": found.codes.astype(np.int32, copy=False)}


def order(screening: Screening) -> NDArray[np.uint32]:
    return item_list(screening.order)


def quantiles(screening: Screening, name: str, steps: Sequence[float]) -> list[float]:
    return list(screening.column_quantiles(place_of(screening, name), steps).tolist())
