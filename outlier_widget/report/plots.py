"""The report's plots. Of an unnamed item they use blended values only, also for their scales."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..errors import InputError
from ..screening import Screening
from ..stats.order import box_summary, sorted_block
from ..support.arrays import Bools, Floats, Ints, positions_by_value
from ..views import plots, timeline
from ..views.axes import COLUMN_REACH, PROJECTION_REACH, drawn_axis, fenced_axis
from ..views.captions import plotted_names
from ..views.common import Payload, label_of
from .privacy import Cast, blended, blurred

#: Two exact fences would spell out two quantiles, so they move in steps of this share of the box.
FENCE_STEP = 0.25


def embedded_plots(screening: Screening, cast: Cast) -> Payload:
    columns = [_column(screening, cast, name) for name in plotted_names(screening)]
    groups = _groups(screening, cast)
    return {
        "groups": groups,
        "columns": [column for column, _ in columns],
        "fences": [fences for _, fences in columns],
        "biplot": _biplot(screening, cast) if screening.names else None,
        "axes": dict(_axes(screening, cast)),
        "timeline": _timeline(screening, cast, groups),
        "episodes": _episodes(screening, cast),
    }


def _axes(screening: Screening, cast: Cast) -> Iterator[tuple[str, Payload]]:
    """Kurtosis directions take long to find, so they come only if that method was asked for."""
    for name in screening.axis_names:
        if "kurtosis" in screening.method_flags or "kurtosis" not in name.lower():
            with suppress(InputError):  # not every axis can be drawn of every table
                yield name, _blended_axis(label_of(name), screening.axis(name), cast, COLUMN_REACH)


def _biplot(screening: Screening, cast: Cast) -> Payload:
    drawn, found = plots.biplot(screening), screening.biplot()
    return drawn | {
        side: _blended_axis(drawn[side]["label"], values, cast, PROJECTION_REACH)
        for side, values in (("x", found.x), ("y", found.y))
    }


def _blended_axis(label: str, values: Floats, cast: Cast, reach: float) -> Payload:
    pooled = blended(values[cast.pool], np.zeros_like(cast.pool))
    return drawn_axis(label, np.r_[values[cast.named], pooled[: len(cast.sample)]], reach)


def _timeline(screening: Screening, cast: Cast, groups: Payload) -> Payload | None:
    """No line joins the readings, since the sample's times are not their own."""
    if screening.times is None:
        return None
    times = timeline.drawn_times(screening.times)
    times = np.r_[times[cast.named], blurred(times[cast.sample])]
    drawn = timeline.laid_out(screening, times, groups["codes"], groups["labels"])
    return drawn | {"joined": False}


def _episodes(screening: Screening, cast: Cast) -> list[Payload]:
    """Those of named items. A pause has no columns, and its start is an unnamed item's time."""
    return [
        episode | {"item": cast.places[episode["item"]]}
        for episode in timeline.episodes(screening)
        if cast.places[episode["item"]] >= 0 and episode["columns"]
    ]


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
    # The screening's own transform has a knee that is one of the data's values.
    return fenced_axis(name, drawn, np.r_[fences["lower"], fences["upper"]], None) | box, fences


def _floored(values: Floats, step: Floats) -> Floats:
    """With no step, all of a group's values are one and the same, which is then no secret."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        return np.where(step > 0, np.floor(values / step) * step, values)


def _boxes(values: Floats, groups: Ints, shown: Bools) -> dict[str, Floats]:
    parts = np.full((len(plots.BOX_PARTS), len(shown)), np.nan)
    members = positions_by_value(groups)
    for group in np.flatnonzero(shown):
        parts[:, [group]] = plots.box_parts(box_summary(sorted_block(values[members[group]])))
    return dict(zip(plots.BOX_PARTS, parts, strict=True))


def _groups(screening: Screening, cast: Cast) -> Payload:
    """A small group's name would point to an item, unless one of its items is named anyway."""
    groups, unnamed = plots.groups(screening), cast.small.copy()
    unnamed[screening.groups.codes[cast.named]] = False
    labels = zip(groups["labels"], unnamed, strict=True)
    return {
        "labels": ["(small group)" if hidden else label for label, hidden in labels],
        "codes": groups["codes"][cast.items],
    }
