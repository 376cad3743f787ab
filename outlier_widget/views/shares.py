"""The small table on a card: the columns to blame, with their values and what was expected."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from ..detectors.wording import shown
from ..screening import Screening
from ..support.arrays import Ints
from .captions import as_text, cells_of
from .common import Payload
from .gallery import sides_of

MOST_SHARES, MOST_FENCED_SHARES = 4, 6  # lines
LEAST_SHARE = 0.02
#: A row of so few columns is shown whole, since its blameless values may show that it is real.
WHOLE_ROW = 5
LONGEST_FRACTION = 7  # letters; a longer one is rounded


def shares_of(screening: Screening, items: Ints, found: pl.DataFrame) -> dict[int, list[Payload]]:
    """Each item's columns most to blame. Cells with a finding come first, as `found` has
    them, so that the table begins with the cell that the reason names. The user's blameless
    columns fill it up, beginning with the one that the first is plotted against.
    """
    cell = ["item", "column"]
    odd = (
        found.with_row_index("place")
        .group_by(cell)
        .agg(pl.col("place").min(), suggested=pl.col("expected").drop_nulls().first())
    )
    lines = screening.explanations(items, found).fill_nan(None)
    lines = lines.with_columns(pl.col("share").fill_null(0))
    lines = lines.join(odd, cell, "left", maintain_order="left")
    lines = lines.join(found["item"].value_counts(), "item", "left", maintain_order="left")
    most = pl.col("count").fill_null(0).clip(MOST_SHARES, MOST_FENCED_SHARES)
    whole = pl.len().over("item") <= WHOLE_ROW
    own = set(screening.dataset.editable)
    to_blame = pl.col("place").is_not_null() | (pl.col("share") >= LEAST_SHARE)
    predictors = {name: screening.best_predictor(name) for name in lines["column"].unique()}
    predictor = pl.col("column").first().over("item").replace(predictors)
    is_category = pl.col("column").is_in(screening.category_names)
    filler = pl.when(pl.col("column") == predictor).then(0).otherwise(1 + is_category)
    kept = (
        lines.with_columns(most=pl.when(whole).then(WHOLE_ROW).otherwise(most))
        .filter(whole | to_blame | pl.col("column").is_in(own))
        .sort("place", nulls_last=True, maintain_order=True)
        .sort(pl.when(~to_blame).then(filler), maintain_order=True)
        .filter(pl.int_range(pl.len()).over("item") < pl.col("most"))
        # The likeliest category is often not the row's, which says nothing against that.
        .with_columns(pl.when(to_blame | ~is_category).then("expected_text"))
    )
    value, expected = (kept[name].to_numpy() for name in ("value", "expected"))
    step = np.nan_to_num(np.abs(value - expected), nan=np.inf)
    texts, rounded = (shown(each, step).replace("NaN", "").to_list() for each in (value, expected))
    owners, columns = kept["item"].to_numpy(), kept["column"].to_numpy()
    names = list(dict.fromkeys(columns))
    sides = sides_of(screening, items, names)
    side = np.zeros(kept.height, np.int64)
    for place, name in enumerate(names):
        at = np.flatnonzero(columns == name)
        side[at] = sides[items.searchsorted(owners[at]), place]
        if name in own:
            cells = cells_of(screening, name).gather(owners[at])
            for line, typed in zip(at, as_text(cells).fill_null(""), strict=True):
                texts[line] = _brief(typed, texts[line]) if typed else ""
    shares = defaultdict(list)
    for place, each in enumerate(kept.to_dicts()):
        shares[each["item"]].append(
            {
                "column": each["column"],
                "value": texts[place],
                "expected": _brief(each["suggested"] or each["expected_text"], rounded[place]),
                "share": each["share"],
                "side": int(side[place]),
                "odd": each["place"] is not None,
            }
        )
    return shares


def _brief(text: str | None, rounded: str) -> str:
    is_long = text and len(text) > LONGEST_FRACTION and re.fullmatch(r"-?\d+\.\d+", text)
    return rounded if not text or (is_long and rounded) else text
