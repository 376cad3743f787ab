"""Each column sorted once within each group, so that every later quantile is a look-up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..stats.arrays import threaded
from ..stats.order import sample_sizes
from .arrays import Floats, Ints
from .data import Groups


@dataclass(frozen=True)
class Bucket:
    """Groups of like size. `blocks[column]` has a sorted line per group, padded with NaN."""

    groups: Ints
    blocks: Floats


class SortedColumns:
    """The finite values of each column and group, in ascending order."""

    def __init__(self, columns: Sequence[Floats], groups: Groups, items: Ints | None) -> None:
        self.shape = (len(groups), len(columns))
        self.buckets = [
            _sort_bucket(columns, members, layout, len(groups.codes))
            for members, layout in _layouts(groups, items)
        ]
        self.counts = self.summarise(lambda block: [sample_sizes(block)], 1)[0].astype(np.int64)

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


def _layouts(groups: Groups, items: Ints | None) -> Iterator[tuple[Ints, Ints | None]]:
    """For each bucket, its groups and their items, a line a group, padded with -1."""
    if len(groups) == 1:
        yield np.zeros(1, dtype=np.int64), None if items is None else items[None]
        return
    codes = groups.codes if items is None else groups.codes[items]
    # numpy's stable sort is a radix sort for 16-bit keys.
    order = np.argsort(codes.astype(np.uint16) if len(groups) < 2**16 else codes, kind="stable")
    order = order if items is None else items[order]
    sizes = np.bincount(codes, minlength=len(groups))
    starts = np.cumsum(sizes) - sizes
    size_class = np.ceil(np.log(np.maximum(sizes, 8)) / np.log(1.5))
    for each in np.unique(size_class):
        members = np.flatnonzero(size_class == each)
        places = np.arange(max(1, sizes[members].max()))
        layout = order.take(starts[members, None] + places, mode="clip")
        yield members, np.where(places < sizes[members, None], layout, -1)


def _sort_bucket(
    columns: Sequence[Floats], members: Ints, layout: Ints | None, count: int
) -> Bucket:
    blocks = np.empty((len(columns), *((1, count) if layout is None else layout.shape)))
    padding = np.empty(0, dtype=np.int64) if layout is None else np.flatnonzero(layout < 0)

    def sort(column: int) -> None:
        block = blocks[column]
        if layout is None:
            block[0] = columns[column]
        else:
            np.asarray(columns[column], dtype=np.float64).take(layout, out=block, mode="wrap")
            block.ravel()[padding] = np.nan
        block.sort()

    threaded(sort, range(len(columns)), blocks.size)
    lines = blocks.reshape(-1, blocks.shape[2])
    last = lines[np.arange(len(lines)), sample_sizes(lines) - 1]
    infinite = np.flatnonzero(np.isinf(lines[:, 0]) | np.isinf(last))
    lines[infinite] = np.sort(np.where(np.isinf(lines[infinite]), np.nan, lines[infinite]))
    return Bucket(members, blocks)
