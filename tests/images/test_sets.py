"""Each kind of input, and the cleaned set that it gives back."""

import shutil
from collections import namedtuple
from dataclasses import make_dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget.dataset import NewCells
from outlier_widget.images import ImageSet


def put(pictures, *names):
    for name, picture in zip(names, pictures, strict=False):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(name)


def changes(images, drop, classes):
    cells = NewCells(np.array([*classes]), pl.Series([*classes.values()]))
    return ~np.isin(np.arange(len(images)), drop), {"class": cells}


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("folders", "splits", "classes"),
    [
        (["test/dog", "train/cat"], ["test", "train"], ["dog", "cat"]),
        (["cat/Train", "dog/valid"], ["Train", "valid"], ["cat", "dog"]),
        (["set/test", "set/train/cat/images"], ["test", "train"], [None, "cat"]),
        (["images/train2017", "images/val2017"], ["train2017", "val2017"], None),
        (["bus", "train"], None, ["bus", "train"]),
        (["test/bus", "train/train"], ["test", "train"], ["bus", "train"]),
    ],
)
@pytest.mark.parametrize("form", ["folder", "glob", "paths"])
def test_folders_give_splits_and_classes(scenes, folders, splits, classes, form):
    names = [f"photos/{folder}/1.png" for folder in folders]
    put(scenes(2), *names)
    rows = ow.screen_images({"folder": "photos", "glob": "photos/**/*.png"}.get(form, names)).rows
    told = rows.to_dict(as_series=False)
    assert (told.get("split"), told.get("class")) == (splits, classes)


def test_given_splits_replace_the_folders(scenes):
    put(scenes(2), "photos/test/a/1.png", "photos/train/b/1.png")
    screening = ow.screen_images("photos", splits=[1, 2], by=["split", "class"])
    assert screening.groups.labels == ("1 / a", "2 / b")


def test_a_glob_takes_only_what_it_matches(folder):
    screening = ow.screen_images("photos/*/?0.png")
    assert screening.ids.to_list() == ["cats/00.png", "cats/10.png", "dogs/20.png", "dogs/30.png"]
    assert screening.python_line() == "ow.explore_images('photos/*/?0.png')"
    with pytest.raises(ow.InputError, match="No image matches"):
        ow.screen_images("photos/*.gif")


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("a/{}.jpg", "a/{}.png"),
        ("a/{}.png", "a/{}_mask.png"),
        ("images/{}.jpg", "masks/{}.png"),
        ("test/a/{}.png", "ground_truth/a/{}_mask.png"),
        ("JPEGImages/{}.jpg", "SegmentationClass/{}.png"),
        ("x/{}.jpg", "y/{}.png"),
        ("{}.png", "{}_fire.png"),
        ("photo/im{}.png", "ann/mask{}.png"),
    ],
)
def test_masks_are_passed_over_and_follow_their_photographs(scenes, photo, mask):
    masks = np.zeros((6, 24, 32), np.uint8)
    masks[::2, 4:12, 6:20] = 255
    put(scenes(6), *(f"set/{photo.format(number)}" for number in range(6)))
    put(masks, *(f"set/{mask.format(number)}" for number in range(6)))
    images = ImageSet("set")
    assert images.ids.to_list() == [photo.format(number) for number in range(6)]
    assert "Masks were passed over: 6" in images.notes[0]
    out = images.save("out", np.arange(6) > 0, {})
    assert contents("set").keys() - contents(out).keys() == {photo.format(0), mask.format(0)}


@pytest.mark.parametrize("names", [("mask/{}.png", "no_mask/{}.png"), ("{}.jpg", "{}.png")])
def test_photographs_named_like_masks_stay(scenes, names):
    for name in names:
        put(scenes(4), *(f"set/{name.format(number)}" for number in range(4)))
    assert len(ImageSet("set")) == 8


def test_a_saved_folder_has_its_corrections_and_its_other_files(scenes):
    put(
        scenes(4),
        *(
            f"set/{name}.png"
            for name in ("test/cat/1", "train/cat/1", "train/cat/2", "train/dog/1")
        ),
    )
    Path("set/README").write_text("mine")
    for name in ("1", "2"):
        Path(f"set/train/cat/{name}.json").write_text(name)
    Path("set/metadata.csv").write_text(
        'file_name,note\ntrain/cat/1.png,a\ntrain/cat/2.png,"b\nc"\n'
    )
    before, images = contents("set"), ImageSet("set")
    keep, edits = changes(images, [2], {0: "cow", 1: "dog"})
    assert contents(images.save("out", keep, edits)) == {
        "README": b"mine",
        "metadata.csv": b"file_name,note\ntrain/dog/1-2.png,a\n",
        "test/cow/1.png": before["test/cat/1.png"],
        "train/dog/1.png": before["train/dog/1.png"],
        "train/dog/1-2.png": before["train/cat/1.png"],
        "train/dog/1-2.json": b"1",
    }
    kept = images.cleaned(keep, edits)
    assert kept.classes == ImageSet(kept).classes.to_list() == ["cow", "dog", "dog"]
    for target in ("set", "set/train/new", ".", "out"):
        with pytest.raises(ow.InputError, match=r"overwrite the input|exists already"):
            images.save(target, keep, edits)
    assert contents("set") == before


