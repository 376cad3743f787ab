"""The report's plots. Of an unnamed item they use blended values only, also for their scales."""

import numpy as np

from ..screening import Screening
from ..stats.order import box_summary, sorted_block
from ..support.arrays import Bools, Floats, Ints
from ..views import plots
from ..views.captions import plotted_names
from ..views.common import Payload
from .privacy import Cast, blended, blurred

#: Two exact fences would spell out two quantiles, so they move in steps of this share of the box.
FENCE_STEP = 0.25
_BOX_PARTS = {
    "q1": "q1",
    "median": "median",
    "q3": "q3",
    "lowWhisker": "low_whisker",
    "highWhisker": "high_whisker",
}


def embedded_plots(screening: Screening, cast: Cast, axes: list[str]) -> Payload:
    biplot = plots.biplot(screening)
    columns = [_column(screening, cast, name) for name in plotted_names(screening)]
    return {
        "groups": _groups(screening, cast),
        "columns": [column for column, _ in columns],
        "fences": [fences for _, fences in columns],
        "biplot": biplot
        | {side: _redrawn(biplot[side], cast, plots.PROJECTION_REACH) for side in "xy"},
        "axes": {
            name: _redrawn(plots.axis(screening, name), cast, plots.COLUMN_REACH) for name in axes
        },
        "times": None if screening.times is None else _times(screening, cast),
    }


def _exact(axis: Payload) -> Floats:
    return np.asarray(axis["values"].astype(np.float64) + axis["centre"])


def _redrawn(axis: Payload, cast: Cast, reach: float) -> Payload:
    values = _exact(axis)
    pooled = blended(values[cast.pool], np.zeros_like(cast.pool))
    return _drawn(axis, values[cast.named], pooled[: len(cast.sample)], reach)


def _times(screening: Screening, cast: Cast) -> Payload:
    axis = plots.times(screening)
    times = _exact(axis)
    return _drawn(axis, times[cast.named], blurred(times[cast.sample]), plots.COLUMN_REACH)


def _drawn(axis: Payload, named: Floats, sample: Floats, reach: float) -> Payload:
    values = np.concatenate([named, sample])
    return axis | plots.drawn_axis(axis["label"], values, reach, is_time=axis["isTime"])


def _column(screening: Screening, cast: Cast, name: str) -> tuple[Payload, Payload]:
    values, codes = screening.numbers[screening.names.index(name)], screening.groups.codes
    pooled, groups = blended(values[cast.pool], codes[cast.pool]), codes[cast.pool]
    lowest, highest = np.full((2, len(cast.small)), np.nan)
    np.fmin.at(lowest, groups, pooled)
    np.fmax.at(highest, groups, pooled)
    shown = ~np.isnan(lowest)

    # The named items count towards the boxes in the same proportion as the pool does.
    named = cast.named[:: round(1 / (cast.pooled_share or 1))]
    box = _boxes(np.r_[pooled, values[named]], np.r_[groups, codes[named]], shown)
    step = FENCE_STEP * (box["q3"] - box["q1"])
    step = np.where(step > 0, step, FENCE_STEP * (highest - lowest))
    (fences,) = plots.fences(screening, [name])
    # Inwards, so that a cell outside its fence is drawn so, but never past an unflagged value.
    lower = np.minimum(-_floored(-fences["lower"], step), lowest)
    upper = np.maximum(_floored(fences["upper"], step), highest)
    fences |= {"lower": np.where(shown, lower, -np.inf), "upper": np.where(shown, upper, np.inf)}

    drawn = np.concatenate([values[cast.named], pooled[: len(cast.sample)]])
    return plots.fenced_axis(name, drawn, fences["lower"], fences["upper"]) | box, fences


def _floored(values: Floats, step: Floats) -> Floats:
    """With no step, all of a group's values are one and the same, which is then no secret."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(step > 0, np.floor(values / step) * step, values)


def _boxes(values: Floats, groups: Ints, shown: Bools) -> dict[str, Floats]:
    parts = {key: np.full(len(shown), np.nan) for key in _BOX_PARTS}
    order = np.argsort(groups, kind="stable")
    ends = np.searchsorted(groups[order], np.arange(len(shown) + 1))
    for group in np.flatnonzero(shown):
        box = box_summary(sorted_block(values[order[ends[group] : ends[group + 1]], None]))
        for key, field in _BOX_PARTS.items():
            parts[key][group] = getattr(box, field)[0]
    return parts


def _groups(screening: Screening, cast: Cast) -> Payload:
    """A small group's name would point to an item, unless one of its items is named anyway."""
    groups, unnamed = plots.groups(screening), cast.small.copy()
    unnamed[screening.groups.codes[cast.named]] = False
    labels = zip(groups["labels"], unnamed, strict=True)
    return {
        "labels": ["(small group)" if hidden else label for label, hidden in labels],
        "codes": groups["codes"][cast.items],
    }
