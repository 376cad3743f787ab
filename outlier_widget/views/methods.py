"""The methods side by side."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..screening import FENCES, Comparison, Screening
from .common import Payload, grid, item_list, label_of
from .rules import fences_of

COMBINED = ("union", "intersection")
VARIANCE_HEADINGS = {
    "without": "Without",
    "rows": "Left",
    "mean_shift": "Shift of the mean",
    "total_variance": "Total variance",
    "log_generalised_variance": "Log gen. variance",
}
STATISTICS = ("column", "mean", "mean_shift", "std", "min", "median", "max", "skewness", "kurtosis")


def compare(screening: Screening) -> Comparison:
    """Where there are no fences, the default ranking stands in their place."""
    compared = screening.compare()
    if fences_of(screening) or FENCES not in compared.flags:
        return compared
    names = dict.fromkeys([*screening.method_flags, *compared.flags, *compared.skipped])
    return screening.compare([name for name in names if name not in (FENCES, *COMBINED)])


def comparison(compared: Comparison) -> Payload:
    flags = {name: mask for name, mask in compared.flags.items() if name not in COMBINED}
    masks = list(flags.values())
    sets = compared.variance["without"].to_list()
    # With a constant or a derived column the generalised variance is 0, or else rounding error.
    telling = [
        each.name
        for each in compared.variance
        if not each.dtype.is_float() or (each.is_finite().any() and -np.inf not in each)
    ]
    return {
        "methods": [
            {"name": name, "label": label_of(name), "count": np.count_nonzero(mask)}
            for name, mask in flags.items()
        ],
        "overlaps": [[np.count_nonzero(one & other) for other in masks] for one in masks],
        "union": len(overlap(compared, list(flags), every=False)),
        "intersection": len(overlap(compared, list(flags), every=True)),
        "sets": [{"name": name, "label": label_of(name)} for name in sets],
        "variance": grid(
            compared.variance.with_columns(without=pl.Series(map(label_of, sets))),
            {name: text for name, text in VARIANCE_HEADINGS.items() if name in telling},
        ),
        "skipped": [
            f"{label_of(name)} did not run. {why}" for name, why in compared.skipped.items()
        ],
    }


def statistics(compared: Comparison, without: str) -> Payload:
    varies = (pl.col("min") < pl.col("max")).any().over("column")
    shown = compared.statistics.filter(varies).filter(without=without)
    return grid(shown, {name: label_of(name) for name in STATISTICS})


def overlap(compared: Comparison, methods: Sequence[str], *, every: bool) -> NDArray[np.uint32]:
    if not methods:
        return item_list([])
    combine = np.logical_and if every else np.logical_or
    return item_list(np.flatnonzero(combine.reduce([compared.flags[name] for name in methods])))
