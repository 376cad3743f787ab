"""Places items among a seeded sample of the data, and measures the ways in which each is odd."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...screening import Screening
from ...support.arrays import Ints

Singles = NDArray[np.float32]

REFERENCE_SIZE = 2000
MOST_DIMENSIONS = 128
NEAREST, NEAR = 3, 10
SMALL_CLUSTER, PAST_CLUSTER = 0.005, 0.06  # as shares of the data


def distances(first: Singles, second: Singles) -> Singles:
    squares: Singles = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


@dataclass(frozen=True)
class Profiles:
    """A line per item. Oddness and isolation are percentiles of the reference sample."""

    items: Ints
    points: Singles
    oddness: Singles  # sparse, sparser than its neighbours, off the correlations, far out
    isolation: Singles  # high in a small cluster that stands apart


class Profiler:
    """Distances are in units of the median distance between two items."""

    def __init__(self, screening: Screening) -> None:
        self._features = screening.features
        random = np.random.default_rng(screening.settings.seed)
        size = screening.size
        self.reference_items = random.choice(size, min(size, REFERENCE_SIZE), replace=False)
        points = np.asarray(self._features(self.reference_items), np.float32)
        self._projection: Singles | None = None
        if points.shape[1] > MOST_DIMENSIONS:  # a random projection keeps distances, roughly
            self._projection = random.standard_normal((points.shape[1], MOST_DIMENSIONS), "f")
            points = points @ self._projection
        self._centre = points.mean(axis=0)
        points = points - self._centre
        apart = distances(points[:300], points[:300])
        apart = apart[apart > 1e-3 * apart.max()]
        self._unit = np.float32(np.median(apart) if len(apart) else 1)
        self._points = points / self._unit
        variances, axes = np.linalg.eigh(self._points.T @ self._points / len(points))
        ridge = 1e-3 * variances.sum() / max(1, len(variances)) + 1e-12
        self._whitening = axes / np.sqrt(np.abs(variances) + ridge)
        self._room = self._neighbours(self.reference_items, self._points)[0][:, 1]
        self._usual = np.sort(self._measures(self.reference_items, self._points), axis=0).T.copy()

    def profiles(self, items: Ints) -> Profiles:
        points = np.asarray(self._features(items), np.float32)
        if self._projection is not None:
            points = points @ self._projection
        points = (points - self._centre) / self._unit
        measures = self._measures(items, points).T
        ranks = [usual.searchsorted(own) for usual, own in zip(self._usual, measures, strict=True)]
        percentiles = np.array(ranks, np.float32).T / np.float32(len(self._points))
        return Profiles(items, points, percentiles[:, :-1], percentiles[:, -1])

    def _measures(self, items: Ints, points: Singles) -> Singles:
        spacing, neighbours = self._neighbours(items, points)
        nearest, room, gap = spacing.T
        off_correlations = np.square(points @ self._whitening).sum(axis=1)
        far_out = np.square(points).sum(axis=1)
        relative_room = room / self._room[neighbours].mean(axis=1)
        return np.column_stack([nearest, relative_room, off_correlations, far_out, gap])

    def _neighbours(self, items: Ints, points: Singles) -> tuple[Singles, Ints]:
        """Mean distance to the nearest and the near, the gap past a small cluster, and the near."""
        apart = distances(points, self._points)
        _, own, same = np.intersect1d(items, self.reference_items, return_indices=True)
        apart[own, same] = apart[own].max(axis=1, initial=0)  # nothing is its own neighbour
        size = len(self._points)
        # A distance's bits sort as it does; with the index in the lowest, one sort gives both.
        index_bits = np.uint32(2 ** REFERENCE_SIZE.bit_length() - 1)
        keys = apart.view(np.uint32)
        keys &= ~index_bits
        keys |= np.arange(size, dtype=np.uint32)
        keys.sort(axis=1)
        gap = apart[:, int(PAST_CLUSTER * size)] - apart[:, int(SMALL_CLUSTER * size)]
        spacing = [apart[:, :NEAREST].mean(axis=1), apart[:, :NEAR].mean(axis=1) + 1e-3, gap]
        return np.column_stack(spacing), (keys[:, :NEAR] & index_bits).astype(np.intp)
