import json

import numpy as np
import pytest
from scipy import stats as scipy_stats

from outlier_widget import stats
from outlier_widget.stats.order import sorted_block

FORMS = ["zscore", "modzscore", "iqr", "quantile_range", "huber", "cauchy", "quartile"]


def test_bounds_agree_with_dataeval(reference_data):
    expected = json.loads((reference_data / "images/expected.json").read_text())
    for case in expected["threshold_cases"]:
        values = np.array(case["values"], dtype=float)
        for name, bounds in case["bounds"].items():
            form = expected["thresholds"][name]
            if case["name"] == "constant" and name.endswith("limits"):
                bounds = form[-1]  # DataEval forgets its limits when the spread is zero
            assert stats.resolve_threshold(form)(values) == pytest.approx(bounds), (case, name)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("zscore", (22 - 3 * 1522**0.5, 22 + 3 * 1522**0.5)),
        (None, (3 - 3.5 / 0.6745, 3 + 3.5 / 0.6745)),
        ((None, 2), (None, 3 + 2 / 0.6745)),
        ("iqr", (-1, 7)),
        (("iqr", (1, 3)), (0, 10)),
        (("iqr", None, (0.5, 20)), (0.5, 7)),
        ((2, (None, 4)), (3 - 2 / 0.6745, 4)),
        (("constant", 2), (2, None)),
        (("constant", (1, 9)), (1, 9)),
        (("quantile_range", (0.25, 1)), (1.5 - 50.5, 52 + 50.5)),
        (("quartile", 1), (3 - 50.5 / 1.34898, 3 + 50.5 / 1.34898)),
    ],
)
def test_short_forms_give_the_bounds_worked_by_hand(form, expected):
    threshold = stats.resolve_threshold(form)
    assert threshold([1, 2, 3, 4, 100, np.nan]) == pytest.approx(expected)
    assert eval(repr(threshold), vars(stats)) == threshold


@pytest.mark.parametrize(
    "form", [-1, True, "sigma", ("zscore", "3"), ("constant", (2, 1)), (1, 2, 3), np.nan, {"a": 1}]
)
def test_nonsense_is_refused(form):
    with pytest.raises(ValueError, match=r"must be|threshold"):
        stats.resolve_threshold(form)


def test_a_constant_takes_no_limits():
    with pytest.raises(TypeError, match="no limits"):
        stats.resolve_threshold(("constant", (0, 1), (0, 1)))


@pytest.mark.parametrize("form", FORMS)
def test_a_line_of_a_block_is_judged_as_if_alone(form):
    table = np.random.default_rng(1).standard_t(3, (40, 6))
    table[25:, 1] = table[1:, 2] = table[:, 3] = np.nan
    table[2:, 4] = 7
    threshold = stats.resolve_threshold(form)
    lower, upper = threshold.fences(sorted_block(table))
    for index, column in enumerate(table.T):
        together = [side[index] if np.isfinite(side[index]) else None for side in (lower, upper)]
        assert threshold(column) == pytest.approx(together)
    assert threshold([]) == (None, None)


@pytest.mark.parametrize("unit", [1e-15, 1e15])
@pytest.mark.parametrize("form", FORMS)
def test_fences_follow_the_unit(form, unit):
    values = np.random.default_rng(2).normal(10, 1, 99)
    threshold = stats.resolve_threshold(form)
    assert np.divide(threshold(values * unit), unit) == pytest.approx(threshold(values))


def test_cauchy_fit_is_the_maximum_likelihood():
    values = np.random.default_rng(3).standard_t(2, 300) * 3 + 5
    centre, spread = scipy_stats.cauchy.fit(values)
    found = stats.RobustFitThreshold("cauchy")(values)
    assert found == pytest.approx((centre - 4 * spread, centre + 4 * spread), rel=1e-4)


def test_huber_fit_recovers_a_normal_and_resists_wild_values():
    values = scipy_stats.norm.ppf(np.linspace(0, 1, 5002)[1:-1], 10, 2)
    assert stats.RobustFitThreshold()(values) == pytest.approx((2, 18), abs=0.02)
    assert stats.RobustFitThreshold()(np.r_[values, [1e200] * 50]) == pytest.approx(
        (2, 18), abs=0.2
    )


@pytest.mark.parametrize("method", ["huber", "cauchy", "quartile"])
def test_a_robust_fit_to_tied_values_flags_only_the_wild_one(method):
    lower, upper = stats.RobustFitThreshold(method)([0] * 95 + [1, 2, 1, 3, 1000])
    assert lower <= 0
    assert 3 <= upper < 1000


@pytest.mark.parametrize("form", FORMS)
def test_the_largest_float_is_flagged(form):
    assert stats.resolve_threshold(form)([*range(30), 1.7e308])[1] < 1.7e308
