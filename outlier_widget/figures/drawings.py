"""Box plots and biplots, drawn the same way in the lessons and for an Explorer."""

from collections.abc import Sequence

import numpy as np

from ..screening.results.projections import Biplot
from ..stats import quantiles
from ..stats.order import BoxSummary
from ..support.arrays import Floats, Ints
from .charts import Chart, Span, held_inside, padded, put, put_segments
from .colours import BLUE, INK, ORANGE

MOST_ARROWS = 8
SECTORS = 16  # of the circle; among many columns each gets one arrow, or all may point one way


def jitter(count: int, reach: float) -> Floats:
    """Evenly scattered offsets, the same on every call."""
    return np.asarray(reach * (2 * (np.arange(count) * 0.6180339887 % 1) - 1))


def dot_size(count: int) -> int:
    """An area in pixels at which so many points show, and do not cover each other."""
    return int(np.clip(460 / np.sqrt(count or 1), 10, 46))


def bulk_span(values: Floats, stretch: float = 2, tail: float = 0.05) -> Span:
    """A range that holds the values, but ends `stretch` gaps beyond the two `tail` quantiles."""
    finite = values[np.isfinite(values)]
    low, high = quantiles(finite, [tail, 1 - tail], "numpy")
    reach = stretch * (high - low) or np.inf
    return padded([max(finite.min(), low - reach), min(finite.max(), high + reach)])


def titled(title: str, values: Floats, span: Span) -> str:
    """A title that says if some values are drawn at the edge, in place of where they lie."""
    count = int(np.sum((values < span[0]) | (values > span[1])))
    far = f"{count:,} far value{'s' * (count > 1)} drawn at the edge" if count else ""
    return ": ".join(filter(None, [title, far]))


class BoxMarks:
    """Horizontal box plots, the first at y = 0 and each next one a unit lower."""

    def __init__(self, chart: Chart, half_height: float = 0.24) -> None:
        self._half = half_height
        self._boxes, self._whiskers = chart.area(BLUE, 0.2, 1.5), chart.line(BLUE, 1.5)
        self._medians, self._fences = chart.line(INK, 2.5), chart.line(ORANGE, 1.5, "dashed")

    def draw(self, box: BoxSummary) -> None:
        y, half = -np.arange(len(box.median), dtype=np.float64), self._half
        corners = [box.q1, box.q3, box.q3, box.q1, box.q1, y * np.nan]
        heights = y[:, None] + half * np.array([-1, -1, 1, 1, -1, np.nan])
        put(self._boxes, np.column_stack(corners).ravel(), heights.ravel())
        ends, cap = np.r_[box.low_whisker, box.high_whisker], half / 2
        put_segments(
            self._whiskers,
            np.r_[box.q1, box.q3, ends],
            np.r_[y, y, y - cap, y - cap],
            np.r_[ends, ends],
            np.r_[y, y, y + cap, y + cap],
        )
        put_segments(self._medians, box.median, y - half, box.median, y + half)

    def fence(self, lower: Floats, upper: Floats, below: float = 0.4, above: float = 0.4) -> None:
        x, y = np.r_[lower, upper], np.tile(-np.arange(len(lower)), 2)
        x[np.isinf(x)] = np.nan
        put_segments(self._fences, x, y - below, x, y + above)


def rescaled(box: BoxSummary, centre: Floats, unit: Floats) -> BoxSummary:
    q1, median, q3, low, high = (
        (part - centre) / unit
        for part in (box.q1, box.median, box.q3, box.low_whisker, box.high_whisker)
    )
    return BoxSummary(q1, median, q3, low, high, box.count)


class Arrows:
    """A biplot's axes and its longest loading arrows."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._shafts, self._tips = chart.line(INK, 1), chart.dots(INK, 14)
        self._left, self._right = chart.labels(INK, "end", -5), chart.labels(INK, "start", 5)

    def draw(self, biplot: Biplot, names: Sequence[str]) -> tuple[Floats, Floats]:
        """Frame the chart and draw the arrows; returns where every item goes."""
        chart = self._chart
        x_span, y_span = (_around_zero(bulk_span(axis, 0.8)) for axis in (biplot.x, biplot.y))
        chart.frame(x_span, y_span)
        chart.x_axis.label = f"Component 1 ({biplot.shares[0]:.0%} of the variance)"
        chart.y_axis.label = f"Component 2 ({biplot.shares[1]:.0%})"

        longest = _worth_drawing(biplot.loadings)
        x, y = biplot.loadings[longest].T
        # One stretch for all arrows, leaving room at the sides for their names.
        used = np.r_[np.divide.outer(x, x_span) / 0.58, np.divide.outer(y, y_span) / 0.8].max()
        x, y = x / (used or 1), y / (used or 1)
        put_segments(self._shafts, 0, 0, x, y)
        put(self._tips, x, y)
        for mark, side in ((self._left, x < 0), (self._right, x >= 0)):
            apart = _spread_out(y[side], 0.06 * (y_span[1] - y_span[0]))
            put(mark, x[side], apart, text=[names[column] for column in longest[side]])
        return held_inside(biplot.x, x_span), held_inside(biplot.y, y_span)


def _worth_drawing(loadings: Floats) -> Ints:
    """The columns with the longest arrows."""
    order = np.argsort(-np.hypot(*loadings.T))
    if len(order) > 2 * MOST_ARROWS:
        sector = np.arctan2(*loadings[order].T) // (2 * np.pi / SECTORS)
        order = order[np.sort(np.unique(sector, return_index=True)[1])]
    return order[:MOST_ARROWS]


def _around_zero(span: Span) -> Span:
    room = 0.5 * (span[1] - span[0])
    return min(span[0], -room), max(span[1], room)


def _spread_out(heights: Floats, gap: float) -> Floats:
    """Heights moved apart until labels set at them do not overlap."""
    if not len(heights):
        return heights
    order, steps = np.argsort(heights), gap * np.arange(len(heights))
    raised = np.maximum.accumulate(heights[order] - steps) + steps
    return np.asarray(raised - (raised - heights[order]).mean())[np.argsort(order)]
