"""Lesson 2: the parts of a box plot, and which of them one point can move."""

from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import Chart, held_inside, padded, put
from ..figures.colours import BLUE, GREEN, INK, ORANGE
from ..figures.drawings import BoxMarks, jitter, titled
from ..stats.order import box_summary, sorted_block
from ..support.arrays import Floats
from .lesson import Lesson, Tile, numeral, term
from .samples import take
from .sliders import counter

BOX_RULE = stats.QuantileRangeThreshold(0.25, 1.5)
MINUTES = (14, 19, 22, 24, 26, 27, 29, 30, 31, 33, 34, 36, 38, 41, 46, 72)
STRIP = -0.8  # the height of the points, under the box
# Among more values than the first, one point moves nothing far enough to see.
MOST_AT_FIRST, FEW = 100, 25
MOST_IN_LINE = 30  # more points, or tied ones, are scattered so that each shows
ROOM = np.array([-0.25, 0.8])  # the view beyond each fence, in gaps between the fences


def box_fences(values: Floats) -> tuple[float, float]:
    (lower,), (upper,) = BOX_RULE.fences(sorted_block(values))
    return float(lower), float(upper)


def evenly_spaced(ordered: Floats, count: int) -> Floats:
    """Some of the sorted values, with the shape of them all."""
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(np.intp)]


class BoxPlot(Lesson):
    """Drag a high value across the fence of a labelled box plot."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        sample = take(
            {"journey time (minutes)": list(MINUTES)} if data is None else data, column, 1
        )
        ordered, self._digits = np.sort(sample.values), sample.digits
        fences = box_fences(ordered)
        left, right = fences + ROOM * (np.ptp(fences) or np.ptp(ordered))
        chart = self._chart = Chart("", sample.names[0], None, height=320)
        chart.frame(padded([max(left, min(fences[0], ordered[0])), right], 0.06), (-1.1, 0.8))
        mine = np.count_nonzero(ordered <= right) - 1
        self._others = np.delete(ordered, mine)
        many = len(ordered) > MOST_AT_FIRST
        self.size = counter("Values", FEW if many else len(ordered), 5, len(ordered))
        thinned = (
            " One point counts for little among so many, so it starts with a few that are "
            "evenly spaced in sorted order."
        )

        self._boxes = BoxMarks(chart, 0.2)
        self._mean = chart.dots(GREEN, 90, marker="triangle-up")
        self._mean_name, self._fence_names = chart.labels(GREEN), chart.labels(ORANGE)
        self._names = chart.labels()
        self._quartile_names = chart.labels(align="end"), chart.labels(align="start")
        self._inside, self._outside = chart.dots(BLUE, 44, 0.8), chart.flags(70)
        self._hint = chart.labels(dy=20)
        self.point = chart.handles(BLUE, restrict_x=True, x=ordered[[mine]], y=[STRIP])
        super().__init__(
            "The box plot",
            "The box holds the middle half of the values. Drag the large point to and fro across "
            "the upper fence, and watch the whisker, the mean and the median.",
            [self.size] if many else [],
            [chart],
            note=sample.note + (thinned if many else ""),
        )
        self._follow(self.size, dragged=[self.point])

    def _redraw(self) -> None:
        moved, span = float(self.point.x[0]), self._chart.span("x")
        others = evenly_spaced(self._others, self.size.value - 1)
        values = np.r_[others, moved]
        box, (lower, upper) = box_summary(sorted_block(values)), box_fences(values)
        outside = (values < lower) | (values > upper)
        q1, median, q3, mean = box.q1[0], box.median[0], box.q3[0], float(values.mean())

        self._chart.figure.title = titled("", values, span)
        self._boxes.draw(box)
        self._boxes.fence(np.r_[lower], np.r_[upper], below=1.1, above=0.62)
        mean_name = "← mean" if mean < span[0] else "mean →" if mean > span[1] else "mean"
        put(self._mean, held_inside(mean, span), -0.42)
        put(self._mean_name, held_inside(mean, span), -0.55, text=[mean_name])
        put(self._fence_names, np.r_[lower, upper], 0.72, text=["lower fence", "upper fence"])
        for mark, quartile, name in zip(self._quartile_names, (q1, q3), ("Q1", "Q3"), strict=True):
            put(mark, quartile, 0.3, text=[name])
        named = np.r_[median, box.low_whisker, box.high_whisker]
        put(self._names, named, [0.46, -0.28, -0.28], text=["median", "whisker", "whisker"])
        crowded = len(others) > MOST_IN_LINE or not np.diff(others).all()
        heights = STRIP + jitter(len(others), 0.13 if crowded else 0)
        for mark, chosen in ((self._inside, ~outside[:-1]), (self._outside, outside[:-1])):
            put(mark, held_inside(others[chosen], span), heights[chosen])
        self.point.colors = [ORANGE if outside[-1] else BLUE]
        put(self._hint, moved, STRIP, text=["outlier" if outside[-1] else "inside"])

        tiles = [
            Tile("Your point", moved),
            Tile("Upper fence", upper, ORANGE),
            Tile("Upper whisker", box.high_whisker[0], BLUE),
            Tile("Mean", mean, GREEN),
            Tile("Median", median, INK),
            Tile("Outliers", int(outside.sum())),
        ]
        top, gap, fence = (numeral(each, self._digits) for each in (q3, q3 - q1, upper))
        working = [
            f"IQR = Q3 − Q1 = {top} − {term(q1, self._digits)} = {gap}",
            f"upper fence = Q3 + 1.5 × IQR = {top} + 1.5 × {gap} = {fence}"
            if np.isclose(upper, q3 + BOX_RULE.q * (q3 - q1), rtol=1e-12, atol=0)
            else "Nearly all values are equal, so the others set wider fences.",
        ]
        if outside[-1]:
            conclusion = (
                "Your point is outside the fences, so it is flagged and the whisker falls back to "
                "the last value inside. The mean still follows it; the median does not."
            )
        elif moved == box.high_whisker[0] or moved == box.low_whisker[0]:
            conclusion = (
                "Your point is the last value inside its fence, so it is not flagged and the "
                "whisker ends on it."
            )
        else:
            conclusion = (
                "Your point is inside the fences, so it is not flagged. Each whisker ends at the "
                "last value inside its fence."
            )
        if q3 > others[-1]:
            conclusion += " Among so few values it pulls Q3 along, and the fence with it."
        self._report(tiles, conclusion, working)
