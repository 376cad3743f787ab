"""Time axes as tables really have them."""

from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks.planted_series import CLEAN, START, hourly

HOURS = np.arange(2000)
SPIKE = START + timedelta(hours=714)


@pytest.fixture
def table():
    """The spike is at the bottom of a cycle, so its value is ordinary."""
    values = CLEAN["daily"](HOURS, np.random.default_rng(0))
    values[714] += 20
    return hourly(values)


def flagged_times(table, **options):
    return table.filter(ow.screen(table, time="at", **options).flagged)["at"].to_list()


def test_the_order_of_the_rows_changes_nothing(table):
    shuffled = table.with_row_index().sample(fraction=1, shuffle=True, seed=1)
    scores = ow.screen(shuffled.drop("index"), time="at").score
    assert (scores == ow.screen(table, time="at").score[shuffled["index"]]).all()
    assert flagged_times(table.reverse()) == [SPIKE]


def test_uneven_steps_repeated_times_and_missing_times(table):
    kept = (np.random.default_rng(0).random(2000) < 0.7) | (HOURS == 714)
    assert flagged_times(table.filter(kept)) == [SPIKE]
    again = table[100:130].with_columns(pl.col("flow") + 0.5)
    assert flagged_times(pl.concat([table, again])) == [SPIKE]
    assert flagged_times(table.with_columns(table["at"].scatter([3, 900], None))) == [SPIKE]


def test_a_gap_is_an_episode_and_a_weekend_is_not(table):
    gappy = table.filter((HOURS < 1000) | (HOURS > 1100))
    (gap,) = ow.screen(gappy, time="at").patterns.iter_rows(named=True)
    assert (gap["kind"], gap["start"], gap["end"]) == ("no readings", *table["at"][[999, 1101]])
    assert gap["description"] == "there are no readings between 11 Feb 15:00 and 15 Feb 21:00"
    assert flagged_times(table.filter(pl.col("at").dt.weekday() < 6)) == [SPIKE]
    assert flagged_times(table[: 3 * 168].filter(pl.col("at").dt.weekday() < 6)) == []


@pytest.mark.parametrize("year", [1970, 2042])
def test_a_wrong_time_is_flagged_with_the_right_one(table, year):
    right = table["at"][900]
    table = table.with_columns(table["at"].scatter(900, right.replace(year=year)))
    (finding,) = ow.screen(table, time="at").findings.filter(row=900).iter_rows(named=True)
    assert (finding["kind"], finding["column"]) == ("wrong time", "at")
    assert datetime.fromisoformat(finding["expected"]) == right
    assert len(flagged_times(table.sample(fraction=1, shuffle=True, seed=0))) == 2


@pytest.mark.parametrize("zone", ["Europe/Berlin", None, "UTC"])
def test_clock_changes_flag_nothing(zone):
    year = datetime(2024, 1, 1), datetime(2024, 12, 31)
    times = pl.datetime_range(*year, "30m", time_zone="Europe/Berlin", eager=True)
    load = (
        np.random.default_rng(0).normal(10, 1, len(times)) + 50 * (times.dt.hour() == 6).to_numpy()
    )
    times = times.dt.convert_time_zone(zone) if zone else times.dt.replace_time_zone(None)
    assert flagged_times(pl.DataFrame({"at": times, "load": load})) == []


@pytest.mark.parametrize("options", [{}, {"by": "site"}])
def test_stations_in_one_table_are_followed_apart(table, options):
    other = hourly(CLEAN["trend"](HOURS, np.random.default_rng(1))).with_columns(site=pl.lit("B"))
    both = pl.concat([table.with_columns(site=pl.lit("A")), other]).sort("at", "site")
    screening = ow.screen(both, time="at", **options)
    assert screening.findings["row"].to_list() == [2 * 714]
    assert screening.findings["reason"][0].endswith("(A)")
    assert screening.series.labels == ("A", "B")


def test_a_dozen_points():
    for seed in range(20):
        values = 10.0 * np.arange(12) + np.random.default_rng(seed).normal(size=12)
        assert flagged_times(hourly(values)) == []
        values[3] = 100
        assert flagged_times(hourly(values)) == [START + timedelta(hours=3)]


def test_a_shift_among_a_dozen_points():
    for seed in range(10):
        values = np.random.default_rng(seed).normal(size=12) + 25 * (np.arange(12) >= 7)
        assert flagged_times(hourly(values)) == hourly(values)["at"][7:].to_list()


def test_columns_that_restate_the_time_hold_no_events(table):
    local = pl.col("at") - timedelta(hours=5)
    parts = {name: getattr(local.dt, name)() for name in ("month", "day", "hour", "weekday")}
    assert flagged_times(table.with_columns(**parts)) == [SPIKE]


def test_the_band_holds_the_sound_readings_and_not_the_spike(table):
    screening = ow.screen(table, time="at")
    expected, lower, upper = screening.expected_band("flow")
    values = table["flow"].to_numpy()
    assert np.flatnonzero((values < lower) | (values > upper)).tolist() == [714]
    assert np.abs(expected - 50 - 20 * np.sin(2 * np.pi * HOURS / 24)).max() < 1.5
    assert ow.screen(table).expected_band("flow") is None


def test_only_a_plain_time_axis_is_offered(table):
    rng = np.random.default_rng(0)
    births = pl.Series(
        [date(1950, 1, 1) + timedelta(int(n)) for n in rng.integers(20000, size=2000)]
    )

    def offered(frame, **options):
        return ow.screen(frame, **options).time_candidate

    assert offered(table.with_columns(born=births, day=pl.col("at").dt.date())) == "at"
    assert offered(table.with_columns(pl.col("at").cast(pl.String)).reverse()) == "at"
    assert offered(table.select("flow", born=births)) is None
    assert offered(table.with_columns(left=pl.col("at") + timedelta(minutes=5))) is None
    assert offered(table, time="at") is None
    apart = table.select("flow", day=pl.col("at").dt.date(), clock=pl.col("at").dt.time())
    assert offered(apart) == ["day", "clock"]
