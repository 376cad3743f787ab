import numpy as np
import pytest

from outlier_widget import stats
from outlier_widget.stats import pursuit


def with_cluster(rows, shift, spread):
    rng = np.random.default_rng(rows)
    table = rng.normal(size=(600, 52))
    table[:rows] = table[:rows] * spread + shift / np.sqrt(52)
    return table @ rng.normal(size=(52, 52))


@pytest.mark.parametrize(("rows", "shift", "spread"), [(30, 15, 1), (150, 20, 0.1)])
def test_a_cluster_hidden_among_many_columns_is_found(rows, shift, spread):
    flags = stats.kurtosis(with_cluster(rows, shift, spread)).flags
    assert flags[:rows].all()
    assert flags[rows:].mean() < 0.2


def test_the_directions_are_as_extreme_as_newtons(monkeypatch):
    table = with_cluster(30, 15, 1)
    found = stats.kurtosis_directions(table)
    monkeypatch.setattr(pursuit, "AUTHORS_WIDEST", 52)
    newton = stats.kurtosis_directions(table).kurtosis
    assert found.kurtosis[:52].mean() > 0.97 * newton[:52].mean()
    assert found.kurtosis[52:].mean() < 1.03 * newton[52:].mean()
    for half in np.split(found.projections(table), 2, axis=1):
        np.testing.assert_allclose(np.cov(half.T), np.eye(52), atol=1e-9)
