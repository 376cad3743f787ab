"""A two-way link from any bqplot mark to an Explorer's selection."""

import warnings
from typing import Any, Protocol

import bqplot as bq
import numpy as np
from ipywidgets import Widget

from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Ints


class Selecting(Protocol):
    """What a figure needs of an `Explorer`: two traits, and a way to follow them."""

    selection: Any

    @property
    def screening(self) -> Screening: ...

    def observe(self, handler: Any, names: Any) -> None: ...

    def unobserve(self, handler: Any, names: Any) -> None: ...


class Link:
    """Keeps `mark.selected` and `explorer.selection` in step until `unlink()`."""

    def __init__(self, explorer: Selecting, mark: Any, rows: Any = None) -> None:
        self._explorer, self._mark = explorer, mark
        self._made_here = self._choosing = False
        self._elements, self._rows = _pairs(mark, rows, explorer.screening)
        self._to_mark()
        mark.observe(self._to_explorer, "selected")
        explorer.observe(self._to_mark, "selection")

    def unlink(self) -> None:
        self._mark.unobserve(self._to_explorer, "selected")
        self._explorer.unobserve(self._to_mark, "selection")

    def _showing(self) -> Ints:
        return np.unique(self._elements[np.isin(self._rows, self._explorer.selection)])

    def _to_mark(self, _: object = None) -> None:
        if self._choosing:
            return
        stale, self._made_here = self._made_here, False
        for figure in _figures_that_brush(self._mark) if stale else ():
            erase_brush(figure)
        self._mark.selected = self._showing() if len(self._explorer.selection) else None

    def _to_explorer(self, _: object) -> None:
        selected = self._mark.selected
        chosen = np.unique([] if selected is None else selected)
        if np.array_equal(chosen, self._showing()):
            return  # an echo must not shrink the selection to the rows that this mark draws
        if not len(chosen) and not self._made_here and "selected" in self._mark._property_lock:
            # The browser empties a mark when its brush is first drawn, which is nobody's choice.
            self._to_mark()
            return
        self._made_here = self._choosing = True
        try:
            self._explorer.selection = np.unique(self._rows[np.isin(self._elements, chosen)])
        finally:
            self._choosing = False


def erase_brush(figure: Any) -> None:
    """Take away a brush's rectangle, which would also select its rows again after a reload."""
    brush = figure.interaction
    if isinstance(getattr(brush, "selected", None), np.ndarray):
        # bqplot leaves an emptied brush drawn until it is put on the figure anew.
        figure.interaction, brush.selected = None, None
        figure.interaction = brush


def _figures_that_brush(mark: Any) -> list[Any]:
    """A mark knows neither its figure nor its brush, so they are sought among the open widgets."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        figures = [each for each in Widget.widgets.values() if isinstance(each, bq.Figure)]
    return [figure for figure in figures if mark in getattr(figure.interaction, "marks", ())]


def _pairs(mark: Any, rows: Any, screening: Screening) -> tuple[Ints, Ints]:
    """Which element stands for which row, as two arrays of equal length."""
    if not isinstance(mark, bq.Mark):
        raise InputError(f"link takes a bqplot mark, not a {type(mark).__name__}.")
    data = mark.sample if mark.has_trait("sample") else getattr(mark, "x", None)
    drawn = None if data is None else np.shape(data)[-1]
    if rows is None:
        rows = screening.rows_of(np.arange(screening.size))
    if drawn is not None and drawn != len(rows):
        raise InputError(
            f"The mark has {drawn:,} elements for {len(rows):,} rows. "
            "Pass rows= with the row that each element draws."
        )
    elements = np.arange(len(rows))
    if len(rows) and np.ndim(next(iter(rows))):
        elements, rows = elements.repeat([len(group) for group in rows]), np.concatenate(rows)
    rows = screening.rows_of(screening.items_of(rows))
    if isinstance(mark, bq.Bins):  # it selects bars, where Hist selects the values in them
        values = np.asarray(mark.sample)[elements]
        low = values.min() if mark.min is None else mark.min
        high = values.max() if mark.max is None else mark.max
        inside = (values >= low) & (values <= high)
        edges = np.histogram_bin_edges(mark.sample, mark.bins, (low, high))
        return np.digitize(values[inside], edges[1:-1]), rows[inside]
    return elements, rows
