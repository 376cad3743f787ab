"""Each column sorted once within each group, so that every later quantile is a look-up."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from outlier_widget.stats.order import sample_sizes, value_at
from outlier_widget.support.arrays import Floats, Ints, slices
from outlier_widget.support.workers import threaded

from .groups import Groups

# Groups within 12% of each other's size share a block, which bounds the padding.
SIZE_STEP, LEAST_SIZE = 1.12, 8


@dataclass(frozen=True)
class Bucket:
    """Groups of like size. `blocks[column]` has a sorted line per group, padded with NaN."""

    groups: Ints
    blocks: Floats


@dataclass(frozen=True)
class Gathering:
    """Where a block's values come from: `items`, or else the whole column, less the `padding`."""

    shape: tuple[int, ...]
    items: Ints | None = None
    padding: Ints | None = None

    def fill(self, block: Floats, column: Floats) -> None:
        if self.items is None:
            block[0] = column
        else:
            column.take(self.items, out=block, mode="clip")
        if self.padding is not None:
            block.ravel()[self.padding] = np.nan


class SortedColumns:
    """The finite values of each column and group, in ascending order."""

    def __init__(self, columns: Sequence[Floats], groups: Groups, items: Ints | None) -> None:
        self.shape = (len(groups), len(columns))
        gatherings = list(_gatherings(groups, items))
        self.buckets = [
            Bucket(members, np.empty((len(columns), *gathering.shape)))
            for members, gathering in gatherings
        ]

        self.counts = np.empty(self.shape, np.int64)

        def sort(part: slice) -> None:
            # These columns stay in the cache while all their buckets are filled.
            lines = [np.asarray(values, dtype=np.float64) for values in columns[part]]
            for bucket, (_, gathering) in zip(self.buckets, gatherings, strict=True):
                blocks = bucket.blocks[part]
                for block, values in zip(blocks, lines, strict=True):
                    gathering.fill(block, values)
                self.counts[bucket.groups, part] = _sort_finite(blocks).T

        height = sum(math.prod(gathering.shape) for _, gathering in gatherings)
        threaded(sort, slices(len(columns), height), len(columns) * height)

    def summarise(
        self,
        summary: Callable[[Floats], Sequence[np.ndarray]],
        parts: int,
        columns: slice = slice(None),
    ) -> Floats:
        """Apply `summary` to all sorted lines; the result is (parts, groups, columns)."""
        width = len(range(self.shape[1])[columns])
        result = np.empty((parts, self.shape[0], width))
        for bucket in self.buckets if width else ():
            lines = bucket.blocks[columns].reshape(-1, bucket.blocks.shape[2])
            found = np.asarray(summary(lines)).reshape(parts, width, len(bucket.groups))
            result[:, bucket.groups] = found.transpose(0, 2, 1)
        return result

    def finite(self, column: int) -> Floats:
        """The sorted values of a column that is not split into groups."""
        line: Floats = self.buckets[0].blocks[column, 0, : self.counts[0, column]]
        return line


def _gatherings(groups: Groups, items: Ints | None) -> Iterator[tuple[Ints, Gathering]]:
    """For each bucket, its groups and their items, a line a group."""
    if len(groups) == 1:
        count = len(groups.codes if items is None else items)
        yield (
            np.zeros(1, dtype=np.int64),
            Gathering((1, count), None if items is None else items[None]),
        )
        return
    codes = groups.codes if items is None else groups.codes[items]
    # numpy's stable sort is a radix sort for 16-bit keys.
    order = np.argsort(codes.astype(np.uint16) if len(groups) < 2**16 else codes, kind="stable")
    order = order if items is None else items[order]
    sizes = np.bincount(codes, minlength=len(groups))
    starts = np.cumsum(sizes) - sizes
    size_class = np.ceil(np.log(np.maximum(sizes, LEAST_SIZE)) / np.log(SIZE_STEP))
    for each in np.unique(size_class):
        members = np.flatnonzero(size_class == each)
        places = np.arange(max(1, sizes[members].max()))
        lines = order.take(starts[members, None] + places, mode="clip")
        yield members, Gathering(lines.shape, lines, np.flatnonzero(places >= sizes[members, None]))


def _sort_finite(blocks: Floats) -> Ints:
    """Sort each line with NaN for an infinity, and count its other values."""
    blocks.sort()
    lines = blocks.reshape(math.prod(blocks.shape[:-1]), blocks.shape[-1])
    counts = sample_sizes(lines)
    if np.isinf([value_at(lines, 0 * counts), value_at(lines, counts - 1)]).any():
        blocks[np.isinf(blocks)] = np.nan
        return _sort_finite(blocks)
    return counts.reshape(blocks.shape[:-1])
