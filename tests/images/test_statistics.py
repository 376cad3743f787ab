"""The batched kernels against the definitions, written out plainly with numpy and SciPy."""

import numpy as np
import pytest
from scipy import ndimage, stats

from outlier_widget import InputError
from outlier_widget.images import ImageSet, ImageStats, calculate_stats


def by_definition(image, box, white):
    x0, y0, x1, y1 = *np.floor(box[:2]).astype(int), *np.ceil(box[2:]).astype(int)
    wide = np.pad(image.astype(float), [(0, 0), (50, 50), (50, 50)], constant_values=np.nan)
    region = wide[:, y0 + 50 : y1 + 50, x0 + 50 : x1 + 50]
    region[np.isinf(region)] = np.nan
    values = region[~np.isnan(region)] / white
    counts = np.histogram(values, 256, (0, 1))[0]
    percentiles = np.percentile(values, [0, 25, 50, 75, 100])
    kernel = np.full((3, 3), -1.0)
    kernel[1, 1] = 8
    edges = ndimage.convolve(region.mean(axis=0) * 255 / white, kernel, mode="nearest")
    return {
        "mean": values.mean(),
        "std": values.std(),
        "skew": stats.skew(values),
        "kurtosis": stats.kurtosis(values),
        "entropy": stats.entropy(counts),
        "histogram": counts,
        "percentiles": percentiles,
        "contrast": np.ptp(percentiles) / percentiles.mean(),
        "missing": np.isnan(region).mean(),
        "zeros": (region == 0).mean(),
        "sharpness": np.nanstd(np.clip(edges + 0.5, 0, 255)),
    }


@pytest.mark.parametrize(
    ("storage", "white"),
    [("uint8", 255), ("uint16", 65535), ("int32", 4095), ("float32", 1), ("float64", 255)],
)
def test_images_and_boxes_of_mixed_sizes_match_the_definitions(storage, white):
    rng = np.random.default_rng(0)
    shapes = [(rng.choice([1, 3, 9]), *rng.integers(12, 30, 2)) for _ in range(25)]
    images, boxes = [], []
    for shape in [*shapes, (3, 401, 503)]:
        image = (rng.random(shape) ** 2 * white * (rng.random(shape) > 0.05)).astype(storage)
        if storage == "float32":
            image[0, 2, 3], image[-1, 7, 7] = np.nan, np.inf
        images.append(image)
        boxes.append(np.hstack([rng.uniform(-6, 4, (2, 2)), rng.uniform(10, 34, (2, 2))]))
    result = calculate_stats(images, boxes, layout="chw")
    assert len(result["source_index"]) == 3 * len(images)
    for row, (item, target, _) in enumerate(result["source_index"]):
        image = images[item]
        box = np.array([0, 0, *image.shape[:0:-1]]) if target is None else boxes[item][target]
        for name, wanted in by_definition(image, box, white).items():
            found = result["stats"][name][row]
            np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-6, err_msg=name)


def test_a_region_has_the_same_look_alone_as_among_others(scenes):
    pictures = [picture[: 17 + at, : 30 - at] for at, picture in enumerate(scenes(6))]
    together = ImageSet(pictures).records
    for at, picture in enumerate(pictures):
        alone = ImageSet([picture / 255]).records
        for name in ("sketch", "colour", "slopes", "bends", "grain"):
            np.testing.assert_allclose(together[name][at], alone[name][0], atol=1e-5)


def test_storage_type_does_not_change_the_statistics(scenes):
    picture = scenes(1)[0]
    found = calculate_stats([picture, picture / 255, picture.astype(np.uint16) * 257])["stats"]
    assert found["depth"].tolist() == [8, 1, 16]
    for name in ("mean", "std", "sharpness", "brightness", "entropy"):
        np.testing.assert_allclose(found[name], found[name][0], rtol=1e-5)


