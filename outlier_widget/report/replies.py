"""The kernel's replies, worked out ahead for the report's items; see `js/src/report/kernel.ts`."""

import numpy as np

from ..review import Review
from ..screening import Screening
from ..views import cards, findings, flags, gallery, overview, verdicts
from ..views.captions import plotted_names
from ..views.common import Payload, item_list
from ..views.fixes import common
from ..views.pictures import pictures
from .captions import Captions
from .evidence import CardEvidence, predictors
from .plots import embedded_plots
from .privacy import Cast

MOST_EXPLAINED = 500
MOST_THUMBNAILS, THUMBNAIL_SIZE = 1000, 192
MOST_LARGE_PICTURES, LARGE_SIZE = 40, 640


def embedded_replies(review: Review, cast: Cast, captions: Captions) -> Payload:
    """Items are renumbered: the named ones first, then the sample."""
    screening, state = review.screening, verdicts.review_state(review, 0)
    states = verdicts.state_changes(review.states[cast.named])
    evidence, drawn = CardEvidence(screening, cast, captions), embedded_plots(screening, cast)
    entries: list[Payload] = [
        entry | {part: cast.renumbered(entry[part]) for part in ("items", "others")}
        for entry in findings.findings(screening, captions.pattern)
    ]
    # The file's path, and notes on what else it holds, are the reviewer's own business.
    private = {"path": "", "notes": [], "upcoming": [], "canUndo": False, "canRedo": False}
    state["disputes"] = cast.renumbered(state["disputes"])
    return {
        "overview": _overview(screening, cast, list(drawn["axes"])),
        "review": state | private | states | {"version": 0, "since": None},
        "findings": [entry for entry in entries if len(entry["items"])],
        "fields": _fields(screening),
        "oddCells": _odd_cells(screening, cast),
        "rulings": {
            str(place): review.verdicts_of(cast.named[place]) for place in states["items"].tolist()
        },
        "patterns": _patterns(screening, cast, captions, evidence),
        "predictors": predictors(screening),
        "progress": verdicts.progress(review),
        **drawn,
        "ranks": item_list(screening.rank[cast.items]),
        **_named_items(screening, cast, captions, evidence),
    }


def _overview(screening: Screening, cast: Cast, axes: list[str]) -> Payload:
    whole, flagged = overview.overview(screening), screening.flagged[cast.named]
    return whole | {
        "size": len(cast.items),
        "flaggedItems": item_list(np.flatnonzero(flagged)),
        "flaggedPatterns": screening.pattern_of[cast.named][flagged].astype(np.int32),
        "strongItems": item_list(np.flatnonzero(screening.strong[cast.named])),
        "axes": [axis for axis in whole["axes"] if axis["name"] in axes],
        "codes": [code for code in whole["codes"] if code["column"] in screening.names],
        "plots": [name for name in whole["plots"] if name != "Cells"],  # it shows where rows lie
        "editable": [],
        "notes": [],  # those on reading the input may quote any part of it
        "sampling": None,
        "categories": [],
        "timeCandidate": None,
    }


def _fields(screening: Screening) -> Payload:
    fields, plotted = gallery.fields(screening), set(plotted_names(screening))
    return fields | {"columns": [each for each in fields["columns"] if each["name"] in plotted]}


def _odd_cells(screening: Screening, cast: Cast) -> Payload:
    cells, screened = flags.odd_cells(screening), set(screening.screened)
    each = np.split(cells["items"], cells["starts"][1:-1])
    columns = zip(cells["names"], map(cast.renumbered, each), cells["inside"], strict=True)
    return flags.packed_cells([column for column in columns if column[0] in screened])


def _patterns(
    screening: Screening, cast: Cast, captions: Captions, evidence: CardEvidence
) -> dict[str, Payload]:
    made, pattern_of = {}, screening.pattern_of[cast.named]
    for number in list(dict.fromkeys(pattern_of[pattern_of >= 0].tolist()))[:MOST_EXPLAINED]:
        card = cards.pattern_card(screening, number, drawn=False)
        members, expected = cast.named[pattern_of == number], None
        if card["column"] in screening.category_names:
            found = screening.findings_of(members[:1]).filter(pattern=number)
            expected = common(found["expected"])
        made[str(number)] = card | {
            "description": captions.pattern(number, card["description"]),
            "evidence": evidence.of(members, card, expected),
        }
    return made


def _named_items(
    screening: Screening, cast: Cast, captions: Captions, evidence: CardEvidence
) -> Payload:
    named, listed, names = cast.named, cast.named.tolist(), plotted_names(screening)
    lines = gallery.rows(screening, listed, names)
    numbers = dict(zip(screening.names, screening.numbers, strict=True))
    cells = {
        "values": np.array([numbers[name][named] for name in names], np.float64).T.ravel(),
        "sides": (np.array([line.pop("sides") for line in lines]).ravel() + 1).astype(np.uint8),
        "surprises": (255 * np.ravel([line.pop("surprises") for line in lines])).astype(np.uint8),
    }
    explained = cards.cards(screening, listed[:MOST_EXPLAINED], drawn=False)
    for item, entry in [*zip(listed, lines, strict=True), *zip(listed, explained, strict=False)]:
        entry.pop("values", None)
        entry |= {"id": captions.id(entry["id"]), "reason": captions.reason(item, entry["reason"])}
        # Other names come from columns that were not screened.
        entry["name"] = "" if screening.times is None else entry["name"]
    for item, card in zip(listed, explained, strict=False):
        card["also"] = [] if captions.withholds(item) else list(map(captions.text, card["also"]))
        expected = (each["expected"] for each in card["shares"] if each["column"] == card["column"])
        card["evidence"] = evidence.of(np.array([item]), card, next(expected, None))
        if captions.withholds(item):
            card["shares"] = [share | {"expected": ""} for share in card["shares"]]
    return {
        "lines": lines,
        **cells,
        "cards": explained,
        "thumbnails": _pictures(screening, cast, MOST_THUMBNAILS, THUMBNAIL_SIZE, whole=False),
        "largePictures": _pictures(screening, cast, MOST_LARGE_PICTURES, LARGE_SIZE, whole=True),
    }


def _pictures(
    screening: Screening, cast: Cast, most: int, size: int, *, whole: bool
) -> list[Payload]:
    """Every box is drawn, but only one that is named leads anywhere."""
    if screening.pictures is None:
        return []

    def linked(box: Payload) -> Payload:
        place = int(cast.places[box["item"]])
        return box | {"item": place if place >= 0 else None}

    return [
        picture | {"boxes": list(map(linked, picture["boxes"]))}
        for picture in pictures(screening, cast.named[:most].tolist(), size, whole=whole)
    ]
