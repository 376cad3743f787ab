"""The widget, and the two calls that open it."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from ..report import Review
from ..screening import Screening
from ..screening.tables import screen
from ..support.arrays import Ints
from ..support.files import PathLike
from . import lifetime
from .bridge import Bridge
from .session import Session
from .summary import summaries

STATIC = Path(__file__).parent / "static"


class Explorer(anywidget.AnyWidget):
    """Linked box plots, biplot, review queue and gallery of one screening.

    Attributes:
        screening: The result under the current settings. Set it to change them.
        selection: The selected rows' positions, ascending. Set it from positions or a mask.

    Both can be observed. Neither is synced, so a saved notebook stays small.
    """

    # As text: given paths, anywidget would watch them with a listener that keeps every widget.
    _esm = (STATIC / "loader.js").read_text(encoding="utf-8")
    _css = (STATIC / "widget.css").read_text(encoding="utf-8")

    _bundle = traitlets.Unicode((STATIC / "widget.js").read_text(encoding="utf-8")).tag(sync=True)
    _summary = traitlets.Unicode().tag(sync=True)

    # ipywidgets 7 would show the widget by this, and so leave out the static summary.
    _ipython_display_ = None

    screening = traitlets.Instance(Screening)
    selection = traitlets.Any()

    def __init__(
        self, screening: Screening, labels: PathLike | None = None, reviewer: str | None = None
    ) -> None:
        self._session = Session(Review(screening, labels, reviewer))
        self._from_browser: list[int] | None = None
        self._bridge = Bridge(self._session, lifetime.weakly(self._deliver))
        super().__init__(screening=screening, selection=[])
        lifetime.hold_weakly(self)

    @property
    def review(self) -> Review:
        """The verdicts, which outlast every change of settings."""
        return self._session.review

    def selected(self) -> Any:
        """The selected rows or images, as the kind of object that came in."""
        screening, items = self._session.screening, self._session.selected
        return screening.dataset.take(items)

    def box_plot_figure(self, columns: list[str] | None = None) -> Any:
        """A bqplot figure of box plots that shares this widget's selection."""
        from ..figures.dashboard import box_plot

        return box_plot(self, columns)

    def biplot_figure(self) -> Any:
        """A bqplot biplot that shares this widget's selection."""
        from ..figures.dashboard import biplot

        return biplot(self)

    def link(self, mark: Any, rows: Any = None) -> Any:
        """Share the selection with a bqplot mark, until the result's `unlink()`.

        `rows` gives the row that each element draws, or a list of rows for each, as for a bar.
        """
        from ..figures.linked import Link

        return Link(self, mark, rows)

    def close(self) -> None:
        """Take the widget off the page. `screening` and `review` stay usable."""
        if "_session" not in vars(self) or self.comm is None:
            return
        self._bridge.close()
        self._bridge.notify("closed")
        lifetime.release(self)
        self.layout.close()
        super().close()

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # As the interpreter exits, the modules that closing needs are already gone.
        if not exiting():
            self.close()

    def __repr__(self) -> str:
        return summaries(self.review)["text/plain"]

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        lifetime.keep_while_shown(self)
        bundle, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        static = summaries(self.review)
        self._summary = static["text/plain"]
        return bundle | static, metadata

    @traitlets.validate("screening")
    def _adopt_screening(self, proposal: Any) -> Screening:
        screening: Screening = proposal.value
        if screening is not self._session.screening:
            self._session.adopt(screening)
            self._bridge.notify("screening")
            self._publish_selection()
        return screening

    @traitlets.validate("selection")
    def _adopt_selection(self, proposal: Any) -> list[int]:
        if proposal.value is self._from_browser is not None:
            return self._from_browser
        with self._session.lock:
            self._session.selected = _items_of(self._session.screening, proposal.value)
            self._bridge.notify("selection")
            return self._selected_rows()

    def _selected_rows(self) -> list[int]:
        return list(self._session.screening.rows_of(self._session.selected).tolist())

    def _publish_selection(self) -> None:
        self._from_browser = self._selected_rows()
        try:
            self.selection = self._from_browser
        finally:
            self._from_browser = None

    def _deliver(self, content: dict[str, Any], buffers: list[memoryview]) -> None:
        self.send(content, buffers)

    def _handle_custom_msg(self, content: Any, buffers: list[memoryview]) -> None:
        changed = self._bridge.receive(content, buffers)
        # The user's observers run last, so that a slow or failing one cannot hold up the page.
        if "screening" in changed:
            self.screening = self._session.screening
        if "selection" in changed:
            self._publish_selection()


def _items_of(screening: Screening, rows: Any) -> Ints:
    listed = list(rows) if isinstance(rows, set | frozenset) else [] if rows is None else rows
    given = np.ravel(listed)
    if given.dtype == np.bool_ and len(given) == screening.counts.total:
        given = np.flatnonzero(given)
    return np.unique(screening.items_of(given))


def explore(
    data: Any, *, labels: PathLike | None = None, reviewer: str | None = None, **options: Any
) -> Explorer:
    """Screen a table, and open the widget to inspect its outliers and rule on them.

    Args:
        data: Whatever `screen` takes, or a finished `Screening`.
        labels: The verdict file. By default, one that the same data finds again.
        reviewer: The name saved with each verdict. By default, the login name.
        **options: Those of `screen`, such as `id`, `by`, `time` and `threshold`.
    """
    if not isinstance(data, Screening):
        return Explorer(screen(data, **options), labels, reviewer)
    return Explorer(data.with_settings(**options) if options else data, labels, reviewer)


def explore_images(
    images: Any, *, labels: PathLike | None = None, reviewer: str | None = None, **options: Any
) -> Explorer:
    """As `explore`, for whatever `screen_images` takes, and with its options."""
    from ..screening.images import screen_images

    if isinstance(images, Screening):
        return explore(images, labels=labels, reviewer=reviewer, **options)
    return Explorer(screen_images(images, **options), labels, reviewer)
