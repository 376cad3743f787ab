"""Sets the methods side by side, as Stimolo and Ortiz (2020) do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from itertools import combinations

import numpy as np
import polars as pl

from ...stats.order import quantiles
from ...support.arrays import Bools, Floats, slices
from ...support.progress import steps, working
from ...support.workers import threaded
from .moments import Sums, sums_without
from .screened import ScreenedData

NOTHING = "nothing"
FIVE_NUMBERS = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


@dataclass(frozen=True)
class Comparison:
    """What each method flags, and what the data look like without it.

    `flags` has a mask per method, then "union" and "intersection" if there are several.
    """

    counts: pl.DataFrame
    overlaps: pl.DataFrame
    variance: pl.DataFrame
    flags: Mapping[str, Bools]
    skipped: Mapping[str, str]
    _columns: Mapping[str, Floats] = field(compare=False)
    _sums: Mapping[str, Sums] = field(compare=False)

    @cached_property
    @working("Describing the data")
    def statistics(self) -> pl.DataFrame:
        """A line for each column without each set. Its quantiles take another pass per set."""
        baseline, frames = self._sums[NOTHING].moments()["mean"], []
        for name in steps(self._sums, "Describing the data"):
            kept = ~self.flags[name] if name in self.flags else slice(None)
            moments = self._sums[name].moments()
            frames.append(
                pl.DataFrame(
                    {
                        "without": pl.repeat(name, len(baseline), eager=True),
                        "column": pl.Series(list(self._columns), dtype=pl.String),
                        **{part: moments.pop(part) for part in ("count", "mean", "std")},
                        **_five_numbers(list(self._columns.values()), kept),
                        **moments,
                    }
                ).with_columns(mean_shift=pl.col("mean") - baseline)
            )
        return pl.concat(frames).fill_nan(None)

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
    sums = sums_without(data.numbers, removals)
    variance = pl.DataFrame([_variance(name, each, sums[NOTHING]) for name, each in sums.items()])
    columns = dict(zip(data.names, data.numbers, strict=True))
    return Comparison(
        counts, overlaps, variance.fill_nan(None), flags, dict(skipped), columns, sums
    )


@np.errstate(over="ignore", invalid="ignore")
def _variance(name: str, sums: Sums, whole: Sums) -> dict[str, object]:
    moments, log_determinant = sums.moments(), sums.log_generalised_variance()
    return {
        "without": name,
        "rows": sums.rows,
        "total_variance": np.square(moments["std"]).sum(),
        "generalised_variance": np.exp(log_determinant),
        "log_generalised_variance": log_determinant,
        "mean_shift": np.linalg.norm(moments["mean"] - whole.moments()["mean"]),
    }


def _five_numbers(columns: Sequence[Floats], kept: Bools | slice) -> dict[str, Floats]:
    def measure(part: slice) -> Floats:
        return quantiles(
            np.transpose([each[kept] for each in columns[part]]), [*FIVE_NUMBERS.values()]
        )

    height = len(columns[0]) if columns else 0
    found = threaded(measure, slices(len(columns), height), len(columns) * height)
    return dict(
        zip(FIVE_NUMBERS, np.hstack([np.empty((len(FIVE_NUMBERS), 0)), *found]), strict=True)
    )
