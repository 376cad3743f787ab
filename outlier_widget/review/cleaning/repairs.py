"""Which items go, and which cells are blanked, clipped, imputed or corrected."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from ...dataset import Dataset, Edits, NewCells
from ...detectors.findings import DUPLICATE, NO_READINGS
from ...errors import InputError
from ...screening import Screening
from ...support.arrays import Bools, Ints
from ...support.progress import steps
from ..log import Marks, Snapshot
from ..verdict import NO_ITEMS, State

REPAIRS = ("drop", "blank", "clip", "impute")
_CELL = ["item", "column"]
_CELLS = pl.Schema({"item": pl.Int64, "column": pl.String})


@dataclass(frozen=True)
class Repair:
    """The items of a data set that stay, and their new values as text."""

    dataset: Dataset
    keep: Bools
    edits: Edits


def plan_repair(screening: Screening, snapshot: Snapshot, how: str) -> Repair:
    dataset = screening.dataset
    if how not in REPAIRS:
        raise InputError(f"how cannot be {how!r}. Choose from: {', '.join(REPAIRS)}.")
    if how in ("blank", "clip") and not any(_takes_blanks(dataset, c) for c in dataset.editable):
        raise InputError(
            f'Each {dataset.noun} can only be dropped or corrected: use "drop" or "impute".'
        )
    keep = np.ones(screening.size, bool)
    blameless = _after_gaps(screening)
    if how == "drop":
        keep[np.setdiff1d(snapshot.having(State.OUTLIER), blameless)] = False
    ruled = _ruled_cells(snapshot)
    corrections = ruled.filter("confirmed").drop_nulls("new").unique(_CELL).drop("confirmed")
    whole = snapshot.undisputed(snapshot.whole)
    to_mend = (snapshot.fact("state", whole) == State.OUTLIER.value) & keep[whole.items]
    whole = whole[to_mend & ~np.isin(whole.items, blameless)]
    bad, beyond_repair = _bad_cells(screening, snapshot, whole, ruled)
    keep[beyond_repair] = False
    bad = bad.join(corrections, _CELL, how="anti")
    repaired = _repaired(screening, bad.sort("item"), how)
    emptied = repaired.filter(pl.col("new").is_null())
    strict = [name for name in emptied["column"].unique() if not _takes_blanks(dataset, name)]
    keep[emptied.filter(pl.col("column").is_in(strict))["item"].to_numpy()] = False
    new = pl.concat([corrections, repaired]).sort("item")
    edits = {
        str(column): NewCells(cells["item"].to_numpy(), cells["new"].replace("", None))
        for (column,), cells in new.filter(keep[new["item"].to_numpy()]).group_by("column")
    }
    return Repair(dataset, keep, edits)


def expected_values(screening: Screening, items: Ints, columns: str | pl.Series) -> pl.Series:
    """As text: what each cell's finding expects, or else what the rest of its row suggests."""
    cells = pl.DataFrame({"item": items, "column": columns}, _CELLS)
    found = screening.findings_of(np.unique(items)).join(
        cells, _CELL, "semi", maintain_order="left"
    )
    # A spike within a shift that is mended with it must lose the shift too.
    shared = pl.len().over("pattern", "column") * pl.col("pattern").is_not_null()
    found = found.drop_nulls("expected").sort(shared.clip(1), descending=True, maintain_order=True)
    found = found.unique(_CELL, keep="first")
    values = cells.join(found, _CELL, "left", maintain_order="left")["expected"]
    if len(lacking := values.is_null().arg_true().to_numpy()):
        names = cells["column"].gather(lacking).to_list()
        values = values.scatter(lacking, screening.expected(items[lacking], names))
    return values


def _takes_blanks(dataset: Dataset, column: str) -> bool:
    try:
        return dataset.checked_value(column, None) is None
    except InputError:
        return False


def _ruled_cells(snapshot: Snapshot) -> pl.DataFrame:
    """Each verdict on a cell: whether it is `confirmed` as an outlier, and its `new` value."""
    marks, texts = snapshot.cells, pl.Series(list(snapshot.codes), dtype=pl.String)
    cells = pl.DataFrame(
        {
            "item": marks.items.astype(np.int64),
            "column": texts.gather(snapshot.fact("column", marks)),
            "new": texts.gather(snapshot.fact("value", marks)),
            "confirmed": (snapshot.fact("state", marks) == State.OUTLIER.value)
            & ~np.isin(marks.keys(), snapshot.disputed.keys()),
        }
    )
    return cells.with_columns(pl.col("confirmed").all().over(_CELL))


def _after_gaps(screening: Screening) -> Ints:
    """A gap in time is flagged on the row that follows it, in which nothing is wrong."""
    gaps = screening.patterns.filter(pl.col("column").is_null(), kind=NO_READINGS)["pattern"]
    items = np.concatenate([NO_ITEMS, *map(screening.members, gaps)])
    items = _with_no_finding_but(NO_READINGS, screening, np.unique(items))
    empty = np.ones(len(items), bool)
    for values in screening.numbers:
        empty &= np.isnan(values[items])
    return items[~empty]


