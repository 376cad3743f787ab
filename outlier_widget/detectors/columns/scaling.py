"""A robust centre and scale for every column within each group."""

from collections.abc import Sequence

import numpy as np

from outlier_widget.stats.order import sample_sizes, sorted_quantiles, span_within
from outlier_widget.stats.quantile_fences import DEFAULT_THRESHOLD
from outlier_widget.support.arrays import Floats

from .sorted_columns import SortedColumns
from .transforms import Transform

LEAST_GROUP = 3  # fewer values than this have no centre of their own
BORROWED_ROWS = 10  # the weight of the other groups' scale, so a small group's is steady
NORMAL_QUARTILES, NORMAL_DECILES = 1.349, 2.563  # standard deviations between the outer two
LEAST_FOR_DECILES = 20  # values; in a shorter column the outer deciles lean on the extremes
LONE_DEPARTURE = 20.0  # in scales, the distance of a wild value in an otherwise constant column


def fit_scales(
    grouped: SortedColumns, whole: SortedColumns, transforms: Sequence[Transform | None]
) -> tuple[Floats, Floats]:
    """The centre and scale of each group and column."""
    centre, scale = _centre_and_scale(grouped, transforms)
    if grouped is not whole:
        whole_centre, whole_scale = _centre_and_scale(whole, transforms)
        own = (grouped.counts >= LEAST_GROUP) & (scale > 0)
        logs = np.log(np.where(own, scale, 1.0))
        weights = np.where(own, grouped.counts, 0)
        total = weights.sum(axis=0)
        pooled = np.where(
            total > 0,
            (weights * logs).sum(axis=0) / np.maximum(total, 1),
            np.log(np.where(whole_scale[0] > 0, whole_scale[0], 1.0)),
        )
        steady = np.exp((weights * logs + BORROWED_ROWS * pooled) / (weights + BORROWED_ROWS))
        tiny = grouped.counts < LEAST_GROUP
        centre, scale = np.where(tiny, whole_centre, centre), np.where(tiny, whole_scale, steady)
    usable = scale > np.finfo(np.float64).tiny
    return np.nan_to_num(centre), np.where(usable, scale, 1.0)


def _centre_and_scale(columns: SortedColumns, transforms: Sequence[Transform | None]) -> Floats:
    found = columns.summarise(_of_block, 2)
    for column, transform in enumerate(transforms):
        if transform:
            found[:, :, column : column + 1] = columns.summarise(
                lambda block, forward=transform.forward: _of_block(forward(block)),  # type: ignore[misc]
                2,
                slice(column, column + 1),
            )
    return found


def _of_block(block: Floats) -> list[Floats]:
    counts = sample_sizes(block)
    probs = [0.1, 0.25, 0.5, 0.75, 0.9]
    low, q1, median, q3, high = sorted_quantiles(block, probs, "numpy", counts).T
    outer = np.where(counts >= LEAST_FOR_DECILES, (high - low) / NORMAL_DECILES, 0)
    scale = np.maximum((q3 - q1) / NORMAL_QUARTILES, outer)
    tied = np.flatnonzero((q1 == q3) & (counts > 1))
    if len(tied):
        scale[tied] = np.maximum(scale[tied], _scale_of_ties(block[tied], median[tied]))
    return [median, scale]


def _scale_of_ties(block: Floats, common: Floats) -> Floats:
    """The usual size of a departure from the common value, wild departures aside."""
    lower, upper = DEFAULT_THRESHOLD.fences(block)
    starts, stops = span_within(block, sample_sizes(block), common, common)
    # Skip the stretch in which every line holds its common value.
    block = np.hstack(
        [block[:, : starts.max() + 1], block[:, max(starts.max() + 1, stops.min()) :]]
    )
    departures = np.abs(block - common[:, None])
    departures[departures == 0] = np.nan
    ordinary = (block >= lower[:, None]) & (block <= upper[:, None])
    usual = sorted_quantiles(np.sort(np.where(ordinary, departures, np.nan)), [0.5], "numpy")[:, 0]
    least = np.fmin.reduce(departures, axis=1)
    scale: Floats = np.nan_to_num(np.where(np.isnan(usual), least / LONE_DEPARTURE, usual))
    return scale
