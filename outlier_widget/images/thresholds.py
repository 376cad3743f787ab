"""Images take the same thresholds as tables."""

from ..stats import (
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
