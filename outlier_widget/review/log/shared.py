"""Lets several threads use one journal, and tells observers what changed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ...support.arrays import Ints
from ..verdict import NO_ITEMS
from .journal import Journal

Observer = Callable[[Ints], object]


class SharedJournal:
    """Hold `lock` to use `journal`. `version` counts the changes."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.lock, self.version = journal, threading.RLock(), 0
        self.observers: list[Observer] = []

    @contextmanager
    def changing(self) -> Iterator[list[Ints]]:
        """Hold the lock with the file read, then tell the observers of the items collected."""
        touched: list[Ints] = []
        try:
            with self.lock:
                try:
                    touched.append(self.journal.catch_up())
                    yield touched
                finally:
                    self.version += any(map(len, touched))
        finally:
            if any(map(len, touched)):
                self.notify(np.concatenate(touched))

    def notify(self, items: Ints = NO_ITEMS) -> None:
        for observer in list(self.observers):
            observer(items)

    def observe(self, observer: Observer) -> Callable[[], None]:
        observers = self.observers  # and not `self`, which the caller would then keep in memory
        observers.append(observer)

        def stop() -> None:
            observers[:] = [other for other in observers if other is not observer]

        return stop
