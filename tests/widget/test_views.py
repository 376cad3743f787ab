import io
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from outlier_widget.views.axes import COLUMN_REACH, drawn_axis

NORMAL = np.random.default_rng(0).normal(size=500)


@pytest.mark.parametrize("size", [5, 500])
def test_one_wild_value_does_not_flatten_an_axis(size):
    low, high = drawn_axis("x", np.r_[NORMAL[:size], 1e12], COLUMN_REACH)["domain"]
    assert high - low < 20


@pytest.mark.parametrize(
    "values",
    [
        [],
        [np.nan],
        [3.0],
        [0.0] * 9,
        [0.0] * 99 + [5],
        [np.inf, 1, 2],
        1e-15 * NORMAL,
        1e15 + NORMAL,
    ],
    ids=range(8),
)
def test_any_column_gets_a_drawable_range(values):
    low, high = drawn_axis("x", np.array(values, dtype=float), COLUMN_REACH)["domain"]
    assert np.isfinite([low, high]).all()
    assert low < high


def test_narrowing_keeps_small_differences_between_large_values():
    axis = drawn_axis("x", 1e12 + NORMAL, COLUMN_REACH)
    drawn = axis["values"].astype(float) + axis["centre"]
    np.testing.assert_allclose(drawn - 1e12, NORMAL, atol=1e-3)


def test_marked_cells_are_the_screenings_cells(open_page, plant):
    lots = np.arange(300) % 3
    page = open_page(plant.with_columns(pl.col("flow") + 500 * lots, lot=lots), by="lot")
    names = ["flow", "heat", "acid"]
    lines = page.ask("rows", items=list(range(300)), names=names)
    marked = {
        (row, name, side)
        for row, line in enumerate(lines)
        for name, side in zip(names, line["sides"], strict=True)
        if side
    }
    assert marked == {(7, "flow", 1), (40, "heat", -1)}


def test_a_card_names_the_guilty_column_and_its_cell_verdict(page):
    page.label([40], "outlier", column="heat")
    (card,) = page.ask("cards", items=[40])
    top = card["shares"][0]
    assert (card["id"], top["column"], top["value"], top["side"]) == ("day 40", "heat", "20", -1)
    assert float(top["expected"]) == pytest.approx(60, abs=1)
    (ruling,), none = page.ask("rulings", items=[40, 7])
    assert (ruling["column"], ruling["verdict"], none) == ("heat", "outlier", [])


def test_the_run_chart_keeps_the_datas_own_clock(open_page, plant):
    start = datetime(2024, 1, 1, 9, tzinfo=ZoneInfo("Asia/Tokyo"))
    times = pl.Series("at", [start + timedelta(minutes=step) for step in range(300)])
    axis = open_page(plant.with_columns(times), time="at").ask("timeline")
    first = np.datetime64(round(axis["times"][0]), "ms")
    assert first == np.datetime64("2024-01-01T09:00")


def test_overlaps_count_the_items_they_select(page):
    comparison = page.ask("comparison")
    names = [method["name"] for method in comparison["methods"]]
    both = page.ask("overlap", methods=names[-2:], every=True)
    assert len(both) == comparison["overlaps"][-1][-2]
    assert {7, 40} <= set(both.tolist())
    assert len(page.ask("overlap", methods=names, every=False)) == comparison["union"] > len(both)
    assert len(page.ask("statistics", without="union")["lines"]) == 3


def test_a_long_progress_curve_is_thinned_but_keeps_the_last_find(open_page):
    page = open_page(np.random.default_rng(0).normal(size=(3000, 2)))
    page.label(list(range(1001)), "outlier")
    page.label(list(range(1001, 3000)), "normal")
    curve = page.ask("progress")
    assert len(curve["found"]) < 500
    assert (curve["reviewed"][curve["found"].argmax()], curve["reviewed"][-1]) == (1001, 3000)


def test_the_audit_download_holds_the_verdict(page):
    page.label([7], "outlier", note="pump")
    file = page.ask("export", format="parquet")
    audit = pl.read_parquet(io.BytesIO(file["bytes"].tobytes()))
    assert audit.filter(id="day 7")["note"].to_list() == ["pump"]
