import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from PIL import Image
from polars.testing import assert_frame_equal

import outlier_widget as ow
from outlier_widget.cli import main, outputs
from outlier_widget.cli.job import Job


def run(*arguments):
    return CliRunner().invoke(main, ["screen", *arguments], catch_exceptions=False)


@pytest.fixture(autouse=True)
def plant(scratch_folders):
    values = np.random.default_rng(0).uniform(40, 60, (200, 3)).round(2)
    values[17, 1] = 400
    frame = pl.DataFrame(values, ["flow", "heat", "load"]).with_columns(
        day=pl.Series([f"{row:03}" for row in range(200)]), line=pl.Series(["A", "B"] * 100)
    )
    frame.write_csv("plant.csv")
    return frame


def test_the_summary_names_the_oddest_row_and_writes_nothing():
    result = run("plant.csv", "--id", "day")
    assert result.exit_code == 0
    heading, first = result.stdout.splitlines()
    assert heading == "plant.csv: 200 rows, 4 columns screened, 1 flagged, 1 strong; 1 decision"
    assert first.split()[:3] == ["1", "017", "heat"]
    assert [path.name for path in Path().iterdir()] == ["plant.csv"]


def test_the_summary_gives_a_pattern_one_line(plant):
    plant.with_columns(spare=0).write_csv("march.csv")
    plant.with_columns(spare=(pl.int_range(200) < 30) * 5000).write_csv("april.csv")
    run("march.csv", "--save-limits", "limits.json")
    heading, *lines = run("april.csv", "--limits", "limits.json").stdout.splitlines()
    screening = ow.Limits.load("limits.json").apply("april.csv")
    decisions = ow.Review(screening).progress().decisions
    assert screening.counts.flagged >= 30 > decisions
    assert re.search(rf"; {decisions} decisions?, 1 on a pattern$", heading)
    assert sum(screening.patterns["description"].item() in line for line in lines) == 1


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


def test_the_summary_reports_codes(plant):
    plant.with_columns(plant["flow"].scatter(range(9), -200)).write_csv("plant.csv")
    assert "-200 was taken to mean missing in 9 cells of 'flow'" in run("plant.csv").stdout
    assert "was taken" not in run("plant.csv", "--missing-codes", "none").stdout
    assert "400 was taken" in run("plant.csv", "--missing-codes", "-200,400").stdout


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


def test_users_text_stays_text_in_the_terminal_and_the_flags(plant):
    plant.with_columns(plant["day"].scatter(17, "=1+1\x1b[2J")).write_csv("plant.csv")
    result = run("plant.csv", "--id", "day", "--flags", "flags.csv")
    assert r"=1+1\x1b[2J" in result.stdout
    assert pl.read_csv("flags.csv", infer_schema=False)["id"][17].startswith("'=1+1")


def test_a_batch_is_checked_against_saved_limits(plant):
    assert run("plant.csv", "--id", "day", "--save-limits", "limits.json").exit_code == 0
    plant[20:70].write_csv("good.csv")
    plant[:50].write_csv("bad.csv", separator=";", decimal_comma=True)

    def status(*arguments):
        return run(*arguments, "--limits", "limits.json").exit_code

    assert status("good.csv") == 0
    assert status("bad.csv", "--decimal", ",", "--flags", "flags.parquet") == 1
    assert pl.read_parquet("flags.parquet").filter("flagged")["id"].to_list() == ["017"]
    assert [status("bad.csv", "--allow", amount) for amount in ("1", "2%", "1%")] == [0, 0, 1]
    assert status("bad.csv", "--fail-on", "never") == 0
    assert status("good.csv", "--q", "2") == 2
    plant.drop("heat").write_csv("short.csv")
    assert status("short.csv") == 2
    assert run("plant.csv", "--fail-on", "strong").exit_code == 1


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


def test_a_folder_of_parquet_files(plant):
    Path("parts").mkdir()
    plant[:90].write_parquet("parts/0.parquet")
    plant[90:].write_parquet("parts/1.parquet")
    assert "200 rows" in run("parts").stdout
    assert "part of the input" in run("parts", "--flags", "parts/flags.parquet").stderr


