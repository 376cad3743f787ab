"""Each kind of episode, on generated series whose faults are known."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from benchmarks.planted_series import CLEAN, FAULTS, START, hourly, planted
from benchmarks.series import decisions

HOURS = np.arange(2000)


def made(name, seed=0, hours=HOURS):
    return CLEAN[name](hours, np.random.default_rng(seed))


def screened(values):
    return ow.screen(hourly(values), time="at")


def flagged(screening):
    return np.flatnonzero(screening.flagged).tolist()


def test_a_raised_day_on_a_trend_comes_first():
    values = np.arange(500) + np.random.default_rng(0).normal(0, 2, 500)
    values[100] += 150
    days = pl.date_range(date(2023, 1, 1), date(2023, 1, 1) + timedelta(499), eager=True)
    screening = ow.screen(pl.DataFrame({"day": days, "sales": values}), time="day")
    (finding,) = screening.findings.iter_rows(named=True)
    assert (finding["row"], finding["kind"], screening.rank[100]) == (100, "spike", 1)
    assert finding["reason"].startswith(f"sales spiked to {values[100]:.0f} on 11 Apr 2023, where")
    assert float(finding["expected"]) == pytest.approx(100, abs=2)


def test_a_nightly_job_is_usual_at_its_hour_alone():
    values = made("nightly job", hours=HOURS[:1440])
    values[24 * 30 + 15] += 50
    values[24 * 40 + 6] -= 50
    assert flagged(screened(values)) == [24 * 30 + 15, 24 * 40 + 6]


def test_a_job_that_starts_at_odd_minutes_is_usual():
    rng = np.random.default_rng(0)
    values = rng.normal(10, 1, 288 * 20)
    values[288 * np.arange(20) + 72 + rng.integers(-3, 4, 20)] += 50
    values[288 * 7 + 200] += 50
    times = pl.datetime_range(START, START + timedelta(20), "5m", closed="left", eager=True)
    assert flagged(ow.screen({"at": times, "load": values}, time="at")) == [288 * 7 + 200]


def test_a_stuck_sensor_is_one_episode_with_its_sentence():
    values = made("noise")
    values[800:1000] = 50.2
    screening = screened(values)
    start, end = START + timedelta(hours=800), START + timedelta(hours=999)
    words = "flow was stuck at 50.2 from 3 Feb 08:00 to 11 Feb 15:00"
    assert screening.patterns.rows() == [(0, "stuck", "flow", 200, words, start, end)]
    assert flagged(screening) == list(range(800, 1000))


@pytest.mark.parametrize("settings", [4, 20])
def test_a_set_point_is_not_stuck(settings):
    rng = np.random.default_rng(0)
    values = np.repeat(20.0 + rng.permutation(settings) % 4, rng.integers(50, 300, settings))
    assert flagged(screened(values)) == []


@pytest.mark.parametrize("name", sorted(CLEAN.keys() - {"long tail", "skewed", "counts"}))
def test_what_recurs_is_not_flagged(name):
    assert sum(decisions(screened(made(name, seed)).rows) for seed in (20, 21)) <= 1


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", ["noise", "trend", "daily", "office hours"])
def test_a_fault_is_one_decision_of_its_kind(name, fault):
    kind, length = FAULTS[fault]
    rows = screened(planted(made(name, 3), fault, 900, np.random.default_rng(4))).rows
    found = rows.filter("flagged")
    assert (decisions(rows), set(found["kind"])) == (1, {kind})
    slack = 10 * (kind == "change in noise")
    assert found["row"].min() == pytest.approx(900, abs=slack)
    assert found["row"].max() == pytest.approx(899 + (length or 1100), abs=slack)


@pytest.mark.parametrize("length", [40, 300, 5000, 70_000])
def test_series_of_any_length_are_judged_alike_alone_and_together(length):
    lines = [made("daily", seed, np.arange(length + 7 * seed)) for seed in range(3)]
    for line in lines:
        line[length // 2] += 200
    sites = [hourly(line).with_columns(site=pl.lit(f"S{at}")) for at, line in enumerate(lines)]
    together = ow.screen(pl.concat(sites), time="at", by="site").flagged
    assert together.tolist() == [each for line in lines for each in screened(line).flagged]
    assert np.flatnonzero(together)[0] == length // 2
    assert together.sum() == 3


def test_a_holiday_is_unusual_for_its_time():
    values = made("office hours")
    values[24 * 50 + 8 : 24 * 50 + 16] -= 30
    (pattern,) = screened(values).patterns.iter_rows(named=True)
    assert pattern["description"].startswith(
        "flow was unusually low for that time of the week from 20 Feb 08:00 to 15:00"
    )


def test_a_change_in_noise_says_how_large_it_is():
    values = made("noise")
    values[1000:1300] = 50 + (values[1000:1300] - 50) / 8
    (words,) = screened(values).patterns["description"]
    assert float(words.split()[3]) == pytest.approx(8, rel=0.25)
    assert "times quieter" in words


def test_frequent_glitches_are_one_pattern_and_a_wild_one_stands_alone():
    values, glitches = made("daily"), np.random.default_rng(1).choice(190, 50, False) * 10 + 50
    values[glitches] += 15
    values[5] += 500
    screening = screened(values)
    assert flagged(screening) == [5, *sorted(glitches)]
    assert screening.patterns["description"].to_list() == [
        "50 rows have one of the many spikes in flow"
    ]


def test_sensors_that_leave_their_relation_are_one_episode_that_names_them():
    rng = np.random.default_rng(0)
    load = made("drifting") * 3
    lines = {name: gain * load + rng.normal(0, 0.2, 2000) for gain, name in enumerate("abcde", 1)}
    for name in "bc":
        lines[name][1000:1100] += 5
    screening = ow.screen(hourly(load).select("at", **lines), time="at")
    (pattern,) = screening.patterns.iter_rows(named=True)
    assert pattern["description"].startswith("b and c left their usual relation with a, d and e")
    assert flagged(screening) == list(range(1000, 1100))


def test_a_fence_that_was_set_flags_whatever_the_time():
    table = hourly(made("nightly job"))
    assert ow.screen(table).counts.flagged >= 83
    assert ow.screen(table, time="at").counts.flagged == 0
    fenced = ow.screen(table, time="at", threshold=ow.stats.IQRThreshold(3))
    assert flagged(fenced) == list(range(6, 2000, 24))


def test_events_in_no_order_are_judged_as_rows():
    rng = np.random.default_rng(0)
    sales = pl.DataFrame({"at": np.cumsum(rng.exponential(1, 500)), "sum": rng.normal(50, 5, 500)})
    sales[100, "sum"] = 500
    timed = ow.screen(sales, time="at")
    assert timed.findings.equals(ow.screen(sales.drop("at")).findings)
    assert flagged(timed) == [100]


@pytest.mark.parametrize(
    ("name", "added", "rows", "words"),
    [
        ("noise", 20 * (HOURS >= 900), (900, 2000), "from about .* to about .* on 7 Feb 12:00"),
        ("tides", -9 * (HOURS >= 900), (900, 2000), "down by about .* and stayed there$"),
        ("noise", 20 * (HOURS < 60), (0, 60), "began about .* above its later level"),
        ("daily", 20 * (abs(HOURS - 1000) < 700), (301, 1700), "there until 11 Mar 19:00$"),
    ],
)
def test_a_shift_is_flagged_for_as_long_as_it_stays(name, added, rows, words):
    screening = screened(made(name) + added)
    assert flagged(screening) == list(range(*rows))
    assert screening.patterns["description"].str.contains(words).to_list() == [True]


def test_a_shift_that_fades_ends():
    found = flagged(screened(made("noise") + 20 * (HOURS >= 900) * np.exp((900 - HOURS) / 200)))
    assert (found[0], found[-1]) == (900, pytest.approx(1075, abs=50))


def test_a_machine_that_stops_is_one_decision():
    values = np.where(HOURS < 1500, made("daily", 1), (made("noise") - 50) / 100)
    assert screened(values).patterns.select("kind", "count").rows() == [("level shift", 500)]


def test_a_spike_that_sets_a_record_ranks_above_its_repeat():
    values = made("noise")
    values[[500, 1500]] = 70, 71
    assert screened(values).rank[[500, 1500]].tolist() == [1, 2]


def test_a_counter_is_reset_and_routine_resets_are_usual():
    total = np.cumsum(np.random.default_rng(0).poisson(5, 2000)).astype(float)
    assert flagged(screened(total % 1300)) == []
    once = total - total[700] * (HOURS >= 700)
    once[1500] = 0
    reset, dip = screened(once).findings.sort("row").iter_rows(named=True)
    assert reset["reason"] == f"flow was reset from {total[699]:.0f} to 0 on 30 Jan 04:00"
    assert (dip["row"], dip["kind"]) == (1500, "spike")


def test_random_walks_are_usual():
    assert sum(decisions(screened(made("random walk", seed)).rows) for seed in range(20)) <= 1


def test_a_direction_passes_north_without_a_spike():
    assert flagged(screened(np.cumsum(20 * (made("noise") - 50)) % 360)) == []


def test_an_outage_of_several_sites_is_one_decision():
    sites = []
    for seed, site in enumerate("ABC"):
        values = made("daily", seed)
        values[slice(500, 540) if site < "C" else slice(900, 940)] = np.nan
        sites.append(hourly(values).with_columns(site=pl.lit(site)).filter(HOURS // 50 != 30))
    words = ow.screen(pl.concat(sites), time="at", by="site").patterns["description"]
    assert sorted(each.split("(")[1] for each in words) == ["A and B)", "A, B and C)", "C)"]


def test_one_sensors_outage_hides_no_spike_in_another():
    heat, flow = made("drifting", 1), made("daily")
    heat[1000:1200] = np.nan
    flow[[300, 1100]] += 30, 7.5
    screening = ow.screen(hourly(flow).with_columns(heat=heat), time="at")
    assert (screening.rows["kind"][1100], decisions(screening.rows)) == ("spike", 3)
    assert not screening.strong[1100]
    assert screening.method_flags["time_series"].sum() == 201


def test_a_curved_relation_asks_for_no_negative_value(reference_data):
    path = reference_data / "mixed" / "weather.parquet"
    found = ow.screen(path, by="origin", time="time_hour").findings.filter(column="humid")
    assert (found["expected"].cast(pl.Float64) >= 0).all()


def test_runs_years_apart_share_no_trend_and_no_neighbours():
    hours = np.r_[0:60, 20_000:20_060]
    track = np.r_[0:60, 0:60] + np.random.default_rng(0).normal(0, 0.2, 120) - 40 * (hours > 60)
    track[30] += 25
    finding, gap = ow.screen({"at": hours, "lat": track}, time="at").findings.iter_rows(named=True)
    assert (finding["row"], float(finding["expected"])) == (30, pytest.approx(30, abs=2))
    assert gap["reason"] == "there are no readings between 59 and 20000"


def test_a_typo_within_a_shift_is_a_decision_of_its_own():
    values = made("noise")
    values[900:1020] += 15
    values[950] *= 10
    rows = screened(values).rows
    assert (rows["kind"][949], rows["kind"][950], decisions(rows)) == ("level shift", "spike", 2)


def test_a_change_of_unit_is_a_shift_and_not_only_noise():
    screening = screened(made("noise") * np.where(HOURS < 1300, 1, 1000) * (1 + (HOURS == 1700)))
    assert screening.patterns.select("kind", "count").rows() == [("level shift", 700)]
    assert (screening.rows["kind"][1700], decisions(screening.rows)) == ("spike", 2)


def test_a_few_evenly_spaced_shifts_are_no_cycle():
    shifted = (HOURS % 450 >= 200) & (HOURS % 450 < 240)
    assert flagged(screened(made("noise") + 12 * shifted)) == np.flatnonzero(shifted).tolist()


def test_a_day_without_its_cycle_is_no_change_in_noise():
    values = made("noise") + 20 * np.sin(2 * np.pi * HOURS / 24) * (HOURS // 24 != 40)
    assert screened(values).patterns["kind"].to_list() == ["unusual for its time"]


def test_one_wild_value_hides_no_short_cycle():
    truth = 10 * np.sin(2 * np.pi * HOURS[:30] / 7)
    values = truth + made("noise")[:30] - 50
    values[11] = -4000
    assert np.abs(screened(values).expected_band("flow").expected - truth).max() < 3


def test_a_sensor_may_leave_its_relation_for_good():
    rng = np.random.default_rng(0)
    load = np.cumsum(rng.normal(size=2000))
    lines = {name: load + rng.normal(0, 0.1, 2000) for name in "abc"}
    lines["b"][1300:] += 3
    patterns = ow.screen(hourly(load).select("at", **lines), time="at").patterns
    assert patterns.select("kind", "column", "count").rows() == [("broken relation", "b", 700)]