@pytest.mark.parametrize("name", ["../up", "/root", "", None, "a\nb", ".hidden"])
def test_a_class_must_be_able_to_name_a_folder(folder, name):
    with pytest.raises(ow.InputError, match="class"):
        ImageSet(folder).checked_value("class", name)


@pytest.mark.parametrize("form", ["polars", "pandas", "file"])
def test_a_table_of_paths(folder, form):
    base = folder if form == "file" else Path.cwd()
    paths = [path.relative_to(base).as_posix() for path in sorted(folder.rglob("*.png"))]
    paths[1] = str(base / paths[1])
    frame = pl.DataFrame({"camera": [1, 2] * 20, "file": paths, "label": ["a", "b"] * 20})
    frame.write_csv(folder / "list.csv")
    given = {"polars": frame, "pandas": frame.to_pandas(), "file": folder / "list.csv"}[form]
    screening = ow.screen_images(given, by="camera")
    assert screening.groups.labels == ("1", "2")
    assert screening.rows["id", "class"].rows() == frame["file", "label"].rows()
    keep, edits = changes(screening.dataset, [0], {2: "b"})
    kept = screening.dataset.cleaned(keep, edits)
    assert isinstance(kept, pd.DataFrame if form == "pandas" else pl.DataFrame)
    assert list(kept["label"][:2]) == ["b", "b"]
    out = screening.dataset.save("out", keep, edits)
    shutil.rmtree(folder)
    again = ow.screen_images(next(out.glob("*.*")), by="camera").dataset
    assert again.classes.to_list() == list(kept["label"])
    assert again.digests.equals(screening.dataset.digests[1:])


def test_a_tables_columns_can_be_named(folder):
    frame = pl.DataFrame({"a": ["photos/cats/00.png", None], "b": ["x", "y"], "c": ["p", "q"]})
    rows = ow.screen_images(frame, image="a", classes="b", splits="c").rows
    assert rows["class", "split"].rows() == [("x", "p"), ("y", "q")]
    assert rows["reason"][1] == "Unreadable: no path is given"
    with pytest.raises(ow.InputError, match="no column 'd' for classes="):
        ow.screen_images(frame, classes="d")


class ImageFolder:
    """What torchvision's has."""

    def __init__(self, root):
        self.root, self.classes = str(root), ["cats", "dogs"]
        paths = sorted(root.rglob("*.png"))
        self.samples = [(str(path), self.classes.index(path.parent.name)) for path in paths]

    def __len__(self):
        return len(self.samples)

    def __getitem__(self, index):
        return Image.open(self.samples[index][0]).convert("RGB"), self.samples[index][1]


def test_an_image_folder_is_known_by_its_paths_and_still_by_its_pixels(folder, scenes):
    data = ImageFolder(folder)
    images = ImageSet(data)
    assert images.ids.to_list() == [path for path, _ in data.samples]
    assert images.digests.equals(ImageSet(scenes(40)).digests)
    keep, edits = changes(images, [0], {1: "dogs"})
    assert [label for _, label in images.cleaned(keep, edits)][:2] == [1, 0]
    assert ImageSet(images.cleaned(keep, {})).ids.equals(images.ids[1:])
    assert sorted(contents(images.save("out", keep, edits)))[17:19] == [
        "cats/19.png",
        "dogs/01.png",
    ]


def test_arrays_are_saved_as_files_with_their_classes_and_boxes(scenes):
    target = {"boxes": np.array([[1, 2, 9, 8], [3, 3, 20, 20]]), "labels": np.array([0, 1])}
    images = ImageSet([(picture, target) for picture in scenes(3)], classes=["a", "a", "b"])
    keep, edits = changes(images, [0, 5], {1: "b", 6: "0"})
    assert images.cleaned(keep, edits)[0][1]["labels"].tolist() == [0]
    assert target["labels"].tolist() == [0, 1]
    out = images.save("out", keep, edits)
    again = ImageSet(out, boxes=out / "annotations.json")
    assert again.classes.to_list() == ["b", "b", "0", "0", "1"]
    np.testing.assert_array_equal(Image.open(out / "b/1.png"), scenes(3)[1])


FIELDS = ["boxes", "labels"]


