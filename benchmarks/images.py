"""Image statistics and cluster outliers beside DataEval and cleanvision.

The peers run in the Python that OUTLIER_WIDGET_PEER_PYTHON names, or else in this one.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import outlier_widget as ow
from benchmarks import image_peers
from benchmarks.harness import Case, PeerMissing, Seconds
from benchmarks.planted_images import crop, garments, sample_photographs

REPEATS = 3


def peer(package, work, path):
    python = os.environ.get("OUTLIER_WIDGET_PEER_PYTHON") or sys.executable
    # Isolated, so that the files beside the script do not shadow what the peer imports.
    command = [python, "-I", image_peers.__file__, work, path]
    run = subprocess.run(command, capture_output=True, text=True)
    if f"No module named '{package}'" in run.stderr:
        raise PeerMissing(package)
    if run.returncode:
        raise RuntimeError(f"{package} failed:\n{run.stderr[-2000:]}")
    return Seconds(float(run.stdout.split()[-1]))


def photographs(count, side, rng):
    crops = [crop(sample_photographs(), rng, (side, side)) for _ in range(count)]
    return np.array(crops).transpose(0, 3, 1, 2).copy()


def evaluate(data):
    return ow.images.Outliers().evaluate(data)


def find_cluster_outliers(embeddings):
    return ow.images.Outliers().from_clusters(embeddings, ow.images.cluster(embeddings))


def cases():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:

        def beside_dataeval(title, ours, work, target, **arrays):
            path = Path(folder, f"{len(list(Path(folder).iterdir()))}.npz")
            np.savez(path, **arrays)
            return Case(
                title, ours, "DataEval", partial(peer, "dataeval", work, path), target, REPEATS
            )

        small = photographs(10_000, 32, rng)
        # The target of 30 is for 8-bit images. The other forms are held to a third of it.
        for form, images, target in [
            ("8-bit", small, 30),
            ("float", small.astype(np.float32) / 255, 10),
            ("16-bit", small.astype(np.uint16) * 257, 10),
        ]:
            title = f"Outliers, 10,000 {form} images of 3 × 32 × 32"
            yield beside_dataeval(
                title, partial(evaluate, images), "statistics", target, images=images
            )

        title = "Outliers, the same 8-bit images as a list"
        yield beside_dataeval(title, partial(evaluate, list(small)), "statistics", 30, images=small)

        images = photographs(2000, 64, rng)
        corners = rng.uniform(0, 32, (len(images), 4, 2))
        boxes = np.concatenate([corners, corners + rng.uniform(8, 32, corners.shape)], axis=2)
        ours = partial(evaluate, image_peers.Detections(images, boxes))
        title = "Outliers, 2,000 images of 3 × 64 × 64 with 8,000 boxes"
        yield beside_dataeval(title, ours, "statistics", 10, images=images, boxes=boxes)

        centres = rng.normal(size=(10, 384))[rng.integers(10, size=10_000)]
        embeddings = (centres + rng.normal(size=centres.shape)).astype(np.float32)
        ours = partial(find_cluster_outliers, embeddings)
        title = "cluster outliers, 10,000 × 384 embeddings"
        yield beside_dataeval(title, ours, "clusters", 2, embeddings=embeddings)

        for number in range(500):
            picture = Image.fromarray(crop(sample_photographs(), rng, (640, 480)))
            picture.save(Path(folder, f"{number}.jpg"), quality=90)
        classes = rng.integers(5, size=500)
        yield Case(
            "screen_images, 500 JPEGs of 640 × 480 in 5 classes, no cache",
            lambda: ow.screen_images(folder, classes=classes, cache=False, progress=False).rows,
            "cleanvision",
            partial(peer, "cleanvision", "files", folder),
            3,
            REPEATS,
        )

        # Look-alikes are the most work for the search for copies.
        many = np.concatenate([garments(), garments()[:40_000, ::-1]])
        yield Case(
            "screen_images, 100,000 images of 28 × 28",
            lambda: ow.screen_images(many, progress=False).rows,
            "ours on 10,000",
            lambda: ow.screen_images(many[:10_000], progress=False).rows,
            1 / 12,
            REPEATS,
        )
