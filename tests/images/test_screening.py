from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import outlier_widget as ow
from benchmarks import planted_images
from outlier_widget.images import FlattenExtractor, Outliers


@dataclass
class Target:
    boxes: np.ndarray
    labels: np.ndarray
    scores: np.ndarray


class Detections:
    """A data set with two boxes an image, of which one lies off its image."""

    def __init__(self, pictures):
        self.pictures = pictures
        self.metadata = {"index2label": {0: "left", 1: "right"}}

    def __len__(self):
        return len(self.pictures)

    def __getitem__(self, index):
        boxes = np.array([[1, 2, 15, 20], [16, 2, 30, 20]])
        boxes[1] += 100 * (index == 3)
        return self.pictures[index], Target(boxes, np.arange(2), np.ones(2)), {"id": f"p{index}"}


@pytest.mark.parametrize(
    ("name", "extractor"),
    [("fashion", None), ("fashion", FlattenExtractor()), ("two-photographs", None)],
)
def test_planted_faults_are_found(name, extractor):
    if name == "fashion" and not planted_images.FASHION.exists():
        pytest.skip("install Debian's dataset-fashion-mnist")
    images, faults = planted_images.planted(name, 2400, seed=7)
    screening = ow.screen_images(images, extractor=extractor)
    flagged = screening.flagged
    assert flagged[faults != ""].mean() >= 0.9
    assert flagged[faults == ""].mean() <= 0.01
    assert 0 < screening.strong.sum() < flagged.sum()
    assert screening.strong[screening.order[: screening.strong.sum()]].all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda a: a // 10, "Much darker than the rest: the brightest tone is 0.0"),
        (lambda a: 255 - (255 - a) // 10, "Blown out"),
        (lambda a: ndimage.gaussian_filter(a, (4, 4, 0)), "Blurred"),
        (lambda a: a * 0, "Blank, all black"),
        (lambda a: a * 0 + np.uint8([200, 0, 0]), "Blank"),
        (lambda a: np.random.default_rng(0).normal(a, 40).clip(0, 255).astype("u1"), "Noisy"),
        (lambda a: 255 - a, "Looks inverted"),
        (lambda a: a[:20], "Unusual size: 32 × 20, where nearly all are 32 × 24"),
        (lambda a: a[..., [1, 0, 2]], "Unlike the rest: it"),
        (lambda a: a * np.nan, "No data"),
        (lambda a: np.where(np.arange(32)[:, None] < 16, np.nan, a), "Partly missing"),
        (lambda a: None, "Unreadable: not an image"),
    ],
)
@pytest.mark.parametrize("count", [25, 200])
def test_a_fault_ranks_first_with_its_reason(scenes, spoil, words, count):
    pictures = list(scenes(count))
    pictures[5] = spoil(pictures[5])
    screening = ow.screen_images(pictures)
    rows = screening.rows
    assert rows.row(5, named=True)["rank"] == 1
    assert rows["reason"][5].startswith(words)
    blamed = screening.explain(5).row(0, named=True)
    if words.startswith(("No data", "Unreadable")):
        assert blamed["share"] == 0
    elif words.startswith("Unusual size"):
        assert (blamed["column"], blamed["value"], blamed["expected"]) == ("height", 20, 24)
    else:
        assert blamed["column"] in rows["reason"][5]
        assert f"{round(blamed['value'], 4):.3g}" in rows["reason"][5]
    assert rows["flagged"].sum() <= 3


def test_a_thumbnail_among_photographs_of_any_size_is_flagged(scenes):
    pictures = [one[: 40 + at % 20, : 41 + at % 17] for at, one in enumerate(scenes(60, (60, 60)))]
    pictures[9] = pictures[9][::5, ::5]
    screening = ow.screen_images(pictures)
    assert screening.order[0] == 9
    assert screening.flagged.sum() <= 2


def test_pure_black_is_black_in_every_channel(scenes):
    stack = scenes(30)
    stack[0, :6], stack[1, :6] = (0, 200, 255), 0
    screening = ow.screen_images(stack)
    black = [screening.explain(row).filter(column="share of pure black") for row in (0, 1)]
    assert [one["value"].item() for one in black] == pytest.approx([0, 0.25])


