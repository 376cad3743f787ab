"""Single items: gallery lines, review cards and pictures."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..errors import InputError
from ..review import HAS_CELL_VERDICT, Review
from ..screening import Screening
from ..support.arrays import Floats, Ints
from .common import Payload, classes_of, is_table, label_of, noun_of, place_of
from .overview import time_label

MOST_SHARES = 6
LEAST_SHARE = 0.01
TYPICAL_PICTURES = 4


def rows(review: Review, items: Sequence[int], names: Sequence[str]) -> list[Payload]:
    screening, at = review.screening, np.asarray(items, dtype=np.int64)
    values, sides = _cells(screening, at, [place_of(screening, name) for name in names])
    ruled = review.states[at] & HAS_CELL_VERDICT
    return [
        caption
        | {
            "values": values[line].tolist(),
            "sides": sides[line].tolist(),
            "cellVerdicts": _cell_verdicts(review, items[line]) if ruled[line] else [],
        }
        for line, caption in enumerate(_captions(screening, at))
    ]


def cards(review: Review, items: Sequence[int]) -> list[Payload]:
    screening = review.screening
    captions = _captions(screening, np.asarray(items, dtype=np.int64))
    return [
        caption
        | {
            "context": _context(screening, item),
            "methods": [
                label_of(name) for name, flags in screening.method_flags.items() if flags[item]
            ],
            "shares": _shares(screening, item),
            "verdicts": review.verdicts_of(item),
            "boxes": _boxes(screening, item),
            "typical": _typical(screening, item),
        }
        for item, caption in zip(items, captions, strict=True)
    ]


def pictures(screening: Screening, items: Sequence[int], size: int) -> list[Payload]:
    if screening.pictures is None:
        raise InputError("These rows have no pictures. Name a column of paths with image=.")
    thumbnails = (screening.pictures.thumbnail(item, size) for item in items)
    return [{"bytes": content, "mime": mime} for content, mime in thumbnails]


def _captions(screening: Screening, items: Ints) -> list[Payload]:
    # Beside a rank, a bare row number would be one number too many.
    prefix = f"{noun_of(screening).capitalize()} " if screening.ids is None else ""
    parts = screening.labels_of(items), screening.rank[items].tolist(), screening.reasons(items)
    return [
        {"id": prefix + label, "rank": rank, "reason": reason}
        for label, rank, reason in zip(*parts, strict=True)
    ]


def _cells(screening: Screening, items: Ints, places: Sequence[int]) -> tuple[Floats, Ints]:
    """Each cell's value and its side of the fences, a line per item."""
    values = np.empty((len(items), len(places)))
    for column, place in enumerate(places):
        values[:, column] = screening.numbers[place][items]
    return values, screening.sides(items, [screening.names[place] for place in places])


def _cell_verdicts(review: Review, item: int) -> list[Payload]:
    return [
        {"column": ruling["column"], "verdict": ruling["verdict"]}
        for ruling in reversed(review.verdicts_of(item))
        if ruling["column"] is not None and not ruling["stale"]
    ]


def _shares(screening: Screening, item: int) -> list[Payload]:
    """The columns most to blame, and every cell outside its fences before any that is not."""
    names = screening.names
    sides = _cells(screening, np.array([item]), range(len(names)))[1][0]
    side = pl.col("column").replace_strict(names, sides, default=0, return_dtype=pl.Int8)
    return (
        screening.explain_item(item)
        .select("column", pl.col("value", "expected", "share").fill_null(np.nan), side=side)
        .filter((pl.col("side") != 0) | (pl.col("share") >= LEAST_SHARE))
        .sort(pl.col("side") == 0, maintain_order=True)
        .head(max(MOST_SHARES, min(int(np.count_nonzero(sides)), 5 * MOST_SHARES)))
        .sort("share", descending=True, maintain_order=True)
        .to_dicts()
    )


def _context(screening: Screening, item: int) -> list[str]:
    words = []
    if screening.times is not None and (time := screening.times[item]) is not None:
        dated = screening.times.dtype.is_temporal()
        words.append(str(time) if dated else f"{time_label(screening)} {time:.15g}")
    if (classes := classes_of(screening)) is not None:
        words.append(f"Class {classes[item] or '(none)'}")
    elif screening.groups.named and is_table(screening):
        words.append(f"Group {screening.groups.labels[screening.groups.codes[item]] or '(none)'}")
    return words


def _boxes(screening: Screening, item: int) -> list[Payload]:
    """The boxes on a whole image; a box is shown as a crop, on which they would not fit."""
    outlines = [] if screening.pictures is None else screening.pictures.boxes(item)
    if any(box["item"] == item for box in outlines):
        return []
    return [
        {
            "item": box["item"],
            "label": box["label"] or "",
            "corners": np.clip([box[side] for side in ("x0", "y0", "x1", "y1")], 0, 1).tolist(),
        }
        for box in outlines
    ]


def _typical(screening: Screening, item: int) -> list[int]:
    if is_table(screening):
        return []
    return [int(other) for other in screening.typical(item, TYPICAL_PICTURES)]
