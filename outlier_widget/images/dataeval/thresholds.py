"""Images take the same thresholds as tables."""

from ...stats import AdaptiveThreshold as AdaptiveThreshold
from ...stats import ConstantThreshold as ConstantThreshold
from ...stats import IQRThreshold as IQRThreshold
from ...stats import ModifiedZScoreThreshold as ModifiedZScoreThreshold
from ...stats import QuantileRangeThreshold as QuantileRangeThreshold
from ...stats import RobustFitThreshold as RobustFitThreshold
from ...stats import Threshold as Threshold
from ...stats import ThresholdLike as ThresholdLike
from ...stats import ZScoreThreshold as ZScoreThreshold
from ...stats import resolve_threshold as resolve_threshold
