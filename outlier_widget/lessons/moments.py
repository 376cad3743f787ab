"""Lesson 9: a value can be ordinary for its column and wrong for its moment."""

from typing import Any

import numpy as np
import polars as pl

from .. import stats
from ..errors import InputError
from ..figures.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Chart,
    held_inside,
    padded,
    put,
    put_segments,
)
from ..figures.drawings import bulk_span, jitter
from ..screening.tables import screen
from ..stats.arrays import Floats
from ..tables import load_table
from .box_parts import BOX_RULE
from .lesson import Lesson, Tile, counter, written
from .samples import bell, take

LEAST_READINGS, MOST_READINGS = 24, 400  # more would not show one by one
DAYS, COLDEST_HOUR = 7, 4


def temperatures() -> dict[str, Floats]:
    hours = np.arange(24 * DAYS)
    cycle = -7 * np.cos(2 * np.pi * (hours - COLDEST_HOUR) / 24)
    return {"temperature (°C)": np.round(15 + cycle + 0.5 * bell(len(hours), 1, seed=4)[:, 0], 1)}


class InTime(Lesson):
    """Drag one reading of a series, between its column's fences and its moment's band."""

    def __init__(
        self, data: Any = None, column: str | None = None, time: str | None = None
    ) -> None:
        table = load_table(temperatures() if data is None else data)
        frame = table.frame
        if time is not None:
            order = (
                table.times(time).to_frame("at").select(pl.arg_sort_by("at", maintain_order=True))
            )
            frame = frame.drop(table.require(time, "time").name)[order.to_series()]
        sample = take(frame.head(MOST_READINGS), column, 1, least=LEAST_READINGS)
        self._values, self._steps = sample.values, np.arange(len(sample.values))
        self._digits, name, count = sample.digits, sample.names[0], len(self._steps)
        fit = screen(self._series(self._values), time="step", columns=["value"], missing_codes=[])
        if (band := fit.expected_band("value")) is None:
            raise InputError(f"This lesson needs a series that varies, and {name} hardly does.")
        self._limits = fit.limits()

        # It opens on a low moment in the middle, with a value that is usual at other times.
        middle = slice(count // 3, 2 * count // 3)
        start = middle.start + int(band.expected[middle].argmin())
        unit = "hour" if data is None else "reading"
        self.moment = counter(unit.capitalize(), start, 0, count - 1)
        span = padded([*bulk_span(self._values), *self._fences_of(self._values)])
        self._chart = chart = Chart("In time order", unit, name, 340)
        chart.figure.layout.flex = "3 1 480px"
        chart.frame(padded(self._steps, 0.01), span)
        self._band, self._line = chart.area(GREEN, 0.2, 0), chart.line(BLUE, 1.5)
        self._fences, self._names = (
            chart.line(PURPLE, 1.5, "dashed"),
            chart.labels(INK, "start", 4, -9),
        )
        opening = np.quantile(self._values, 0.75, method="nearest")
        self.point = chart.handles(
            ORANGE, 170, x=[start], y=[opening], marker="diamond", restrict_y=True
        )

        column_chart = Chart("The same values in no order", None, "", 340)
        column_chart.figure.layout.flex = "1 1 200px"
        column_chart.frame((-1, 1), span)
        self._column_fences, self._crowd = (
            column_chart.line(PURPLE, 1.5, "dashed"),
            column_chart.dots(GREY, 16, 0.6),
        )
        self._twin = column_chart.dots(ORANGE, 150, marker="diamond", stroke=INK)
        cut = f"The lesson uses the first {MOST_READINGS} rows. " * (len(frame) > MOST_READINGS)
        super().__init__(
            "Ordinary for its column, wrong for its moment",
            "The dashed fences know only the column's values. The shaded band is what the "
            "neighbours and the cycle lead us to expect. Drag the diamond up and down, then keep "
            "its value and slide it through time.",
            [self.moment],
            [chart, column_chart],
            note=cut + sample.note,
        )
        self._follow(self.moment, dragged=[self.point])

    def _series(self, values: Floats) -> dict[str, Any]:
        return {"step": self._steps, "value": values}

    @staticmethod
    def _fences_of(values: Floats) -> tuple[float, float]:
        fences = stats.quantile_range(values[:, None], BOX_RULE.tail, BOX_RULE.q)
        return float(fences.lower[0]), float(fences.upper[0])

    def _redraw(self) -> None:
        at, value = self.moment.value, float(self.point.y[0])
        if self.point.x[0] != at:
            self.point.x = [at]  # which draws again
            return
        values, span = self._values.copy(), self._chart.span("y")
        values[at] = np.nan
        band = self._limits.apply(self._series(values)).expected_band("value")
        assert band is not None
        expected, lower, upper = (float(line[at]) for line in band)
        values[at] = value
        low, high = self._fences_of(values)

        outline = held_inside(np.r_[band.lower, band.upper[::-1]], span)
        put(self._band, np.r_[self._steps, self._steps[::-1]], outline)
        put(self._line, self._steps, held_inside(values, span))
        put_segments(self._fences, 0, [low, high], self._steps[-1], [low, high])
        put(self._names, 0, [low, high], text=["lower fence", "upper fence"])
        put_segments(self._column_fences, -1, [low, high], 1, [low, high])
        put(self._crowd, jitter(len(values), 0.5), held_inside(values, span))
        put(self._twin, 0, value)

        digits = self._digits - 1
        tiles = [
            Tile("The reading", written(value, digits), ORANGE),
            Tile(
                "The column's fences", f"{written(low, digits)} to {written(high, digits)}", PURPLE
            ),
            Tile("Expected at this moment", written(expected, digits), GREEN),
            Tile(
                "The moment's band", f"{written(lower, digits)} to {written(upper, digits)}", GREEN
            ),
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
