"""An Explorer's box plots and biplot, as bqplot figures that share its selection."""

from collections.abc import Callable, Sequence
from typing import Any

import bqplot as bq
import numpy as np
from bqplot.interacts import BrushSelector

from ..errors import InputError
from ..screening import Screening
from ..stats.order import BoxSummary, box_summary, sorted_block
from ..support.arrays import Bools, Floats, Ints
from .charts import Chart, held_inside, put
from .colours import BLUE, INK, ORANGE
from .drawings import Arrows, BoxMarks, jitter, rescaled
from .linked import Selecting, erase_brush

MOST_POINTS = 3000  # beyond this, brushing an SVG lags
MOST_COLUMNS = 10
FEW_FLAGGED = 300  # more are drawn small, or they would cover the rest
BOX_VIEW = (-8.0, 8.0)
STRIP, STRIP_REACH = 0.36, 0.1  # how far under its box a column's points lie, and how scattered
BOX_HALF_HEIGHT = 0.17

# The items inside a rectangle, given its ranges in x and y, whether they are drawn or not.
Within = Callable[[Floats, Floats], Ints]


def _drawn_items(screening: Screening, most: int) -> tuple[Ints, str]:
    """The items to draw, flagged ones last so that they lie on top, and what was left out."""
    flagged, rest = np.flatnonzero(screening.flagged), np.flatnonzero(~screening.flagged)
    if len(flagged) + len(rest) <= most:
        return np.r_[rest, flagged], ""
    said = f"all {len(flagged):,} flagged"
    if len(flagged) > (room := max(most - len(rest), 3 * most // 4)):
        said = f"worst {room:,} of {len(flagged):,} flagged"
        flagged = flagged[np.argsort(screening.rank[flagged])[:room]]
    sample = np.random.default_rng(0).choice(rest, most - len(flagged), replace=False)
    return np.r_[np.sort(sample), flagged], f": {said} and a sample"


def _drawn_cells(screening: Screening, shown: list[int]) -> tuple[Ints, Ints, Bools, str]:
    """The line, item and flag of each cell to draw, and what was left out."""
    outside = np.zeros((len(shown), screening.size), dtype=np.bool_)
    for line, column in zip(outside, shown, strict=True):
        line[screening.outside(screening.names[column])] = True
    drawn = ~np.isnan([screening.numbers[column] for column in shown])
    left_out = ""
    if np.count_nonzero(drawn) > MOST_POINTS:
        lines, items = np.nonzero(outside)
        worst = np.argsort(screening.rank[items])[: MOST_POINTS // 2]
        rows, _ = _drawn_items(screening, (MOST_POINTS - len(worst)) // len(shown))
        wanted = np.zeros_like(drawn)
        wanted[:, rows] = wanted[lines[worst], items[worst]] = True
        drawn &= wanted
        left_out = f": {np.sum(drawn & outside):,} of {len(items):,} odd cells and a sample"
    lines, items = np.nonzero(drawn)
    return lines, items, outside[lines, items], left_out


class _Points:
    """A scatter that rings the explorer's selection, under a brush that sets it."""

    def __init__(self, explorer: Selecting, chart: Chart) -> None:
        self._explorer, self._figure = explorer, chart.figure
        # Flagged points are larger as well as orange.
        self._mark = chart.dots(BLUE)
        self._mark.scales = chart.scales | {"size": bq.LinearScale(min=0, max=1)}
        self._rings = chart.dots(INK, 56, fill=False, stroke=INK, stroke_width=1)
        # The brush is given no mark, since the browser would select only what is drawn.
        self._brush = BrushSelector(x_scale=chart.scales["x"], y_scale=chart.scales["y"])
        self._figure.interaction = self._brush
        self._brushed: list[int] | None = None
        self._brush.observe(self._select, ["selected", "brushing"])
        explorer.observe(self._follow_selection, "selection")

    def draw(self, items: Ints, x: Floats, y: Floats, odd: Bools, within: Within) -> None:
        colours = [ORANGE if each else BLUE for each in odd] or [BLUE]
        look = {"size": np.where(odd, 1, 0.12), "opacities": np.where(odd, 0.9, 0.4)}
        size = 44 if odd.sum() <= FEW_FLAGGED else 16
        put(self._mark, x, y, colors=colours, default_size=size, **look)
        self._rows, self._within = self._explorer.screening.rows_of(items), within
        self._brushed = None  # the points have moved from under the brush
        self._follow_selection()

    def _select(self, _: object) -> None:
        corners, screening = self._brush.selected, self._explorer.screening
        if self._brush.brushing and screening.size > MOST_POINTS:
            return  # a long table waits for the release
        if corners is not None:
            items = self._within(*np.sort(corners, axis=0).T)
            self._brushed = np.unique(screening.rows_of(items)).tolist()
            self._explorer.selection = self._brushed
        elif self._brushed is not None:
            self._brushed, self._explorer.selection = None, []

    def _follow_selection(self, _: object = None) -> None:
        if self._explorer.selection != self._brushed:
            self._brushed = None
            erase_brush(self._figure)
        chosen = np.isin(self._rows, self._explorer.selection)
        put(self._rings, self._mark.x[chosen], self._mark.y[chosen])


def _between(values: Floats, ends: Floats) -> Bools:
    return np.asarray((ends[0] <= values) & (values <= ends[1]))


def _following(explorer: Selecting, chart: Chart, draw: Callable[[Screening], None]) -> Any:
    """The chart's figure, drawn now and again whenever the explorer's settings change."""
    if not explorer.screening.names:
        raise InputError("This figure draws numeric columns, and none was screened.")

    def redraw(_: object = None) -> None:
        if explorer.screening.names:  # the last numeric column can be switched off
            draw(explorer.screening)

    redraw()
    explorer.observe(redraw, "screening")
    return chart.figure


def biplot(explorer: Selecting) -> Any:
    """The biplot as a `bqplot.Figure`. Brushing it selects rows in the explorer."""
    chart = Chart("", "", "", 420)
    points, arrows = _Points(explorer, chart), Arrows(chart)

    def draw(screening: Screening) -> None:
        items, left_out = _drawn_items(screening, MOST_POINTS)
        chart.figure.title = f"Biplot{left_out}"
        x, y = arrows.draw(screening.biplot(), screening.names)

        def within(across: Floats, up: Floats) -> Ints:
            return np.flatnonzero(_between(x, across) & _between(y, up))

        points.draw(items, x[items], y[items], screening.flagged[items], within)

    return _following(explorer, chart, draw)


def box_plot(explorer: Selecting, columns: Sequence[str] | None = None) -> Any:
    """Box plots as a `bqplot.Figure`: of `columns`, or else the ten with most cells outside."""
    chart = Chart("", "IQRs from the median", "", 420)
    chart.frame(BOX_VIEW)
    boxes, points = BoxMarks(chart, BOX_HALF_HEIGHT), _Points(explorer, chart)
    if unknown := set(columns or ()) - set(explorer.screening.names):
        raise InputError(
            f"{', '.join(sorted(unknown))} is not among the screened columns: "
            f"{', '.join(explorer.screening.names[:20])}."
        )

    def draw(screening: Screening) -> None:
        names = list(screening.names)
        worst = np.argsort(-screening.outside_counts.sum(axis=0), kind="stable")[:MOST_COLUMNS]
        shown = [names.index(name) for name in columns or () if name in names] or list(worst)
        chart.name_rows([names[column] for column in shown])
        chart.scales["y"].min -= 0.1  # room for the points under the last box
        lines, items, odd, left_out = _drawn_cells(screening, shown)
        chart.figure.title = f"Box plots{left_out}"

        table = np.array([screening.numbers[column] for column in shown])
        box = box_summary(sorted_block(table.T))
        lower, upper = np.array([screening.fence_bounds(names[at]) for at in shown])[:, :, 0].T
        centre, unit = box.median, _units(box, lower, upper)
        boxes.draw(rescaled(box, centre, unit))
        if len(screening.groups) == 1:  # otherwise each group has its own fences
            boxes.fence((lower - centre) / unit, (upper - centre) / unit, 0.5, 0.25)
        x = held_inside((table - centre[:, None]) / unit[:, None], BOX_VIEW)
        scattered = jitter(screening.size, STRIP_REACH) - STRIP

        def within(across: Floats, up: Floats) -> Ints:
            """A brush across a box takes all of that column's values in its range."""
            inside = np.zeros(screening.size, dtype=np.bool_)
            for line, values in enumerate(x):
                on_box = up[0] <= -line <= up[1]
                inside |= _between(values, across) & (on_box | _between(scattered - line, up))
            return np.flatnonzero(inside)

        points.draw(items, x[lines, items], scattered[items] - lines, odd, within)

    return _following(explorer, chart, draw)


def _units(box: BoxSummary, lower: Floats, upper: Floats) -> Floats:
    """Each column's IQR; for a column without one, what puts its fences halfway to the edge."""
    fenced = (upper - lower) / BOX_VIEW[1]
    fallback = np.where(np.isfinite(fenced) & (fenced > 0), fenced, 1.0)
    return np.where(box.q3 > box.q1, box.q3 - box.q1, fallback)
