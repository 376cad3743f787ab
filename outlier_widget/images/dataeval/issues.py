"""Holds measured data sets against thresholds, as often as the thresholds change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from ...stats import Threshold, ThresholdLike, resolve_threshold
from ...stats.order import sorted_block
from ...support.arrays import Bools, Floats, Ints
from ..embeddings.clusters import ClusterStats, cluster_scores
from ..inputs.boxes import member, plain
from ..measuring.calculate import CalculationResult
from ..measuring.flags import BACKGROUND_FRACTION, METRICS

MetricThresholds = ThresholdLike | Mapping[str, ThresholdLike]
CLUSTER_CUT = 2.5  # standard deviations; DataEval's default


def require_metrics(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in METRICS]:
        raise InputError(f"There is no metric {unknown[0]!r}. Choose from: {', '.join(METRICS)}.")


def _is_of_a_part(name: str) -> bool:
    """Such as "background_mean" and "red_mean", which `compute_stats` may add."""
    return name == BACKGROUND_FRACTION or name.endswith(tuple(f"_{one}" for one in METRICS))


def metric_thresholds(like: MetricThresholds, measured: Iterable[str] = ()) -> dict[str, Threshold]:
    """A threshold for every metric; those that a mapping leaves out get the default."""
    names = dict.fromkeys([*METRICS, *filter(_is_of_a_part, measured)])
    if not isinstance(like, Mapping):
        return dict.fromkeys(names, resolve_threshold(like))
    require_metrics(name for name in like if not _is_of_a_part(name))
    return {name: resolve_threshold(like.get(name)) for name in names}


def checked_cut(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"A distance threshold must be a number from 0 up, not {value!r}.")
    return float(value)


def cluster_rule(like: Any) -> float | Threshold:
    """A number counts standard deviations. Any other threshold fences each cluster's distances."""
    is_rule = isinstance(like, Threshold | str | tuple | list)
    return resolve_threshold(like) if is_rule else checked_cut(like)


def issue_rows(items: Any, targets: Any, metric: str, values: Any) -> pl.DataFrame:
    """Issues of one metric; a target of -1 means the whole image."""
    columns = {
        "item_id": np.asarray(items, np.int64),
        "target_id": np.broadcast_to(np.asarray(targets, np.int64), len(items)),
        "metric_value": np.broadcast_to(np.asarray(values, np.float64), len(items)),
    }
    return pl.DataFrame(columns).with_columns(metric_name=pl.lit(metric))


def issue_table(rows: pl.DataFrame) -> pl.DataFrame:
    table = rows.sort("item_id", "target_id", "metric_name").select(
        "item_id",
        pl.when(pl.col("target_id") >= 0).then("target_id"),
        pl.col("metric_name").cast(pl.Categorical),
        "metric_value",
    )
    return table.drop("target_id") if table["target_id"].null_count() == len(table) else table


def class_table(metadata: Any, count: int | None = None) -> pl.DataFrame:
    """`class_name`, `item_id` and `target_id` of each label; there are `count` images, if known."""
    labels = member(metadata, "class_labels")
    if labels is None:
        raise InputError(
            "metadata needs class_labels: one per image, or per box with item_indices."
        )
    names = member(metadata, "index2label") or {}
    texts = [str(names.get(label, names.get(str(label), label))) for label in plain(labels)]
    owners = member(metadata, "item_indices")
    if owners is None:
        if count not in (None, len(texts)):
            raise InputError(f"There are {len(texts):,} class_labels for {count:,} images.")
        owners = range(len(texts))
    if len(owners) != len(texts):
        raise InputError(f"There are {len(owners):,} item_indices for {len(texts):,} class_labels.")
    table = {"class_name": pl.Series(texts, dtype=pl.String), "item_id": np.array(owners, np.int64)}
    return pl.DataFrame(table).with_columns(target_id=pl.int_range(pl.len()).over("item_id"))


