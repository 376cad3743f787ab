"""The order of review, worked out on the spot or in the background."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from ...screening import Screening
from ...support.arrays import Ints
from ..log import Snapshot
from ..verdict import NO_ITEMS, is_reviewed
from .learner import Learner

FIRST_BLOCK = 256  # items; enough for most queues in one go


class _Question(NamedTuple):
    """Both parts are immutable and compare by identity."""

    screening: Screening
    snapshot: Snapshot


class Queue:
    """The learner's order, followed by the screening's for all that the learner left out."""

    def __init__(self, reviewer: str, on_new_order: Callable[[], None], *, learn: bool) -> None:
        self.learn, self.flagged_first, self.second_opinion = learn, False, False
        self._reviewer, self._on_new_order = reviewer, on_new_order
        self._learner: Learner | None = None
        self._learning = threading.Lock()
        self._answer: tuple[_Question, Ints] | None = None
        # One lasting thread: each new one would get its own heap, and in a kernel its own socket.
        self._worker = ThreadPoolExecutor(1, "outlier-widget queue")
        self._wanted: deque[_Question] = deque(maxlen=1)  # only the newest is worth an answer

    def exact(self, screening: Screening, snapshot: Snapshot, k: int) -> Ints:
        taught = self._is_taught(snapshot)
        learned = self._learned(_Question(screening, snapshot)) if taught else NO_ITEMS
        return self._next_items(screening, snapshot, learned, k)

    def latest(self, screening: Screening, snapshot: Snapshot, k: int) -> Ints:
        """Never waits: uses the last finished order, and starts on a new one if that is old."""
        learned = NO_ITEMS
        if k > 0 and self._is_taught(snapshot):
            question, answer = _Question(screening, snapshot), self._answer
            if answer is None or answer[0] != question:
                self._wanted.append(question)
                self._worker.submit(self._work)
            if answer is not None and answer[0].screening.shares_fit(screening):
                learned = answer[1]
        return self._next_items(screening, snapshot, learned, k)

    def release(self) -> None:
        self._wanted.clear()
        self._answer = self._learner = None

    def _learned(self, question: _Question) -> Ints:
        with self._learning:
            answer, learner = self._answer, self._learner
            if answer is None or answer[0] != question:
                screening, snapshot = question
                if learner is None or not learner.serves(screening):
                    learner = self._learner = Learner(screening)
                answer = self._answer = (question, learner.order(screening, snapshot))
            return answer[1]

    def _work(self) -> None:
        try:
            question = self._wanted.pop()
        except IndexError:
            return
        try:
            self._learned(question)
            self._on_new_order()
        except Exception:
            # As the interpreter exits, no more threads can start.
            if threading.main_thread().is_alive():
                logging.getLogger(__name__).exception("The queue could not learn from the verdicts")

    def _is_taught(self, snapshot: Snapshot) -> bool:
        return self.learn and not self.second_opinion and len(snapshot.deciding) > 0

    def _next_items(self, screening: Screening, snapshot: Snapshot, learned: Ints, k: int) -> Ints:
        """The first `k` open items. One member stands for a pattern, and its others come last."""
        orders = self._orders(screening, snapshot, learned)
        found = members = NO_ITEMS
        for block in _blocks(orders, k):
            if not self.second_opinion:
                block = block[~is_reviewed(snapshot.states[block])]
            if not len(block):
                continue
            met = screening.pattern_of[found]
            new = block[~np.isin(screening.pattern_of[block], met[met >= 0])]
            found = np.concatenate([found, new])
            if len(found := found[_firsts(screening.decisions_of(found))]) >= k:
                return found[: max(k, 0)]
            if len(members) < 2 * k:  # a member may be here twice, from two of the orders
                members = np.concatenate([members, block[~np.isin(block, found)]])
        found = np.concatenate([found, members])
        return found[_firsts(found)][: max(k, 0)]

    def _orders(self, screening: Screening, snapshot: Snapshot, learned: Ints) -> list[Ints]:
        order = screening.order
        if self.second_opinion:
            waiting = is_reviewed(snapshot.states) & ~snapshot.reviewed_by(self._reviewer)
            return [order[waiting[order]]]
        flagged, rest = np.split(order, [np.count_nonzero(screening.flagged)])
        # A pattern that has been looked into waits for the others, unless the learner lifts it.
        visited = screening.pattern_of[snapshot.deciding.items]
        if len(visited := visited[visited >= 0]):
            waits = np.isin(screening.pattern_of[flagged], visited)
            flagged = np.concatenate([flagged[~waits], flagged[waits]])
        if self.flagged_first:
            return [learned[screening.flagged[learned]], flagged, learned, rest]
        return [learned, flagged, rest]


def _blocks(orders: list[Ints], k: int) -> Iterator[Ints]:
    """Growing pieces, so that a short queue reads little of a long order."""
    for order in orders:
        start, step = 0, max(k, FIRST_BLOCK)
        while start < len(order):
            yield order[start : start + step]
            start, step = start + step, step * 4


def _firsts(keys: Ints) -> Ints:
    """Where each key first occurs, in order."""
    return pl.Series(keys).arg_unique().to_numpy()
