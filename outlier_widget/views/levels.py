"""Any column in a few levels, to colour by or to draw as a bar."""

from itertools import pairwise

import numpy as np
import polars as pl

from ..screening import Screening
from ..support.arrays import Ints, sample_of
from .captions import as_text, commonest, read_cells
from .common import Payload

#: As many as `js/src/plot/hues.ts` has colours for: categories, and steps of a range.
MOST_LEVELS, STEPS = 10, 5
CUT_SAMPLE = 20_000
FEWEST_DIGITS, MOST_DIGITS = 3, 15


def banding(screening: Screening, name: str) -> Payload:
    cells = read_cells(screening, name)
    measured = cells.dtype.is_numeric() or cells.dtype.is_temporal()
    ordered = measured and cells.n_unique() - cells.has_nulls() > MOST_LEVELS
    names, codes, rest = _steps(cells) if ordered else _levels(cells, in_order=measured)
    listed = len(names)
    names += [f"{rest:,} others"] * (rest > 0)
    if cells.has_nulls():
        codes = np.where(cells.is_null().to_numpy(), len(names), codes)
        names.append("(empty)")
    return {
        "names": names,
        "unlisted": len(names) - listed,
        "counts": np.bincount(codes, minlength=len(names)).tolist(),
        "ordered": ordered,
        "codes": codes.astype(np.uint8),
    }


def _levels(cells: pl.Series, *, in_order: bool) -> tuple[list[str], Ints, int]:
    """The commonest categories, each cell's place among them, and how many others there are."""
    texts = as_text(cells)
    names = list(as_text(cells.drop_nulls().unique().sort()) if in_order else commonest(texts))
    kept = names if len(names) <= MOST_LEVELS else names[: MOST_LEVELS - 1]
    codes = texts.cast(pl.Enum(kept), strict=False).to_physical().fill_null(len(kept))
    return kept, codes.to_numpy().astype(np.int64), len(names) - len(kept)


def _steps(cells: pl.Series) -> tuple[list[str], Ints, int]:
    """About equal shares of the cells, cut where their labels say."""
    known = cells.drop_nulls()
    some = known.gather(sample_of(np.arange(len(known)), CUT_SAMPLE, 0)).sort()
    if (some > some[0]).any() and some[len(some) // STEPS] == some[0]:
        above = some.filter(some > some[0])  # a common least value is a step to itself
        cuts = above.gather(np.arange(STEPS - 1) * len(above) // (STEPS - 1))
    else:
        cuts = some.gather(np.arange(1, STEPS) * len(some) // STEPS)
    cuts = _rounded(cuts.unique(maintain_order=True))
    words = as_text(cuts).str.strip_suffix(" 00:00").to_list()
    below = "before" if cells.dtype.is_temporal() else "under"
    between = [f"{low} to {high}" for low, high in pairwise(words)]
    codes = cuts.to_physical().to_numpy().searchsorted(cells.to_physical().to_numpy(), "right")
    return [f"{below} {words[0]}", *between, f"from {words[-1]}"], codes, 0


def _rounded(cuts: pl.Series) -> pl.Series:
    """As short as they can be and still differ."""
    shorter = []
    if cuts.dtype.is_float():
        shorter = [cuts.round_sig_figs(digits) for digits in range(FEWEST_DIGITS, MOST_DIGITS)]
    elif cuts.dtype == pl.Datetime:
        shorter = [cuts.dt.truncate(unit) for unit in ("1d", "1m", "1s")]
    return next((each for each in shorter if each.n_unique() == len(cuts)), cuts)
