"""Array types, input checks and the threads that the methods share."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from numbers import Real
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

Task = TypeVar("Task")
Result = TypeVar("Result")

CACHE_CELLS = 1 << 16  # a slice of this many values stays in a core's cache
THREADED_CELLS = 1 << 18  # below this, starting threads costs more than it saves
MOST_THREADS = 8

_limiting_blas = threading.Lock()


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


def thread_count() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(len(usable(0)) if usable else os.cpu_count() or 1, MOST_THREADS)


@contextmanager
def thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Threads that take over from BLAS's own, since both at once are slower than either."""
    with ExitStack() as cleanup:
        # The limit is global, so only the first of overlapping pools sets and lifts it.
        if _limiting_blas.acquire(blocking=False):
            cleanup.callback(_limiting_blas.release)
            cleanup.enter_context(_native_pools().limit(limits=1, user_api="blas"))
        yield cleanup.enter_context(ThreadPoolExecutor(thread_count()))


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def threaded(work: Callable[[Task], Result], tasks: Iterable[Task], cells: int) -> list[Result]:
    """`work` on every task, in threads when `cells` values are enough to pay for them."""
    if cells < THREADED_CELLS or thread_count() == 1:
        return [work(task) for task in tasks]
    with thread_pool() as pool:
        return list(pool.map(work, tasks))


def slices(count: int, width: int, cells: int = CACHE_CELLS) -> list[slice]:
    """Cut `count` lines of `width` values into slices of about `cells` values."""
    step = max(1, cells // max(1, width))
    return [slice(start, start + step) for start in range(0, count, step)]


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
