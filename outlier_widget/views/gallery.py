"""The items as a table."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..screening import Screening
from ..support.arrays import Ints
from ..tables.values.numbers import probe
from .captions import as_text, captions, cells_of, names_of, naming_columns, read_cells, shown_names
from .common import Payload, item_list
from .flags import most_blamed_first

#: In robust standard deviations: where a cell's tint begins, and where it is full.
FAINTEST_TINT, FULL_TINT = 2.0, 8.0
#: A wider table no longer fits in view, so its columns with findings are brought to the front.
MOST_KEPT_IN_ORDER = 10
LONGEST_CELL = 300  # letters sent of one cell
WIDEST_NUMBER, FRACTION_LETTERS, MARK_LETTERS = 22, 9, 2


def fields(screening: Screening) -> Payload:
    names = [name for name in shown_names(screening) if name not in screening.settings.names("id")]
    if len(names) > MOST_KEPT_IN_ORDER:
        # What already heads each line goes last.
        heading = {*screening.settings.names("time"), *(c.name for c in naming_columns(screening))}
        names = most_blamed_first(screening, sorted(names, key=heading.__contains__))
    editable, numbers = set(screening.dataset.editable), set(screening.names)
    some = probe(pl.int_range(screening.size, eager=True)).to_numpy()
    titles = zip(names_of(screening, some), screening.labels_of(some), strict=True)
    prefix = 0 if screening.ids is not None else len(screening.dataset.noun) + 1
    return {
        "columns": [
            {
                "name": name,
                "numeric": name in numbers or cells.dtype.is_numeric(),
                "editable": name in editable,
                "letters": _letters(cells),
            }
            for name in names
            for cells in [cells_of(screening, name)]
        ],
        "idLetters": max((len(name) or prefix + len(label) for name, label in titles), default=0),
    }


def _letters(cells: pl.Series) -> int:
    """A number is never shortened, so the widest decides. Odd cells are bold, with a mark."""
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64).to_numpy()
        ends = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
        whole = min(WIDEST_NUMBER, max(len(f"{end:.0f}") for end in ends))
        if not cells.dtype.is_float():
            return whole + MARK_LETTERS
        fractions = as_text(probe(cells)).str.len_chars().clip(0, FRACTION_LETTERS).max()
        return max(whole, cast(int, fractions or 0)) + MARK_LETTERS
    return int(as_text(probe(cells)).str.len_chars().quantile(0.95, "higher") or 0) + MARK_LETTERS


def rows(screening: Screening, items: Sequence[int], names: Sequence[str]) -> list[Payload]:
    at = np.asarray(items, dtype=np.int64)
    values = [_values(cells_of(screening, name).gather(at)) for name in names]
    sides, surprise = sides_of(screening, at, names), np.nan_to_num(screening.surprise(at, names))
    tints = np.interp(surprise, [FAINTEST_TINT, FULL_TINT], [0, 1])
    odd = screening.odd_cells(at).unique(maintain_order=True)
    blamed_in = dict(odd.group_by("item").agg("column").rows())
    return [
        caption
        | {
            "values": [column[line] for column in values],
            "sides": sides[line].tolist(),
            "surprises": tints[line].round(2).tolist(),
            "blamed": blamed_in.get(items[line], []),
        }
        for line, caption in enumerate(captions(screening, at, screening.reasons(at)))
    ]


def _values(cells: pl.Series) -> list[float | str | None]:
    """A whole number goes as text, since a browser would round a long one."""
    if cells.dtype == pl.Float64:
        return cells.fill_nan(None).to_list()
    if cells.dtype.is_float():
        return as_text(cells).cast(pl.Float64).to_list()
    return as_text(cells).str.head(LONGEST_CELL).to_list()


def sides_of(screening: Screening, items: Ints, names: Sequence[str]) -> Ints:
    """By item and column, each cell's side of its fences; 0 for what is no screened number."""
    numbers = set(screening.names)
    fenced = [place for place, name in enumerate(names) if name in numbers]
    sides = np.zeros((len(items), len(names)), dtype=np.int64)
    if fenced:
        sides[:, fenced] = screening.sides(items, [names[place] for place in fenced])
    return sides


def sorted_by(screening: Screening, name: str, *, descending: bool) -> NDArray[np.uint32]:
    """Empty cells come last. Numbers that were typed as text sort as numbers."""
    cells = read_cells(screening, name)
    if not (cells.dtype.is_numeric() or cells.dtype.is_temporal()):
        cells = as_text(cells).str.to_lowercase()
    return item_list(cells.arg_sort(descending=descending, nulls_last=True))


def search(screening: Screening, text: str) -> NDArray[np.uint32]:
    """The items whose id or name holds the text. The shortest, and so closest, come first."""
    ids = screening.ids
    wanted = text.lower()
    if ids is None:
        wanted = wanted.removeprefix(f"{screening.dataset.noun} ")
        ids = pl.Series(screening.rows_of(np.arange(screening.size))).cast(pl.String)
    texts = pl.col("id", "name")
    lengths = pl.when(texts.str.to_lowercase().str.contains(wanted, literal=True))
    frame = pl.DataFrame({"id": ids, "name": names_of(screening, np.arange(screening.size))})
    found = frame.select(length=pl.min_horizontal(lengths.then(texts.str.len_chars())))
    found = found.with_row_index().drop_nulls()
    return item_list(found.sort("length", maintain_order=True)["index"])
