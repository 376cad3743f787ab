"""Lets a widget be freed once no variable holds it and no cell shows it.

ipywidgets keeps every widget until it is closed, and IPython keeps every cell's result, so each
rerun of a cell would otherwise keep another copy of the data.
"""

import weakref
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from ipywidgets import Widget
from ipywidgets.widgets import widget as registry

#: For each cell, the run that last showed widgets in it, and those widgets.
_shown: dict[str, tuple[int, list[Widget]]] = {}


def weakly(method: Callable[..., object]) -> Callable[..., None]:
    """Calls a bound method while its object lives, without keeping it alive."""
    reference = weakref.WeakMethod(method)

    def call(*arguments: Any) -> None:
        if (alive := reference()) is not None:
            alive(*arguments)

    return call


def hold_weakly(widget: Widget) -> None:
    registry._instances[widget.model_id] = weakref.proxy(widget)
    widget.comm.on_msg(weakly(widget._handle_msg))


def keep_while_shown(widget: Widget) -> None:
    """Hold a widget for the running cell, and let go of those from that cell's last run."""
    shell: Any = get_ipython()
    if not hasattr(shell, "get_parent"):
        return
    request = shell.get_parent()
    cell = request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code", "")
    run = shell.displayhook.prompt_count
    last_run, widgets = _shown.get(cell, (run, []))
    if last_run != run:
        _forget_result(shell, last_run, widgets)
        widgets = []
    _shown[cell] = (run, [*widgets, widget])


def release(widget: Widget) -> None:
    for _, widgets in list(_shown.values()):
        widgets[:] = [other for other in widgets if other is not widget]


def _forget_result(shell: Any, run: int, widgets: list[Widget]) -> None:
    """Drop `Out[run]` and its alias if they hold a widget whose output is now gone."""
    results = shell.user_ns.get("_oh", {})
    if any(results.get(run) is widget for widget in widgets):
        del results[run]
        for names in (shell.user_ns, shell.user_ns_hidden):
            names.pop(f"_{run}", None)
