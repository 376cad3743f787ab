"""Which cell is blamed, and what is said of it, where that is easy to get wrong."""

from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from tests.screening.samples import correlated, orders


def invoices(seed, rows=1500):
    rng = np.random.default_rng(seed)
    count, price = rng.integers(1, 20, rows), rng.lognormal(3, 0.5, rows).round(2)
    return pl.DataFrame({"count": count, "price": price, "total": (count * price).round(2)})


@pytest.mark.parametrize(
    ("cells", "blamed", "right"),
    [
        ((1, 23.14, 231.4), "count", 10),
        ((7, 231.4, 161.98), "price", 23.14),
        ((7, 23.14, 1619.8), "total", 161.98),
        ((7, 23.14, 16.198), "total", 161.98),
    ],
)
def test_the_factor_that_slipped_is_blamed(cells, blamed, right):
    table = invoices(0)
    for name, value in zip(table.columns, cells, strict=True):
        table[3, name] = value
    (found,) = ow.screen(table).findings.filter(row=3, kind="unexpected value").to_dicts()
    assert (found["column"], float(found["expected"])) == (blamed, right)


def test_a_slip_that_either_factor_could_have_names_both():
    sides = np.random.default_rng(0).lognormal(3, 1.2, (2, 1500)).round(1)
    table = pl.DataFrame({"width": sides[0], "height": sides[1], "area": sides.prod(axis=0)})
    table[3, "width"], table[3, "height"], table[3, "area"] = 60, 60, 360
    reason = ow.screen(table).reasons([3])[0]
    assert "could as well be in" in reason
    assert sum(name in reason for name in table.columns) == 2


def test_a_slip_never_restores_a_value_with_more_decimals_than_its_column():
    table = orders()
    table[7, "price"] = round(table[7, "price"] * 10, 1) + 0.03
    (expected,) = ow.screen(table).findings.filter(row=7, kind="unexpected value")["expected"]
    assert float(expected) == round(float(expected), 2)


def test_of_two_equally_odd_values_the_one_with_stray_decimals_is_surer():
    values = (50 + 5 * correlated(1000, 2)).round(1)
    values[[3, 4]] = [[80.1, 50], [80.0354, 50]]
    scores = ow.screen(values).findings.filter(kind="unexpected value").sort("row")["score"]
    assert scores[1] > scores[0]


def test_the_value_suggested_for_a_column_of_few_values_is_one_of_them():
    rng = np.random.default_rng(0)
    disk = rng.choice([128, 256, 512, 1024], 800)
    table = pl.DataFrame({"disk": disk, "price": (disk * rng.lognormal(0, 0.15, 800)).round()})
    expected = ow.screen(table).expected(np.arange(50), "disk")
    assert set(expected) <= {"128", "256", "512", "1024"}


def test_a_reading_out_of_season_is_no_reason_to_change_its_date():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 150, 1500)
    heat = days / 5 + rng.normal(0, 1.5, 1500)
    days[3], heat[3] = 10, 22
    table = {"day": [date(2024, 1, 1) + timedelta(int(day)) for day in days], "heat": heat}
    assert ow.screen(table).findings.filter(row=3)["column"].to_list() == ["heat"]


def test_a_near_relation_does_not_correct_a_cell_by_a_trifle(reference_data):
    found = ow.screen(reference_data / "known-errors/weather.csv.gz").findings
    assert found.filter(row=11_767, kind="unexpected value").is_empty()


@pytest.mark.parametrize("mothers", [6, 9, 15])
def test_a_pregnant_male_is_found_in_sixty_rows(mothers):
    rng = np.random.default_rng(mothers)
    male, pregnant = np.arange(60) < 30, np.arange(60) >= 60 - mothers
    others = {"smokes": rng.random(60) < 0.3, "runs": rng.random(60) < 0.5}
    assert not ow.screen({"male": male, "pregnant": pregnant, **others}).flagged.any()
    pregnant[4] = True
    flagged = ow.screen({"male": male, "pregnant": pregnant, **others}).flagged
    assert np.flatnonzero(flagged).tolist() == [4]


@pytest.mark.parametrize(
    ("counts", "slips"),
    [
        ({"mazda": 10, "maxda": 2, "ford": 50}, 2),
        ({"Ideal": 400, "Iedal": 6, "Good": 200}, 6),
        ({"other": 70, "mother": 7, "blood": 90}, 0),
        ({"GasA": 900, "GasW": 9, "Grav": 5}, 0),
    ],
)
def test_a_recurring_slip_of_the_fingers_is_told_from_another_word(counts, slips):
    levels = np.repeat(list(counts), list(counts.values()))
    found = ow.screen({"level": levels, "value": correlated(len(levels), 1)[:, 0]}).findings
    assert found.filter(kind="misspelt category").height == slips


