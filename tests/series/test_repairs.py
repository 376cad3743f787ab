"""What time expects, in explanations and repairs, and the figures on real data."""

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks import series
from benchmarks.planted_series import CLEAN, hourly

HOURS = np.arange(2000)
TRUTH = 0.05 * HOURS + 20 * np.sin(2 * np.pi * HOURS / 24)


@pytest.fixture
def plant():
    flow = CLEAN["daily and trend"](HOURS, np.random.default_rng(0))
    flow[714] += 20
    flow[1000:1060] = flow[1000]
    flow[1500:1540] = np.nan
    return hourly(flow).with_columns(heat=CLEAN["drifting"](HOURS, np.random.default_rng(1)))


def test_impute_fills_from_neighbours_and_season(plant):
    review = ow.Review(screening := ow.screen(plant, time="at"))
    review.label(np.flatnonzero(screening.flagged), "outlier")
    review.label(range(300, 330), "outlier", column="flow")
    cleaned = review.cleaned("impute")
    changed = (cleaned["flow"] != plant["flow"]).arg_true().to_numpy()
    assert {714, *range(300, 330), *range(1001, 1060), *range(1500, 1540)} <= set(changed)
    assert np.abs(cleaned["flow"].to_numpy() - TRUTH)[changed].max() < 1.5
    assert cleaned["heat"].equals(plant["heat"])
    assert 2 < review.cleaned("clip")["flow"][714] - TRUTH[714] < 8


def test_impute_takes_away_lasting_shifts_and_keeps_the_readings():
    truth = CLEAN["daily"](HOURS, np.random.default_rng(0))
    flow = truth + 15 * (HOURS >= 800) + 10 * (HOURS >= 1400)
    flow[1000] += 30
    flow[1500:1540] = np.nan
    screening = ow.screen(hourly(flow), time="at")
    review = ow.Review(screening)
    review.label_pattern(
        screening.patterns.filter(kind="level shift").sort("start")["pattern"][0], "normal"
    )
    review.label([1000], "outlier")
    assert review.cleaned("impute")["flow"][1000] == pytest.approx(truth[1000] + 15, abs=4)
    review = ow.Review(screening)
    review.label(np.flatnonzero(screening.flagged), "outlier")
    errors = np.abs(review.cleaned("impute")["flow"].to_numpy() - truth)
    assert (np.median(errors[800:]) < 0.4, errors.max() < 4) == (True, True)


def test_explanations_and_tints_follow_time(plant):
    screening = ow.screen(plant, time="at")
    first = screening.explain(714).row(0, named=True)
    assert (first["column"], first["share"]) == ("flow", 1)
    assert first["expected"] == pytest.approx(TRUTH[714], abs=1.5)
    sizes = screening.surprise([714, 726], ["flow", "heat"])
    assert (sizes > 6).tolist() == [[True, False], [False, False]]


def test_both_weather_errors_are_among_the_first_decisions(reference_data):
    path = reference_data / "known-errors" / "weather.csv.gz"
    rows = ow.screen(path, by="origin", time="time_hour").rows.filter("flagged").sort("rank")
    decisions = rows.filter(pl.col("pattern").is_null() | pl.col("pattern").is_first_distinct())
    assert {1009, 11767} <= set(decisions["row"][:10])


def test_labelled_incidents(reference_data):
    results = series.labelled(pl.read_parquet(reference_data / "series" / "nab.parquet"))
    precision, flagged, decisions = series.figures(results)
    assert (precision > 0.79, flagged >= 0.85, decisions <= 10) == (True, True, True)
    assert results.filter(pl.col("series").str.starts_with("artificialNo"))["decisions"].max() <= 1
