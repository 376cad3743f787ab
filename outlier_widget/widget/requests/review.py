"""The requests of `js/src/protocol/review.ts`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...support.arrays import Ints
from ...views import cards, verdicts
from ...views.common import Payload, item_list
from .. import downloads
from ..session import Answer, Params, Session

SIMILAR_ITEMS = 20


def _with_state(act: Callable[[Session, Params], object]) -> Answer:
    """An answer that does something, and gives the review as it then stands."""

    def answer(session: Session, params: Params) -> Payload:
        act(session, params)
        return session.review_state(params)

    return answer


def _rows(session: Session, params: Params) -> Ints:
    return session.screening.rows_of(session.items(params))


def _pattern(session: Session, items: Ints) -> int:
    """Found from its items, since new settings may have given it another number."""
    patterns = session.screening.pattern_of[items]
    if patterns.min() < 0 or patterns.min() != patterns.max():
        raise InputError("The settings changed meanwhile. Look again before you repeat this.")
    return int(patterns[0])


def _label(session: Session, params: Params) -> None:
    review, items, column = session.review, session.items(params), params["column"]
    said = params["verdict"], params["cause"], params["note"]
    disputed = np.intersect1d(items, review.progress().disputes) if params["settle"] else items[:0]
    if len(disputed):
        review.settle(session.screening.rows_of(disputed), *said, column=column)
    elif params["scope"] == "pattern":
        review.label_pattern(_pattern(session, items), *said, skip_ruled=params["onlyOpen"])
    else:
        rows = session.screening.rows_of(items)
        review.label(rows, *said, column=column, skip_ruled=params["onlyOpen"])


def _correct(session: Session, params: Params) -> None:
    said = {name: params[name] for name in ("column", "cause", "note")}
    said |= {} if params["value"] is None else {"value": params["value"] or None}
    if params["scope"] == "pattern" and not params["settle"]:
        session.review.correct_pattern(_pattern(session, session.items(params)), **said)
    else:
        session.review.correct(_rows(session, params), **said, settle=params["settle"])


def _step(session: Session, step: Callable[[], list[int]], params: Params) -> Payload:
    """Also says where the step was: on one item, or on a pattern, which most of its items share."""
    screening = session.screening
    items = screening.items_of(step())
    if not len(items):
        return session.review_state(params) | {"touched": None}
    patterns = screening.pattern_of[items]
    among = items[patterns == np.bincount(patterns + 1).argmax() - 1]
    touched = {"item": among[screening.score[among].argmax()], "alone": len(items) == 1}
    return session.review_state(params) | {"touched": touched}


def _similar(session: Session, params: Params) -> NDArray[np.uint32]:
    (row,) = session.screening.rows_of([params["item"]])
    return item_list(session.screening.items_of(session.review.similar(row, SIMILAR_ITEMS)))


ANSWERS: dict[str, Answer] = {
    "cards": lambda s, p: cards.cards(s.screening, p["items"]),
    "rulings": lambda s, p: list(map(s.review.verdicts_of, p["items"])),
    "progress": lambda s, _: verdicts.progress(s.review),
    "preview": lambda s, p: verdicts.preview(s.review, p["how"]),
    "export": lambda s, p: downloads.export(s.review, p["format"]),
    "cleaned": lambda s, p: downloads.cleaned(s.review, p["how"]),
    "undo": lambda s, p: _step(s, s.review.undo, p),
    "redo": lambda s, p: _step(s, s.review.redo, p),
    "keepDraft": lambda s, p: s.drafts.keep(s.items(p), p["draft"]),
    "drafts": lambda s, _: s.drafts.waiting(),
    "similar": _similar,
    "review": _with_state(lambda s, _: s.review.refresh()),
    "label": _with_state(_label),
    "correct": _with_state(_correct),
    "annotate": _with_state(lambda s, p: s.review.annotate(_rows(s, p), p["cause"], p["note"])),
    "withdraw": _with_state(lambda s, p: s.review.withdraw(_rows(s, p), column=p["column"])),
    "confirmStale": _with_state(lambda s, _: s.review.confirm_stale()),
    "learn": _with_state(lambda s, p: setattr(s.review, "learn", p["on"])),
    "secondOpinion": _with_state(lambda s, p: setattr(s.review, "second_opinion", p["on"])),
}
SLOW = {"export", "cleaned", "preview"}
