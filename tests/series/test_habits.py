"""What is a series' habit, or that of all the series in a table, takes one decision or none."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks.planted_series import hourly
from benchmarks.series import decisions

HOURS = np.arange(2000)


def noise(seed=0, size=2000):
    return np.random.default_rng(seed).normal(size=size)


def flagged(table, **options):
    return np.flatnonzero(ow.screen(table, time="at", **options).flagged).tolist()


def many(lines):
    """A series for each line."""
    site, at = np.indices(lines.shape).reshape(2, -1)
    return pl.DataFrame({"site": site.astype(str), "at": at, "flow": lines.ravel()})


@pytest.mark.parametrize("noise_when_off", [0, 1])
def test_a_machine_switches_on_and_off_and_can_still_be_stuck(noise_when_off):
    on = np.searchsorted([90, 400, 520, 610, 980, 1200, 1290, 1700], HOURS, "right") % 2
    values = 50 * on + noise() * np.maximum(on, noise_when_off)
    assert flagged(hourly(values)) == []
    values[200:260] = values[200]
    values[800] += 25
    assert flagged(hourly(values)) == [*range(200, 260), 800]


def test_one_shift_in_a_short_series_is_no_switching():
    values = noise(size=100) + 15 * (abs(np.arange(100) - 50) < 15)
    assert flagged(hourly(values)) == list(range(36, 65))


def test_a_rounded_sensor_may_flicker_by_its_last_digit():
    values = np.full(60, 20.5)
    values[[7, 30, 44]] = 20.6, 20.4, 21.5
    assert flagged(hourly(values)) == [44]
    assert 44 in flagged(hourly(values * 1e-9))


def test_a_holiday_is_one_decision_for_all_its_years():
    days = pl.date_range(start := date(2020, 1, 1), start + timedelta(1999), eager=True)
    closed = ((days.dt.month() == 12) & (days.dt.day() == 25)).to_numpy()
    sales = 100 + 30 * (HOURS % 7 < 2) + 3 * noise() - 80 * (closed | (HOURS == 500))
    screening = ow.screen({"at": days, "sales": sales}, time="at")
    assert screening.patterns["description"].to_list() == [
        "5 rows have a spike in sales on 25 Dec, year after year"
    ]
    assert decisions(screening.rows) == 2


def test_many_short_series_show_a_long_tail_that_none_shows_alone():
    lines = np.random.default_rng(0).standard_t(3, (100, 40))
    lines[7, 20] = 100
    rows = ow.screen(many(lines), time="at", by="site").rows
    assert (rows["rank"][300], rows["pattern"][300]) == (1, None)
    assert decisions(rows) <= 10


def test_a_spike_in_every_series_is_still_found():
    lines = noise(size=(50, 40))
    lines[:, 20] += 12
    assert set(range(20, 2000, 40)) <= set(flagged(many(lines), by="site"))


def test_outages_all_over_a_table_are_one_decision():
    lines = noise(size=(20, 100))
    for at, line in enumerate(lines):
        line[3 * at : 3 * at + 10] = np.nan
    for table in (many(lines), many(lines).drop_nans().filter(pl.col("site") != "0")):
        assert decisions(ow.screen(table, time="at", by="site").rows) == 1


def test_a_reading_long_before_the_rest_is_no_spike():
    years = np.r_[1965, 1990:2020]
    people = np.r_[37, 52 - 0.3 * np.arange(30)] + noise(size=31) / 4
    found = ow.screen({"at": years, "people": people}, time="at").findings
    assert found["kind"].to_list() == ["no readings"]


def test_storms_take_few_decisions(reference_data):
    storms = pl.read_parquet(reference_data / "mixed" / "storms.parquet")
    storms = storms.with_columns(at=pl.datetime("year", "month", "day", "hour"))
    assert decisions(ow.screen(storms, time="at", by="name").rows) < len(storms) / 80
