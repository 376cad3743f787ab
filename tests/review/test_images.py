import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.review import State

FIXTURES = Path(__file__).parent / "fixtures"


def pictures(count=24, seed=0):
    return np.random.default_rng(seed).integers(60, 200, (count, 16, 16), np.uint8)


@pytest.fixture
def folder():
    for number, pixels in enumerate(pictures()):
        path = Path("photos", ("cats", "dogs")[number % 2], f"{number}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path)
    return Path("photos")


def open_images(images, labels=None):
    return ow.Review(ow.screen_images(images), labels, "first")


def rule(images, **verdict_by_name):
    review = open_images(images)
    for verdict, name in verdict_by_name.items():
        review.label(review.screening.rows["id"].index_of(name), verdict)
    return review


def test_a_verdict_follows_a_moved_or_renamed_picture(folder, verdicts):
    rule(folder, outlier="cats/0.png", normal="cats/2.png")
    (folder / "cats/0.png").rename(folder / "dogs/zero.png")
    (folder / "cats/2.png").rename(folder / "cats/0.png")
    review = open_images(folder.rename("moved"))
    assert verdicts(review, "id") == {"dogs/zero.png": "outlier", "cats/0.png": "normal"}
    assert review.stale.is_empty()
    kept = {Path(path).name for path in review.cleaned()}
    assert len(kept) == 23
    assert "zero.png" not in kept


def test_another_picture_at_the_path_makes_it_stale(folder):
    rule(folder, outlier="cats/0.png")
    Image.fromarray(pictures(seed=1)[0]).save(folder / "cats/0.png")
    review = open_images(folder)
    assert review.stale["id"].to_list() == ["cats/0.png"]
    assert len(review.cleaned()) == 24


def test_a_verdict_never_passes_to_a_copy(folder, verdicts):
    shutil.copy(folder / "cats/0.png", folder / "cats/copy.png")
    rule(folder, outlier="cats/0.png")
    (folder / "cats/0.png").rename(folder / "dogs/renamed.png")
    assert verdicts(open_images(folder), "id") == {"dogs/renamed.png": "outlier"}
    (folder / "dogs/renamed.png").unlink()
    assert open_images(folder).labels.is_empty()


def test_arrays_are_matched_by_content(verdicts):
    stack = pictures()
    open_images(stack).label(2, "outlier")
    review = open_images(stack[::-1])
    assert verdicts(review) == {21: "outlier"}
    np.testing.assert_array_equal(review.cleaned(), np.delete(stack[::-1], 21, axis=0))
    assert not open_images(pictures(seed=1)).states.any()


def boxed(boxes):
    stack = (np.arange(24 * 256).reshape(24, 1, 16, 16) * 7 % 251).astype(np.uint8)
    target = {"boxes": np.array(boxes, float), "labels": np.zeros(len(boxes), int)}
    return [(pixels, target, {"id": f"picture {at}"}) for at, pixels in enumerate(stack)]


def test_a_verdict_on_a_box_follows_and_removes_only_that_box(verdicts):
    small, large = [1, 1, 6, 6], [4, 4, 15, 15]
    rule(boxed([small, large]), outlier="picture 3#1")
    review = open_images(boxed([large, small]))
    assert verdicts(review, "id") == {"picture 3#0": "outlier"}
    cleaned = review.cleaned()
    assert len(cleaned) == 24
    assert cleaned[3][1]["boxes"].tolist() == [small]
    assert len(cleaned[4][1]["boxes"]) == 2
    assert not open_images(cleaned).states.any()


def test_format_1_still_finds_pictures_and_boxes(verdicts):
    path = shutil.copy(FIXTURES / "format-1-images.jsonl", "mine.jsonl")
    review = open_images(boxed([[1, 1, 6, 6], [4, 4, 15, 15]]), path)
    assert verdicts(review, "id") == {"picture 2": "outlier", "picture 3#1": "outlier"}


def test_images_have_no_cells():
    review = open_images(pictures())
    with pytest.raises(ow.InputError, match="Choose from: 'class'"):
        review.label(0, "outlier", column="mean")
    with pytest.raises(ow.InputError, match="only be dropped"):
        review.cleaned("blank")
    assert review.states[0] == State.NONE


def test_the_queue_learns_a_kind_of_picture():
    stack = pictures(300)
    stack[:12, :6] //= 2
    stack[12:40] = 255 - stack[12:40] // 8
    review = open_images(stack)
    assert (review.screening.order[:16] < 12).sum() < 6
    for _ in range(16):
        (row,) = review.queue(1)
        review.label(row, "outlier" if row < 12 else "normal")
    assert review.progress().outliers >= 10


@pytest.mark.parametrize("whole_pattern", [True, False])
def test_confirming_a_group_of_copies_keeps_the_best(folder, whole_pattern):
    for name in ("a", "b"):
        shutil.copy(folder / "cats/0.png", folder / f"cats/{name}.png")
    review = open_images(folder)
    copies = review.screening.duplicates
    if whole_pattern:
        review.label_pattern(copies["group"][0], "outlier")
    else:
        review.label(copies, "outlier")
    assert review.confirmed == copies.filter(~pl.col("keep"))["row"].to_list()
    assert len(review.cleaned()) == len(review.cleaned("impute")) == 24
    assert review.progress().decided == 1


def test_a_corrected_class_moves_the_picture_in_the_saved_set(folder):
    review = rule(folder, outlier="cats/2.png")
    review.correct(ids="cats/0.png", column="class", value="dogs")
    assert review.audit().drop_nulls("new_value")["old_value"].to_list() == ["cats"]
    saved = review.save_cleaned("clean")
    assert (saved / "dogs/0.png").read_bytes() == (folder / "cats/0.png").read_bytes()
    assert len(list(saved.glob("cats/*"))) == 10


def test_a_boxs_class_is_corrected():
    review = open_images(boxed([[1, 1, 6, 6], [4, 4, 15, 15]]))
    review.correct(ids="picture 3#1", column="class", value=1)
    assert review.cleaned()[3][1]["labels"].tolist() == [0, 1]


def test_pictures_of_one_outline_are_alike_without_an_extractor():
    """The two sorts are mirror images, so no statistic tells them apart."""
    stack = pictures(60) // 4
    stack[:, :, :8] += 100
    stack[30:] = stack[30:, :, ::-1].copy()
    assert max(open_images(stack).similar(0, 15)) < 30
