"""An Explorer's plots as bqplot figures, and a two-way link from any mark to its selection."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import bqplot as bq
import numpy as np
from bqplot.interacts import BrushSelector

from ..errors import InputError
from ..screening import Screening
from ..stats.arrays import Bools, Floats, Ints
from ..stats.order import BoxSummary, box_summary, sorted_block
from .charts import BLUE, INK, ORANGE, Chart, put
from .drawings import Arrows, Boxes, held_inside, jitter, rescaled

MOST_POINTS = 3000  # beyond this, brushing an SVG lags
MOST_COLUMNS = 10
BOX_VIEW = (-8.0, 8.0)


class Selecting(Protocol):
    """What a figure needs of an `Explorer`: two traits, and a way to follow them."""

    selection: Any

    @property
    def screening(self) -> Screening: ...

    def observe(self, handler: Any, names: Any) -> None: ...

    def unobserve(self, handler: Any, names: Any) -> None: ...


class Link:
    """Keeps `mark.selected` and `explorer.selection` in step until `unlink()`."""

    def __init__(self, explorer: Selecting, mark: Any, rows: Any = None) -> None:
        self._explorer, self._mark = explorer, mark
        self.assign(rows)
        mark.observe(self._to_explorer, "selected")
        explorer.observe(self._to_mark, "selection")

    def assign(self, rows: Any) -> None:
        """Say again which rows the mark's elements stand for, after its data has changed."""
        self._elements, self._rows = _pairs(self._mark, rows, self._explorer.screening)
        self._to_mark()

    def unlink(self) -> None:
        self._mark.unobserve(self._to_explorer, "selected")
        self._explorer.unobserve(self._to_mark, "selection")

    def _showing(self) -> Ints:
        return np.unique(self._elements[np.isin(self._rows, self._explorer.selection)])

    def _to_mark(self, _: object = None) -> None:
        self._made_here = False
        self._mark.selected = self._showing() if len(self._explorer.selection) else None

    def _to_explorer(self, _: object) -> None:
        selected = self._mark.selected
        chosen = np.unique([] if selected is None else selected)
        if np.array_equal(chosen, self._showing()):
            return  # an echo must not shrink the selection to the rows that this mark draws
        if not len(chosen) and not self._made_here and "selected" in self._mark._property_lock:
            # The browser empties a mark when its brush is first drawn, which is nobody's choice.
            self._to_mark()
            return
        self._explorer.selection = np.unique(self._rows[np.isin(self._elements, chosen)])
        self._made_here = True


def link(explorer: Selecting, mark: Any, rows: Any = None) -> Link:
    """Link a bqplot mark to the explorer's selection, in both directions.

    `rows` gives the row that each element of the mark draws, or a list of rows for each (a bar
    that stands for a group). Without it, the mark must have one element per row, in order.
    """
    return Link(explorer, mark, rows)


def _pairs(mark: Any, rows: Any, screening: Screening) -> tuple[Ints, Ints]:
    """Which element stands for which row, as two arrays of equal length."""
    if not isinstance(mark, bq.Mark):
        raise InputError(f"link takes a bqplot mark, not a {type(mark).__name__}.")
    data = mark.sample if mark.has_trait("sample") else getattr(mark, "x", None)
    drawn = None if data is None else np.shape(data)[-1]
    if rows is None:
        rows = screening.rows_of(np.arange(screening.size))
    if drawn is not None and drawn != len(rows):
        raise InputError(
            f"The mark has {drawn:,} elements for {len(rows):,} rows. "
            "Pass rows= with the row that each element draws."
        )
    elements = np.arange(len(rows))
    if len(rows) and np.ndim(next(iter(rows))):
        elements, rows = elements.repeat([len(group) for group in rows]), np.concatenate(rows)
    rows = screening.rows_of(screening.items_of(rows))
    if isinstance(mark, bq.Bins):  # it selects bars, where Hist selects the values in them
        values = np.asarray(mark.sample)[elements]
        low = values.min() if mark.min is None else mark.min
        high = values.max() if mark.max is None else mark.max
        inside = (values >= low) & (values <= high)
        edges = np.histogram_bin_edges(mark.sample, mark.bins, (low, high))
        return np.digitize(values[inside], edges[1:-1]), rows[inside]
    return elements, rows


