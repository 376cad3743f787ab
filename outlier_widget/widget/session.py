"""What the kernel keeps for one inspector. It knows nothing of comms or of requests."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..report import Review
from ..screening import Comparison, Screening
from ..support.arrays import Ints
from ..views import methods, overview, verdicts
from ..views.common import Payload
from .drafts import Drafts

Params = Mapping[str, Any]
Answer = Callable[["Session", Params], Any]


def _rescan_options(screening: Screening) -> dict[str, Any]:
    return {name: getattr(screening.settings, name) or None for name in ("exclude", "accepted")}


class Session:
    """A review, a selection, and the version numbers by which a page tells old from new."""

    def __init__(self, review: Review) -> None:
        self.review = review
        review.flagged_first = True
        #: The selected items, ascending.
        self.selected: Ints = np.empty(0, dtype=np.int64)
        self.drafts = Drafts(review)
        #: The user's own values of the options that a rescan changes.
        self.unrescanned = _rescan_options(review.screening)
        self.lock = threading.RLock()
        self._version = self._fit = self._layout = 0
        self._compared: tuple[Screening, Comparison] | None = None
        self._states_version = 0
        # The review's own array, by which a change is known, and what was sent for it.
        self._states: NDArray[np.uint8] | None = None
        self._sent = np.empty(0, np.uint8)

    @property
    def screening(self) -> Screening:
        return self.review.screening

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
        counters = {"version": self._version, "fit": self._fit, "layout": self._layout}
        rescanned = _rescan_options(self.screening) != self.unrescanned
        return overview.overview(self.screening) | counters | {"canUndoRescan": rescanned}

    def compared(self) -> Comparison:
        # Given up midway, a comparison may still end after the settings have changed.
        screening = self.screening
        if self._compared is None or self._compared[0] is not screening:
            self._compared = screening, methods.compare(screening)
        return self._compared[1]

    def review_state(self, params: Params) -> Payload:
        """The states go as changes if the page has the last ones sent, and whole otherwise."""
        current = self._states is not None and params["since"] == self._states_version
        since, earlier = (self._states_version, self._sent) if current else (None, None)
        if (states := self.review.states) is not self._states:
            self._states, self._sent = states, verdicts.marked_states(self.review)
            self._states_version += 1
        return (
            {"version": self._states_version, "since": since}
            | verdicts.state_changes(self._sent, earlier)
            | verdicts.review_state(self.review, params["ahead"])
        )

    def items(self, params: Params) -> Ints:
        """The items of a request's `ItemSet`."""
        if params["layout"] != self._layout:
            raise InputError("The data changed meanwhile. Look again before you repeat this.")
        if "items" in params:
            return np.array(params["items"], dtype=np.int64)
        bits = np.frombuffer(params["bits"], dtype=np.uint8)
        mask = np.unpackbits(bits, count=self.screening.size, bitorder="little")
        return np.flatnonzero(mask.view(np.bool_))
