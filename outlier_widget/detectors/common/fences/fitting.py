"""Fits fences for every column and group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from outlier_widget.errors import InputError
from outlier_widget.stats import (
    ConstantThreshold,
    QuantileRangeThreshold,
    Threshold,
    resolve_threshold,
)
from outlier_widget.stats.order import sample_sizes, sorted_block, sorted_quantiles
from outlier_widget.stats.quantile_fences import DEFAULT_THRESHOLD, ColumnFences, select_fences
from outlier_widget.stats.scaling import SIGMA_PER_MAD
from outlier_widget.stats.selection import positions_outside
from outlier_widget.support.arrays import Bools, Floats, Ints
from outlier_widget.support.workers import threaded

from ...analysis import Analysis
from ...columns.data import Data
from ...columns.scaling import LEAST_GROUP
from ...columns.sorted_columns import SortedColumns
from ...columns.transforms import Transform
from ...scaler import transforms_of
from ...settings import FENCES, Settings, require_known

SMALL_SAMPLE_ALARMS = 0.01  # the share of clean rows that the small-sample rule may flag
MAD_FREEDOM = 0.4  # per value: the MAD is about that efficient on normal data


Thresholds = dict[str | None, Threshold]


class Bounds(NamedTuple):
    lower: Floats
    upper: Floats
    notes: tuple[str, ...] = ()
    #: Per column, the items outside, where the fit met them on its way.
    outside: Sequence[Ints] | None = None


def resolved(like: Any) -> Thresholds:
    """The option `threshold` by column, where the key `None` serves the columns not named."""
    wanted = like if isinstance(like, Mapping) else {None: like}
    try:
        return {name: resolve_threshold(each) for name, each in wanted.items() if each is not None}
    except (TypeError, ValueError) as error:
        raise InputError(f"threshold cannot be used: {error}") from error


def thresholds_of(data: Data, settings: Settings) -> Thresholds:
    """Each column's own threshold, and under `None` that of the rest, if they have one."""
    if isinstance(settings.threshold, Mapping):
        require_known("threshold", settings.threshold, data.source.frame.columns)
    found, usual = resolved(settings.threshold), data.usual_threshold
    if not found and FENCES in settings.deciding_methods:
        usual = DEFAULT_THRESHOLD
    return found if usual is None else {None: usual} | found


def fit_bounds(wanted: Thresholds, analysis: Analysis) -> Bounds:
    """Leaving a value out of the fit never lets it inside, as it could where most are equal."""
    data, bounds = analysis.data, _fitted_bounds(wanted, analysis)
    if data.fitted is None:
        return bounds
    before = _fitted_bounds(wanted, Analysis(replace(data, fitted=None), analysis.settings))
    left_out = np.delete(np.arange(len(data)), data.fitted)
    values, groups = data.values(left_out).T, data.groups.codes[left_out]
    for now, then, past in (
        (bounds.lower, before.lower, np.less),
        (bounds.upper, before.upper, np.greater),
    ):
        items, columns = np.nonzero(past(values, then[groups]) & ~past(values, now[groups]))
        now[groups[items], columns] = then[groups[items], columns]
    return bounds


def _fitted_bounds(wanted: Thresholds, analysis: Analysis) -> Bounds:
    data = analysis.data
    if not wanted:
        unfenced = np.full((len(data.groups), len(data.names)), np.inf)
        return Bounds(-unfenced, unfenced)
    otherwise = wanted.get(None, ConstantThreshold())
    thresholds = [wanted.get(name, otherwise) for name in data.names]
    if bounds := _selected_bounds(thresholds, analysis):
        return bounds
    grouped, transforms = data.grouped, transforms_of(analysis)
    has_groups = len(data.groups) > 1
    found = _fences_of(grouped, thresholds, transforms)
    least = np.array([least_sample(threshold) for threshold in thresholds], dtype=np.int64)
    short = (grouped.counts < least) & (grouped.counts >= LEAST_GROUP)
    notes = [_short_note(short, least, has_groups)] if short.any() else []
    tiny = (grouped.counts < np.minimum(least, LEAST_GROUP)) & (grouped.counts > 0)
    if tiny.any() and has_groups:
        found = np.where(tiny, _fences_of(data.whole, thresholds, transforms), found)
        notes.append(
            f"Groups with fewer than {LEAST_GROUP} values in a column are judged by the whole "
            f"table's fences ({tiny.any(axis=1).sum():,} of {len(tiny):,} groups)."
        )
    elif tiny.any():
        notes.append(f"A column with fewer than {LEAST_GROUP} values cannot have fences.")
    return Bounds(found[0], found[1], tuple(notes))


