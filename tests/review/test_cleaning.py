from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

import outlier_widget as ow


def nulls(frame):
    return {(row, name) for name in frame.columns for row in frame[name].is_null().arg_true()}


def test_only_confirmed_rows_go_and_pandas_comes_back_intact(plant, open_review):
    data = plant.to_pandas().astype({"count": "int16", "day": "category"})
    data.index = pd.date_range("2024-01-01", periods=80)
    review = open_review(data)
    for row, verdict in [(3, "outlier"), (7, "unsure"), (11, "normal")]:
        review.label(row, verdict)
    pd.testing.assert_frame_equal(review.cleaned(), data.drop(data.index[3]), check_freq=False)


def test_blanking_empties_only_the_cells_outside(plant, open_review):
    review = open_review(plant)
    review.label([3, 11], "outlier")
    assert nulls(review.cleaned("blank")) == {(3, "flow"), (11, "flow"), (11, "count")}
    review.label(11, "normal", column="count")
    assert nulls(review.cleaned("blank")) == {(3, "flow"), (11, "flow")}


def test_clipping_moves_cells_to_their_groups_fences(plant, open_review):
    data = plant.with_columns(lot=pl.when(pl.row_index() % 5 < 3).then(pl.lit("a")))
    review = open_review(data, by="lot")
    review.label([3, 7, 11], "outlier")
    expected = data.clone()
    for row, name, value, lower, upper in review.screening.cells.select(
        "row", "column", "value", "lower", "upper"
    ).iter_rows():
        expected[row, name] = lower if value < lower else upper if name == "flow" else int(upper)
    assert not expected.equals(data)
    assert review.cleaned("clip").equals(expected)


@pytest.mark.parametrize("how", ["blank", "clip"])
def test_a_row_with_no_finding_loses_only_the_cell_that_explains_most(plant, open_review, how):
    review = open_review(plant)
    review.label([20, 21], "outlier")
    review.label(21, "outlier", column="heat")
    assert nulls(review.cleaned(how)) == {(20, review.screening.explain(20)[0, 0]), (21, "heat")}


def test_a_cells_verdict_blanks_it_unless_disputed(plant, open_review):
    review = open_review(plant)
    review.label([3, 11], "outlier", column="flow")
    open_review(plant, reviewer="second").label(11, "normal", column="flow")
    assert nulls(review.cleaned()) == {(3, "flow")}
    assert review.cleaned().height == 80
    assert review.conflicts.select("row", "column").rows() == [(11, "flow")] * 2


@pytest.mark.parametrize("how", ["drop", "blank", "clip"])
def test_the_preview_describes_the_cleaned_table(plant, open_review, how):
    data = plant.drop("day").cast(pl.Float64)
    review = open_review(data)
    review.label([3, 11], "outlier")
    preview, cleaned = review.preview(how), review.cleaned(how)
    assert preview["changed"].to_list() == ([2, 2, 2] if how == "drop" else [2, 1, 0])
    for when, frame in [("before", data), ("after", cleaned)]:
        np.testing.assert_allclose(preview[f"mean_{when}"], frame.mean().row(0))
        np.testing.assert_allclose(preview[f"std_{when}"], frame.std().row(0))


def test_an_unknown_repair_is_refused(plant, open_review):
    with pytest.raises(ow.InputError, match="drop, blank, clip"):
        open_review(plant).cleaned("fix")


def test_clipping_gives_a_bearing_a_duration_and_no_date(open_review):
    random = np.random.default_rng(0)
    bearing, wait = random.normal(20, 12, 400).round() % 360, random.normal(600, 20, 400).round()
    bearing[5], wait[6] = 230, 259_200
    written = [str(timedelta(seconds=seconds)) for seconds in wait]
    day = [date(2024, 1, 1) + timedelta(int(days)) for days in random.integers(0, 300, 400)]
    data = pl.DataFrame({"wind direction": bearing, "wait": written, "day": day})
    review = open_review(data)
    review.label([5, 6], "outlier")
    review.label(7, "outlier", column="day")
    cleaned = review.cleaned("clip")
    lower, _ = review.screening.fence_bounds("wind direction")
    assert 230 < cleaned[5, "wind direction"] == pytest.approx(lower[0] + 360)
    assert cleaned[6, "wait"].startswith("0:1")
    assert cleaned[7, "day"] is None
