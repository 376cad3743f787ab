"""Answers slow requests on threads, so that the kernel can hear a Cancel meanwhile.

A thread sends nothing itself, since some hosts carry messages only from the kernel's own. Its
messages wait until a page polls for them.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..support.progress import RunningJob, running
from ..support.progress_bar import Status

#: Sends one message, with its buffers, to every page.
Send = Callable[[dict[str, Any], list[memoryview]], object]
#: Answers a request through its argument, and gives the parts of the session that it changed.
Work = Callable[[Send], set[str]]

PATIENCE_SECONDS = 0.4  # most requests end within this, and a Cancel waits no longer


@dataclass(eq=False)
class Task:
    request: str
    slow: bool
    job: RunningJob = field(default_factory=RunningJob)
    messages: list[tuple[dict[str, Any], list[memoryview]]] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)
    settled: threading.Event = field(default_factory=threading.Event)


class Backlog:
    """A slow request and those that came after it. They run in order, one at a time."""

    def __init__(self) -> None:
        self._tasks: deque[Task] = deque()

    def __len__(self) -> int:
        return len(self._tasks)

    @property
    def status(self) -> Status:
        return self._tasks[0].job.status or Status("Working", None)

    def add(self, request: str, work: Work, *, slow: bool) -> None:
        task, earlier = Task(request, slow), [each.settled for each in self._tasks]
        messages = task.messages

        def run() -> None:
            try:
                for settled in earlier:
                    settled.wait()
                with running(task.job):
                    task.changed = work(lambda *message: messages.append(message))
            finally:
                task.settled.set()

        self._tasks.append(task)
        # A verdict must be saved even if Python is about to exit.
        threading.Thread(target=run, daemon=slow).start()

    def cancel(self, answer: dict[str, Any]) -> None:
        """Give up the slow requests at once. Their threads end at their next step."""
        for task in self._tasks:
            if task.slow and not task.settled.is_set() and task.job.cancel():
                task.messages = [({"id": task.request} | answer, [])]
                task.settled.set()

    def wait(self) -> None:
        if self._tasks:
            self._tasks[0].settled.wait(PATIENCE_SECONDS)

    def finished(self) -> Iterator[Task]:
        while self._tasks and self._tasks[0].settled.is_set():
            yield self._tasks.popleft()