def _drawn_items(screening: Screening, most: int) -> tuple[Ints, str]:
    """The items to draw, flagged ones last so that they lie on top, and what was left out."""
    flagged, rest = np.flatnonzero(screening.flagged), np.flatnonzero(~screening.flagged)
    if len(flagged) + len(rest) <= most:
        return np.r_[rest, flagged], ""
    said = f"all {len(flagged):,} flagged"
    if len(flagged) > (room := max(most - len(rest), 3 * most // 4)):
        said = f"the worst {room:,} of {len(flagged):,} flagged"
        flagged = flagged[np.argsort(screening.rank[flagged])[:room]]
    sample = np.random.default_rng(0).choice(rest, most - len(flagged), replace=False)
    return np.r_[
        np.sort(sample), flagged
    ], f": {said}, a sample of {len(sample):,} of {len(rest):,} others"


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
        rows, left_out = _drawn_items(screening, (MOST_POINTS - len(worst)) // len(shown))
        wanted = np.zeros_like(drawn)
        wanted[:, rows] = wanted[lines[worst], items[worst]] = True
        drawn &= wanted
        if extra := np.count_nonzero(drawn) - np.count_nonzero(drawn[:, rows]):
            left_out += f", {extra:,} more odd cells"
    lines, items = np.nonzero(drawn)
    return lines, items, outside[lines, items], left_out


class _Points:
    """A brushable scatter linked to an explorer."""

    def __init__(self, explorer: Selecting, chart: Chart) -> None:
        self._explorer = explorer
        self._mark = chart.dots(BLUE, selected_style={"opacity": 1})
        # bqplot drops a mark's selected style whenever it redraws, so rings show the selection.
        self._rings = chart.dots(INK, 56, fill=False, stroke=INK, stroke_width=1)
        self._mark.observe(lambda _: self._ring(), "selected")
        # Flagged points are larger as well as orange.
        self._mark.scales = chart.scales | {"size": bq.LinearScale(min=0, max=1)}
        self._link = Link(explorer, self._mark, [])
        x, y = chart.scales["x"], chart.scales["y"]
        chart.figure.interaction = BrushSelector(x_scale=x, y_scale=y, marks=[self._mark])

    def draw(self, items: Ints, x: Floats, y: Floats, odd: Bools) -> None:
        colours = [ORANGE if each else BLUE for each in odd] or [BLUE]
        look = {
            "colors": colours,
            "size": np.where(odd, 1, 0.12),
            "opacities": np.where(odd, 0.9, 0.4),
        }
        put(self._mark, x, y, default_size=44, **look)
        self._link.assign(self._explorer.screening.rows_of(items))
        self._ring()

    def _ring(self) -> None:
        mark = self._mark
        chosen = np.asarray([] if mark.selected is None else mark.selected, dtype=np.intp)
        put(self._rings, mark.x[chosen], mark.y[chosen])


def _following(explorer: Selecting, chart: Chart, draw: Callable[[Screening], None]) -> Any:
    """The chart's figure, drawn now and again whenever the explorer's settings change."""
    draw(explorer.screening)
    explorer.observe(lambda _: draw(explorer.screening), "screening")
    return chart.figure


def biplot(explorer: Selecting) -> Any:
    """The biplot as a `bqplot.Figure`. Brushing it selects the drawn rows in the explorer."""
    chart = Chart("", "", "", 420)
    points, arrows = _Points(explorer, chart), Arrows(chart)

    def draw(screening: Screening) -> None:
        items, left_out = _drawn_items(screening, MOST_POINTS)
        chart.figure.title = f"Biplot{left_out}"
        x, y = arrows.draw(screening.biplot(), screening.names)
        points.draw(items, x[items], y[items], screening.flagged[items])

    return _following(explorer, chart, draw)


def box_plot(explorer: Selecting, columns: Sequence[str] | None = None) -> Any:
    """Box plots as a `bqplot.Figure`: of `columns`, or else the ten with most cells outside."""
    chart = Chart("", "IQRs from the median", "", 420)
    chart.frame(BOX_VIEW)
    boxes, points = Boxes(chart, 0.17), _Points(explorer, chart)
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
        x = held_inside((table[lines, items] - centre[lines]) / unit[lines], BOX_VIEW)
        points.draw(items, x, jitter(len(items), 0.1) - lines - 0.36, odd)

    return _following(explorer, chart, draw)


def _units(box: BoxSummary, lower: Floats, upper: Floats) -> Floats:
    """Each column's IQR; for a column without one, what puts its fences halfway to the edge."""
    fenced = (upper - lower) / BOX_VIEW[1]
    fallback = np.where(np.isfinite(fenced) & (fenced > 0), fenced, 1.0)
    return np.where(box.q3 > box.q1, box.q3 - box.q1, fallback)
