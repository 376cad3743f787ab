"""What every lesson shares: a heading, controls, figures, and numbers that follow them."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np

from ..figures.charts import Chart
from .sliders import with_entry

STYLE = files(__package__).joinpath("lesson.css").read_text(encoding="utf-8")
DIGITS = 4


class Tile(NamedTuple):
    """One number under the figures. A colour ties it to the mark that shows it."""

    name: str
    value: float | str
    colour: str | None = None


def numeral(value: float | str, digits: int = DIGITS) -> str:
    """So many significant digits, or all the whole ones, with a true minus sign."""
    if isinstance(value, str):
        return value
    whole = 10 ** min(digits, 9) <= abs(value) + 0.5 < 1e15
    return (f"{value:,.0f}" if whole else f"{value + 0.0:,.{digits}g}").replace("-", "−")


def term(value: float, digits: int = DIGITS) -> str:
    """A number as it stands after a sign in a sum."""
    return f"({numeral(value, digits)})" if value < 0 else numeral(value, digits)


def choice(options: Iterable[str]) -> Any:
    return widgets.ToggleButtons(options=list(options))


def html_table(
    caption: str,
    header: Sequence[str],
    lines: Iterable[Sequence[float | str]],
    current: tuple[int, int] | None = None,
    kind: str = "",
) -> str:
    """A table of escaped text, with the cell at `current` marked."""

    def cell(value: float | str, place: tuple[int, int]) -> str:
        return f"<td{' class=lesson-current' * (place == current)}>{escape(numeral(value))}</td>"

    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(
        f"<tr>{''.join(cell(value, (i, j)) for j, value in enumerate(line))}</tr>"
        for i, line in enumerate(lines)
    )
    table = f"<caption>{escape(caption)}</caption><tr>{head}</tr>{body}"
    return f'<div class=lesson-scroll><table class="{kind}">{table}</table></div>'


def _widget_of(part: Any) -> Any:
    if isinstance(part, widgets.IntSlider | widgets.FloatSlider):
        return with_entry(part)
    return part.figure if isinstance(part, Chart) else part


class Lesson(widgets.VBox):  # type: ignore[misc]
    """A widget with `numbers`, its tiles by name, and `conclusion`, the sentences under them."""

    _digits = DIGITS

    def __init__(self, title: str, prompt: str, *rows: Sequence[Any], note: str = "") -> None:
        heading = f"<style>{STYLE}</style><h3>{escape(title)}</h3><p>{escape(prompt)}</p>"
        heading += f"<p class=lesson-soft>{escape(note)}</p>"
        self._readout = widgets.HTML()
        self.numbers: dict[str, float | str] = {}
        self.conclusion = ""
        boxes = [widgets.HBox(list(map(_widget_of, row))) for row in rows if row]
        super().__init__([widgets.HTML(heading), *boxes, self._readout])
        self.add_class("ow-lesson")

    def _redraw(self) -> None:
        """Recompute everything that the student's hand can change."""
        raise NotImplementedError

    def _follow(self, *controls: Any, dragged: Sequence[Any] = ()) -> None:
        """Draw now, and again whenever a control or a dragged point moves."""
        for control in controls:
            control.observe(lambda _: self._redraw(), "value")
        self._drawn_at: list[Any] = []
        for mark in dragged:
            mark.observe(lambda _: self._redraw_if_moved(dragged), ["x", "y"])
        self._redraw()

    def _redraw_if_moved(self, dragged: Sequence[Any]) -> None:
        """One move changes both x and y, and is drawn once."""
        places = np.concatenate([np.r_[mark.x, mark.y] for mark in dragged]).tolist()
        if places != self._drawn_at:
            self._drawn_at = places
            self._redraw()

    def _report(
        self, tiles: Sequence[Tile], conclusion: str, working: Sequence[str] = (), table: str = ""
    ) -> None:
        self.numbers = {tile.name: tile.value for tile in tiles}
        self.conclusion = conclusion
        shown = "".join(
            f'<div class=lesson-tile style="--lesson-accent: {colour or "var(--lesson-line)"}">'
            f'<span>{escape(name)}</span><b data-number="{escape(name)}">'
            f"{escape(numeral(value, self._digits))}</b></div>"
            for name, value, colour in tiles
        )
        sums = escape("\n".join(working))
        self._readout.value = (
            f"<div class=lesson-tiles>{shown}</div><p class=lesson-working>{sums}</p>"
            f"<p class=lesson-conclusion role=status>{escape(conclusion)}</p>{table}"
        )