@pytest.mark.parametrize(
    "kind",
    [SimpleNamespace, namedtuple("Target", FIELDS), make_dataclass("Target", FIELDS, frozen=True)],
)
def test_a_changed_target_keeps_its_type(scenes, kind):
    target = kind(boxes=np.array([[1, 2, 9, 8], [3, 3, 20, 20]]), labels=np.array([0, 1]))
    images = ImageSet([(picture, target) for picture in scenes(2)])
    changed = images.cleaned(*changes(images, [2], {3: "0"}))[0][1]
    assert (type(changed), changed.boxes.tolist()) == (kind, [[3, 3, 20, 20]])
    assert (changed.labels.tolist(), target.labels.tolist()) == ([0], [0, 1])


def test_statistics_take_a_table_of_paths(folder):
    frame = pl.DataFrame({"file": sorted(map(str, folder.rglob("*.png")))})
    means = [ow.images.calculate_stats(data)["stats"]["mean"] for data in (frame, folder)]
    np.testing.assert_array_equal(*means)


def test_classes_given_apart_come_back_corrected(scenes, folder):
    images = ImageSet(scenes(3), classes=[4, 4, 5])
    kept = images.cleaned(*changes(images, [0], {1: "5"}))
    np.testing.assert_array_equal(kept, scenes(3)[1:])
    assert kept.classes == [5, 5]
    images = ImageSet(folder, classes=["x"] * 40)
    out = images.save("out", *changes(images, [0], {1: "y"}))
    assert pl.read_csv(out / "classes.csv").rows()[:2] == [
        ("cats/01.png", "y"),
        ("cats/02.png", "x"),
    ]


@pytest.fixture
def hub(scenes):
    datasets = pytest.importorskip("datasets")
    names = datasets.ClassLabel(names=["cat", "dog"])
    features = {"img": datasets.Image(), "label": names, "camera": datasets.Value("string")}
    parts = {
        split: datasets.Dataset.from_dict(
            {
                "img": [*map(Image.fromarray, scenes(3, seed=seed))],
                "label": labels,
                "camera": [*"aab"],
            },
            datasets.Features(features),
        )
        for seed, (split, labels) in enumerate({"train": [0, 0, 1], "test": [-1, 1, 1]}.items())
    }
    datasets.DatasetDict(parts).save_to_disk("hub")
    return datasets


def test_a_hugging_face_dataset_dict_comes_back_as_one(hub):
    data, before = hub.load_from_disk("hub"), contents("hub")
    screening = ow.screen_images(data, by="camera")
    assert screening.rows["class"].to_list() == ["cat", "cat", "dog", None, "dog", "dog"]
    assert screening.rows["split"].to_list() == ["train"] * 3 + ["test"] * 3
    keep, edits = changes(screening.dataset, [0, 4], {1: "dog"})
    out = screening.dataset.save("out", keep, edits)
    for kept in (screening.dataset.cleaned(keep, edits), hub.load_from_disk(str(out))):
        assert isinstance(kept, hub.DatasetDict)
        assert kept["train"].features == data["train"].features
        assert [list(part["label"]) for part in kept.values()] == [[1, 1], [-1, 1]]
        np.testing.assert_array_equal(kept["train"][0]["img"], data["train"][1]["img"])
    assert contents("hub") == before
    with pytest.raises(ow.InputError, match="no class 'cow'"):
        screening.dataset.checked_value("class", "cow")


def test_a_hugging_face_dataset_keeps_its_order_and_format(hub):
    data = hub.load_from_disk("hub")["train"].select([2, 0, 1]).with_format("numpy")
    images = ow.screen_images(data).dataset
    kept = images.cleaned(*changes(images, [2], {0: "cat"}))
    assert isinstance(kept, hub.Dataset)
    assert (list(kept["label"]), list(kept["camera"])) == ([0, 0], ["b", "a"])
    assert isinstance(kept[0]["img"], np.ndarray)


@pytest.mark.parametrize("boxes", [[[10, 2, 4, 6], [1, 1, 5, 5]], [[10, 2, 14, 8], [1, 1, 6, 6]]])
@pytest.mark.parametrize("listed", [False, True])
def test_a_hugging_face_dataset_with_objects(hub, scenes, boxes, listed):
    objects = {"bbox": boxes, "category": ["a", "a"], "area": [24, 25]}
    as_list = [
        dict(zip(objects, line, strict=True)) for line in zip(*objects.values(), strict=True)
    ]
    pictures = [*map(Image.fromarray, scenes(2))]
    data = hub.Dataset.from_dict(
        {"image": pictures, "objects": [as_list if listed else objects] * 2}
    )
    images = ImageSet(data)
    assert images.box_corners[2].tolist() == [10, 2, 14, 8]
    kept = images.cleaned(*changes(images, [2], {3: "b"}))
    wanted = {"bbox": boxes[1], "category": "b", "area": 25}
    assert kept[0]["objects"] == ([wanted] if listed else {key: [wanted[key]] for key in wanted})
    assert kept[1]["objects"] == data[1]["objects"]
