import os
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.cli.job import Job
from tests.cli.command import run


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


def test_the_summary_reports_codes(plant):
    plant.with_columns(plant["flow"].scatter(range(9), -200)).write_csv("plant.csv")
    assert "-200 was taken to mean missing in 9 cells of 'flow'" in run("plant.csv").stdout
    assert "was taken" not in run("plant.csv", "--missing-codes", "none").stdout
    assert "400 was taken" in run("plant.csv", "--missing-codes", "-200,400").stdout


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
