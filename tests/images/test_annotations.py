"""Each format of annotations, in and out."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
import yaml
from PIL import Image

import outlier_widget as ow
from outlier_widget.dataset import NewCells
from outlier_widget.images import ImageSet
from outlier_widget.images.inputs.annotations.yolo_lines import corners_of


def put(**files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (40, 20), "gray").save(name)
        else:
            Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def boxes_of(images):
    first = images.image_count
    corners = images.records["corners"][first:].round(1).tolist()
    return list(zip(images.ids[first:], images.classes[first:], corners, strict=True))


def save(images, drop=(), **classes):
    place = images.ids.to_list().index
    cells = NewCells(
        np.array([*map(place, classes)], int), pl.Series([*classes.values()], dtype=str)
    )
    return images.save("out", ~images.ids.is_in(drop).to_numpy(), {"class": cells})


def voc(*objects, size=(40, 20)):
    box = "<bndbox><xmin>{}</xmin><ymin>2</ymin><xmax>30</xmax><ymax>12.5</ymax></bndbox>"
    listed = "".join(
        f"<object><name>{name}</name><difficult>1</difficult>"
        f"<part><name>head</name>{box.format(0)}</part>{box.format(left)}</object>"
        for name, left in objects
    )
    size = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f'<annotation verified="yes"><!-- mine -->{size}{listed}</annotation>'


@pytest.mark.parametrize("given", [("set", None), ("set/JPEGImages", "set/Annotations")])
def test_pascal_voc_is_read_and_written_with_all_its_fields(given):
    put(
        **dict.fromkeys(["set/JPEGImages/a.jpg", "set/JPEGImages/b.jpg"]),
        **{"set/Annotations/a.xml": voc(("cat", 1), ("cat", 5)), "set/Annotations/b.xml": voc()},
        **{"set/ImageSets/Main/train.txt": "a\n", "set/ImageSets/Main/val.txt": "b\n"},
    )
    images = ImageSet(given[0], boxes=given[1])
    _, b, first, second = images.ids
    assert boxes_of(images) == [(first, "cat", [1, 2, 30, 12.5]), (second, "cat", [5, 2, 30, 12.5])]
    assert images.classes[:2].null_count() == 2
    assert given[1] or images.splits.to_list() == ["train", "val"]
    out = save(images, [b, first], **{second: "dog & co"})
    assert files_in(out) == {
        "JPEGImages/a.jpg",
        "Annotations/a.xml",
        *(f"ImageSets/Main/{split}.txt" for split in ("train", "val")),
    }
    assert (out / "ImageSets/Main/val.txt").read_text() == ""
    written = (out / "Annotations/a.xml").read_text()
    wanted = voc(("dog &amp; co", 5))
    assert ElementTree.canonicalize(written, with_comments=True) == wanted
    assert len(ImageSet("set", boxes=False)) == 2


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_real_voc_set(reference_data):
    images = ImageSet(reference_data / "pictures" / "blood")
    files = (reference_data / "pictures" / "blood" / "Annotations").iterdir()
    assert len(images) - 68 == sum(file.read_text().count("<object>") for file in files)
    invalid = images.ids.filter(images.frame["invalid_box"]).str.slice(-12)
    assert invalid.to_list() == ["00338.jpg#12", "_00343.jpg#3"]


LINE = "0 0.5 0.5 0.5 0.5\n"


@pytest.mark.parametrize("others", [{"labels/train/1.txt": LINE}, {}])
@pytest.mark.parametrize("place", ["labels", "."])
def test_a_background_picture_takes_no_labels_of_another_split(others, place):
    put(**dict.fromkeys(["images/train/1.jpg", "images/train/2.jpg"]), **others)
    put(**{"labels/val/2.txt": LINE})
    if others:
        assert ImageSet("images/train", boxes=place).ids[2:].to_list() == ["1.jpg#0"]
    else:
        with pytest.raises(ow.InputError, match="none of these images"):
            ImageSet("images/train", boxes=place)


@pytest.mark.parametrize(
    ("pictures", "labels", "given", "owner"),
    [
        (["images/train/1", "images/val/1"], ["labels/val/1"], ("images", "labels/val"), 1),
        (["images/a/1", "images/b/1"], ["labels/b/1"], ("images", "labels"), 1),
        (["train/images/1", "valid/images/1"], ["valid/labels/1"], (".", "."), 1),
        (["images/a/1", "images/a/2"], ["labels/a/1", "labels/b/2"], ("images/a", "labels"), 0),
        (["photos/1", "photos/2"], ["labels/train/2"], ("photos", "labels"), 1),
    ],
)
def test_labels_go_to_the_picture_in_the_mirrored_folder(pictures, labels, given, owner):
    put(**{f"{name}.jpg": None for name in pictures}, **{f"{name}.txt": LINE for name in labels})
    assert ImageSet(given[0], boxes=given[1]).item_id[2:].tolist() == [owner]


@pytest.mark.parametrize("trailing", [[], [0.87], [0.87, 12]])
@pytest.mark.parametrize("kind", ["box", "pairs", "triples", "scored triples", "outline", "turned"])
@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_yolo_line_gives_its_box(kind, trailing, seed):
    rng = np.random.default_rng(seed)
    lines, wanted = [], []
    for _ in range(30):
        middle, size = rng.uniform(0.3, 0.7, 2), rng.uniform(0.05, 0.5, 2)
        points = middle + size * rng.uniform(-0.5, 0.5, (17, 2))
        corners = [*(middle - size / 2), *(middle + size / 2)]
        if kind in ("outline", "turned"):
            count = 4 if kind == "turned" else rng.integers(4, 30)
            angles = rng.uniform(0, 6) + np.arange(count) * 2 * np.pi / count
            points = middle + size / 2 * np.column_stack([np.cos(angles), np.sin(angles)])
            values, corners = points.ravel(), [*points.min(axis=0), *points.max(axis=0)]
        else:
            third = rng.integers(3, size=17) if kind == "triples" else rng.random(17)
            extra = {"box": [], "pairs": points}.get(kind, np.column_stack([points, third]))
            values = [*middle, *size, *np.ravel(extra)]
        lines.append([*values, *trailing])
        wanted.append(corners)
    np.testing.assert_allclose(corners_of(lines, poses=False), wanted)


@pytest.mark.parametrize(
    "entries",
    [
        {"path": "/where/it/was/made", "train": "images/train", "val": "images/val"},
        {"train": "../images/train", "val": ["val.txt"]},
    ],
)
@pytest.mark.parametrize("given", ["set/data.yaml", "set"])
def test_data_yaml_is_read_and_written(entries, given):
    config = {**entries, "names": {0: "cat", 1: "dog"}, "kpt_shape": [1, 2], "mine": "kept"}
    put(
        **dict.fromkeys(f"set/images/{name}.jpg" for name in ("train/1", "val/1", "val/2")),
        **{"set/labels/val/1.txt": "0 .5 .5 .5 .5 .4 .4\n\n0  .25 .25 .1 .1 .2 .2\r\n"},
        **{"set/labels/val/2.txt": "", "set/data.yaml": yaml.dump(config)},
        **{"set/val.txt": f"{Path('set').absolute()}/images/val/1.jpg\n./images/val/2.jpg\n"},
    )
    images = ImageSet(given)
    assert images.splits.to_list() == ["train", "val", "val"]
    assert boxes_of(images)[0] == ("images/val/1.jpg#0", "cat", [10, 5, 30, 15])
    with pytest.raises(ow.InputError, match=r"no class 'cow'.*cat, dog"):
        images.checked_value("class", "cow")
    out = save(images, ["images/val/2.jpg", "images/val/1.jpg#0"], **{"images/val/1.jpg#1": "dog"})
    assert (out / "labels/val/1.txt").read_bytes() == b"\n1  .25 .25 .1 .1 .2 .2\r\n"
    assert not (out / "labels/val/2.txt").exists()
    written = yaml.safe_load((out / "data.yaml").read_text())
    assert (written["train"], written["mine"], "path" in written) == ("images/train", "kept", False)
    Path("set").rename("gone")
    again = ImageSet(out / "data.yaml")
    assert again.ids.to_list() == ["images/train/1.jpg", "images/val/1.jpg", "images/val/1.jpg#0"]
    assert not again.problems


def coco(*annotations, **image):
    return {
        "info": {"year": 2020},
        "images": [
            {"id": 1, "file_name": "a.jpg", "width": 40, "height": 20, "license": 3, **image},
            {"id": 2, "file_name": "b.jpg"},
        ],
        "categories": [{"id": 7, "name": "cat", "supercategory": "pet"}],
        "annotations": [{"image_id": 1, "category_id": 7, **one} for one in annotations],
    }


BOX = {"bbox": [4, 2, 6, 3]}


@pytest.mark.parametrize(
    "content",
    [
        coco({**BOX, "image_id": "1", "category_id": "7"}),
        coco({"segmentation": [[4, 2, 10, 2, 7, 4], [5, 5, 6, 5, 6, 4]]}),
        coco({"segmentation": {"size": [20, 40], "counts": [82, 3, 97, 2, 616]}, "bbox": []}),
        coco({"segmentation": {"size": [20, 40], "counts": "b23Q3OW`0"}}),
        coco({"bbox": [0, 0, 40, 20], "iscrowd": 1}, BOX),
        coco({"bbox": [8, 4, 12, 6]}, width=80, height=40),
        coco(BOX, width=0, height=0),
        coco(BOX, file_name=None, coco_url="http://images.example/val2017/a.jpg"),
    ],
)
def test_every_way_of_writing_a_coco_box(content):
    put(**dict.fromkeys(["photos/a.jpg", "photos/b.jpg"]), **{"coco.json": content})
    assert boxes_of(ImageSet("photos", boxes="coco.json")) == [("a.jpg#0", "cat", [4, 2, 10, 5])]


def test_what_coco_leaves_out_or_scales_is_noted_and_a_box_keeps_its_name():
    content = coco(BOX, {"iscrowd": 1}, {"image_id": 9}, {}, width=80, height=40)
    put(**dict.fromkeys(["photos/a.jpg", "photos/b.jpg"]), **{"coco.json": content})
    images = ImageSet("photos", boxes="coco.json")
    for words in ("crowd", "image_id", "neither", "is 40 × 20, but was annotated at 80 × 40"):
        assert any(words in note for note in images.notes)
    assert images.box_corners[2].tolist() == [4, 2, 10, 5]


def test_coco_is_written_with_all_its_fields():
    crowd, theirs = {"iscrowd": 1, "id": 1}, {**BOX, "image_id": 2}
    content = coco(crowd, BOX, theirs, {**BOX, "keypoints": [1, 2, 2]})
    put(**dict.fromkeys(["photos/a.jpg", "photos/b.jpg"]), **{"notes/coco.json": content})
    images = ImageSet("photos", boxes="notes/coco.json")
    out = save(images, ["b.jpg", "a.jpg#0"], **{"a.jpg#1": "dog"})
    assert files_in(out) == {"photos/a.jpg", "notes/coco.json"}
    wanted = coco(crowd, {**BOX, "keypoints": [1, 2, 2], "category_id": 8})
    wanted["images"].pop()
    wanted["categories"].append({"id": 8, "name": "dog"})
    assert json.loads((out / "notes/coco.json").read_text()) == wanted
    put(**{"notes/coco.json": coco(BOX)})
    with pytest.raises(ow.InputError, match="has changed"):
        images.save("again", np.ones(len(images), bool), {})
    assert not Path("again").exists()


def test_a_coco_file_for_each_split():
    put(**dict.fromkeys(["set/train/a.jpg", "set/valid/a.jpg"]))
    put(
        **{
            "set/train/_annotations.coco.json": coco(BOX),
            "set/valid/_annotations.coco.json": coco(),
        }
    )
    assert ImageSet("set", boxes="set").ids[2:].to_list() == ["train/a.jpg#0"]
    out = save(ImageSet("set"), ["train/a.jpg"])
    assert json.loads((out / "train/_annotations.coco.json").read_text())["annotations"] == []


def people(*annotations):
    return {**coco(*annotations), "categories": [{"id": 7, "name": "cat", "keypoints": ["nose"]}]}


@pytest.mark.parametrize("given", [("set", None), ("set/val", "set/annotations")])
def test_a_second_coco_file_takes_the_same_changes(given):
    far, doubled, other = ({"bbox": [x, 2, 6, 9]} for x in (20, 30, 12))
    instances = coco(BOX, far, doubled, doubled, {**other, "category_id": 18})
    instances["categories"].append({"id": 18, "name": "dog", "supercategory": "pet"})
    tagged = [{**box, "keypoints": [at]} for at, box in enumerate([far, BOX, doubled, doubled])]
    put(**dict.fromkeys(["set/val/a.jpg", "set/val/b.jpg"]))
    put(**{"set/annotations/instances.json": instances})
    put(**{"set/annotations/person_keypoints.json": people(*tagged)})
    images = ImageSet(given[0], boxes=given[1])
    _, _, first, second, third, _, _ = images.ids
    out = save(images, [first, third], **{second: "dog"})
    wanted = people({**tagged[0], "category_id": 18}, tagged[3])
    wanted["categories"].append(instances["categories"][1])
    assert json.loads((out / "annotations/person_keypoints.json").read_text()) == wanted


def test_a_second_file_keeps_its_one_copy_of_a_doubled_box():
    put(**dict.fromkeys(["set/a.jpg", "set/b.jpg"]), **{"set/instances.json": coco(BOX, BOX)})
    put(**{"set/keypoints.json": people(BOX)})
    out = save(ImageSet("set"), ["a.jpg#0"])
    assert json.loads((out / "keypoints.json").read_text()) == people(BOX)


@pytest.mark.parametrize(("name", "line"), [("dog", "3 .5 .35 .5 .5\n"), ("cow", "")])
def test_the_same_boxes_in_other_formats_take_the_same_changes(name, line):
    put(**dict.fromkeys(["set/JPEGImages/a.jpg", "set/JPEGImages/b.jpg"]))
    put(**{"set/Annotations/a.xml": voc(("cat", 1), ("cat", 10), ("dog", 20))})
    dog = "3 .625 .35 .25 .5\n"
    put(**{"set/labels/a.txt": dog + "0 .5 .35 .5 .5\n0 .39 .35 .72 .5\n"})
    put(**{"set/export.json": coco({"bbox": [0, 1, 30, 11.5]}, BOX)})
    out = save(ImageSet("set"), ["JPEGImages/a.jpg#0"], **{"JPEGImages/a.jpg#1": name})
    assert (out / "labels/a.txt").read_text() == dog + line
    assert json.loads((out / "export.json").read_text()) == coco(BOX)


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("<!-- by <me> -->\n", "\n<!-- end -->\n", "utf-8"),
        ('\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE annotation [<!-- x -->]>\r\n', "", "utf-8"),
        ("<?xml version='1.0' encoding='ISO-8859-1'?><!-- é -->\n", "\n", "latin-1"),
    ],
)
def test_what_surrounds_a_voc_files_root_is_kept(before, after, encoding):
    put(**{"set/a.jpg": None})
    Path("set/a.xml").write_bytes((before + voc(("é", 1), ("cat", 5)) + after).encode(encoding))
    out = save(ImageSet("set"), ["a.jpg#1"])
    assert (out / "a.xml").read_bytes() == (before + voc(("é", 1)) + after).encode(encoding)


@pytest.mark.parametrize(
    ("entries", "wanted"),
    [
        ("path: /gone # root\ntrain: images # 1\n", "# path: /gone # root\ntrain: images # 1\n"),
        ("train: ../images  # é\r\ntest: gone # 0\r\n", "train: images  # é\r\ntest:  # 0\r\n"),
        ("train:\n- gone\n- ./images # 1\n# 2\n", "train:\n# - gone\n- images # 1\n# 2\n"),
        ("train: [gone, '../images'] # 1\ntest:\n", "train: [ images] # 1\ntest:\n"),
    ],
)
def test_data_yaml_keeps_its_comments(entries, wanted):
    around = "# Pets\n{}names: [cat] # all\n".format
    put(**{"set/images/1.jpg": None, "set/labels/1.txt": LINE, "set/images/.gitkeep": ""})
    Path("set/data.yaml").write_bytes(around(entries).encode())
    out = save(ImageSet("set/data.yaml"))
    assert (out / "data.yaml").read_bytes() == around(wanted).encode()
    assert (out / "images/.gitkeep").is_file()


def test_data_yaml_with_anchors_keeps_its_values():
    put(**{"set/images/1.jpg": None, "set/labels/1.txt": LINE})
    put(**{"set/data.yaml": "train: &all ../images\nval: *all\nnames: [cat]\n"})
    written = yaml.safe_load((save(ImageSet("set/data.yaml")) / "data.yaml").read_text())
    assert written == {"train": "images", "val": "images", "names": ["cat"]}


def test_hidden_files_are_kept_but_no_history_or_cache():
    kept = {".gitattributes", ".github/notes.md", "cat/.gitkeep", ".env"}
    stale = (".git/HEAD", ".cache/x", "cat/.ipynb_checkpoints/a.jpg", "cat/._a.jpg", "train.cache")
    put(**{"set/cat/a.jpg": None}, **{f"set/{name}": "x" for name in (*kept, *stale, ".DS_Store")})
    Path("set/.env").chmod(0o600)
    out = save(ImageSet("set"))
    assert files_in(out) == {"cat/a.jpg", *kept}
    assert (out / ".env").stat().st_mode == Path("set/.env").stat().st_mode


@pytest.mark.parametrize(("name", "category"), [("dog", 9), ("cow", 10)])
def test_a_coco_list_of_class_folders_follows_a_corrected_picture(name, category):
    def listing(*pictures):
        return {
            "images": [{"id": at, "file_name": one} for at, (one, _) in enumerate(pictures)],
            "annotations": [
                {"image_id": at, "category_id": one[1]} for at, one in enumerate(pictures)
            ],
            "categories": [{"id": 7, "name": "Felis"}, {"id": 9, "name": "Canis"}],
        }

    others = ("cat/b.jpg", 7), ("dog/c.jpg", 9)
    put(**dict.fromkeys(["set/cat/a.jpg", "set/cat/b.jpg", "set/dog/c.jpg"]))
    put(**{"set/train.json": listing(("cat/a.jpg", 7), *others)})
    written = json.loads((save(ImageSet("set"), **{"cat/a.jpg": name}) / "train.json").read_text())
    wanted = listing((f"{name}/a.jpg", category), *others)
    assert (written["images"], written["annotations"]) == (wanted["images"], wanted["annotations"])
