"""The table of issues that `Outliers` returns, and its summaries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Generic, TypeVar

import polars as pl

from ...errors import InputError
from ..inputs.boxes import member
from ..measuring.calculate import SourceIndex
from .issues import CLUSTER_CUT, Inspection, class_table

Issues = TypeVar("Issues", pl.DataFrame, list[pl.DataFrame])

_NEW_NAMES = {"item_id": "item_index", "target_id": "target_index"}
_METRIC = pl.col("metric_name").cast(pl.String)


@dataclass(frozen=True)
class ExecutionMetadata:
    """The call that gave an output: its name, start, seconds and settings."""

    name: str
    execution_time: datetime
    execution_duration: float
    state: Mapping[str, Any]


def _keys(issues: pl.DataFrame) -> list[str]:
    return [name for name in ("item_id", "target_id") if name in issues.columns]


def _count_metrics(issues: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    metrics = sorted(issues.select(_METRIC).to_series().unique())
    counts = [(_METRIC.eq(name)).sum().alias(name) for name in metrics]
    return issues.group_by(by, maintain_order=True).agg(*counts, Total=pl.len())


class OutliersOutput(Generic[Issues]):
    """`issues` has a line per flagged image or box and metric; a list of such for several sets.

    It also stands in for the data frame that `data` gives.
    """

    def __init__(
        self,
        issues: Issues,
        meta: ExecutionMetadata | None = None,
        inspection: Inspection | None = None,
    ) -> None:
        self.issues: Issues = issues
        self._meta, self._inspection = meta, inspection
        self.outlier_threshold = inspection and inspection.outlier_threshold
        self.cluster_threshold = inspection and inspection.cluster_threshold
        self.cluster_stats = inspection and inspection.clusters

    @property
    def calculation_results(self) -> Any:
        """The statistics behind the issues, if any; a list of them for several data sets."""
        results = list(self._inspection.results) if self._inspection else []
        return results if isinstance(self.issues, list) else next(iter(results), None)

    def data(self) -> pl.DataFrame:
        """One table with DataEval 1.1's `item_index`, `target_index` and `dataset_index`."""
        if not isinstance(self.issues, list):
            return self.issues.rename(_NEW_NAMES, strict=False)
        numbered = (
            table.with_columns(dataset_index=pl.lit(place, pl.Int64))
            for place, table in enumerate(self.issues)
        )
        table = pl.concat(numbered, how="diagonal")
        table = table.select("dataset_index", *_keys(table), "metric_name", "metric_value")
        return table.rename(_NEW_NAMES, strict=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "issues":
            raise AttributeError(name)
        return getattr(self.data(), name)

    def __getitem__(self, key: Any) -> Any:
        return self.data()[key]

    def __iter__(self) -> Iterator[pl.Series]:
        return iter(self.data())

    def __contains__(self, column: str) -> bool:
        return column in self.data()

    @property
    def outliers(self) -> dict[Any, Any]:
        """The metrics that flagged each image, by `SourceIndex` if a box is among the issues.

        Several data sets give such a mapping each, under their positions.
        """
        table, found = self.data(), defaultdict[int, dict[Any, list[str]]](dict)
        for line in table.iter_rows(named=True):
            key = line["item_index"]
            if "target_index" in line:
                key = SourceIndex(key, line["target_index"])
            found[line.get("dataset_index", 0)].setdefault(key, []).append(line["metric_name"])
        return dict(found) if isinstance(self.issues, list) else found[0]

    def _again(self, **changes: Any) -> "OutliersOutput[Issues]":
        if self._inspection is None:
            raise InputError(
                "Only an output of evaluate, from_stats or from_clusters can be redone."
            )
        again = replace(self._inspection, **changes)
        return output_of(again, isinstance(self.issues, list), self._meta)

    def with_threshold(
        self, outlier_threshold: Any = ..., cluster_threshold: Any = ...
    ) -> "OutliersOutput[Issues]":
        """The issues under other thresholds. Nothing is measured again."""
        cut = CLUSTER_CUT if cluster_threshold is None else cluster_threshold
        given = {"outlier_threshold": outlier_threshold, "cluster_threshold": cut}
        if not (changes := {name: like for name, like in given.items() if like is not ...}):
            raise InputError("Give outlier_threshold, cluster_threshold or both.")
        return self._again(**changes)

    def classwise(self, metadata: Any) -> "OutliersOutput[Issues]":
        """The issues when each image or box is held against its own class."""
        if self._inspection and not self._inspection.results:
            raise InputError("classwise needs statistics, from evaluate or from_stats.")
        return self._again(metadata=metadata)

    def itemwise(self) -> "OutliersOutput[Issues]":
        """The issues when all classes are judged together."""
        return self._again(metadata=None)

    def meta(self) -> ExecutionMetadata | None:
        return self._meta

    def __len__(self) -> int:
        """The number of images and boxes that have an issue."""
        tables = self.issues if isinstance(self.issues, list) else [self.issues]
        return sum(table.n_unique(_keys(table)) for table in tables)

    def __repr__(self) -> str:
        return f"OutliersOutput({self.issues!r})"

    @property
    def _table(self) -> pl.DataFrame:
        if isinstance(self.issues, list):
            raise InputError(
                "Aggregations need a single data set. Use OutliersOutput(output.issues[0])."
            )
        return self.issues

    def aggregate_by_metric(self) -> pl.DataFrame:
        """How many images each metric flagged, itself or in one of its boxes."""
        return (
            self._table.group_by("metric_name")
            .agg(Total=pl.col("item_id").n_unique())
            .sort("Total", _METRIC, descending=[True, False])
        )

    def aggregate_by_item(self) -> pl.DataFrame:
        """A line per flagged image or box, with a 0 or 1 for each metric."""
        return _count_metrics(self._table, _keys(self._table))

    def aggregate_by_class(self, metadata: Any) -> pl.DataFrame:
        """Issues per class and metric, from `class_labels`, `index2label` and `item_indices`.

        With `item_indices` there is a label per box: a box's issue counts under its own class, and
        an image's issue once under each class that the image holds.
        """
        issues = self._table
        classes = class_table(metadata)
        if member(metadata, "item_indices") is None:
            issues = issues.drop("target_id", strict=False)
        if "target_id" not in issues.columns:
            issues = issues.with_columns(target_id=pl.lit(None, pl.Int64))
        of_image = issues.filter(pl.col("target_id").is_null()).join(
            classes.select("item_id", "class_name").unique(), on="item_id"
        )
        of_box = issues.join(classes, on=["item_id", "target_id"])
        table = _count_metrics(pl.concat([of_image, of_box]), ["class_name"])
        table = table.sort("Total", "class_name", descending=[True, False])
        total = table.select(pl.lit("Total").alias("class_name"), pl.exclude("class_name").sum())
        return pl.concat([table, total]).cast({"class_name": pl.Categorical})


def output_of(
    inspection: Inspection, several: bool, meta: ExecutionMetadata | None
) -> OutliersOutput[Any]:
    issues: Any = inspection.issues()
    return OutliersOutput(issues if several else issues[0], meta, inspection)
