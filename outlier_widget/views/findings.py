"""The list that says what is wrong with the data: its patterns, and the kinds of lone items."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..screening import Screening
from ..tables.names import counted
from .common import Payload, item_list
from .gallery import MOST_MAPPED_ITEMS, oddest_flagged

#: More patterns of one kind than this share a line for each column, or if need be one in all.
MOST_ALIKE = 8
NAMED_COLUMNS = 3


def findings(
    screening: Screening, reworded: Callable[[int, str], str] = lambda _, text: text
) -> list[Payload]:
    """Each flagged item is under one entry, that of its leading finding. The oddest come first."""
    items = oddest_flagged(screening)
    leading = pl.DataFrame(
        {"item": items, "kind": screening.kinds_of(items), "pattern": screening.pattern_of[items]}
    ).with_row_index("place")
    patterns = screening.patterns.select("pattern", "column", "description")
    grouped = leading.join(patterns, on="pattern", maintain_order="left")
    entries = [
        *_lone_entries(screening, leading.filter(pl.col("pattern") < 0)),
        *(
            _pattern_entry(screening, heap, reworded)
            for same in grouped.partition_by("kind")
            for heap in _heaps(same)
        ),
    ]
    return [entry for _, entry in sorted(entries, key=lambda placed: placed[0])]


def _entry(
    lines: pl.DataFrame, title: str, detail: str, others: ArrayLike = ()
) -> tuple[int, Payload]:
    pattern = lines["pattern"][0] >= 0
    entry = {
        "title": title,
        "detail": detail,
        "pattern": pattern,
        "items": item_list(lines["item"]),
        "others": item_list(others),
    }
    return lines["place"][0], entry


def _lone_entries(screening: Screening, lone: pl.DataFrame) -> list[tuple[int, Payload]]:
    entries = []
    for same in lone.partition_by("kind"):
        cells = screening.odd_cells(same["item"].to_numpy()[:MOST_MAPPED_ITEMS])
        columns = cells.unique("item", keep="first", maintain_order=True)["column"]
        kind = same["kind"][0]
        # "Wrong class" already names its column.
        named = columns.filter(~columns.is_in(kind.split()))
        entries.append(_entry(same, kind.capitalize(), _among(named)))
    return entries


def _among(columns: pl.Series) -> str:
    counts = columns.drop_nulls().value_counts(name="times")
    names = counts.sort("times", columns.name, descending=[True, False])[:, 0].to_list()
    more = f" and {len(names) - NAMED_COLUMNS:,} more" if len(names) > NAMED_COLUMNS else ""
    return f"in {', '.join(names[:NAMED_COLUMNS])}{more}" if names else ""


def _heaps(same_kind: pl.DataFrame) -> list[pl.DataFrame]:
    for key in ("description", "column"):
        if same_kind[key].n_unique() <= MOST_ALIKE:
            return same_kind.partition_by(key)
    return [same_kind]


def _pattern_entry(
    screening: Screening, heap: pl.DataFrame, reworded: Callable[[int, str], str]
) -> tuple[int, Payload]:
    each = heap.unique("pattern", maintain_order=True)
    detail = reworded(*each["pattern", "description"].row(0))
    if each.height > 1:
        what = f"of {detail}" if each["description"].n_unique() == 1 else _among(each["column"])
        detail = f"{counted(each.height, 'pattern')} {what}".rstrip()
    members = np.concatenate([screening.members(pattern) for pattern in each["pattern"]])
    others = np.setdiff1d(members, heap["item"].to_numpy())
    return _entry(heap, heap["kind"][0].capitalize(), detail, others)
