"""Each kind of wrong cell, planted in a seeded table, and found on its own cell."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks.mistakes import measure
from tests.screening.samples import correlated, decisions, orders, vehicles


def finding(screening, row, kind="unexpected value"):
    return screening.findings.filter(row=row, kind=kind).row(0, named=True)


def test_a_car_that_weighs_as_much_as_a_truck_comes_first():
    table = vehicles()
    row = table["type"].to_list().index("car")
    table[row, "weight"] = 12_000
    screening = ow.screen(table)
    assert screening.order[0] == row
    assert decisions(screening) == 1
    assert screening.best_predictor("weight") == "type"


def test_a_category_that_contradicts_its_row_is_given_the_right_level():
    table = vehicles().with_columns(
        length=pl.col("weight").sqrt() / 10 + correlated(500, 1)[:, 0] / 3
    )
    row = table["type"].to_list().index("truck")
    table[row, "type"] = "car"
    screening = ow.screen(table)
    found = finding(screening, row, "unexpected category")
    assert (found["column"], found["value"], found["expected"]) == ("type", "car", "truck")
    top = screening.explain(row).row(0, named=True)
    assert (top["column"], top["text"], top["expected_text"]) == ("type", "car", "truck")
    assert screening.surprise([row], ["type", "weight"]).argmax() == 0


@pytest.mark.parametrize(
    ("factor", "words"), [(10, "÷10"), (0.1, "×10"), (-1, "wrong sign"), (1000, "÷1000")]
)
def test_a_slip_is_named_and_undone_exactly(factor, words):
    table = orders()
    right = table[7, "price"]
    table[7, "price"] = round(right * factor, 3)
    screening = ow.screen(table)
    found = finding(screening, 7)
    assert (found["column"], float(found["expected"])) == ("price", right)
    assert words in screening.rows["reason"][7]
    assert screening.explain(7)["column"][0] == "price"
    assert np.flatnonzero(screening.strong).tolist() == [7]


def test_swapped_cells_are_each_given_the_others_value():
    table = orders()
    price, weight = table[7, "price"], table[7, "weight"]
    table[7, "price"], table[7, "weight"] = weight, price
    found = ow.screen(table).findings.filter(row=7, kind="unexpected value")
    assert {name: float(value) for name, value in found["column", "expected"].rows()} == {
        "price": price,
        "weight": weight,
    }
    assert found["reason"].str.contains("swapped").all()


@pytest.mark.parametrize("factor", [2.54, 7])
def test_two_wrong_cells_do_not_vouch_for_each_other(factor):
    values = 100 + 5 * correlated(800, 6, rho=0.9)
    right = values[3].copy()
    values[3, [2, 3]] *= factor
    found = ow.screen(values).findings.filter(row=3, kind="unexpected value").sort("column")
    assert found["column"].to_list() == ["column_2", "column_3"]
    assert found["expected"].cast(pl.Float64).to_list() == pytest.approx(right[[2, 3]], abs=7)


def test_a_broken_product_is_found_among_ordinary_values():
    table = orders()
    right = table[7, "total"]
    table[7, "total"] = round(right * 1.2, 2)
    screening = ow.screen(table)
    assert np.flatnonzero(screening.flagged).tolist() == [7]
    assert finding(screening, 7)["column"] == "total"
    assert float(finding(screening, 7)["expected"]) == pytest.approx(right, rel=0.02)


@pytest.mark.parametrize("slip", ["Nort", "north", "NORTH ", "Nroth", "Northh", "Norty"])
def test_a_misspelt_level_is_given_its_spelling(slip):
    table = orders()
    table[7, "region"] = slip
    screening = ow.screen(table)
    found = finding(screening, 7, "misspelt category")
    assert (found["column"], found["value"], found["expected"]) == ("region", slip, "North")
    assert screening.order[0] == 7
    assert screening.explain(7).select("column", "expected_text").row(0) == ("region", "North")


@pytest.mark.parametrize(
    "counts",
    [
        {"Iran": 200, "Iraq": 30, "Peru": 200},
        {"Stage II": 300, "Stage III": 12, "Stage I": 2, "Stage IV": 40},
        {"A": 200, "A+": 3, "A-": 9, "B": 200},
        {"Line 1": 200, "Line 2": 200, "Line 12": 3, "Line 7": 1},
        {"XL": 200, "XXL": 4, "L": 200},
        {"satisfactory": 300, "unsatisfactory": 5, "good": 90},
        {"male": 300, "female": 6},
    ],
)
def test_rare_levels_that_resemble_a_common_one_are_not_slips(counts):
    levels = np.repeat(list(counts), list(counts.values()))
    screening = ow.screen({"level": levels, "value": correlated(len(levels), 1)[:, 0]})
    assert "misspelt category" not in screening.findings["kind"]


def test_a_table_of_yes_and_no_is_screened():
    rng = np.random.default_rng(0)
    smokes = rng.random(600) < 0.4
    answers = {"smokes": smokes, "buys": smokes.copy(), "runs": rng.random(600) < 0.5}
    answers["buys"][11] = not smokes[11]
    table = pl.DataFrame({name: np.where(each, "yes", "no") for name, each in answers.items()})
    for each in (table, pl.DataFrame(answers)):
        screening = ow.screen(each)
        assert screening.names == ()
        assert np.flatnonzero(screening.flagged).tolist() == [11]
        assert screening.explain(11)["column"][0] in ("smokes", "buys")
        assert screening.limits().apply(each[10:12]).flagged.tolist() == [False, True]
        assert all(screening.reasons([0, 11]))


@pytest.mark.parametrize("typed", [True, False])
def test_a_wait_of_three_days_stands_out_and_is_written_as_a_duration(typed):
    waits = [timedelta(seconds=round(600 + 40 * each)) for each in correlated(300, 1)[:, 0]]
    waits[42] = timedelta(days=3)
    screening = ow.screen({"wait": waits if typed else [str(wait) for wait in waits]})
    assert np.flatnonzero(screening.flagged).tolist() == [42]
    assert set(screening.findings["value"]) == {"72:00:00"}
    assert all(text.startswith(("0:09:", "0:10:")) for text in screening.findings["expected"])
    assert "72:00:00" in screening.rows["reason"][42]


@pytest.mark.parametrize("seed", range(3))
def test_a_wind_from_behind_is_the_odd_one_among_directions_that_wrap(seed):
    angles = np.random.default_rng(seed).normal(20, 12, 2000).round() % 360
    angles[[5, 6]] = 180, 250
    screening = ow.screen({"wind": angles})
    assert np.flatnonzero(screening.flagged).tolist() == [5, 6]
    assert set(screening.findings.filter(row=6)["value"]) == {"250"}
    assert screening.explain(6)["value"][0] == 250


def test_a_date_out_of_step_with_another_is_found():
    rng = np.random.default_rng(0)
    ordered = [date(2023, 1, 1) + timedelta(int(days)) for days in rng.integers(700, size=500)]
    shipped = [day + timedelta(int(rng.integers(1, 8))) for day in ordered]
    right, shipped[9] = shipped[9], date(1923, 5, 1)
    shipped[20] = ordered[20] - timedelta(60)
    screening = ow.screen({"ordered": ordered, "shipped": shipped})
    assert np.flatnonzero(screening.flagged).tolist() == [9, 20]
    found = finding(screening, 9)
    assert (found["column"], found["value"]) == ("shipped", "1923-05-01")
    assert abs(date.fromisoformat(found["expected"]) - right) < timedelta(8)


def test_text_among_numbers_is_a_finding_with_an_expected_number():
    table = orders().with_columns(pl.col("total").cast(pl.String))
    right, table[7, "total"] = float(table[7, "total"]), "see note"
    found = finding(ow.screen(table), 7, "text among numbers")
    assert (found["column"], found["value"]) == ("total", "see note")
    assert float(found["expected"]) == pytest.approx(right, rel=0.05)


def test_identifiers_and_ignored_columns_are_left_out():
    rng = np.random.default_rng(0)
    table = orders().with_columns(
        zip=rng.choice([10_001, 10_002, 10_003, 99_501], 600, p=[0.4, 0.3, 0.298, 0.002]),
        phone=rng.integers(2_000_000_000, 9_999_999_999, 600),
    )
    table[7, "weight"] = 1e4
    table[8, "region"] = "north"
    screening = ow.screen(table, ignore=["weight", "region"])
    assert screening.screened == ("price", "count", "total")
    assert not screening.flagged[[7, 8]].any()
    assert "ignore=['weight', 'region']" in screening.python_line()
    with pytest.raises(ow.InputError, match="no column 'wieght'"):
        ow.screen(table, ignore="wieght")


@pytest.mark.parametrize("seed", range(3))
def test_expected_values_are_ones_that_the_column_could_hold(seed):
    rng = np.random.default_rng(seed)
    size = rng.lognormal(0, 0.8, 600)
    table = pl.DataFrame(
        {"size": size.round(2), "price": (300 * size**2 * rng.lognormal(0, 0.2, 600)).round()}
    )
    spoilt = table.with_columns(
        size=table["size"].clone().scatter([0, 1], [-40, 900]),
        price=table["price"].clone().scatter([2, 3], [-1e6, 1e9]),
    )
    screening = ow.screen(spoilt)
    for row in range(4):
        for name, expected in screening.explain(row).select("column", "expected").rows():
            assert table[name].min() <= expected <= table[name].max()
            assert expected == round(expected, 2 if name == "size" else 0)


@pytest.mark.parametrize(("rows", "channels"), [(200, 100), (60, 400)])
def test_one_bent_channel_of_a_smooth_curve_comes_first(rows, channels):
    rng = np.random.default_rng(0)
    shapes = np.cos(np.outer(range(6), np.linspace(0, 3, channels)))
    curves = 3 + rng.normal(size=(rows, 6)) / np.arange(1, 7) @ shapes
    curves += rng.normal(0, 0.002, curves.shape)
    right = curves[17, 40]
    curves[17, 40] += 0.3
    screening = ow.screen(curves)
    assert screening.order[0] == 17
    assert screening.findings.filter(row=17)["column"].to_list() == ["column_40"]
    assert float(finding(screening, 17)["expected"]) == pytest.approx(right, abs=0.02)


def test_a_tall_table_is_sifted_without_losing_a_wrong_cell():
    table = pl.concat(
        [orders(30_000), vehicles(30_000).rename({"weight": "mass"})], how="horizontal"
    )
    table[7, "total"] = round(table[7, "total"] * 1.2, 2)
    table[8, "weight"] += 5
    row = table["type"].to_list().index("car", 9)
    table[row, "mass"] = 12_000
    assert np.flatnonzero(ow.screen(table).flagged).tolist() == [7, 8, row]


def test_planted_mistakes_in_real_tables_are_found_and_blamed(reference_data):
    names = ("sacramento", "computers", "college")
    results = pl.DataFrame(
        measure(pl.read_parquet(reference_data / f"mixed/{name}.parquet")) for name in names
    ).mean()
    assert results["average precision"][0] >= 0.69
    assert results["mistakes flagged"][0] >= 0.65
    assert results["right cell blamed"][0] >= 0.9
    assert results["decisions, unspoilt"][0] <= 0.015


KNOWN = {
    "topgear.csv": {"Weight": [198], "Acceleration": [69, 95, 145, 219, 234]},
    "ames.csv.gz": {"Garage.Yr.Blt": [2260]},
    "diamonds.csv.gz": {"y": [24_067, 49_189], "z": [48_410]},
    "pima.csv": {},
}
EMPTY_ZEROS = {
    "diamonds.csv.gz": ["x", "y", "z"],
    "pima.csv": ["glucose", "pressure", "triceps", "insulin", "bmi"],
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_errors_have_a_finding_on_their_own_cell(reference_data, name):
    screening = ow.screen(reference_data / "known-errors" / name)
    table, found = screening.dataset.frame, screening.findings
    zeros = {column: (table[column] == 0).arg_true() for column in EMPTY_ZEROS.get(name, ())}
    for column, rows in [*KNOWN[name].items(), *zeros.items()]:
        own = found.filter(pl.col("row").is_in(list(rows)), column=column)
        assert set(own["row"]) == set(rows)
        expected = own["expected"].cast(pl.Float64)
        assert (expected > 0).all()
        assert (expected <= table[column].cast(pl.Float64, strict=False).max()).all()
    assert found.filter(column="pregnant", value="0").is_empty()


@pytest.mark.parametrize(("row", "channel"), [(3, 0), (50, 40), (120, 99), (43, 70)])
def test_a_bent_tecator_channel_comes_first(reference_data, row, channel):
    table = pl.read_csv(reference_data / "known-errors/tecator.csv")
    table[row, channel] += 0.3
    screening = ow.screen(table)
    assert screening.order[0] == row
    assert screening.explain(row)["column"][0] == table.columns[channel]


def test_a_broken_product_comes_before_the_long_tail_of_a_skewed_table():
    rng = np.random.default_rng(3002)
    count, price = rng.integers(1, 20, 3000), rng.lognormal(3, 0.6, 3000).round(2)
    total = (count * price).round(2)
    total[5] *= 1.5
    screening = ow.screen({"count": count, "price": price, "total": total})
    assert np.flatnonzero(screening.strong).tolist() == [5]
