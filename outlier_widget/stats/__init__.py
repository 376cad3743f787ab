"""Outlier statistics: arrays in, frozen results out.

What is named here takes values in any order. Helpers for sorted blocks stay in their modules.
"""

from .adaptive import AdaptiveThreshold
from .arrays import NotApplicable
from .classical import Mahalanobis, mahalanobis
from .ellipsoids import DistanceRule, Ellipsoid
from .minimum_determinant import MCD, mcd
from .nearest import Neighbours, neighbours
from .order import quantiles
from .outlyingness import OutlyingnessRule, StahelDonoho, stahel_donoho
from .pena_prieto import Kurtosis, KurtosisDirections, kurtosis, kurtosis_directions
from .principal_components import PCOut, PCOutRule, Phase, pcout
from .pursuit import projected_kurtosis
from .quantile_fences import QuantileRange, QuantileRangeThreshold, quantile_range
from .robust_fit import RobustFitThreshold
from .scaling import Scaling
from .short_forms import ThresholdLike, resolve_threshold
from .thresholds import (
    ConstantThreshold,
    IQRThreshold,
    ModifiedZScoreThreshold,
    Threshold,
    ZScoreThreshold,
)

__all__ = [
    "MCD",
    "AdaptiveThreshold",
    "ConstantThreshold",
    "DistanceRule",
    "Ellipsoid",
    "IQRThreshold",
    "Kurtosis",
    "KurtosisDirections",
    "Mahalanobis",
    "ModifiedZScoreThreshold",
    "Neighbours",
    "NotApplicable",
    "OutlyingnessRule",
    "PCOut",
    "PCOutRule",
    "Phase",
    "QuantileRange",
    "QuantileRangeThreshold",
    "RobustFitThreshold",
    "Scaling",
    "StahelDonoho",
    "Threshold",
    "ThresholdLike",
    "ZScoreThreshold",
    "kurtosis",
    "kurtosis_directions",
    "mahalanobis",
    "mcd",
    "neighbours",
    "pcout",
    "projected_kurtosis",
    "quantile_range",
    "quantiles",
    "resolve_threshold",
    "stahel_donoho",
]
