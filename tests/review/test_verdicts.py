import random
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow
from outlier_widget.review import HAS_CELL_VERDICT, VERDICTS, State


@pytest.mark.parametrize(
    "rows", [[2, 1, 2], range(1, 3), {1, 2}, np.array([1, 2], np.uint32), pl.Series([1, 2])]
)
def test_rows_come_in_any_collection(plant, open_review, verdicts, rows):
    review = open_review(plant)
    review.label(rows, "normal")
    assert verdicts(review) == {1: "normal", 2: "normal"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": [1, 80]}, "no row 80"),
        ({"rows": -1}, "no row -1"),
        ({"rows": "day 3"}, "positions"),
        ({"rows": [True, False]}, "positions"),
        ({"verdict": "bad"}, "outlier, normal, unsure"),
        ({"cause": "rain"}, "measurement, intentional, sampling, heterogeneity"),
        ({"column": "flo"}, "flow"),
        ({"rows": None}, "Say which rows"),
        ({"rows": [1, None]}, "not None"),
        ({"rows": [[1], [2, 3]]}, "one list"),
        ({"rows": pl.DataFrame({"flow": [1]})}, "column 'row'"),
        ({"rows": None, "ids": ["day 3"]}, "no ids"),
        ({"verdict": None}, "outlier, normal, unsure"),
    ],
)
def test_a_bad_call_records_nothing(plant, open_review, arguments, message):
    review = open_review(plant)
    with pytest.raises(ow.InputError, match=message):
        review.label(**{"rows": 1, "verdict": "outlier"} | arguments)
    assert not review.path.exists()


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_label_undo_and_redo_matches_a_plain_stack(plant, verdicts, seed):
    screening, choices = ow.screen(plant), random.Random(seed)
    review, done, undone = ow.Review(screening), [{}], []
    for _ in range(120):
        action = choices.choice(["label"] * 3 + ["undo"] * 3 + ["redo"] * 3 + ["reopen"])
        if action == "label":
            rows, verdict = (
                choices.sample(range(5), choices.randint(1, 3)),
                choices.choice(VERDICTS),
            )
            review.label(rows, verdict)
            done, undone = [*done, done[-1] | dict.fromkeys(rows, verdict)], []
        elif action == "reopen":
            review, undone = ow.Review(screening), []
        elif action == "undo" and review.undo():
            undone.append(done.pop())
        elif action == "redo" and review.redo():
            done.append(undone.pop())
        assert verdicts(review) == done[-1]
        assert review.labels.height == len(done[-1])
        assert (review.can_undo, review.can_redo) == (len(done) > 1, bool(undone))


def test_undo_leaves_other_reviewers_alone(plant, open_review, verdicts):
    open_review(plant, reviewer="second").label(1, "outlier")
    review = open_review(plant)
    assert review.undo() == []
    assert verdicts(review) == {1: "outlier"}


@pytest.mark.parametrize("changes", [{"threshold": "iqr"}, {"columns": ["heat"]}, {"id": "day"}])
def test_verdicts_and_history_outlast_new_settings(plant, open_review, verdicts, changes):
    review = open_review(plant)
    review.label(3, "outlier")
    review.label(4, "normal")
    review.undo()
    review.rebind(review.screening.with_settings(**changes))
    assert review.redo() == [4]
    assert verdicts(review) == {3: "outlier", 4: "normal"}


def test_observers_hear_of_each_change_and_states_are_never_edited(plant, open_review):
    review, heard = open_review(plant), []
    stop = review.observe(lambda items: heard.append(items.tolist()))
    before = review.states
    review.label([1, 2], "unsure")
    review.label(3, "outlier", note="spike", column="flow")
    assert review.states[:4].tolist() == [0, State.UNSURE, State.UNSURE, HAS_CELL_VERDICT]
    assert [(one["column"], one["note"]) for one in review.verdicts_of(3)] == [("flow", "spike")]
    review.undo()
    stop()
    review.undo()
    assert heard == [[1, 2], [3], [3]]
    assert not before.any()


def test_progress_counts_in_the_order_of_review(plant, open_review):
    review = open_review(plant)
    for row, verdict in [(11, "outlier"), (7, "normal"), (20, "outlier"), (0, "unsure")]:
        review.label(row, verdict)
    progress = review.progress()
    assert progress.found.tolist() == [1, 1, 2, 2]
    assert progress.precision["quantile_range"] == (1, 2)
    assert (progress.reviewed, progress.outliers, progress.normal) == (4, 2, 1)
    assert progress.flagged_left == progress.flagged - 2


@pytest.fixture
def team(plant, open_review):
    first = open_review(plant, "first.verdicts.jsonl", id="day")
    second = open_review(plant.reverse(), "second.verdicts.jsonl", "second", id="day")
    first.label([3, 7], "outlier")
    second.label(79 - 3, "outlier")
    second.label(79 - 7, "normal")
    return first, second


def test_merging_twice_changes_nothing(team):
    first, second = team
    theirs = second.path.read_bytes()
    assert first.merge(second.path) == 2
    merged = first.path.read_bytes()
    assert first.merge(second.path) == first.merge(first.path) == 0
    assert (first.path.read_bytes(), second.path.read_bytes()) == (merged, theirs)
    second.merge(first.path)
    assert first.labels.drop("row").sort("id").equals(second.labels.drop("row").sort("id"))


