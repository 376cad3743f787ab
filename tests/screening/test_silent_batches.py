"""Batches that have gone wrong without any value leaving its fences."""

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow


def readings(count=400, seed=0):
    flow, heat = np.random.default_rng(seed).normal([[100], [60]], [[5], [2]], (2, count))
    lines = np.resize(["north", "south"], count)
    return pl.DataFrame({"line": lines, "flow": flow, "heat": heat, "errors": 0, "month": 3})


def judged(batch, fitted=None, **options):
    ow.screen(readings() if fitted is None else fitted, **options).limits().save("limits.json")
    return ow.Limits.load("limits.json").apply(batch)


def blanked(frame, name, where):
    return frame.with_columns(pl.when(~where).then(name))


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize("options", [{}, {"by": "line"}, {"methods": ["quantile_range"]}])
def test_rows_with_no_readings_are_flagged(count, options):
    screening = judged(readings(count, 1).with_columns(flow=None, heat=None), **options)
    assert screening.rows["kind"].to_list() == ["no readings"] * count
    assert screening.patterns["count"].to_list() == [count]


@pytest.mark.parametrize("dead", [None, float("nan"), -9999.0])
def test_a_dead_sensor_is_flagged_as_one_pattern(dead):
    screening = judged(readings(100, 1).with_columns(heat=dead), missing_codes=[-9999])
    assert screening.strong.all()
    assert screening.patterns["description"].to_list() == ["100 rows have no reading of heat"]


def test_a_file_of_empty_rows_or_of_a_sensors_error_word_is_flagged(tmp_path):
    fitted = readings().select("flow", "heat")
    for lines in (",\n" * 300, "".join(f"{flow},ERR\n" for flow in fitted["flow"])):
        (tmp_path / "batch.csv").write_text("flow,heat\n" + lines)
        assert judged(tmp_path / "batch.csv", fitted).flagged.sum() == lines.count("\n")


def test_a_sensor_that_dies_late_or_on_one_line_is_flagged_there():
    late = judged(blanked(readings(300, 1), "heat", pl.int_range(300) >= 270))
    assert np.flatnonzero(late.flagged).tolist() == list(range(270, 300))
    one_line = judged(blanked(readings(30, 1), "heat", pl.col("line") == "south"), by="line")
    assert np.flatnonzero(one_line.flagged).tolist() == list(range(1, 30, 2))


def test_a_sensor_frozen_at_an_ordinary_value_is_flagged():
    screening = judged(readings(50, 1).with_columns(heat=60.0))
    assert screening.rows["kind"].unique().to_list() == ["stuck"]


def test_a_set_point_that_is_logged_now_and_then_passes():
    north, logged = pl.col("line") == "north", pl.int_range(400) % 4 == 0
    fitted = readings().with_columns(heat=pl.when(~north).then("heat").when(logged).then(60.0))
    assert "stuck" not in judged(fitted, fitted, by="line").rows["kind"]


def test_scattered_and_habitual_gaps_pass():
    gaps = pl.Series(np.random.default_rng(2).random(400) < 0.2)
    assert not judged(blanked(readings(400, 1), "heat", gaps)).flagged.any()
    sparse = blanked(readings(), "heat", pl.int_range(400) >= 100)
    assert not judged(readings(100, 1).with_columns(heat=None), sparse).flagged.any()


@pytest.mark.parametrize("lost", [None, float("nan"), pl.lit("ERR")])
def test_a_constant_that_is_lost_is_flagged(lost):
    screening = judged(readings(50, 1).with_columns(errors=lost))
    assert screening.patterns["description"].to_list() == ["50 rows have no reading of errors"]


def test_a_constant_that_jumps_is_flagged_and_next_month_is_not():
    batch = readings(50, 1).with_columns(month=4)
    assert not judged(batch).flagged.any()
    batch[7, "errors"], batch[9, "month"] = 5000, 900
    assert judged(batch).findings["row", "column", "value", "expected"].rows() == [
        (7, "errors", "5000", "0"),
        (9, "month", "900", "3"),
    ]
    assert not judged(batch.drop("errors", "month")).flagged.any()
