"""Lesson 1: a quantile is a position in the sorted values, and programs disagree on which."""

from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import BLUE, GREY, ORANGE, PURPLE, Chart, padded, put, put_segments
from ..stats.order import QuantileRule, quantile_positions
from .lesson import Lesson, Tile, slider, written
from .samples import TWENTY, take

MOST_LABELLED = 24


class Quantiles(Lesson):
    """Slide a cut point through sorted numbers, under JMP's rule and numpy's."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        sample = take(TWENTY if data is None else data, column, 1, least=2)
        self._values, self._sorted = sample.values, np.sort(sample.values)
        self._places = np.arange(1, len(self._values) + 1)
        self._span = padded(self._values, 0.1)
        self.cut = slider("Cut point p", 0.9, 0, 1, 0.01, ".2f")

        given = Chart("As they came", "order of arrival", "value")
        ranked = Chart("Sorted", "position", "value")
        put(ranked.line(GREY, 1), self._places, self._sorted)
        self._jmp, self._numpy = ranked.line(ORANGE), ranked.line(PURPLE, style="dashed")
        self._level = given.line(ORANGE)
        self._below = []
        for chart, values in ((given, self._values), (ranked, self._sorted)):
            chart.frame((0, len(values) + 1), self._span)
            size = 46 if len(values) <= 100 else 12
            put(chart.dots(BLUE, size, fill=False, stroke=BLUE), self._places, values)
            self._below.append((chart.dots(BLUE, size), values))
            if len(values) <= MOST_LABELLED:
                put(chart.labels(dy=-12), self._places, values, text=list(map(written, values)))
        super().__init__(
            "Quantiles",
            "The p quantile is the value that a share p of the numbers lie below. Slide p: the "
            "filled points are at or below the cut. Where do the two rules agree?",
            [self.cut],
            [given, ranked],
            note=sample.note,
        )
        self._follow(self.cut)

    def _redraw(self) -> None:
        p, n = self.cut.value, len(self._values)
        jmp, jmp_sum = self._apply("jmp", self._jmp, f"JMP    ({n} + 1) × {p:.2f}    ")
        numpy, numpy_sum = self._apply("numpy", self._numpy, f"numpy  1 + ({n} − 1) × {p:.2f}")
        put_segments(self._level, 0, jmp, n + 1, jmp)
        for mark, values in self._below:
            put(mark, self._places[values <= jmp], values[values <= jmp])
        tiles = [
            Tile("JMP's rule (solid)", jmp, ORANGE),
            Tile("numpy's rule (dashed)", numpy, PURPLE),
            Tile("Difference", abs(jmp - numpy)),
            Tile("At or below JMP's cut", f"{np.count_nonzero(self._values <= jmp)} of {n}", BLUE),
        ]
        moral = (
            "The rules agree here. They always do at the median and at the two ends."
            if jmp == numpy
            else "JMP leaves room for unseen values beyond both ends, while numpy calls the least "
            "value 0 and the greatest 1. So JMP's cut is further out, by up to one position, and "
            "that matters most where neighbouring values are far apart."
        )
        self._report(tiles, moral, [jmp_sum, numpy_sum])

    def _apply(self, rule: QuantileRule, mark: Any, formula: str) -> tuple[float, str]:
        """Draw one rule's cut, and write out its arithmetic."""
        p, n = self.cut.value, len(self._values)
        index = float(quantile_positions(n, p, rule))
        value = float(stats.quantiles(self._values, p, rule))
        put(mark, [index + 1, index + 1, 0], [self._span[0], value, value])
        below, above = written(self._sorted[int(index)]), written(self._sorted[int(np.ceil(index))])
        held = rule == "jmp" and not 1 <= round((n + 1) * p, 9) <= n
        working = f"{formula} {'is held at' if held else '='} position {index + 1:.2f}"
        if index % 1:
            working += f", so {below} + {index % 1:.2f} × ({above} − {below})"
        return value, f"{working} {'=' if index % 1 else '→'} {written(value)}"
