"""Orders the rows. Four measures vote, since each is blind to some kind of outlier."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from outlier_widget.stats.search import nearest
from outlier_widget.support.arrays import CACHE_CELLS, Floats, signed_log, slices

from .covariance import Covariance

# Robust distance, distance to prototypes, reach into the long tails, and the way others went.
WEIGHTS = np.array([1.0, 2.0, 1.0, 1.0])
COMMITTEES = 8  # of prototypes; the nearest in each is averaged, which steadies the distance
PER_COMMITTEE = 16
LEAST_PER_COMMITTEE = 4  # a small table has fewer committees, so that each still covers it
ROWS_PER_PROTOTYPE = 5  # so that none is a row of the data
TYPICAL_SHARE = 0.7  # of the rows give prototypes, which leaves room for many outliers
ROUNDS = 2  # of choosing those: by the robust distance, then by all the measures
ODD_SHARE, LEAST_ODD = 0.1, 10  # of the rows give the heading; fewer would point anywhere
HEADING_NOISE = 1.2  # variance added to each column, so that no narrow direction takes the heading
ROWS_SEARCHED = 1500  # for a prototype's neighbours; more cost time and change little
LINEAR_WITHIN = 0.5  # in scales; beyond it, values are compressed like a logarithm
SKEW_REACH = 9  # in scales; no wilder value has more say in which side of a column is long
TAIL_BASE = 0.2  # per column, added to the reach into the tails, which for many rows is near 0
FLOOR, LEAST_MEDIAN = 0.05, 1e-3  # of a length's median, added so that its logarithm is bounded
# Each measure is divided by so many interquartile ranges, but at least by this, so that one which
# hardly varies cannot outvote the rest. The heading was fitted to these rows, so it counts less.
RANGES, LEAST_SPREADS = (1, 1, 1, 1.5), (0.05, 0.05, 0.05, 1)
LENGTHS = HEADING = 3  # how many measures are squared lengths, and so the place of the last
TINY = 1e-6  # keeps a spread of zero out of a division


@dataclass(frozen=True)
class Oddness:
    """Every array is a summary of many rows, so that frozen limits hold none of the data."""

    prototypes: Floats  # (committees, members, columns)
    long_side: Floats  # +1 or -1 per column
    heading: Floats  # from the typical rows towards the odd ones
    floors: Floats  # for each measure: added before the logarithm, then its middle and spread
    middles: Floats
    spreads: Floats

    def level(self, filled: Floats, distance: Floats) -> Floats:
        """About 0 for a typical row, growing with the logarithm of its distance from the rest."""
        return self._combine(self._measures(_compress(filled), distance))

    @cached_property
    def _doubled(self) -> Floats:
        """Times a point and 1, its squared distance from each prototype less its own length."""
        flat = self.prototypes.reshape(-1, self.prototypes.shape[-1])
        return np.column_stack([-2 * flat, np.square(flat).sum(axis=1)]).astype(np.float32)

    def _measures(self, points: Floats, distance: Floats) -> Floats:
        closest = np.empty((len(self.prototypes), points.shape[1]), np.float32)
        with_ones = np.vstack([points, np.ones(points.shape[1], np.float32)])
        for part in slices(points.shape[1], len(self._doubled), 2 * CACHE_CELLS):
            squares = self._doubled @ with_ones[:, part]
            squares.reshape(*self.prototypes.shape[:2], -1).min(axis=1, out=closest[:, part])
        closest += np.einsum("ij,ij->j", points, points)
        tail = points * self.long_side.astype(np.float32)[:, None]
        np.clip(tail, 0, np.inf, out=tail)
        along = self.heading.astype(np.float32) @ points
        return np.array(
            [
                distance,
                np.square(np.sqrt(closest.clip(0, np.inf)).mean(axis=0)),
                np.einsum("ij,ij->j", tail, tail) + TAIL_BASE * len(points),
                along,
            ],
            dtype=np.float32,
        )

    def _combine(self, measures: Floats) -> Floats:
        levels = (_logs(measures, self.floors) - self.middles[:, None]) / self.spreads[:, None]
        levels[HEADING] = signed_log(levels[HEADING])
        level: Floats = (WEIGHTS @ levels / WEIGHTS.sum()).astype(np.float32)
        return level

    def _calibrated(self, measures: Floats) -> "Oddness":
        places = np.rint(np.array([0.25, 0.5, 0.75]) * (measures.shape[1] - 1)).astype(np.int64)
        quartiles = np.sort(measures)[:, places].astype(np.float64)
        floors = FLOOR * np.maximum(quartiles[:LENGTHS, 1], LEAST_MEDIAN)
        low, middle, high = _logs(quartiles, floors).T
        spreads = np.maximum((high - low) * RANGES, LEAST_SPREADS)
        return replace(self, floors=floors, middles=middle, spreads=spreads)


def _logs(measures: Floats, floors: Floats) -> Floats:
    """The three squared lengths on a log scale; the last measure is signed and stays as it is."""
    return np.vstack([np.log(measures[:LENGTHS] + floors[:, None]), measures[HEADING]])


def fit_oddness(filled: Floats, distance: Floats, rng: np.random.Generator) -> Oddness:
    points = _compress(filled)
    width, count = points.shape
    bounded = np.clip(filled, -SKEW_REACH, SKEW_REACH)
    bounded -= bounded.mean(axis=1, keepdims=True)
    long_side = np.where(np.einsum("ij,ij->i", bounded * bounded, bounded) < 0, -1.0, 1.0)
    shuffled = rng.permutation(count)
    level = distance
    for _ in range(ROUNDS):
        typical = shuffled[level[shuffled] <= np.quantile(level, TYPICAL_SHARE)]
        prototypes = _prototypes(points.take(typical[:ROWS_SEARCHED], axis=1))
        oddness = Oddness(prototypes, long_side, np.zeros(width), *[np.empty(0)] * 3)
        measures = oddness._measures(points, distance)
        oddness = oddness._calibrated(measures)
        level = oddness._combine(measures)
    odd = level > np.quantile(level, 1 - ODD_SHARE)
    if odd.sum() < LEAST_ODD:
        return oddness
    # Faults recur, so a row that has gone the way of the oddest tenth is more suspect.
    rest = Covariance.sphere(width).refit(
        points.compress(~odd, axis=1), np.full(width, HEADING_NOISE)
    )
    heading = rest.offsets(points[:, odd].mean(axis=1, keepdims=True))[1][:, 0]
    along = heading.astype(np.float32) @ points
    spread = along[~odd].std() + TINY
    measures[HEADING] = along / spread
    return replace(oddness, heading=heading / spread)._calibrated(measures)


def _compress(filled: Floats) -> Floats:
    """A log-like scale, on which one wild cell cannot drown a row that is odd in many."""
    return signed_log(np.multiply(filled, 1 / LINEAR_WITHIN, dtype=np.float32))


def _prototypes(typical: Floats) -> Floats:
    """Means of small neighbourhoods of typical rows."""
    count = typical.shape[1]
    total = max(1, min(COMMITTEES * PER_COMMITTEE, count // 2))
    committees = min(COMMITTEES, max(1, total // LEAST_PER_COMMITTEE))
    seeds = typical[:, : total // committees * committees]
    neighbours = nearest(seeds.T, typical.T, min(ROWS_PER_PROTOTYPE, count)).positions
    means: Floats = typical.T[neighbours].mean(axis=1, dtype=np.float64)
    return means.reshape(committees, -1, len(typical))
