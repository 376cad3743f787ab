import io
import json
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageFile

import outlier_widget as ow
from outlier_widget.images import ImageSet, PathPictures


def shown(pictures, item, size=64):
    content, mime = pictures.thumbnail(item, size)
    picture = Image.open(io.BytesIO(content))
    assert Image.MIME[picture.format] == mime
    return picture


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT") + chunk(b"IEND")


def test_the_files_behind_public_bug_reports(reference_data):
    rows = ow.screen_images(reference_data / "image-files").rows
    reasons = dict(rows.filter("flagged")["id", "reason"].rows())
    assert len(rows) == 9
    assert reasons.pop("empty.jpg") == "Unreadable: the file is empty"
    assert reasons.pop("truncated.jpg") == "Unreadable: the file is truncated"
    # The readable files hold one picture.
    assert set(rows.filter("review_score")["id"]) <= {
        "empty.jpg",
        "truncated.jpg",
        "exif_orientation_6.jpg",
    }
    assert set(rows.filter(kind="duplicate")["id"]) >= {"cmyk.jpg", "gif_named.jpg", "good.jpg"}


def test_each_image_is_listed_once_whatever_its_name(folder):
    first = folder / "cats" / "00.png"
    for name in ("UPPER.JPG", "no_extension", "dogs/._resource.jpg", ".hidden/a.png"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(first.read_bytes())
    for name in (".DS_Store", "Thumbs.db", "notes.txt"):
        (folder / name).write_bytes(b"not a picture")
    (folder / "alias").symlink_to(folder / "cats")
    (folder / "dogs" / "loop").symlink_to(folder)
    images = ImageSet(folder)
    assert images.ids.to_list()[:2] == ["UPPER.JPG", "cats/00.png"]
    assert images.classes.to_list() == [None, *["cats"] * 20, *["dogs"] * 20, None]
    assert not images.problems
    assert "Thumbs.db" in images.notes[0]


def test_a_name_that_is_not_unicode_is_still_screened(folder):
    (folder / "cats" / "00.png").rename(folder / os.fsdecode(b"caf\xe9.png"))
    assert ImageSet(folder).ids[0] == r"caf\xe9.png"


def test_every_mode_shows_the_same_colours(tmp_path, scenes):
    picture = Image.fromarray(scenes(1)[0])
    gray = np.asarray(picture.convert("L"))
    picture.convert("CMYK").save("cmyk.tif")
    picture.quantize().save("palette.jpg", "GIF")
    picture.convert("RGBA").save("rgba.png")
    Image.fromarray(gray.astype(np.uint16) * 257).save("sixteen.png")
    Image.fromarray((gray.astype(np.uint16) * 257).astype(">u2")).save("sixteen.tif")
    Image.fromarray(gray.astype(np.float32) / 255).save("unit.tif")
    images = ImageSet(tmp_path)
    assert images.frame["depth"].to_list() == [8, 8, 8, 16, 16, 1]
    wanted = [np.mean(picture)] * 3 + [gray.mean()] * 3
    np.testing.assert_allclose(images.frame["mean"] * 255, wanted, atol=1)
    for pictures in (images, PathPictures(images.ids, tmp_path)):
        np.testing.assert_allclose(
            [np.mean(shown(pictures, at)) for at in range(6)], wanted, atol=1
        )


def test_black_artwork_on_transparency_is_not_blank():
    logo = Image.new("RGBA", (16, 16))
    logo.paste((0, 0, 0, 255), (4, 4, 12, 12))
    assert ImageSet([logo]).frame["std"][0] > 0.1


def test_dim_sixteen_bit_data_is_stretched_alike_for_display(scenes):
    stack = scenes(20)[..., 0].astype(np.uint16) * 3
    stack[0] //= 10
    images = ImageSet(stack)
    assert np.mean(shown(images, 0)) < 30
    assert np.max(shown(images, 1)) > 200


@pytest.mark.parametrize(("orientation", "size"), [("exif", (20, 40)), ("stored", (40, 20))])
def test_statistics_thumbnail_and_boxes_share_one_orientation(tmp_path, orientation, size):
    picture = Image.new("L", (40, 20))
    picture.paste(255, (0, 0, 8, 8))
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "a camera"
    picture.save("turned.png", exif=exif)
    box = [12, 0, 20, 8] if orientation == "exif" else [0, 0, 8, 8]
    images = ImageSet(tmp_path, orientation=orientation, boxes=[[box]])
    assert images.frame["width", "height"].row(0) == shown(images, 0).size == size
    assert images.frame["mean"][1] == 1
    assert np.min(shown(images, 1).crop((20, 20, 44, 44))) == 255
    assert not shown(images, 0).getexif()


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_coco_boxes_drawn_on_the_stored_picture_turn_with_it(tmp_path, orientation):
    picture = Image.new("L", (40, 20))
    picture.paste(255, (3, 2, 13, 8))
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture.save("turned.png", exif=exif)
    coco = {
        "images": [{"id": 1, "file_name": "turned.png", "width": 40, "height": 20}],
        "annotations": [{"image_id": 1, "bbox": [3, 2, 10, 6]}],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    box = ImageSet(tmp_path, boxes="coco.json").frame["width", "height", "mean", "missing"].row(1)
    assert box == (6, 10, 1, 0)


def test_bad_files_are_flagged_with_the_true_reason(folder, scenes, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    stream = io.BytesIO()
    Image.fromarray(scenes(1, (200, 200))[0]).save(stream, "JPEG")
    contents = {
        "empty": b"",
        "truncated": stream.getvalue()[:-2000],
        "not an image": b"<html>Not found</html>",
        "too large: 15000": png_header(15_000, 11_000),
        "too large: over": png_header(90_000, 90_000),
    }
    for number, content in enumerate(contents.values()):
        (folder / f"{number}.jpg").write_bytes(content)
    (folder / "5.jpg").symlink_to("gone.jpg")
    with pytest.warns(Image.DecompressionBombWarning):
        screening = ow.screen_images(folder)
    assert screening.order[:6].tolist() == list(range(6))
    for reason, wanted in zip(screening.rows["reason"], [*contents, "not exist"], strict=False):
        assert reason.startswith("Unreadable")
        assert wanted in reason
    assert shown(screening.pictures, 0).size == (64, 64)
    assert ImageFile.LOAD_TRUNCATED_IMAGES


def test_no_file_is_changed_or_added(folder):
    before = {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}
    ow.screen_images(folder).pictures.thumbnail(0, 16)
    assert {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]} == before


def test_a_list_of_paths_has_ids_and_classes(folder):
    paths = sorted(folder.rglob("*.png"))
    images = ImageSet(paths)
    assert images.ids[0] == str(paths[0])
    assert images.classes.unique().sort().to_list() == ["cats", "dogs"]
    assert images.cleaned(np.arange(40) > 1, {}) == paths[2:] == ImageSet(folder).take(range(2, 40))
    with pytest.raises(ow.InputError, match="more than once"):
        ImageSet([*paths, paths[0]])


def test_a_table_row_without_a_picture_gets_a_cross(folder):
    pictures = PathPictures(["cats/00.png", None, "gone.png", "cats"], folder)
    assert shown(pictures, 0, 16).size == (16, 12)
    assert len({pictures.thumbnail(at, 16) for at in (1, 2, 3)}) == 1


def test_digests_are_pinned_and_ignore_place_and_layout(folder):
    before = ImageSet(folder).digests
    (folder / "cats" / "00.png").rename(folder / "dogs" / "zz.png")
    assert ImageSet(folder).digests[-1] == before[0]
    pixels = np.arange(90, dtype=np.uint8).reshape(3, 5, 6)
    same = [pixels, pixels.transpose(1, 2, 0), pixels.astype(float)]
    assert set(ImageSet(same).digests) == {
        "2885d7e1b705a5034393de1ffcc344e626542d761daa057e92a16afe9a73ce4f"
    }


def test_coco_and_yolo_give_the_same_boxes(folder, tmp_path):
    coco = {
        "images": [{"id": 7, "file_name": "dogs/21.png"}, {"id": 8, "file_name": "other.png"}],
        "categories": [{"id": 3, "name": "ear"}],
        "annotations": [{"image_id": 7, "category_id": 3, "bbox": [8, 6, 16, 6]}],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "classes.txt").write_text("tail\near\n")
    (tmp_path / "labels" / "21.txt").write_text("1 0.5 0.375 0.5 0.25\n\n")
    for place in ("coco.json", "labels"):
        images = ImageSet(folder, boxes=place)
        assert images.ids[40] == "dogs/21.png#0"
        assert images.boxes(21) == [
            {"item": 40, "label": "ear", "x0": 0.25, "y0": 0.25, "x1": 0.75, "y1": 0.5}
        ]
        assert shown(images, 40).size == (64, 64)
        kept = images.cleaned(np.arange(41) < 40, {})
        assert len(kept) == len(ImageSet(kept, boxes=kept.boxes)) == 40
    assert "not screened: 1 image" in ImageSet(folder, boxes="coco.json").notes[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("labels/00.txt", "0 0.5 0.5", r"Line 1 of .*00\.txt"),
        ("labels/unknown.txt", "0 0.5 0.5 0.1 0.1", "none of these images"),
        ("coco.json", "[1, 2]", "not COCO JSON"),
    ],
)
def test_bad_annotations_are_refused_by_name(folder, tmp_path, name, content, message):
    (tmp_path / "labels").mkdir()
    (tmp_path / name).write_text(content)
    with pytest.raises(ow.InputError, match=message):
        ImageSet(folder, boxes=name.split("/")[0])


def test_a_label_that_fits_two_images_is_not_guessed(folder, tmp_path):
    (folder / "dogs" / "20.png").rename(folder / "dogs" / "00.png")
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels" / "00.txt").write_text("0 0.5 0.5 0.1 0.1")
    with pytest.raises(ow.InputError, match="several images"):
        ImageSet(folder, boxes="labels")
