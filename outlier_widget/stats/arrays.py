"""Input checks and copies."""

from collections.abc import Callable
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats, slices
from ..support.workers import threaded


class NotApplicable(ValueError):
    """A method cannot run on this data. The message says why in a plain sentence."""


def as_table(X: ArrayLike) -> Floats:
    """`X` as rows by columns, without a copy where possible. A vector is one column."""
    table = np.asarray(X, dtype=np.float64)
    if table.ndim not in (1, 2):
        raise ValueError(f"Expected rows by columns, but the array has shape {table.shape}.")
    return table[:, None] if table.ndim == 1 else table


def check_number(name: str, value: object, low: float = -np.inf, high: float = np.inf) -> float:
    """`value` as a float, if it is a number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        span = f" from {low:g} to {high:g}" if high < np.inf else f" of at least {low:g}"
        raise ValueError(f"{name} must be a number{span if low > -np.inf else ''}, not {value!r}.")
    return float(value)


def transform_in_place(columns: Floats, transform: Callable[[Floats], Floats], k: int) -> Floats:
    """Overwrite (p, n) `columns` with their k ≤ p transformed ones, sparing a second table."""
    for part in slices(columns.shape[1], len(columns)):
        columns[:k, part] = transform(columns[:, part])
    return columns[:k]


def copy_columns(table: Floats) -> Floats:
    """A (p, n) copy in which each of the table's columns is contiguous."""
    n, p = table.shape
    columns = np.empty((p, n))
    if table.flags.f_contiguous:
        threaded(lambda part: np.copyto(columns[part], table.T[part]), slices(p, n), table.size)
    else:
        threaded(lambda part: np.copyto(columns[:, part], table[part].T), slices(n, p), table.size)
    return columns
