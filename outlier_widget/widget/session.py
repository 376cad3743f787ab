"""Answers the browser's requests. It knows nothing of comms, so it runs without a notebook."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..report import Review
from ..screening import Comparison, Screening
from ..support.arrays import Ints
from ..views import items, methods, overview, plots, verdicts
from ..views.common import Payload, item_list
from .changes import settings_from

Params = Mapping[str, Any]

SIMILAR_ITEMS = 20
#: Requests that may take long enough to be mistaken for a dead kernel.
SLOW_REQUESTS = frozenset({"configure", "comparison", "export", "axis", "biplot", "preview"})


class Session:
    """A review, a selection, and the version numbers by which a page tells old from new."""

    def __init__(self, review: Review) -> None:
        self.review = review
        #: The selected items, ascending.
        self.selected: Ints = np.empty(0, dtype=np.int64)
        self.lock = threading.RLock()
        self._version = self._fit = self._layout = 0
        self._compared: Comparison | None = None
        self._states_version = 0
        self._states: NDArray[np.uint8] | None = None

    @property
    def screening(self) -> Screening:
        return self.review.screening

    def answer(self, kind: str, params: Params) -> Any:
        with self.lock:
            return ANSWERS[kind](self, params)

    def adopt(self, screening: Screening) -> None:
        with self.lock:
            old = self.screening
            if screening is old:
                return
            self.review.rebind(screening)
            self._compared = None
            self._version += 1
            self._fit += not screening.shares_fit(old)
            if screening.dataset is not old.dataset:
                self._layout += 1
                self._states = None
                self.selected = self.selected[:0]

    def overview(self) -> Payload:
        return overview.overview(self.screening, self._version, self._fit, self._layout)

    def configure(self, params: Params) -> Payload:
        self.adopt(self.screening.with_settings(**settings_from(self.review, params["changes"])))
        names = [name for name in params["names"] if name in self.screening.names]
        fences = dict(zip(names, plots.fences(self.screening, names), strict=True))
        return self.overview() | {"fences": [fences.get(name) for name in params["names"]]}

    def compared(self) -> Comparison:
        self._compared = self._compared or self.screening.compare()
        return self._compared

    def review_state(self, params: Params) -> Payload:
        """The states go as changes if the page has the last ones sent, and whole otherwise."""
        states, earlier = self.review.states, self._states
        since = self._states_version if params["since"] == self._states_version else None
        if since is None or earlier is None:
            since = earlier = None
        self._states_version += states is not self._states
        self._states = states
        return (
            {"version": self._states_version, "since": since}
            | verdicts.state_changes(states, earlier)
            | verdicts.review_state(self.review, params["ahead"])
        )

    def refresh(self, params: Params) -> Payload:
        self.review.refresh()
        return self.review_state(params)

    def select(self, params: Params) -> None:
        self.selected = self._items(params)

    def label(self, params: Params) -> Payload:
        rule = self.review.settle if params["settle"] else self.review.label
        rows = self.screening.rows_of(self._items(params))
        rule(rows, params["verdict"], params["cause"], params["note"], column=params["column"])
        return self.review_state(params)

    def step(self, step: Callable[[], list[int]], params: Params) -> Payload:
        touched = self.screening.items_of(step())
        oddest = touched[self.screening.score[touched].argmax()] if len(touched) else None
        return self.review_state(params) | {"touched": oddest}

    def learn(self, params: Params) -> Payload:
        self.review.learn = params["on"]
        return self.review_state(params)

    def similar(self, params: Params) -> NDArray[np.uint32]:
        (row,) = self.screening.rows_of([params["item"]])
        return item_list(self.screening.items_of(self.review.similar(row, SIMILAR_ITEMS)))

    def export(self, params: Params) -> Payload:
        path, kind = self.screening.dataset.path, params["format"]
        stem = path.stem if path else "outliers"
        if kind == "html":
            return {"name": f"{stem}-report.html", "bytes": self.review.report_html().encode()}
        return {"name": f"{stem}-audit.{kind}", "bytes": self.review.export_bytes(kind)}

    def _items(self, params: Params) -> Ints:
        if params["layout"] != self._layout:
            raise InputError("The data changed meanwhile. Look again before you repeat this.")
        if "items" in params:
            return np.array(params["items"], dtype=np.int64)
        bits = np.frombuffer(params["bits"], dtype=np.uint8)
        mask = np.unpackbits(bits, count=self.screening.size, bitorder="little")
        return np.flatnonzero(mask.view(np.bool_))


#: One entry for each of `Requests` in `js/src/protocol.ts`.
ANSWERS: dict[str, Callable[[Session, Params], Any]] = {
    "overview": lambda s, _: s.overview(),
    "order": lambda s, _: plots.order(s.screening),
    "groups": lambda s, _: plots.groups(s.screening),
    "columns": lambda s, p: plots.columns(s.screening, p["names"]),
    "fences": lambda s, p: plots.fences(s.screening, p["names"]),
    "biplot": lambda s, p: plots.biplot(s.screening, p["withoutFlagged"]),
    "axis": lambda s, p: plots.axis(s.screening, p["name"]),
    "times": lambda s, _: plots.times(s.screening),
    "quantiles": lambda s, p: plots.quantiles(s.screening, p["name"], p["steps"]),
    "rows": lambda s, p: items.rows(s.review, p["items"], p["names"]),
    "cards": lambda s, p: items.cards(s.review, p["items"]),
    "pictures": lambda s, p: items.pictures(s.screening, p["items"], p["size"]),
    "switches": lambda s, _: overview.switches(s.screening),
    "comparison": lambda s, _: methods.comparison(s.compared()),
    "statistics": lambda s, p: methods.statistics(s.compared(), p["without"]),
    "overlap": lambda s, p: methods.overlap(s.compared(), p["methods"], every=p["every"]),
    "progress": lambda s, _: verdicts.progress(s.review),
    "preview": lambda s, p: verdicts.preview(s.review, p["how"]),
    "pythonLine": lambda s, _: s.screening.python_line(),
    "selection": lambda s, _: item_list(s.selected),
    "undo": lambda s, p: s.step(s.review.undo, p),
    "redo": lambda s, p: s.step(s.review.redo, p),
    "review": Session.refresh,
    "similar": Session.similar,
    "export": Session.export,
    "select": Session.select,
    "configure": Session.configure,
    "label": Session.label,
    "learn": Session.learn,
}
