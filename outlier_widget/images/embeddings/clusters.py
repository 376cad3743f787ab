"""Clusters of embeddings, and each point's distance from its cluster and its neighbours."""

from math import isqrt
from numbers import Integral
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...stats.search import nearest, places_in
from ...support.arrays import sample_of
from ...support.progress import working
from .extractors import Vectors, as_rows
from .hdbscan import hdbscan
from .neighbours import fit_neighbours, foreignness

Algorithm = Literal["kmeans", "hdbscan"]

MAX_CLUSTERED = 10_000
"""Beyond this many points, clusters are found in a sample and the rest join the nearest."""

# HDBSCAN's least cluster: a twentieth of the points within bounds, or a third of an even share.
_MOST_CLUSTERS, _LEAST_CLUSTER, _LARGE_ENOUGH, _SIZE_SPREAD = 20, 5, 100, 3
_ROUNDING = 1e-6  # by which members at equal distances differ


class ClusterResult(TypedDict):
    """`clusters` has a label per point, -1 for noise."""

    clusters: NDArray[np.int64]


class ClusterStats(TypedDict):
    """The first four have an entry per cluster, the last two one per point."""

    cluster_ids: NDArray[np.int64]
    centers: Vectors
    cluster_distances_mean: NDArray[np.float64]
    cluster_distances_std: NDArray[np.float64]
    distances: NDArray[np.float32]
    nearest_cluster_idx: NDArray[np.intp]


def _checked(embeddings: Any) -> Vectors:
    points = as_rows(embeddings)
    if len(points) < 2:
        raise InputError(f"At least 2 embeddings are needed, and there are {len(points)}.")
    if len(bad := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        raise InputError(f"Embedding {bad[0]} holds NaN or infinity. Remove or repair it.")
    return points


def check_clustering(algorithm: str, n_clusters: Any) -> None:
    if algorithm not in ("kmeans", "hdbscan"):
        raise InputError(f"The cluster algorithm must be 'kmeans' or 'hdbscan', not {algorithm!r}.")
    if n_clusters is not None and not (isinstance(n_clusters, Integral) and int(n_clusters) > 0):
        raise InputError(f"n_clusters must be a positive whole number, not {n_clusters!r}.")


@working("Clustering")
def cluster(
    embeddings: Any,
    algorithm: Algorithm = "hdbscan",
    n_clusters: int | None = None,
    *,
    seed: int = 0,
) -> ClusterResult:
    """Cluster embeddings. For HDBSCAN `n_clusters` is a hint that sets the least cluster size."""
    check_clustering(algorithm, n_clusters)
    points = _checked(embeddings)
    chosen = sample_of(np.arange(len(points)), max(MAX_CLUSTERED, 2 * (n_clusters or 0)), seed)
    sample = points[chosen]
    if algorithm == "kmeans":
        from sklearn.cluster import KMeans

        count = n_clusters or isqrt(len(points))
        if count >= len(sample):
            raise InputError(f"n_clusters ({count}) must be below the {len(points)} embeddings.")
        means = KMeans(count, n_init=1, random_state=seed).fit(sample)
        return {"clusters": means.predict(points).astype(np.int64)}
    least = min(len(sample) // _MOST_CLUSTERS, _LARGE_ENOUGH)
    if n_clusters:
        least = len(sample) // (_SIZE_SPREAD * n_clusters)
    labels = hdbscan(sample, max(least, _LEAST_CLUSTER))
    own = places_in(chosen, len(points))
    if len(rest := np.flatnonzero(own < 0)):
        own[rest] = nearest(points[rest], sample).positions[:, 0]
    return {"clusters": labels[own]}


def compute_cluster_stats(embeddings: Any, cluster_labels: Any) -> ClusterStats:
    """Centres, and distances to them. If there is noise, every point goes to its nearest centre."""
    points = _checked(embeddings)
    labels = np.asarray(cluster_labels, dtype=np.int64)
    if labels.shape != (len(points),):
        raise InputError(f"There are {labels.size:,} labels for {len(points):,} embeddings.")
    if (labels < 0).all():
        labels = np.zeros_like(labels)
    ids = np.unique(labels[labels >= 0])
    centres = np.array([points[labels == one].mean(axis=0, dtype=float) for one in ids], np.float32)
    home = np.searchsorted(ids, labels)
    if (labels < 0).any():
        home[:] = nearest(points, centres).positions[:, 0]
    offsets = centres[home]
    offsets -= points
    distances = np.linalg.norm(offsets, axis=1)
    sizes = np.maximum(np.bincount(home, minlength=len(ids)), 1)
    means = np.bincount(home, distances, len(ids)) / sizes
    return {
        "cluster_ids": ids,
        "centers": centres,
        "cluster_distances_mean": means,
        "cluster_distances_std": np.sqrt(
            np.bincount(home, (distances - means[home]) ** 2, len(ids)) / sizes
        ),
        "distances": distances,
        "nearest_cluster_idx": home,
    }


def cluster_scores(found: ClusterStats) -> NDArray[np.float64]:
    """Standard deviations beyond the mean distance within each point's cluster."""
    home = found["nearest_cluster_idx"]
    mean, spread = found["cluster_distances_mean"][home], found["cluster_distances_std"][home]
    return (found["distances"] - mean) / np.where(spread > _ROUNDING * mean, spread, np.inf)


def neighbour_scores(embeddings: Any, *, seed: int = 0) -> NDArray[np.float64]:
    """How isolated each embedding is, in robust standard deviations.

    Unlike a cluster distance, this finds far points that lie close to each other.
    """
    points = _checked(embeddings)
    return foreignness(fit_neighbours(points, np.arange(len(points)), seed)[1])
