"""Verdict files of every released format open whole."""

from pathlib import Path

import polars as pl
import pytest

FILE = Path("mine.verdicts.jsonl")
FIXTURES = Path(__file__).parent / "fixtures"


def test_format_1_still_opens(open_review):
    FILE.write_bytes((FIXTURES / "format-1.jsonl").read_bytes())
    data = pl.read_csv(FIXTURES / "format-1.csv", try_parse_dates=True)
    review = open_review(data.reverse(), FILE, id="batch")
    assert review.labels.select("id", "verdict", "cause", "note", "reviewer", "column").rows() == [
        ("B7", "outlier", None, None, "first", "mass"),
        ("B5", "outlier", None, None, "first", None),
        ("B5", "normal", None, None, "second", None),
        ("B2", "outlier", "measurement", "Waage defekt – geprüft", "first", None),
        ("B1", "normal", None, None, "first", None),
    ]
    assert review.notes == ()


def test_format_1_can_be_added_to(open_review):
    before = (FIXTURES / "format-1.jsonl").read_bytes()
    FILE.write_bytes(before)
    data = pl.read_csv(FIXTURES / "format-1.csv", try_parse_dates=True)
    review = open_review(data, FILE, id="batch")
    review.correct(6, "mass", 10.5)
    review.settle(4, "normal")
    review.withdraw(0)
    reopened = open_review(data, FILE, id="batch")
    assert reopened.labels["id"].to_list() == ["B2", "B5", "B7"]
    assert reopened.cleaned()["mass"].to_list() == [10.1, 9.8, 10.3, None, 9.9, 10.5, 10.0]
    assert FILE.read_bytes().startswith(before)


@pytest.mark.parametrize("kind", [pl.Float64, pl.Float32])
def test_format_2_still_opens(open_review, kind):
    Path("table-0123abcd.verdicts.jsonl").write_bytes((FIXTURES / "format-2.jsonl").read_bytes())
    data = pl.read_csv(FIXTURES / "format-2.csv").cast({"mass": kind})
    review = open_review(data.reverse(), id="batch")
    labels = review.labels.sort("id", "reviewer")
    assert labels.select("id", "verdict", "reviewer", "column", "new_value").rows() == [
        ("B10", "outlier", "first", None, None),
        ("B2", "outlier", "first", "mass", "9.525"),
        ("B20", "outlier", "first", None, None),
        ("B3", "outlier", "first", "site", ""),
        ("B5", "normal", "first", None, None),
        ("B5", "outlier", "second", None, None),
        ("B6", "unsure", "second", None, None),
    ]
    assert "9999" in labels["pattern"][0]
    assert labels["note"][1] == "Komma verrutscht – geprüft"
    assert review.notes == ()


@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)])
def test_a_default_file_of_format_1_is_found_by_content(open_review, rows):
    Path("table-0123abcd.verdicts.jsonl").write_bytes((FIXTURES / "format-1.jsonl").read_bytes())
    data = pl.read_csv(FIXTURES / "format-1.csv", try_parse_dates=True)
    assert open_review(data[rows], id="batch").labels.height == 5
