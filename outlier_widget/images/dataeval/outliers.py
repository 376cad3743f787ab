"""Flags images and boxes by thresholds on their statistics and by their place among clusters."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from numbers import Integral
from typing import Any, overload

import numpy as np
import polars as pl

from ...errors import InputError
from ...stats import ThresholdLike
from ..embeddings.clusters import (
    Algorithm,
    check_clustering,
    cluster,
    compute_cluster_stats,
    neighbour_scores,
)
from ..embeddings.extractors import Vectors, embed
from ..embeddings.neighbours import FOREIGN
from ..inputs.sources import Source
from ..measuring.calculate import CalculationResult, calculation_result, require_rows
from ..measuring.flags import ImageStats
from ..measuring.survey import survey
from .issues import (
    CLUSTER_CUT,
    Inspection,
    MetricThresholds,
    checked_cut,
    cluster_rule,
    issue_rows,
    issue_table,
    metric_thresholds,
)
from .output import ExecutionMetadata, OutliersOutput, output_of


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
        cluster_threshold: ThresholdLike = CLUSTER_CUT
        n_clusters: int | None = None
        batch_size: int | None = None

    def __init__(
        self,
        flags: ImageStats | None = None,
        outlier_threshold: MetricThresholds = None,
        extractor: Any = None,
        cluster_algorithm: Algorithm | None = None,
        cluster_threshold: ThresholdLike = None,
        n_clusters: int | None = None,
        config: Config | None = None,
        *,
        batch_size: int | None = None,
    ) -> None:
        usual = self.config = config or self.Config()
        self.flags: ImageStats = _either(flags, usual.flags)
        self.outlier_threshold = _either(outlier_threshold, usual.outlier_threshold)
        self.extractor = _either(extractor, usual.extractor)
        self.cluster_algorithm: Algorithm = _either(cluster_algorithm, usual.cluster_algorithm)
        cut = _either(cluster_threshold, usual.cluster_threshold)
        self.cluster_threshold = cluster_rule(_either(cut, CLUSTER_CUT))
        self.batch_size: int | None = _either(batch_size, usual.batch_size)
        """How many images the extractor gets at a time."""
        self.n_clusters: int | None = _either(n_clusters, usual.n_clusters)
        self.stats: CalculationResult | None = None
        """The statistics of the last `evaluate`."""
        metric_thresholds(self.outlier_threshold)
        check_clustering(self.cluster_algorithm, self.n_clusters)
        size = _either(self.batch_size, 1)
        if not isinstance(size, Integral) or int(size) < 1:
            raise InputError(f"batch_size must be a positive whole number, not {size!r}.")

    def evaluate(
        self,
        data: Any,
        *others: Any,
        per_image: bool = True,
        per_target: bool = True,
        per_class: bool = False,
        metadata: Any = None,
        boxes: Any = None,
        layout: str | None = None,
        value_range: tuple[float, float] | None = None,
        orientation: str = "exif",
        executor: Any = None,
        cache: bool = True,
    ) -> OutliersOutput[Any]:
        """Measure data sets and list their issues. Several are fitted together and listed apart.

        `per_class` holds each item against its class in `metadata`. The options from `boxes` on
        are `screen_images`'s.
        """
        start = time.time()
        if not self.flags and self.extractor is None:
            raise InputError("With flags=ImageStats.NONE an extractor is needed.")
        if per_class and metadata is None:
            raise InputError("per_class=True needs metadata with class_labels.")
        if others and boxes is not None:
            raise InputError("boxes= is for one data set. Give several their boxes as targets.")
        require_rows(per_image, per_target)
        sizes: list[int] = []
        results, faults, vectors, of_boxes = [], [], [], per_target and bool(self.flags)
        for each in (data, *others):
            source = Source(each, boxes, layout, orientation)
            found = survey(source, value_range, executor, cache, True, per_target=of_boxes)
            faults.append(_faults(list(found.problems), "unreadable", sum(sizes)))
            if self.flags:
                self.stats = calculation_result(source, found, self.flags, per_image)
                results.append(self.stats)
            if self.extractor is not None:
                points = embed(source, found, self.extractor, cache, batch_size=self.batch_size)
                lacking = ~np.isfinite(points).all(axis=1) & ~np.isnan(found.shapes[:, 0])
                faults.append(_faults(np.flatnonzero(lacking), "invalid_embedding", sum(sizes)))
                vectors.append(points)
            sizes.append(len(source))
        seen = Inspection(sizes, results, faults=faults, metadata=metadata if per_class else None)
        return self._output(self._with_clusters(seen, vectors), bool(others), "evaluate", start)

    def _with_clusters(self, inspection: Inspection, vectors: list[Vectors]) -> Inspection:
        if not vectors:
            return inspection
        if len(lengths := {each.shape[1] for each in vectors}) > 1:
            raise InputError(f"The data sets' embeddings differ in length: {sorted(lengths)}.")
        points = np.vstack(vectors)
        usable = np.flatnonzero(np.isfinite(points).all(axis=1))
        if len(points := points[usable]) < 2:
            raise InputError("Clustering needs at least 2 images with finite embeddings.")
        labels = cluster(points, self.cluster_algorithm, self.n_clusters)["clusters"]
        return replace(inspection, clusters=compute_cluster_stats(points, labels), clustered=usable)

    @overload
    def from_stats(
        self, stats: CalculationResult, *, per_image: bool = ..., per_target: bool = ...
    ) -> OutliersOutput[pl.DataFrame]: ...

    @overload
    def from_stats(
        self, stats: Sequence[CalculationResult], *, per_image: bool = ..., per_target: bool = ...
    ) -> OutliersOutput[list[pl.DataFrame]]: ...

    def from_stats(self, stats: Any, *, per_image: bool = True, per_target: bool = True) -> Any:
        """Issues from `calculate_stats` results. Several are fitted together and listed apart."""
        start = time.time()
        results = stats if isinstance(stats, Sequence) else [stats]
        if not results or not all(isinstance(one, Mapping) and "stats" in one for one in results):
            raise InputError("from_stats takes a result of calculate_stats, or a list of them.")
        require_rows(per_image, per_target)
        sizes = [
            one.get("image_count")
            or max((place[0] + 1 for place in one["source_index"]), default=0)
            for one in results
        ]
        faults = [
            _faults(list(one.get("unreadable", ())), "unreadable", sum(sizes[:place]))
            for place, one in enumerate(results)
        ]
        inspection = Inspection(sizes, results, per_image, per_target, faults=faults)
        return self._output(inspection, results is stats, "from_stats", start)

    def from_clusters(
        self, embeddings: Any, cluster_result: Any, cluster_threshold: ThresholdLike = None
    ) -> OutliersOutput[pl.DataFrame]:
        """Points more than `cluster_threshold` deviations beyond their cluster's mean distance."""
        start = time.time()
        found = compute_cluster_stats(embeddings, cluster_result["clusters"])
        cut = _either(cluster_threshold, self.cluster_threshold)
        inspection = Inspection([len(found["distances"])], clusters=found, cluster_threshold=cut)
        return output_of(inspection, False, self._meta("from_clusters", start))

    def from_neighbours(
        self, embeddings: Any, threshold: float = FOREIGN
    ) -> OutliersOutput[pl.DataFrame]:
        """Points far from their nearest neighbours, even if they form a small cluster."""
        start = time.time()
        scores = neighbour_scores(embeddings)
        far = np.flatnonzero(scores > checked_cut(threshold))
        issues = issue_table(issue_rows(far, -1, "neighbour_distance", scores[far]))
        return OutliersOutput(issues, self._meta("from_neighbours", start))

    def _output(
        self, seen: Inspection, several: bool, method: str, start: float
    ) -> OutliersOutput[Any]:
        seen = replace(seen, outlier_threshold=self.outlier_threshold)
        seen = replace(seen, cluster_threshold=self.cluster_threshold)
        return output_of(seen, several, self._meta(method, start))

    def _meta(self, method: str, start: float) -> ExecutionMetadata:
        return ExecutionMetadata(
            name=f"Outliers.{method}",
            execution_time=datetime.fromtimestamp(start, UTC),
            execution_duration=time.time() - start,
            state={field.name: getattr(self, field.name) for field in fields(self.Config)},
        )


def _either(value: Any, default: Any) -> Any:
    return default if value is None else value


def _faults(items: Any, metric: str, first: int) -> pl.DataFrame:
    return issue_rows(np.add(items, first), -1, metric, 1)
