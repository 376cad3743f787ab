"""Finds rows that repeat another, in a table where chance would not repeat them."""

import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from ...support.arrays import Floats, Ints, Selection
from ..analysis import Analysis
from ..columns.content import row_hashes
from ..columns.data import Data
from ..detector import Detector
from ..findings import DUPLICATE, Findings, Outcome, Pattern
from ..stored import Stored

CHANCE = 0.01  # the most pairs of equal rows to expect, were the columns independent
SAMPLE_ROWS = 1000  # for how often a column's values repeat
MOST_COLUMNS = 32  # a row is as distinctive by these as it needs to be
NEAR_ROWS = 20_000  # about so many are searched for rows that differ in one cell
LEAST_FILLED = 0.5  # of its cells; a row that is mostly gaps has little to be equal in
SCORE = 1.0
REPEATED = Pattern("repeats", "the same value as another row in every screened column")


class RepeatedRows(NamedTuple):
    """The sorted `fingerprints` that occur more than once in a table, and how often."""

    fingerprints: Ints
    counts: Ints

    @classmethod
    def among(cls, fingerprints: Ints) -> Self:
        """Sorts them in place, since they may be a stream's."""
        fingerprints.sort()
        again = fingerprints[1:][fingerprints[1:] == fingerprints[:-1]]
        found, counts = np.unique(again, return_counts=True)
        return cls(found, counts + 1)


@dataclass(frozen=True, eq=False)
class Repeats(Stored, Detector):
    """Ids and free text play no part, since a second entry of one record often gets a new id.

    `chance` is that of two rows being equal.
    """

    name = "repeats"
    precedence = 90

    chance: float = 0.0

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        columns = _contents(data)
        columns = columns[:: -(-len(columns) // MOST_COLUMNS)]
        sample = data.sample(SAMPLE_ROWS)
        chances = np.array([_chance_of_equal(column[sample]) for column in columns])
        # Dependence makes equal rows likelier, which leaving out the best column allows for.
        rule = cls(float(np.sort(chances)[1:].prod()))
        if not rule.suits(len(data)):
            return None
        items, sets, _ = _repeated(analysis)
        copies = len(items) - len(np.unique(sets))
        return rule if not copies or _near_copies(columns, len(data)) < copies else None

    def suits(self, rows: int) -> bool:
        return rows**2 / 2 * self.chance <= CHANCE

    def judge(self, analysis: Analysis) -> Outcome:
        items, sets, sizes = _repeated(analysis)
        score = np.full(len(items), SCORE)
        score[np.unique(sets, return_index=True)[1]] = 0  # the one to keep

        def describe(lines: Ints) -> pl.DataFrame:
            others = pl.col("others")
            pair = pl.when(others == 1).then(pl.lit("Another row has"))
            who = pair.otherwise(pl.format("{} other rows have", others))
            frame = pl.DataFrame({"others": sizes[lines] - 1})
            return frame.select(reason=who + " the same value in every screened column")

        weak, pattern = np.zeros(len(items), dtype=np.bool_), np.zeros_like(items)
        found = Findings(DUPLICATE, items, score, weak, describe, pattern, [REPEATED])
        return Outcome([replace(found, telling=True, copies=sets)], 0.0)


def fingerprints(data: Data, items: Selection) -> Ints:
    """Equal for equal rows, in whichever batch they come."""
    columns = [column[items] for column in _contents(data)]
    for place, category in enumerate(data.categories, len(data.names) + len(data.dates)):
        levels = [zlib.crc32(level.encode(errors="replace")) for level in category.levels]
        columns[place] = np.array([*levels, -1])[columns[place]]
    return row_hashes(columns, len(columns[0]))


def _contents(data: Data) -> list[np.ndarray]:
    times = [] if data.time is None else [data.time.to_physical().to_numpy()]
    return [*data.contents, *times]


def _repeated(analysis: Analysis) -> tuple[Ints, Ints, Ints]:
    """The items that have a copy, in order, with the number and the size of each one's set.

    A stream leaves the `RepeatedRows` of its whole table in the analysis of each batch.
    """

    def find() -> tuple[Ints, Ints, Ints]:
        data, known = analysis.data, analysis.kept(RepeatedRows, lambda: None)
        items = np.arange(len(data)) if known else _alike(data)
        if not len(items):
            return items, items, items
        own = fingerprints(data, items)
        known = known or RepeatedRows.among(own.copy())
        again = np.isin(own, known.fingerprints)
        items, sets = items[again], known.fingerprints.searchsorted(own[again])
        filled = np.mean([~np.isnan(line[items]) for line in _contents(data)], axis=0)
        items, sets = items[filled > LEAST_FILLED], sets[filled > LEAST_FILLED]
        return items, sets, known.counts[sets]

    return analysis.kept((Repeats, "items"), find)


def _alike(data: Data) -> Ints:
    """The few items that may have a copy."""
    order, keys = data.by_content
    same = np.flatnonzero(keys[1:] == keys[:-1])
    return np.union1d(order[same], order[same + 1])


def _chance_of_equal(values: Floats) -> float:
    """That two rows share a value; never nil, since the sample is small."""
    counts = np.unique(values, return_counts=True)[1]
    return float((counts @ (counts - 1) + 1) / (len(values) * (len(values) - 1) + 1))


def _near_copies(columns: list[np.ndarray], count: int) -> float:
    """How many rows differ from another in just one cell.

    Chance makes more of those than of exact copies, and a second entry of a record makes none.
    """
    mixed = [
        row_hashes([column, np.broadcast_to(at + 0.5, count), column], count)
        for at, column in enumerate(columns)
    ]
    whole, step = np.sum(mixed, axis=0), np.uint64(-(-count // NEAR_ROWS))
    near = 0
    for part in mixed:
        rest = whole - part
        chosen = np.flatnonzero(rest <= np.uint64(2**64 - 1) // step)
        near += pl.Series(whole[chosen]).n_unique() - pl.Series(rest[chosen]).n_unique()
    return float(near * int(step))
