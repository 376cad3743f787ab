"""Flags images and boxes by thresholds on their statistics and by their place among clusters."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from numbers import Real
from typing import Any, overload

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import InputError
from ..stats import Threshold, ThresholdLike, resolve_threshold
from ..stats.order import sorted_block
from .calculate import CalculationResult, calculation_result, require_rows
from .clusters import Algorithm, check_clustering, cluster, cluster_scores, neighbour_scores
from .extractors import embed
from .flags import METRICS, ImageStats
from .measure import Plan
from .neighbours import FOREIGN
from .output import ExecutionMetadata, OutliersOutput, issue_rows, issue_table
from .ranges import checked_range
from .sources import Source
from .survey import survey

MetricThresholds = ThresholdLike | Mapping[str, ThresholdLike]


def require_metrics(names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in METRICS]:
        raise InputError(f"There is no metric {unknown[0]!r}. Choose from: {', '.join(METRICS)}.")


def metric_thresholds(like: MetricThresholds) -> dict[str, Threshold]:
    """A threshold for every metric; those that a mapping leaves out get the default."""
    if not isinstance(like, Mapping):
        return dict.fromkeys(METRICS, resolve_threshold(like))
    require_metrics(like)
    return {name: resolve_threshold(like.get(name)) for name in METRICS}


class Outliers:
    """Finds outlying images by their statistics, by clusters of their embeddings, or both.

    An argument that is not None overrides the same setting of `config`.
    """

    @dataclass
    class Config:
        """Default settings of a detector."""

        flags: ImageStats = ImageStats.DIMENSION | ImageStats.PIXEL | ImageStats.VISUAL
        outlier_threshold: MetricThresholds = None
        extractor: Any = None
        cluster_algorithm: Algorithm = "hdbscan"
        cluster_threshold: float = 2.5
        n_clusters: int | None = None

    def __init__(
        self,
        flags: ImageStats | None = None,
        outlier_threshold: MetricThresholds = None,
        extractor: Any = None,
        cluster_algorithm: Algorithm | None = None,
        cluster_threshold: float | None = None,
        n_clusters: int | None = None,
        config: Config | None = None,
    ) -> None:
        usual = self.config = config or self.Config()
        self.flags: ImageStats = _either(flags, usual.flags)
        self.outlier_threshold = _either(outlier_threshold, usual.outlier_threshold)
        self.extractor = _either(extractor, usual.extractor)
        self.cluster_algorithm: Algorithm = _either(cluster_algorithm, usual.cluster_algorithm)
        self.cluster_threshold = _checked_cut(_either(cluster_threshold, usual.cluster_threshold))
        self.n_clusters: int | None = _either(n_clusters, usual.n_clusters)
        self.stats: CalculationResult | None = None
        """The statistics of the last `evaluate`."""
        metric_thresholds(self.outlier_threshold)
        check_clustering(self.cluster_algorithm, self.n_clusters)

    def evaluate(
        self,
        data: Any,
        *,
        per_image: bool = True,
        per_target: bool = True,
        boxes: Any = None,
        layout: str | None = None,
        value_range: tuple[float, float] | None = None,
        orientation: str = "exif",
        executor: Any = None,
        cache: bool = True,
    ) -> OutliersOutput[pl.DataFrame]:
        """Measure a data set and list its issues. The other options are `screen_images`'s."""
        start = time.time()
        if not self.flags and self.extractor is None:
            raise InputError("With flags=ImageStats.NONE an extractor is needed.")
        require_rows(per_image, per_target)
        source = Source(data, boxes=boxes, layout=layout, orientation=orientation)
        plan = Plan(
            per_target=per_target and bool(self.flags),
            upright=source.upright,
            value_range=checked_range(value_range),
        )
        found = survey(source, plan, executor=executor, cache=cache)
        parts = [_unreadable(found.problems)]
        if self.flags:
            self.stats = calculation_result(found, len(source), self.flags, per_image)
            (parts,) = self._test([self.stats])
        if self.extractor is not None:
            shapes = found.records["shape"][found.records["target"] < 0]
            points = embed(source, self.extractor, shapes, found.ranges, cache=cache)
            usable = np.isfinite(points).all(axis=1)
            points = points[usable]
            if len(points) < 2:
                raise InputError("Clustering needs at least 2 images with finite embeddings.")
            labels = cluster(points, self.cluster_algorithm, self.n_clusters)["clusters"]
            scores = np.full(len(source), np.nan)
            scores[usable] = cluster_scores(points, labels)
            lacking = np.flatnonzero(~usable & ~np.isnan(shapes[:, 0]))
            parts.append(_above(scores, self.cluster_threshold, "cluster_distance"))
            parts.append(issue_rows(lacking, -1, "invalid_embedding", 1))
        return OutliersOutput(issue_table(parts), self._meta("evaluate", start))

    @overload
    def from_stats(self, stats: CalculationResult) -> OutliersOutput[pl.DataFrame]: ...

    @overload
    def from_stats(
        self, stats: Sequence[CalculationResult]
    ) -> OutliersOutput[list[pl.DataFrame]]: ...

    def from_stats(self, stats: Any) -> Any:
        """Issues from `calculate_stats` results. Several are fitted together and listed apart."""
        start = time.time()
        results = stats if isinstance(stats, Sequence) else [stats]
        if not results or not all(isinstance(one, Mapping) and "stats" in one for one in results):
            raise InputError("from_stats takes a result of calculate_stats, or a list of them.")
        tables = [issue_table(parts) for parts in self._test(results)]
        issues: Any = tables if results is stats else tables[0]
        return OutliersOutput(issues, self._meta("from_stats", start))

    def from_clusters(
        self, embeddings: Any, cluster_result: Any, cluster_threshold: float | None = None
    ) -> OutliersOutput[pl.DataFrame]:
        """Points more than `cluster_threshold` deviations beyond their cluster's mean distance."""
        start = time.time()
        cut = _checked_cut(_either(cluster_threshold, self.cluster_threshold))
        scores = cluster_scores(embeddings, cluster_result["clusters"])
        issues = issue_table([_above(scores, cut, "cluster_distance")])
        return OutliersOutput(issues, self._meta("from_clusters", start))

    def from_neighbours(
        self, embeddings: Any, threshold: float = FOREIGN
    ) -> OutliersOutput[pl.DataFrame]:
        """Points far from their nearest neighbours, even if they form a small cluster."""
        start = time.time()
        above = _above(neighbour_scores(embeddings), _checked_cut(threshold), "neighbour_distance")
        return OutliersOutput(issue_table([above]), self._meta("from_neighbours", start))

    def _test(self, results: Sequence[CalculationResult]) -> list[list[pl.DataFrame]]:
        """Each data set's issues, with thresholds fitted to all images and to all boxes."""
        places = [_places(result["source_index"]) for result in results]
        sets = np.repeat(np.arange(len(results)), [len(place) for place in places])
        items, targets, channels = np.concatenate(places).T
        kinds = [np.flatnonzero((channels < 0) & rows) for rows in (targets < 0, targets >= 0)]
        parts = [[_unreadable(result.get("unreadable", {}))] for result in results]

        def pooled(metric: str) -> NDArray[np.float64]:
            columns = (
                result["stats"].get(metric, np.full(len(place), np.nan))
                for result, place in zip(results, places, strict=True)
            )
            return np.concatenate(list(columns), dtype=float)

        def report(metric: str, values: NDArray[np.float64], flagged: NDArray[np.intp]) -> None:
            for owner in np.unique(sets[flagged]):
                rows = flagged[sets[flagged] == owner]
                parts[owner].append(issue_rows(items[rows], targets[rows], metric, values[rows]))

        sharing = defaultdict(list)
        for metric, threshold in metric_thresholds(self.outlier_threshold).items():
            sharing[threshold].append(metric)
        for threshold, metrics in sharing.items():
            columns = np.array([pooled(metric) for metric in metrics])
            for rows in filter(len, kinds):
                values = columns.take(rows, axis=1)
                lower, upper = threshold.fences(sorted_block(values.T))
                outside = (values < lower[:, None]) | (values > upper[:, None])
                for metric, column, flagged in zip(metrics, columns, outside, strict=True):
                    report(metric, column, rows[flagged])
        invalid = pooled("invalid_box")
        report("invalid_box", invalid, np.flatnonzero((invalid == 1) & (channels < 0)))
        return parts

    def _meta(self, method: str, start: float) -> ExecutionMetadata:
        return ExecutionMetadata(
            name=f"Outliers.{method}",
            execution_time=datetime.fromtimestamp(start, UTC),
            execution_duration=time.time() - start,
            state={field.name: getattr(self, field.name) for field in fields(self.Config)},
        )


def _either(value: Any, default: Any) -> Any:
    return default if value is None else value


def _checked_cut(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"A distance threshold must be a number from 0 up, not {value!r}.")
    return float(value)


def _places(source_index: Sequence[Any]) -> NDArray[np.int64]:
    """(item, target, channel) per row, with -1 for None."""
    parts = [-1 if part is None else part for place in source_index for part in place]
    return np.array(parts, np.int64).reshape(-1, 3)


def _above(scores: NDArray[np.float64], cut: float, metric: str) -> pl.DataFrame:
    far = np.flatnonzero(scores > cut)
    return issue_rows(far, -1, metric, scores[far])


def _unreadable(problems: Mapping[int, str]) -> pl.DataFrame:
    return issue_rows(list(problems), -1, "unreadable", 1)
