"""Lesson 9: a value can be ordinary for its column and wrong for its moment."""

from typing import Any

import numpy as np

from ..figures.charts import Chart, held_inside, padded, put, put_segments
from ..figures.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from ..figures.drawings import bulk_span, jitter
from .box_parts import box_fences
from .lesson import Lesson, Tile, numeral
from .series import take_series, temperatures
from .sliders import counter


class InTime(Lesson):
    """Drag one reading of a series, between its column's fences and its moment's band."""

    def __init__(self, data: Any = None, column: str | None = None, time: Any = None) -> None:
        series = self._series = temperatures() if data is None else take_series(data, column, time)
        self._values, self._steps = series.values, np.arange(len(series.values))
        self._digits = series.digits
        start, opening, _ = series.misfit
        unit = "hour" if data is None else "reading"
        self.moment = counter(unit.capitalize(), start, 0, self._steps[-1])
        span = padded([*bulk_span(self._values), *box_fences(self._values)])
        self._chart = chart = Chart("In time order", unit, series.names[0], 340)
        chart.figure.layout.flex = "3 1 480px"
        chart.frame(padded(self._steps, 0.02), span)
        self._band, self._line = chart.area(GREEN, 0.2, 0), chart.line(BLUE, 1.5)
        self._fences = chart.line(PURPLE, 1.5, "dashed")
        self._names = chart.labels(INK, "start", 4, -9)
        self.point = chart.handles(
            ORANGE, 170, x=[start], y=[opening], marker="diamond", restrict_y=True
        )

        column_chart = Chart("The same values in no order", None, "", 340)
        column_chart.figure.layout.flex = "1 1 200px"
        column_chart.frame((-1, 1), span)
        self._column_fences = column_chart.line(PURPLE, 1.5, "dashed")
        self._crowd = column_chart.dots(GREY, 16, 0.6)
        self._twin = column_chart.dots(ORANGE, 150, marker="diamond", stroke=INK)
        super().__init__(
            "Ordinary for its column, wrong for its moment",
            "The dashed fences know only the column's values. The shaded band is what the "
            "neighbours and the cycle lead us to expect. Drag the diamond up and down, then keep "
            "its value and slide it through time.",
            [self.moment],
            [chart, column_chart],
            note=series.note,
        )
        self._follow(self.moment, dragged=[self.point])

    def _redraw(self) -> None:
        at, value = self.moment.value, float(self.point.y[0])
        if self.point.x[0] != at:
            self.point.x = [at]  # which draws again
            return
        values, span = self._values.copy(), self._chart.span("y")
        band = self._series.band_without(at)
        expected, lower, upper = (float(line[at]) for line in band)
        values[at] = value
        low, high = box_fences(values)

        outline = held_inside(np.r_[band.lower, band.upper[::-1]], span)
        put(self._band, np.r_[self._steps, self._steps[::-1]], outline)
        put(self._line, self._steps, held_inside(values, span))
        put_segments(self._fences, 0, [low, high], self._steps[-1], [low, high])
        put(self._names, 0, [low, high], text=["lower fence", "upper fence"])
        put_segments(self._column_fences, -1, [low, high], 1, [low, high])
        put(self._crowd, jitter(len(values), 0.5), held_inside(np.sort(values), span))
        put(self._twin, 0, value)

        reading, usual, *ends = (
            numeral(each, self._digits - 1) for each in (value, expected, low, high, lower, upper)
        )
        tiles = [
            Tile("The reading", reading, ORANGE),
            Tile("The column's fences", " to ".join(ends[:2]), PURPLE),
            Tile("Expected at this moment", usual, GREEN),
            Tile("The moment's band", " to ".join(ends[2:]), GREEN),
        ]
        self._report(tiles, VERDICTS[low <= value <= high, lower <= value <= upper])


#: By whether the reading is inside the column's fences, and inside its moment's band.
VERDICTS = {
    (True, False): "The reading is ordinary for its column and wrong for its moment. The fences "
    "must leave room for every moment at once, so only the order in time can show it.",
    (True, True): "The reading is ordinary for its column and for its moment.",
    (False, False): "The reading is extreme for its column and wrong for its moment, so it can be "
    "found without knowing the time.",
    (False, True): "The reading is extreme for its column and right for its moment. A fence would "
    "flag it, but it is what the readings around it suggest.",
}
