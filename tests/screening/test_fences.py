import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.stats.order import sorted_block
from tests.screening.samples import correlated, plant


def test_water_table_has_the_known_cells(reference_data):
    screening = ow.screen(reference_data / "tables/water-treatment.csv", id="day")
    assert (screening.cells.height, screening.cells["row"].n_unique()) == (61, 27)
    assert screening.columns["missing"].sum() == 591
    assert screening.columns["outliers"].sum() == 61


def test_group_fences_equal_numpy_on_each_group_alone():
    rng = np.random.default_rng(0)
    lots = rng.permutation(np.repeat(np.arange(30), rng.integers(25, 400, 30)))
    values = rng.standard_cauchy(len(lots)) + 50 * lots
    values[rng.random(len(lots)) < 0.05] = np.nan
    screening = ow.screen({"lot": lots, "x": values}, by="lot")
    outside = np.zeros(len(lots), dtype=bool)
    for line in screening.columns.filter("screened").iter_rows(named=True):
        members = lots == int(line["group"])
        low, high = np.nanquantile(values[members], [0.1, 0.9], method="weibull")
        fences = [low - 3 * (high - low), high + 3 * (high - low)]
        assert [line["lower"], line["upper"]] == pytest.approx(fences)
        assert line["missing"] == np.isnan(values[members]).sum()
        outside |= members & ((values < fences[0]) | (values > fences[1]))
    assert screening.cells["row"].to_list() == np.flatnonzero(outside).tolist()


def test_a_lot_is_judged_against_itself():
    assert 5 not in ow.screen(plant()).cells["row"]
    assert np.flatnonzero(ow.screen(plant(), by="lot").flagged).tolist() == [5, 9]


def test_tiny_and_null_groups_are_screened():
    lots = ["big"] * 100 + [None] * 30 + ["five"] * 5 + ["one", "two", "two"]
    values = np.random.default_rng(0).normal(size=len(lots))
    values[[110, 132, 135]] = 500
    screening = ow.screen(pl.DataFrame({"lot": lots, "x": values}), by="lot")
    assert np.flatnonzero(screening.flagged).tolist() == [110, 132, 135]
    assert screening.columns["group"].null_count() == 2
    assert "whole table's fences" in " ".join(screening.notes)


