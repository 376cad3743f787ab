"""Downloads the default model and runs it."""

import importlib.util

import numpy as np
import pytest
from PIL import Image

import outlier_widget as ow
from benchmarks import planted_images
from outlier_widget.images import PretrainedExtractor

torch = pytest.importorskip("torch")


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


@pytest.mark.parametrize("family", ["Swin", "SiglipVision", "ViT"])
def test_a_model_without_a_class_token_is_pooled(tmp_path, scenes, family):
    import transformers

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    if family == "Swin":
        sizes = {"embed_dim": 16, "depths": [1], "num_heads": [2], "window_size": 2}
    config = getattr(transformers, f"{family}Config")(image_size=32, patch_size=4, **sizes)
    model = getattr(transformers, f"{family}Model")(config).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(
        PretrainedExtractor.model, do_resize=False, do_center_crop=False
    )
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    pictures = scenes(2, (32, 32))
    with torch.inference_mode():
        output = model(**processor(list(pictures), return_tensors="pt"))
    wanted = output.last_hidden_state[:, 0] if family == "ViT" else output.pooler_output
    found = PretrainedExtractor(str(tmp_path))(pictures)
    np.testing.assert_allclose(found, torch.nn.functional.normalize(wanted), atol=1e-5)


def test_a_timm_model_runs_or_says_what_to_install(scenes):
    network = PretrainedExtractor("timm/resnet18.a1_in1k")
    if importlib.util.find_spec("timm"):
        assert network(scenes(2)).shape == (2, 512)
    else:
        with pytest.raises(ow.OutlierWidgetError, match="pip install timm"):
            network(scenes(2))
