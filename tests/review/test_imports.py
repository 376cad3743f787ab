"""Verdicts that come in as a table."""

from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import outlier_widget as ow


@pytest.mark.parametrize("name", ["audit.csv", "audit.parquet"])
def test_an_audit_table_imports_as_it_was(team, plant, open_review, name):
    first, second = team
    first.merge(second.path)
    first.label(11, "outlier", "sampling", "=1+1", column="flow")
    fresh = open_review(plant.sort("heat"), "fresh.jsonl", "third", id="day")
    assert fresh.import_labels(first.export(name)) == 5
    assert fresh.labels.drop("row").sort("id").equals(first.labels.drop("row").sort("id"))
    assert fresh.import_labels(name) == 0
    fresh.undo()
    assert fresh.labels.is_empty()


def test_a_plain_frame_imports_by_row_or_by_the_id_column(plant, open_review, verdicts):
    review = open_review(plant, id="day")
    review.import_labels(pl.DataFrame({"row": [1, 2], "verdict": ["normal", None]}).to_pandas())
    review.import_labels({"day": ["day 3"], "verdict": ["outlier"]})
    assert verdicts(review) == {1: "normal", 3: "outlier"}


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"id": ["day 1", "day 99"], "verdict": ["normal"] * 2}, "no id 'day 99'"),
        ({"id": ["day 1", "day 2"], "verdict": ["normal", "yes"]}, "'yes'"),
        ({"verdict": ["normal"]}, "which item"),
        ({"id": ["day 1"]}, "verdict"),
    ],
)
def test_a_bad_import_records_nothing(plant, open_review, frame, message):
    review = open_review(plant, id="day")
    with pytest.raises(ow.InputError, match=message):
        review.import_labels(frame)
    assert review.labels.is_empty()


@pytest.mark.parametrize("name", ["audit.csv", "audit.xlsx", "audit.parquet"])
def test_the_audit_has_old_and_new_values_and_imports(plant, open_review, name):
    review = open_review(plant, "a.jsonl")
    review.correct(3, "flow", -50.05)
    review.correct(3, "day", "007")
    lines = review.audit().drop_nulls("new_value").select("column", "old_value", "new_value")
    assert lines.rows() == [("day", "day 3", "007"), ("flow", "500.5", "-50.05")]
    other = open_review(plant.reverse(), "b.jsonl")
    other.import_labels(review.export(name))
    assert other.cleaned().reverse().equals(review.cleaned())


def test_a_correction_to_a_blank_imports_from_an_export_read_as_a_frame(plant, open_review):
    review, other = open_review(plant), open_review(plant, "other.jsonl")
    review.correct(3, "flow", None)
    other.import_labels(pd.read_csv(review.export("audit.csv")))
    assert other.labels["new_value"].to_list() == [""]


def test_verdicts_typed_into_a_spreadsheet_import_in_any_case(plant, open_review, verdicts):
    review = open_review(plant)
    review.import_labels(pd.DataFrame({"row": [3, 4], "verdict": ["Outlier", " normal"]}))
    assert verdicts(review) == {3: "outlier", 4: "normal"}


def test_verdicts_with_ids_are_not_imported_by_row_number(plant, open_review):
    first = open_review(plant, "first.jsonl", id="day")
    first.label(3, "outlier")
    second = open_review(plant.reverse(), "second.jsonl")
    with pytest.raises(ValueError, match="Screen with id="):
        second.import_labels(first.export("audit.csv"))
    assert second.labels.is_empty()


def test_headings_are_imported_as_people_write_them(plant, open_review):
    Path("theirs.csv").write_text(
        "ID,Verdict,Column,New value,Note\nday 3,Outlier,flow,50.05,007\n"
    )
    review = open_review(plant, id="day")
    review.import_labels("theirs.csv")
    assert review.labels.select("row", "new_value", "note").rows() == [(3, "50.05", "007")]
