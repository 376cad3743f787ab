"""The flagged items and their odd cells, which most views start from."""

import weakref
from collections.abc import Callable
from functools import wraps
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..screening import Screening
from ..support.arrays import Bools, Floats, Ints
from .captions import cells_of, numbers_of, shown_names
from .common import Payload, item_list
from .rules import fences_of

T = TypeVar("T")
MOST_MAPPED_ITEMS = 100_000  # the oddest; the cells of any others are not looked up
MAP_STRETCHES = 200  # in each of which the map of cells shows the share that is empty


def _once_each(make: Callable[[Screening], T]) -> Callable[[Screening], T]:
    """Keeps the result for as long as its screening, which never changes, lives."""
    kept: weakref.WeakKeyDictionary[Screening, T] = weakref.WeakKeyDictionary()

    @wraps(make)
    def get(screening: Screening) -> T:
        if screening not in kept:
            kept[screening] = make(screening)
        return kept[screening]

    return get


@_once_each
def oddest_flagged(screening: Screening) -> Ints:
    """The head of the ranking, without sorting all the rest."""
    items = np.flatnonzero(screening.flagged)
    return items[np.argsort(-screening.score[items], kind="stable")]


@_once_each
def leading_findings(screening: Screening) -> pl.DataFrame:
    """Each flagged `item` with the `kind` and `pattern` of its leading finding, oddest first."""
    items = oddest_flagged(screening)
    kinds, patterns = screening.kinds_of(items), screening.pattern_of[items]
    return pl.DataFrame({"item": items, "kind": kinds, "pattern": patterns})


@_once_each
def blamed_cells(screening: Screening) -> pl.DataFrame:
    """The `item` and `column` of each cell with a finding, an item's leading one first."""
    cells = screening.odd_cells(oddest_flagged(screening)[:MOST_MAPPED_ITEMS])
    return cells.unique(maintain_order=True)


def most_blamed_first(screening: Screening, names: list[str]) -> list[str]:
    """By the decisions that each leads, so that a long tail counts once; then the oddest first."""
    cells = blamed_cells(screening)
    leading = cells.unique("item", keep="first")
    decided = leading.select("column", decision=screening.decisions_of(leading["item"].to_numpy()))
    decisions = dict(decided.unique()["column"].value_counts().rows())
    place = {name: at for at, name in enumerate(cells["column"].unique(maintain_order=True))}
    return sorted(names, key=lambda name: (-decisions.get(name, 0), place.get(name, len(place))))


def outside_counts(screening: Screening, places: list[int]) -> Ints:
    """By group and column: cells outside the fences, or else flagged items beyond the whiskers."""
    fenced, counts = fences_of(screening), screening.outside_counts[:, places]
    for column, place in enumerate(places if None not in fenced else []):
        if screening.names[place] not in fenced:
            items = oddest_flagged(screening)
            beyond = items[_is_beyond(screening, place, items, _whiskers(screening, place))]
            counts[:, column] = np.bincount(screening.groups.codes[beyond], minlength=len(counts))
    return counts


def _whiskers(screening: Screening, place: int) -> tuple[Floats, Floats]:
    box = screening.boxes(place)
    return box.low_whisker, box.high_whisker


def _is_beyond(screening: Screening, place: int, items: Ints, ends: tuple[Floats, Floats]) -> Bools:
    values, groups = screening.numbers[place][items], screening.groups.codes[items]
    return (values < ends[0][groups]) | (values > ends[1][groups]) | np.isinf(values)


def odd_cells(screening: Screening) -> Payload:
    names = most_blamed_first(screening, shown_names(screening))
    grouped = blamed_cells(screening).group_by("column").agg("item")
    found = dict(zip(*grouped.iter_columns(), strict=True))
    each = {name: item_list(found.get(name, [])) for name in names}
    return packed_cells([(name, at, _inside(screening, name, at)) for name, at in each.items()])


def packed_cells(columns: list[tuple[str, Ints, int]]) -> Payload:
    """Packs each column's name, the items with a finding in it, and how many are inside."""
    names, items, inside = zip(*columns, strict=True)
    starts = item_list(np.cumsum([0, *map(len, items)]))
    return {"names": names, "starts": starts, "items": np.concatenate(items), "inside": inside}


def _inside(screening: Screening, name: str, items: Ints) -> int:
    """How many of a column's odd cells are not among its `outside_counts`."""
    if not len(items) or name not in screening.names:
        return len(items)
    place, fenced = screening.names.index(name), fences_of(screening).keys() & {None, name}
    ends = screening.fence_bounds(name) if fenced else _whiskers(screening, place)
    return int(np.count_nonzero(~_is_beyond(screening, place, items, ends)))


def gaps(screening: Screening, name: str) -> NDArray[np.uint8]:
    """The share of empty cells in equal stretches of a column, out of 255."""
    numbers = numbers_of(screening, name)
    empty = cells_of(screening, name).is_null().to_numpy() if numbers is None else np.isnan(numbers)
    stretches = min(MAP_STRETCHES, len(empty))
    edges = np.arange(stretches + 1) * len(empty) // stretches
    counts = np.diff(np.flatnonzero(empty).searchsorted(edges))
    return np.asarray(np.ceil(255 * counts / np.diff(edges)), dtype=np.uint8)
