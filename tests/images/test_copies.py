import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from benchmarks import image_mistakes, planted_images
from outlier_widget.stats.search import nearest, nearest_within


def groups(screening):
    """Each group's rows, the one to keep first."""
    rows = screening.duplicates.sort("keep", descending=True, maintain_order=True)
    return sorted(rows.group_by("group").agg("row")["row"].to_list())


@pytest.mark.parametrize("count", [1, 80])
@pytest.mark.parametrize("edit", [*image_mistakes.EDITS, "gray"])
def test_an_edited_copy_is_grouped_with_its_original(scenes, edit, count):
    pictures = [Image.fromarray(one) for one in scenes(count, (40, 48))]
    make = image_mistakes.EDITS.get(edit, lambda picture, rng: picture.convert("L"))
    screening = ow.screen_images([*pictures, make(pictures[0], np.random.default_rng(0))])
    assert groups(screening) == [[0, count]]
    assert screening.related(count, "duplicate")["copies"].tolist() == [0, count]


def test_the_largest_copy_is_kept_and_the_group_is_one_decision(scenes):
    pictures = [Image.fromarray(one) for one in scenes(3, (60, 60))]
    small = pictures[1].resize((40, 40))
    screening = ow.screen_images([small, small, *pictures])
    assert groups(screening) == [[3, 0, 1]]
    assert screening.patterns["description"].to_list() == ["3 copies of one image"]
    reasons = screening.findings.filter(kind="duplicate")["reason"].to_list()
    assert reasons == [*["A copy of row 3"] * 2, "The one to keep of 3 copies of one image"]


def test_a_heap_of_copies_does_not_hide_itself(scenes):
    stack = scenes(150)
    stack[:50] = np.random.default_rng(0).normal(stack[0], 3, stack[:50].shape).clip(0, 255)
    assert groups(ow.screen_images(stack)) == [list(range(50))]


def test_one_shape_in_two_colours_and_blank_pictures_are_no_copies(scenes):
    stack = scenes(20)
    stack[1], stack[2:4] = stack[0, ..., ::-1], 0
    assert ow.screen_images(stack).duplicates.is_empty()


@pytest.mark.parametrize("count", [12, 100])
def test_pictures_of_one_fixed_scene_are_no_copies(scenes, count):
    stack = np.repeat(scenes(1, (96, 96)), count, axis=0)
    for number, picture in enumerate(stack):
        top, left = divmod(number * 37 % 100, 10)
        picture[9 * top : 9 * top + 9, 9 * left : 9 * left + 9] = 255
    assert ow.screen_images(stack).duplicates.is_empty()


def test_values_far_outside_their_range_are_still_compared(scenes):
    stack = scenes(10) * 1e4
    stack[1] = stack[0, :, ::-1]
    assert groups(ow.screen_images(stack, value_range=(0, 1))) == [[0, 1]]


def test_tiny_drawings_are_not_taken_for_copies():
    digits = planted_images.digits()
    assert groups(ow.screen_images([*digits, digits[9]])) == [[9, len(digits)]]


def test_leaks_and_disagreeing_classes_say_so_and_rank_higher(scenes):
    stack = scenes(40)
    stack[[1, 39, 5]] = stack[[0, 2, 4]]
    classes = ["cat"] * 5 + ["dog"] + ["cat"] * 34
    screening = ow.screen_images(stack, classes=classes, splits=["train"] * 30 + ["test"] * 10)
    assert groups(screening) == [[0, 1], [4, 5], [39, 2]]
    assert sorted(screening.patterns["description"]) == [
        "2 identical images",
        "2 identical images: a leak between test and train",
        "2 identical images: labelled as cat and dog",
    ]
    assert screening.rank[[2, 39, 4, 5]].max() < screening.rank[[0, 1]].min()


def test_embeddings_add_shots_of_one_scene(scenes):
    rng = np.random.default_rng(0)
    embeddings = rng.normal(size=(200, 64))
    embeddings[7] = embeddings[3] + rng.normal(0, 0.4, 64)
    screening = ow.screen_images(scenes(200), extractor=embeddings)
    assert groups(screening) == [[3, 7]]
    assert screening.reasons([7]) == ["Seems to show the same scene as row 3"]
    # Among points on a plane, close pairs are chance.
    assert len(ow.screen_images(scenes(200), extractor=embeddings[:, :2]).duplicates) <= 2


