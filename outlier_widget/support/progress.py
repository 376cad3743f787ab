"""Shows how far long work has come, and lets it be stopped.

An entry point opens a job with `working`. Loops inside it count their steps with `steps` or
`progress_meter`, and each step is a chance to stop. Quick work shows nothing.
"""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from .progress_bar import ProgressBar, Status

Item = TypeVar("Item")

#: True for a bar, False for none, or a function to call with (done, total).
ShowProgress = bool | Callable[[int, int], object]

QUIET_SECONDS = 2.0  # quicker work is over before a bar could be read
REDRAW_SECONDS = 0.25
# A step cannot know how many loops it holds, so each slow one fills this much of what is left.
INNER_SHARE = 0.7

_thread = threading.local()


class Cancelled(KeyboardInterrupt):
    """The work was asked to stop. Like an interrupt, it passes through `except Exception`."""


@dataclass(eq=False)
class _Stage:
    """A loop, or with no `total` a stretch of work. Only a stage with a title is shown."""

    title: str | None
    total: int = 0
    done: int = 0
    within: float = 0.0  # of the step under way
    started: float = field(default_factory=time.monotonic)

    @property
    def is_slow(self) -> bool:
        return time.monotonic() - self.started > REDRAW_SECONDS

    def with_inner(self, share: float) -> float:
        return self.within + (1 - self.within) * INNER_SHARE * share


class RunningJob:
    """Work that someone waits for. Any thread may ask for its `status` or `cancel` it."""

    def __init__(self, parent: "RunningJob | None" = None) -> None:
        self._parent, self._cancelled = parent, False
        self._stages: list[_Stage] = []
        self._decided = threading.Lock()  # taken by the first of `cancel` and `commit`

    def cancel(self) -> bool:
        """False if it is too late."""
        if self._decided.acquire(blocking=False):
            self._cancelled = True
        return self._cancelled

    def commit(self) -> None:
        """The last chance to stop, before a change that must be made whole."""
        if not self._decided.acquire(blocking=False):
            raise Cancelled

    def check(self) -> None:
        if self._cancelled:
            raise Cancelled
        if self._parent:
            self._parent.check()

    @property
    def status(self) -> Status | None:
        """The outermost counted stage with its share, or else the innermost title."""
        stages = self._stages.copy()
        for at, shown in enumerate(stages):
            if shown.title and shown.total:
                share = 0.0
                for stage in reversed(stages[at:]):
                    if stage.total and (stage is shown or stage.is_slow):
                        share = min(1.0, (stage.done + stage.with_inner(share)) / stage.total)
                return Status(shown.title, share)
        return next((Status(stage.title, None) for stage in stages[::-1] if stage.title), None)

    def adopt_thread(self) -> None:
        """Make all that this thread does from now on a part of the job."""
        _thread.job = self

    @contextmanager
    def _stage(self, title: str | None, total: int = 0) -> Iterator[_Stage]:
        self.check()
        self._stages.append(stage := _Stage(title, total))
        try:
            yield stage
        finally:
            self._stages.remove(stage)
            if total and stage.is_slow and (loops := [each for each in self._stages if each.total]):
                loops[-1].within = loops[-1].with_inner(1.0)


def current_job() -> RunningJob | None:
    return getattr(_thread, "job", None)


def checkpoint() -> None:
    """A chance to stop."""
    if job := current_job():
        job.check()


def commit() -> None:
    if job := current_job():
        job.commit()


@contextmanager
def running(job: RunningJob) -> Iterator[RunningJob]:
    """Do the block as `job`. Whoever made the job shows its status, if anyone does."""
    earlier = current_job()
    job.adopt_thread()
    try:
        yield job
    finally:
        _thread.job = earlier


@contextmanager
def working(title: str, *, show: bool = True) -> Iterator[None]:
    """Name a stretch of work, as a block or a decorator. The outermost one draws the bar."""
    outer = current_job()
    with running(outer or RunningJob()) as job, job._stage(title):
        if outer or not show:
            yield
        else:
            with _drawn(job):
                yield


@contextmanager
def _drawn(job: RunningJob) -> Iterator[None]:
    """A thread draws, since a call into polars or LAPACK cannot report."""
    ended = threading.Event()

    def draw() -> None:
        with closing(ProgressBar()) as bar:
            waited = ended.wait(QUIET_SECONDS)
            while not waited:
                bar.draw(job.status)
                waited = ended.wait(REDRAW_SECONDS)

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield
    finally:
        ended.set()
        drawer.join()


@contextmanager
def progress_meter(
    progress: ShowProgress, total: int, title: str = "", unit: str = ""
) -> Iterator[Callable[[int], object]]:
    """A function to call with each number of units done. It raises if the job was cancelled.

    Outside `working` the meter draws as it advances, so a generator may hold it open.
    """
    outer = current_job()
    job, drawn = outer or RunningJob(), time.monotonic() + QUIET_SECONDS
    shown = f"{title} {total:,} {unit}" if unit else title
    with (
        job._stage(shown if progress is True else None, total) as stage,
        closing(ProgressBar()) as bar,
    ):

        def advance(count: int) -> None:
            nonlocal drawn
            stage.done, stage.within = stage.done + count, 0.0
            job.check()
            if callable(progress):
                progress(stage.done, total)
            elif not outer and time.monotonic() > drawn:
                bar.draw(job.status)
                drawn = time.monotonic() + REDRAW_SECONDS

        yield advance


def steps(items: Collection[Item], title: str = "") -> Iterator[Item]:
    """The items, each counted as done when the next is asked for."""
    with progress_meter(bool(title), len(items), title) as advance:
        for item in items:
            yield item
            advance(1)
