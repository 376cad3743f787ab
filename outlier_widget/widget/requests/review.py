"""The requests of `js/src/protocol/review.ts`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...views import items, plots, verdicts
from ...views.common import Payload, item_list
from ..session import Answer, Params, Session

SIMILAR_ITEMS = 20


def _refresh(session: Session, params: Params) -> Payload:
    session.review.refresh()
    return session.review_state(params)


def _select(session: Session, params: Params) -> None:
    session.selected = session.items(params)


def _label(session: Session, params: Params) -> Payload:
    rule = session.review.settle if params["settle"] else session.review.label
    rows = session.screening.rows_of(session.items(params))
    rule(rows, params["verdict"], params["cause"], params["note"], column=params["column"])
    return session.review_state(params)


def _step(session: Session, step: Callable[[], list[int]], params: Params) -> Payload:
    touched = session.screening.items_of(step())
    oddest = touched[session.screening.score[touched].argmax()] if len(touched) else None
    return session.review_state(params) | {"touched": oddest}


def _learn(session: Session, params: Params) -> Payload:
    session.review.learn = params["on"]
    return session.review_state(params)


def _similar(session: Session, params: Params) -> NDArray[np.uint32]:
    (row,) = session.screening.rows_of([params["item"]])
    return item_list(session.screening.items_of(session.review.similar(row, SIMILAR_ITEMS)))


def _export(session: Session, params: Params) -> Payload:
    path, kind = session.screening.dataset.path, params["format"]
    stem = path.stem if path else "outliers"
    if kind == "html":
        return {"name": f"{stem}-report.html", "bytes": session.review.report_html().encode()}
    return {"name": f"{stem}-audit.{kind}", "bytes": session.review.export_bytes(kind)}


ANSWERS: dict[str, Answer] = {
    "order": lambda s, _: plots.order(s.screening),
    "rows": lambda s, p: items.rows(s.review, p["items"], p["names"]),
    "cards": lambda s, p: items.cards(s.review, p["items"]),
    "progress": lambda s, _: verdicts.progress(s.review),
    "preview": lambda s, p: verdicts.preview(s.review, p["how"]),
    "selection": lambda s, _: item_list(s.selected),
    "undo": lambda s, p: _step(s, s.review.undo, p),
    "redo": lambda s, p: _step(s, s.review.redo, p),
    "review": _refresh,
    "similar": _similar,
    "export": _export,
    "select": _select,
    "label": _label,
    "learn": _learn,
}
SLOW = {"export", "preview"}
