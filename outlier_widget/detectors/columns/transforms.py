"""Log and root scales for skewed columns. Results are always reported in the user's units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outlier_widget.stats.order import sorted_quantiles
from outlier_widget.support.arrays import Floats

from .sorted_columns import SortedColumns

SKEWED_TAIL_RATIO = 2.0


@dataclass(frozen=True)
class Transform:
    """An increasing map of one column. `knee` is where the signed log turns linear."""

    kind: str
    knee: float = 0.0

    def forward(self, values: Floats) -> Floats:
        if self.kind == "sqrt":
            return np.copysign(np.sqrt(np.abs(values)), values)
        if self.knee:
            return np.arcsinh(values / self.knee)
        # A later batch may hold a zero where the fitted column had none.
        return np.log(np.maximum(values, np.finfo(np.float64).tiny))

    def back(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            if self.kind == "sqrt":
                return values * np.abs(values)
            return self.knee * np.sinh(values) if self.knee else np.exp(values)


def skewed_columns(whole: SortedColumns) -> list[int]:
    """Columns whose upper tail is at least twice the lower; any long tail if values are signed."""
    low, middle, high = whole.summarise(
        lambda block: list(sorted_quantiles(block, [0.02, 0.5, 0.98]).T), 3
    )[:, 0]
    long_above = (high - middle) / SKEWED_TAIL_RATIO > middle - low
    long_below = (low < 0) & ((middle - low) / SKEWED_TAIL_RATIO > high - middle)
    return [int(column) for column in np.flatnonzero(long_above | long_below)]


def fit_transforms(
    wanted: str | Mapping[str, str], names: Sequence[str], whole: SortedColumns
) -> tuple[Transform | None, ...]:
    """One entry per column. A bare "log" or "sqrt" applies to the skewed columns."""
    if isinstance(wanted, str):
        wanted = {names[column]: wanted for column in skewed_columns(whole)}
    return tuple(
        _fit(wanted[name], whole.finite(column)) if wanted.get(name) else None
        for column, name in enumerate(names)
    )


def _fit(kind: str, values: Floats) -> Transform:
    if kind == "sqrt" or not len(values) or values[0] > 0:
        return Transform(kind)
    sizes = np.abs(values[values != 0])
    return Transform(kind, float(np.quantile(sizes, 0.25)) if len(sizes) else 1.0)
