import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.cluster import HDBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from outlier_widget.images import Outliers, cluster, compute_cluster_stats
from outlier_widget.images.embeddings import clusters
from outlier_widget.images.embeddings.hdbscan import hdbscan, spanning_tree


@pytest.mark.parametrize("seed", range(6))
def test_hdbscan_agrees_with_scikit_learn(seed):
    points = make_blobs(400, 3, centers=6, cluster_std=1.2, random_state=seed)[0]
    theirs = HDBSCAN(15, min_samples=1, allow_single_cluster=True, copy=True).fit(points).labels_
    ours = hdbscan(points.astype(np.float32), 15)
    assert theirs.max() > 0
    assert adjusted_rand_score(ours, theirs) == 1
    assert ((ours < 0) == (theirs < 0)).all()


def test_distances_survive_a_far_origin():
    points = (np.random.default_rng(0).normal(size=(200, 20)) + 1e4).astype(np.float32)
    exact = cdist(points, points)
    assert spanning_tree(points)[1].sum() == pytest.approx(minimum_spanning_tree(exact).sum())


@pytest.mark.parametrize("algorithm", ["kmeans", "hdbscan"])
def test_points_beyond_the_sample_join_their_cluster(algorithm, monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CLUSTERED", 150)
    points, truth = make_blobs(900, 10, centers=3, random_state=0)
    assert adjusted_rand_score(cluster(points, algorithm, 3)["clusters"], truth) == 1


def test_kmeans_gives_the_same_labels_each_time():
    points = np.random.default_rng(0).normal(size=(100, 4))
    first, second = (cluster(points, "kmeans")["clusters"] for _ in range(2))
    assert (first == second).all()
    assert first.max() == 9


def test_noise_moves_every_point_to_its_nearest_centre():
    found = compute_cluster_stats([[0], [2], [10], [12], [8]], [0, 0, 1, 1, -1])
    assert found["centers"].ravel().tolist() == [1, 11]
    assert found["nearest_cluster_idx"].tolist() == [0, 0, 1, 1, 1]
    assert found["distances"].tolist() == [1, 1, 1, 1, 3]


def test_a_threshold_of_zero_is_honoured():
    output = Outliers().from_clusters([[-3], [-1], [1], [3]], {"clusters": [0] * 4}, 0)
    assert output.issues["item_id", "metric_value"].rows() == [(0, 1), (3, 1)]


def test_a_tiny_far_cluster_is_found_by_its_neighbours():
    points = np.random.default_rng(0).normal(size=(500, 16))
    points[:6] = points[:6] / 10 + 9
    by_cluster = Outliers().from_clusters(points, cluster(points, "kmeans", 2)).issues
    assert by_cluster["item_id"].min() >= 6
    by_neighbours = Outliers().from_neighbours(points).issues["item_id"].to_list()
    assert by_neighbours[:6] == list(range(6))
    assert len(by_neighbours) <= 8


def test_identical_embeddings_flag_nothing():
    points = np.full((30, 4), 0.1)
    assert len(Outliers().from_clusters(points, cluster(points))) == 0
    assert len(Outliers().from_neighbours(points)) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1.0]],), "At least 2"),
        (([[1.0], [np.nan]],), "Embedding 1"),
        (([[1.0], [2.0]], "kmeans", 2), "n_clusters"),
        (([[1.0], [2.0, 3.0]],), "one length"),
    ],
)
def test_unusable_embeddings_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        cluster(*arguments)
