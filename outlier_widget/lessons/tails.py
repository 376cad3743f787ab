"""Lesson 3: how the tail quantile and Q set the fences, and what they cost in false alarms."""

from typing import Any

import bqplot as bq
import numpy as np
from scipy import special

from .. import stats
from ..figures.charts import Chart, held_inside, padded, put, put_histogram, put_segments
from ..figures.colours import BLUE, INK, ORANGE
from ..figures.drawings import bulk_span, dot_size, jitter, titled
from ..support.arrays import Floats
from .lesson import Lesson, Tile, choice, html_table, numeral, term
from .samples import MOST_POINTS, take
from .sliders import Slider

OWN, NORMAL = "Your data", "Normal"
CHANCE = 3  # standard deviations of a count that luck alone may give
TAILS, QS = np.arange(1, 41) / 100, np.arange(41) / 10
TABLE_TAILS, TABLE_QS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3), (0.5, 1.0, 1.5, 2.0, 3.0)
# Each contour's share per tail, and the tail quantile at which it is labelled.
CONTOURS = {1e-1: 0.33, 1e-2: 0.31, 1e-3: 0.29, 1e-5: 0.25, 1e-9: 0.19}


def normal_share(tail: float, q: float) -> float:
    """The share of a normal distribution beyond each one of the two fences."""
    edge = special.ndtri(np.array([tail]))
    lower, _ = stats.QuantileRangeThreshold(tail, q).beyond(edge, -edge)
    return float(special.ndtr(lower[0]))


def percent(share: float) -> str:
    return f"{100 * share:.4f}%" if share >= 5e-7 else "< 0.0001%"


def _examples() -> dict[str, Floats]:
    rng = np.random.default_rng(4)
    return {
        NORMAL: rng.normal(size=1000),
        "Skewed": rng.lognormal(0, 0.7, 1000),
        "Heavy-tailed": rng.standard_t(2.5, 1000),
    }


