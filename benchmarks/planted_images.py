"""Plants faulty images among clean ones and reports what `screen_images` finds.

Run `python -m benchmarks.planted_images [--seeds N] [--extractor MODEL] [SET ...]`. It needs
Debian's dataset-fashion-mnist, mate-backgrounds and lomiri-wallpapers-16.04.
"""

import argparse
import gzip
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from sklearn.datasets import load_digits, load_sample_images

import outlier_widget as ow

FASHION = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")
BACKGROUNDS = Path("/usr/share/backgrounds")


@cache
def garments():
    content = gzip.decompress(FASHION.read_bytes())
    return np.frombuffer(content, np.uint8, offset=16).reshape(-1, 28, 28)


@cache
def digits():
    return (load_digits().images * 255 / 16).astype(np.uint8)


@cache
def sample_photographs():
    return [Image.fromarray(photo) for photo in load_sample_images().images]


@cache
def wallpapers():
    photos = []
    for path in sorted([*BACKGROUNDS.glob("*_by_*.jpg"), *BACKGROUNDS.glob("mate/nature/*.jpg")]):
        with Image.open(path) as photo:
            photo.thumbnail((640, 640))
            photos.append(photo.convert("RGB"))
    if not photos:
        raise FileNotFoundError(f"there are no photographs in {BACKGROUNDS}")
    return photos


def pick(options, rng):
    return options[rng.integers(len(options))]


def crop(photos, rng, size=(64, 64)):
    """A window of 30% to 80% of a photograph's height, scaled to `size`."""
    photo = pick(photos, rng)
    height = rng.uniform(0.3, 0.8) * min(photo.size)
    width = min(height * size[0] / size[1], photo.width)
    x, y = rng.uniform(0, photo.width - width), rng.uniform(0, photo.height - height)
    return np.asarray(photo.resize(size, box=(x, y, x + width, y + height)))


SETS = {
    "fashion": lambda rng, n: list(garments()[rng.choice(60_000, n, replace=False)]),
    "two-photographs": lambda rng, n: [crop(sample_photographs(), rng) for _ in range(n)],
    "wallpapers": lambda rng, n: [crop(wallpapers(), rng) for _ in range(n)],
}


def resized(image, width, height):
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))


def shaped_like(image, other):
    picture = Image.fromarray(other).convert("L" if image.ndim == 2 else "RGB")
    return resized(np.asarray(picture), *image.shape[1::-1])


def speckled(image, rng):
    draws = rng.random(image.shape[:2]).reshape(image.shape[:2] + (1,) * (image.ndim - 2))
    return np.where(draws < 0.05, 0, np.where(draws > 0.95, 255, image))


def printed_page(rng):
    page = Image.new("L", (64, 64), 255)
    for top in range(0, 64, 11):
        text = "".join(rng.choice(list("abcdefghijklmnop  "), 14))
        ImageDraw.Draw(page).text((1, top), text, fill=0)
    return np.asarray(page)


def other_kind(image, rng):
    """A photograph among garments, a garment among photographs."""
    return crop(sample_photographs(), rng) if image.ndim == 2 else pick(garments(), rng)


FAULTS = {
    "dark": [
        lambda a, rng: a * rng.uniform(0.05, 0.15),
        lambda a, rng: a * 0.2 + rng.normal(0, 1, a.shape),
        lambda a, rng: 60 * (a / 255) ** 2,
    ],
    "blown out": [
        lambda a, rng: a + rng.uniform(150, 200),
        lambda a, rng: a * 3.0 + 100,
        lambda a, rng: 255 - (255 - a) * rng.uniform(0.1, 0.25),
    ],
    "blurred": [
        lambda a, rng: ndimage.gaussian_filter(a, len(a) * rng.uniform(0.05, 0.1), axes=(0, 1)),
        lambda a, rng: ndimage.uniform_filter1d(a, len(a) // 4, axis=1),
        lambda a, rng: resized(resized(a, len(a) // 5, len(a) // 5), *a.shape[1::-1]),
    ],
    "blank": [
        lambda a, rng: np.full(a.shape, pick([0, 128, 255], rng)),
        lambda a, rng: np.broadcast_to(rng.integers(256, size=a.shape[2:]), a.shape),
        lambda a, rng: rng.normal(rng.uniform(20, 235), 1, a.shape),
    ],
    "noisy": [
        lambda a, rng: a + rng.normal(0, rng.uniform(25, 60), a.shape),
        speckled,
        lambda a, rng: rng.integers(256, size=a.shape),
    ],
    "inverted": [lambda a, rng: 255 - a, lambda a, rng: a.max() - a],
    "wrong size": [
        lambda a, rng: resized(a, 2 * a.shape[1], 2 * len(a)),
        lambda a, rng: a[: len(a) // 2],
        lambda a, rng: resized(a, a.shape[1] + 4, len(a) + 4),
    ],
    "foreign": [
        lambda a, rng: shaped_like(a, other_kind(a, rng)),
        lambda a, rng: shaped_like(a, pick(digits(), rng)),
        lambda a, rng: shaped_like(a, printed_page(rng)),
    ],
}


def planted(name, count, seed, share=0.01):
    """Images, and each one's fault or "". The faults, and the ways of making each, take turns."""
    rng = np.random.default_rng(seed)
    images, faults = SETS[name](rng, count), np.full(count, "", object)
    for turn, at in enumerate(rng.choice(count, round(share * count), replace=False)):
        lap, kind = divmod(turn, len(FAULTS))
        faults[at] = list(FAULTS)[kind]
        ways = FAULTS[faults[at]]
        made = ways[(lap + seed) % len(ways)](images[at], rng)
        images[at] = np.clip(np.round(made), 0, 255).astype(np.uint8)
    return images, faults


def report(name, count, seeds, share, extractor):
    trials = []
    for seed in seeds:
        images, faults = planted(name, count, seed, share)
        trials.append((ow.screen_images(images, extractor=extractor).flagged, faults))
    found = [flagged[faults != ""].mean() for flagged, faults in trials]
    alarms = [flagged[faults == ""].mean() for flagged, faults in trials]
    flagged, faults = map(np.concatenate, zip(*trials, strict=True))
    kinds = ", ".join(f"{kind} {flagged[faults == kind].mean():.0%}" for kind in FAULTS)
    print(
        f"{name}: found {np.mean(found):.1%} (least {min(found):.1%}), "
        f"clean flagged {np.mean(alarms):.2%} (most {max(alarms):.2%})\n  {kinds}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--count", type=int, default=4800)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--share", type=float, default=0.01)
    parser.add_argument("--extractor", help="a pretrained model's name, or 'pixels'")
    options = parser.parse_args()
    network = options.extractor and ow.images.PretrainedExtractor(options.extractor)
    if options.extractor == "pixels":
        network = ow.images.FlattenExtractor()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for chosen in options.sets:
        report(chosen, options.count, seeds, options.share, network)