def sound_originals(screening: Screening) -> Ints:
    """The best of each group of copies, where being copied is all that it is flagged for."""
    kept = screening.items_of(screening.duplicates.filter("keep")["row"].to_numpy())
    return _with_no_finding_but(DUPLICATE, screening, kept)


def _with_no_finding_but(kind: str, screening: Screening, items: Ints) -> Ints:
    others = screening.findings_of(items).filter(pl.col("kind") != kind)
    return items[~np.isin(items, others["item"].to_numpy())]


def _bad_cells(
    screening: Screening, snapshot: Snapshot, whole: Marks, ruled: pl.DataFrame
) -> tuple[pl.DataFrame, Ints]:
    """The confirmed cells, with those to blame in `whole`, and the items that no cell can mend."""
    editable = pl.col("column").is_in(list(screening.dataset.editable))
    named = ruled.filter("confirmed", editable).select(_CELL)
    by_pattern = _cells_of_patterns(snapshot, whole)
    items = np.setdiff1d(whole.items, by_pattern["item"].to_numpy())
    # Where a person has said which cell is wrong, only a fence adds to it.
    told = np.isin(items, named["item"].to_numpy())
    copies = np.intersect1d(items[~told], _spare_copies(screening, snapshot, whole))
    untold = np.setdiff1d(items[~told], np.concatenate([copies, sound_originals(screening)]))
    blamed = screening.blamed(untold).select(_CELL).cast(_CELLS)
    implied = pl.concat([by_pattern, blamed, _outside(screening, items[told])]).filter(editable)
    cells = pl.concat([named, implied.join(ruled, _CELL, how="anti")]).unique()
    # A picture that is confirmed for its blur is not mended by a new class.
    unmendable = blamed.unique("item", keep="first").filter(~editable)["item"].to_numpy()
    return cells, np.concatenate([copies, unmendable])


def _spare_copies(screening: Screening, snapshot: Snapshot, whole: Marks) -> Ints:
    """Those confirmed as copies: through a pattern, or for want of a cell to blame."""
    copies = screening.items_of(screening.duplicates.filter(~pl.col("keep"))["row"].to_numpy())
    singly = np.intersect1d(copies, snapshot.where(whole, pattern=None).items)
    found = screening.findings_of(singly)
    mendable = found.filter(pl.col("column").is_in(list(screening.dataset.editable)))
    return np.setdiff1d(copies, mendable["item"].to_numpy())


def _cells_of_patterns(snapshot: Snapshot, whole: Marks) -> pl.DataFrame:
    """A verdict on a pattern in one column blames that column alone."""
    parts = (
        _cells_in(marks.items, column)
        for position, marks in whole[snapshot.fact("pattern", whole) != 0].by_event()
        for column in snapshot.events[position].blamed
    )
    return pl.concat([_CELLS.to_frame(), *parts])


def _outside(screening: Screening, items: Ints) -> pl.DataFrame:
    names = screening.names if len(items) else ()
    parts = (_cells_in(np.intersect1d(screening.outside(name), items), name) for name in names)
    return pl.concat([_CELLS.to_frame(), *parts])


def _cells_in(items: Ints, column: str) -> pl.DataFrame:
    return pl.Series("item", items, pl.Int64).to_frame().with_columns(column=pl.lit(column))


def _repaired(screening: Screening, cells: pl.DataFrame, how: str) -> pl.DataFrame:
    blank = cells.with_columns(new=pl.lit(None, pl.String))
    if how == "impute":
        new = expected_values(screening, cells["item"].to_numpy(), cells["column"])
        return cells.with_columns(new=new)
    if how != "clip":
        return blank
    # A date has no fences, and a category has no nearer value to move to.
    dates = blank.filter(pl.col("column").is_in(list(screening.dates)))
    numbers = cells.filter(pl.col("column").is_in(screening.names)).partition_by("column")
    return pl.concat([dates, *(_clipped(screening, each) for each in steps(numbers, "Clipping"))])


def _clipped(screening: Screening, cells: pl.DataFrame) -> pl.DataFrame:
    items, column = cells["item"].to_numpy(), cells["column"][0]
    values = screening.numbers[screening.names.index(column)][items]
    lower, upper = (side[screening.groups.codes[items]] for side in screening.fence_bounds(column))
    if screening.settings.threshold is None and (band := screening.expected_band(column)):
        lower, upper = (
            np.nan_to_num(band.lower[items], nan=-np.inf),
            np.nan_to_num(band.upper[items], nan=np.inf),
        )
    clipped = np.clip(values, lower, upper)
    moved = np.where(clipped != values, clipped, np.nan)
    return cells.with_columns(new=screening.as_cells(column, moved))
