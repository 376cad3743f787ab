"""The kernel's replies, worked out ahead for the report's items; see `js/src/report/kernel.ts`."""

import numpy as np

from ..errors import InputError
from ..review import Review
from ..screening import Screening
from ..support.arrays import Ints
from ..views import cards, findings, gallery, overview, verdicts
from ..views.captions import plotted_names
from ..views.common import Payload, item_list
from ..views.pictures import pictures
from .captions import Captions
from .plots import embedded_plots
from .privacy import Cast

MOST_EXPLAINED = 500
MOST_THUMBNAILS, THUMBNAIL_SIZE = 1000, 192
MOST_LARGE_PICTURES, LARGE_SIZE = 40, 640


def embedded_replies(review: Review, cast: Cast, captions: Captions) -> Payload:
    """Items are renumbered: the named ones first, then the sample."""
    screening, axes = review.screening, _axes(review.screening)
    states = verdicts.state_changes(review.states[cast.named])
    state, places = verdicts.review_state(review, 0), np.full(screening.size, -1)
    places[cast.named] = np.arange(len(cast.named))

    def renumbered(items: Ints) -> Ints:
        return item_list(places[items][places[items] >= 0])

    entries: list[Payload] = [
        entry | {part: renumbered(entry[part]) for part in ("items", "others")}
        for entry in findings.findings(screening, captions.pattern)
    ]
    # The file's path, and notes on what else it holds, are the reviewer's own business.
    private = {"path": "", "notes": [], "upcoming": [], "canUndo": False, "canRedo": False}
    return {
        "overview": _overview(screening, cast, axes),
        "review": state
        | private
        | states
        | {"version": 0, "since": None, "disputes": renumbered(state["disputes"])},
        "findings": [entry for entry in entries if len(entry["items"])],
        "fields": _fields(screening),
        "patterns": _patterns(screening, cast, captions),
        "progress": verdicts.progress(review),
        **embedded_plots(screening, cast, axes),
        "ranks": item_list(screening.rank[cast.items]),
        **_named_items(review, cast.named, captions),
    }


def _axes(screening: Screening) -> list[str]:
    """Kurtosis directions take long to find, so they come only if that method was asked for."""
    asked = "kurtosis" in screening.method_flags
    names = [name for name in screening.axis_names if asked or "kurtosis" not in name.lower()]
    return [name for name in names if _can_be_drawn(screening, name)]


def _can_be_drawn(screening: Screening, axis: str) -> bool:
    try:
        screening.axis(axis)
    except InputError:
        return False
    return True


def _overview(screening: Screening, cast: Cast, axes: list[str]) -> Payload:
    whole, flagged = overview.overview(screening), screening.flagged[cast.named]
    return whole | {
        "size": len(cast.items),
        "flaggedItems": item_list(np.flatnonzero(flagged)),
        "flaggedPatterns": screening.pattern_of[cast.named][flagged].astype(np.int32),
        "strongItems": item_list(np.flatnonzero(screening.strong[cast.named])),
        "axes": [axis for axis in whole["axes"] if axis["name"] in axes],
        "codes": [code for code in whole["codes"] if code["column"] in screening.names],
        "editable": [],
        "notes": [],  # those on reading the input may quote any part of it
        "sampling": None,
        "categories": [],
        "timeCandidate": None,
    }


def _fields(screening: Screening) -> Payload:
    fields, plotted = gallery.fields(screening), set(plotted_names(screening))
    return fields | {"columns": [each for each in fields["columns"] if each["name"] in plotted]}


def _patterns(screening: Screening, cast: Cast, captions: Captions) -> dict[str, Payload]:
    numbers = dict.fromkeys(screening.pattern_of[cast.named].tolist())
    made = (
        (number, cards.pattern_card(screening, number, drawn=False))
        for number in list(numbers)[:MOST_EXPLAINED]
    )
    return {
        str(number): card | {"description": captions.pattern(number, card["description"])}
        for number, card in made
        if card
    }


def _named_items(review: Review, named: Ints, captions: Captions) -> Payload:
    screening, listed = review.screening, named.tolist()
    names = plotted_names(screening)
    lines = gallery.rows(review, listed, names)
    numbers = dict(zip(screening.names, screening.numbers, strict=True))
    cells = {
        "values": np.array([numbers[name][named] for name in names], np.float64).T.ravel(),
        "sides": (np.array([line.pop("sides") for line in lines]).ravel() + 1).astype(np.uint8),
        "surprises": (255 * np.ravel([line.pop("surprises") for line in lines])).astype(np.uint8),
    }
    places = {item: place for place, item in enumerate(listed)}
    explained = cards.cards(review, listed[:MOST_EXPLAINED], drawn=False)
    for item, entry in [*zip(listed, lines, strict=True), *zip(listed, explained, strict=False)]:
        entry.pop("values", None)
        entry |= {"id": captions.id(entry["id"]), "reason": captions.reason(item, entry["reason"])}
        # Other names come from columns that were not screened.
        entry["name"] = "" if screening.times is None else entry["name"]
    for item, card in zip(listed, explained, strict=False):
        card["also"] = [] if captions.withholds(item) else list(map(captions.text, card["also"]))
        if captions.withholds(item):
            card["shares"] = [share | {"expected": ""} for share in card["shares"]]
    for line, item in zip(lines[MOST_EXPLAINED:], listed[MOST_EXPLAINED:], strict=True):
        line["verdicts"] = review.verdicts_of(item) if review.states[item] else []
    return {
        "lines": lines,
        **cells,
        "cards": explained,
        "thumbnails": _pictures(screening, places, MOST_THUMBNAILS, THUMBNAIL_SIZE, whole=False),
        "largePictures": _pictures(screening, places, MOST_LARGE_PICTURES, LARGE_SIZE, whole=True),
    }


def _pictures(
    screening: Screening, places: dict[int, int], most: int, size: int, *, whole: bool
) -> list[Payload]:
    """Every box is drawn, but only one that is named leads anywhere."""
    if screening.pictures is None:
        return []
    return [
        picture | {"boxes": [box | {"item": places.get(box["item"])} for box in picture["boxes"]]}
        for picture in pictures(screening, list(places)[:most], size, whole=whole)
    ]
