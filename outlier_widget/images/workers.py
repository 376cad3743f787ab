"""Hands batches to an executor, a bounded number at a time, and shows progress."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from ..errors import InputError
from ..stats.arrays import thread_count, thread_pool

Batch = TypeVar("Batch")
Result = TypeVar("Result")
Progress = bool | Callable[[int, int], object]

_QUIET_SECONDS = 2


def run_batches(
    work: Callable[[Batch], Result],
    batches: Iterable[Batch],
    executor: Any = None,
    window: int = 64,
) -> Generator[tuple[Batch, Result]]:
    """Each batch with its result, in order. Closing this cancels the batches not yet begun.

    `window` is how many batches the user's executor may hold at once.
    """
    pending: deque[tuple[Batch, Future[Result]]] = deque()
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


@contextmanager
def progress_meter(progress: Progress, total: int, title: str) -> Iterator[Callable[[int], object]]:
    """A function to call with each number of images done. A bar appears once a run proves slow."""
    if callable(progress):
        done = 0

        def report(count: int) -> None:
            nonlocal done
            done += count
            progress(done, total)

        yield report
        return
    from tqdm import tqdm

    with tqdm(
        total=total,
        desc=title,
        unit=" images",
        delay=_QUIET_SECONDS,
        leave=False,
        disable=not progress,
    ) as bar:
        yield bar.update
