import random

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
