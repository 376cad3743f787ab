"""Places items among a seeded sample of the data, and measures the ways in which each is odd."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...screening import Screening
from ...stats.search import nearest
from ...support.arrays import Ints

Singles = NDArray[np.float32]

REFERENCE_SIZE = 2000  # items that stand for the whole data
UNIT_SAMPLE = 300  # of those, for the median distance
MOST_DIMENSIONS = 128  # a random projection to so many keeps distances, roughly
NEAREST, NEAR = 3, 10  # neighbours, for how alone an item is and for how much room it has
SMALL_CLUSTER, PAST_CLUSTER = 0.005, 0.06  # as shares of the data
WHITENED_SHARE = 0.3  # of a squared distance; shows what only a small component tells apart
LEAST_REACH = 0.02  # in a heap of equal items
NEGLIGIBLE = 1e-3  # as a share of the usual distance or variance


def distances(first: Singles, second: Singles) -> Singles:
    """Between all pairs, as a kernel needs them."""
    squares: Singles = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _median_distance(points: Singles) -> np.float32:
    apart = distances(points[:UNIT_SAMPLE], points[:UNIT_SAMPLE])
    apart = apart[apart > NEGLIGIBLE * apart.max()]
    return np.float32(np.median(apart) if len(apart) else 1)


@dataclass(frozen=True)
class Profiles:
    """A line per item. Oddness and isolation are percentiles of the reference sample."""

    items: Ints
    points: Singles  # the features, then their whitened components
    oddness: Singles  # sparse, sparser than its neighbours, off the correlations, far out
    isolation: Singles  # high in a small cluster that stands apart
    reach: Singles  # how far it is to the nearest few per cent of the data


class Profiler:
    """Distances are in units of the median distance between two items."""

    def __init__(self, screening: Screening) -> None:
        self._features = screening.features
        random = np.random.default_rng(screening.settings.seed)
        size = screening.size
        self.reference_items = random.choice(size, min(size, REFERENCE_SIZE), replace=False)
        points = np.asarray(self._features(self.reference_items), np.float32)
        self._projection: Singles | None = None
        if points.shape[1] > MOST_DIMENSIONS:
            self._projection = random.standard_normal((points.shape[1], MOST_DIMENSIONS), "f")
            points = points @ self._projection
        self._centre = points.mean(axis=0)
        self._unit = _median_distance(points - self._centre)
        points = self._reference = (points - self._centre) / self._unit
        variances, axes = np.linalg.eigh(points.T @ points / len(points))
        ridge = NEGLIGIBLE * variances.sum() / max(1, len(variances)) + np.finfo("f").eps
        whitening = axes / np.sqrt(np.abs(variances) + ridge)
        self._whitening = whitening / _median_distance(points @ whitening)
        spacing, neighbours = self._neighbours(self.reference_items, points)
        self._room = spacing[:, 1]
        self._usual = np.sort(self._measures(points, spacing, neighbours), axis=0).T.copy()
        self.reference_points = self._widened(points)

    def profiles(self, items: Ints) -> Profiles:
        points = np.asarray(self._features(items), np.float32)
        if self._projection is not None:
            points = points @ self._projection
        points = (points - self._centre) / self._unit
        spacing, neighbours = self._neighbours(items, points)
        measures = self._measures(points, spacing, neighbours).T
        ranks = [usual.searchsorted(own) for usual, own in zip(self._usual, measures, strict=True)]
        percentiles = np.array(ranks, np.float32).T / np.float32(len(self._reference))
        oddness, isolation = percentiles[:, :-1], percentiles[:, -1]
        return Profiles(items, self._widened(points), oddness, isolation, spacing[:, -1])

    def _widened(self, points: Singles) -> Singles:
        plain, whitened = (1 - WHITENED_SHARE) ** 0.5, WHITENED_SHARE**0.5
        return np.hstack([plain * points, whitened * points @ self._whitening], dtype=np.float32)

    def _measures(self, points: Singles, spacing: Singles, neighbours: Ints) -> Singles:
        alone, room, gap, _ = spacing.T
        off_correlations = np.square(points @ self._whitening).sum(axis=1)
        far_out = np.square(points).sum(axis=1)
        relative_room = room / self._room[neighbours].mean(axis=1)
        return np.column_stack([alone, relative_room, off_correlations, far_out, gap])

    def _neighbours(self, items: Ints, points: Singles) -> tuple[Singles, Ints]:
        """Mean distances to the nearest and the near, the gap past a small cluster, the reach.

        And which the near are.
        """
        size, own = len(self._reference), np.full(len(items), -1)
        _, members, places = np.intersect1d(items, self.reference_items, return_indices=True)
        own[members] = places
        small, past = int(SMALL_CLUSTER * size), int(PAST_CLUSTER * size)
        count = min(max(NEAR, past + 1), max(1, size - 1))
        near, apart = nearest(points, self._reference, count, own if size > 1 else None)
        room, gap = apart[:, :NEAR].mean(axis=1) + NEGLIGIBLE, apart[:, past] - apart[:, small]
        alone, reach = apart[:, :NEAREST].mean(axis=1), apart[:, past // 2] + LEAST_REACH
        return np.column_stack([alone, room, gap, reach]), near[:, :NEAR]


class Causes:
    """Numbers for the kind, the kind and column, and the pattern of each item's leading finding.

    Each is -1 where there is none. A finding is looked up once, when it is first asked for.
    """

    def __init__(self, screening: Screening) -> None:
        self.screening = screening
        self._known = ~screening.flagged
        self._numbers = np.full((screening.size, 2), -1, np.int32)
        self._codes: dict[object, int] = {}

    def of(self, items: Ints) -> Ints:
        if len(new := np.unique(items[~self._known[items]])):
            found = self.screening.findings_of(new).filter(pl.col("item").is_first_distinct())
            self._numbers[found["item"].to_numpy()] = [
                [self._codes.setdefault(cause, len(self._codes)) for cause in (pair[0], pair)]
                for pair in found.select("kind", "column").iter_rows()
            ]
            self._known[new] = True
        return np.column_stack([self._numbers[items], self.screening.pattern_of[items]])
