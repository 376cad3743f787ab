"""Sets laid out as real tools write them, opened by their folder alone, cleaned and reopened."""

import json
from pathlib import Path

import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow

COUNT = 4
VOC = "".join(
    f"<object><name>{name}</name><bndbox><xmin>{x}</xmin><ymin>2</ymin>"
    f"<xmax>{x + 9}</xmax><ymax>20</ymax></bndbox></object>"
    for name, x in (("cat", 1), ("dog", 16))
).join(["<annotation>", "</annotation>"])
YOLO = "0 0.25 0.5 0.3 0.4\n1 0.75 0.5 0.3 0.4\n"
IMAGES = [{"id": at, "file_name": f"{at}.png"} for at in range(COUNT)]
CAPTIONS = json.dumps({"images": IMAGES, "annotations": [{"image_id": 0, "caption": "A cat"}]})
COCO = json.dumps(
    {
        "images": IMAGES,
        "categories": [{"id": 1, "name": "cat"}, {"id": 16, "name": "dog"}],
        "annotations": [
            {"image_id": at, "category_id": x, "bbox": [x, 2, 9, 18]}
            for at in range(COUNT)
            for x in (1, 16)
        ],
    }
)
LAYOUTS = {
    "VOCdevkit": ("VOC2007/JPEGImages", {"VOC2007/Annotations/{}.xml": VOC}),
    "labelImg": (".", {"{}.xml": VOC}),
    "labelImg's YOLO": (".", {"{}.txt": YOLO, "classes.txt": "cat\ndog\n"}),
    "Kaggle": ("images", {"annotations/{}.xml": VOC}),
    "Label Studio": ("images", {"labels/{}.txt": YOLO, "classes.txt": "cat\ndog\n"}),
    "Ultralytics": (
        "images/train",
        {"labels/train/{}.txt": YOLO, "pets.yaml": "train: images/train\nnames: [cat, dog]"},
    ),
    "Roboflow": ("train", {"train/_annotations.coco.json": COCO}),
    "COCO": (
        "val2017",
        {"annotations/instances_val2017.json": COCO, "annotations/captions_val2017.json": CAPTIONS},
    ),
}


@pytest.fixture
def lay_out(scenes):
    def write(pictures, files):
        Path("set", pictures).mkdir(parents=True)
        for at, picture in enumerate(scenes(COUNT)):
            Image.fromarray(picture).save(f"set/{pictures}/{at}.png")
            for name, content in files.items():
                path = Path("set", name.format(at))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content)

    return write


def cleaned(screening):
    """Without the second picture, and with the first box, or else the first picture, a dog."""
    review = ow.Review(screening, labels="verdicts.sqlite")
    review.label([1], "outlier")
    review.correct([COUNT if len(screening.rows) > COUNT else 0], "class", "dog")
    review.save_cleaned("out")
    return "out"


def box_classes(screening):
    return screening.rows.drop_nulls("target_id")["class"].to_list()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_whole_set_brings_its_boxes(lay_out, layout):
    lay_out(*LAYOUTS[layout])
    screening = ow.screen_images("set")
    assert box_classes(screening) == ["cat", "dog"] * COUNT
    assert box_classes(ow.screen_images(cleaned(screening))) == ["dog", "dog", *["cat", "dog"] * 2]


def test_darknets_names_are_read_and_kept(lay_out):
    lay_out("obj", {"obj/{}.txt": YOLO, "obj.names": "cat\ndog\n"})
    out = cleaned(ow.screen_images("set/obj", boxes="set/obj"))
    assert box_classes(ow.screen_images(out)) == ["dog", "dog", *["cat", "dog"] * 2]


@pytest.mark.parametrize(
    ("pictures", "files", "noted"),
    [
        (".", {"{}.txt": "A cat on a mat"}, False),
        ("cat", {"cat/{}.xml": VOC}, False),
        (".", {"hydra.yaml": "train: {epochs: 3}\nnames: 7"}, False),
        ("images", {"annotations.json": "[1, 2]"}, True),
    ],
)
def test_other_files_are_no_boxes(lay_out, pictures, files, noted):
    lay_out(pictures, files)
    screening = ow.screen_images("set")
    assert len(screening.rows) == COUNT
    assert any("No boxes were read" in note for note in screening.notes) == noted


def test_a_list_of_names_does_not_hide_class_folders(lay_out):
    lay_out("train/cat", {"data.yaml": "train: train\nnames: [cat]"})
    assert ow.screen_images("set").rows["class"].to_list() == ["cat"] * COUNT


def test_limits_without_boxes_leave_out_those_of_a_folder(lay_out):
    lay_out(*LAYOUTS["Kaggle"])
    old = ow.Limits.load(Path(__file__).parent / "fixtures" / "limits-v1.json")
    for limits in (old, ow.screen_images("set", boxes=False).limits()):
        assert len(limits.apply("set").rows) == COUNT


