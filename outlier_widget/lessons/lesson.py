"""What every lesson shares: a heading, controls, figures, and numbers that follow them."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

import ipywidgets as widgets

from ..figures.charts import Chart

STYLE = files(__package__).joinpath("lesson.css").read_text(encoding="utf-8")


class Tile(NamedTuple):
    """One number under the figures. A colour ties it to the mark that shows it."""

    name: str
    value: float | str
    colour: str | None = None


def written(value: float | str) -> str:
    """Four significant digits, or all the whole ones, with a true minus sign."""
    if isinstance(value, str):
        return value
    text = f"{value:,.0f}" if 1e4 <= abs(value) < 1e9 else f"{value + 0.0:.4g}"
    return text.replace("-", "−")


def slider(name: str, value: float, low: float, high: float, step: float, form: str) -> Any:
    return widgets.FloatSlider(
        value,
        min=low,
        max=high,
        step=step,
        description=name,
        readout_format=form,
        style={"description_width": "initial"},
    )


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
        return f"<td{' class=lesson-current' * (place == current)}>{escape(written(value))}</td>"

    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(
        f"<tr>{''.join(cell(value, (i, j)) for j, value in enumerate(line))}</tr>"
        for i, line in enumerate(lines)
    )
    table = f"<caption>{escape(caption)}</caption><tr>{head}</tr>{body}"
    return f'<div class=lesson-scroll><table class="{kind}">{table}</table></div>'


class Lesson(widgets.VBox):  # type: ignore[misc]
    """A widget whose `numbers` hold what its tiles show, by name."""

    def __init__(self, title: str, prompt: str, *rows: Sequence[Any], note: str = "") -> None:
        heading = f"<style>{STYLE}</style><h3>{escape(title)}</h3><p>{escape(prompt)}</p>"
        heading += f"<p class=lesson-soft>{escape(note)}</p>"
        self._readout = widgets.HTML()
        self.numbers: dict[str, float | str] = {}
        boxes = [
            widgets.HBox([part.figure if isinstance(part, Chart) else part for part in row])
            for row in rows
        ]
        super().__init__([widgets.HTML(heading), *boxes, self._readout])
        self.add_class("ow-lesson")

    def _redraw(self) -> None:
        """Recompute everything that the student's hand can change."""
        raise NotImplementedError

    def _follow(self, *controls: Any, dragged: Sequence[Any] = ()) -> None:
        """Draw now, and again whenever a control or a dragged point moves."""
        for control in controls:
            control.observe(lambda _: self._redraw(), "value")
        for mark in dragged:
            mark.observe(lambda _: self._redraw(), ["x", "y"])
        self._redraw()

    def _report(
        self, tiles: Sequence[Tile], moral: str, working: Sequence[str] = (), table: str = ""
    ) -> None:
        self.numbers = {tile.name: tile.value for tile in tiles}
        shown = "".join(
            f'<div class=lesson-tile style="--lesson-accent: {colour or "var(--lesson-line)"}">'
            f'<span>{escape(name)}</span><b data-number="{escape(name)}">'
            f"{escape(written(value))}</b></div>"
            for name, value, colour in tiles
        )
        sums = escape("\n".join(working))
        self._readout.value = (
            f"<div class=lesson-tiles>{shown}</div><p class=lesson-working>{sums}</p>"
            f"<p class=lesson-moral role=status>{escape(moral)}</p>{table}"
        )