def test_a_box_drawn_twice_is_found_and_overlapping_objects_are_not(scenes):
    boxes = [[[2, 2, 20, 20], [8, 2, 26, 20]] for _ in range(3)]
    boxes[1] += [[2.5, 2, 20, 20], [2, 2, 20, 20]]
    screening = ow.screen_images(scenes(3), boxes=boxes)
    assert groups(screening) == [[5, 7, 8]]
    assert screening.patterns["description"].to_list() == ["3 boxes around one object"]


def test_overlapping_tiles_are_not_copies():
    tiles = planted_images.SETS["two-photographs"](np.random.default_rng(0), 1000)
    screening = ow.screen_images(
        [*tiles, tiles[5][:, ::-1]], extractor=ow.images.FlattenExtractor((3, 8, 8))
    )
    assert groups(screening) == [[5, 1000]]
    assert "overlap" in screening.notes[0]


def test_limits_find_the_copies_within_a_batch(scenes):
    ow.screen_images(scenes(40)).limits().save("limits.json")
    batch = scenes(4, seed=1)
    batch[3] = batch[1, :, ::-1]
    assert groups(ow.Limits.load("limits.json").apply(batch)) == [[1, 3]]


def test_a_table_has_no_duplicates():
    found = ow.screen(pl.DataFrame({"x": np.arange(50.0) % 7})).duplicates
    assert found.schema == {"row": pl.Int64, "group": pl.Int64, "keep": pl.Boolean}
    assert found.is_empty()


def test_the_search_by_leaves_finds_what_an_exact_one_does():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(8000, 32)).astype(np.float32)
    points[4000:] = points[:4000] + rng.normal(0, 0.2, (4000, 32))
    found = nearest_within(points, 3, 500)
    exact = nearest(points[:500], points, 1, np.arange(500))
    assert (found.positions[:, 0] == exact.positions[:, 0]).mean() > 0.99
    assert (np.diff(found.distances) >= 0).all()
    assert (np.diff(np.sort(found.positions)) > 0).all()


def test_the_known_copies_of_real_sets(reference_data):
    pictures, table = image_mistakes.from_parquet(reference_data / "pictures" / "raccoons.parquet")
    numbers = table["name"].str.extract(r"(\d+)").cast(int).to_numpy()
    found = {frozenset(numbers[rows]) for rows in groups(ow.screen_images(pictures))}
    identical = {frozenset(pair) for pair in [(65, 98), (83, 120), (11, 116), (52, 74)]}
    assert all(any(pair <= group for group in found) for pair in identical)
    assert set().union(*found) <= set().union(*identical, {21, 45, 51, 85, 50})
    assert image_mistakes.copies(pictures)[0] >= 0.97
    blood = ow.screen_images(reference_data / "pictures" / "blood")
    doubled = {blood.labels_of(rows)[0].split("_")[1] for rows in groups(blood)}
    assert doubled >= {"00013.jpg#6", "00020.jpg#13", "00100.jpg#1", "00251.jpg#6"}


def test_copies_of_another_size_take_one_decision_and_the_usual_size_is_kept(scenes):
    pictures = list(map(Image.fromarray, scenes(120)))
    screening = ow.screen_images([*pictures, *map(pictures[5].resize, [(64, 48), (28, 21)])])
    assert screening.duplicates.sort("row")["row", "keep"].rows() == [
        (5, True),
        (120, False),
        (121, False),
    ]
    assert screening.rows[[5, 120, 121]]["kind", "pattern"].unique().rows() == [("duplicate", 0)]
    assert screening.findings.filter(kind="unusual size")["row"].to_list() == [120, 121]


def test_a_doubled_box_is_a_pattern_of_its_own_on_each_of_two_identical_pictures(scenes):
    stack = scenes(3)[[0, 0, 1, 2]]
    doubled = [[2, 2, 20, 20], [2, 2, 20, 21]]
    found = ow.screen_images(stack, boxes=[doubled, doubled, [], []]).duplicates
    assert found.group_by("group").len()["len"].to_list() == [2, 2, 2]
