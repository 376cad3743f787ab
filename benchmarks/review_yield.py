"""The yield of the queue: true outliers among the first 100 reviewed, over the most possible.

Run `python -m benchmarks.review_yield`. Verdicts are simulated from each set's labels.
"""

import gzip
import os
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow

REVIEWS = 100
FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def review_yield(data, truth, *, learn=True, seed=0, screen=ow.screen):
    with tempfile.TemporaryDirectory() as folder:
        review = ow.Review(screen(data, seed=seed), Path(folder, "log.jsonl"), learn=learn)
        for _ in range(REVIEWS):
            (row,) = review.queue(1)
            review.label(row, "outlier" if truth[row] else "normal")
        return review.progress().outliers / min(REVIEWS, truth.sum())


def adbench_sets(reference_data):
    """The ten sets of 1,000 rows or more with under 20% outliers."""
    folder = reference_data / "adbench"
    for name in pl.read_csv(folder / "baselines.csv").drop_nulls("pineforest_found")["set"]:
        with np.load(folder / f"{name}.npz") as arrays:
            yield name, arrays["X"], arrays["y"].astype(bool)


def thinned_sets(reference_data):
    """The four other large sets, with outliers cut to 5%. Many lie inside the bulk."""
    for name in ("fault", "satellite", "skin", "yeast"):
        with np.load(reference_data / "adbench" / f"{name}.npz") as arrays:
            truth = arrays["y"].astype(bool)
            yield name, *_made_rare(arrays["X"], truth, (~truth).sum() // 20)


def _made_rare(data, is_rare, count):
    kept = ~is_rare
    kept[np.random.default_rng(0).choice(np.flatnonzero(is_rare), count, replace=False)] = True
    return data[kept], is_rare[kept]


def rare_digits(digits):
    from sklearn.datasets import load_digits

    pixels, classes = load_digits(return_X_y=True)
    return _made_rare(pixels, np.isin(classes, digits), 50)


def rare_garments(garment):
    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes())[header:], np.uint8)

    images = read("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)[:5000]
    return _made_rare(images, read("t10k-labels-idx1-ubyte.gz", 8)[:5000] == garment, 100)


def report(title, sets, seeds=(0,), **options):
    print(f"\n{title}: set, yield without learning, yield with it at each seed")
    lines = []
    for name, data, truth in sets:
        learnt = [review_yield(data, truth, seed=seed, **options) for seed in seeds]
        lines.append([review_yield(data, truth, learn=False, **options), *learnt])
        print(f"{name:12}", *(f"{value:.2f}" for value in lines[-1]))
    print(f"{'mean':12}", *(f"{value:.3f}" for value in np.mean(lines, axis=0)))


def main():
    if folder := os.environ.get("OUTLIER_WIDGET_DATA"):
        report("ADBench", adbench_sets(Path(folder)), seeds=(0, 1, 2))
        report("ADBench, thinned", thinned_sets(Path(folder)))
    else:
        print("ADBench is absent: set OUTLIER_WIDGET_DATA.")
    report("One digit made rare", ((str(digit), *rare_digits([digit])) for digit in range(10)))
    if FASHION.exists():
        garments = ((str(garment), *rare_garments(garment)) for garment in range(10))
        report("One Fashion-MNIST class made rare", garments, screen=ow.screen_images)
    else:
        print("Fashion-MNIST is absent.")


if __name__ == "__main__":
    main()