@pytest.mark.parametrize("tone", [0, 255])
def test_letterboxed_pictures_are_one_weak_pattern(scenes, tone):
    stack = scenes(100, (48, 48))
    stack[0, :8] = stack[0, -8:] = stack[1, :, :6] = stack[1, :, -6:] = tone
    rows = ow.screen_images(stack).rows
    assert rows["kind", "strong", "pattern"][:2].rows() == [("letterboxed", False, 0)] * 2
    stack[:, :8] = stack[:, -8:] = tone
    assert ow.screen_images(stack).findings.filter(kind="letterboxed").is_empty()


def test_gray_pictures_are_found_only_among_colour_ones(scenes):
    pictures = list(scenes(50))
    gray = [one[..., 1] for one in pictures]
    pictures[3], pictures[4] = gray[3], np.dstack([gray[4]] * 3)
    screening = ow.screen_images(pictures)
    assert screening.findings.filter(kind="gray")["row"].to_list() == [3, 4]
    assert len(screening.limits().apply(gray[:5]).findings.filter(kind="gray")) == 5
    assert ow.screen_images(gray).findings.filter(kind="gray").is_empty()


def test_a_box_is_compared_with_its_class(scenes):
    boxes = [
        {"boxes": [[0, 0, 30, 22], [2, 2, 8, 8]], "labels": ["car", "sign"]} for _ in range(40)
    ]
    boxes[7]["boxes"][0] = [12, 12, 18, 18]
    found = ow.screen_images(scenes(40), boxes=boxes).findings
    assert found.filter(kind="small")["row"].to_list() == [54]


def test_dim_data_is_not_taken_for_blank(scenes):
    stack = scenes(100).astype(np.uint16)
    stack[0, 0, 0] = 65535
    stack[1] = 90
    assert set(ow.screen_images(stack).rows.filter("flagged")["row"]) - {0} == {1}


def test_faint_data_on_a_high_level_is_not_taken_for_blank(scenes):
    kelvin = 290 + scenes(100)[..., 0] / 100
    kelvin[3] = 291
    assert ow.screen_images(kelvin).rows.filter("strong")["row"].to_list() == [3]


def test_nothing_is_called_inverted_where_negatives_are_ordinary():
    noise = np.random.default_rng(0).integers(256, size=(400, 20, 24, 3), dtype=np.uint8)
    assert not ow.screen_images(noise).rows["reason"].str.contains("inverted").any()


@pytest.mark.parametrize("count", [1, 2, 7, 9, 60])
def test_copies_of_one_image_are_one_pattern_and_nothing_else(scenes, count):
    screening = ow.screen_images([scenes(1)[0]] * count, extractor=FlattenExtractor())
    assert screening.patterns["count"].to_list() == [count] * (count > 1)
    assert not screening.rows["review_score"].any()
    assert np.isfinite(screening.features(np.arange(count))).all()
    assert np.isfinite(screening.biplot().x).all()
    assert screening.reasons([0])[0].startswith("The one to" if count > 1 else "Nothing stands out")


