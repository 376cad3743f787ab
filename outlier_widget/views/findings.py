"""The list that says what is wrong with the data: its patterns, and the kinds of lone items."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..screening import Screening
from .captions import commonest
from .common import Payload, item_list
from .flags import blamed_cells, leading_findings

#: So few patterns of one kind are spelt out. More get a short line for each column, or one in all.
MOST_SPELT_OUT, MOST_COLUMN_LINES = 2, 5
NAMED_COLUMNS = 3


def findings(
    screening: Screening, reworded: Callable[[int, str], str] = lambda _, text: text
) -> list[Payload]:
    """Each flagged item is under one entry, that of its leading finding. The oddest come first."""
    leading = leading_findings(screening).with_row_index("place")
    entries = []
    for same in leading.filter(pl.col("pattern") < 0).partition_by("kind"):
        columns = _leading_columns(screening, same)
        # "Wrong class" already names its column.
        entries.append(
            _entry(same, _among(columns.filter(~columns.is_in(same["kind"][0].split()))))
        )
    patterns = screening.patterns.select("pattern", "column", "description")
    for same in leading.join(patterns, on="pattern", maintain_order="left").partition_by("kind"):
        entries += _pattern_entries(screening, same, reworded)
    return [entry for _, entry in sorted(entries, key=lambda placed: placed[0])]


def _entry(
    lines: pl.DataFrame, where: str, sentence: str = "", others: ArrayLike = ()
) -> tuple[int, Payload]:
    entry = {
        "title": lines["kind"][0].capitalize(),
        "where": where,
        "sentence": sentence,
        "pattern": lines["pattern"][0] >= 0,
        "items": item_list(lines["item"]),
        "others": item_list(others),
    }
    return lines["place"][0], entry


def _leading_columns(screening: Screening, lines: pl.DataFrame) -> pl.Series:
    leading = blamed_cells(screening).unique("item", keep="first")
    return leading.join(lines, on="item", how="semi")["column"]


def _among(columns: pl.Series) -> str:
    names = list(commonest(columns))
    more = f" and {len(names) - NAMED_COLUMNS:,} more" if len(names) > NAMED_COLUMNS else ""
    return f"in {', '.join(names[:NAMED_COLUMNS])}{more}" if names else ""


def _pattern_entries(
    screening: Screening, same_kind: pl.DataFrame, reworded: Callable[[int, str], str]
) -> Iterator[tuple[int, Payload]]:
    spelt_out = same_kind["description"].n_unique() <= MOST_SPELT_OUT
    heaps = same_kind.partition_by("description" if spelt_out else "column")
    for heap in heaps if len(heaps) <= MOST_COLUMN_LINES else [same_kind]:
        each = heap.unique("pattern", maintain_order=True)
        where, many = _among(each["column"]), each.height > 1
        if not (spelt_out or where):
            where = _among(_leading_columns(screening, heap))
        members = np.concatenate([screening.members(pattern) for pattern in each["pattern"]])
        others = np.setdiff1d(members, heap["item"].to_numpy())
        if spelt_out or not (where or many):
            sentence = reworded(*each["pattern", "description"].row(0))
            yield _entry(heap, "", sentence + f" ({each.height:,} times)" * many, others)
        else:
            yield _entry(heap, f"{where} ({each.height:,} patterns)" if many else where, "", others)
