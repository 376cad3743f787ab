"""Fences with a spread of their own on each side, widened where that side's tail is heavy."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Floats, Ints
from .thresholds import MAD_PER_SIGMA, SpreadThreshold

TAIL = 0.9  # the quantile of a side's deviations that is set against their median
USUAL_TAIL = 1.91  # DataEval's ratio of those two, past which a tail counts as heavy
LEAST_UNTIED = 10  # more values than this beside a tie may be a continuum, and not errors
LEAST_VALUES = 3


@dataclass(frozen=True, repr=False)
class AdaptiveThreshold(SpreadThreshold):
    """DataEval 1.1's default: the median ± `multiplier` × that side's MAD / 0.6745, or more."""

    multiplier: float | None = 3.5

    def _measure(self, block: Floats, count: Ints, noise: Floats) -> tuple[Floats, Floats, Floats]:
        lines = zip(block, count, noise, strict=True)
        found = np.array([_sides(line[:size], least) for line, size, least in lines]).reshape(-1, 3)
        return found[:, 0], found[:, 0], found[:, 1:].T / MAD_PER_SIGMA


def _sides(values: Floats, noise: float) -> tuple[float, float, float]:
    """The median, and the spread below and above it."""
    if len(values) < LEAST_VALUES:
        return np.nan, np.nan, np.nan
    median = float(np.median(values))
    gaps = values - median
    below, above = (_widened(side, noise) for side in (-gaps[gaps <= 0], gaps[gaps >= 0]))
    mean_gap, untied = float(np.abs(gaps).mean()), np.abs(gaps[gaps != 0])
    tied = not below and not above
    if tied and len(untied) > LEAST_UNTIED and untied.min() < mean_gap / MAD_PER_SIGMA:
        below = above = _widened(untied, noise)
    return median, below or mean_gap, above or mean_gap


def _widened(deviations: Floats, noise: float) -> float:
    middle, tail = np.quantile(deviations, [0.5, TAIL])
    if middle <= noise:
        return 0.0
    return float(middle * (1 + np.log(max(1, tail / middle / USUAL_TAIL))))
