"""Lesson 2: the parts of a box plot, and which of them one point can move."""

from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import BLUE, GREEN, INK, ORANGE, Chart, padded, put
from ..figures.drawings import Boxes, jitter
from ..stats.order import box_summary, sorted_block
from .lesson import Lesson, Tile, written
from .samples import take

BOX_RULE = stats.QuantileRangeThreshold(0.25, 1.5)
MINUTES = (14, 19, 22, 24, 26, 27, 29, 30, 31, 33, 34, 36, 38, 41, 46, 72)
STRIP = -0.78  # the height of the points, under the box


class BoxPlot(Lesson):
    """Drag the greatest value across the fence of a labelled box plot."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        sample = take(
            {"journey time (minutes)": list(MINUTES)} if data is None else data, column, 1
        )
        ordered = np.sort(sample.values)
        self._others = ordered[:-1]
        self._heights = np.r_[STRIP + jitter(len(ordered) - 1, 0.1 * (len(ordered) > 30)), STRIP]
        chart = Chart("", sample.names[0], None, height=320)
        (lower,), (upper,) = BOX_RULE.fences(ordered[None])
        room = upper + 0.8 * (upper - lower)
        self._span = padded([lower, ordered[0], ordered[-1], room], 0.06)
        chart.frame(self._span, (-1.1, 0.8))

        self._boxes = Boxes(chart, 0.2)
        self._mean = chart.dots(GREEN, 90, marker="triangle-up")
        self._mean_name, self._fence_names = chart.labels(GREEN), chart.labels(ORANGE)
        self._names = chart.labels()
        self._inside, self._outside = chart.dots(BLUE, 44, 0.8), chart.flags(70)
        self._hint = chart.labels(dy=20)
        self.point = chart.handles(BLUE, restrict_x=True, x=ordered[-1:], y=[STRIP])
        super().__init__(
            "The box plot",
            "The box holds the middle half of the values. Drag the large point to and fro across "
            "the upper fence, and watch the whisker, the mean and the median.",
            [chart],
            note=sample.note,
        )
        self._follow(dragged=[self.point])

    def _redraw(self) -> None:
        moved = float(self.point.x[0])
        values = np.r_[self._others, moved]
        block = sorted_block(values)
        box, (lower, upper) = box_summary(block), BOX_RULE.fences(block)
        outside = (values < lower) | (values > upper)
        q1, median, q3, mean = box.q1[0], box.median[0], box.q3[0], float(values.mean())

        self._boxes.draw(box)
        self._boxes.fence(lower, upper, below=1.1, above=0.62)
        put(self._mean, mean, -0.28)
        put(self._mean_name, mean, -0.43, text=["mean"])
        put(self._fence_names, np.r_[lower, upper], 0.72, text=["lower fence", "upper fence"])
        put(
            self._names,
            np.r_[q1, median, q3, box.low_whisker, box.high_whisker],
            [0.3, 0.46, 0.3, -0.24, -0.24],
            text=["Q1", "median", "Q3", "whisker", "whisker"],
        )
        for mark, chosen in ((self._inside, ~outside[:-1]), (self._outside, outside[:-1])):
            put(mark, self._others[chosen], self._heights[:-1][chosen])
        self.point.colors = [ORANGE if outside[-1] else BLUE]
        put(self._hint, moved, STRIP, text=["outlier" if outside[-1] else "inside"])

        tiles = [
            Tile("Your point", moved),
            Tile("Upper fence", upper[0], ORANGE),
            Tile("Upper whisker", box.high_whisker[0], BLUE),
            Tile("Mean", mean, GREEN),
            Tile("Median", median, INK),
            Tile("Outliers", int(outside.sum())),
        ]
        working = [
            f"IQR = Q3 − Q1 = {written(q3)} − {written(q1)} = {written(q3 - q1)}",
            f"upper fence = Q3 + 1.5 × IQR = {written(q3)} + 1.5 × {written(q3 - q1)} "
            f"= {written(upper[0])}"
            if q3 > q1
            else "With no IQR, the values that differ from the median set the fences.",
        ]
        moral = (
            "Your point is outside the fences, so it is flagged and the whisker falls back to the "
            "last value inside. The mean still follows it; the median does not."
            if outside[-1]
            else "Your point is inside the fences, so it is not flagged. A whisker ends at the "
            "last value inside its fence, and not at the fence itself."
        )
        self._report(tiles, moral, working)
