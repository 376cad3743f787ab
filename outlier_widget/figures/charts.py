"""A thin layer over bqplot that gives every figure one look, in light and dark themes."""

from collections.abc import Iterable, Sequence
from typing import Any

import bqplot as bq
import numpy as np
import traitlets
from ipywidgets import Layout
from numpy.typing import ArrayLike

from ..support.arrays import Floats
from .colours import INK, ORANGE

LETTER = 7  # pixels, the width of one in a tick

Span = tuple[float, float]


# bqplot's colour traits refuse a CSS variable under ipywidgets 7, which Colab has.
class Lines(bq.Lines):  # type: ignore[misc]
    colors = traitlets.List(traitlets.Unicode()).tag(sync=True)


class Scatter(bq.Scatter):  # type: ignore[misc]
    colors = traitlets.List(traitlets.Unicode()).tag(sync=True)
    stroke = traitlets.Unicode(None, allow_none=True).tag(sync=True)


class Label(bq.Label):  # type: ignore[misc]
    colors = traitlets.List(traitlets.Unicode()).tag(sync=True)


class Axis(bq.Axis):  # type: ignore[misc]
    label_color = traitlets.Unicode(INK).tag(sync=True)


def padded(values: ArrayLike, share: float = 0.08) -> Span:
    """The range of `values` with a margin on either side."""
    low, high = float(np.min(values)), float(np.max(values))
    margin = share * (high - low) or abs(high) / 10 or 1.0
    return low - margin, high + margin


def held_inside(values: ArrayLike, span: Span) -> Floats:
    """Points beyond the range sit at its edge, where they can still be seen and brushed."""
    margin = 0.012 * (span[1] - span[0])
    return np.clip(np.asarray(values, dtype=np.float64), span[0] + margin, span[1] - margin)


def put(mark: Any, x: ArrayLike, y: ArrayLike, **traits: Any) -> None:
    """Move a mark in one message, so that the browser never sees new x beside old y."""
    x, y = np.broadcast_arrays(np.atleast_1d(x), np.atleast_1d(y))
    with mark.hold_sync():
        mark.x, mark.y = x.astype(np.float64), y.astype(np.float64)
        for name, value in traits.items():
            setattr(mark, name, value)


