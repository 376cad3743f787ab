"""Regions of like size are stacked, so that one numpy call measures many."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil, log2, prod

import numpy as np
from numpy.typing import NDArray

from ...support.arrays import slices
from .ranges import EIGHT_BIT, Pixels, Range

Regions = Sequence[Pixels] | Pixels
"""Arrays of (C, H, W), which may be the layers of one array."""

CHUNK = 1 << 18
"""Cells worked on at a time: few enough to stay in cache, enough to outweigh a call's cost."""


@dataclass(frozen=True)
class Stack:
    """Regions as (n, C, H, W), each in the top left corner of its layer.

    Eight-bit data is padded with 0. All other data is float, with NaN for padding and infinity.
    """

    pixels: Pixels
    sizes: NDArray[np.int64]
    value_range: Range

    @property
    def eight_bit(self) -> bool:
        return bool(self.pixels.dtype == np.uint8)

    @cached_property
    def ragged(self) -> bool:
        return bool((self.sizes != self.pixels.shape[2:]).any())

    @property
    def cells(self) -> Pixels:
        """A line of values per region, in no particular order."""
        count = len(self.pixels)
        return self.pixels.ravel("K")[None] if count == 1 else self.pixels.reshape(count, -1)


@lru_cache(maxsize=4096)
def _size_class(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """Sides within a factor of √2 share a class, which bounds the padding."""
    channels, height, width = shape
    return channels, ceil(2 * log2(max(height, 8))), ceil(2 * log2(max(width, 8)))


def shapes_of(regions: Regions) -> NDArray[np.int64]:
    if isinstance(regions, np.ndarray):
        return np.tile(regions.shape[1:], (len(regions), 1))
    return np.array([side for region in regions for side in region.shape]).reshape(-1, 3)


def stacks(regions: Regions, value_range: Range) -> Iterator[tuple[list[int] | slice, Stack]]:
    """Stacks of regions of one storage type, each with its regions' positions."""
    if isinstance(regions, np.ndarray):
        for part in slices(len(regions), regions[0].size, CHUNK):
            yield part, _stack(regions[part], value_range)
        return
    shapes = [region.shape for region in regions]
    class_of = {shape: _size_class(shape) for shape in set(shapes)}
    classes = defaultdict(list)
    for position, shape in enumerate(shapes):
        classes[class_of[shape]].append(position)
    for size_class, positions in classes.items():
        largest = max(prod(shape) for shape, its in class_of.items() if its == size_class)
        for part in slices(len(positions), largest, CHUNK):
            chosen = positions[part]
            yield chosen, _stack([regions[position] for position in chosen], value_range)


def _stack(regions: Regions, value_range: Range) -> Stack:
    storage = regions[0].dtype
    eight_bit = storage == np.uint8 and value_range == EIGHT_BIT
    working = storage if eight_bit else np.result_type(storage, np.float32)
    shapes = shapes_of(regions)
    sizes = shapes[:, 1:]
    if (shapes == shapes[0]).all():
        pixels = regions[0][None] if len(regions) == 1 else np.ascontiguousarray(regions)
        pixels = pixels.astype(working, copy=False)
    else:
        shape = (len(regions), shapes[0][0], *sizes.max(axis=0))
        pixels = np.full(shape, 0 if eight_bit else np.nan, working)
        for layer, region in zip(pixels, regions, strict=True):
            layer[:, : region.shape[1], : region.shape[2]] = region
    if storage.kind == "f" and (infinite := np.isinf(pixels)).any():
        pixels = np.where(infinite, np.nan, pixels)
    return Stack(pixels, sizes, value_range)
