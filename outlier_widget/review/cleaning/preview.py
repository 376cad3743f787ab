"""What a repair does to each column."""

from datetime import timedelta

import numpy as np
import polars as pl

from ...dataset import Dataset
from ...screening import Screening
from ...support.arrays import Floats
from .repairs import Repair

_MOMENTS = ("mean_before", "mean_after", "std_before", "std_after")
_SCHEMA = {"column": pl.String, "changed": pl.Int64, **dict.fromkeys(_MOMENTS, pl.Float64)}


def preview_frame(screening: Screening, repair: Repair) -> pl.DataFrame:
    """A line per screened or edited column, with the moments of the finite cells of numbers."""
    numbers = dict(zip(screening.names, screening.numbers, strict=True))
    dropped = int(np.count_nonzero(~repair.keep))
    lines: list[tuple[object, ...]] = []
    for name in dict.fromkeys([*numbers, *sorted(repair.edits)]):
        edit = repair.edits.get(name)
        changed = dropped + (len(edit.items) if edit else 0)
        if name not in numbers:
            lines.append((name, changed, *[None] * len(_MOMENTS)))
            continue
        after = numbers[name].astype(np.float64)
        if edit:
            after[edit.items] = _as_numbers(repair.dataset, name, edit.values)
            old = repair.dataset.frame[name].gather(edit.items)
            changed -= int((old.is_null() & edit.values.is_null()).sum())
        (mean, std), (new_mean, new_std) = _mean_std(numbers[name]), _mean_std(after[repair.keep])
        lines.append((name, changed, mean, new_mean, std, new_std))
    return pl.DataFrame(lines, _SCHEMA, orient="row")


def _as_numbers(dataset: Dataset, name: str, texts: pl.Series) -> Floats:
    """A duration is screened in seconds."""
    numbers = texts.cast(pl.Float64, strict=False)
    for at in (numbers.is_null() & texts.is_not_null()).arg_true():
        if isinstance(value := dataset.checked_value(name, texts[at]), timedelta):
            numbers[at] = value.total_seconds()
    return numbers.to_numpy()


def _mean_std(values: Floats) -> tuple[object, object]:
    finite = pl.Series(values[np.isfinite(values)])
    return finite.mean(), finite.std()
