import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

import outlier_widget as ow
from benchmarks import image_mistakes
from outlier_widget.detectors.image.classes import kernel


def wrong(screening):
    return screening.findings.filter(kind="wrong class")


@pytest.fixture(scope="module")
def striped(scenes):
    """Pictures that are lighter at the top, on the left, or nowhere; and those classes."""

    def make(count, seed=0):
        stack = scenes(count, seed=seed)
        stack[0::3, 12:] //= 2
        stack[1::3, :, 16:] //= 2
        return stack, (["top", "left", "even"] * count)[:count]

    return make


def test_a_wrong_class_is_found_with_a_suggestion_and_neighbours_from_both(striped):
    stack, classes = striped(150)
    assert wrong(ow.screen_images(stack, classes=classes)).is_empty()
    classes[3] = "even"
    screening = ow.screen_images(stack, classes=classes)
    assert wrong(screening)["row", "column", "value", "expected", "reason"].rows() == [
        (3, "class", "even", "top", "Labelled even, but looks like top")
    ]
    beside = screening.related(3, "wrong class", 3)
    assert list(beside) == ["even", "top"]
    assert [(items % 3).tolist() for items in beside.values()] == [[2, 2, 2], [0, 0, 0]]
    assert screening.related(4, "wrong class") == {}


@pytest.mark.parametrize("count", [12, 60, 600])
def test_classes_that_pixels_say_nothing_of_flag_nothing(scenes, count):
    classes = np.random.default_rng(0).integers(2, size=count)
    assert wrong(ow.screen_images(scenes(count), classes=classes)).is_empty()


def test_embeddings_serve_many_classes_and_a_tiny_class_is_left_alone(scenes):
    rng = np.random.default_rng(0)
    classes = np.arange(600) % 40
    embeddings = rng.normal(size=(40, 48))[classes] + rng.normal(0, 0.7, (600, 48))
    classes[:4], classes[4] = [9, 8, 7, 6], 99
    found = wrong(ow.screen_images(scenes(600), classes=classes, extractor=embeddings))
    assert found["row", "expected"].rows() == [(row, str(row)) for row in range(4)]


def test_a_box_is_judged_among_the_boxes(scenes):
    stack = scenes(40)
    stack[:, :, 16:] = stack[:, :, 16:, ::-1]
    corners = [[0, 0, 14, 24], [18, 0, 32, 24]]
    boxes = [{"boxes": corners, "labels": ["warm", "cold"]} for _ in stack]
    boxes[5]["labels"] = ["warm", "warm"]
    assert wrong(ow.screen_images(stack, boxes=boxes))["row", "expected"].rows() == [(51, "cold")]


@pytest.mark.parametrize(
    ("names", "form"),
    [
        (["a", "b", "c"], np.asarray),
        ([0, 2, 10], np.asarray),
        ([0, 1, 3], lambda table: np.insert(table, 2, 0, axis=1)),
        (["c", "a", "b"], lambda table: pd.DataFrame(table, columns=["c", "a", "b"])),
        (["c", "a", "b"], lambda table: pl.DataFrame(table, ["c", "a", "b"], orient="row")),
    ],
)
def test_pred_probs_are_matched_to_the_classes(scenes, names, form):
    truth = np.arange(21) % 3
    classes = [names[label] for label in truth]
    classes[2] = names[0]
    table = form(0.05 + 0.85 * np.eye(3)[truth])
    found = wrong(ow.screen_images(scenes(21), classes=classes, pred_probs=table))
    assert found["row", "expected"].rows() == [(2, str(names[2]))]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.full((3, 2), 0.5), "3 rows for 4 images"),
        (np.full((4, 3), 0.3), "3 columns for 2 classes"),
        (np.full((4, 2), 2.5), "softmax"),
        (np.full(4, 0.5), "a column per class"),
        ({"a": [0.5] * 4, "z": [0.5] * 4}, "no column for the classes 'b'"),
    ],
)
def test_pred_probs_that_do_not_fit_are_refused(scenes, table, message):
    with pytest.raises(ow.InputError, match=message):
        ow.screen_images(scenes(4), classes=list("abab"), pred_probs=table)


def test_limits_doubt_a_class_by_the_old_fit(striped):
    stack, classes = striped(150)
    ow.screen_images(stack, classes=classes).limits().save("limits.json")
    batch, limits = striped(4, seed=1)[0], ow.Limits.load("limits.json")
    judged = limits.apply(batch, classes=["top", "top", "even", "unseen"])
    assert wrong(judged)["row", "expected"].rows() == [(1, "left")]
    assert list(judged.related(1, "wrong class")) == ["top", "left"]
    assert wrong(limits.apply(batch)).is_empty()


@pytest.mark.skipif(not image_mistakes.FASHION.exists(), reason="needs dataset-fashion-mnist")
def test_planted_wrong_classes_among_garments():
    average_precision, precision = image_mistakes.wrong_classes(*image_mistakes.fashion("train"))
    assert average_precision >= 0.8
    assert precision >= 0.6


def test_the_known_wrong_classes_of_blood_cells(reference_data):
    screening = ow.screen_images(reference_data / "pictures" / "blood")
    found = wrong(screening)
    names = [name.split("_")[1] for name in screening.labels_of(found["row"])]
    assert dict(zip(names, found["expected"], strict=True)) == {
        "00113.jpg#12": "Platelets",
        "00133.jpg#9": "WBC",
    }
    assert screening.explain(found["row"][0])["column"][0] == "class"


def test_planted_wrong_classes_among_embeddings(reference_data, scenes):
    folder = reference_data / "pictures"
    classes = pl.read_parquet(folder / "cifar10.parquet")["class"].to_list()
    embeddings, pictures = np.load(folder / "cifar10-dinov2.npy"), scenes(len(classes), (8, 8))
    measure = image_mistakes.wrong_classes
    trials = [measure(pictures, classes, seed, extractor=embeddings) for seed in range(3)]
    precision, right = np.mean(trials, axis=0)
    assert precision >= 0.88
    assert right >= 0.6


def test_the_kernels_scores_are_those_of_a_fit_without_each_item():
    rng = np.random.default_rng(0)
    rays = normalize(rng.normal(size=(30, 4))).astype(np.float32)
    given = np.arange(30) % 2
    found = kernel.held_out_votes(rays, np.column_stack([given, 1 - given]), np.arange(29), 0)
    targets = np.eye(2)[given[:29]] - np.eye(2)[given[:29]].mean(axis=0)
    model = KernelRidge(kernel.RIDGE, kernel="rbf", gamma=kernel.SHARPNESS / 2)
    for item in (0, 7, 29):
        others = np.setdiff1d(np.arange(29), item)
        wanted = model.fit(rays[others], targets[others]).predict(rays[[item]])[0, given[item]]
        assert found[item, 0] == pytest.approx(kernel.SCALE * wanted, abs=1e-3)
