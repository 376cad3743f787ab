"""The moments of a table without each of several sets of rows, from one pass over it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...stats.order import quantiles
from ...support.arrays import Bools, Floats, Ints, rows_per_chunk, slices
from ...support.workers import threaded

WIDEST_DETERMINANT = 1000  # columns; its cost grows with their cube
PROBE_ROWS = 1000  # enough to find the middle of a column
TASKS = 16  # enough to keep every thread busy


@dataclass(frozen=True)
class Sums:
    """Of offsets from `origin`, which lies amid each column so that nothing large cancels.

    `powers` has the 0th to 4th power of the finite cells. `products` is over the complete rows,
    with a column of ones put first.
    """

    origin: Floats
    rows: int
    powers: Floats
    products: Floats

    @classmethod
    @np.errstate(invalid="ignore", over="ignore")
    def of(cls, columns: Sequence[Floats], origin: Floats, items: Ints) -> "Sums":
        block = np.ones((len(columns) + 1, len(items)))
        offsets = block[1:]
        for line, column, middle in zip(offsets, columns, origin, strict=True):
            np.subtract(column.take(items), middle, out=line)
        count, complete = np.full(len(columns), len(items)), block
        if not (finite := np.isfinite(offsets)).all():
            offsets[~finite] = 0
            count, complete = finite.sum(axis=1), block[:, finite.all(axis=0)]
        squares = np.square(offsets)
        higher = (np.einsum("ij,ij->i", squares, other) for other in (offsets, squares))
        powers = np.array([count, offsets.sum(axis=1), squares.sum(axis=1), *higher])
        wanted = len(columns) <= WIDEST_DETERMINANT
        return cls(
            origin, len(items), powers, complete @ complete.T if wanted else np.zeros((1, 1))
        )

    @np.errstate(invalid="ignore", over="ignore")
    def __add__(self, other: "Sums") -> "Sums":
        powers, products = self.powers + other.powers, self.products + other.products
        return Sums(self.origin, self.rows + other.rows, powers, products)

    @np.errstate(invalid="ignore", divide="ignore", over="ignore")
    def moments(self) -> dict[str, Floats]:
        count = self.powers[0]
        shift, second, third, fourth = self.powers[1:] / count
        spread = np.maximum(second - shift**2, 0)
        return {
            "count": count.astype(np.int64),
            "mean": self.origin + shift,
            "std": np.sqrt(spread * count / (count - 1)),
            "skewness": (third - 3 * shift * second + 2 * shift**3) / spread**1.5,
            "kurtosis": (fourth - 4 * shift * third + 6 * shift**2 * second - 3 * shift**4)
            / spread**2
            - 3,
        }

    @np.errstate(invalid="ignore", over="ignore", divide="ignore")
    def log_generalised_variance(self) -> float:
        """Of the rows with no missing cell; NaN if they are too few."""
        count, totals = self.products[0, 0], self.products[0, 1:]
        if count <= len(self.origin):
            return np.nan
        scatter = self.products[1:, 1:] - np.outer(totals, totals) / count
        sign, value = np.linalg.slogdet(scatter / (count - 1))
        return float(value) if sign > 0 else -np.inf


def sums_without(columns: Sequence[Floats], removals: Mapping[str, Bools]) -> dict[str, Sums]:
    """Rows that the same sets remove are summed together, once."""
    masks, width = list(removals.values()), len(columns)
    spared = ~np.logical_or.reduce(masks)
    classes, rest = [np.flatnonzero(spared)], np.flatnonzero(~spared)
    while len(rest):
        alike = np.logical_and.reduce([mask[rest] == mask[rest[0]] for mask in masks])
        classes.append(rest[alike])
        rest = rest[~alike]
    classes = [items for items in classes if len(items)]
    probe = classes[0][:: 1 + len(classes[0]) // PROBE_ROWS]
    sample = np.reshape([column[probe] for column in columns], (width, len(probe)))
    origin = np.nan_to_num(quantiles(sample.T, 0.5))
    nothing = Sums.of(columns, origin, probe[:0])

    def summed(items: Ints) -> Sums:
        # Each task adds up its own chunks, so that few matrices of products are held at once.
        def task(some: Ints) -> Sums:
            parts = slices(len(some), 1, rows_per_chunk(width))
            return sum((Sums.of(columns, origin, some[part]) for part in parts), nothing)

        shares = np.array_split(items, min(TASKS, 1 + len(items) // rows_per_chunk(width)))
        return sum(threaded(task, shares, len(items) * width), nothing)

    totals = dict.fromkeys(removals, nothing)
    for items in classes:
        sums = summed(items)
        totals |= {name: totals[name] + sums for name in totals if not removals[name][items[0]]}
    return totals
