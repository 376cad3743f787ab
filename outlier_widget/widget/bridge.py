"""Carries requests and notices between a session and its pages; see `js/src/comm.ts`."""

import json
import logging
import threading
from contextlib import nullcontext
from functools import partial
from typing import Any

import polars as pl

from ..errors import OutlierWidgetError
from ..support.arrays import Ints
from ..views.wire import encode, in_pieces
from .backlog import Backlog, Send
from .colleagues import watch
from .lifetime import weakly
from .requests import ANSWERS, SLOW_REQUESTS
from .session import Session

CANCELLED = {"error": "Cancelled. Nothing has changed.", "cancelled": True}


class Bridge:
    def __init__(self, session: Session, send: Send) -> None:
        self._session, self._send = session, send
        self._answering = threading.local()
        self._backlog = Backlog()
        #: Of each request whose items are too many for one message.
        self._pieces: dict[str, dict[int, bytes]] = {}
        # Weakly, since a cycle would keep a dropped widget's data in memory.
        self._stops = session.review.observe(weakly(self._review_changed)), watch(session.review)

    def close(self) -> None:
        self._backlog.cancel(CANCELLED)
        for stop in self._stops:
            stop()

    def notify(self, notice: str) -> None:
        """Tell every page of a change that none of them asked for."""
        self._send({"notice": notice}, [])

    def receive(self, content: Any, buffers: list[memoryview]) -> set[str]:
        """Take a request, and return which of "screening" and "selection" have changed.

        While work goes on the page is told its status, and then sends a "poll" to hear more.
        """
        if "several" in content:
            return {part for each in content["several"] for part in self.receive(each, [])}
        request, kind, backlog = content["id"], content["kind"], self._backlog
        if "piece" in content:
            place, count = content["piece"]
            pieces = self._pieces.setdefault(request, {})
            pieces[place] = bytes(buffers[0])
            if len(pieces) < count:
                return set()
            buffers = [
                memoryview(b"".join(part for _, part in sorted(self._pieces.pop(request).items())))
            ]
        idle, slow = not backlog, kind in SLOW_REQUESTS
        if kind == "cancel":
            backlog.cancel(CANCELLED)
        elif kind != "poll":
            if idle and not slow:
                return self._answer(content, buffers, self._send)
            backlog.add(request, partial(self._answer, content, buffers), slow=slow)
        try:
            if idle or kind == "poll":
                backlog.wait()
        except KeyboardInterrupt as interrupt:
            backlog.cancel({"error": _in_words(interrupt)})
        changed = set()
        for task in backlog.finished():
            changed |= task.changed
            for message in task.messages:
                self._send(*message)
        if backlog:
            self._send({"work": backlog.status._asdict(), "for": request}, [])
        elif kind == "poll":
            self._send({"work": None, "for": request}, [])
        return changed

    def _answer(self, content: Any, buffers: list[memoryview], send: Send) -> set[str]:
        session, request, kind = self._session, content["id"], content["kind"]
        params = content["params"] | ({"bits": buffers[0]} if buffers else {})
        screening, selected = session.screening, session.selected
        self._answering.tell = lambda notice: send({"notice": notice, "from": request}, [])
        try:
            # Slow work may be given up while it still runs, and must not hold up what follows.
            with nullcontext() if kind in SLOW_REQUESTS else session.lock:
                reply = ANSWERS[kind](session, params)
            _reply(send, request, *encode(reply))
        except (Exception, KeyboardInterrupt, pl.exceptions.PanicException) as error:
            send({"id": request, "error": _in_words(error)}, [])
        changed = {"screening"} if session.screening is not screening else set()
        changed |= {"selection"} if session.selected is not selected else set()
        for notice in sorted(changed):
            self._answering.tell(notice)
        del self._answering.tell
        return changed

    def _review_changed(self, _: Ints) -> None:
        getattr(self._answering, "tell", self.notify)("review")


def _reply(send: Send, request: str, reply: Any, buffers: list[memoryview]) -> None:
    # The JSON counts too: a page of long texts can pass a host's limit with no array in it.
    parts = [memoryview(json.dumps(reply).encode()), *buffers]
    pieces = in_pieces(parts)
    if len(pieces) == 1:
        send({"id": request, "reply": reply}, buffers)
        return
    whole = {"id": request, "sizes": [len(part) for part in parts]}
    for place, piece in enumerate(pieces):
        send(whole | {"piece": [place, len(pieces)]}, piece)


def _in_words(error: BaseException) -> str:
    if isinstance(error, OutlierWidgetError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "The kernel was interrupted."
    logging.getLogger(__name__).error("A request from the widget failed", exc_info=error)
    return f"The kernel met an error. {type(error).__name__}: {error}"
