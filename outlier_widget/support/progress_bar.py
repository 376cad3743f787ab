"""Draws a job's status in a notebook cell or on standard error, and leaves nothing behind."""

import sys
import time
from html import escape
from typing import Any, NamedTuple

LOG_SECONDS = 3.0  # between drawings in a log, which keeps them all
_HTML = '<label><progress {} style="vertical-align:middle"></progress> {}</label>'


class Status(NamedTuple):
    """`share` is from 0 to 1, or None where the work has no steps to count."""

    title: str
    share: float | None


class ProgressBar:
    """It appears at the first `draw`."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._cell: Any = None
        self._line: Any = None
        self._next_log = 0.0

    def draw(self, status: Status | None) -> None:
        if status is None:
            return
        title, share = status
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        words = f"{title}{' …' if share is None else f': {share:.0%},'} {minutes}:{seconds:02}"
        if _in_notebook():
            self._show(_HTML.format("" if share is None else f'value="{share}"', escape(words)))
            return
        if not sys.stderr.isatty() and time.monotonic() < self._next_log:
            return
        self._next_log = time.monotonic() + LOG_SECONDS
        from tqdm import tqdm

        if self._line is None:
            self._line = tqdm(total=1, bar_format="{desc}", leave=False)
        self._line.n = share or 0
        self._line.bar_format = "{desc}" if share is None else "{desc} |{bar:20}|"
        self._line.set_description_str(words)

    def _show(self, html: str) -> None:
        # A notebook paints standard error as a warning, and keeps the strip after the bar is gone.
        bundle = {"text/html": html}
        if self._cell is None:
            self._cell = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
        else:
            self._cell.update(bundle, raw=True)

    def close(self) -> None:
        if self._cell is not None:
            self._show("")
        if self._line is not None:
            self._line.close()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