def test_a_folder_of_nothing_but_broken_files_is_all_flagged(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.jpg").touch()
    screening = ow.screen_images(tmp_path, extractor=FlattenExtractor(), threshold="iqr")
    assert screening.rows["flagged"].all()
    assert np.isfinite(screening.biplot().x).all()
    assert len(screening.typical(0)) == 0


def test_a_threshold_adds_fences_and_rereads_nothing(folder, decoded):
    plain = ow.screen_images(folder, cache=False)
    assert plain.cells.is_empty()
    decoded.clear()
    fenced = plain.with_settings(threshold=("zscore", 1.5))
    assert decoded == []
    assert fenced.shares_fit(plain)
    issues = Outliers(outlier_threshold=("zscore", 1.5)).evaluate(folder).issues
    assert sorted(fenced.cells["row", "column"].rows()) == issues["item_id", "metric_name"].rows()
    assert (
        fenced.flagged == plain.flagged | np.isin(np.arange(fenced.size), fenced.cells["row"])
    ).all()
    outside = fenced.rows.filter("flagged", review_score=False).row(0, named=True)
    assert "fence is" in outside["reason"]
    assert outside["reason"].startswith(fenced.explain(outside["row"])["column"][0])
    assert fenced.with_settings(threshold=None).rows.equals(plain.rows)


def test_a_dict_fences_only_the_statistics_it_names(folder):
    screening = ow.screen_images(folder, threshold={"width": ("constant", 100)})
    assert screening.cells["column"].to_list() == ["width"] * 40


def test_a_misfiled_images_look_is_odd_only_within_its_class(scenes):
    stack = scenes(120)
    stack[59:] = stack[59:, :, :, ::-1]
    classes = ["warm"] * 60 + ["cold"] * 59 + ["rare"]
    pooled = ow.screen_images(stack, classes=classes).findings
    assert pooled.filter(row=59)["kind"].to_list() == ["wrong class"]
    within = ow.screen_images(stack, classes=classes, by="class")
    assert within.order[0] == 59
    assert within.flagged[[59, 119]].tolist() == [True, False]
    assert "1 of 3" in within.notes[0]
    typical = within.typical(59, 4)
    assert len(typical) == 4
    assert typical.max() < 59


def test_boxes_are_items_after_the_images_and_are_fitted_apart(scenes):
    screening = ow.screen_images(Detections(scenes(40)), threshold="zscore")
    worst = screening.rows.sort("rank").row(0, named=True)
    assert (worst["row"], worst["id"], worst["item_id"], worst["target_id"]) == (47, "p3#1", 3, 1)
    assert worst["class"] == "right"
    assert worst["reason"].endswith("(116, 102) to (130, 120) lies outside the 32 × 24 image")
    assert screening.groups.labels == ("images", "boxes")
    assert screening.cells.filter(column="width").is_empty()
    assert screening.typical(47, 3).min() >= 40
    assert len(screening.with_settings(by="class").groups) == 3


def test_what_is_kept_is_of_the_kind_that_came_in(scenes):
    stack = scenes(10)
    odd = np.arange(10) % 2 == 1
    np.testing.assert_array_equal(ow.images.ImageSet(stack).cleaned(odd, {}), stack[odd])
    pictures = [Image.fromarray(one) for one in stack]
    assert ow.images.ImageSet(pictures).cleaned(odd, {}) == pictures[1::2]
    images = ow.images.ImageSet(Detections(stack))
    kept = images.cleaned(~np.isin(np.arange(30), [0, 17]), {})
    assert [len(target.boxes) for _, target, _ in kept] == [2, 2, 1, 2, 2, 2, 2, 2, 2]
    assert isinstance(kept[2][1], Target)
    assert [target.labels.tolist() for _, target, _ in images.take([17, 5])] == [[1], [0, 1]]


def test_a_data_set_that_fails_on_one_item_is_screened_to_the_end(scenes):
    class Failing(Detections):
        def __getitem__(self, index):
            if index == 2:
                raise OSError("cannot decode")
            return self.pictures[index], index % 2

    rows = ow.screen_images(Failing(scenes(12))).rows
    assert "OSError: cannot decode" in rows["reason"][2]
    assert rows["class"].to_list()[:3] == ["left", "right", None]


def test_a_crowd_of_foreign_embeddings_is_found(scenes):
    rng = np.random.default_rng(0)
    embeddings = rng.normal(size=(600, 32)) + 6 * rng.normal(size=(3, 32))[np.arange(600) % 3]
    embeddings[:9] = rng.normal(size=(9, 32)) / 5
    embeddings[9] = np.nan
    screening = ow.screen_images(scenes(600), extractor=embeddings)
    assert set(screening.order[:10]) == set(range(10))
    assert screening.reasons([0])[0].startswith("Shows something unlike the rest")
    assert screening.reasons([9])[0].startswith("No embedding")
    assert len(np.unique(np.sign(screening.axis("embedding 1")[10::3]))) == 1


def test_an_extractor_cannot_change_the_users_images(scenes):
    stack = scenes(10)

    def careless(images):
        for image in images:
            image //= 2
        return [image.mean(axis=(1, 2)) for image in images]

    assert ow.screen_images(stack, extractor=careless).axis("embedding 1").std() > 0
    np.testing.assert_array_equal(stack, scenes(10))


def test_explanations_and_excluded_rows(scenes):
    stack = scenes(100)
    stack[:20] //= 10
    screening = ow.screen_images(stack)
    explanation = screening.explain(0)
    assert explanation["share"].sum() == pytest.approx(1)
    assert explanation["value"][0] < explanation["expected"][0]
    assert not screening.flagged[:20].all()
    assert screening.with_settings(exclude=range(20)).flagged[:20].all()


def test_the_python_line_reproduces_the_screening(folder):
    screening = ow.screen_images(folder, by="class", extractor=FlattenExtractor(), threshold=2)
    line = screening.python_line().replace("explore_images", "screen_images")
    assert eval(line).rows.equals(screening.rows)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "colour"}, "class"),
        ({"by": "class"}, "needs classes"),
        ({"threshold": {"sharpnes": 2}}, "sharpness"),
        ({"threshold": "median"}, "median"),
        ({"classes": [1]}, "1 entries for 3"),
        ({"orientation": "up"}, "orientation"),
    ],
)
def test_bad_options_are_refused_by_name(scenes, options, message):
    with pytest.raises(ow.InputError, match=message):
        ow.screen_images(scenes(3), **options)


