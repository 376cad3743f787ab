"""Outlier statistics: arrays in, frozen results out."""

from .arrays import NotApplicable
from .order import (
    BoxSummary,
    box_summary,
    quantile_positions,
    quantiles,
    sorted_block,
    sorted_quantiles,
)
from .quantile_fences import QuantileRange, QuantileRangeThreshold, quantile_range
from .robust_fit import RobustFitThreshold
from .short_forms import ThresholdLike, resolve_threshold
from .thresholds import (
    ConstantThreshold,
    IQRThreshold,
    ModifiedZScoreThreshold,
    Threshold,
    ZScoreThreshold,
)

__all__ = [
    "BoxSummary",
    "ConstantThreshold",
    "IQRThreshold",
    "ModifiedZScoreThreshold",
    "NotApplicable",
    "QuantileRange",
    "QuantileRangeThreshold",
    "RobustFitThreshold",
    "Threshold",
    "ThresholdLike",
    "ZScoreThreshold",
    "box_summary",
    "quantile_positions",
    "quantile_range",
    "quantiles",
    "resolve_threshold",
    "sorted_block",
    "sorted_quantiles",
]
