"""What the detectors that see no order may still say about a series."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from ....support.arrays import Bools, Ints
from ...analysis import Analysis, Rule
from ...common.fences import Fences
from ...detector import Detector
from ...findings import Findings, Outcome
from ...stored import Stored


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
    analysis: Analysis, judge: Detector, outcome: Outcome, governed: Mapping[str, Bools], lane: Ints
) -> Outcome:
    """`governed` gives the series in which time alone judges a column; `lane` is each item's."""
    if judge.extremes_in is None:
        return outcome
    data = analysis.data
    # By column and series, with a last line for other columns and a last place for no series.
    place = {name: at for at, name in enumerate(data.screened)}
    table = np.zeros((len(place) + 1, len(next(iter(governed.values()))) + 1), np.bool_)
    table[[place[name] for name in governed], :-1] = list(governed.values())
    numbers = table[: len(data.names)]
    mostly = 2 * numbers.sum(axis=0) >= len(numbers)
    if isinstance(judge, Fences):
        table[data.places_of(analysis.require(ChosenFences).columns)] = False

    def kept(findings: Findings) -> Findings:
        items = findings.items
        if judge.extremes_in == "rows":
            fenced = analysis.require(Fences).cells(analysis)
            recurring = fenced.items[table[fenced.columns, lane[fenced.items]]]
            return findings.only(~mostly[lane[items]] & ~np.isin(items, recurring))
        only_numbers = judge.extremes_in == "numbers"
        if not len(items) or (only_numbers and numbers.all(axis=0).take(lane[items]).all()):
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
    notes = () if isinstance(judge, Fences) and numbers[:, :-1].all() else outcome.notes
    return replace(outcome, findings=found, oddness=oddness, notes=notes)
