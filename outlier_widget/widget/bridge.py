"""Carries requests and notices between a session and its pages; see `js/src/comm.ts`."""

import json
import logging
import threading
from collections.abc import Callable
from typing import Any

import polars as pl

from ..errors import OutlierWidgetError
from ..support.arrays import Ints
from ..views.wire import encode, in_pieces
from .colleagues import watch
from .lifetime import weakly
from .requests import ANSWERS, SLOW_REQUESTS
from .session import Session

#: Sends one message, with its buffers, to every page. It is called from any thread.
Send = Callable[[dict[str, Any], list[memoryview]], object]


class Bridge:
    def __init__(self, session: Session, send: Send) -> None:
        self._session, self._send = session, send
        self._answering = threading.local()
        # Weakly, since a cycle would keep a dropped widget's data in memory.
        self._stops = session.review.observe(weakly(self._review_changed)), watch(session.review)

    def close(self) -> None:
        for stop in self._stops:
            stop()

    def notify(self, notice: str, request: str | None = None) -> None:
        """Tell every page of a change, but for the one whose `request` made it."""
        self._send({"notice": notice} | ({"from": request} if request else {}), [])

    def receive(self, content: Any, buffers: list[memoryview]) -> set[str]:
        """Answer a request, and return which of "screening" and "selection" it changed."""
        session, request, kind = self._session, content["id"], content["kind"]
        params = content["params"] | ({"bits": buffers[0]} if buffers else {})
        screening, selected = session.screening, session.selected
        if kind in SLOW_REQUESTS:
            self.notify("working")
        self._answering.request = request
        try:
            with session.lock:
                reply = ANSWERS[kind](session, params)
            self._reply(request, *encode(reply))
        except (Exception, KeyboardInterrupt, pl.exceptions.PanicException) as error:
            self._send({"id": request, "error": _in_words(error)}, [])
        finally:
            self._answering.request = None
        changed = {"screening"} if session.screening is not screening else set()
        changed |= {"selection"} if session.selected is not selected else set()
        for notice in sorted(changed):
            self.notify(notice, request)
        return changed

    def _reply(self, request: str, reply: Any, buffers: list[memoryview]) -> None:
        # The JSON counts too: a page of long texts can pass a host's limit with no array in it.
        parts = [memoryview(json.dumps(reply).encode()), *buffers]
        pieces = in_pieces(parts)
        if len(pieces) == 1:
            self._send({"id": request, "reply": reply}, buffers)
            return
        whole = {"id": request, "sizes": [len(part) for part in parts]}
        for place, piece in enumerate(pieces):
            self._send(whole | {"piece": [place, len(pieces)]}, piece)

    def _review_changed(self, _: Ints) -> None:
        self.notify("review", getattr(self._answering, "request", None))


def _in_words(error: BaseException) -> str:
    if isinstance(error, OutlierWidgetError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "The kernel was interrupted."
    logging.getLogger(__name__).error("A request from the widget failed", exc_info=error)
    return f"The kernel met an error. {type(error).__name__}: {error}"