def test_annotations_in_place_of_images_get_the_remedy(lay_out):
    lay_out(*LAYOUTS["Roboflow"])
    with pytest.raises(ow.InputError, match=r"coco\.json as boxes="):
        ow.screen_images("set/train/_annotations.coco.json")


def test_a_licence_stays_with_a_yolo_set(lay_out):
    pictures, files = LAYOUTS["Ultralytics"]
    lay_out(pictures, files | {"LICENSE": "CC BY", "train.py": ""})
    out = Path(cleaned(ow.screen_images("set/pets.yaml")))
    assert {path.name for path in out.iterdir()} == {"LICENSE", "images", "labels", "pets.yaml"}


def test_a_table_of_bare_names_finds_its_folder(lay_out):
    table = "image_id,label\n" + "".join(f"{at}.png,cat\n" for at in range(COUNT))
    lay_out("train_images", {"train.csv": table, "test_images/{}.png": "no picture"})
    out = cleaned(ow.screen_images("set/train.csv"))
    saved = pl.read_csv(f"{out}/train.csv").rows()
    assert saved == [("0.png", "dog"), ("2.png", "cat"), ("3.png", "cat")]
    assert Path(out, "train_images/0.png").is_file()
    assert not ow.screen_images(f"{out}/train.csv").flagged.any()


def test_a_saved_hugging_face_set_opens_by_its_folder(scenes):
    datasets = pytest.importorskip("datasets")
    columns = {"image": list(map(Image.fromarray, scenes(COUNT))), "label": [0] * COUNT}
    kinds = {"image": datasets.Image(), "label": datasets.ClassLabel(names=["cat", "dog"])}
    data = datasets.Dataset.from_dict(columns, datasets.Features(kinds))
    out = cleaned(ow.screen_images(datasets.DatasetDict(train=data)))
    for place in (out, f"{out}/train"):
        assert ow.screen_images(place).rows["class"].to_list() == ["dog", "cat", "cat"]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_an_image_folders_metadata_is_read_and_corrected(lay_out, suffix):
    lay_out("train", {})
    names = [f"{at}.png" for at in range(COUNT)]
    table = pl.DataFrame({"file_name": names, "label": "cat", "camera": list("aabb")})
    kind = suffix.replace("jsonl", "ndjson")
    getattr(table, f"write_{kind}")(f"set/train/metadata.{suffix}")
    screening = ow.screen_images("set", by="camera")
    assert screening.rows.select("class", "split").unique().rows() == [("cat", "train")]
    assert ow.screen_images("set", classes="camera").rows["class"].to_list() == list("aabb")
    saved = getattr(pl, f"read_{kind}")(f"{cleaned(screening)}/train/metadata.{suffix}")
    assert saved.rows() == [("0.png", "dog", "a"), ("2.png", "cat", "b"), ("3.png", "cat", "b")]
    assert [path.name for path in Path("out").iterdir()] == ["train"]


def test_boxes_in_an_image_folders_metadata(lay_out):
    objects = {"bbox": [[1, 2, 9, 18], [16, 2, 9, 18]], "categories": ["cat", "dog"], "id": [7, 8]}
    rows = [{"file_name": f"{at}.png", "objects": objects} for at in range(COUNT)]
    lay_out(".", {})
    Path("set/metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    screening = ow.screen_images("set")
    assert box_classes(screening) == ["cat", "dog"] * COUNT
    saved = Path(cleaned(screening), "metadata.jsonl").read_text().splitlines()
    first = {**rows[0], "objects": {**objects, "categories": ["dog", "dog"]}}
    assert list(map(json.loads, saved)) == [first, *rows[2:]]


def test_broken_metadata_is_noted(lay_out):
    lay_out("cat", {"metadata.jsonl": "no JSON"})
    assert any("metadata file" in note for note in ow.screen_images("set").notes)


def test_lists_of_the_pictures_follow_a_corrected_class(lay_out):
    lay_out("cat", {})
    Path("set/dog").mkdir()
    Path("set/cat/3.png").rename("set/dog/3.png")
    Path("set/list.txt").write_text("cat/0.png 0\ncat/1.png 0\ncat/2.png 0\ndog/3.png 1\n")
    Path("set/list.csv").write_text("id,name,path\n5,cat,cat/0.png\n6,cat,cat/1.png\n")
    out = Path(cleaned(ow.screen_images("set")))
    assert (out / "list.txt").read_text() == "dog/0.png 1\ncat/2.png 0\ndog/3.png 1\n"
    assert (out / "list.csv").read_text() == "id,name,path\n5,dog,dog/0.png\n"
