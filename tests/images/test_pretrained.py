"""Downloads the default model and runs it."""

import numpy as np
import pytest
from PIL import Image

import outlier_widget as ow
from benchmarks import planted_images
from outlier_widget.images import PretrainedExtractor

pytest.importorskip("torch")


@pytest.fixture(scope="module")
def network():
    return PretrainedExtractor()


def test_storage_and_layout_do_not_change_an_embedding(network, scenes):
    gray = scenes(1)[0, :, :, 0]
    forms = [gray, gray / 255, np.array([gray] * 3, np.uint16) * 257, Image.fromarray(gray)]
    embeddings = network([*forms, np.zeros((1, 3000), np.uint8)])
    assert embeddings.shape == (5, 384)
    np.testing.assert_allclose(embeddings[:4] @ embeddings[0], 1, atol=1e-4)
    assert embeddings[4] @ embeddings[0] < 0.9


def test_another_subject_is_found_by_its_content(network, tmp_path, decoded):
    rng = np.random.default_rng(0)
    flower = planted_images.sample_photographs()[1].crop((170, 90, 470, 370))
    temple = planted_images.sample_photographs()[0].crop((50, 50, 350, 330))
    for number, photo in enumerate([flower] * 19 + [temple]):
        picture = Image.fromarray(planted_images.crop([photo], rng, (96, 96)))
        picture.convert("L").save(tmp_path / f"{number:02}.png")
    screening = ow.screen_images(tmp_path, extractor=network)
    assert screening.findings.filter(kind="unlike in content")["row"].to_list() == [19]
    assert screening.flagged[19]
    decoded.clear()
    again = ow.screen_images(tmp_path, extractor=network.model)
    np.testing.assert_array_equal(again.axis("embedding 1"), screening.axis("embedding 1"))
    assert decoded == []


def test_a_folder_without_a_model_is_refused_by_name(tmp_path, scenes):
    with pytest.raises(ow.InputError, match="could not be loaded"):
        ow.screen_images(scenes(2), extractor=str(tmp_path))
