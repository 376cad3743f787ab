"""A pattern takes one decision."""

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow

CODED = [10, 20, 30, 40, 50]


@pytest.fixture(scope="module")
def charges():
    """Five charges are the code 9999, and row 3 has a wild weight."""
    random = np.random.default_rng(0)
    amount, weight = random.normal(50, 5, 1000).round(2), random.normal(20, 1, 1000).round(2)
    amount[CODED], weight[3] = 9999, 777.7
    return pl.DataFrame({"amount": amount, "weight": weight})


@pytest.fixture
def review(charges):
    return ow.Review(ow.screen(charges), reviewer="first")


@pytest.fixture
def pattern(review):
    return review.screening.rows["pattern"][CODED[0]]


def test_the_queue_stops_once_and_progress_counts_decisions(review, pattern):
    rows = review.screening.rows
    alone = rows.filter("flagged", pl.col("pattern").is_null()).height
    assert review.progress().decisions == alone + review.screening.patterns.height
    assert len(set(review.queue(100)) & set(CODED)) == 1
    assert sorted(review.queue(1000)) == list(range(1000))
    review.label(CODED[0], "outlier")
    assert review.progress().decided == 0
    review.label_pattern(pattern, "outlier")
    assert (review.progress().decided, review.confirmed) == (1, CODED)
    assert review.undo() == CODED[1:]


def test_a_member_ruled_on_by_itself_outranks_its_pattern(review, pattern, verdicts):
    review.label(20, "normal", note="a real charge")
    review.label_pattern(pattern, "unsure")
    review.label_pattern(pattern, "outlier")
    assert verdicts(review) == dict.fromkeys(CODED, "outlier") | {20: "normal"}
    assert "9999" in review.labels["pattern"][0]
    review.correct_pattern(pattern, 0)
    assert review.cleaned()["amount"].gather(CODED).to_list() == [0, 9999, 0, 0, 0]


def test_a_confirmed_pattern_repairs_its_own_column_alone(charges):
    charges = charges.clone()
    charges[20, "weight"] = 555.5
    review = ow.Review(ow.screen(charges))
    pattern = review.screening.patterns.filter(column="amount")["pattern"].item()
    review.label_pattern(pattern, "outlier")
    cleaned = review.cleaned("blank")
    assert cleaned["amount"].is_null().arg_true().to_list() == CODED
    assert cleaned["weight"].equals(charges["weight"])


def test_an_accepted_pattern_stays_accepted(review, pattern, charges):
    review.label_pattern(pattern, "normal")
    review.limits().save("limits.json")
    reopened = ow.Review(ow.screen(charges.reverse()))
    later = ow.Limits.load("limits.json").apply(charges[:60])
    for screening in (review.rescan(), later):
        assert not screening.flagged[CODED].any()
        assert screening.flagged[3]
    assert not reopened.rescan().flagged[::-1][CODED].any()
    review.rebind(review.rescan())
    review.undo()
    assert review.rescan().flagged[CODED].all()


@pytest.mark.parametrize("given", [99, None, "amount"])
def test_an_unknown_pattern_is_refused(review, given):
    with pytest.raises(ow.InputError, match="no pattern"):
        review.label_pattern(given, "normal")


def test_flagged_items_can_come_first_and_others_are_counted(review):
    review.label([100, 101], "outlier")
    assert review.progress().suggested == 2
    review.flagged_first = True
    assert review.screening.flagged[review.queue(review.progress().decisions)].all()


def test_a_second_reviewer_gets_a_queue_of_what_the_first_decided(review, pattern):
    review.label_pattern(pattern, "outlier")
    review.label([3, 100], "normal")
    second = ow.Review(review.screening, reviewer="second")
    assert second.progress().others_only == 7
    second.second_opinion = True
    assert {3, 100} < set(second.queue(3))
    second.label_pattern(pattern, "outlier", skip_ruled=True)
    second.label(3, "outlier")
    assert second.queue(10) == [100]
    assert np.flatnonzero(second.mine).tolist() == [3, *CODED]
    assert second.agreement.select("shared", "agreed").row(0) == (6, 5)


def test_a_change_of_mind_on_a_pattern_takes_its_corrections_back(review):
    pattern = review.screening.rows.filter(row=CODED[0])["pattern"].item()
    review.correct_pattern(pattern, 50)
    review.correct(CODED[0], "weight", 20)
    review.label_pattern(pattern, "normal")
    assert review.cleaned()["amount"].gather(CODED[1:]).to_list() == [9999] * 4
    assert review.cleaned()[CODED[0], "weight"] == 20


def test_confirmed_zeros_still_flag_in_the_limits():
    random = np.random.default_rng(0)
    data = pl.DataFrame({name: random.gamma(3, 40, 700).round() + 14 for name in "abc"})
    data = data.with_columns(a=pl.when(pl.row_index() % 5 < 2).then(0).otherwise("a"))
    review = ow.Review(ow.screen(data))
    (pattern,) = review.screening.patterns.filter(kind="zero for missing")["pattern"]
    review.label_pattern(pattern, "outlier")
    assert review.limits().apply(data).flagged[data["a"].to_numpy() == 0].all()
