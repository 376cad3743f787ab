"""An Explorer's plots as bqplot figures, and a two-way link from any mark to its selection."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import bqplot as bq
import numpy as np
from bqplot.interacts import BrushSelector

from ..errors import InputError
from ..screening.base import Screening
from ..stats import BoxSummary, box_summary, sorted_block
from ..stats.arrays import Floats, Ints
from .charts import BLUE, INK, ORANGE, Chart, put
from .drawings import Arrows, Boxes, held_inside, jitter, rescaled

if TYPE_CHECKING:
    from ..widget import Explorer

MOST_POINTS = 3000  # beyond this, brushing an SVG lags
MOST_COLUMNS = 10
BOX_VIEW = (-8.0, 8.0)


class Link:
    """Keeps `mark.selected` and `explorer.selection` in step until `unlink()`."""

    def __init__(self, explorer: "Explorer", mark: Any, rows: Any = None) -> None:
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
        self._mark.selected = self._showing() if len(self._explorer.selection) else None

    def _to_explorer(self, _: object) -> None:
        selected = self._mark.selected
        chosen = np.unique([] if selected is None else selected)
        # An echo of the selection must not shrink it to the rows that this mark happens to draw.
        echo = np.array_equal(chosen, self._showing())
        if not echo or (selected is None and len(self._explorer.selection)):
            self._explorer.selection = np.unique(self._rows[np.isin(self._elements, chosen)])


def link(explorer: "Explorer", mark: Any, rows: Any = None) -> Link:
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
        rows = screening.rows_of(np.arange(len(screening.data)))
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


class _Points:
    """A brushable scatter linked to an explorer."""

    def __init__(self, explorer: "Explorer", chart: Chart) -> None:
        self._explorer = explorer
        self._mark = chart.dots(
            BLUE,
            selected_style={"stroke": INK, "stroke-width": 1.5, "opacity": 1},
            unselected_style={"opacity": 0.3},
        )
        # Flagged points are larger as well as orange.
        self._mark.scales = chart.scales | {"size": bq.LinearScale(min=0, max=1)}
        self._link = Link(explorer, self._mark, [])
        x, y = chart.scales["x"], chart.scales["y"]
        chart.figure.interaction = BrushSelector(x_scale=x, y_scale=y, marks=[self._mark])

    def draw(self, items: Ints, x: Floats, y: Floats, odd: Any) -> None:
        colours = [ORANGE if each else BLUE for each in odd] or [BLUE]
        look = {"colors": colours, "size": np.where(odd, 1, 0.2), "opacities": [0.75]}
        put(self._mark, x, y, default_size=44, **look)
        self._link.assign(self._explorer.screening.rows_of(items))


def _following(explorer: "Explorer", chart: Chart, draw: Callable[[Screening], None]) -> Any:
    """The chart's figure, drawn now and again whenever the explorer's settings change."""
    draw(explorer.screening)
    explorer.observe(lambda _: draw(explorer.screening), "screening")
    return chart.figure


def biplot(explorer: "Explorer") -> Any:
    """The biplot as a `bqplot.Figure`. Brushing it selects the drawn rows in the explorer."""
    chart = Chart("", "", "", 420)
    points, arrows = _Points(explorer, chart), Arrows(chart)

    def draw(screening: Screening) -> None:
        items, left_out = _drawn_items(screening, MOST_POINTS)
        chart.figure.title = f"Biplot{left_out}"
        x, y = arrows.draw(screening.biplot(), screening.data.names)
        points.draw(items, x[items], y[items], screening.flagged[items])

    return _following(explorer, chart, draw)


def box_plot(explorer: "Explorer", columns: Sequence[str] | None = None) -> Any:
    """Box plots as a `bqplot.Figure`: of `columns`, or else the ten with most cells outside."""
    chart = Chart("", "IQRs from the median", "", 420)
    chart.frame(BOX_VIEW)
    boxes, points = Boxes(chart), _Points(explorer, chart)
    if unknown := set(columns or ()) - set(explorer.screening.data.names):
        raise InputError(
            f"{', '.join(sorted(unknown))} is not among the screened columns: "
            f"{', '.join(explorer.screening.data.names[:20])}."
        )

    def draw(screening: Screening) -> None:
        names, fences = list(screening.data.names), screening.fences
        worst = np.argsort(-fences.counts.sum(axis=0), kind="stable")[:MOST_COLUMNS]
        shown = [names.index(name) for name in columns or () if name in names] or list(worst)
        items, left_out = _drawn_items(screening, MOST_POINTS // len(shown))
        chart.figure.title = f"Box plots{left_out}"
        chart.name_rows([names[column] for column in shown])

        box = box_summary(sorted_block(np.array([screening.data.columns[c] for c in shown]).T))
        values = np.array([screening.data.columns[column][items] for column in shown])
        lower, upper = (np.broadcast_to(side[shown], values.shape) for side in fences.around(items))
        unit = _units(box, lower[:, 0], upper[:, 0])
        centre = box.median
        boxes.draw(rescaled(box, centre, unit))
        if len(screening.data.groups) == 1:  # otherwise each group has its own fences
            boxes.fence((lower[:, 0] - centre) / unit, (upper[:, 0] - centre) / unit)
        line, place = np.nonzero(~np.isnan(values))
        x = held_inside((values - centre[:, None]) / unit[:, None], BOX_VIEW)
        odd = (values < lower) | (values > upper) | np.isinf(values)
        y = jitter(len(items), 0.3)[place] - line
        points.draw(items[place], x[line, place], y, odd[line, place])

    return _following(explorer, chart, draw)


def _units(box: BoxSummary, lower: Floats, upper: Floats) -> Floats:
    """Each column's IQR; for a column without one, what puts its fences halfway to the edge."""
    fenced = (upper - lower) / BOX_VIEW[1]
    fallback = np.where(np.isfinite(fenced) & (fenced > 0), fenced, 1.0)
    return np.where(box.q3 > box.q1, box.q3 - box.q1, fallback)