def test_many_small_clean_groups_raise_few_alarms():
    frame = pl.DataFrame(correlated(5000, 10)).with_columns(lot=pl.int_range(5000) // 8)
    assert ow.screen(frame, by="lot").flagged.mean() < 0.02


@pytest.mark.parametrize(
    ("values", "odd"),
    [
        ([3, 2, 3, 4, 999], [4]),
        ([3, 3, 3, 3, 999], [4]),
        ([3, 3, 3, 3, 4], []),
        ([3, 3, 3, 4, 999], [4]),
        ([1.2, 1.3, 5000], [2]),
        ([10.1, 9.7, 10.4, 9.9, 10.0, 10.6, 9.5, 25], [7]),
        ([10.1, 9.7, 10.4, 9.9, 10.0, 10.6, 9.5], []),
    ],
)
def test_too_few_rows_use_a_rule_that_can_flag_and_say_so(values, odd):
    screening = ow.screen(values)
    assert np.flatnonzero(screening.flagged).tolist() == odd
    assert "fewer than 17" in screening.notes[0]


def test_infinities_are_flagged_first_and_left_out_of_fits():
    values = correlated(200, 3)
    gappy = values.copy()
    values[[4, 6], [0, 2]], gappy[[4, 6], [0, 2]] = [np.inf, -np.inf], np.nan
    screening = ow.screen(values)
    assert screening.order[:2].tolist() == [4, 6]
    assert screening.rows["reason"][6] == "column_2 is infinite"
    assert screening.columns["upper"].equals(ow.screen(gappy).columns["upper"])


def test_a_nearly_constant_column_shows_only_its_wild_value():
    setting = np.full(1000, 5.0)
    setting[:12], setting[50] = 5.1, 4000
    screening = ow.screen({"setting": setting, "level": correlated(1000, 1)[:, 0]})
    assert np.flatnonzero(screening.flagged).tolist() == [50]


def test_columns_take_their_own_thresholds():
    rules = {"heat": ("constant", (19, 21)), None: "zscore"}
    columns = ow.screen(plant(), threshold=rules).columns.rows_by_key("column", named=True)
    assert (columns["heat"][0]["lower"], columns["heat"][0]["upper"]) == (19, 21)
    load = plant()["load"]
    assert columns["load"][0]["upper"] == pytest.approx(load.mean() + 3 * load.std(ddof=0))


def test_a_new_threshold_equals_a_fresh_screening_and_leaves_the_old_alone():
    first, preset = ow.screen(plant(), by="lot"), ow.QuantileRangeThreshold(0.25, 1.5)
    before = first.rows
    moved = first.with_settings(threshold=preset)
    assert moved.rows.equals(ow.screen(plant(), by="lot", threshold=preset).rows)
    assert moved.counts.flagged > first.counts.flagged
    assert first.rows.equals(before)


@pytest.mark.parametrize("kind", ["log", "sqrt"])
def test_a_transform_calms_skewed_columns_and_reports_in_the_users_units(kind):
    normal = correlated(3000, 3)
    frame = pl.DataFrame({"skewed": np.exp(1.5 * normal[:, 0]), "even": 50 + normal[:, 1]})
    plain, transformed = ow.screen(frame), ow.screen(frame, transform=kind)
    assert transformed.cells.height < plain.cells.height / 4
    forward, back = (np.log, np.exp) if kind == "log" else (np.sqrt, np.square)
    low, high = np.quantile(forward(frame["skewed"].to_numpy()), [0.1, 0.9], method="weibull")
    assert transformed.columns["upper"][0] == pytest.approx(back(high + 3 * (high - low)))
    assert transformed.columns.row(1) == plain.columns.row(1)


def test_excluded_rows_shape_no_fence_but_are_still_scored():
    frame = plant().drop("lot")
    without = ow.screen(frame, exclude=range(100))
    assert without.columns["upper"].equals(ow.screen(frame[100:]).columns["upper"])
    assert without.strong[9]


def test_exclude_takes_a_boolean_per_row():
    frame = plant()
    mask = pl.Series(np.arange(frame.height) % 100 == 5)
    assert ow.screen(frame, exclude=mask).settings.exclude == (5, 105, 205, 305, 405, 505)
    with pytest.raises(ValueError, match="row positions"):
        ow.screen(frame, exclude=[1.5])


@pytest.mark.parametrize("flaw", ["none", "gaps", "one gap", "infinities", "ties", "sparse"])
def test_a_tall_table_gets_the_fences_that_sorting_gives(flaw):
    values = np.random.default_rng(0).standard_t(2, size=(60_001, 2))
    rows, value = {
        "none": (slice(0), 0),
        "gaps": (slice(0, None, 3), np.nan),
        "one gap": (777, np.nan),
        "infinities": ([11, 777], [np.inf, -np.inf]),
        "ties": (slice(500, None), 4),
        "sparse": (slice(40, None), np.nan),
    }[flaw]
    values[rows, 1] = value
    screening = ow.screen(values)
    lower, upper = ow.QuantileRangeThreshold().fences(sorted_block(values))
    assert screening.columns["lower", "upper"].rows() == list(zip(lower, upper, strict=True))
    outside = ((values < lower) | (values > upper)).any(axis=1)
    assert np.array_equal(screening.rows["quantile_range"], outside)


@pytest.mark.parametrize("options", [{}, {"methods": ["quantile_range"]}, {"methods": ["pcout"]}])
def test_an_infinite_cell_is_one_finding(options):
    values = np.random.default_rng(0).normal(size=(300, 3))
    values[7] = np.inf, 500, 0
    found = ow.screen(values, **options).findings.filter(row=7, kind="outside fences")
    assert found["value"].to_list() == ["inf", "500"]
