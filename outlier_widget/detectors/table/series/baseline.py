"""What one column usually does in each series: its season, and how far each measure reaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....support.arrays import Bools, Floats, Ints
from .layout import Lanes
from .novelty import Records
from .season import Season
from .tails import chance_for
from .units import Units
from .windows import depth_for

SMOOTH = 1.3  # times its change over one reading, that a wandering series changes over 8
WALKING = 2.4  # a random walk changes 2.8 times as much
BRIEF = 50  # readings, of which one step fills so many that it would pass for usual


@dataclass(frozen=True)
class Baseline:
    """Arrays with a value per series, last.

    `reach` and `limit` are distances from `middle`, by measure and then side: down, up.
    """

    count: Ints
    units: Units
    season: Season
    wander: Floats  # the usual change over `SLOWER` readings, in usual changes over one
    rough: Floats
    floor: Floats
    middle: Floats
    reach: Floats
    limit: Floats
    # In a series that often has spikes, how many times its limit one must be to stand alone.
    glitches: Floats
    # What the fit saw: the lowest and highest level, and how much of that was drift.
    levels: Floats
    drift: Floats
    records: Records

    @property
    def smooth(self) -> Bools:
        return self.wander > SMOOTH

    @property
    def moves(self) -> Bools:
        return np.asarray(self.smooth | (self.units.slope != 0))

    @property
    def walks(self) -> Bools:
        return self.wander > WALKING

    @cached_property
    def depth(self) -> Ints:
        return depth_for(self.count)

    @cached_property
    def chance(self) -> Floats:
        return chance_for(self.count)

    def split(self, lanes: Lanes, readings: Floats) -> tuple[Floats, Floats]:
        """The readings in units, and those less their season."""
        values = self.units.of(lanes, readings)
        season = self.season.at(lanes)
        return values, values if season is None else values - season

    def restored(self, lanes: Lanes, places: Ints, levels: Floats) -> Floats:
        """Levels with their season, in the user's units."""
        season = self.season.at(lanes, places)
        return self.units.restored(lanes, places, levels if season is None else levels + season)
