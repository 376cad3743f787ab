"""Statistics of neighbouring pixels: sharpness, and the look that the review score compares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import slices
from .margins import margins
from .ranges import Pixels
from .spectra import WAVES, wave_weights
from .stacks import CHUNK, Stack
from .tones import Columns

GRID = 8
LOOK_SHAPES = {
    "sketch": (GRID * GRID,),
    "colour": (6,),
    "slopes": (2,),
    "bends": (2,),
    "grain": (4,),
    "black": (),
    "margins": (),
    "bars": (),
}
TINT_GRID = 4
#: Kept in half precision: the waves of the gray picture, and two hues on a coarse grid.
LIKENESS_SHAPES = {"spectrum": (WAVES, WAVES), "tints": (2, TINT_GRID, TINT_GRID)}
_GRAIN_RANKS = [3, 15, 32, 63]
_COLOUR_SIDE = 64
_LEAST_LIGHT_SPREAD = 0.01  # keeps the trend of a flat picture's hue from being 0 over 0
_DOUBLED_WHITE = 2 * 255 - 1  # where `sharpness` clips its doubled response, in gray levels
_MOST_NARROW_CHANNELS = 7  # sixteen times the sum of so many 8-bit channels still fits in 16 bits


class Gray:
    """A stack's channels summed, each region framed by a repeat of its edge pixels."""

    def __init__(self, stack: Stack) -> None:
        count, channels, height, width = stack.pixels.shape
        self.stack = stack
        whole = np.int16 if channels <= _MOST_NARROW_CHANNELS else np.int32
        working = whole if stack.eight_bit else stack.pixels.dtype
        inner: Pixels = stack.pixels[:, 0].astype(working)
        for channel in range(1, channels):
            inner += stack.pixels[:, channel]
        low, high = stack.value_range
        if low:
            inner -= channels * low
        self.level = channels * (high - low) / 255
        """What one of 255 gray levels amounts to."""
        framed = self.framed = np.empty((count, height + 2, width + 2), working)
        framed[:, 1:-1, 1:-1] = inner
        framed[:, 1:-1, 0], framed[:, 1:-1, -1] = inner[:, :, 0], inner[:, :, -1]
        framed[:, 0], framed[:, -1] = framed[:, 1], framed[:, -2]
        if stack.ragged:
            layers, (heights, widths) = np.arange(count), stack.sizes.T
            framed[layers, :, widths + 1] = framed[layers, :, widths]
            framed[layers, heights + 1] = framed[layers, heights]

    def strips(self) -> Iterator[tuple[slice, Pixels]]:
        """Bands of rows with their frame. Flattened, a band's neighbours are plain offsets."""
        count, height, width = self.framed.shape
        for rows in slices(height - 2, width, height * width if count > 1 else CHUNK // 2):
            yield rows, self.framed[:, rows.start : rows.stop + 2]


def sharpness(gray: Gray, overhangs: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The spread of the clipped Laplacian.

    `overhangs` marks the (left, top, right, bottom) sides on which a box leaves its image. Pixels
    along such a side lack a neighbour and are left out.
    """
    stack = gray.stack
    count, channels, height, width = stack.pixels.shape
    masked = stack.ragged or overhangs.any()
    ends = stack.sizes[:, ::-1] - overhangs[:, 2:]
    # Twice the Laplacian plus one level, so that 8-bit data stays whole.
    level = channels if stack.eight_bit else gray.level
    used, total, squares = np.zeros((3, count))
    for rows, strip in gray.strips():
        flat, line = strip.reshape(-1), width + 2
        threes = flat[:-2] + flat[1:-1]
        threes += flat[2:]
        response = np.empty_like(flat)
        filled = response[: len(threes) - 2 * line]
        np.multiply(flat[line + 1 : -line - 1], 9, out=filled)
        filled -= threes[: -2 * line]
        filled -= threes[line:-line]
        filled -= threes[2 * line :]
        filled += filled
        np.clip(
            filled, flat.dtype.type(-level), flat.dtype.type(_DOUBLED_WHITE * level), out=filled
        )
        values = response.reshape(strip.shape)[:, :-2, :-2].astype(float)
        skipped = None if stack.eight_bit else np.isnan(values)
        if masked:
            ys, xs = np.arange(height)[rows], np.arange(width)
            outside = ((ys < overhangs[:, 1:2]) | (ys >= ends[:, 1:]))[:, :, None] | (
                (xs < overhangs[:, :1]) | (xs >= ends[:, :1])
            )[:, None, :]
            skipped = outside if skipped is None else skipped | outside
        used += values[0].size
        if skipped is not None and skipped.any():
            np.copyto(values, 0, where=skipped)
            used -= skipped.sum(axis=(1, 2))
        values = values.reshape(count, -1)
        total += np.einsum("ij->i", values)
        squares += np.einsum("ij,ij->i", values, values)
    variance = np.maximum(squares / used - (total / used) ** 2, 0)
    return np.asarray(np.sqrt(variance) / (2 * level))


def look(gray: Gray) -> Columns:
    """What a region looks like, in units of its value range.

    `sketch` is an 8 × 8 gray picture. `slopes` and `bends` are the root mean square first and
    second differences across and down. `grain` holds four ranks, from the calmest of the 64 cells
    to the busiest, of a mixed difference that noise excites and edges hardly do. `black` is the
    share of pixels that are 0 in every channel.
    """
    stack = gray.stack
    count, _, height, width = stack.pixels.shape
    sizes = stack.sizes if stack.ragged else stack.sizes[:1]
    down, across = _cell_weights(sizes[:, 0], height), _cell_weights(sizes[:, 1], width)
    # One product takes both each row's cells and its waves.
    along = np.hstack([across, wave_weights(sizes[:, 1], width)]).transpose(0, 2, 1).copy()
    by_row = np.empty((count, height, GRID + WAVES), np.float32)
    by_column = np.zeros((6, count, GRID, width), np.float32)
    for rows, strip in gray.strips():
        maps = _local_maps(strip, 255 * gray.level)
        if not stack.eight_bit:
            maps[~np.isfinite(maps)] = 0
        by_column += down[:, :, rows] @ maps[:, :, :-2, :-2]
        np.matmul(maps[0, :, :-2, :-2], along, out=by_row[:, rows])
    pooled = by_column @ along[:, :, :GRID]
    row_tones, column_tones = by_row[:, :, :GRID], by_column[0]
    spectrum = wave_weights(sizes[:, 0], height) @ by_row[:, :, GRID:]
    cells = pooled.reshape(6, count, -1)
    energies = np.sqrt(cells[1:5].mean(axis=2)).T
    plain, bars = np.maximum(
        margins(row_tones, sizes[:, 0]), margins(column_tones.transpose(0, 2, 1), sizes[:, 1])
    ).T
    return {
        "margins": plain,
        "bars": bars,
        "sketch": cells[0],
        "slopes": energies[:, :2] / 2,
        "bends": energies[:, 2:],
        # The mixed difference multiplies white noise by 6.
        "grain": np.sqrt(np.sort(cells[5], axis=1)[:, _GRAIN_RANKS]) / 6,
        "spectrum": _in_half_precision(spectrum),
        **_colour(stack, sizes),
    }


def _in_half_precision(values: NDArray[Any]) -> NDArray[np.float16]:
    """Finite even for data far outside its stated range."""
    return np.nan_to_num(values.astype(np.float16))


def _local_maps(strip: Pixels, white: float) -> NDArray[np.float32]:
    """Gray, then five squared differences; each laid out like `strip` moved up and left by one."""
    flat, line = np.multiply(strip.reshape(-1), 1 / white, dtype=np.float32), strip.shape[2]
    length = len(flat) - 2 * line - 2
    maps = np.empty((6, len(flat)), np.float32)
    maps[:, length:] = 0
    tone, slope_x, slope_y, bend_x, bend_y, mixed = maps[:, :length]
    left, middle, right = flat[:-2], flat[1:-1], flat[2:]
    above, here, below = slice(None, -2 * line), slice(line, -line), slice(2 * line, None)
    doubled = middle + middle
    bends = left + right
    bends -= doubled
    tone[:], bend_x[:] = middle[here], bends[here]
    np.subtract(right[here], left[here], out=slope_x)
    np.subtract(middle[below], middle[above], out=slope_y)
    np.add(middle[below], middle[above], out=bend_y)
    bend_y -= doubled[here]
    np.add(bends[above], bends[below], out=mixed)
    mixed -= bend_x
    mixed -= bend_x
    np.square(maps[1:], out=maps[1:])
    return maps.reshape(6, *strip.shape)


def _cell_weights(lengths: NDArray[Any], room: int) -> NDArray[np.float32]:
    """(n, GRID, room) weights that average each of GRID equal parts of each length."""
    cell = (lengths / GRID).astype(np.float32)[:, None, None]
    starts = np.arange(GRID, dtype=np.float32)[:, None] * cell
    places = np.arange(room, dtype=np.float32)
    overlap = np.minimum(places + 1, starts + cell) - np.maximum(places, starts)
    return np.asarray(np.maximum(overlap, 0) / cell)


def _colour(stack: Stack, sizes: NDArray[np.int64]) -> Columns:
    """For red against green and yellow against blue: the mean, spread and trend with lightness."""
    count, channels, height, width = stack.pixels.shape
    step = max(1, min(height, width) // _COLOUR_SIDE)
    sample = stack.pixels[:, :3, ::step, ::step].astype(np.float32, order="C")
    if not stack.eight_bit:
        sample[~np.isfinite(sample)] = 0
    down, across = (
        _cell_weights(np.ceil(sizes[:, axis] / step), sample.shape[2 + axis]) for axis in (0, 1)
    )
    zero = (sample == 0).all(axis=1).astype(np.float32)
    black = (down @ zero @ across.transpose(0, 2, 1)).mean(axis=(1, 2))
    if channels < 3:
        return {
            "black": black,
            "colour": np.zeros((count, *LOOK_SHAPES["colour"]), np.float32),
            "tints": np.zeros((count, *LIKENESS_SHAPES["tints"]), np.float32),
        }
    cells = down[:, None] @ sample @ across.transpose(0, 2, 1)[:, None]
    low, high = stack.value_range
    red, green, blue = cells.reshape(count, 3, -1).transpose(1, 0, 2) / (high - low)
    hues = np.array([red - green, (red + green) / 2 - blue])
    light = (red + green + blue) / 3
    light -= light.mean(axis=1, keepdims=True)
    trend = (hues * light).mean(axis=2) / (light.std(axis=1) + _LEAST_LIGHT_SPREAD)
    blocks = hues.reshape(2, count, TINT_GRID, GRID // TINT_GRID, TINT_GRID, -1)
    return {
        "black": black,
        "colour": np.vstack([hues.mean(axis=2), hues.std(axis=2), trend]).T,
        "tints": _in_half_precision(np.einsum("hnyaxb->nhyx", blocks) * (TINT_GRID / GRID) ** 2),
    }
