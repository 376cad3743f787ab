import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.detectors.common.distance.covariance import Covariance
from tests.screening.samples import correlated, plant


def test_a_wild_cell_is_named_with_its_fence():
    screening = ow.screen(plant(), by="lot")
    cell = screening.cells.row(0, named=True)
    assert screening.rows["reason"][5] == f"flow is 900; the upper fence is {cell['upper']:.1f}"
    top = screening.explain(5).row(0, named=True)
    assert (top["column"], top["value"]) == ("flow", 900)
    assert top["expected"] == pytest.approx(700 + 5 * (plant()["heat"][5] - 20), abs=2)


def test_a_wild_cell_does_not_bend_what_is_expected_of_the_others():
    line = ow.screen(plant(), by="lot").explain(5).filter(column="heat").row(0, named=True)
    assert line["expected"] == pytest.approx(line["value"], abs=1)


def test_an_odd_combination_is_explained_as_that():
    screening = ow.screen(plant(), by="lot")
    assert screening.rows["reason"][9].startswith("heat is 18.5, where the rest of the row sugg")
    top = screening.explain(9).row(0, named=True)
    assert top["column"] == "heat"
    assert top["expected"] == pytest.approx(21.5, abs=0.15)


def test_shares_are_the_shapley_values_of_the_true_covariance():
    values = correlated(20_000, 4)
    values[0] = row = np.array([3, -0.5, 0.5, 1])
    precision = np.linalg.inv(0.7 ** np.abs(np.subtract.outer(range(4), range(4))))
    parts = row * (precision @ row)
    explained = ow.screen(values).explain(0)
    assert explained["share"].is_sorted(descending=True)
    assert explained.sort("column")["share"].to_list() == pytest.approx(
        parts / parts.sum(), abs=0.03
    )


def test_gappy_rows_are_measured_by_the_marginal_of_their_present_cells():
    rng = np.random.default_rng(0)
    covariance = np.cov(rng.normal(size=(6, 12)))
    ellipsoid = Covariance(np.zeros(6), (np.linalg.inv(covariance),))
    block = np.where(rng.random((6, 50)) < 0.3, np.nan, rng.normal(size=(6, 50)))
    distances = np.multiply(*ellipsoid.offsets(block)).sum(axis=0)
    expected = ellipsoid.expected(block)
    for row, values in enumerate(block.T):
        seen = np.flatnonzero(~np.isnan(values))
        inverse = np.linalg.inv(covariance[np.ix_(seen, seen)])
        assert distances[row] == pytest.approx(values[seen] @ inverse @ values[seen])
        for column in range(6):
            rest = seen[seen != column]
            weights = np.linalg.solve(covariance[np.ix_(rest, rest)], covariance[rest, column])
            assert expected[column, row] == pytest.approx(weights @ values[rest], abs=1e-9)


def test_numbers_keep_the_digits_that_tell_them_apart():
    values = 1e9 + np.random.default_rng(0).normal(size=100).round(1)
    values[3] = 1e9 + 20.5
    assert "is 1000000020.5; the upper fence is 100000000" in ow.screen(values).rows["reason"][3]


def test_only_flagged_rows_carry_a_reason():
    rows = ow.screen(plant(), by="lot").rows
    assert (rows["reason"] != "").equals(rows["flagged"])


def test_a_cluster_apart_in_one_column_is_not_called_a_combination():
    values = np.random.default_rng(0).normal(size=(1000, 3))
    values[:300, 1] += 12
    reasons = ow.screen(values).rows["reason"][:300]
    assert reasons.str.starts_with("One of a group with column_1 of ").all()


def test_a_huge_value_is_shown_without_a_rounding_tail():
    values = np.random.default_rng(0).normal(size=50)
    values[3] = 1e300
    assert ow.screen(values).rows["reason"][3].startswith("column_0 is 1e+300;")