def _selected_bounds(thresholds: Sequence[Threshold], analysis: Analysis) -> Bounds | None:
    """The usual fences of a tall table, found by sorting only its tied or sparse columns."""
    data = analysis.data
    usual = [each for each in thresholds if isinstance(each, QuantileRangeThreshold)]
    plain = (
        len(usual) == len(thresholds) and len(data.groups) == 1 and not any(transforms_of(analysis))
    )
    if data.worth_sorting or not plain:
        return None

    def fit(column: int) -> ColumnFences | None:
        values, threshold = data.columns[column], usual[column]
        if found := select_fences(values, threshold):
            return found
        block = sorted_block(values)
        if sample_sizes(block)[0] < least_sample(threshold):
            return None
        lower, upper = np.ravel(threshold.fences(block))
        return ColumnFences(lower, upper, positions_outside(values, lower, upper))

    found = [
        data.known_fences.get(name) if threshold == DEFAULT_THRESHOLD else None
        for name, threshold in zip(data.names, usual, strict=True)
    ]
    rest = [column for column, known in enumerate(found) if not known]
    for column, fitted in zip(rest, threaded(fit, rest, len(data) * len(rest)), strict=True):
        found[column] = fitted
    if not found or not all(found):
        return None
    lower, upper, outside, _ = zip(*filter(None, found), strict=True)
    return Bounds(np.array([lower]), np.array([upper]), outside=outside)


@lru_cache(maxsize=256)
def least_sample(threshold: Threshold) -> int:
    """The fewest values among which this rule can flag one, however wild; 0 if it never can."""

    def can_flag(size: int) -> bool:
        ordinary, wild = np.linspace(0, 1, size - 1), [1e100]
        lower, upper = threshold.fences(np.array([[*ordinary, *wild], [-wild[0], *ordinary]]))
        return bool(upper[0] < wild[0] or lower[1] > -wild[0])

    enough = next((size for size in (32, 512, 8192) if can_flag(size)), 0)
    too_few = 0
    while enough - too_few > 1:
        middle = (enough + too_few) // 2
        too_few, enough = (too_few, middle) if can_flag(middle) else (middle, enough)
    return enough


def _fences_of(
    columns: SortedColumns, thresholds: Sequence[Threshold], transforms: Sequence[Transform | None]
) -> Floats:
    """Neighbouring columns with the same rule are fitted in one call."""
    found = np.empty((2, *columns.shape))
    rules = list(zip(thresholds, transforms, strict=True))
    start = 0
    for stop in range(1, len(rules) + 1):
        if stop == len(rules) or rules[stop] != rules[start]:
            rule = _rule(*rules[start], width=len(rules))
            found[:, :, start:stop] = columns.summarise(rule, 2, slice(start, stop))
            start = stop
    return found


def _rule(
    threshold: Threshold, transform: Transform | None, width: int
) -> Callable[[Floats], list[Floats]]:
    def fences(block: Floats) -> list[Floats]:
        lower, upper = (np.array(side) for side in threshold.fences(block))
        least = least_sample(threshold)
        short = np.flatnonzero(np.isnan(block[:, least - 1 : least]).all(axis=1) & (least > 0))
        if len(short):
            lower[short], upper[short] = _small_sample_fences(block[short], width)
        return [lower, upper]

    # Hard bounds are written in the user's units, so no transform may touch them.
    has_limits = any(
        getattr(threshold, f"{side}_limit", None) is not None for side in ("lower", "upper")
    )
    if transform is None or has_limits or isinstance(threshold, ConstantThreshold):
        return fences

    def transformed_fences(block: Floats) -> list[Floats]:
        scaled = transform.forward(block)
        sides = []
        for side in fences(scaled):
            # A fence that sits on a value must not round to the wrong side of it.
            on_value = np.fmax.reduce(np.where(scaled == side[:, None], block, np.nan), axis=1)
            sides.append(np.where(np.isnan(on_value), transform.back(side), on_value))
        return sides

    return transformed_fences


@np.errstate(over="ignore")  # a fence past the largest float is rightly infinite
def _small_sample_fences(block: Floats, width: int) -> tuple[Floats, Floats]:
    """Median ± k MADs, with k from Student's t, since the MAD of a few values is unsteady."""
    counts = sample_sizes(block)
    median = sorted_quantiles(block, [0.5])[:, 0]
    departures = np.sort(np.abs(block - median[:, None]))
    mad = SIGMA_PER_MAD * sorted_quantiles(departures, [0.5])[:, 0]
    sizes, size_of_line = np.unique(np.maximum(counts, LEAST_GROUP), return_inverse=True)
    k = stdtrit(1 + MAD_FREEDOM * sizes, 1 - SMALL_SAMPLE_ALARMS / (2 * width))[size_of_line]
    # With most values equal, the smallest step is the scale, or else the value itself.
    steps = np.where(departures > 0, departures, np.nan)
    step = np.where((departures > 0).sum(axis=1) > 1, np.fmin.reduce(steps, axis=1), 0)
    reach = np.where(mad > 0, k * mad, np.maximum(k * step, np.abs(median)))
    enough = counts >= LEAST_GROUP
    return np.where(enough, median - reach, -np.inf), np.where(enough, median + reach, np.inf)


def _short_note(short: Bools, least: Ints, grouped: bool) -> str:
    where = f"{short.any(axis=1).sum():,} of {len(short):,} groups" if grouped else ""
    where = where or f"{short.sum():,} of {short.size:,} columns"
    return (
        f"Too few rows: this threshold cannot flag anything among fewer than "
        f"{least[short.any(axis=0)].max()} values. In {where} the fences come from the median "
        "and MAD instead."
    )
