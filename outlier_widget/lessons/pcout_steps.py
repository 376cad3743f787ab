"""Lesson 7: PCOut one step at a time, and then beside two other methods."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import ipywidgets as widgets
import numpy as np

from .. import stats
from ..detectors.settings import FENCES
from ..errors import InputError
from ..figures.charts import Chart, held_inside, put
from ..figures.colours import BLUE, GREY, INK, ORANGE
from ..figures.drawings import Arrows, BoxMarks, dot_size, jitter
from ..screening.results.compare import compare_methods
from ..screening.tables import screen
from ..stats.order import box_summary, sorted_block
from ..stats.principal_components import WEIGHT_FLOOR
from ..support.arrays import Bools, Floats
from .lesson import Lesson, Tile, choice, html_table
from .samples import company_ratios, take
from .sliders import Slider

STEPS = {
    "1 Scale": "Each column is centred on its median and divided by its MAD, so that units do not "
    "matter and outliers cannot set the scale.",
    "2 Components": "Principal components replace the columns. Those that hold 99% of the variance "
    "are kept, and each is scaled by median and MAD again.",
    "3 Kurtosis": "A component whose fourth moment is far from the normal 3 probably shows "
    "outliers, so it gets more say in the next step.",
    "4 Location": "Distance on the weighted components finds rows that are shifted. The nearest "
    "third keep full weight, which falls to zero 2.5 MADs above the median.",
    "5 Scatter": "Distance on all components alike finds rows that are merely spread wide. Here "
    "the χ² distribution says where the weight falls.",
    "6 Combine": "The final weight is (location + 0.25) × (scatter + 0.25) ÷ 1.25². A row is "
    "flagged when that is at or below the cut-off, which is under the curve.",
    "7 Compare": "A flag says that a row is far from normal, and not that it is wrong: all three "
    "methods take a long tail for outliers.",
}
REMOVALS = ("PCOut", "Kurtosis", "Mahalanobis", "union", "intersection")
SCALED_VIEW = (-4.0, 12.0)
MOST_BOXES = 12
FEWEST_TO_REFIT = 5


class _FlaggedBiplot:
    """A biplot whose flagged points are drawn on top."""

    def __init__(self, size: int) -> None:
        self.chart = Chart("", "", "", 360)
        self._kept, self._flagged = self.chart.dots(BLUE, size, 0.45), self.chart.flags(size, 0.7)
        self._arrows = Arrows(self.chart)

    def draw(self, title: str, screening: Any, flags: Bools) -> None:
        self.chart.figure.title = title
        x, y = self._arrows.draw(screening.biplot(), screening.names)
        put(self._kept, x[~flags], y[~flags])
        put(self._flagged, x[flags], y[flags])


class PCOutSteps(Lesson):
    """Walk through PCOut, and compare it with Mahalanobis distance and the kurtosis method."""

    def __init__(self, data: Any = None, columns: Sequence[str] | None = None) -> None:
        self._sample = take(company_ratios() if data is None else data, columns, None, least=20)
        try:
            self._fit = stats.pcout(self._sample.rows)
        except stats.NotApplicable as reason:
            raise InputError(f"PCOut cannot run on this data. {reason}") from reason
        self._screening = self._screen(np.ones(len(self._sample.rows), dtype=np.bool_))
        self.step = choice(STEPS)
        self.cutoff = Slider("Weight cut-off", 0.25, 0.05, 0.6, 2)
        self.removal = widgets.Dropdown(options=REMOVALS, description="Remove")

        size = dot_size(len(self._sample.rows))
        self._before, self._after = _FlaggedBiplot(size), _FlaggedBiplot(size)
        self._final = Chart("The two weights together", "location weight", "scatter weight", 360)
        self._final.frame((-0.04, 1.04), (-0.04, 1.04))
        self._kept, self._flagged = self._final.dots(BLUE, size, 0.5), self._final.flags(size)
        self._boundary = self._final.line(INK, 1.5, "dashed")
        fit, rule = self._fit, self._fit.rule
        self._charts = [
            self._scaled_columns(),
            _bars("Variance in each kept component", "share of the variance", rule.shares),
            _bars("Each component's say", "kurtosis weight", rule.kurtosis_weights),
            _weight_curve("location", rule.location, fit.location_distances),
            _weight_curve("scatter", rule.scatter, fit.scores),
            self._final,
        ]
        synthetic = "The data is synthetic: 744 invented company-years with skewed ratios."
        super().__init__(
            "PCOut, step by step",
            "PCOut gives every row a weight, and flags the light ones. Go through the steps in "
            "order; the biplot shows where they lead, with flagged rows as diamonds.",
            [self.step],
            [self.cutoff, self.removal],
            [self._before.chart],
            note=synthetic if data is None else self._sample.note,
        )
        self._follow(self.step, self.cutoff, self.removal)

    def _screen(self, kept: Bools) -> Any:
        """Only its biplot is wanted, so it runs the cheapest method."""
        rows = self._sample.frame.filter(kept)
        return screen(rows, columns=self._sample.names, missing_codes=[], methods=[FENCES])

    def _scaled_columns(self) -> Chart:
        scaled = self._fit.rule.scaling.columns_of(self._sample.rows)[:MOST_BOXES]
        hidden = len(self._sample.names) > MOST_BOXES
        title = f"The first {MOST_BOXES} columns, scaled" if hidden else "The columns, scaled"
        chart = Chart(title, "MADs from the median", "", 360)
        chart.name_rows(self._sample.names[:MOST_BOXES])
        chart.frame(SCALED_VIEW)
        box = box_summary(sorted_block(scaled.T))
        BoxMarks(chart).draw(box)
        beyond = (scaled < box.low_whisker[:, None]) | (scaled > box.high_whisker[:, None])
        heights = jitter(beyond.sum(), 0.15) - np.nonzero(beyond)[0]
        dots = chart.dots(BLUE, dot_size(len(self._sample.rows)), 0.5)
        put(dots, held_inside(scaled[beyond], SCALED_VIEW), heights)
        return chart

    @cached_property
    def _other_methods(self) -> tuple[dict[str, Bools], dict[str, str]]:
        flags, skipped = {}, {}
        for name, method in (("Mahalanobis", stats.mahalanobis), ("Kurtosis", stats.kurtosis)):
            try:
                flags[name] = method(self._sample.rows).flags
            except stats.NotApplicable as reason:
                skipped[name] = str(reason)
        return flags, skipped

    def _redraw(self) -> None:
        fit, cutoff, place = self._fit, self.cutoff.shown, self.step.index
        flags = fit.weights <= cutoff
        comparing = place == len(self._charts)
        self.removal.layout.display = None if comparing else "none"
        second = self._after.chart if comparing else self._charts[place]
        figures = [self._before.chart.figure, second.figure]
        self.children[-2].children = figures if comparing else figures[::-1]
        if comparing:
            self._show_comparison(flags)
            return
        self._before.draw("The result", self._screening, flags)
        for mark, chosen in ((self._kept, ~flags), (self._flagged, flags)):
            put(mark, fit.location_weights[chosen], fit.scatter_weights[chosen])
        across = np.linspace(-0.04, 1.04, 60)
        product = cutoff * (1 + WEIGHT_FLOOR) ** 2
        put(self._boundary, across, product / (across + WEIGHT_FLOOR) - WEIGHT_FLOOR)
        tiles = [
            Tile("Components kept", f"{len(fit.rule.shares)} of {len(self._sample.names)}"),
            Tile("No location weight", int((fit.location_weights == 0).sum())),
            Tile("No scatter weight", int((fit.scatter_weights == 0).sum())),
            Tile("PCOut flags", f"{flags.sum():,} of {len(flags):,}", ORANGE),
        ]
        on_shares = self._on_the_shares() if self.step.value.endswith("Components") else ""
        self._report(tiles, STEPS[self.step.value] + on_shares)

    def _on_the_shares(self) -> str:
        rule, drawn = self._fit.rule, self._screening.biplot().shares[0]
        scaled = rule.scaling.columns_of(self._sample.rows)
        squares = np.square(scaled - scaled.mean(axis=1, keepdims=True)).sum(axis=0)
        return (
            f" The first holds {rule.shares[0]:.0%} here and {drawn:.0%} in the biplot, which has "
            "components of its own: it pulls wild values in and gives each column the same "
            "variance. PCOut counts them in full, and its wildest row alone makes "
            f"{squares.max() / squares.sum():.0%} of the variance."
        )

    def _show_comparison(self, pcout_flags: Bools) -> None:
        others, skipped = self._other_methods
        found = compare_methods(self._screening, others | {"PCOut": pcout_flags}, skipped)
        name = self.removal.value if self.removal.value in found.flags else "PCOut"
        removed = found.flags[name]
        self._before.draw(f"Before: {name} flags {removed.sum():,} rows", self._screening, removed)
        left = int((~removed).sum())
        after = self._screen(~removed) if left >= FEWEST_TO_REFIT else None
        if after is not None and after.names:
            self._after.draw(f"After: refitted to {left:,} rows", after, removed[~removed])
        else:
            self._after.draw("After: too little is left to refit", self._screening, removed)
        tiles = [
            Tile(method[0].upper() + method[1:], int(mask.sum()))
            for method, mask in found.flags.items()
        ]
        overlaps = html_table(
            "Rows that two methods share",
            ["methods", "flagged by both", "by either"],
            [(f"{a} and {b}", both, either) for a, b, both, either in found.overlaps.iter_rows()],
        )
        reasons = [f"{method} did not run. {why}" for method, why in skipped.items()]
        counts = {method: int(found.flags[method].sum()) for method in (*others, "PCOut")}
        listed = ", ".join(f"{method} flags {count:,}" for method, count in counts.items())
        conclusion = f"Of {len(removed):,} rows, {listed}."
        if "Mahalanobis" in counts and sorted(counts.values())[1] > counts["Mahalanobis"]:
            conclusion += " Mahalanobis flags the fewest, as far rows swell its own yardstick."
        self._report(tiles, f"{conclusion} {STEPS[self.step.value]}", reasons, overlaps)


def _bars(title: str, label: str, heights: Floats) -> Chart:
    chart = Chart(title, "component", label, 360)
    places = np.arange(1.0, len(heights) + 1)
    chart.frame((0.3, len(heights) + 0.7), (0, 1.15 * heights.max()))
    edges = (places[:, None] + [-0.38, -0.38, 0.38, 0.38]).ravel()
    put(chart.area(BLUE, 0.5), edges, np.outer(heights, [0, 1, 1, 0]).ravel())
    if len(heights) <= MOST_BOXES:
        chart.x_axis.tick_values = places
        put(chart.labels(dy=-10), places, heights, text=[f"{share:.0%}" for share in heights])
    return chart


def _weight_curve(name: str, phase: stats.Phase, distances: Floats) -> Chart:
    chart = Chart(f"From distance to {name} weight", f"{name} distance", "weight", 360)
    span = (0.0, 2 * phase.none)
    chart.frame(span, (-0.08, 1.12))
    along = np.linspace(*span, 200)
    put(chart.line(GREY, 1.5), along, phase.weights(along))
    heights = phase.weights(distances) + jitter(len(distances), 0.02)
    put(chart.dots(BLUE, dot_size(len(distances)), 0.4), held_inside(distances, span), heights)
    names = [f"full weight up to {phase.full:.2f}", f"none from {phase.none:.2f}"]
    put(chart.labels(INK, "start", 6, -16), [phase.full, phase.none], [1, 0], text=names)
    return chart
