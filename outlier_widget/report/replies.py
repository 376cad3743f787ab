"""The kernel's replies, worked out ahead for the report's items; see `js/src/report/kernel.ts`."""

import numpy as np

from ..review import Review
from ..screening import Screening
from ..support.arrays import Ints
from ..views import items, overview, verdicts
from ..views.common import Payload, item_list
from .captions import Captions
from .plots import embedded_plots
from .privacy import Cast

MOST_EXPLAINED = 500
MOST_THUMBNAILS, THUMBNAIL_SIZE = 1000, 192
MOST_LARGE_PICTURES, LARGE_SIZE = 40, 640


def embedded_replies(review: Review, cast: Cast, captions: Captions) -> Payload:
    """Items are renumbered: the named ones first, then the sample."""
    screening = review.screening
    states = verdicts.state_changes(review.states[cast.named])
    # The file's path, and notes on what else it holds, are the reviewer's own business.
    private = {"path": "", "notes": [], "upcoming": [], "canUndo": False, "canRedo": False}
    return {
        "overview": _overview(screening, cast),
        "review": verdicts.review_state(review, 0)
        | private
        | states
        | {"version": 0, "since": None},
        "progress": verdicts.progress(review),
        **embedded_plots(screening, cast, _axes(screening)),
        "ranks": item_list(screening.rank[cast.items]),
        **_named_items(review, cast.named, captions),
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


def _named_items(review: Review, named: Ints, captions: Captions) -> Payload:
    screening, listed = review.screening, named.tolist()
    lines = items.rows(review, listed, screening.names)
    cells = {
        "values": np.array([line.pop("values") for line in lines], np.float64).ravel(),
        "sides": (np.array([line.pop("sides") for line in lines]).ravel() + 1).astype(np.uint8),
    }
    places = {item: place for place, item in enumerate(listed)}
    cards = items.cards(review, listed[:MOST_EXPLAINED])
    for item, entry in [*zip(listed, lines, strict=True), *zip(listed, cards, strict=False)]:
        entry |= {"id": captions.id(entry["id"]), "reason": captions.reason(item, entry["reason"])}
    for item, card in zip(listed, cards, strict=False):
        card["typical"] = []
        if captions.withholds(item):
            card["shares"] = [share | {"expected": np.nan} for share in card["shares"]]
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
