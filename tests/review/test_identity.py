from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from outlier_widget.review import State

FILE = "mine.verdicts.jsonl"
CHANGES = {
    "sorted": lambda data: data.sort("heat"),
    "filtered": lambda data: data.filter(pl.col("day").is_in(["day 3", "day 7", "day 9", "day 2"])),
    "extended": lambda data: pl.concat(
        [data.with_columns(pl.col("day") + suffix) for suffix in ("a", "", "b", "c")]
    ),
    "columns reordered": lambda data: data.select(reversed(data.columns)),
    "column added": lambda data: data.with_columns(ratio=pl.col("flow") / pl.col("heat")),
    "stored otherwise": lambda data: data.cast({"count": pl.Float32, "day": pl.Categorical}),
    "through pandas": lambda data: pl.from_pandas(data.to_pandas().convert_dtypes()),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("labels", [None, FILE])
@pytest.mark.parametrize(("before", "after"), [(None, None), ("day", "day"), ("day", None)])
def test_a_verdict_follows_its_row(plant, open_review, verdicts, change, labels, before, after):
    first = open_review(plant, labels, id=before)
    first.label(3, "outlier")
    first.label(7, "normal")
    changed = CHANGES[change](plant)
    second = open_review(changed, labels, id=after, columns=["flow"], threshold="iqr")
    by_day = {changed["day"][row]: verdict for row, verdict in verdicts(second).items()}
    assert by_day == {"day 3": "outlier", "day 7": "normal"}
    assert second.path == first.path


def test_a_file_and_its_frame_share_the_default_place(plant, open_review, verdicts):
    plant.with_columns(day=pl.format("00{}", pl.row_index())).write_csv("plant.csv")
    review = open_review("plant.csv", id="day")
    review.label(3, "outlier")
    assert [path.name[:6] for path in Path.cwd().glob("*.verdicts.jsonl")] == ["plant-"]
    assert verdicts(open_review(pd.read_csv("plant.csv"))) == {3: "outlier"}


READERS = {
    "pandas": pd.read_csv,
    "pandas with dates": lambda path: pd.read_csv(path, parse_dates=["at"]),
    "pandas with an index": lambda path: pd.read_csv(path, index_col="day"),
    "polars with dates": lambda path: pl.read_csv(path, try_parse_dates=True),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_verdict_outlasts_the_types_a_reader_guesses(plant, open_review, verdicts, reader):
    at = pl.datetime(2024, 3, 1, 6) + pl.duration(hours=pl.row_index())
    plant.with_columns(at=at, passed=pl.col("heat") > 20, remark=pl.lit("NA")).write_csv("a.csv")
    open_review("a.csv", id="day").label(3, "outlier")
    assert verdicts(open_review(READERS[reader]("a.csv"), id="day")) == {3: "outlier"}


COLUMN_CHANGES = {
    "other units": lambda data: data.with_columns(pl.col("heat") * 1.8 + 32),
    "removed": lambda data: data.drop("heat"),
    "renamed": lambda data: data.rename({"heat": "^heat.*$"}),
}


@pytest.mark.parametrize(
    ("change", "in_file"),
    [*((change, True) for change in COLUMN_CHANGES), ("removed", False), ("renamed", False)],
)
def test_a_change_to_a_whole_column_shows_verdicts_as_stale(plant, open_review, change, in_file):
    def review_of(data):
        data.write_csv("plant.csv")
        return open_review("plant.csv" if in_file else data, id="day")

    first = review_of(plant)
    first.label(3, "outlier")
    second = review_of(COLUMN_CHANGES[change](plant))
    assert second.path == first.path
    assert second.stale["id"].to_list() == ["day 3"]
    assert second.cleaned().height == plant.height
    assert str(Path.cwd()) not in first.path.read_text()


def test_other_data_saved_over_the_file_shares_nothing(plant, open_review):
    plant = plant.with_columns(site=pl.lit("north"), line=1, shift=2)
    plant.write_csv("plant.csv")
    open_review("plant.csv", id="day").label(3, "outlier")
    plant.with_columns(pl.col("flow", "count", "heat") + 1).write_csv("plant.csv")
    assert not open_review("plant.csv", id="day").states.any()


def test_the_default_place_is_found_beside_the_file(plant, open_review, verdicts, monkeypatch):
    plant.write_csv("plant.csv")
    open_review("plant.csv").label(3, "outlier")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert verdicts(open_review("../plant.csv")) == {3: "outlier"}


def test_parts_reviewed_apart_come_together(plant, open_review, verdicts):
    open_review(plant[:40]).label(3, "outlier")
    open_review(plant[40:]).label(0, "normal")
    whole = open_review(plant)
    assert verdicts(whole) == {3: "outlier", 40: "normal"}
    whole.label(1, "unsure")
    assert len(verdicts(open_review(plant, whole.path))) == 3


def test_a_named_file_is_not_picked_up_by_default(plant, open_review):
    open_review(plant, FILE).label(3, "outlier")
    assert open_review(plant).labels.is_empty()


@pytest.mark.parametrize("rows_in_common", [[], [3]])
def test_other_data_with_the_same_columns_and_ids_shares_nothing(
    plant, open_review, rows_in_common
):
    first = open_review(plant, id="day")
    first.label([3, 4], "outlier")
    other = plant.with_columns(
        pl.col("heat", "flow", "count") + (~pl.row_index().is_in(rows_in_common))
    )
    second = open_review(other, id="day")
    assert not second.states.any()
    assert second.path != first.path


@pytest.mark.parametrize("labels", [None, FILE])
def test_other_content_makes_a_verdict_stale(plant, open_review, verdicts, labels):
    open_review(plant, labels, id="day").label(3, "outlier")
    edited = plant.clone()
    edited[3, "flow"] = 500.6
    review = open_review(edited, labels, id="day")
    assert review.states[3] == State.STALE
    assert review.stale["id"].to_list() == ["day 3"]
    assert review.labels.is_empty()
    assert 3 in review.queue(3)
    assert review.cleaned().equals(edited)

    review.label(3, "normal")
    assert verdicts(review) == {3: "normal"}
    assert verdicts(open_review(plant, labels, id="day")) == {3: "outlier"}


def test_twins_are_told_apart_by_occurrence(plant, open_review, verdicts):
    twins = pl.concat([plant, plant[3], plant[3]])
    open_review(twins).label(80, "outlier")
    assert verdicts(open_review(twins)) == {80: "outlier"}
    assert verdicts(open_review(twins[3:])) == {77: "outlier"}
    without = open_review(plant)
    assert without.labels.is_empty()
    assert without.notes == ("Verdicts on items that are not in this data, kept: 1.",)


def test_an_index_id_tells_twins_apart(plant, open_review, verdicts):
    data = plant.to_pandas().set_index("day")
    data.loc["day 4"] = data.loc["day 3"]
    open_review(data, id="day").label(3, "outlier")
    assert verdicts(open_review(data[::-1], id="day"), "id") == {"day 3": "outlier"}
    assert open_review(data.drop("day 3"), id="day").labels.is_empty()


@pytest.mark.parametrize(("kept", "found"), [(slice(0, 24), [3]), (slice(40, 64), [])])
def test_a_small_overlap_counts_only_if_it_holds_a_ruled_row(plant, open_review, kept, found):
    first = open_review(plant)
    first.label(3, "outlier")
    later = plant.with_columns(pl.col("flow") + 0.001, day="later " + pl.col("day"))
    second = open_review(pl.concat([plant[kept], later]))
    assert second.confirmed == found
    assert (second.path == first.path) == bool(found)
