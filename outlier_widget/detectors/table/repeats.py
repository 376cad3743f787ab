"""Finds rows that repeat another, in a table where chance would not repeat them."""

from dataclasses import replace
from typing import Self

import numpy as np
import polars as pl

from ...support.arrays import Floats, Ints
from ..analysis import Analysis
from ..columns.content import row_hashes
from ..columns.data import Data
from ..detector import Unfitted
from ..findings import DUPLICATE, Findings, Outcome, Pattern

CHANCE = 0.01  # the most pairs of equal rows to expect, were the columns independent
SAMPLE_ROWS = 1000  # for how often a column's values repeat
MOST_COLUMNS = 32  # a row is as distinctive by these as it needs to be
NEAR_ROWS = 20_000  # about so many are searched for rows that differ in one cell
LEAST_FILLED = 0.5  # of its cells; a row that is mostly gaps has little to be equal in
SCORE = 1.0
REPEATED = Pattern("repeats", "the same value as another row in every screened column")


class Repeats(Unfitted):
    """Ids and free text play no part, since a second entry of one record often gets a new id."""

    name = "repeats"
    precedence = 90

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        columns = _contents(data)
        columns = columns[:: -(-len(columns) // MOST_COLUMNS)]
        sample = data.sample(SAMPLE_ROWS)
        chances = np.array([_chance_of_equal(column[sample]) for column in columns])
        # Dependence makes equal rows likelier, which leaving out the best column allows for.
        if len(data) ** 2 / 2 * np.sort(chances)[1:].prod() > CHANCE:
            return None
        copies = sum(len(group) - 1 for group in _groups(analysis))
        return cls() if not copies or _near_copies(columns, len(data)) < copies else None

    def judge(self, analysis: Analysis) -> Outcome:
        groups = _groups(analysis)
        if not groups:
            return Outcome()
        sizes = np.array([len(group) for group in groups])
        items, copies = np.concatenate(groups), np.repeat(np.arange(len(groups)), sizes)
        firsts = np.cumsum(sizes) - sizes
        score = np.full(len(items), SCORE)
        score[firsts] = 0  # the one to keep

        def describe(lines: Ints) -> pl.DataFrame:
            others = pl.col("others")
            return pl.DataFrame({"others": sizes[copies[lines]] - 1}).select(
                reason=pl.when(others == 1)
                .then(pl.lit("Another row has the same value in every screened column"))
                .otherwise(
                    pl.format("{} other rows have the same value in every screened column", others)
                )
            )

        weak, pattern = np.zeros(len(items), dtype=np.bool_), np.zeros_like(items)
        found = Findings(DUPLICATE, items, score, weak, describe, pattern, [REPEATED])
        return Outcome([replace(found, telling=True, copies=copies)], 0.0)


def _contents(data: Data) -> list[np.ndarray]:
    times = [] if data.time is None else [data.time.to_physical().to_numpy()]
    return [*data.contents, *times]


def _groups(analysis: Analysis) -> list[Ints]:
    """The sets of equal items, in an order that depends on their content alone."""

    def find() -> list[Ints]:
        order, keys = analysis.data.by_content
        same = np.flatnonzero(keys[1:] == keys[:-1])
        if not len(same):
            return []
        items, columns = order[np.union1d(same, same + 1)], _contents(analysis.data)
        cells = pl.DataFrame({str(at): column[items] for at, column in enumerate(columns)})
        filled = np.mean([~np.isnan(column[items]) for column in columns], axis=0) > LEAST_FILLED
        rows = cells.with_columns(item=items).filter(filled)
        groups = rows.group_by(cells.columns, maintain_order=True).agg(pl.col("item").sort())[
            "item"
        ]
        return [np.array(group) for group in groups.filter(groups.list.len() > 1).to_list()]

    return analysis.kept((Repeats, "groups"), find)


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