def test_limits_judge_each_new_image_alone(scenes):
    old = ow.screen_images(scenes(200) / 255, threshold={"mean": 5}, extractor=FlattenExtractor())
    old.limits().save("limits.json")
    batch = scenes(30, seed=1) / 255
    batch[:20] /= 10
    for limits in (old.limits(), ow.Limits.load("limits.json")):
        whole = limits.apply(batch)
        assert whole.flagged[:20].all()
        assert whole.flagged[20:].sum() <= 1
        assert whole.cells["row"].to_list() == list(range(20))
        assert limits.apply(batch[:1]).reasons([0]) == whole.reasons([0])
    with pytest.raises(ow.InputError, match="frozen"):
        whole.with_settings(threshold=2)


def test_limits_say_what_they_lack(scenes):
    ow.screen_images(scenes(20), extractor=lambda x: np.reshape(x, (len(x), -1))).limits().save("l")
    with pytest.raises(ow.InputError, match="same extractor"):
        ow.Limits.load("l").apply(scenes(2))
    with pytest.raises(ow.InputError, match="without boxes"):
        ow.screen_images(scenes(20)).limits().apply(Detections(scenes(2)))


def test_a_stored_limits_file_still_judges_alike(scenes):
    batch = scenes(6, seed=1)
    batch[4] = 255 - batch[4]
    limits = ow.Limits.load(Path(__file__).parent / "fixtures" / "limits-v1.json")
    assert np.flatnonzero(limits.apply(batch).flagged).tolist() == [4]


def test_a_stored_limits_file_of_version_2_still_judges_alike(scenes):
    """Fitted on `scenes(60)`, of which the last 30 are `tinted`, with `coarse` embeddings."""
    batch = scenes(8, seed=1)
    batch[4:] = tinted(batch[4:])
    batch[1] //= 8
    classes = [*"aaabbbbb"]
    limits = ow.Limits.load(Path(__file__).parent / "fixtures" / "limits-v2.json")
    found = limits.apply(batch, classes=classes, extractor=coarse).findings
    assert {(1, "dark"), (3, "wrong class")} <= set(found.select("row", "kind").rows())
    assert set(found["row"]) == {1, 3}


def tinted(pictures):
    return pictures[..., ::-1].copy()


def coarse(images):
    return np.array([(image.mean(axis=(1, 2)) - image.mean()).round() for image in images])


@pytest.mark.parametrize("seed", range(2))
def test_limits_judge_their_own_images_as_the_fit_did(scenes, seed):
    rng = np.random.default_rng(seed)
    pictures = scenes(400, seed=seed)
    embeddings = rng.normal(size=(400, 40)) * rng.lognormal(0, 0.1, (400, 1))
    fit = ow.screen_images(pictures, extractor=embeddings)
    fit.limits().save("limits.json")
    rounded = embeddings.astype(np.float16)
    again = ow.Limits.load("limits.json").apply(pictures, extractor=rounded)
    assert (again.flagged != fit.flagged).sum() <= 1  # the cut-off is one image's own value
    assert again.rows["score"].to_numpy() == pytest.approx(fit.rows["score"].to_numpy(), abs=0.01)
