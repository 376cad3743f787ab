"""Several reviewers: merging, disputes and agreement."""

from pathlib import Path

import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.review import VERDICTS, State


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
