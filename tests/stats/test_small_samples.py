import numpy as np
import pytest

from outlier_widget import stats
from outlier_widget.stats.small_samples import newcomer_cutoff, raw_cutoff, wishart_freedom


@pytest.mark.parametrize(
    ("n", "p", "share", "expected"),
    [
        (50, 5, 0.56, (13.38364346, 31.24271299, 15.90478234)),
        (100, 25, 0.63, (58.78055477, 86.70283964, 60.63974691)),
        (1000, 20, 0.75, (561.75051604, 35.89383907, 35.15493096)),
    ],
)
def test_cutoffs_are_those_of_the_r_package_cerioli_outlier_detection(n, p, share, expected):
    found = wishart_freedom(n, p, share), raw_cutoff(n, p, share, 0.975)
    assert (*found, newcomer_cutoff(n, p, 0.975)) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(("n", "p", "tables"), [(25, 1, 40), (25, 4, 40), (100, 25, 10)])
def test_about_one_clean_row_in_forty_is_flagged(n, p, tables):
    samples = np.random.default_rng(0).normal(size=(tables, n, p))
    flags = [stats.mcd(table, small_sample=True, starts=50).flags for table in samples]
    assert 0.01 < np.mean(flags) < 0.05


def test_a_shifted_tenth_is_still_found():
    table = np.random.default_rng(0).normal(size=(100, 25))
    table[:10] += 3
    assert stats.mcd(table, small_sample=True, starts=200).flags[:10].all()


@pytest.mark.parametrize(("name", "planted"), [("hbk", range(14)), ("wood", [3, 5, 7, 18])])
def test_exactly_the_rows_that_the_authors_planted_are_flagged(reference_data, name, planted):
    table = np.loadtxt(reference_data / f"multivariate/{name}.csv", delimiter=",", skiprows=1)
    assert np.flatnonzero(stats.mcd(table, small_sample=True).flags).tolist() == list(planted)
