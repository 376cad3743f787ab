"""Spreads work over threads, or over the user's executor."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from ..errors import InputError
from .progress import RunningJob, current_job, steps

Task = TypeVar("Task")
Result = TypeVar("Result")

THREADED_CELLS = 1 << 18  # below this, starting threads costs more than it saves
MOST_THREADS = 8  # past this, memory bandwidth is the limit

_limiting_blas = threading.Lock()


def thread_count() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return min(len(usable(0)) if usable else os.cpu_count() or 1, MOST_THREADS)


@contextmanager
def thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Threads that take over from BLAS's own, since both at once are slower than either.

    However the block ends, waiting tasks are dropped and running ones stop at their next step.
    """
    job = RunningJob(current_job())
    with ExitStack() as cleanup:
        # The limit is global, so only the first of overlapping pools sets and lifts it.
        if _limiting_blas.acquire(blocking=False):
            cleanup.callback(_limiting_blas.release)
            cleanup.enter_context(_native_pools().limit(limits=1, user_api="blas"))
        pool = ThreadPoolExecutor(
            thread_count(), initializer=lambda: RunningJob(job).adopt_thread()
        )
        cleanup.callback(pool.shutdown, cancel_futures=True)
        cleanup.callback(job.cancel)
        yield pool


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def threaded(
    work: Callable[[Task], Result], tasks: Iterable[Task], cells: int, title: str = ""
) -> list[Result]:
    """`work` on every task, in threads when `cells` values are enough to pay for them."""
    if cells < THREADED_CELLS:
        return [work(task) for task in tasks]
    tasks = list(tasks)
    if len(tasks) > 1 and thread_count() > 1:
        with thread_pool() as pool:
            try:
                futures = [pool.submit(work, task) for task in tasks]
            except RuntimeError:
                pass  # Python is exiting, and starts no more threads
            else:
                return [future.result() for future in steps(futures, title)]
    return [work(task) for task in steps(tasks, title)]


def run_batches(
    work: Callable[[Task], Result],
    batches: Iterable[Task],
    executor: Any = None,
    window: int = 64,
) -> Generator[tuple[Task, Result]]:
    """Each batch with its result, in order. Closing this cancels the batches not yet begun.

    `window` is how many batches the user's executor may hold at once.
    """
    pending: deque[tuple[Task, Future[Result]]] = deque()
    with ExitStack() as cleanup:
        if executor is None:
            executor, window = cleanup.enter_context(thread_pool()), 2 * thread_count()
        elif hasattr(executor, "get_executor"):  # a Dask client
            executor = executor.get_executor(pure=False)
        elif not hasattr(executor, "submit"):
            raise InputError(f"executor must be a concurrent.futures executor, not {executor!r}.")
        try:
            for batch in batches:
                pending.append((batch, executor.submit(work, batch)))
                while pending and (len(pending) > window or pending[0][1].done()):
                    yield pending[0][0], pending[0][1].result()
                    pending.popleft()
            while pending:
                yield pending[0][0], pending[0][1].result()
                pending.popleft()
        finally:
            for _, future in pending:
                future.cancel()
