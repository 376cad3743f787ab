"""What a series had done by each time. What it has done before is less news."""

from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints, slices
from .layout import Lanes

ERAS = 32  # equal parts of the fitted time; a new record counts from the next on
LEAST_NEWS, MOST_NEWS = 0.6, 1.25  # so that a record only reorders episodes of about one size
MOST_STRETCHES, STRETCH = 128, 16  # equal parts of it again, and their least readings
NO_PAST = 0.1  # of the stretches: the first are held to the whole series
NOVEL_SHARE = 0.9  # of the stretches are less novel than one with a weight of about 1
LEAST_NOVELTY, NOVELTY_POWER = 0.05, 0.4
ALIKE = 0.05  # of a series' spread: highs that differ by less are alike, however even they all are


@dataclass(frozen=True)
class Records:
    """Per series: its `middle`, its first and last `times`, a record by era, and `novelty`.

    The first era has no past, and so is held to the whole series, as times outside the fit are.
    """

    middle: Floats
    times: Floats
    farthest: Floats
    novelty: Floats | None = None

    @classmethod
    def fit(cls, lanes: Lanes, rest: Floats) -> "Records":
        middle = lanes.total(rest) / np.maximum(lanes.counts, 1)
        high, low = _extremes(lanes, rest, ERAS) - middle[:, None]
        farthest = np.fmax.accumulate(np.nan_to_num(np.fmax(high, -low)), axis=1)
        stretches = min(MOST_STRETCHES, len(lanes) // len(middle) // STRETCH)
        novelty = _novelty(_extremes(lanes, rest, stretches)) if stretches >= ERAS else None
        return cls(middle, lanes.ends, np.roll(farthest, 1, axis=1).astype(np.float32), novelty)

    def news(self, lanes: Lanes, places: Ints, rest: Floats) -> Floats:
        """A weight for the readings at `places`: above 1 where they set a record."""
        lane, at = lanes.lane[places], lanes.at[places]
        began, ended = self.times[:, lane]
        eras = _parts(at, began, ended, ERAS) * (at <= ended)
        record = self.farthest[lane, eras].astype(np.float64)
        ratio = np.abs(rest[places] - self.middle[lane]) / np.maximum(record, 1e-30)
        return np.asarray(np.clip(ratio, LEAST_NEWS, MOST_NEWS))

    def novelty_at(self, lanes: Lanes) -> Floats:
        """A weight for each place: above 1 in a fitted stretch that is unlike all before it."""
        if self.novelty is None:
            return np.broadcast_to(np.float32(1), len(lanes))
        starts, cells = _cut(lanes, self.times, self.novelty.shape[1])
        weights = np.where(cells < 0, 1, self.novelty.take(cells))
        return weights.repeat(np.diff(starts, append=len(lanes)))


def _parts(at: Floats, began: Floats, ended: Floats, count: int) -> Ints:
    along = np.clip((at - began) / np.maximum(ended - began, 1e-200), 0, 1)
    return np.asarray(np.minimum(count * along, count - 1), np.int64)


def _cut(lanes: Lanes, times: Floats, count: int) -> tuple[Ints, Ints]:
    """Where each of `count` parts of each series' `times` starts, and which it is; -1 outside."""

    def cut() -> tuple[Ints, Ints]:
        began, ended = map(lanes.spread, times)
        cells = count * lanes.lane + _parts(lanes.at, began, ended, count)
        cells[(lanes.at < began) | (lanes.at > ended)] = -1
        starts = np.flatnonzero(np.diff(cells, prepend=-2))
        return starts, cells[starts]

    return lanes.kept(("parts", count, times.tobytes()), cut)


def _extremes(lanes: Lanes, rest: Floats, count: int) -> Floats:
    """The highest and the lowest reading, by series and part; NaN where there is none."""
    starts, cells = _cut(lanes, lanes.ends, count)
    found = np.full((2, len(lanes.counts) * count), np.nan, np.float32)
    found[:, cells] = [how.reduceat(rest, starts) for how in (np.maximum, np.minimum)]
    return found.reshape(2, -1, count)


def _novelty(extremes: Floats) -> Floats:
    """How far each stretch's high and low are from those of the earlier stretch most like it."""
    read, count = np.isfinite(extremes[0]), extremes.shape[2]
    known = np.ma.masked_invalid(extremes.astype(np.float64))
    spread = known.std(axis=2) + ALIKE * known.std(axis=(0, 2))
    points = (known / spread[..., None]).filled(0).astype(np.float32)
    earlier = np.tri(count, k=-1, dtype=np.bool_)
    earlier[: round(NO_PAST * count)] = ~np.eye(round(NO_PAST * count), count, dtype=np.bool_)
    barred, unread = (np.where(each, 0, np.inf).astype(np.float32) for each in (earlier, read))
    nearest = np.empty(read.shape, np.float32)
    for some in slices(len(read), count**2):
        high, low = np.square(points[:, some, :, None] - points[:, some, None])
        nearest[some] = (high + low + barred + unread[some, None]).min(axis=2)
    read &= np.isfinite(nearest)
    nearest = np.sqrt(np.where(read, nearest, 0))
    usual = np.maximum(np.quantile(nearest, NOVEL_SHARE, axis=1, keepdims=True), LEAST_NOVELTY)
    return np.where(read, (nearest / usual + LEAST_NOVELTY) ** NOVELTY_POWER, 1).astype(np.float32)
