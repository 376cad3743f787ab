"""Lesson 1: a quantile is a position in the sorted values, and programs disagree on which."""

from typing import Any

import numpy as np

from .. import stats
from ..figures.charts import Chart, Span, held_inside, padded, put, put_segments
from ..figures.colours import BLUE, GREY, ORANGE, PURPLE
from ..figures.drawings import bulk_span, dot_size, titled
from ..stats.order import QuantileRule, quantile_positions
from ..support.arrays import Floats
from .lesson import Lesson, Tile, numeral, term
from .samples import take
from .sliders import Slider

TWENTY = (31, 12, 47, 25, 8, 95, 38, 19, 54, 27, 15, 62, 22, 41, 5, 34, 130, 29, 44, 17)
FIRST_CUT = 0.9
MOST_LABELLED = 24
LETTERS_ACROSS = 60  # how many fit side by side in a chart
HEADROOM = 0.07  # the share of the view that is added on top, for the highest value's label
CLOSE_UP = 5  # values on show of a longer column, where a whole position is less than a pixel
STRETCH = 4  # IQRs beyond the quartiles that a wild value may pull an axis


class Quantiles(Lesson):
    """Slide a cut point through sorted numbers, under JMP's rule and numpy's."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        sample = take(TWENTY if data is None else data, column, 1, least=2)
        self._values, self._sorted = sample.values, np.sort(sample.values)
        count = len(self._values)
        self._whole = count <= MOST_LABELLED
        self._digits = sample.digits + (0 if self._whole else 1)
        self._places = np.arange(1, count + 1)
        self.cut = Slider("Cut point p", _telling_cut(self._values), 0, 1, 2)

        (name,) = sample.names
        self._given = Chart("", "order of arrival", name)
        self._ranked = Chart("Sorted" if self._whole else "Sorted, near the cut", "position", name)
        self._steps, self._level = self._ranked.line(GREY, 1), self._given.line(ORANGE)
        self._jmp, self._numpy = self._ranked.line(ORANGE), self._ranked.line(PURPLE, 2, "dashed")
        self._given_points = _Points(self._given, dot_size(count))
        self._ranked_points = _Points(self._ranked, dot_size(CLOSE_UP))
        super().__init__(
            "Quantiles",
            "The p quantile is the value that a share p of the numbers lie below. Slide p: the "
            "filled points are at or below the cut. Where do the two rules agree?",
            [self.cut],
            [self._given, self._ranked],
            note=sample.note,
        )
        self._follow(self.cut)

    def _redraw(self) -> None:
        p, n = self.cut.shown, len(self._values)
        jmp_at, jmp, jmp_sum = self._apply("jmp", f"JMP    ({n} + 1) × {p:.2f}    ")
        numpy_at, numpy, numpy_sum = self._apply("numpy", f"numpy  1 + ({n} − 1) × {p:.2f}")

        span = _view(self._values, [jmp] if self._whole else [])
        self._given_points.draw(self._places, self._values, span, jmp, self._digits)
        self._given.figure.title = titled("As they came", self._values, span)
        put_segments(self._level, 0, held_inside(jmp, span), n + 1, held_inside(jmp, span))

        first = int(np.clip(round(jmp_at) - 1 - CLOSE_UP // 2, 0, max(n - CLOSE_UP, 0)))
        near = slice(None) if self._whole else slice(first, first + CLOSE_UP)
        places, values = self._places[near], self._sorted[near]
        span = _view(values, [jmp, numpy])
        self._ranked_points.draw(places, values, span, jmp, self._digits)
        put(self._steps, places, values)
        for mark, at, value in ((self._jmp, jmp_at, jmp), (self._numpy, numpy_at, numpy)):
            put(mark, [at, at, places[0] - 1], [span[0], value, value])

        tiles = [
            Tile("JMP's rule (solid)", jmp, ORANGE),
            Tile("numpy's rule (dashed)", numpy, PURPLE),
            Tile("Difference", abs(jmp - numpy)),
            Tile("At or below JMP's cut", f"{np.sum(self._values <= jmp):,} of {n:,}", BLUE),
        ]
        if jmp != numpy:
            conclusion = (
                "JMP leaves room for unseen values beyond both ends, while numpy calls the least "
                "value 0 and the greatest 1. So JMP's cut is further out, by up to one position, "
                "and that matters most where neighbouring values are far apart."
            )
        elif p in (0, 0.5, 1):
            conclusion = "The rules agree here. They always do at the median and at the two ends."
        else:
            conclusion = "The rules agree here only because the values at both positions are equal."
        self._report(tiles, conclusion, [jmp_sum, numpy_sum])

    def _apply(self, rule: QuantileRule, formula: str) -> tuple[float, float, str]:
        """One rule's position and value, and its arithmetic written out."""
        p, n, digits = self.cut.shown, len(self._values), self._digits
        index = round(float(quantile_positions(n, p, rule)), 9)
        value = float(stats.quantiles(self._values, p, rule))
        below, above = self._sorted[[int(index), int(np.ceil(index))]]
        held = rule == "jmp" and not 1 <= round((n + 1) * p, 9) <= n
        working = f"{formula} {'is held at' if held else '='} position {index + 1:.2f}"
        if index % 1:
            gap = f"{numeral(above, digits)} − {term(below, digits)}"
            working += f", so {numeral(below, digits)} + {index % 1:.2f} × ({gap})"
        return index + 1, value, f"{working} {'=' if index % 1 else '→'} {numeral(value, digits)}"


def _telling_cut(values: Floats) -> float:
    """The cut nearest the usual one at which ties do not hide that the rules differ."""
    cuts = np.arange(101) / 100
    agree = stats.quantiles(values, cuts) == stats.quantiles(values, cuts, "numpy")
    return float(cuts[np.argmin(agree + np.abs(cuts - FIRST_CUT))])


def _view(values: Floats, cuts: list[float]) -> Span:
    return padded([*bulk_span(values, STRETCH, 0.25), *cuts], 0.03)


class _Points:
    """Values by their place, filled where they are at or below a cut."""

    def __init__(self, chart: Chart, size: int) -> None:
        self._chart, self._names = chart, chart.labels(dy=-12)
        self._all = chart.dots(BLUE, size, fill=False, stroke=BLUE, stroke_width=1)
        self._below = chart.dots(BLUE, size)

    def draw(self, places: Any, values: Floats, span: Span, cut: float, digits: int) -> None:
        top = span[1] + HEADROOM * (span[1] - span[0])
        self._chart.frame((places[0] - 1, places[-1] + 1), (span[0], top))
        heights = held_inside(values, span)
        put(self._all, places, heights)
        put(self._below, places[values <= cut], heights[values <= cut])
        if len(values) <= MOST_LABELLED:
            texts = [numeral(value, digits) for value in values]
            every = -(-len(texts) * max(map(len, texts)) // LETTERS_ACROSS)
            named = slice((len(texts) - 1) % every, None, every)
            put(self._names, places[named], heights[named], text=texts[named])
