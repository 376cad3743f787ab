"""Lets a widget be freed once no variable holds it and no cell shows it.

ipywidgets keeps every widget until it is closed, and IPython keeps every cell's result, so each
rerun of a cell would otherwise keep another copy of the data.
"""

import warnings
import weakref
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from ipywidgets import Widget

#: For each cell, the run that last showed widgets in it, and those widgets.
_shown: dict[str, tuple[int, list[Widget]]] = {}
_made_in: weakref.WeakKeyDictionary[Widget, str | None] = weakref.WeakKeyDictionary()


def weakly(method: Callable[..., object]) -> Callable[..., None]:
    """Calls a bound method while its object lives, without keeping it alive."""
    reference = weakref.WeakMethod(method)

    def call(*arguments: Any) -> None:
        if (alive := reference()) is not None:
            alive(*arguments)

    return call


def hold_weakly(widget: Widget) -> None:
    _made_in[widget] = _request().get("msg_id")
    # Version 8 discourages this name for its open widgets, but offers no other.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        Widget.widgets[widget.model_id] = weakref.proxy(widget)
    widget.comm.on_msg(weakly(widget._handle_msg))


def keep_while_shown(widget: Widget) -> None:
    """Hold a widget for the running cell, and let go of those from that cell's last run."""
    if not (request := _request()):
        return
    shell: Any = get_ipython()
    cell, run = _cell_of(request, widget), shell.displayhook.prompt_count
    last_run, widgets = _shown.get(cell, (run, []))
    if last_run != run:
        _forget_result(shell, last_run, widgets)
        widgets = []
    _shown[cell] = (run, [*widgets, widget])


def release(widget: Widget) -> None:
    for _, widgets in list(_shown.values()):
        widgets[:] = [other for other in widgets if other is not widget]


def _request() -> dict[str, Any]:
    """The message that a Jupyter kernel is acting on; empty anywhere else."""
    shell: Any = get_ipython()
    return shell.get_parent() if hasattr(shell, "get_parent") else {}


def _cell_of(request: dict[str, Any], widget: Widget) -> str:
    """Where a host sends no cell id, the code tells only if it also made the widget.

    A bare `w` may well stand in two cells, and a callback belongs to no cell at all.
    """
    code = request["content"].get("code") if _made_in[widget] == request["msg_id"] else None
    return str(request["metadata"].get("cellId") or code or request["msg_id"])


def _forget_result(shell: Any, run: int, widgets: list[Widget]) -> None:
    """Drop `Out[run]` and its alias if they hold a widget whose output is now gone."""
    results = shell.user_ns.get("_oh", {})
    if any(results.get(run) is widget for widget in widgets):
        del results[run]
        for names in (shell.user_ns, shell.user_ns_hidden):
            names.pop(f"_{run}", None)
