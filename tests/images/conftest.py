import numpy as np
import pytest
from PIL import Image
from scipy import ndimage


@pytest.fixture(scope="session")
def scenes():
    """Makes seeded (height, width, 3) pictures that are alike but not the same."""

    def make(count, size=(24, 32), seed=0):
        rng = np.random.default_rng(seed)
        shapes = ndimage.gaussian_filter(rng.normal(size=(count, *size, 1)), (0, 2, 2, 0))
        light = 120 + 45 * np.tanh(12 * shapes) + rng.normal(0, 8, (count, 1, 1, 1))
        pictures = light * [1.2, 1.0, 0.7] + rng.normal(0, 2, (count, *size, 3))
        return pictures.clip(0, 255).astype(np.uint8)

    return make


@pytest.fixture
def folder(tmp_path, scenes):
    """Forty PNG files in two class folders."""
    root = tmp_path / "photos"
    for number, picture in enumerate(scenes(40)):
        path = root / ("cats", "dogs")[number // 20] / f"{number:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)
    return root


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files decoded so far."""
    from outlier_widget.images.pixels import decode

    names, read = [], decode.read_pixels

    def recording(file, *options):
        names.append(file.name.rsplit("/", 1)[1])
        return read(file, *options)

    monkeypatch.setattr(decode, "read_pixels", recording)
    return names