def deliveries(first, days, seed):
    rng = np.random.default_rng(seed)
    ordered = [first + timedelta(int(day)) for day in rng.integers(days, size=500)]
    return pl.DataFrame(
        {
            "ordered": ordered,
            "shipped": [day + timedelta(int(rng.integers(1, 6))) for day in ordered],
            "month": [day.month for day in ordered],
            "weight": rng.normal(20, 2, 500),
        }
    )


@pytest.mark.parametrize("first", [date(2025, 1, 1), date(2026, 6, 1), date(2023, 10, 1)])
def test_the_dates_of_another_period_are_judged_by_their_row_and_batch(first):
    limits = ow.screen(deliveries(date(2024, 1, 1), 365, 0)).limits()
    batch = deliveries(first, 28, 1)
    assert not limits.apply(batch[:1]).flagged.any()
    right, batch[3, "ordered"] = batch[3, "ordered"], date(1970, 1, 1)
    batch[5, "shipped"] = batch[5, "ordered"] - timedelta(30)
    screening = limits.apply(batch)
    assert np.flatnonzero(screening.flagged).tolist() == [3, 5]
    (expected,) = screening.findings.filter(row=3)["expected"]
    assert abs(date.fromisoformat(expected) - right) < timedelta(7)


def test_many_different_slips_for_one_level_take_one_decision():
    slips = ["Menomoni", "Menomomie", "Menominie", "Mnomonie", "MENOMONIE", "Menomonee"]
    cities = [*slips, "Knap", *["Menomonie"] * 300, *["Knapp"] * 100]
    screening = ow.screen({"city": cities, "time": correlated(len(cities), 1)[:, 0]})
    assert screening.patterns["description"].to_list() == [
        "6 rows have city with one slip or another for 'Menomonie'"
    ]
    assert screening.decisions == 2


def test_a_scale_with_ranges_among_its_steps_is_a_category():
    rooms = np.random.default_rng(0).choice(["1", "2", "3", "4-5", "6+"], 500)
    assert not ow.screen({"rooms": rooms, "rent": correlated(500, 1)[:, 0]}).flagged.any()


def test_values_held_in_32_bits_are_expected_with_their_own_decimals():
    values = (50 + 5 * correlated(400, 2)).round(1).astype(np.float32)
    expected = ow.screen(values).expected(np.arange(20), "column_0").cast(pl.Float64)
    assert expected.equals(expected.round(1))


def test_a_level_is_not_doubted_for_want_of_the_one_that_would_vouch_for_it():
    cars = ow.screen(Path(__file__).parents[2] / "notebooks/cars.csv")
    lone_nissan = cars.dataset.frame["make"].to_list().index("nissan")
    assert not cars.flagged[lone_nissan]


def test_the_last_day_of_a_longer_month_keeps_its_hours():
    def month(number, days):
        first = datetime(2024, number, 1)
        at = pl.Series([first + timedelta(hours=hour) for hour in range(24 * days)] * 3)
        heat = correlated(len(at), 1, number)[:, 0]
        return pl.DataFrame({"at": at, "day": at.dt.day(), "hour": at.dt.hour(), "heat": heat})

    assert not ow.screen(month(6, 30)).limits().apply(month(7, 31)).flagged.any()


def test_a_sentence_leaves_out_the_digits_of_an_unrounded_number():
    values = correlated(300, 2)
    values[0] = -3.275865025142259, -2
    assert "is -3.27587," in ow.screen(values).reasons([0])[0]


def test_cells_of_many_columns_are_expected_as_one_column_at_a_time():
    rng = np.random.default_rng(0)
    values = np.round(rng.normal(size=(900, 1)) * 10 + rng.normal(size=(900, 4)) + 50, 1)
    table = pl.DataFrame(values).with_columns(side=np.where(values[:, 0] > 50, "high", "low"))
    screening = ow.screen(table)
    items, columns = rng.integers(900, size=300), rng.choice(table.columns, 300)
    together = screening.expected(items, columns.tolist())
    for name in table.columns:
        alone = screening.expected(items[columns == name], name)
        assert together.filter(columns == name).to_list() == alone.to_list()
