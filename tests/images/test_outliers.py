from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from outlier_widget.images import (
    ConstantThreshold,
    FlattenExtractor,
    ImageStats,
    Outliers,
    ZScoreThreshold,
    calculate_stats,
)

MEAN = ImageStats.PIXEL_MEAN


def grays(*levels):
    return [np.full((1, 8, 8), level, np.uint8) for level in levels]


def test_issues_have_the_documented_schema():
    detector = Outliers(MEAN)
    output = detector.evaluate(grays(100, 101, 102, 103, 255))
    assert dict(output.issues.schema) == {
        "item_id": pl.Int64,
        "metric_name": pl.Categorical,
        "metric_value": pl.Float64,
    }
    assert output.data().rows() == [(4, "mean", 1.0)]
    assert len(output) == 1
    assert list(detector.stats["stats"]) == ["mean"]
    assert output.meta().name == "Outliers.evaluate"
    assert output.meta().state["flags"] == MEAN


def test_an_output_without_issues_still_aggregates():
    output = Outliers().evaluate(grays(7, 7, 7))
    assert len(output) == len(output.aggregate_by_item()) == len(output.aggregate_by_metric()) == 0
    assert output.aggregate_by_class({"class_labels": [0, 0, 1]}).rows() == [("Total", 0)]


def test_arguments_override_the_config():
    config = Outliers.Config(outlier_threshold=2.5, cluster_threshold=4.0)
    detector = Outliers(config=config, cluster_threshold=0)
    assert (detector.outlier_threshold, detector.cluster_threshold) == (2.5, 0)


@pytest.mark.parametrize(
    ("threshold", "wanted"),
    [
        (None, [0, 6]),
        ((None, 3.0), [6]),
        ("iqr", [0, 6]),
        (ZScoreThreshold(2.0), [6]),
        (ConstantThreshold(upper=0.402), [4, 5, 6]),
        (("zscore", 9.0, (0.1, None)), [0]),
        ({"mean": ("constant", 0.2)}, [0]),
    ],
)
def test_each_form_of_threshold(threshold, wanted):
    output = Outliers(MEAN, threshold).evaluate(grays(20, 100, 101, 102, 103, 104, 255))
    assert output.issues["item_id"].to_list() == wanted


def test_several_data_sets_are_fitted_together_and_listed_apart():
    sets = [grays(100, 101, 102, 103, 0), grays(255, 101)]
    output = Outliers().from_stats([calculate_stats(images, stats=MEAN) for images in sets])
    assert [table["item_id"].to_list() for table in output.issues] == [[4], [0]]
    assert len(output) == 2
    with pytest.raises(ValueError, match="single data set"):
        output.aggregate_by_metric()


def test_a_box_issue_counts_under_its_own_class_only():
    good, bad = [0, 0, 4, 4], [20, 20, 30, 30]
    targets = [{"boxes": [good, bad, good]}, {"boxes": [good]}]
    data = list(zip(grays(9, 9), targets, strict=True))
    output = Outliers(ImageStats.DIMENSION_INVALID_BOX).evaluate(data, per_image=False)
    assert output.issues.rows() == [(0, 1, "invalid_box", 1.0)]
    metadata = SimpleNamespace(
        class_labels=[0, 1, 0, 0], item_indices=[0, 0, 0, 1], index2label={0: "car", 1: "bus"}
    )
    assert output.aggregate_by_class(metadata).rows() == [("bus", 1, 1), ("Total", 1, 1)]
    assert len(Outliers().evaluate(data, per_target=False)) == 0


def test_statistics_and_clusters_share_one_table(scenes):
    pictures = scenes(60)
    pictures[7] = 255
    alone = Outliers(ImageStats.NONE, extractor=FlattenExtractor()).evaluate(pictures).issues
    assert alone["item_id", "metric_name"].rows() == [(7, "cluster_distance")]
    both = Outliers(MEAN, extractor=FlattenExtractor()).evaluate(pictures).issues
    assert both.filter(item_id=7)["metric_name"].to_list() == ["cluster_distance", "mean"]


def test_an_unreadable_file_is_an_issue(folder):
    (folder / "cats" / "00.png").write_bytes(b"")
    detector = Outliers(extractor=FlattenExtractor())
    assert detector.evaluate(folder).issues.filter(item_id=0).rows() == [(0, "unreadable", 1.0)]
    assert detector.stats["unreadable"] == {0: "the file is empty"}


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"flags": ImageStats.NONE}, {}, "extractor"),
        ({}, {"per_image": False, "per_target": False}, "per_image"),
        ({}, {"per_image": False}, "no boxes"),
        ({"outlier_threshold": {"brightnes": 2}}, {}, "brightnes.*brightness"),
        ({"outlier_threshold": "median"}, {}, "median"),
        ({"cluster_algorithm": "dbscan"}, {}, "dbscan"),
        ({"cluster_threshold": -1}, {}, "from 0 up"),
        ({"extractor": lambda images: np.zeros((2, 3))}, {}, "Expected 3 embeddings"),
    ],
)
def test_documented_errors(settings, options, message):
    with pytest.raises(ValueError, match=message):
        Outliers(**settings).evaluate(grays(1, 2, 3), **options)
