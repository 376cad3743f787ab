"""How far a series had been from its middle by each time. What it has done before is less news."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints
from ...stored import Stored
from .lanes import Lanes

ERAS = 32  # equal parts of the fitted time; a new record counts from the next on
LEAST_NEWS, MOST_NEWS = 0.6, 1.25  # so that a record only reorders episodes of about one size


@dataclass(frozen=True)
class Records(Stored):
    """Per series: its `middle`, its first and last `times`, and a record by era.

    The first era has no past, and so is held to the whole series, as times outside the fit are.
    """

    middle: Floats
    times: Floats
    farthest: Floats

    @classmethod
    def fit(cls, lanes: Lanes, rest: Floats, middle: Floats) -> "Records":
        farthest = np.zeros((len(middle), ERAS), np.float32)
        records = cls(middle, lanes.ends, farthest)

        def cut() -> tuple[Ints, Ints]:
            cells = ERAS * lanes.lane + records._eras(lanes.lane, lanes.at)
            starts = np.flatnonzero(np.diff(cells, prepend=-1))
            return starts, cells[starts]

        starts, cells = lanes.kept("eras", cut)
        farthest.flat[cells] = np.maximum.reduceat(np.abs(rest - lanes.spread(middle)), starts)
        farthest[:] = np.roll(np.maximum.accumulate(farthest, axis=1), 1, axis=1)
        return records

    def _eras(self, lane: Ints, at: Floats) -> Ints:
        began, ended = self.times[:, lane]
        along = np.clip((at - began) / np.maximum(ended - began, 1e-200), 0, 1)
        return np.asarray(np.minimum(ERAS * along, ERAS - 1) * (at <= ended), np.int64)

    def news(self, lanes: Lanes, places: Ints, rest: Floats) -> Floats:
        """A weight for the readings at `places`: above 1 where they set a record."""
        lane = lanes.lane[places]
        record = self.farthest[lane, self._eras(lane, lanes.at[places])].astype(np.float64)
        ratio = np.abs(rest[places] - self.middle[lane]) / np.maximum(record, 1e-30)
        return np.asarray(np.clip(ratio, LEAST_NEWS, MOST_NEWS))
