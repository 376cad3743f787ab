"""A table's items on their time axis, series by series."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Floats, Ints
from .clock import Clock
from .layout import Lanes


@dataclass(frozen=True)
class TimeAxis:
    """Items with a `wrong` time are on no lane. `instead` is the time that each may have had."""

    clock: Clock
    lanes: Lanes
    wrong: Ints
    instead: Floats

    @classmethod
    def of(cls, clock: Clock, codes: Ints, count: int, span: float = 0) -> "TimeAxis":
        """`codes` give each item's series, or -1. `span` is the time that the fit covered."""
        misplaced, right = clock.misplaced(codes + 1, count + 1 if count > 1 else 1)
        wrong = np.union1d(clock.strays(span), misplaced)
        instead = np.full(len(wrong), np.nan)
        instead[wrong.searchsorted(misplaced)] = right
        usable = np.isfinite(clock.at) & (codes >= 0)
        usable[wrong] = False
        return cls(clock, clock.lanes(codes, count, usable), wrong, instead)

    @cached_property
    def place_of(self) -> Ints:
        """Each item's place on the lanes, or -1."""
        places = np.full(len(self.clock.at), -1, np.int32)
        places[self.lanes.items] = np.arange(len(self.lanes), dtype=np.int32)
        return places
