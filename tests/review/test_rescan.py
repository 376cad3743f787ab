"""Fitting again without what a review has found wrong."""

import numpy as np
import polars as pl

import outlier_widget as ow


def test_a_rescan_has_the_fences_of_the_cleaned_table(plant, open_review):
    review = open_review(plant)
    review.label([3, 7, 11], "outlier")
    fences = [one.columns["upper"] for one in (review.rescan(), ow.screen(review.cleaned()))]
    assert fences[0].equals(fences[1])
    assert not fences[0].equals(review.screening.columns["upper"])


def test_limits_flag_what_was_confirmed_where_most_values_are_equal(open_review):
    steps = np.repeat([10, 20, 50, 100, 200], [270, 3570, 160, 190, 130])
    data = pl.DataFrame({"steps": np.random.default_rng(0).permutation(steps)})
    review, high = open_review(data), (data["steps"] == 200).arg_true().to_list()
    review.label(high, "outlier")
    assert review.limits().apply(data).cells["row"].to_list() == high


def test_a_rescan_keeps_a_confirmed_shift_and_the_users_own_exclusions(open_review):
    flow = np.random.default_rng(3).normal(50, 1, 400)
    flow[230:290] += 8
    flow[100] = 500
    review = open_review(pl.DataFrame({"t": range(400), "flow": flow}), time="t", exclude=[3])
    review.label(np.flatnonzero(review.screening.flagged), "outlier")
    rescanned = review.rescan()
    assert rescanned.settings.exclude == (3, 100)
    assert np.flatnonzero(rescanned.flagged).tolist() == [100, *range(230, 290)]
