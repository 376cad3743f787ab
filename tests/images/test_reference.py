"""Against the values that DataEval 1.0.0rc4 gives."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from outlier_widget.images import Outliers, SourceIndex, calculate_stats

CLOSE = {"rtol": 1e-5, "atol": 1e-6}


@pytest.fixture(scope="module")
def expected(reference_data):
    return json.loads((reference_data / "images" / "expected.json").read_text())


@pytest.fixture(scope="module")
def arrays(reference_data):
    return dict(np.load(reference_data / "images" / "images.npz"))


@pytest.fixture(scope="module")
def dataset(expected, arrays):
    def target(boxes):
        count = len(boxes)
        return SimpleNamespace(boxes=boxes, labels=np.zeros(count, int), scores=np.ones(count))

    return [(arrays[image["key"]], target(image["boxes"]), {}) for image in expected["images"]]


def as_threshold(value):
    if isinstance(value, dict):
        return {name: as_threshold(part) for name, part in value.items()}
    return tuple(map(as_threshold, value)) if isinstance(value, list) else value


def by_key(output):
    return {
        (row["item_id"], row.get("target_id"), row["metric_name"]): row["metric_value"]
        for row in output.issues.to_dicts()
    }


def assert_issues(output, run):
    found = {key: value for key, value in by_key(output).items() if key[2] != "invalid_box"}
    wanted = {tuple(issue[:3]): issue[3] for issue in run["issues"]}
    if "D7" in run.get("differs", ()):
        # Limits hold for us on a column without spread too.
        lower, upper = run["threshold"][-1]
        assert not any(lower <= found[key] <= upper for key in found.keys() - wanted.keys())
    else:
        assert list(found) == list(wanted), run["name"]
    np.testing.assert_allclose([found[key] for key in wanted], list(wanted.values()), **CLOSE)


@pytest.mark.parametrize("channels_last", [False, True])
def test_every_statistic(expected, dataset, channels_last):
    if channels_last:
        dataset = [(np.moveaxis(a, 0, -1).copy() if a.ndim == 3 else a, *b) for a, *b in dataset]
    result = calculate_stats(dataset)
    rows = expected["rows"]
    assert result["source_index"] == [(row["item_id"], row["target_id"], None) for row in rows]
    assert result["object_count"] == expected["object_count"]
    assert result["invalid_box_count"] == expected["invalid_box_count"]
    for at, row in enumerate(rows):
        for name, value in (row["reference"] | row.get("ours", {})).items():
            where = f"{name} of {result['source_index'][at]}"
            wanted = np.array(value, dtype=float)
            np.testing.assert_allclose(result["stats"][name][at], wanted, **CLOSE, err_msg=where)


def test_issues_from_pixels(expected, dataset):
    parity = [dataset[item] for item in expected["parity_items"]]
    runs = [run for run in expected["runs"] if run["subset"] == "parity"]
    assert len(runs) == 12
    for run in runs:
        output = Outliers(outlier_threshold=as_threshold(run["threshold"])).evaluate(parity)
        assert_issues(output, run)
        if "by_metric" in run:
            assert len(output) == run["len"]
            assert output.aggregate_by_metric().to_dicts() == run["by_metric"]
            assert output.aggregate_by_item().to_dicts() == run["by_item"]


def test_issues_from_the_reference_statistics(expected):
    rows = expected["rows"]
    stats = {
        "stats": {
            name: np.array([row["reference"][name] for row in rows], dtype=np.float32)
            for name in rows[0]["reference"]
        },
        "source_index": [SourceIndex(row["item_id"], row["target_id"]) for row in rows],
    }
    for run in expected["runs"]:
        if run["subset"] == "all":
            output = Outliers(outlier_threshold=as_threshold(run["threshold"])).from_stats(stats)
            assert_issues(output, run)
            invalid = [key[:2] for key in by_key(output) if key[2] == "invalid_box"]
            assert invalid == [(29, 2), (29, 4), (29, 5), (29, 8)]


def test_issues_by_class(expected, dataset):
    case = expected["by_class"]
    names = {int(index): name for index, name in case["index2label"].items()}
    output = Outliers().evaluate([dataset[item][0] for item in expected["parity_items"]])
    table = output.aggregate_by_class(
        SimpleNamespace(class_labels=case["class_labels"], index2label=names)
    )
    assert table.to_dicts() == case["table"]
    assert table.columns == list(case["table"][0])


def test_cluster_distances(expected, arrays):
    for case in expected["cluster_cases"]:
        for threshold, wanted in case["issues"].items():
            issues = (
                Outliers()
                .from_clusters(arrays["embeddings"], {"clusters": case["labels"]}, float(threshold))
                .issues
            )
            np.testing.assert_allclose(
                issues["item_id", "metric_value"].to_numpy(), np.reshape(wanted, (-1, 2)), **CLOSE
            )