def test_a_disputed_row_stays_until_settled(team):
    first, second = team
    first.merge(second.path)
    assert first.conflicts.select("id", "reviewer", "verdict").rows() == [
        ("day 7", "first", "outlier"),
        ("day 7", "second", "normal"),
    ]
    assert first.confirmed == [3]
    first.label(7, "outlier")
    assert first.states[7] == State.DISPUTED
    first.settle(7, "outlier")
    assert first.confirmed == [3, 7]
    first.undo()
    assert first.conflicts.height == 2


def test_a_colleagues_undo_arrives_with_the_next_merge(team):
    first, second = team
    first.merge(second.path)
    second.undo()
    first.merge(second.path)
    assert first.conflicts.is_empty()


def test_colleagues_with_one_login_name_still_conflict(plant, open_review):
    open_review(plant, "theirs.jsonl").label(3, "normal")
    review = open_review(plant, "mine.jsonl")
    review.label(3, "outlier")
    review.merge("theirs.jsonl")
    assert review.conflicts["verdict"].to_list() == ["normal", "outlier"]


def test_the_order_of_lines_does_not_matter(team, plant, open_review):
    first, second = team
    first.label(3, "normal")
    first.label(3, "unsure")
    first.undo()
    first.merge(second.path)
    header, *lines = first.path.read_text().splitlines(keepends=True)
    path = Path("reversed.jsonl")
    path.write_text(header)
    review = open_review(plant, path, id="day")
    for line in reversed(lines):
        with path.open("a") as file:
            file.write(line)
        review.refresh()
    assert review.labels.equals(first.labels)


def test_a_missing_file_cannot_be_merged(team):
    with pytest.raises(ow.InputError, match="no verdict file"):
        team[0].merge("absent.jsonl")


def test_agreement_is_cohens_kappa(plant, open_review):
    from sklearn.metrics import cohen_kappa_score

    given = np.random.default_rng(0).choice(VERDICTS, (2, 60), p=[0.2, 0.7, 0.1])
    for reviewer, own in zip(["first", "second"], given, strict=True):
        review = open_review(plant, reviewer=reviewer)
        for verdict in VERDICTS:
            review.label(np.flatnonzero(own == verdict), verdict)
    review.label(70, "normal")
    agreed, kappa = (given[0] == given[1]).sum(), pytest.approx(cohen_kappa_score(*given))
    assert review.agreement.rows() == [("first", "second", 60, agreed, agreed / 60, kappa)]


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


def test_rows_come_as_a_frame_or_as_ids(plant, open_review, verdicts):
    review = open_review(plant.with_columns(number=pl.row_index() + 100), id="day")
    review.label(review.screening.rows.filter(row=1), "normal")
    review.label(review.screening.rows.to_pandas().iloc[2:3], "normal")
    review.label(["day 3"], "outlier")
    review.rebind(review.screening.with_settings(id="number"))
    review.label(ids=[104, 105.0], verdict="unsure")
    assert list(verdicts(review).values()) == ["normal"] * 2 + ["outlier"] + ["unsure"] * 2
    with pytest.raises(ow.InputError, match="no id '4'"):
        review.label(ids=4, verdict="unsure")
    with pytest.raises(ow.InputError, match="one row"):
        review.similar([7, 8])


def test_a_cause_and_note_stay_until_they_are_removed(plant, open_review):
    def words():
        return review.labels.select("row", "verdict", "cause", "note").rows()

    review = open_review(plant)
    review.label(3, "outlier", "sampling", "spike")
    review.label([3, 4], "unsure")
    assert words() == [(3, "unsure", "sampling", "spike"), (4, "unsure", None, None)]
    review.annotate([3, 4, 5], cause="", note="again")
    assert words() == [(3, "unsure", None, "again"), (4, "unsure", None, "again")]
    review.label(3, "normal", note="")
    review.label(4, "outlier", column="heat")
    review.withdraw(4, column="heat")
    review.withdraw(4)
    assert words() == [(3, "normal", None, None)]
    assert review.undo() == [4]
    assert open_review(plant).labels.equals(review.labels)


def test_ruling_in_bulk_can_spare_what_is_decided(team, verdicts):
    first, second = team
    first.merge(second.path)
    first.label([3, 4], "unsure", skip_ruled=True)
    first.settle([3, 4, 7], "normal", only_disputed=True)
    assert verdicts(first) == {3: "outlier", 4: "unsure", 7: "normal"}
    assert first.labels.filter(row=3).height == 2


def test_refreshing_says_whether_a_colleague_has_ruled(plant, open_review):
    review = open_review(plant)
    assert not review.refresh()
    open_review(plant, reviewer="second").label(3, "outlier")
    assert review.refresh()
    assert review.states[3] == State.OUTLIER
    assert not review.refresh()


def test_merging_passes_on_what_a_later_release_wrote(team):
    first, second = team
    text = second.path.read_text().replace('"cause"', '"mood": "calm", "cause"')
    second.path.write_text(text + '{"kind": "added later", "event": "b"}\n')
    first.merge(second.path)
    assert set(second.path.read_text().splitlines()) <= set(first.path.read_text().splitlines())
