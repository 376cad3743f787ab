"""Many series end to end in one array, so that no work is done series by series."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from ....support.arrays import Bools, Floats, Ints, places_within

Result = TypeVar("Result")
SIGN_BIT = np.uint32(1 << 31)


@dataclass(frozen=True, eq=False)
class Lanes:
    """Items by series and then by time. Series `i` takes the places `bounds[i]:bounds[i + 1]`.

    `at` is each place's time and `wall` its time by the local clock, in seconds if they are dates.
    """

    items: Ints
    bounds: Ints
    at: Floats
    wall: Floats
    dated: bool
    in_order: bool = False  # whether places and items are the same thing
    _kept: dict[Hashable, object] = field(default_factory=dict)

    def kept(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """What every column on these lanes needs, worked out by the first."""
        if key not in self._kept:
            self._kept[key] = make()
        return cast(Result, self._kept[key])

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def counts(self) -> Ints:
        return np.diff(self.bounds)

    @cached_property
    def lane(self) -> Ints:
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    @cached_property
    def firsts(self) -> Ints:
        """The first place of each series that has any."""
        return self.bounds[:-1][self.counts > 0]

    @cached_property
    def ends(self) -> Floats:
        """The first time of each series, and the last; 0 if it has none."""
        ends, held = np.zeros((2, len(self.counts))), self.counts > 0
        ends[:, held] = self.at[self.firsts], self.at[self.bounds[1:][held] - 1]
        return ends

    @cached_property
    def gaps(self) -> Floats:
        """The time since the place before; 0 at the start of a series."""
        gaps = np.diff(self.at, prepend=self.at[:1])
        gaps[self.firsts] = 0
        return gaps

    @cached_property
    def step(self) -> Floats:
        """Each series' usual time between readings; NaN if it has only one time."""
        return np.asarray(self.gap_quantiles(0.5)[0])

    def gap_quantiles(self, *shares: float) -> Floats:
        some = self.thinned()
        some = some[self.gaps[some] > 0]
        return quantiles_by(self.lane[some], self.gaps[some], len(self.counts), *shares)

    def thinned(self, most: int = 2048) -> Ints:
        """About `most` places of each series, scattered so as to fall in with no cycle."""

        def scatter() -> Ints:
            kept = np.minimum(self.counts, most)
            stride = np.repeat(self.counts / np.maximum(kept, 1), kept)
            jitter = np.random.default_rng(0).random(len(stride)) * np.floor(stride)
            offsets = (places_within(kept) * stride).astype(np.int64) + jitter.astype(np.int64)
            return np.asarray(np.repeat(self.bounds[:-1], kept) + offsets)

        return self.kept(("thinned", most), scatter)

    def ordered(self, values: Floats) -> Floats:
        """A value per item as a value per place."""
        return values if self.in_order else values[self.items]

    def spread(self, per_lane: Floats) -> Floats:
        """A value per series as one per place; a lone series is left to broadcast."""
        return per_lane if len(per_lane) == 1 else np.repeat(per_lane, self.counts)

    def total(self, values: Floats | Bools) -> Floats:
        totals = np.zeros(len(self.counts))
        if len(self):
            # Sums of floats are pairwise, and so precise enough.
            kind = values.dtype if values.dtype.kind == "f" else np.int32
            totals[self.counts > 0] = np.add.reduceat(values, self.firsts, dtype=kind)
        return totals

    def count(self, chosen: Bools) -> Floats:
        return self.counts if chosen.all() else self.total(chosen)

    def read(self, readings: Floats, usable: Bools) -> tuple["Lanes", Floats]:
        """The same series with only the usable readings, and those."""
        return (self, readings) if usable.all() else (self.only(usable), readings[usable])

    def only(self, kept: Bools | Ints) -> "Lanes":
        """The same series with only some places: a mask, or ascending places."""
        places = np.flatnonzero(kept) if kept.dtype == np.bool_ else kept
        at = self.at[places]
        wall = at if self.wall is self.at else self.wall[places]
        return Lanes(self.items[places], np.searchsorted(places, self.bounds), at, wall, self.dated)

    def around(self, place: int) -> tuple[int, int]:
        """The start and stop of a place's series."""
        lane = self.lane[place]
        return int(self.bounds[lane]), int(self.bounds[lane + 1])

    def clusters(self, places: Ints, apart: int) -> list[Ints]:
        """Ascending places, cut where they are more than `apart` or in different series."""
        cuts = (np.diff(places) > apart) | (np.diff(self.lane[places]) != 0)
        return np.split(places, np.flatnonzero(cuts) + 1) if len(places) else []


def _sorted_by(codes: Ints, values: Floats, sizes: Ints) -> tuple[Ints, Callable[[Ints], Floats]]:
    """Where each code starts among the values sorted by code, and what gives those at places."""
    width, values = int(sizes.max()), values.astype(np.float32)
    if len(sizes) * width <= 2 * len(values) and (codes[1:] >= codes[:-1]).all():
        lines = np.full((len(sizes), width), np.nan, np.float32)
        lines[np.arange(width, dtype=np.int32) < sizes[:, None].astype(np.int32)] = values
        lines.sort()
        return width * np.arange(len(sizes)), lines.take
    # One sort of both, packed into 64 bits, beats a lexsort.
    bits = values.view(np.uint32)
    bits ^= (bits.view(np.int32) >> 31).view(np.uint32) | SIGN_BIT
    packed = codes.astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= bits
    packed.sort()

    def unpacked(places: Ints) -> Floats:
        bits = packed[places].astype(np.uint32)
        bits ^= (~bits.view(np.int32) >> 31).view(np.uint32) | SIGN_BIT
        return bits.view(np.float32)

    return np.cumsum(sizes) - sizes, unpacked


def quantiles_by(codes: Ints, values: Floats, count: int | Ints, *shares: float | Floats) -> Floats:
    """A line per share, with each code's quantile; NaN where it is absent.

    `count` is that of the codes, or of each one's values if that is known.
    """
    sizes = np.bincount(codes, minlength=count) if isinstance(count, int) else count
    if not len(values):
        return np.full((len(shares), len(sizes)), np.nan)
    starts, ordered = _sorted_by(codes, values, sizes)
    places = np.array([starts + share * (sizes - 1) for share in shares]) * (sizes > 0)
    below = places.astype(np.intp)
    low, high = ordered(below), ordered(below + (places > below))
    return np.where(sizes > 0, low + (high - low.astype(np.float64)) * (places - below), np.nan)
