"""The files that `screen` writes."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import outlier_widget as ow
from outlier_widget.cli import outputs
from tests.cli.command import run


def test_cleaned_data_has_the_saved_verdicts_and_replaces_nothing():
    result = run("plant.csv", "--save-cleaned", "same.csv")
    assert "No verdicts were found" in result.stdout
    assert Path("same.csv").read_bytes() == Path("plant.csv").read_bytes()

    review = ow.Review(ow.screen("plant.csv"))
    review.label(17, "outlier")
    review.correct(0, "flow", 41.5)
    result = run("plant.csv", "--save-cleaned", "clean.csv")
    assert "Wrote clean.csv: 1 ruled true outlier, 1 corrected, 0 of 1" in result.stdout
    header, first, *rest = Path("plant.csv").read_text().splitlines()
    wanted = [header, "41.5," + first.partition(",")[2], *rest[:16], *rest[17:]]
    assert Path("clean.csv").read_text().splitlines() == wanted
    run("plant.csv", "--save-cleaned", "blank.csv", "--repair", "blank")
    assert pl.read_csv("blank.csv")["heat"].is_null().arg_true().to_list() == [17]
    for name in ("plant.csv", "clean.csv"):
        refused = run("plant.csv", "--save-cleaned", name)
        assert (refused.exit_code, refused.stdout) == (2, "")


@pytest.mark.parametrize("name", ["flags.csv", "flags.parquet", "flags.xlsx"])
def test_flags_are_those_of_the_python_function(name):
    options = ["--by", "line", "--tail", "0.25", "--q", "0.4", "--method", "quantile_range"]
    assert run("plant.csv", "--id", "day", *options, "--flags", name).exit_code == 0
    threshold = ow.QuantileRangeThreshold(0.25, 0.4)
    expected = ow.screen(
        "plant.csv", id="day", by="line", threshold=threshold, methods=["quantile_range"]
    ).rows
    written = ow.read_table(name)
    assert written.columns == expected.columns
    assert_frame_equal(
        written["row", "id", "rank"], expected["row", "id", "rank"], check_dtypes=False
    )
    run("plant.csv", *options, "--flags", name, "--only-flagged")
    assert ow.read_table(name)["row"].to_list() == expected.filter("flagged")["row"].to_list()


@pytest.mark.parametrize("name", ["flags.csv", "flags.parquet", "flags.xlsx"])
def test_batches_are_joined_in_order(name):
    rows = pl.DataFrame({"row": range(50), "flagged": np.arange(50) > 20})
    batched = SimpleNamespace(row_batches=lambda: rows.iter_slices(4))
    outputs.write_flags(batched, Path(name), only_flagged=True)
    assert ow.read_table(name)["row"].to_list() == list(range(21, 50))


def test_the_report_holds_the_verdicts():
    review = ow.Review(ow.screen("plant.csv", id="day"), "verdicts.jsonl")
    review.label(17, "outlier", note="probe came loose")
    review.close()
    run("plant.csv", "--id", "day", "--labels", "verdicts.jsonl", "--report", "report.html")
    assert "probe came loose" in Path("report.html").read_text()


def test_a_mistyped_verdict_file_does_not_give_an_empty_report():
    result = run("plant.csv", "--labels", "verdcts.jsonl", "--report", "report.html")
    assert result.exit_code == 2
    assert "no verdict file at" in result.output
    assert not Path("report.html").exists()


def test_a_second_run_replaces_the_files_of_the_first():
    files = ["--save-limits", "l.json", "--flags", "f.parquet", "--report", "r.html"]
    assert [run("plant.csv", *files).exit_code for _ in range(2)] == [0, 0]
