"""What acting on the verdicts does to the data: rows dropped, cells blanked or clipped."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ..dataset import Edits, NewCells
from ..errors import InputError
from ..support.arrays import Floats
from .digests import Items
from .standing import NO_ITEMS, Mask, Standing, State

if TYPE_CHECKING:
    from ..screening import Screening

REPAIRS = ("drop", "blank", "clip")


@dataclass(frozen=True)
class Repair:
    """The items that stay, and each column's new values; NaN is a blank."""

    keep: Mask
    edits: dict[str, tuple[Items, Floats]]


def new_cells(edits: dict[str, tuple[Items, Floats]]) -> Edits:
    return {
        name: NewCells(at.astype(np.int64), pl.Series(new)) for name, (at, new) in edits.items()
    }


def plan_repair(screening: "Screening", standing: Standing, how: str) -> Repair:
    if how not in REPAIRS:
        raise InputError(f"how cannot be {how!r}. Choose from: {', '.join(REPAIRS)}.")
    confirmed = standing.having(State.OUTLIER)
    bad, spared = _ruled_cells(standing)
    if how != "drop":
        _add_cells_of_rows(screening, confirmed, bad, spared)
    edits = {
        name: (items, _clipped(screening, name, items) if how == "clip" else _blanks(items))
        for name, items in bad.items()
        if len(items)
    }
    return Repair(~confirmed if how == "drop" else np.ones_like(confirmed), edits)


def _ruled_cells(standing: Standing) -> tuple[dict[str, Items], dict[str, Items]]:
    """By column, the cells ruled outliers, and those ruled otherwise or disputed."""
    cells, codes = standing.cells, standing.column_codes(standing.cells)
    is_bad = standing.cell_states() == State.OUTLIER.value
    bad, spared = {}, {}
    for code in np.unique(codes):
        name = str(standing.columns[code])
        bad[name] = np.unique(cells.items[(codes == code) & is_bad])
        spared[name] = cells.items[(codes == code) & ~is_bad]
    return bad, spared


def _add_cells_of_rows(
    screening: "Screening", confirmed: Mask, bad: dict[str, Items], spared: dict[str, Items]
) -> None:
    """A confirmed row's bad cells are those outside their fences; with none to blame, all."""
    names = screening.names

    def add(name: str, items: Items) -> None:
        new = np.setdiff1d(items, spared.get(name, NO_ITEMS))
        bad[name] = np.union1d(bad.get(name, NO_ITEMS), new)

    for name in names:
        outside = screening.outside(name)
        add(name, outside[confirmed[outside]])
    blameless = np.setdiff1d(np.flatnonzero(confirmed), np.concatenate([NO_ITEMS, *bad.values()]))
    for name, values in zip(names, screening.numbers, strict=True):
        add(name, blameless[~np.isnan(values[blameless])])


def _blanks(items: Items) -> Floats:
    return np.full(len(items), np.nan)


def _clipped(screening: "Screening", name: str, items: Items) -> Floats:
    """The nearer fence. A bad cell that is not beyond a fence cannot be clipped, so is blanked."""
    if name not in screening.names:
        return _blanks(items)
    values = screening.numbers[screening.names.index(name)][items]
    lower, upper = (side[screening.groups.codes[items]] for side in screening.fence_bounds(name))
    clipped = np.clip(values, lower, upper)
    return np.where(clipped != values, clipped, np.nan)


def preview_frame(screening: "Screening", repair: Repair) -> pl.DataFrame:
    """Each screened column's mean and standard deviation over its finite cells."""
    lines = []
    for name, before in zip(screening.names, screening.numbers, strict=True):
        after, changed = before.copy(), ~repair.keep
        if name in repair.edits:
            items, values = repair.edits[name]
            after[items], changed[items] = values, True
        (mean, std), (new_mean, new_std) = _moments(before), _moments(after[repair.keep])
        lines.append((name, int(changed.sum()), mean, new_mean, std, new_std))
    moments = dict.fromkeys(["mean_before", "mean_after", "std_before", "std_after"], pl.Float64)
    return pl.DataFrame(lines, {"column": pl.String, "changed": pl.Int64, **moments}, orient="row")


def _moments(values: Floats) -> tuple[object, object]:
    finite = pl.Series(values[np.isfinite(values)])
    return finite.mean(), finite.std()
