"""Images take the same thresholds as tables."""

from ..stats import (
    AdaptiveThreshold,
    ConstantThreshold,
    IQRThreshold,
    ModifiedZScoreThreshold,
    QuantileRangeThreshold,
    RobustFitThreshold,
    Threshold,
    ThresholdLike,
    ZScoreThreshold,
    resolve_threshold,
)

__all__ = [
    "AdaptiveThreshold",
    "ConstantThreshold",
    "IQRThreshold",
    "ModifiedZScoreThreshold",
    "QuantileRangeThreshold",
    "RobustFitThreshold",
    "Threshold",
    "ThresholdLike",
    "ZScoreThreshold",
    "resolve_threshold",
]
