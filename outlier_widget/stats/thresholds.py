"""Thresholds: rules that turn a sample into a lower and an upper fence."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from types import EllipsisType

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats, Ints
from .arrays import check_number
from .order import sample_sizes, sorted_block, sorted_mad, sorted_quantiles, value_at

NO_SPREAD = 1e-12  # less is rounding error
MAD_PER_SIGMA = 0.6745  # as DataEval rounds it; `scaling.SIGMA_PER_MAD` is as R does


@dataclass(frozen=True)
class Threshold(ABC):
    """A value is flagged when strictly outside its sample's fences. NaN never is."""

    def __call__(self, values: ArrayLike) -> tuple[float | None, float | None]:
        """The lower and upper fence of the finite `values`; None where there is none."""
        lower, upper = (float(side[0]) for side in self.fences(sorted_block(np.ravel(values))))
        return (lower if np.isfinite(lower) else None, upper if np.isfinite(upper) else None)

    @abstractmethod
    def fences(self, block: Floats) -> tuple[Floats, Floats]:
        """Both fences for each line of a sorted block; infinite where there is none."""

    def _store_number(self, name: str, low: float = -np.inf, high: float = np.inf) -> None:
        # Plain floats keep the repr valid Python whatever numeric type was given.
        object.__setattr__(self, name, check_number(name, getattr(self, name), low, high))

    def _store_bounds(self, lower_name: str, upper_name: str) -> None:
        for name, absent in ((lower_name, -np.inf), (upper_name, np.inf)):
            if getattr(self, name) is not None:
                self._store_number(name)
            if getattr(self, name) == absent:
                object.__setattr__(self, name, None)
        lower, upper = getattr(self, lower_name), getattr(self, upper_name)
        if lower is not None and upper is not None and lower >= upper:
            raise ValueError(f"{lower_name} ({lower:g}) must be below {upper_name} ({upper:g}).")


def open_where_missing(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    return np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)


def line_means(block: Floats, count: Ints) -> Floats:
    """The mean of each line, without its padding; zero for an empty line."""
    shortest = count.min(initial=block.shape[1])
    sums = block[:, :shortest].sum(axis=1) + np.nansum(block[:, shortest:], axis=1)
    return np.asarray(sums / np.maximum(count, 1))


def _largest(block: Floats, count: Ints) -> Floats:
    return np.maximum(-value_at(block, np.zeros_like(count)), value_at(block, count - 1))


def _or_nan(number: float | EllipsisType | None) -> float:
    return number if isinstance(number, float) else np.nan


@dataclass(frozen=True)
class ConstantThreshold(Threshold):
    """Fences that do not depend on the data."""

    lower: float | None = None
    upper: float | None = None

    def __post_init__(self) -> None:
        self._store_bounds("lower", "upper")

    def fences(self, block: Floats) -> tuple[Floats, Floats]:
        lower, upper = (np.full(len(block), _or_nan(side)) for side in (self.lower, self.upper))
        return open_where_missing(lower, upper)


@dataclass(frozen=True, repr=False)
class SpreadThreshold(Threshold):
    """Fences a multiple of a spread beyond a centre; none where the spread is zero.

    Each side's multiplier defaults to `multiplier`, and None turns that side off. A value beyond
    `lower_limit` or `upper_limit` is flagged whatever the spread.
    """

    multiplier: float | None = None
    _: KW_ONLY
    lower_multiplier: float | EllipsisType | None = ...
    upper_multiplier: float | EllipsisType | None = ...
    lower_limit: float | None = None
    upper_limit: float | None = None

    def __post_init__(self) -> None:
        for name in ("multiplier", "lower_multiplier", "upper_multiplier"):
            if getattr(self, name) is ...:
                object.__setattr__(self, name, self.multiplier)
            if getattr(self, name) is not None:
                self._store_number(name, low=0)
        self._store_bounds("lower_limit", "upper_limit")

    def __repr__(self) -> str:
        defaults = dict.fromkeys(("lower_multiplier", "upper_multiplier"), self.multiplier)
        defaults |= dict.fromkeys(("lower_limit", "upper_limit"))
        keywords = "".join(
            f", {name}={getattr(self, name)!r}"
            for name, default in defaults.items()
            if getattr(self, name) != default
        )
        return f"{type(self).__name__}({self.multiplier!r}{keywords})"

    @abstractmethod
    def _measure(self, block: Floats, count: Ints, noise: Floats) -> tuple[Floats, Floats, Floats]:
        """Per line: where each fence is measured from, and the spread, or one for each side."""

    @np.errstate(over="ignore")  # a fence beyond the largest float is no fence
    def fences(self, block: Floats) -> tuple[Floats, Floats]:
        count = sample_sizes(block)
        # Data in tiny units, such as femtofarads, has a real spread below 1e-12.
        noise = NO_SPREAD * np.minimum(_largest(block, count), 1.0)
        low, high, spread = self._measure(block, count, noise)
        below, above = np.broadcast_to(np.where(spread > noise, spread, np.nan), (2, len(block)))
        return open_where_missing(
            np.fmax(low - _or_nan(self.lower_multiplier) * below, _or_nan(self.lower_limit)),
            np.fmin(high + _or_nan(self.upper_multiplier) * above, _or_nan(self.upper_limit)),
        )


@dataclass(frozen=True, repr=False)
class ZScoreThreshold(SpreadThreshold):
    """The mean ± `multiplier` population standard deviations."""

    multiplier: float | None = 3.0

    def _measure(self, block: Floats, count: Ints, noise: Floats) -> tuple[Floats, Floats, Floats]:
        middle = value_at(block, count // 2)  # summing around it keeps a constant's spread at zero
        centred = block - middle[:, None]
        unit = np.maximum(
            _largest(block, count), np.finfo(np.float64).tiny
        )  # so that no square overflows
        centred /= unit[:, None]
        shift = line_means(centred, count)
        centred -= shift[:, None]
        mean = middle + unit * shift
        return mean, mean, unit * np.sqrt(line_means(np.square(centred, out=centred), count))


@dataclass(frozen=True, repr=False)
class ModifiedZScoreThreshold(SpreadThreshold):
    """The median ± `multiplier` × MAD / 0.6745. The mean deviation stands in for a zero MAD."""

    multiplier: float | None = 3.5

    def _measure(self, block: Floats, count: Ints, noise: Floats) -> tuple[Floats, Floats, Floats]:
        median = sorted_quantiles(block, [0.5])[:, 0]
        deviation = sorted_mad(block, count, median)
        tied = deviation <= noise
        deviation[tied] = line_means(np.abs(block[tied] - median[tied, None]), count[tied])
        return median, median, deviation / MAD_PER_SIGMA


@dataclass(frozen=True, repr=False)
class IQRThreshold(SpreadThreshold):
    """`multiplier` × IQR beyond the quartiles, which follow the midpoint rule as in DataEval."""

    multiplier: float | None = 1.5

    def _measure(self, block: Floats, count: Ints, noise: Floats) -> tuple[Floats, Floats, Floats]:
        q1, q3 = sorted_quantiles(block, [0.25, 0.75], "midpoint").T
        return q1, q3, q3 - q1
