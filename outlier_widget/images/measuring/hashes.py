"""Hashes of images and boxes as hexadecimal text, which match DataEval's for 8-bit pictures."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image
from scipy.fft import dctn
from xxhash import xxh3_64_hexdigest

from ..inputs.sources import Source
from ..pixels.ranges import Pixels
from ..pixels.thumbnails import crop, to_picture
from ..pixels.tones import Columns
from .batch import Records
from .flags import ImageStats, flag_names

_SIDE = 8  # a hash has a bit for each cell of such a grid
_MOST_RESAMPLED = 4 * _SIDE
_LUMA = np.array([0.299, 0.587, 0.114])[:, None, None]


def _resampled(gray: Pixels, side: int) -> Pixels:
    return np.asarray(Image.fromarray(gray).resize((side, side), Image.Resampling.LANCZOS))


def _by_waves(gray: Pixels) -> Pixels:
    side = min((min(gray.shape) - 1) // _SIDE * _SIDE, _MOST_RESAMPLED)
    weights = dctn(_resampled(gray, side))[:_SIDE, :_SIDE]
    return np.asarray(weights > np.median(weights))


def _by_steps(gray: Pixels) -> Pixels:
    cells = _resampled(gray, _SIDE + 1)[:_SIDE]
    return cells[:, :-1] > cells[:, 1:]


_BITS: dict[str, Callable[[Pixels], Pixels]] = {"phash": _by_waves, "dhash": _by_steps}


def _hash(name: str, region: Pixels, value_range: tuple[float, float]) -> str:
    if name == "xxhash":
        return xxh3_64_hexdigest(region.astype("<f8").tobytes())
    if min(region.shape[1:]) <= _SIDE:
        return ""
    shown = np.asarray(to_picture(region, value_range))
    if shown.ndim == 3:
        shown = (shown.transpose(2, 0, 1) * _LUMA).sum(axis=0).astype(np.uint8)
    views = [shown]
    if name.endswith("_d4"):
        views = [np.rot90(side, turns) for side in (shown, shown[:, ::-1]) for turns in range(4)]
    return min(np.packbits(_BITS[name.removesuffix("_d4")](one)).tobytes().hex() for one in views)


def hashes(source: Source, records: Records, flags: ImageStats) -> Columns:
    """Those that `flags` asks for. A region that is unreadable or too small has an empty one."""
    found: dict[str, list[str]] = {name: [] for name in flag_names(flags & ImageStats.HASH)}
    pixels_of = lru_cache(1)(source.pixels)
    for record in records if found else ():
        region = np.empty((0, 0, 0))
        if record["storage"]:
            region, channel = crop(pixels_of(record["item"]), record["corners"]), record["channel"]
            region = region if channel < 0 else region[[channel]]
        for name, texts in found.items():
            texts.append(_hash(name, region, tuple(record["range"])) if region.size else "")
    return {name: np.array(texts) for name, texts in found.items()}
