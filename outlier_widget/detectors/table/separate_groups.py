"""Finds groups of rows that lie apart from the rest, across an empty stretch."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...stats.order import sorted_quantiles
from ...support.arrays import Bools, Floats, Ints, chunks
from ..analysis import Analysis, Rule
from ..columns.data import Data
from ..common.distance import RobustDistance
from ..common.distance.model import sample_size
from ..scaler import Scaler
from ..stored import Stored
from ..wording import written
from .zeros import Zeros

LEAST_MEMBERS, LEAST_SHARE = 8, 0.01  # fewer rows are as well looked at one by one
MOST_TRIES = 8
MOST_SEEDS = 200  # far rows from which a group's direction is sought
ALIKE = 0.7  # the cosine between two far rows' directions, for them to have gone the same way
# The stretch between the rest's edge and the group's must be this many of the rest's spreads, and
# this share of the way to the group's edge, which a long tail never leaves empty.
EMPTY_SPREADS, EMPTY_SHARE = 1.5, 0.3
REST_EDGE, GROUP_EDGE, EDGE_SPREADS = 0.995, 0.05, 2.576
AGREEMENT = 0.95  # between a group and the rows beyond a value, or the rows of some levels
MOST_MOVED = 0.7  # of an empty stretch, the coarsest step to which its middle is rounded
# A column of so few values is a ladder, such as sizes of 10, 100, 500 and 1,000. A step up to so
# many times the widest below it leads to the next rung, and not to another group.
LEAST_RUNGS, MOST_RUNGS, NEXT_RUNG = 4, 15, 2.5
MOST_NAMED = 3  # columns in a group's description


@dataclass(frozen=True, eq=False)
class Group:
    """The rows whose standardised values, times `weights`, reach `cut`. They count 0 if missing.

    A group that one column marks has that `column`. One that is `expected` is a category's doing,
    or a ladder's top rungs.
    """

    weights: Floats
    cut: float
    words: str
    column: str | None
    expected: bool


@dataclass(frozen=True, eq=False)
class SeparateGroups(Stored, Rule):
    name = "separate_groups"
    needs = (RobustDistance, Zeros)

    groups: tuple[Group, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self:
        distance, data = analysis.rule(RobustDistance), analysis.data
        if distance is None:
            return cls(())
        items = data.sample(sample_size(len(data.names)))
        empty = np.isin(items, analysis.require(Zeros).items(analysis))
        far = np.flatnonzero(distance.distances(analysis).strong[items] & ~empty)
        least = max(LEAST_MEMBERS, LEAST_SHARE * len(items))
        if len(far) < least:
            return cls(())
        block = analysis.require(Scaler).standardise(data, items)
        offset, pull = distance.model.covariance.offsets(block)
        lengths = np.sqrt(np.maximum(np.einsum("ij,ij->j", offset, pull), 1e-12))
        seeds = far[:: -(-len(far) // MOST_SEEDS)]
        cosines = (pull[:, seeds] / lengths[seeds]).T @ (offset[:, far] / lengths[far])
        alike, free, groups = cosines > ALIKE, np.ones(len(items), dtype=np.bool_), []
        for _ in range(MOST_TRIES):
            crowd = alike[alike.sum(axis=1).argmax()].copy()
            if crowd.sum() < least:
                break
            weights = np.median(pull[:, far[crowd]], axis=1)
            along = weights @ np.nan_to_num(block)
            cut = _cut(along[free], float(np.median(along[far[crowd]])))
            if (
                cut is not None
                and least <= (members := free & (along >= cut)).sum() < free.sum() / 2
            ):
                groups.append(_described(analysis, items, block, members, free, weights, cut))
                free &= ~members
            alike[:, crowd | ~free[far]] = False
        return cls(tuple(groups))

    def members(self, analysis: Analysis) -> Ints:
        """Each item's group, or -1."""

        def assign() -> Ints:
            data, scaler = analysis.data, analysis.require(Scaler)
            found = np.full(len(data), -1, dtype=np.int8)
            for rows in chunks(len(data), len(data.names)) if self.groups else ():
                block = np.nan_to_num(scaler.standardise(data, rows), copy=False)
                for place, group in reversed(list(enumerate(self.groups))):
                    found[rows][group.weights @ block >= group.cut] = place
            return found

        return analysis.kept((SeparateGroups, "members"), assign)

    def flagged_members(self, analysis: Analysis) -> Ints:
        """The same, less the groups that a category accounts for."""
        places = [-1 if group.expected else place for place, group in enumerate(self.groups)]
        flagged = np.array([*places, -1], dtype=np.int8)
        return analysis.kept((SeparateGroups, "flagged"), lambda: flagged[self.members(analysis)])


