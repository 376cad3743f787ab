"""Stretches of series laid out with margins, so that a running window is a few array slices.

A window's result depends only on the readings under it, never on where a sheet begins.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Bools, Floats, Ints, places_within
from .layout import Lanes

FAN = 5  # each window is this many times as wide as the one before: 5, 25, 125 and 625 readings
MARGINS = {1: 18, 2: 24, 3: 76, 4: 324}  # by depth: how far the widest windows look
SHEET_PLACES = 1 << 16  # a sheet's arrays stay in a core's cache
BLOCKS = 64  # the stretches of a series that show what it usually reaches
LEAST_REDUCED = 16  # readings in a block, from which it is quicker to reduce it where it lies
LONGEST_BLOCK = 256  # readings; in longer ones, rare events would pass for usual


def depth_for(counts: Ints) -> Ints:
    """How many widths of window fit into series of these lengths."""
    return np.searchsorted(FAN ** np.arange(2, len(MARGINS) + 1), counts, "right") + 1


@dataclass(frozen=True)
class Sheet:
    """Spans of series of one depth. A series' ends are mirrored into the margins."""

    depth: int
    lanes: Ints  # of each span
    lengths: Ints  # of each span, with its margins
    source: Ints  # the place that each cell reads
    core: Bools | slice  # the cells outside the margins
    places: Ints | slice  # theirs

    @classmethod
    def of(cls, lanes: Lanes, depth: int, lane: Ints, starts: Ints, stops: Ints) -> "Sheet":
        margin = MARGINS[depth]
        lengths = stops - starts + 2 * margin
        first, last = lanes.bounds[lane], lanes.bounds[lane + 1] - 1
        heads = np.cumsum(lengths) - lengths
        source = np.arange(lengths.sum()) + np.repeat(starts - margin - heads, lengths)
        rim = np.arange(margin)
        rims = np.hstack([heads[:, None] + rim, (heads + lengths - margin)[:, None] + rim])
        lap = np.maximum(2 * (last - first), 1)[:, None]
        offsets = (source[rims] - first[:, None]) % lap
        source[rims] = first[:, None] + np.minimum(offsets, lap - offsets)
        if len(lane) == 1:
            return cls(depth, lane, lengths, source, slice(margin, -margin), slice(*starts, *stops))
        core = np.ones(len(source), np.bool_)
        core[rims] = False
        return cls(depth, lane, lengths, source, core, _as_slice(source[core]))

    @cached_property
    def _core_lengths(self) -> Ints:
        return self.lengths - 2 * MARGINS[self.depth]

    @cached_property
    def core_cells(self) -> Ints:
        return np.arange(len(self.source), dtype=np.int32)[self.core]

    def over_core(self, per_span: Floats) -> Floats:
        return per_span if len(per_span) == 1 else per_span.repeat(self._core_lengths)

    def spread(self, per_span: Floats) -> Floats:
        """A value per span as one per cell; a lone value is left to broadcast."""
        return per_span if len(per_span) == 1 else per_span.repeat(self.lengths)


def _as_slice(places: Ints) -> Ints | slice:
    """Ascending places are quicker to fill as a slice, if they have no gap."""
    first, last = int(places[0]), int(places[-1])
    return slice(first, last + 1) if last - first == len(places) - 1 else places


