"""The kernel's replies, worked out ahead for the report's items; see `js/src/report/kernel.ts`."""

import numpy as np
from numpy.typing import NDArray

from ..review import Review
from ..screening import Screening
from ..support.arrays import Ints
from ..views import items, overview, plots, verdicts
from ..views.common import Payload, item_list
from .privacy import Cast, blurred, coarse, small_groups

MOST_EXPLAINED = 500
MOST_THUMBNAILS, THUMBNAIL_SIZE = 1000, 192
MOST_LARGE_PICTURES, LARGE_SIZE = 40, 640
_NO_BOX = dict.fromkeys(("q1", "median", "q3", "lowWhisker", "highWhisker"), np.nan)
_NO_FENCES = {"lower": -np.inf, "upper": np.inf}


def embedded_replies(review: Review, cast: Cast) -> Payload:
    """Items are renumbered: the named ones first, then the sample."""
    screening, names = review.screening, review.screening.names
    biplot = plots.biplot(screening)
    states = verdicts.state_changes(review.states[cast.named])
    # The file's path, and notes on what else it holds, are the reviewer's own business.
    private = {"path": "", "notes": [], "upcoming": [], "canUndo": False, "canRedo": False}
    small = small_groups(screening)
    unnamed = small.copy()
    unnamed[screening.groups.codes[cast.named]] = False
    columns = (_drawn(plots.columns(screening, [name])[0], cast) for name in names)
    return {
        "overview": _overview(screening, cast),
        "review": verdicts.review_state(review, 0)
        | private
        | states
        | {"version": 0, "since": None},
        "progress": verdicts.progress(review),
        "groups": _groups(screening, cast, unnamed),
        "columns": [_withheld(column, small, _NO_BOX) for column in columns],
        "fences": [_withheld(one, unnamed, _NO_FENCES) for one in plots.fences(screening, names)],
        "biplot": biplot | {side: _drawn(biplot[side], cast) for side in "xy"},
        "axes": {name: _drawn(plots.axis(screening, name), cast) for name in _axes(screening)},
        "times": None if screening.times is None else _times(screening, cast),
        "ranks": item_list(screening.rank[cast.items]),
        **_named_items(review, cast.named),
    }


def _axes(screening: Screening) -> list[str]:
    """Kurtosis directions take long to find, so they come only if that method was asked for."""
    asked = "kurtosis" in screening.method_flags
    return [name for name in screening.axis_names if asked or "kurtosis" not in name.lower()]


def _overview(screening: Screening, cast: Cast) -> Payload:
    whole = overview.overview(screening)
    return whole | {
        "size": len(cast.items),
        "flaggedItems": item_list(np.flatnonzero(screening.flagged[cast.named])),
        "strongItems": item_list(np.flatnonzero(screening.strong[cast.named])),
        "axes": [axis for axis in whole["axes"] if axis["name"] in _axes(screening)],
        "codes": [code for code in whole["codes"] if code["column"] in screening.names],
        "notes": [],  # those on reading the input may quote any part of it
        "sampling": None,
    }


def _drawn(axis: Payload, cast: Cast) -> Payload:
    values = axis["values"]
    parts = [values[cast.named], coarse(values[cast.sample], axis["domain"])]
    return axis | {"values": np.concatenate(parts, dtype=np.float32)}


def _times(screening: Screening, cast: Cast) -> Payload:
    axis = plots.times(screening)
    parts = [axis["values"][cast.named], blurred(axis["values"][cast.sample])]
    return axis | {"values": np.concatenate(parts, dtype=np.float32)}


def _withheld(per_group: Payload, groups: NDArray[np.bool_], blanks: dict[str, float]) -> Payload:
    return per_group | {key: np.where(groups, blanks[key], per_group[key]) for key in blanks}


def _groups(screening: Screening, cast: Cast, unnamed: NDArray[np.bool_]) -> Payload:
    groups = plots.groups(screening)
    labels = zip(groups["labels"], unnamed, strict=True)
    return {
        "labels": ["(small group)" if hidden else label for label, hidden in labels],
        "codes": groups["codes"][cast.items],
    }


def _named_items(review: Review, named: Ints) -> Payload:
    screening, listed = review.screening, named.tolist()
    lines = items.rows(review, listed, screening.names)
    cells = {
        "values": np.array([line.pop("values") for line in lines], np.float64).ravel(),
        "sides": (np.array([line.pop("sides") for line in lines]).ravel() + 1).astype(np.uint8),
    }
    places = {item: place for place, item in enumerate(listed)}
    cards = items.cards(review, listed[:MOST_EXPLAINED])
    for card in cards:
        card["typical"] = []
        card["boxes"] = [
            box | {"item": places[box["item"]]} for box in card["boxes"] if box["item"] in places
        ]
    for line, item in zip(lines[MOST_EXPLAINED:], listed[MOST_EXPLAINED:], strict=True):
        line["verdicts"] = review.verdicts_of(item) if review.states[item] else []
    return {
        "lines": lines,
        **cells,
        "cards": cards,
        "thumbnails": _pictures(screening, listed[:MOST_THUMBNAILS], THUMBNAIL_SIZE),
        "largePictures": _pictures(screening, listed[:MOST_LARGE_PICTURES], LARGE_SIZE),
    }


def _pictures(screening: Screening, shown: list[int], size: int) -> list[Payload]:
    return [] if screening.pictures is None else items.pictures(screening, shown, size)
