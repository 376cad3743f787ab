"""The table of issues that `Outliers` returns, and its summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl

from ..errors import InputError
from .boxes import member, plain

Issues = TypeVar("Issues", pl.DataFrame, list[pl.DataFrame])

_METRIC = pl.col("metric_name").cast(pl.String)


@dataclass(frozen=True)
class ExecutionMetadata:
    """The call that gave an output: its name, start, seconds and settings."""

    name: str
    execution_time: datetime
    execution_duration: float
    state: Mapping[str, Any]


def issue_rows(items: Any, targets: Any, metric: str, values: Any) -> pl.DataFrame:
    """Issues of one metric; a target of -1 means the whole image."""
    columns = {
        "item_id": np.asarray(items, np.int64),
        "target_id": np.broadcast_to(np.asarray(targets, np.int64), len(items)),
        "metric_value": np.broadcast_to(np.asarray(values, np.float64), len(items)),
    }
    return pl.DataFrame(columns).with_columns(metric_name=pl.lit(metric))


def issue_table(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    table = (
        pl.concat([issue_rows([], -1, "", 0), *parts])
        .sort("item_id", "target_id", "metric_name")
        .select(
            "item_id",
            pl.when(pl.col("target_id") >= 0).then("target_id"),
            pl.col("metric_name").cast(pl.Categorical),
            "metric_value",
        )
    )
    return table.drop("target_id") if table["target_id"].null_count() == len(table) else table


def _keys(issues: pl.DataFrame) -> list[str]:
    return [name for name in ("item_id", "target_id") if name in issues.columns]


def _count_metrics(issues: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    metrics = sorted(issues.select(_METRIC).to_series().unique())
    counts = [(_METRIC.eq(name)).sum().alias(name) for name in metrics]
    return issues.group_by(by, maintain_order=True).agg(*counts, Total=pl.len())


class OutliersOutput(Generic[Issues]):
    """`issues` has a line per flagged image or box and metric; a list of such for several sets."""

    def __init__(self, issues: Issues, meta: ExecutionMetadata | None = None) -> None:
        self.issues: Issues = issues
        self._meta = meta

    def data(self) -> Issues:
        return self.issues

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
        classes = _class_table(metadata)
        if "item_indices" not in classes.columns:
            issues = issues.drop("target_id", strict=False)
            classes = classes.with_row_index("item_indices")
        classes = classes.select(
            "class_name",
            item_id=pl.col("item_indices").cast(pl.Int64),
            target_id=pl.int_range(pl.len()).over("item_indices"),
        )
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


def _class_table(metadata: Any) -> pl.DataFrame:
    labels = member(metadata, "class_labels")
    if labels is None:
        raise InputError(
            "metadata needs class_labels: one per image, or per box with item_indices."
        )
    names = member(metadata, "index2label") or {}
    texts = [str(names.get(label, names.get(str(label), label))) for label in plain(labels)]
    table = pl.DataFrame({"class_name": pl.Series(texts, dtype=pl.String)})
    owners = member(metadata, "item_indices")
    if owners is None:
        return table
    if len(owners) != len(table):
        raise InputError(f"There are {len(owners):,} item_indices for {len(table):,} class_labels.")
    return table.with_columns(item_indices=np.asarray(owners, np.int64))
