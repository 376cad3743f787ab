import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from outlier_widget.stats.search import nearest, places_in


@pytest.mark.parametrize("k", [1, 7])
@pytest.mark.parametrize(("kind", "error"), [(np.float32, 1e-3), (np.float64, 1e-9)])
def test_neighbours_are_a_trees_despite_a_far_origin_and_a_wild_point(k, kind, error):
    points = (np.random.default_rng(0).normal(size=(1500, 12)) + 1e4).astype(kind)
    points[0] = 1e9
    chosen = np.arange(0, 1500, 3)
    found = nearest(points, points[chosen], k, places_in(chosen, 1500))
    distances, positions = KDTree(points[chosen]).query(points, k + 1)
    wanted = np.arange(k) + (distances[:, :1] == 0)
    assert_allclose(found.distances, np.take_along_axis(distances, wanted, 1), rtol=error)
    assert (found.positions == np.take_along_axis(positions, wanted, 1)).mean() > 0.99


def test_equal_points_are_each_others_neighbours():
    found = nearest(np.ones((3, 2)), np.ones((3, 2)), 2, np.arange(3))
    assert_array_equal(found.positions, [[1, 2], [0, 2], [0, 1]])
    assert not found.distances.any()
