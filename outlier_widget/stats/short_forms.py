"""The short ways to write a threshold, such as `"iqr"`, `2.5` or `("zscore", (2, 4))`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from .adaptive import AdaptiveThreshold
from .quantile_fences import QuantileRangeThreshold
from .robust_fit import RobustFitThreshold
from .thresholds import (
    ConstantThreshold,
    IQRThreshold,
    ModifiedZScoreThreshold,
    SpreadThreshold,
    Threshold,
    ZScoreThreshold,
)

Pair: TypeAlias = tuple[float | None, float | None]
Bounds: TypeAlias = float | Pair | None
ThresholdLike: TypeAlias = (
    Threshold | Bounds | str | tuple[str, Bounds] | tuple[str, Bounds, Pair] | tuple[Bounds, Pair]
)

SPREADS: dict[str, type[SpreadThreshold]] = {
    "zscore": ZScoreThreshold,
    "modzscore": ModifiedZScoreThreshold,
    "iqr": IQRThreshold,
    "adaptive": AdaptiveThreshold,
}
NAMES = (*SPREADS, "constant", "quantile_range", "huber", "cauchy", "quartile")


def resolve_threshold(like: ThresholdLike) -> Threshold:
    """The threshold that a short form stands for.

    The full form is `(name, bounds, limits)`. The name defaults to "modzscore"; `bounds` is a
    multiplier or a (lower, upper) pair of them; `limits` is a (lower, upper) pair of values.
    """
    if isinstance(like, Threshold):
        return like
    if isinstance(like, str):
        return _build(like)
    if not isinstance(like, tuple | list):
        return _build("modzscore", like)
    parts: Sequence[Any] = like
    if 1 <= len(parts) <= 3 and isinstance(parts[0], str):
        return _build(*parts)
    if _is_pair(parts):
        return _build("modzscore", *parts) if _is_pair(parts[1]) else _build("modzscore", parts)
    raise ValueError(f"{like!r} is not a threshold. Write one as ('zscore', 3) or (2.0, 5.0).")


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2


def _build(name: Any, bounds: Any = None, limits: Any = None) -> Threshold:
    if name not in NAMES:
        raise ValueError(f"There is no threshold {name!r}. Choose from {', '.join(NAMES)}.")
    if name in SPREADS:
        options = {}
        if limits is not None:
            if not _is_pair(limits):
                raise ValueError(f"Limits must be a (lower, upper) pair, not {limits!r}.")
            options["lower_limit"], options["upper_limit"] = limits
        if _is_pair(bounds):
            options["lower_multiplier"], options["upper_multiplier"] = bounds
        elif bounds is not None:
            options["multiplier"] = bounds
        return SPREADS[name](**options)
    if limits is not None:
        raise TypeError(f"The {name!r} threshold takes no limits.")
    if name == "constant":
        return ConstantThreshold(*bounds) if _is_pair(bounds) else ConstantThreshold(bounds)
    if name != "quantile_range":
        return RobustFitThreshold(name) if bounds is None else RobustFitThreshold(name, bounds)
    if _is_pair(bounds):
        return QuantileRangeThreshold(*bounds)
    return QuantileRangeThreshold() if bounds is None else QuantileRangeThreshold(q=bounds)
