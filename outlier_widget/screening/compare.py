"""Sets the methods side by side, as Stimolo and Ortiz (2020) do."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import combinations

import numpy as np
import polars as pl

from ..stats.order import sorted_quantiles
from ..support.arrays import Bools, Floats
from .screened import ScreenedData

NOTHING = "nothing"
WIDEST_DETERMINANT = 1000


@dataclass(frozen=True)
class Comparison:
    """What each method flags, and what the data look like without it.

    `flags` has a mask per method, then "union" and "intersection" if there are several.
    """

    counts: pl.DataFrame
    overlaps: pl.DataFrame
    statistics: pl.DataFrame
    variance: pl.DataFrame
    flags: Mapping[str, Bools]
    skipped: Mapping[str, str]

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {"Flagged": self.counts, "Overlaps": self.overlaps, "Without each": self.variance}

    def _skip_notes(self) -> list[str]:
        return [f"{method} did not run. {why}" for method, why in self.skipped.items()]

    def __repr__(self) -> str:
        tables = [f"{title}\n{table}" for title, table in self._tables().items()]
        return "\n\n".join(tables + self._skip_notes())

    def _repr_html_(self) -> str:
        tables = [f"<h4>{name}</h4>{table._repr_html_()}" for name, table in self._tables().items()]
        return "".join(tables + [f"<p>{escape(note)}</p>" for note in self._skip_notes()])


def compare_methods(
    data: ScreenedData, methods: Mapping[str, Bools], skipped: Mapping[str, str]
) -> Comparison:
    flags = dict(methods)
    if len(methods) > 1:
        flags["union"] = np.logical_or.reduce(list(methods.values()))
        flags["intersection"] = np.logical_and.reduce(list(methods.values()))
    counts = pl.DataFrame(
        [(name, int(mask.sum()), float(mask.mean())) for name, mask in flags.items()],
        {"method": pl.String, "count": pl.Int64, "share": pl.Float64},
        orient="row",
    )
    overlaps = pl.DataFrame(
        [
            (first, second, int((one & other).sum()), int((one | other).sum()))
            for (first, one), (second, other) in combinations(methods.items(), 2)
        ],
        {"first": pl.String, "second": pl.String, "both": pl.Int64, "either": pl.Int64},
        orient="row",
    )
    removals = {NOTHING: np.zeros(data.size, dtype=np.bool_), **flags}
    described = [_describe(data, name, mask) for name, mask in removals.items()]
    baseline = described[0][0]["mean"]
    statistics = pl.concat(
        frame.with_columns(mean_shift=pl.col("mean") - baseline) for frame, _ in described
    )
    shifts = statistics.group_by("without").agg(pl.col("mean_shift").pow(2).sum().sqrt())
    variance = pl.concat(line for _, line in described).join(
        shifts, on="without", maintain_order="left"
    )
    return Comparison(counts, overlaps, statistics.fill_nan(None), variance, flags, dict(skipped))


def _describe(data: ScreenedData, name: str, removed: Bools) -> tuple[pl.DataFrame, pl.DataFrame]:
    block = np.array([values[~removed] for values in data.numbers], dtype=np.float64)
    present = np.isfinite(block)
    block[~present] = np.nan
    count = present.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = np.nansum(block, axis=1) / count
        offset = np.where(present, block - mean[:, None], 0)
        squares = np.square(offset)
        moment = squares.sum(axis=1) / count
        variance = moment * count / (count - 1)
        shape = {
            "skewness": np.einsum("ij,ij->i", squares, offset) / count / moment**1.5,
            "kurtosis": np.einsum("ij,ij->i", squares, squares) / count / moment**2 - 3,
        }
        log_determinant = _log_generalised_variance(offset[:, present.all(axis=0)])
        determinant = np.exp(log_determinant)
    ordered = np.sort(block) if block.shape[1] else np.full((len(block), 1), np.nan)
    five = sorted_quantiles(ordered, [0, 0.25, 0.5, 0.75, 1]).T
    statistics = pl.DataFrame(
        {
            "without": [name] * len(block),
            "column": data.names,
            "count": count,
            "mean": mean,
            "std": np.sqrt(variance),
            **dict(zip(("min", "q1", "median", "q3", "max"), five, strict=True)),
            **shape,
        }
    )
    line = {
        "without": name,
        "rows": block.shape[1],
        "total_variance": variance.sum(),
        "generalised_variance": determinant,
        "log_generalised_variance": log_determinant,
    }
    return statistics, pl.DataFrame([line]).fill_nan(None)


def _log_generalised_variance(complete: Floats) -> float:
    """Of the rows with no missing cell; NaN if they are too few."""
    width, count = complete.shape
    if count <= width or width > WIDEST_DETERMINANT:
        return np.nan
    sign, value = np.linalg.slogdet(np.atleast_2d(np.cov(complete)))
    return float(value) if sign > 0 else -np.inf
