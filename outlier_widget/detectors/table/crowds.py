"""Decides what a large robust distance means in a table: a separate group, or a row on its own."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from ...support.arrays import Bools, Floats, Ints
from ..analysis import Analysis
from ..common.distance import RobustDistance
from ..common.distance.cutoffs import looks_normal, tail_end
from ..common.fences import Fences
from ..detector import Detector
from ..findings import Findings, Outcome, Pattern
from ..settings import QUICK_SETTINGS
from ..stored import Stored
from .causes import LEAST_TAIL
from .cells import Cells
from .separate_groups import LEAST_MEMBERS, LEAST_SHARE, Group, SeparateGroups
from .zeros import Zeros

SEPARATE_GROUP, LONG_TAIL = "separate group", "long tail"
TAIL = Pattern(
    "distance", "values far from the table's centre, though inside their fences", ordinary=True
)
SAMPLE_ROWS = 10_000
LEAST_FOR_TAIL = 100  # fewer rows show no tail, and the distance's own cut-off allows for that


@dataclass(frozen=True, eq=False)
class Crowds(Stored, Detector):
    """A far row stands alone past its `cutoffs`: one for each separate group, then the rest's.

    Short of that it is in a long tail, which the fit had if it is `tailed`.
    """

    name = "crowds"
    extremes_in = "rows"
    precedence = 75
    reads = QUICK_SETTINGS
    needs = (SeparateGroups, Cells)

    cutoffs: Floats
    tailed: bool = False

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        if (distance := analysis.rule(RobustDistance)) is None:
            return None
        data, separate = analysis.data, analysis.require(SeparateGroups)
        squares, groups = distance.distances(analysis).distance, separate.members(analysis)
        items = data.sample(SAMPLE_ROWS)
        rest = squares[items[groups[items] < 0]]
        plain = len(items) < LEAST_FOR_TAIL or looks_normal(rest, len(data.names))
        cutoffs = [_group_end(squares[groups == place]) for place in range(len(separate.groups))]
        cutoffs.append(0 if plain else tail_end(rest, len(data) / len(items)))
        rule = cls(np.array(cutoffs))
        return replace(rule, tailed=len(rule.judge(analysis).findings[-1].items) >= LEAST_TAIL)

    def replaces(self, analysis: Analysis, other: type[Detector]) -> bool:
        return other is RobustDistance

    def judge(self, analysis: Analysis) -> Outcome:
        distance, separate = analysis.require(RobustDistance), analysis.require(SeparateGroups)
        measured, members = distance.distances(analysis), separate.flagged_members(analysis)
        far, doubtful, odd = analysis.kept((Crowds, "far"), lambda: _unexplained(analysis))
        groups, score = separate.members(analysis)[far], np.sqrt(measured.distance)
        alone = (odd | (members[far] >= 0)) & (measured.distance[far] > self.cutoffs[groups])
        within = ~alone & (groups < 0) & ~analysis.require(Fences).cells(analysis).flags[far]
        # A distance that is blind to some columns takes the rows of a rare level for a tail.
        doubtful = doubtful if analysis.data.mostly_numbers else odd
        tailed = self.tailed or np.count_nonzero(within & doubtful) >= LEAST_TAIL
        tail = far[within & (doubtful if tailed else odd)]
        found = [
            _far_rows(analysis, far[alone], score),
            _findings(separate.groups, members, score),
            replace(
                _far_rows(analysis, tail, score),
                kind=LONG_TAIL,
                strong=np.zeros(len(tail), dtype=np.bool_),
                pattern=np.full(len(tail), 0 if tailed else -1),
                patterns=[TAIL],
            ),
        ]
        return Outcome(found, 0.0, {distance.name: measured.strong})


def _group_end(squares: Floats) -> float:
    """A group may have a crowd of its own beyond its tail, which is no more a row on its own."""
    end = tail_end(squares, 1)
    while len(beyond := squares[squares > end]) >= max(LEAST_MEMBERS, LEAST_SHARE * len(squares)):
        end = tail_end(beyond, 1)
    return end


def _far_rows(analysis: Analysis, items: Ints, score: Floats) -> Findings:
    found = analysis.require(RobustDistance).findings(analysis, items, score[items])
    cells = analysis.require(Cells)
    return replace(
        found, describe=lambda lines: cells.as_a_whole(analysis, items[lines]).to_frame()
    )


def _unexplained(analysis: Analysis) -> tuple[Ints, Bools, Bools]:
    """The far items that no wrong cell accounts for, with the cell model's opinion of them."""
    cells = analysis.require(Cells)
    far = analysis.require(RobustDistance).distances(analysis).strong.copy()
    far[analysis.require(Zeros).items(analysis)] = False
    blamed = np.zeros_like(far)
    for found in cells.outcome(analysis).findings:
        far[found.items[found.strong]], blamed[found.items] = False, True
    # Only among a group's members can the distance make more of a row than its cell's finding does.
    items = np.flatnonzero(
        far & (~blamed | (analysis.require(SeparateGroups).members(analysis) >= 0))
    )
    doubtful, odd = cells.second_opinion(analysis, items)
    return items, doubtful, odd


def _findings(groups: tuple[Group, ...], members: Ints, score: Floats) -> Findings:
    items = np.flatnonzero(members >= 0)
    places = members[items]
    reasons = pl.Series(
        "reason", [f"One of a group with {each.words}" for each in groups], pl.String
    )
    return Findings(
        SEPARATE_GROUP,
        items,
        score[items],
        np.zeros(len(items), dtype=np.bool_),
        lambda lines: reasons.gather(places[lines]).to_frame(),
        places.astype(np.int64),
        [
            Pattern(f"{at}: {each.words}", each.words, each.column, ordinary=True)
            for at, each in enumerate(groups)
        ],
        telling=True,
    )
