"""The order of review, worked out on the spot or in the background."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .digests import Items
from .learner import Learner
from .standing import NO_ITEMS, Standing, States, is_reviewed

if TYPE_CHECKING:
    from ..screening import Screening


class _Question(NamedTuple):
    """Both parts are immutable and compare by identity."""

    screening: "Screening"
    standing: Standing


class Queue:
    """The learner's order, followed by the screening's for all that the learner left out."""

    def __init__(self, on_new_order: Callable[[], None]) -> None:
        self._on_new_order = on_new_order
        self._learner: Learner | None = None
        self._learning = threading.Lock()
        self._answer: tuple[_Question, Items] | None = None
        self._asking = threading.Lock()
        self._wanted: _Question | None = None
        self._working = False

    def exact(self, screening: "Screening", standing: Standing, k: int, *, learn: bool) -> Items:
        taught = learn and len(standing.whole) > 0
        learned = self._learned(_Question(screening, standing)) if taught else NO_ITEMS
        return _first_open([learned, screening.order], standing.states, k)

    def latest(self, screening: "Screening", standing: Standing, k: int, *, learn: bool) -> Items:
        """Never waits: uses the last finished order, and starts on a new one if that is old."""
        learned = NO_ITEMS
        if learn and k > 0 and len(standing.whole) > 0:
            question, answer = _Question(screening, standing), self._answer
            if answer is None or answer[0] != question:
                self._ask(question)
            if answer is not None and answer[0].screening.shares_fit(screening):
                learned = answer[1]
        return _first_open([learned, screening.order], standing.states, k)

    def release(self) -> None:
        with self._asking:
            self._wanted = self._answer = self._learner = None

    def _learned(self, question: _Question) -> Items:
        with self._learning:
            answer, learner = self._answer, self._learner
            if answer is None or answer[0] != question:
                screening, standing = question
                if learner is None or not learner.serves(screening):
                    learner = self._learner = Learner(screening)
                answer = self._answer = (question, learner.order(screening, standing))
            return answer[1]

    def _ask(self, question: _Question) -> None:
        with self._asking:
            self._wanted = question  # only the newest question is worth an answer
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="outlier-widget queue").start()

    def _next_question(self) -> _Question | None:
        with self._asking:
            question, self._wanted = self._wanted, None
            self._working = question is not None
            return question

    def _work(self) -> None:
        try:
            while (question := self._next_question()) is not None:
                self._learned(question)
                self._on_new_order()
        except BaseException:
            self._working = False
            raise


def _first_open(orders: list[Items], states: States, k: int) -> Items:
    """The first `k` distinct unreviewed items, reading no further than it must."""
    found = NO_ITEMS
    for order in orders:
        start, step = 0, max(k, 256)
        while len(found) < k and start < len(order):
            block = order[start : start + step]
            block = block[~is_reviewed(states[block])]
            found = np.concatenate([found, block])
            found = found[np.sort(np.unique(found, return_index=True)[1])]
            start, step = start + step, step * 4
    return found[: max(k, 0)]
