"""Agreement with R (mvoutlier, robustbase) and with the kurtosis method's authors' program."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from outlier_widget import stats

FIXTURES = Path(__file__).parent / "fixtures"  # made by make.R there
PUBLISHED = ["hbk", "bushfire", "wood", "starsCYG"]
TALL = ["cluster", "skewed", *PUBLISHED]


@pytest.fixture
def case(request, name):
    folder = FIXTURES
    if not (folder / f"{name}.csv").exists():
        folder = request.getfixturevalue("reference_data") / "multivariate"
    table = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
    return table, json.loads((folder / f"{name}.json").read_text())


def flagged(result):
    return np.flatnonzero(result.flags).tolist()


@pytest.mark.parametrize("name", TALL)
def test_quantiles(case):
    expected = case[1]["quantiles"]
    for rule, kind in (("jmp", "type6"), ("numpy", "type7")):
        found = stats.quantiles(case[0], expected["probs"], rule)
        assert_allclose(found.T, list(expected[kind].values()), rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("name", [*TALL, "wide", "synth_wide"])
def test_pcout(case):
    found, expected = stats.pcout(case[0]), case[1]["pcout"]
    assert_allclose(found.weights, expected["wfinal"], rtol=0, atol=1e-9)
    assert_allclose(found.location_weights, expected["wloc"], rtol=0, atol=1e-9)
    assert_allclose(found.scatter_weights, expected["wscat"], rtol=0, atol=1e-9)
    assert_allclose(found.location_distances, expected["x.dist1"], rtol=1e-9)
    assert_allclose(found.scores, expected["x.dist2"], rtol=1e-9)
    assert flagged(found) == expected["flagged_rows"]


@pytest.mark.parametrize("name", TALL)
def test_mahalanobis(case):
    found, expected = stats.mahalanobis(case[0]), case[1]["mahalanobis"]
    assert_allclose(found.scores, expected["d2"], rtol=1e-10)
    assert_allclose(found.jackknife, expected["jackknife_d2"], rtol=1e-10)
    assert found.t2_limit == pytest.approx(expected["t2_ucl_alpha05"], rel=1e-10)
    assert flagged(found) == expected["flagged_rows"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", TALL)
def test_mcd(case, seed):
    found, expected = stats.mcd(case[0], seed=seed), case[1]["mcd"]
    assert found.log_det == pytest.approx(expected["raw_logdet"], abs=1e-9)
    assert np.flatnonzero(found.support).tolist() == expected["best_rows"]
    assert_allclose(found.scores, expected["d2"], rtol=1e-9)
    assert flagged(found) == expected["flagged_rows"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_kurtosis(case):
    found, expected = stats.kurtosis(case[0]), case[1]["kurt"]
    assert expected["oracle_stable_under_rotation"]
    assert flagged(found) == expected["flagged_rows"]
    assert_allclose(found.scores, expected["d2"], rtol=1e-9)
    assert_allclose(found.kurtosis, expected["first_pass_kurtosis"], rtol=1e-4)
