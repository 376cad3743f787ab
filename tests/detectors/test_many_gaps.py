import numpy as np
import pytest

import outlier_widget as ow
from outlier_widget.detectors.common.distance.covariance import Covariance
from outlier_widget.detectors.common.distance.many_gaps import MOST_ERROR, solve_gaps

WIDTH = 60


def mixing(kind):
    rng = np.random.default_rng(0)
    return {
        "factors": np.hstack([rng.normal(size=(WIDTH, 5)), np.eye(WIDTH)]),
        "a walk": np.tri(WIDTH),
        "copies": np.hstack([np.repeat(np.tri(WIDTH // 2), 2, axis=0), np.eye(WIDTH) / 300]),
    }[kind]


def gappy(kind, rows):
    rng = np.random.default_rng(1)
    block = mixing(kind) @ rng.normal(size=(mixing(kind).shape[1], rows))
    return np.where(rng.random(block.shape) < np.linspace(0.1, 0.8, rows), np.nan, block)


@pytest.mark.parametrize("kind", ["factors", "a walk", "copies"])
def test_a_rows_distance_is_that_of_the_cells_it_has(kind):
    covariance, block = mixing(kind) @ mixing(kind).T, gappy(kind, 200)
    block[:, 100] *= 1e8
    offset, pull = Covariance(np.zeros(WIDTH), (np.linalg.inv(covariance),)).offsets(block)
    exact = [
        row[has] @ np.linalg.solve(covariance[has][:, has], row[has])
        for row, has in zip(block.T, ~np.isnan(block.T), strict=True)
    ]
    np.testing.assert_allclose((offset * pull).sum(axis=0), exact, rtol=1e-5, atol=MOST_ERROR)


def test_closely_related_columns_need_no_direct_solve():
    rng = np.random.default_rng(0)
    mixed = np.hstack([rng.normal(size=(200, 5)), np.eye(200) / 5])
    precision, missing = np.linalg.inv(mixed @ mixed.T), rng.random((200, 100)) < 0.5
    block = mixed @ rng.normal(size=(205, 100))
    assert solve_gaps(precision, missing, precision @ (block * ~missing))[1].all()


def test_a_step_of_em_keeps_the_true_covariance():
    covariance, block = mixing("factors") @ mixing("factors").T, gappy("factors", 4000)
    true = Covariance(np.zeros(WIDTH), (np.linalg.inv(covariance),))
    fitted = true.refit(true.offsets(block)[0], np.zeros(WIDTH), np.isnan(block))
    assert fitted.conditional_spread == pytest.approx(true.conditional_spread, rel=0.06)


def test_odd_rows_are_found_with_half_the_cells_missing():
    table = gappy("factors", 1000).T
    table[400:410] += np.random.default_rng(2).normal(0, 3, (10, WIDTH))
    flagged = ow.screen(table).flagged
    assert flagged[400:410].all()
    assert flagged.sum() <= 15