class TailAndQ(Lesson):
    """Move the two settings of the quantile range rule, by slider or on a contour map."""

    def __init__(self, data: Any = None, column: str | None = None) -> None:
        own = None if data is None else take(data, column, 1, most=100 * MOST_POINTS)
        self._samples = ({OWN: own.values} if own else {}) | _examples()
        self._digits = own.digits if own else self._digits
        self._own_name = own.names[0] if own else ""
        self.sample = choice(self._samples)
        self.tail = Slider("Tail", 0.25, TAILS[0], TAILS[-1], 2)
        self.q = Slider("Q", 1.5, QS[0], QS[-1], 1)

        chart = self._chart = Chart("", "value", "count", 320)
        self._range, self._bars = chart.area(BLUE, 0.1, 0), chart.area(BLUE, 0.45)
        self._fences, self._flagged = chart.line(ORANGE, style="dashed"), chart.flags(36, 0.8)
        self._range_name = chart.labels(BLUE)
        self._fence_names = chart.labels(ORANGE, "end", -4), chart.labels(ORANGE, "start", 4)
        contours = self._contour_map()
        super().__init__(
            "Tail and Q",
            "The range runs from the tail quantile to its mirror image, and each fence lies Q "
            "ranges further out. Move the sliders or click the map. JMP starts at 0.10 and 3.",
            [self.sample, self.tail, self.q],
            [chart, contours],
            note=own.note if own else "",
        )
        self._follow(self.sample, self.tail, self.q)

    def _contour_map(self) -> Chart:
        chart = Chart("Share of a normal distribution beyond each fence", "tail", "Q", 320)
        chart.frame((TAILS[0] - 0.005, TAILS[-1] + 0.005), (QS[0] - 0.05, QS[-1] + 0.05))
        tails = np.linspace(0.005, 0.405, 81)

        def q_for(share: float, tail: Any) -> Any:
            return (special.ndtri(share) / special.ndtri(tail) - 1) / 2

        for share in CONTOURS:
            band = chart.area(BLUE, 0.13)
            put(band, np.r_[tails, 0.5, 0.5, 0], np.r_[q_for(share, tails), 50, -1, -1])
        put(
            chart.labels(),
            list(CONTOURS.values()),
            [q_for(*contour) for contour in CONTOURS.items()],
            text=["10%", "1%", "0.1%", "0.001%", "1 in a billion"],
        )
        self._here = chart.dots(ORANGE, 130, stroke=INK)
        # bqplot reports clicks on marks only, so a clear grid lies over the map.
        self.grid = bq.GridHeatMap(
            row=np.r_[QS - 0.05, QS[-1] + 0.05],
            column=np.r_[TAILS - 0.005, TAILS[-1] + 0.005],
            color=np.zeros((len(QS), len(TAILS))),
            scales={
                "row": chart.scales["y"],
                "column": chart.scales["x"],
                "color": bq.ColorScale(colors=["rgba(0,0,0,0)"] * 2, min=0, max=1),
            },
            stroke="rgba(0,0,0,0)",
            interactions={},
        )
        self.grid.on_element_click(self._choose)
        chart.figure.marks = [*chart.figure.marks, self.grid]
        return chart

    def _choose(self, _: Any, event: dict[str, Any]) -> None:
        cell = event["data"]
        self.tail.value, self.q.value = TAILS[cell["columnNum"]], QS[cell["rowNum"]]

    def _redraw(self) -> None:
        values = self._samples[self.sample.value]
        tail, q = self.tail.shown, self.q.shown
        low, high = stats.quantiles(values, [tail, 1 - tail])
        found = stats.quantile_range(values, tail, q)
        lower, upper = found.lower[0], found.upper[0]

        # The view holds JMP's default fences and stays still while the sliders move.
        usual = stats.quantile_range(values)
        span = padded([*bulk_span(values, 1, 0.1), usual.lower[0], usual.upper[0]], 0.06)
        top = put_histogram(self._bars, values, span, 70)
        self._chart.frame(span, (0, 1.25 * top))
        self._chart.x_axis.label = self._own_name if self.sample.value == OWN else "value"
        self._chart.figure.title = titled("The sample", values, span)
        put(self._range, [low, low, high, high], np.array([0, 1.1, 1.1, 0]) * top)
        put(self._range_name, (low + high) / 2, 1.17 * top, text=["range"])
        put_segments(self._fences, [lower, upper], 0, [lower, upper], 1.12 * top)
        for mark, fence in zip(self._fence_names, (lower, upper), strict=True):
            put(mark, fence, 1.05 * top, text=["fence"], visible=bool(span[0] < fence < span[1]))
        outside = values[found.flags][:MOST_POINTS]
        heights = top * (0.6 + jitter(len(outside), 0.2))
        put(self._flagged, held_inside(outside, span), heights, default_size=dot_size(len(outside)))
        put(self._here, tail, q)

        tiles = [
            Tile("Lower fence", lower, ORANGE),
            Tile("Upper fence", upper, ORANGE),
            Tile("Flagged", f"{found.flags.sum():,} of {len(values):,}"),
            Tile("Normal share per tail", percent(normal_share(tail, q)), BLUE),
        ]
        reach = q * (high - low)
        a, b, gap, below, above = (
            numeral(each, self._digits)
            for each in (low, high, high - low, low - reach, high + reach)
        )
        working = [
            f"range = quantile {1 - tail:.2f} − quantile {tail:.2f} "
            f"= {b} − {term(low, self._digits)} = {gap}",
            f"lower = {a} − {q:g} × {gap} = {below}",
            f"upper = {b} + {q:g} × {gap} = {above}",
        ]
        if (lower, upper) != stats.QuantileRangeThreshold(tail, q).beyond(low, high):
            working.append("Nearly all values are equal, so the others set wider fences.")
        expected = 2 * normal_share(tail, q) * len(values)
        conclusion = _conclusion(self.sample.value, len(values), expected, int(found.flags.sum()))
        self._report(tiles, conclusion, working, _share_table(tail, q))


def _conclusion(sample: str, size: int, expected: float, flagged: int) -> str:
    counts = (
        f"At these settings a normal distribution puts {expected:,.1f} of {size:,} values outside "
        f"the fences, and this sample has {flagged:,}."
    )
    if abs(flagged - expected) <= CHANCE * np.sqrt(expected) + 1:
        verdict = "That is about the same."
    elif sample == NORMAL:
        verdict = "The gap is chance, since a sample's quantiles are only estimates."
    elif flagged > expected:
        verdict = "It has more, as its tails reach further than normal ones."
    else:
        verdict = "It has fewer, as less of it lies just beyond the range."
    if not flagged:
        return f"{counts} {verdict}"
    if sample == OWN:
        return f"{counts} {verdict} A flag says that a value is far out, and not that it is wrong."
    return f"{counts} {verdict} This sample has no errors, so every flag is a false alarm."


def _share_table(tail: float, q: float) -> str:
    listed = tail in TABLE_TAILS and q in TABLE_QS
    return html_table(
        "Share of a normal distribution beyond each fence",
        ["", *(f"tail {each:.2f}" for each in TABLE_TAILS)],
        [[f"Q = {k:g}", *(percent(normal_share(t, k)) for t in TABLE_TAILS)] for k in TABLE_QS],
        (TABLE_QS.index(q), 1 + TABLE_TAILS.index(tail)) if listed else None,
    )
