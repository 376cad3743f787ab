"""What the detectors that see no order may still say about a series."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from ....support.arrays import Bools, Ints
from ...analysis import Analysis, Rule
from ...common.fences import Fences
from ...findings import Findings, Outcome
from ...stored import Stored

#: Those that take a daily peak or the end of a trend for an outlier. The others judge text,
#: categories, codes and copies, of which time knows nothing.
JUDGES_OF_CELLS = frozenset({Fences.name, "cells", "zeros"})
JUDGES_OF_ROWS = frozenset({"robust_distance", "crowds"})


@dataclass(frozen=True)
class ChosenFences(Stored, Rule):
    """The columns whose fences the user set. They flag whatever the time."""

    name = "chosen_fences"
    reads = ("threshold",)

    columns: tuple[str, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        threshold, names = analysis.settings.threshold, analysis.data.names
        if isinstance(threshold, Mapping) and None not in threshold:
            return cls(tuple(name for name in names if name in threshold))
        return cls(() if threshold is None else names)


def without_what_time_explains(
    analysis: Analysis, judge: str, outcome: Outcome, governed: Mapping[str, Bools], lane: Ints
) -> Outcome:
    """`governed` gives the series in which time alone judges a column; `lane` is each item's."""
    if judge not in JUDGES_OF_CELLS | JUDGES_OF_ROWS:
        return outcome
    data = analysis.data
    # By column and series, with a last line for other columns and a last place for no series.
    place = {name: at for at, name in enumerate(data.screened)}
    table = np.zeros((len(place) + 1, len(next(iter(governed.values()))) + 1), np.bool_)
    table[[place[name] for name in governed], :-1] = list(governed.values())
    numbers = table[: len(data.names)]
    mostly = 2 * numbers.sum(axis=0) >= len(numbers)
    if judge == Fences.name:
        table[data.places_of(analysis.require(ChosenFences).columns)] = False

    def kept(findings: Findings) -> Findings:
        items = findings.items
        if judge in JUDGES_OF_ROWS:
            fenced = analysis.require(Fences).cells(analysis)
            recurring = fenced.items[table[fenced.columns, lane[fenced.items]]]
            return findings.only(~mostly[lane[items]] & ~np.isin(items, recurring))
        if not len(items) or (judge != "cells" and numbers.all(axis=0).take(lane[items]).all()):
            return findings.only(np.zeros(len(items), np.bool_))
        names = findings.describe(np.arange(len(items)))["column"]
        places = names.replace_strict(place, default=-1, return_dtype=pl.Int64)
        return findings.only(~table[places.to_numpy(), lane[items]])

    found, oddness = [kept(findings) for findings in outcome.findings], outcome.oddness
    if oddness is not None and np.ndim(oddness):
        silent = mostly[lane]
        for findings in found:
            silent[findings.items] = False
        oddness = np.where(silent, 0, oddness)
    notes = () if judge == Fences.name and numbers[:, :-1].all() else outcome.notes
    return replace(outcome, findings=found, oddness=oddness, notes=notes)
