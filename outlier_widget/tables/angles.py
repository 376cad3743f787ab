"""Columns that wrap, such as compass bearings, where 359 lies next to 1."""

import re
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Floats
from .counters import words_of
from .durations import DAY

_ANGLE = re.compile(
    r"(?:.* )?(?:dir|direction|heading|bearing|azimuth|course|aspect|angle|phase|yaw|hue|wd|wdir"
    r"|lon|long|lng|longitude|deg|degrees|rad|radians)(?: .*)?"
)
_HOUR = re.compile(r"(?:.* )?hour(?: of day)?")
_TURNS = ((0, 360), (-180, 360), (0, 2 * np.pi), (-np.pi, 2 * np.pi))  # start and period
SECTORS = 24
GLANCE = 1000  # values
ROUNDING = 1e-3  # of a turn, by which a rounded π may overshoot
LEAST_AT_EACH_END = 3  # values; fewer could be plain outliers, unless the name says otherwise


@dataclass(frozen=True)
class Wrap:
    """Values run from `start` for one `period`, and gather around `centre`."""

    start: float
    period: float
    centre: float

    def unwrapped(self, values: Floats) -> Floats:
        """Each angle within half a turn of the centre. One that is no angle stays as it is."""
        half = self.period / 2
        inside = np.abs(values - self.start - half) <= half + ROUNDING * self.period
        turns = np.where(inside, np.round((values - self.centre) / self.period), 0)
        return values - turns * self.period

    def wrapped(self, values: Floats) -> Floats:
        """The inverse of `unwrapped`."""
        moved = np.abs(values - self.centre) <= self.period / 2
        turns = np.where(moved, np.floor((values - self.start) / self.period), 0)
        return values - turns * self.period


def find_wrap(name: str, values: Floats, *, seconds: bool = False) -> Wrap | None:
    """How a column wraps, if its values gather across the ends of a turn."""
    words = words_of(name)
    turns = ((0, DAY),) if seconds else ((0, 24),) if _HOUR.fullmatch(words) else _TURNS
    named = not seconds and bool(_ANGLE.fullmatch(words) or _HOUR.fullmatch(words))
    # A glance at where most values lie rules out most columns without reading them whole.
    glance = np.sort(values[:: max(1, len(values) // GLANCE)])
    glance = glance[: glance.searchsorted(np.nan)]
    inner = glance[len(glance) // 20 : len(glance) - len(glance) // 20] if named else glance[1:-1]
    low, high = (float(inner[0]), float(inner[-1])) if len(inner) else (np.nan, np.nan)
    for start, period in turns:
        slack, sector = ROUNDING * period, 2 * period / SECTORS
        inside = start - slack <= low and high <= start + period + slack
        spans = named or (low < start + sector and high > start + period - sector)
        if inside and spans and (wrap := _wrap_of(values, start, period, named=named)):
            return wrap
    return None


def _wrap_of(values: Floats, start: float, period: float, *, named: bool) -> Wrap | None:
    least = 1 if named else LEAST_AT_EACH_END
    end, reach = start + period, period / SECTORS
    if np.count_nonzero((values >= end - reach) & (values <= end + ROUNDING * period)) < least:
        return None
    # Unless the name says that it is an angle, a 0 is likelier to mean missing than north.
    shares = (values[np.isfinite(values) & (named | (values != 0))] - start) / period
    inside = np.abs(shares - 0.5) <= 0.5 + ROUNDING
    if inside.mean() < (0.9 if named else 0.995):
        return None
    sectors = np.clip(shares[inside] * SECTORS, 0, SECTORS - 1).astype(np.intp)
    counts = np.bincount(sectors, minlength=SECTORS)
    pull = counts @ np.exp(2j * np.pi * (np.arange(SECTORS) + 0.5) / SECTORS) / counts.sum()
    centre = np.angle(pull) / (2 * np.pi) % 1
    across = np.roll(counts, 1 - int((centre + 0.5) % 1 * SECTORS))[:3].mean()
    seam = min(counts[0], counts[-1])
    # A long tail that happens to end near 360 is thinner at its end than half a turn away.
    if seam < least or seam <= 3 * across or abs(pull) < 0.5:
        return None
    return Wrap(float(start), float(period), float(start + centre * period))
