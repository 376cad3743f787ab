import bqplot as bq
import numpy as np
import pytest
from bqplot.interacts import BrushSelector

import outlier_widget as ow
from outlier_widget.figures.charts import Scatter


def explorer(rows=200):
    table = np.random.default_rng(0).normal(size=(rows, 3))
    table[5, 0], table[9, 1], table[11, 2] = 1e6, -40, np.nan
    return ow.explore({"a": table[:, 0], "b": table[:, 1], "c": table[:, 2]})


def mark(kind=bq.Scatter, count=200, **traits):
    scales = {"x": bq.LinearScale(), "y": bq.LinearScale()}
    return kind(scales=scales, **(traits or {"x": np.arange(count), "y": np.arange(count)}))


def points_of(figure):
    """The figure's points, and the rings on the selected ones."""
    return [each for each in figure.marks if type(each) is Scatter][:2]


def brush(figure, x, y):
    figure.interaction.selected = np.transpose([x, y])


def test_a_link_runs_both_ways_until_it_is_cut():
    w, points = explorer(), mark()
    link = w.link(points)
    w.selection = [3, 4]
    assert points.selected.tolist() == [3, 4]
    points.selected = [7]
    assert w.selection == [7]
    points.selected = None
    assert w.selection == []
    link.unlink()
    points.selected = [1]
    assert w.selection == []


def test_a_partial_mark_does_not_shrink_the_selection():
    w, points = explorer(), mark(count=2)
    w.link(points, rows=[50, 20])
    w.selection = [20, 99]
    assert (points.selected.tolist(), w.selection) == ([1], [20, 99])
    points.selected = [0]
    assert w.selection == [50]


def test_a_bar_can_stand_for_many_rows():
    w, bars = explorer(), mark(bq.Bars, 2)
    w.link(bars, rows=[[0, 1, 2], [8]])
    bars.selected = [0]
    assert w.selection == [0, 1, 2]


def test_a_bin_selects_the_rows_in_it():
    w, bins = explorer(), mark(bq.Bins, sample=np.arange(200.0), bins=4)
    w.link(bins)
    bins.selected = [3]
    assert w.selection == list(range(150, 200))


@pytest.mark.parametrize(("rows", "message"), [(None, "Pass rows="), ([1, 999], "no row 999")])
def test_rows_that_do_not_fit_are_refused(rows, message):
    with pytest.raises(ow.InputError, match=message):
        explorer().link(mark(count=2), rows)


def test_the_figures_share_the_selection_and_keep_a_wild_point_in_view():
    w = explorer()
    figure = w.box_plot_figure(["a", "b", "c"])
    (boxes, box_rings), (biplot, rings) = points_of(figure), points_of(w.biplot_figure())
    assert (len(boxes.x), len(biplot.x)) == (599, 200)
    brush(figure, [7, 8], [-3, 1])
    assert w.selection == [5]
    assert (len(box_rings.x), len(rings.x)) == (3, 1)
    figure.interaction.selected = None
    assert w.selection == []


def test_a_long_table_draws_a_stated_sample_and_a_brush_takes_every_row():
    w = explorer(20_000)
    biplot, boxes = w.biplot_figure(), w.box_plot_figure(["a", "b"])
    for figure in (biplot, boxes):
        points, rings = points_of(figure)
        assert len(points.x) <= 3000
        assert "and a sample" in figure.title
        w.selection = [5, 9]
        assert len(rings.x) >= 2

    brush(biplot, [0, 1e9], [-1e9, 1e9])
    assert w.selection == np.flatnonzero(w.screening.biplot().x >= 0).tolist()
    b = w.screening.numbers[1]
    for heights in ([-1.5, -1.2], [-1.1, -0.9]):  # over the points, and over the box
        w.selection = []
        brush(boxes, [0, 8], heights)
        assert w.selection == np.flatnonzero(b >= np.median(b)).tolist()


def test_a_brush_is_erased_once_the_selection_is_no_longer_its_own():
    w, points = explorer(), mark()
    first, second = w.biplot_figure(), w.box_plot_figure()
    own = bq.Figure(marks=[points], interaction=BrushSelector(marks=[points]))
    w.link(points)

    def drawn():
        return [figure.interaction.selected is not None for figure in (first, second, own)]

    brush(first, [0, 1], [0, 1])
    assert drawn() == [True, False, False]
    brush(second, [7, 8], [-3, 1])
    assert (drawn(), w.selection) == ([False, True, False], [5])
    brush(own, [0, 1], [0, 1])
    points.selected = [0, 1]
    assert (drawn(), w.selection) == ([False, False, True], [0, 1])
    w.selection = [9]
    assert (drawn(), w.selection) == ([False, False, False], [9])


def test_the_figures_follow_a_change_of_settings():
    w = explorer()
    points, _ = points_of(w.box_plot_figure(["a", "b", "c"]))
    w.selection = [9]
    w.screening = w.screening.with_settings(threshold=ow.QuantileRangeThreshold(0.25, 0.5))
    assert np.count_nonzero(points.size == 1) == w.screening.cells.height > 2
    assert w.selection == [9]


def test_a_table_of_categories_has_no_figure():
    with pytest.raises(ow.InputError, match="numeric columns"):
        ow.explore({"a": list("abc") * 30, "b": list("xy") * 45}).biplot_figure()


def test_an_unknown_column_is_named():
    with pytest.raises(ow.InputError, match="z is not among"):
        explorer().box_plot_figure(["z"])
