"""Limits and streams under `time=`."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import outlier_widget as ow
from benchmarks.planted_series import CLEAN, FAULTS, hourly, planted
from outlier_widget.tables import scan

FITTED = 2000


@pytest.fixture(scope="module")
def plant():
    """Clean at first. Later faults lie across and at the edges of batches of 500."""
    values = CLEAN["daily and trend"](np.arange(5000), np.random.default_rng(0))
    values[[2499, 3000, 4250]] += 15
    values[3470:3530] = values[3470]
    return hourly(values)


FAULTY = [2499, 3000, *range(3470, 3530), 4250]


def test_saved_limits_keep_the_profile_and_judge_any_cut_alike(plant, tmp_path):
    ow.screen(plant[:FITTED], time="at").limits().save(tmp_path / "limits.json")
    limits = ow.Limits.load(tmp_path / "limits.json")
    for size in (3000, 500, 50):
        parts = [limits.apply(batch).flagged for batch in plant[FITTED:].iter_slices(size)]
        assert (FITTED + np.flatnonzero(np.concatenate(parts))).tolist() == FAULTY


@pytest.mark.parametrize(
    "fault", ["shift", "shift and back", "noisy stretch", "noisy from then on"]
)
def test_an_episode_that_a_batch_cuts_is_flagged_on_both_sides(fault):
    rng = np.random.default_rng(1)
    table = hourly(planted(CLEAN["daily"](np.arange(3200), rng), fault, 2550, rng))
    limits = ow.screen(table[:FITTED], time="at").limits()
    whole = limits.apply(table[FITTED:]).flagged
    assert whole[555:665].all()
    for size in (600, 200):
        parts = [limits.apply(batch).flagged for batch in table[FITTED:].iter_slices(size)]
        assert (np.concatenate(parts) != whole).sum() <= whole.sum() / 20


def _sites(lines):
    """In time order, each with a second column of plain noise."""
    heat = np.random.default_rng(0).normal(size=len(lines[0]))
    sites = [
        hourly(line).with_columns(heat=heat, site=pl.lit(f"S{at}")) for at, line in enumerate(lines)
    ]
    return pl.concat(sites).sort("at", "site")


def _cuts(rng, length, size, most):
    """Some of the batches of about `size` readings that cuts at random places leave."""
    edges = np.unique(np.r_[0, rng.choice(length, length // size, replace=False), length])
    return rng.permutation(np.column_stack([edges[:-1], edges[1:]]))[:most]


def _is_knowable(name, fault, part, batch):
    """Whether a batch that holds a `part` of a fault shows it, as the manual says."""
    kind = FAULTS[fault][0]
    if kind in ("spike", "level shift"):
        return name != "random walk" and (name != "drifting" or batch >= 20)
    return part >= (20 if kind == "change in noise" else 3)


@pytest.mark.parametrize("sites", [1, 2])
@pytest.mark.parametrize("name", ["noise", "daily", "trend", "drifting", "random walk"])
def test_batches_cut_anywhere_flag_what_one_call_does(name, sites):
    rng, later = np.random.default_rng(sites), 400
    lines = [CLEAN[name](np.arange(FITTED + later), rng) * (1 + at) for at in range(sites)]
    by = "site" if sites > 1 else None
    limits = ow.screen(_sites(lines)[: sites * FITTED], time="at", by=by).limits()

    def flags(table, start, stop):
        batch = table[sites * (FITTED + start) : sites * (FITTED + stop)]
        first, *others = limits.apply(batch).flagged.reshape(-1, sites).T
        assert not np.any(others)
        return first

    table = _sites(lines)
    for size in (100, 24, 10, 1):
        assert not any(flags(table, *cut).any() for cut in _cuts(rng, later, size, 6))

    for fault, (kind, length) in FAULTS.items():
        start = int(rng.integers(30, 150))
        table = _sites([planted(lines[0], fault, FITTED + start, rng), *lines[1:]])
        whole, found, shown, extra = flags(table, 0, later), 0, 0, 0
        assert whole[: start - 12].sum() == 0
        for size in (100, 24, 10, 1):
            cuts = _cuts(rng, later, size, later)
            cuts = cuts[(cuts[:, 1] > start) & (cuts[:, 0] < start + (length or later))]
            for first, stop in cuts[:4]:
                part, wanted = flags(table, first, stop), whole[first:stop]
                if _is_knowable(name, fault, wanted.sum(), stop - first):
                    found, shown = found + (part & wanted).sum(), shown + wanted.sum()
                    extra += (part & ~wanted).sum()
        exact = kind in ("spike", "stuck", "no readings")
        assert shown - found + extra <= (0 if exact else shown / 10), fault


@pytest.mark.parametrize("value", [None, 50.0])
def test_a_short_run_counts_only_at_an_edge(value):
    table = _sites([CLEAN["noise"](np.arange(2050), np.random.default_rng(1))])
    limits = ow.screen(table[:FITTED], time="at").limits()
    batch = table[FITTED:].with_columns(
        table["flow"][FITTED:].scatter([20, 21, 22, 47, 48, 49], value)
    )
    assert np.flatnonzero(limits.apply(batch).flagged).tolist() == [47, 48, 49]


@pytest.mark.parametrize("seed", [18, 49])
def test_a_batch_that_is_noisy_from_its_first_row_is_one_episode(seed):
    """With these seeds the noise also looks like a step that fades towards the first row."""
    rng = np.random.default_rng(seed)
    table = hourly(planted(CLEAN["noise"](np.arange(2100), rng), "noisy from then on", FITTED, rng))
    patterns = ow.screen(table[:FITTED], time="at").limits().apply(table[FITTED:]).patterns
    assert patterns["kind"].to_list() == ["change in noise"]
    assert patterns["count"][0] >= 90


def test_a_curved_trend_may_go_on():
    table = hourly(CLEAN["growth"](np.arange(2300), np.random.default_rng(0)))
    assert not ow.screen(table[:FITTED], time="at").limits().apply(table[FITTED:]).flagged.any()


def test_limits_give_the_fitted_table_its_own_findings(plant):
    screening = ow.screen(plant, time="at")
    assert_frame_equal(screening.limits().apply(plant).findings, screening.findings)


def test_a_batch_that_is_wrong_throughout_is_flagged():
    table = hourly(CLEAN["daily"](np.arange(2100), np.random.default_rng(0)))
    limits = ow.screen(table[:FITTED], time="at").limits()
    wrong = table[FITTED:].with_columns(pl.col("flow") + 30)
    assert limits.apply(wrong).patterns.select("kind", "count").rows() == [("level shift", 100)]
    assert limits.apply(wrong[0]).flagged.all()
    assert not any(
        limits.apply(row).flagged.any() for row in table[FITTED : FITTED + 24].iter_slices(1)
    )


def test_a_dead_sensor_in_a_batch_is_one_episode(plant):
    limits = ow.screen(plant[:FITTED], time="at").limits()
    for value, kind in ((None, "no readings"), (150.0, "stuck")):
        dead = plant[FITTED : FITTED + 100].with_columns(flow=pl.lit(value, pl.Float64))
        patterns = limits.apply(dead).patterns
        assert patterns.select("kind", "count", "start").rows() == [(kind, 100, dead["at"][0])]


def test_a_batch_without_times_says_so(plant):
    limits = ow.screen(plant[:FITTED], time="at").limits()
    assert "Without its times" in limits.apply(plant[:100].drop("at")).notes[0]


@pytest.mark.parametrize(("spread", "cells"), [(False, 1000), (True, 2311)])
def test_a_stream_gives_the_episodes_of_the_whole_table(
    plant, tmp_path, monkeypatch, spread, cells
):
    plant = plant.with_columns(pl.col("flow") + 15 * (pl.int_range(pl.len()) >= 4900))
    sites = [plant.with_columns(pl.col("flow") * at, site=pl.lit(f"S{at}")) for at in (1, 2, 3, 4)]
    table = pl.concat(sites).sample(fraction=1, shuffle=True, seed=0)
    table.write_parquet(path := tmp_path / "plant.parquet")
    whole = ow.screen(table, time="at")
    assert whole.counts.flagged == 4 * (len(FAULTY) + 100)
    monkeypatch.setattr(scan, "CELLS_HELD_WHOLE", 1000)
    monkeypatch.setattr(scan, "CELLS_PER_BATCH", cells)
    monkeypatch.setattr("outlier_widget.screening.streams.sample.SAMPLE_CELLS", 1000)
    monkeypatch.setattr("outlier_widget.screening.streams.streaming.WORST_CELLS", 1000)
    with ThreadPoolExecutor(2) as pool:
        executor = pool if spread else None
        streams = (
            ow.screen(path, time="at", executor=executor),
            whole.limits().apply(path, executor=executor),
        )
    for stream in streams:
        assert stream.size < len(table)
        assert_frame_equal(stream.findings.drop("pattern"), whole.findings.drop("pattern"))
        assert_frame_equal(
            *(each.patterns.drop("pattern") for each in (stream, whole)), check_row_order=False
        )
        assert stream.rows["rank"].equals(whole.rows["rank"])
        held = stream.rows_of(np.arange(stream.size))
        assert np.allclose(
            stream.expected_band("flow"), np.array(whole.expected_band("flow"))[:, held]
        )
