"""Shows how far long work has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: True for a bar, False for none, or a function to call with (done, total).
ShowProgress = bool | Callable[[int, int], object]

QUIET_SECONDS = 2  # quicker work is over before a bar could be read


@contextmanager
def progress_meter(
    progress: ShowProgress, total: int, title: str, unit: str
) -> Iterator[Callable[[int], object]]:
    """A function to call with each number of units done. A bar appears once a run proves slow."""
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
        unit=f" {unit}",
        unit_scale=total >= 100_000,
        delay=QUIET_SECONDS,
        leave=False,
        disable=not progress,
    ) as bar:
        yield bar.update