def test_a_dark_image_is_dark_wherever_the_bright_one_comes():
    images = np.full((3000, 4, 5), 200, np.uint16)
    images[-1] = 60_000
    means = calculate_stats(images)["stats"]["mean"]
    np.testing.assert_allclose(
        means[[0, 1500, -1]], np.array([200, 200, 60_000]) / 65535, rtol=1e-6
    )


def test_negative_data_spans_the_range_and_a_wild_code_does_not_stretch_it():
    images = np.tile(np.linspace(-1, 1, 20).reshape(4, 5), (6, 1, 1))
    images[0] /= 2
    images[5, 0, 0] = -9999
    percentiles = calculate_stats(images)["stats"]["percentiles"]
    np.testing.assert_allclose(percentiles[:2, [0, 4]], [[0.25, 0.75], [0, 1]], atol=1e-6)


def test_value_range_overrides_the_choice():
    found = calculate_stats([np.full((4, 4), 8, np.uint8)], value_range=(0, 16))["stats"]
    assert found["mean"] == [0.5]


@pytest.mark.parametrize("value", [np.uint8(77), np.float32(0.98), np.float64(0.1), np.True_])
def test_a_constant_image_has_no_spread_and_no_shape(value):
    found = calculate_stats([np.full((3, 28, 28), value)])["stats"]
    assert found["std"] == found["entropy"] == found["sharpness"] == [0]
    assert np.isnan([found["skew"], found["kurtosis"]]).all()


def test_layout_is_detected_and_doubt_is_settled_by_the_other_images():
    found = calculate_stats([np.zeros((20, 30, 3)), np.zeros((3, 30, 3))])["stats"]
    assert found["width"].tolist() == [30, 30]
    assert calculate_stats([np.zeros((20, 30, 3))], layout="chw")["stats"]["channels"] == [20]
    assert calculate_stats([np.zeros((2, 3, 20, 30))])["stats"]["channels"] == [3]


def test_rows_per_channel_follow_the_pooled_row():
    image = np.array([0, 51, 255], np.uint8)[:, None, None] * np.ones((5, 6), np.uint8)
    result = calculate_stats([image], per_channel=True)
    assert [index.channel for index in result["source_index"]] == [None, 0, 1, 2]
    np.testing.assert_allclose(result["stats"]["mean"], [0.4, 0, 0.2, 1])


def test_flags_choose_the_statistics_and_progress_is_reported(scenes):
    calls = []
    flags = ImageStats.PIXEL_ENTROPY | ImageStats.VISUAL_CONTRAST | ImageStats.DIMENSION_OFFSET
    result = calculate_stats(scenes(3), stats=flags, progress_callback=lambda *at: calls.append(at))
    wanted = {"entropy", "histogram", "contrast", "percentiles", "offset_x", "offset_y"}
    assert set(result["stats"]) == wanted
    assert calls[-1] == (3, 3)


def test_a_box_far_larger_than_its_image_needs_no_memory():
    boxes = [[[0, 0, 1e9, 1e9], [0, 0, np.nan, 4]]]
    found = calculate_stats([np.full((5, 5), 255, np.uint8)], boxes)["stats"]
    assert found["mean"][1] == found["missing"][1] == 1
    assert found["invalid_box"].tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "no images"),
        (np.zeros((10, 64)), {}, "not a stack of images"),
        (np.zeros((20, 30, 3)), {}, "single image"),
        ("nowhere", {}, "not a folder"),
        (5, {}, "not a set of images"),
        ([np.zeros((5, 5))], {"layout": "rgb"}, "layout"),
        ([np.zeros((5, 5))], {"value_range": (1, 1)}, "value_range"),
        ([np.zeros((5, 5))], {"boxes": [[], []]}, "2 entries for 1"),
        ([np.zeros((5, 5))], {"boxes": [[[1, 2, 3]]]}, "boxes of image 0"),
        ([np.zeros((5, 5))], {"executor": 4}, "executor"),
    ],
)
def test_bad_input_is_refused_by_name(data, options, message):
    with pytest.raises(InputError, match=message):
        calculate_stats(data, **options)
