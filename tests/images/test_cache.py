import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs
from PIL import Image

import outlier_widget as ow
from outlier_widget.images import ImageSet
from outlier_widget.images.measuring.batch import Plan
from outlier_widget.images.measuring.cache import Cache, cache_file


def test_reopening_reads_only_what_changed(folder, decoded):
    (folder / "empty.jpg").touch()
    first = ow.screen_images(folder).rows
    decoded.clear()
    assert ow.screen_images(folder).rows.equals(first)
    assert decoded == []
    Image.new("RGB", (32, 24)).save(folder / "cats" / "03.png")
    (folder / "cats" / "00.png").unlink()
    assert ow.screen_images(folder).rows["reason"][2].startswith("Blank")
    assert decoded == ["03.png"]


def test_a_change_that_keeps_size_and_date_is_seen(tmp_path):
    path = tmp_path / "a.bmp"
    Image.new("L", (8, 8), 0).save(path)
    before = path.stat()
    ImageSet(tmp_path)
    Image.new("L", (8, 8), 255).save(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ImageSet(tmp_path).frame["mean"][0] == 1


def test_other_boxes_options_and_ranges_are_not_served_from_the_cache(tmp_path, decoded):
    Image.fromarray(np.full((8, 8), 255, np.uint16)).save("a.png")
    assert ImageSet(tmp_path).frame["mean"][0] == 1
    assert ImageSet(tmp_path, value_range=(0, 510)).frame["mean"][0] == 0.5
    assert len(ImageSet(tmp_path, boxes=[[[0, 0, 2, 2]]])) == 2
    Image.fromarray(np.full((8, 8), 65535, np.uint16)).save("b.png")
    for _ in range(2):
        decoded.clear()
        np.testing.assert_allclose(ImageSet(tmp_path).frame["mean"], [1 / 257, 1])
    assert decoded == []


def test_a_damaged_cache_is_replaced(folder, decoded):
    cache_file().parent.mkdir()
    cache_file().write_bytes(b"not a database" * 100)
    assert len(ImageSet(folder)) == len(ImageSet(folder)) == len(ImageSet(folder)) == 40
    assert len(decoded) <= 80


def test_a_cache_that_cannot_be_made_stops_nothing(folder, monkeypatch):
    monkeypatch.setenv("OUTLIER_WIDGET_CACHE", str(folder / "cats" / "00.png" / "cache"))
    assert len(ImageSet(folder)) == 40


def test_the_cache_is_private_optional_and_in_the_users_folder(folder, monkeypatch):
    ImageSet(folder, cache=False)
    assert not cache_file().exists()
    ImageSet(folder)
    assert cache_file().stat().st_mode & 0o077 == 0
    monkeypatch.delenv("OUTLIER_WIDGET_CACHE")
    assert cache_file().parent == platformdirs.user_cache_path("outlier_widget")


def test_a_stored_cache_of_this_version_still_means_the_same():
    """If this fails, the records have changed: raise the cache's version."""
    cache_file().parent.mkdir()
    with closing(sqlite3.connect(cache_file())) as connection:
        fixture = Path(__file__).parent / "fixtures" / cache_file().with_suffix(".sql").name
        connection.executescript(fixture.read_text())
    plan = Plan(review=True)
    with closing(Cache(repr(plan))) as cache:
        stored = np.frombuffer(cache.get(Path("ramp.png"), "stamp")[0], plan.record_type)
    fresh = ImageSet([(np.arange(3 * 12 * 16) ** 2 % 251).astype(np.uint8).reshape(3, 12, 16)])
    for name in plan.record_type.names:
        if stored[name].dtype.kind == "S":
            assert stored[name] == fresh.records[name]
        else:
            np.testing.assert_allclose(stored[name], fresh.records[name], rtol=2e-3, atol=1e-6)
