"""Small pictures for the browser."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from . import decode
from .ranges import EIGHT_BIT, Pixels, Range, guess_range

MAX_SIDE = 8192
# Pictures this small are looked at pixel by pixel, where JPEG's artefacts would mislead.
_LOSSLESS_PIXELS = 96 * 96
_USUAL_JPEG = {"quality": 88, "subsampling": "4:2:0"}
# At full size a picture is looked at pixel by pixel, and the usual quality would smooth its noise.
_FAITHFUL_JPEG = {"quality": 98, "subsampling": "4:4:4"}
_MISSING_COLOUR = (255, 0, 255)
_BOX_COLOUR, _BEYOND_COLOUR = (255, 210, 63), (84, 90, 100)
_LARGEST_CLOSE_UP, _SIDE_TO_OUTLINE = 640, 48
# A close-up is this many times as wide as its box, and at least this share of the picture.
_SURROUNDINGS, _LEAST_SHARE = 1.4, 0.12
# In sizes of the picture: how far off it a box is drawn, and how far into it the view then reaches.
_FARTHEST, _INSIDE = 1.0, 0.15


class BoxOutline(TypedDict):
    """A box in fractions of its image's width and height."""

    item: int
    label: str | None
    x0: float
    y0: float
    x1: float
    y1: float


def display_range(value_range: Range, brightest: float) -> Range:
    """Data that fills under half of its range, as a microscope's often does, is stretched."""
    low, high = value_range
    return (low, brightest) if low < brightest < (low + high) / 2 else value_range


def to_picture(pixels: Pixels, value_range: Range) -> Image.Image:
    """Gray from the first of one or two channels, else colour from the first three."""
    shown = pixels[:3] if len(pixels) >= 3 else pixels[:1]
    if shown.dtype != np.uint8 or value_range != EIGHT_BIT:
        low, high = value_range
        with np.errstate(all="ignore"):
            levels = (shown.astype(np.float32) - low) * (255 / (high - low))
        missing = ~np.isfinite(levels).all(axis=0)
        if missing.any():
            levels = np.where(missing, np.reshape(_MISSING_COLOUR, (3, 1, 1)), levels)
        shown = levels.clip(0, 255).round().astype(np.uint8)
    return Image.fromarray(shown[0] if len(shown) == 1 else shown.transpose(1, 2, 0))


def crop(pixels: Pixels, corners: NDArray[np.float64]) -> Pixels:
    """The part of a box's window that lies in the image, which may be nothing."""
    window = np.nan_to_num([*np.floor(corners[:2]), *np.ceil(corners[2:])])
    x0, y0, x1, y1 = window.clip(0, max(pixels.shape)).astype(int)
    return pixels[:, y0:y1, x0:x1]


def thumbnail_file(
    pixels: Pixels | None, value_range: Range, size: int, box: NDArray[np.float64] | None = None
) -> tuple[bytes, str]:
    """At most `size` pixels a side; a cross stands for no picture. Only a `box` is enlarged."""
    size = min(max(int(size), 1), MAX_SIDE)
    if pixels is None or not pixels.size:
        picture = _cross()
    elif box is not None and np.isfinite(box).all():
        picture = _close_up(pixels, value_range, box, min(size, _LARGEST_CLOSE_UP))
    else:
        picture = _reduced(pixels, value_range, size)
    picture.thumbnail((size, size))
    stream = io.BytesIO()
    if picture.width * picture.height <= _LOSSLESS_PIXELS:
        picture.save(stream, "PNG", compress_level=1)
        return stream.getvalue(), "image/png"
    whole = pixels is not None and box is None and size >= max(pixels.shape[1:])
    picture.save(stream, "JPEG", **(_FAITHFUL_JPEG if whole else _USUAL_JPEG))
    return stream.getvalue(), "image/jpeg"


def _reduced(pixels: Pixels, value_range: Range, size: int) -> Image.Image:
    step = max(1, max(pixels.shape[1:]) // (4 * size))
    return to_picture(pixels[:, ::step, ::step], value_range)


def _close_up(
    pixels: Pixels, value_range: Range, box: NDArray[np.float64], size: int
) -> Image.Image:
    """A square round a box, with its outline, that always takes in some of the picture."""
    frame = np.array(pixels.shape[:0:-1], dtype=np.float64)
    corners = np.clip(box.reshape(2, 2), -_FARTHEST * frame, (1 + _FARTHEST) * frame)
    held = np.vstack(
        [corners, np.clip(corners.mean(axis=0), _INSIDE * frame, (1 - _INSIDE) * frame)]
    )
    if (corners[0] >= 0).all() and (corners[1] <= frame).all():
        held = corners
    side = max(_SURROUNDINGS * np.ptp(held, axis=0).max(), _LEAST_SHARE * frame.max(), 2.0)
    start = (held.min(axis=0) + held.max(axis=0) - side) / 2
    first, last = np.clip([np.floor(start), np.ceil(start + side)], 0, frame)
    left, top, right, bottom = (
        np.rint((np.array([first, last]) - start) * size / side).astype(int).ravel()
    )
    picture = Image.new("RGB", (size, size), _BEYOND_COLOUR)
    part = crop(pixels, np.r_[first, last])
    if part.size and right > left and bottom > top:
        shown = _reduced(part, value_range, size).resize((right - left, bottom - top))
        picture.paste(shown, (left, top))
    width, outline = max(2, size // _SIDE_TO_OUTLINE), Image.new("L", picture.size)
    around = (corners - start) * size / side + [[-width], [width]]
    ImageDraw.Draw(outline).rectangle(around.ravel().tolist(), None, 255, width)
    # A soft shadow sets it off from light pictures; a thin hard edge breaks up when scaled down.
    picture.paste("black", mask=outline.filter(ImageFilter.GaussianBlur(width)))
    picture.paste(_BOX_COLOUR, mask=outline)
    return picture


def _cross() -> Image.Image:
    picture = Image.new("L", (512, 512), 128)
    pen = ImageDraw.Draw(picture)
    pen.line((192, 192, 320, 320), fill=215, width=16)
    pen.line((192, 320, 320, 192), fill=215, width=16)
    return picture


class PathPictures:
    """Thumbnails for a table whose rows name image files, relative to `base_folder`."""

    def __init__(self, paths: Sequence[Any] | Any, base_folder: Path | str | None = None) -> None:
        self._paths = paths
        self._base = Path(base_folder or "").absolute()
        self._working_folder = Path.cwd()

    def thumbnail(self, item: int, size: int) -> tuple[bytes, str]:
        try:
            name = Path(str(self._paths[int(item)])).expanduser()
            base = self._base if (self._base / name).exists() else self._working_folder
            pixels = decode.file_pixels(base / name, upright=True, at_least=size)
        except (ValueError, OSError, RuntimeError):
            return thumbnail_file(None, EIGHT_BIT, size)
        shown = guess_range([pixels])
        if pixels.dtype != np.uint8:
            shown = display_range(shown, float(np.fmax.reduce(pixels, axis=None)))
        return thumbnail_file(pixels, shown, size)

    def picture_of(self, item: int) -> int:
        return item

    def boxes(self, item: int) -> list[BoxOutline]:
        return []