@dataclass(frozen=True)
class Inspection:
    """What was measured of data sets of these `sizes`, whose images are numbered as one run.

    `clustered` names the images of `clusters`. `faults` are issues under any threshold. With
    `metadata`, statistics are fenced class by class.
    """

    sizes: Sequence[int]
    results: Sequence[CalculationResult] = ()
    per_image: bool = True
    per_target: bool = True
    clusters: ClusterStats | None = None
    clustered: Ints | None = None
    faults: Sequence[pl.DataFrame] = ()
    outlier_threshold: MetricThresholds = None
    cluster_threshold: Any = CLUSTER_CUT
    metadata: Any = None

    @property
    def _starts(self) -> Ints:
        return np.cumsum([0, *self.sizes])

    def issues(self) -> list[pl.DataFrame]:
        """A table per data set."""
        parts = [issue_rows([], -1, "", 0), *self.faults, *self._far_points()]
        parts += self._odd_statistics() if self.results else []
        found, item = pl.concat(parts), pl.col("item_id")
        spans = zip(self._starts.tolist(), self._starts[1:].tolist(), strict=False)
        return [
            issue_table(found.filter(item >= start, item < stop).with_columns(item - start))
            for start, stop in spans
        ]

    def _far_points(self) -> list[pl.DataFrame]:
        rule = cluster_rule(self.cluster_threshold)
        if self.clusters is None:
            return []
        scores = cluster_scores(self.clusters)
        if isinstance(rule, Threshold):
            home, lengths = self.clusters["nearest_cluster_idx"], self.clusters["distances"]
            upper = np.full(home.max() + 1, np.inf)
            for one in np.unique(home):
                upper[one] = rule.fences(sorted_block(lengths[home == one]))[1][0]
            far = np.flatnonzero(lengths > upper[home])
        else:
            far = np.flatnonzero(scores > rule)
        items = far if self.clustered is None else self.clustered[far]
        return [issue_rows(items, -1, "cluster_distance", scores[far])]

    def _odd_statistics(self) -> list[pl.DataFrame]:
        measured = (name for result in self.results for name in result["stats"])
        places = [_places(result["source_index"]) for result in self.results]
        items, targets, channels = np.concatenate(places).T
        items = items + np.repeat(self._starts[:-1], [len(place) for place in places])
        judged: Bools = (channels < 0) & np.where(targets < 0, self.per_image, self.per_target)
        group = (targets >= 0) + 2 * self._classes(items, targets)
        groups = [np.flatnonzero(judged & (group == one)) for one in np.unique(group[judged])]
        parts = []

        def pooled(metric: str) -> Floats:
            columns = (
                result["stats"].get(metric, np.full(len(place), np.nan))
                for result, place in zip(self.results, places, strict=True)
            )
            return np.concatenate(list(columns), dtype=float)

        def report(metric: str, values: Floats, rows: Ints) -> None:
            if len(rows):
                parts.append(issue_rows(items[rows], targets[rows], metric, values[rows]))

        sharing = defaultdict(list)
        for metric, threshold in metric_thresholds(self.outlier_threshold, measured).items():
            sharing[threshold].append(metric)
        for threshold, metrics in sharing.items():
            columns = np.array([pooled(metric) for metric in metrics])
            outside = np.zeros(columns.shape, np.bool_)
            for rows in groups:
                values = columns.take(rows, axis=1)
                lower, upper = threshold.fences(sorted_block(values.T))
                outside[:, rows] = (values < lower[:, None]) | (values > upper[:, None])
            for metric, column, flagged in zip(metrics, columns, outside, strict=True):
                report(metric, column, np.flatnonzero(flagged))
        invalid = pooled("invalid_box")
        report("invalid_box", invalid, np.flatnonzero((invalid == 1) & judged))
        return parts

    def _classes(self, items: Ints, targets: Ints) -> Ints:
        """A number per class; 0 for no class, and for an image that holds several."""
        if (metadata := self.metadata) is None:
            return np.zeros(len(items), np.int64)
        code = pl.col("class_name").rank("dense")
        labels = class_table(metadata, sum(self.sizes)).select("item_id", "target_id", code=code)
        of_images = labels.filter(pl.col("code").n_unique().over("item_id") == 1, target_id=0)
        known = pl.concat([labels, of_images.with_columns(pl.col("target_id") - 1)])
        rows = pl.DataFrame({"item_id": items, "target_id": targets})
        codes = rows.join(known, on=rows.columns, how="left", maintain_order="left")["code"]
        return codes.fill_null(0).to_numpy()


def _places(source_index: Sequence[Any]) -> Ints:
    """(item, target, channel) per row, with -1 for None."""
    parts = [-1 if part is None else part for place in source_index for part in place]
    return np.array(parts, np.int64).reshape(-1, 3)
