"""Thresholds as the widget's controls see them, and back."""

from collections.abc import Callable
from typing import Any

from .. import stats
from ..errors import InputError
from ..screening import Screening

Rule = dict[str, Any]
NO_FENCES = stats.ConstantThreshold()

SPREAD_RULES: dict[str, Callable[[float | None], stats.Threshold]] = {
    "zscore": stats.ZScoreThreshold,
    "modzscore": stats.ModifiedZScoreThreshold,
    "iqr": stats.IQRThreshold,
}
#: Each kind of threshold that the controls offer, as it starts out. The default comes first.
OFFERED: dict[str, stats.Threshold] = {
    "Quantile range": stats.QuantileRangeThreshold(),
    "Robust fit (Huber)": stats.RobustFitThreshold("huber"),
    "Robust fit (Cauchy)": stats.RobustFitThreshold("cauchy"),
    "Robust fit (quartile)": stats.RobustFitThreshold("quartile"),
    "Z-score": stats.ZScoreThreshold(),
    "Modified z-score": stats.ModifiedZScoreThreshold(),
    "Interquartile range": stats.IQRThreshold(),
    "Fixed limits": NO_FENCES,
}


def fences_of(screening: Screening) -> dict[str | None, stats.Threshold]:
    """The thresholds by column, with no `None` where the other columns have no fences."""
    pairs = screening.thresholds.items()
    return {name: each for name, each in pairs if name is not None or each != NO_FENCES}


def describe(threshold: stats.Threshold | None) -> Rule | None:
    if threshold is None:
        return None
    return dict.fromkeys(("tail", "k", "lower", "upper")) | _numbers(threshold)


def _numbers(threshold: stats.Threshold) -> Rule:
    match threshold:
        case stats.QuantileRangeThreshold():
            return {"kind": "quantile_range", "tail": threshold.tail, "k": threshold.q}
        case stats.RobustFitThreshold():
            return {"kind": threshold.method, "k": threshold.k}
        case stats.ConstantThreshold():
            return {"kind": "constant", "lower": threshold.lower, "upper": threshold.upper}
    multiplier = getattr(threshold, "multiplier", None)
    for kind, rule in SPREAD_RULES.items():
        if threshold == rule(multiplier):
            return {"kind": kind, "k": multiplier}
    # One slider would wipe out an asymmetric rule or its limits, so such a rule gets none.
    return {"kind": repr(threshold)}


def threshold_from(rule: Rule) -> stats.Threshold:
    try:
        match rule["kind"]:
            case "quantile_range":
                return stats.QuantileRangeThreshold(rule["tail"], rule["k"])
            case "constant":
                return stats.ConstantThreshold(rule["lower"], rule["upper"])
            case kind if kind in SPREAD_RULES:
                return SPREAD_RULES[kind](rule["k"])
            case kind:
                return stats.RobustFitThreshold(kind, rule["k"])
    except ValueError as error:
        raise InputError(f"That threshold cannot be used: {error}") from error
