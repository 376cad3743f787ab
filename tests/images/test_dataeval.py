"""Against what DataEval 1.1.4 says of the synthetic pictures of `fixtures/make_dataeval.py`."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from outlier_widget.images import (
    AdaptiveThreshold,
    ImageStats,
    Outliers,
    calculate_stats,
    compute_stats,
)

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTED = json.loads((FIXTURES / "dataeval.json").read_text())
RECORDER = runpy.run_path(str(FIXTURES / "make_dataeval.py"))
# As in the release that we follow, these are shares of white. 1.1.4 gives them in gray levels.
OUT_OF_255 = ("brightness", "darkness", "percentiles")


@pytest.fixture(scope="module")
def pictures():
    return list(np.load(FIXTURES / "dataeval.npz").values())


def assert_statistics(found, expected, lines=slice(None)):
    for name, values in expected.items():
        wanted = np.divide(values, 255 if name in OUT_OF_255 else 1)
        np.testing.assert_allclose(found["stats"][name][lines], wanted, 1e-5, 1e-6, err_msg=name)


def test_statistics_of_images(pictures):
    assert_statistics(calculate_stats(pictures), EXPECTED["images"])


def test_statistics_of_boxes(pictures):
    targets = [
        SimpleNamespace(boxes=boxes, labels=np.zeros(len(boxes), int), scores=np.ones(len(boxes)))
        for boxes in EXPECTED["corners"]
    ]
    found = calculate_stats([(*pair, {}) for pair in zip(pictures, targets, strict=False)])
    boxes = [at for at, index in enumerate(found["source_index"]) if index[1] is not None]
    assert_statistics(found, EXPECTED["boxes"], boxes)


@pytest.mark.parametrize("run", EXPECTED["runs"], ids=lambda run: str(run["threshold"]))
def test_issues(pictures, run):
    name, bound = run["threshold"]
    threshold = name, tuple(bound) if isinstance(bound, list) else bound
    issues = Outliers(outlier_threshold=threshold).evaluate(pictures).issues
    assert issues.select("item_id", "metric_name").rows() == list(map(tuple, run["issues"]))


def test_adaptive_fences():
    for sample, fences in zip(RECORDER["samples"](), EXPECTED["adaptive"], strict=True):
        assert list(AdaptiveThreshold()(sample)) == pytest.approx(fences)


def test_code_written_for_the_newer_release(pictures):
    found = RECORDER["new_interface"](Outliers, compute_stats, pictures)
    assert found == EXPECTED["new_interface"]


def test_backgrounds_channels_and_hashes(pictures):
    assert RECORDER["parts"](Outliers, compute_stats, ImageStats, pictures) == EXPECTED["parts"]


def test_boxes_may_be_an_iterator_and_progress_gets_its_total_by_name(pictures):
    totals = []
    found = compute_stats(
        pictures[:2],
        boxes=iter([[(6, 12, 0, 0)], None]),
        per_background=True,
        progress_callback=lambda step, *, total: totals.append(total),
    )
    np.testing.assert_array_equal(found["stats"]["background_fraction"], [0.5, np.nan, 1])
    assert set(totals) == {2}


def test_batch_size_reaches_the_extractor(pictures):
    sizes = []

    def means(images):
        sizes.append(len(images))
        return [[image.mean(), image.std()] for image in images]

    Outliers(extractor=means, batch_size=10).evaluate(pictures)
    assert sizes == [10, 10, 5]
