"""A series in which an ordinary value can be wrong for its moment: ours, or a teacher's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from .. import stats
from ..detectors.settings import FENCES
from ..detectors.table.series import Band
from ..errors import InputError
from ..screening import Screening
from ..screening.tables import screen
from ..support.arrays import Floats
from .picking import apt_columns
from .samples import Sample, bell, take, without_outliers

LEAST_READINGS, MOST_READINGS = 24, 300  # more would not show one by one
MOST_TRIED = 12  # columns
DAYS, COLDEST_HOUR = 7, 4
PLAIN_MISFIT = 1.3  # half-widths from the band's middle, so that the gap can be seen
CYCLES, LONGEST_CYCLE = 4, 48  # a planted one comes often enough to be learnt, and stays legible
CYCLE_HEIGHT = 2  # a planted one's amplitude, in ranges of the column


class Misfit(NamedTuple):
    """A usual value, the moment at which it fits worst, and how far out of the band it then is."""

    moment: int
    value: float
    distance: float


@dataclass(frozen=True)
class Series(Sample):
    times: pl.Series

    @cached_property
    def _fit(self) -> Screening:
        readings = {"at": self.times, "value": self.values}
        return screen(readings, time="at", columns=["value"], missing_codes=[])

    def band_without(self, moment: int) -> Band:
        """What the other readings lead us to expect."""
        values = np.where(np.arange(len(self.values)) == moment, np.nan, self.values)
        band = self._fit.limits().apply({"at": self.times, "value": values}).expected_band("value")
        if band is None:
            raise InputError(
                f"This lesson needs a series that varies, and {self.names[0]} hardly does."
            )
        return band

    @cached_property
    def misfit(self) -> Misfit:
        """The upper quartile, or else the lower one, somewhere in the middle third."""
        band, count = self._fit.expected_band("value"), len(self.values)
        if band is None:
            return Misfit(0, self.values[0], 0)
        moments = np.arange(count // 3, 2 * count // 3)
        for value in np.quantile(self.values, [0.75, 0.25], method="nearest"):
            moment = int(moments[_distances(value, band)[moments].argmax()])
            distance = _distances(value, self.band_without(moment))[moment]
            if distance >= PLAIN_MISFIT:
                break
        return Misfit(moment, value, distance)


def _distances(value: float, band: Band) -> Floats:
    """From the middle of the band, in half-widths."""
    with np.errstate(divide="ignore", invalid="ignore"):
        distances: Floats = np.abs(2 * value - band.lower - band.upper) / (band.upper - band.lower)
    return np.nan_to_num(distances)


def temperatures() -> Series:
    hours = np.arange(24 * DAYS)
    cycle = -7 * np.cos(2 * np.pi * (hours - COLDEST_HOUR) / 24)
    values = np.round(15 + cycle[:, None] + 0.5 * bell(len(hours), 1, seed=4), 1)
    return Series(["temperature (°C)"], values, "", pl.Series(hours))


def take_series(data: Any, column: str | None, time: Any) -> Series:
    """The column named, or the first that follows its time. Failing that, a cycle is planted."""
    columns, times, note = _first_readings(data, time)
    if not columns:
        raise InputError("This lesson needs 1 numeric column that varies, and the data has none.")
    apt = apt_columns(columns)[:MOST_TRIED]
    tried = []
    for name in [column] if column else apt or list(columns)[:1]:
        sample = take(columns, name, 1, least=LEAST_READINGS, keep_ties=True)
        kept = times.filter(np.isfinite(columns[name]))
        tried.append(Series(sample.names, sample.rows, f"{note} {sample.note}".strip(), kept))
        if tried[-1].misfit.distance >= PLAIN_MISFIT:
            return tried[-1]
    return _with_cycle(tried[0])


def _first_readings(data: Any, time: Any) -> tuple[dict[str, Floats], pl.Series, str]:
    """The start of the table's longest series in time order, its times, and what was left out."""
    found = screen(data, time=time, methods=[FENCES])
    if found.time_candidate:
        found = found.with_settings(time=found.time_candidate)
    times = pl.Series(np.arange(found.size)) if found.times is None else found.times
    longest = int(np.bincount(found.series.codes).argmax())
    items = np.flatnonzero((found.series.codes == longest) & times.is_not_null().to_numpy())
    notes = [f"The series is {found.series.labels[longest]}."] if len(found.series) > 1 else []
    if len(items) > MOST_READINGS:
        notes.append(f"The lesson uses the first {MOST_READINGS} of {len(items):,} rows.")
    items = items[times[items].rank("ordinal").arg_sort()[:MOST_READINGS]]
    columns = {name: cells[items] for name, cells in zip(found.names, found.numbers, strict=True)}
    return columns, times[items], " ".join(notes)


def _with_cycle(series: Series) -> Series:
    sample = without_outliers(series, stats.quantile_range(series.values).flags)
    (name,), steps = sample.names, np.arange(len(sample.values))
    period = min(len(steps) // CYCLES, LONGEST_CYCLE)
    spread = np.ptp(sample.values) or np.ptp(series.values)
    cycle = CYCLE_HEIGHT * spread * np.sin(2 * np.pi * steps / period)
    note = f"{sample.note} The order of the rows says too little, so a cycle is added.".strip()
    return Series([f"{name} + a cycle"], sample.rows + cycle[:, None], note, pl.Series(steps))