def _cut(along: Floats, middle: float) -> float | None:
    """Where an empty stretch parts the rows around `middle` from the rest, if one does."""
    centre = float(np.median(along))
    cut = (centre + middle) / 2
    for _ in range(2):
        rest, group = along[along < cut], along[along >= cut]
        if not len(rest) or not len(group):
            return None
        centre, edge = np.quantile(rest, [0.5, REST_EDGE])
        near = float(np.quantile(group, GROUP_EDGE))
        cut = float(edge + near) / 2
    spread = (edge - centre) / EDGE_SPREADS
    return cut if near - edge > max(EMPTY_SPREADS * spread, EMPTY_SHARE * (near - centre)) else None


def _described(
    analysis: Analysis,
    items: Ints,
    block: Floats,
    members: Bools,
    free: Bools,
    weights: Floats,
    cut: float,
) -> Group:
    data, rest = analysis.data, free & ~members
    expected = _follows_a_category(data, items[free], members[free])
    middles = [sorted_quantiles(np.sort(block[:, rows]), [0.5])[:, 0] for rows in (members, rest)]
    shift = np.nan_to_num(middles[0] - middles[1])
    parts = shift * weights
    leading = np.argsort(-np.abs(shift), kind="stable")[:MOST_NAMED]
    for column in dict.fromkeys([int(parts.argmax()), *leading.tolist()]):
        sign, name = float(np.sign(shift[column])), data.names[column]
        along = sign * np.nan_to_num(block[column])
        own = _cut(along, sign * middles[0][column]) if sign else None
        if own is None or own <= 0 or len(data.groups) > 1 or name in data.wraps:
            continue
        beyond = along >= own
        if beyond[members].all() and members.sum() >= AGREEMENT * beyond.sum():
            expected |= _next_rung(sign * block[column], own)
            bound, own = _round_bound(analysis, column, sign, own)
            words = f"{name} of {bound} or {'more' if sign > 0 else 'less'}"
            return Group(sign * (np.arange(len(block)) == column), own, words, name, expected)
    traits = [
        f"{'higher' if shift[column] > 0 else 'lower'} {data.names[column]}"
        for column in leading
        if abs(shift[column]) >= abs(shift[leading[0]]) / 2
    ]
    listing = " and ".join(filter(None, [", ".join(traits[:-1]), traits[-1]]))
    words = f"values that set them apart together: typically {listing} than the rest"
    return Group(weights, cut, words, None, expected)


def _round_bound(analysis: Analysis, column: int, sign: float, cut: float) -> tuple[str, float]:
    """A round value in the empty stretch around the cut, as text and as a standardised cut."""
    data, scaler = analysis.data, analysis.require(Scaler)
    transform, values = scaler.transforms[column], data.columns[column]

    @np.errstate(over="ignore")
    def along(values: Floats) -> Floats:
        scaled = transform.forward(values) if transform else values
        places: Floats = (scaled - scaler.centre[0, column]) * (1 / scaler.scale[0, column])
        return sign * places

    places = along(values)
    first = values[np.where(places >= cut, places, np.inf).argmin()]
    last = values[np.where(places < cut, places, -np.inf).argmax()]
    digits = -int(np.floor(np.log10(abs(first - last) * MOST_MOVED)))
    bound = np.array([round((first + last) / 2, digits)])
    return written(data, data.names[column], bound)[0], float(along(bound)[0])


def _next_rung(along: Floats, cut: float) -> bool:
    rungs = np.unique(along[~np.isnan(along)])
    *below, across = np.diff(rungs[: rungs.searchsorted(cut) + 1], prepend=rungs[0])
    return LEAST_RUNGS <= len(below) <= MOST_RUNGS and bool(across <= NEXT_RUNG * max(below))


def _follows_a_category(data: Data, items: Ints, members: Bools) -> bool:
    """Whether the group is just the rows of some levels, as the heavy vehicles are the trucks."""
    for category in data.categories:
        levels = category.codes[items] + 1
        inside, total = np.bincount(levels, members), np.bincount(levels)
        own = (inside >= AGREEMENT * total) & (total >= LEAST_MEMBERS)
        if inside[own].sum() >= AGREEMENT * members.sum():
            return True
    return False