def test_a_folder_of_images(plant):
    Path("photos/cats").mkdir(parents=True)
    plant.write_parquet("photos/metadata.parquet")
    pixels = np.random.default_rng(0).integers(60, 200, (30, 16, 16, 3), dtype=np.uint8)
    pixels[7] = 0
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(f"photos/cats/{number}.png")
    assert "cats/7.png" in run("photos", "--top", "1").stdout
    assert "Leave out --id" in run("photos", "--id", "day").stderr
    assert "cats/7.png" in run("photos/*/*.png", "--by", "class", "--top", "1").stdout
    assert run("photos", "--threshold", "iqr:3", "--save-limits", "photos.json").exit_code == 0
    assert run("photos", "--limits", "photos.json").exit_code == 1
    assert "limits of a folder of images" in run("plant.csv", "--limits", "photos.json").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "does not exist"),
        (".", "no images"),
        ("plant.csv --id dya", "Did you mean 'day'"),
        ("plant.csv --id line", "leave out --id."),
        ("plant.csv --method forest", "pcout"),
        ("plant.csv --tail 0.9", "tail"),
        ("plant.csv --q nan", "not a number"),
        ("plant.csv --threshold sigma", "zscore"),
        ("plant.csv --threshold iqr --q 2", "Leave out --q"),
        ("plant.csv --separator ab", "one character"),
        ("plant.csv --encoding klingon", "--encoding"),
        ("plant.csv --limits plant.csv", "plant.csv"),
        ("plant.csv --flags flags.txt", ".parquet"),
        ("plant.csv --flags nowhere/flags.csv", "folder is missing"),
        ("plant.csv --flags ./plant.csv", "overwrite the input"),
        ("plant.csv --save-limits plant.csv", "overwrite the input"),
        ("plant.csv --report plant.csv", "overwrite the input"),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(arguments, message):
    before = Path("plant.csv").read_bytes()
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr
    assert "Traceback" not in result.output
    assert Path("plant.csv").read_bytes() == before


def test_an_ambiguous_file_names_the_option_that_settles_it():
    Path("a.csv").write_text("x;y\n" + "".join(f"1,{n}3{n};{n * n}\n" for n in range(9)))
    assert '--decimal ","' in run("a.csv").stderr
    assert run("a.csv", "--decimal", ",").exit_code == 0


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 3)])
def test_other_endings_are_not_taken_for_a_failed_check(monkeypatch, error, status):
    def fail(job):
        raise error

    monkeypatch.setattr(Job, "run", fail)
    assert run("plant.csv").exit_code == status


def test_it_runs_as_a_program_in_an_ascii_terminal(plant):
    plant.rename({"heat": "温度"}).write_csv("plant.csv")
    command = [sys.executable, "-m", "outlier_widget.cli", "screen", "plant.csv"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert b"1 flagged" in output


def test_images_take_classes_splits_boxes_and_a_model():
    Path("boxes").mkdir()
    pixels = np.random.default_rng(0).integers(256, size=(20, 16, 16, 3), dtype=np.uint8)
    pixels[19] = pixels[1]
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(f"{number}.png")
    Path("boxes/4.txt").write_text("0 0.5 0.5 0.4 0.4\n" * 2)
    paths, parts = [f"{number}.png" for number in range(20)], ["train"] * 15 + ["test"] * 5
    pl.DataFrame({"file": paths, "kind": list("ab") * 10, "part": parts}).write_csv("set.csv")
    chances = np.tile([[0.99, 0.01], [0.01, 0.99]], (10, 1))
    chances[6] = chances[7]
    pl.DataFrame(chances, ["a", "b"], orient="row").write_csv("chances.csv")
    np.save("vectors.npy", np.random.default_rng(0).normal(size=(20, 8)))
    options = "--classes kind --splits part --boxes boxes --pred-probs chances.csv --extractor"
    printed = run("set.csv", *options.split(), "vectors.npy").stdout
    assert "a leak between test and train" in printed
    assert "Labelled a, but the model predicts b" in printed
    assert "2 boxes around one object" in printed
    Path("vectors.npy").write_text("1, 2, 3")
    assert "not an array" in run("set.csv", "--extractor", "vectors.npy").stderr


def test_a_pattern_of_parquet_files_is_one_table(plant):
    plant[:10].write_parquet("part-1.parquet")
    plant[10:].write_parquet("part-2.parquet")
    assert run("part-*.parquet", "--flags", "flags.csv").exit_code == 0
    assert pl.read_csv("flags.csv").filter("flagged")["row"].to_list() == [17]
    assert "part of the input" in run("part-*.parquet", "--flags", "part-3.parquet").stderr
    assert "overwrite the input" in run("part-*.parquet", "--flags", "part-2.parquet").stderr
    assert "such as plant.csv" in run("pl*.csv").stderr
    assert "No file is named 'data[1].csv'" in run("data[1].csv").stderr


def test_a_second_run_replaces_the_files_of_the_first():
    files = ["--save-limits", "l.json", "--flags", "f.parquet", "--report", "r.html"]
    assert [run("plant.csv", *files).exit_code for _ in range(2)] == [0, 0]
