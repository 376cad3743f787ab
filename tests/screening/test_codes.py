import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from tests.screening.samples import plant


def coded():
    heat = pl.when(pl.int_range(600) % 20 == 7).then(-9999.0).otherwise("heat")
    return plant().with_columns(heat=heat)


def test_an_unmistakable_code_is_missing_by_default():
    screening = ow.screen(coded(), by="lot")
    assert screening.sentinels.rows() == [("heat", -9999, 30, True)]
    assert np.flatnonzero(screening.flagged).tolist() == [5, 9]
    assert screening.columns.filter(column="heat")["missing"].sum() == 30


def test_the_user_overrules_the_search():
    for none in ([], {"heat": []}):
        screening = ow.screen(coded(), missing_codes=none)
        assert screening.sentinels.rows() == [("heat", -9999, 30, False)]
        assert screening.cells.filter(column="heat").height == 30
    wild = plant()["flow"][5]
    named = ow.screen(coded(), by="lot", missing_codes={"flow": [wild]})
    assert named.sentinels["applied"].to_list() == [True, True]
    assert not named.flagged[5]


def test_a_lone_999_stays_an_outlier_and_is_suggested():
    screening = ow.screen([3, 2, 3, 4, 999])
    assert screening.sentinels.rows() == [("column_0", 999, 1, False)]
    assert screening.flagged[4]


def test_a_column_of_nothing_but_a_constant_and_codes_is_set_aside():
    frame = plant().with_columns(valve=pl.when(pl.int_range(600) < 50).then(-1).otherwise(4))
    line = ow.screen(frame, missing_codes=[-1]).columns.filter(column="valve")
    assert not line["screened"][0]
    assert "constant" in line["note"][0]


def test_text_cells_are_reported():
    heat = plant()["heat"].cast(pl.String).scatter([3, 40], "sensor error")
    screening = ow.screen(plant().with_columns(heat))
    assert screening.text_cells.rows() == [
        (3, "heat", "sensor error"),
        (40, "heat", "sensor error"),
    ]
    assert screening.columns.filter(column="heat")["screened"][0]
    assert "2 text cells" in screening.notes[0]


def test_air_quality_needs_no_options(reference_data):
    screening = ow.screen(reference_data / "tables/air-quality.csv")
    assert screening.sentinels.filter("applied", value=-200).height == 13
    assert screening.sentinels.filter(column="NMHC(GT)")["count"].item() == 8443
    assert -200.0 not in screening.cells["value"]
    assert 0 < screening.flagged.mean() < 0.03


def test_a_code_with_decimals_is_matched_in_32_bit_columns():
    wide = coded().with_columns(pl.col("heat").replace(-9999.0, -999.9))
    narrow = wide.cast({"heat": pl.Float32})
    named = ow.screen(narrow, by="lot", missing_codes=[-999.9])
    for screening in (named, ow.screen(wide, by="lot").limits().apply(narrow)):
        assert screening.sentinels.select("count", "applied").rows() == [(30, True)]
        assert np.flatnonzero(screening.flagged).tolist() == [5, 9]


def test_codes_given_as_an_array_are_written_back_as_a_list():
    screening = ow.screen(coded(), missing_codes=np.array([-9999, -1]))
    assert "missing_codes=[-9999, -1]" in screening.python_line()


def test_a_rare_code_is_found_in_a_tall_table():
    values = np.random.default_rng(0).normal(50, 5, size=(80_000, 2))
    values[[7, 101, 30_001, 50_003, 79_999], 0] = -200
    values[[3, 40_001], 1], values[9, 1] = 9999, 123_456
    assert ow.screen(values).sentinels.rows() == [
        ("column_0", -200, 5, True),
        ("column_1", 9999, 2, True),
    ]


@pytest.mark.parametrize(("value", "count"), [(-500, 5), (9999, 2)])
def test_a_rare_code_still_flags_its_rows(value, count):
    amounts = np.random.default_rng(0).normal(50, 5, 1000).round(2)
    rows = list(range(17, 17 + 100 * count, 100))
    amounts[rows] = value
    screening = ow.screen({"amount": amounts})
    assert sorted(screening.order[:count]) == np.flatnonzero(screening.flagged).tolist() == rows
    assert screening.patterns["description"].to_list() == [
        f"{count} rows have amount of {value}, which may mean missing"
    ]
    assert f"{value} was taken to mean missing in {count} cells of 'amount'" in screening.notes[0]
    screening.limits().save("limits.json")
    batch = {"amount": [50.0, value]}
    assert ow.Limits.load("limits.json").apply(batch).flagged.tolist() == [False, True]
    assert not screening.with_settings(missing_codes=[value]).flagged.any()