def put_segments(mark: Any, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> None:
    """Draw separate straight segments with one line mark; NaN lifts the pen."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, [np.nan])
    put(mark, np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel())


def put_histogram(mark: Any, values: ArrayLike, span: Span, bins: int) -> int:
    """Draw a histogram as one filled outline, and return its tallest count."""
    counts, edges = np.histogram(values, bins, span)
    put(mark, edges.repeat(2), np.r_[0, counts.repeat(2), 0])
    return int(counts.max())


class Chart:
    """A figure with fixed linear scales. An axis whose label is None is not drawn."""

    def __init__(
        self, title: str, x_label: str | None, y_label: str | None, height: int = 300
    ) -> None:
        self.scales = {name: bq.LinearScale(min=0, max=1, allow_padding=False) for name in "xy"}
        shared = {"grid_lines": "none", "tick_style": {"font-size": 11}}
        self.x_axis = Axis(scale=self.scales["x"], label_offset="34px", **shared)
        self.y_axis = Axis(scale=self.scales["y"], side="left", label_offset="40px", **shared)
        self.x_axis.label, self.y_axis.label = x_label or "", y_label or ""
        labelled = ((self.x_axis, x_label), (self.y_axis, y_label))
        left = 16 if y_label is None else 56
        heading = {"fill": INK, "font-size": "13px", "font-weight": "600", "translate": "0 -8px"}
        self.figure = bq.Figure(
            title=title,
            title_style=heading,
            axes=[axis for axis, label in labelled if label is not None],
            fig_margin={"top": 34, "bottom": 44, "left": left, "right": 16},
            background_style={"fill": "transparent"},
            padding_y=0,
            layout=Layout(height=f"{height}px", width="auto", flex="1 1 320px", min_width="0"),
        )
        self.figure.display_toolbar = False  # not an argument, which bqplot 0.12 would warn of

    def frame(self, x: Span | None = None, y: Span | None = None) -> None:
        """Set the ranges on view, with a few round ticks."""
        for axis, span in ((self.x_axis, x), (self.y_axis, y)):
            if span is not None:
                with axis.scale.hold_sync():
                    axis.scale.min, axis.scale.max = map(float, span)
                with axis.hold_sync():
                    axis.tick_values = round_ticks(span)
                    axis.tick_format = ",~r" if 1e-3 < max(map(abs, span)) < 1e5 else ".6~s"
        if y is not None and self.y_axis.label:
            self._make_room_for(f"{tick:,.6g}" for tick in self.y_axis.tick_values)

    def _make_room_for(self, ticks: Iterable[str]) -> None:
        """Move the y label clear of long ticks. It never moves back, so the plot stays still."""
        offset = 14 + LETTER * min(max(map(len, ticks)), 8)
        if offset + 16 > self.figure.fig_margin["left"]:
            self.y_axis.label_offset = f"{offset}px"
            self.figure.fig_margin = self.figure.fig_margin | {"left": offset + 16}

    def span(self, axis: str) -> Span:
        return self.scales[axis].min, self.scales[axis].max

    def name_rows(self, names: Sequence[str]) -> None:
        """Make the y axis a list of names, the first at the top; name i lies at y = −i."""
        self.frame(y=(0.4 - len(names), 0.6))
        short = [name if len(name) <= 20 else name[:19] + "…" for name in names]
        self.y_axis.tick_values = -np.arange(len(names), dtype=np.float64)
        self.y_axis.tick_labels = {-place: name for place, name in enumerate(short)}
        left = 22 + LETTER * max(map(len, short))
        self.figure.fig_margin = self.figure.fig_margin | {"left": left}

    def add(self, kind: Any, **traits: Any) -> Any:
        mark = kind(scales=self.scales, **traits)
        self.figure.marks = [*self.figure.marks, mark]
        return mark

    def line(self, colour: str, width: float = 2, style: str = "solid") -> Any:
        return self.add(Lines, colors=[colour], stroke_width=width, line_style=style)

    def area(self, colour: str, opacity: float = 0.25, width: float = 1) -> Any:
        fill = {"fill": "inside", "fill_colors": [colour], "fill_opacities": [opacity]}
        return self.add(Lines, colors=[colour], stroke_width=width, **fill)

    def dots(self, colour: str, size: int = 30, opacity: float = 1, **traits: Any) -> Any:
        return self.add(Scatter, colors=[colour], default_size=size, opacities=[opacity], **traits)

    def flags(self, size: int = 50, opacity: float = 1) -> Any:
        """Flagged points differ from the rest in shape as well as colour."""
        return self.dots(ORANGE, size, opacity, marker="diamond")

    def handles(self, colour: str, size: int = 220, **traits: Any) -> Any:
        """Points that can be dragged, but not off the chart. Add them last, to lie on top."""
        look = {"stroke": INK, "hovered_style": {"cursor": "grab"}, "apply_clip": False}
        moving = {"enable_move": True, "update_on_move": True, "drag_size": 1.3}
        mark = self.dots(colour, size, **{**look, **moving, **traits})

        def keep_in_view(change: Any) -> None:
            held = held_inside(change.new, self.span(change.name))
            if not np.array_equal(held, change.new):
                setattr(mark, change.name, held)

        mark.observe(keep_in_view, ["x", "y"])
        return mark

    def labels(self, colour: str = INK, align: str = "middle", dx: int = 0, dy: int = 0) -> Any:
        look = {"default_size": 12, "font_weight": "normal", "apply_clip": False}
        return self.add(
            Label, colors=[colour], align=align, x_offset=dx, y_offset=dy, text=[], **look
        )


def round_ticks(span: Span, most: int = 7) -> Any:
    low, high = span
    unit = 10.0 ** np.floor(np.log10((high - low) / most))
    step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= most)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0