def sheets(lanes: Lanes, depths: Ints) -> list[Sheet]:
    """Sheets that cover every place once."""

    def lay_out() -> list[Sheet]:
        pieces = -(-lanes.counts // SHEET_PLACES)
        lane = np.repeat(np.arange(len(pieces)), pieces)
        starts = lanes.bounds[lane] + places_within(pieces) * SHEET_PLACES
        stops = np.minimum(starts + SHEET_PLACES, lanes.bounds[lane + 1])
        return _packed(lanes, depths, lane, starts, stops)

    return lanes.kept(("sheets", depths.tobytes()), lay_out)


@dataclass(frozen=True)
class Blocks:
    """A sheet, and equally many blocks of each series on it. The arrays are by series and block."""

    sheet: Sheet
    lanes: Ints
    starts: Ints
    lengths: Ints

    @cached_property
    def _layers(self) -> tuple[Ints, Floats] | None:
        """For short blocks: a layer for each cell of the longest, and its weight in each mean."""
        if self.lengths.min() >= LEAST_REDUCED:
            return None
        along = np.arange(self.lengths.max())[:, None, None]
        cells = self.starts + np.minimum(along, self.lengths - 1)
        return cells, ((along < self.lengths) / self.lengths).astype(np.float32)

    def cells(self, line: Floats) -> Floats:
        """A line of the sheet, laid out for `reduce` and `means`."""
        return line.take(self._layers[0]) if self._layers else line

    def reduce(self, how: np.ufunc, cells: Floats) -> Floats:
        if self._layers:
            return np.asarray(how.reduce(cells))
        ends = np.stack([self.starts, self.starts + self.lengths], axis=2)
        return np.asarray(how.reduceat(cells, ends.ravel(), dtype="f4").reshape(ends.shape)[..., 0])

    def means(self, cells: Floats | Bools) -> Floats:
        if self._layers:
            return np.asarray(np.einsum("ijk,ijk->jk", cells, self._layers[1]))
        return self.reduce(np.add, cells) / self.lengths.astype(np.float32)

    def spread(self, per_series: Floats) -> Floats:
        """To go with `cells`."""
        return per_series[:, None] if self._layers else self.sheet.spread(per_series)


def block_length(counts: Ints) -> Ints:
    return np.asarray(np.clip(counts // BLOCKS, 1, LONGEST_BLOCK))


def blocks(lanes: Lanes) -> list[Blocks]:
    """Blocks that tile a short series, and are scattered over a long one."""
    return lanes.kept("blocks", lambda: _blocks(lanes))


def _blocks(lanes: Lanes) -> list[Blocks]:
    depths, found = depth_for(lanes.counts), []
    long = lanes.counts > 2 * BLOCKS * LONGEST_BLOCK
    short = np.flatnonzero(~long & (lanes.counts > 0))
    short = short[np.argsort(lanes.counts[short], kind="stable")]  # a sheet's blocks are then alike
    for sheet in _packed(lanes, depths, short, lanes.bounds[short], lanes.bounds[short + 1]):
        count, sizes = min(BLOCKS, FAN ** (sheet.depth + 1)), lanes.counts[sheet.lanes, None]
        heads = (np.cumsum(sheet.lengths) - sheet.lengths + MARGINS[sheet.depth])[:, None]
        starts = np.arange(count) * sizes // count
        stops = np.clip(np.arange(1, count + 1) * sizes // count, starts + 1, None)
        stops = np.minimum(stops, starts + LONGEST_BLOCK)
        found.append(Blocks(sheet, sheet.lanes, heads + starts, stops - starts))
    for lane in np.flatnonzero(long):
        room = lanes.counts[lane] // BLOCKS
        jitter = np.random.default_rng(0).integers(room - LONGEST_BLOCK, size=BLOCKS)
        starts = lanes.bounds[lane] + np.arange(BLOCKS) * room + jitter
        depth = int(depths[lane])
        sheet = Sheet.of(lanes, depth, np.full(BLOCKS, lane), starts, starts + LONGEST_BLOCK)
        heads = np.cumsum(sheet.lengths) - sheet.lengths + MARGINS[depth]
        lengths = np.full((1, BLOCKS), LONGEST_BLOCK)
        found.append(Blocks(sheet, np.array([lane]), heads[None], lengths))
    return found


def _packed(lanes: Lanes, depths: Ints, lane: Ints, starts: Ints, stops: Ints) -> list[Sheet]:
    packed = []
    for depth, margin in MARGINS.items():
        spans = np.flatnonzero(depths[lane] == depth)
        lengths = stops[spans] - starts[spans] + 2 * margin
        page = (np.cumsum(lengths) - lengths) // SHEET_PLACES
        pages = np.split(spans, np.flatnonzero(np.diff(page)) + 1) if len(spans) else []
        packed += [Sheet.of(lanes, depth, lane[some], starts[some], stops[some]) for some in pages]
    return packed


def _taps(values: Floats, apart: int, count: int) -> tuple[list[Floats], Floats, Floats]:
    """Shifted views of the values, an array for a result, and the part of it that they reach."""
    reach, result = apart * (count // 2), np.empty_like(values)
    result[:reach], result[-reach:] = values[:reach], values[-reach:]
    length = len(values) - 2 * reach
    taps = [values[tap * apart : tap * apart + length] for tap in range(count)]
    return taps, result, result[reach:-reach]


def median_of_five(values: Floats, apart: int) -> Floats:
    """Repeated with taps 1, 5, 25 and 125 apart, this is Rousseeuw and Bassett's remedian."""
    (a, _, centre, _, _), result, inner = _taps(values, apart, FAN)
    low = np.minimum(values[:-apart], values[apart:])
    high = np.maximum(values[:-apart], values[apart:])
    low = np.maximum(low[: len(a)], low[3 * apart :])
    high = np.minimum(high[: len(a)], high[3 * apart :])
    np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), centre), out=inner)
    return result


def mean_of_five(values: Floats, apart: int) -> Floats:
    (a, b, c, d, e), result, inner = _taps(values, apart, FAN)
    np.add(a, b, out=inner)
    for tap in (c, d, e):
        inner += tap
    inner *= 1 / FAN
    return result


def rise(values: Floats, reach: int) -> Floats:
    """The value `reach` cells on, less the value `reach` cells back."""
    (before, _, after), result, inner = _taps(values, reach, 3)
    np.subtract(after, before, out=inner)
    return result
