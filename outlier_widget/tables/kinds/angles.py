"""Columns that wrap, such as compass bearings, where 359 lies next to 1."""

import re
from dataclasses import dataclass

import numpy as np

from ...support.arrays import Floats, Ints
from ..values.durations import DAY
from .counters import words_of

_ANGLE = re.compile(
    r"(?:.* )?(?:dir|direction|heading|bearing|azimuth|course|aspect|angle|phase|yaw|hue|wd|wdir"
    r"|lon|long|lng|longitude|deg|degrees|rad|radians)(?: .*)?"
)
_HOUR = re.compile(r"(?:.* )?hour(?: of day)?")
_TURNS = ((0, 360), (-180, 360), (0, 2 * np.pi), (-np.pi, 2 * np.pi))  # start and period
SECTORS = 24  # of a turn, in which values are counted
_SEAM = (0, SECTORS - 1)
GLANCE = 1000  # values
ROUNDING = 1e-3  # of a turn, by which a rounded π may overshoot
LEAST_AT_EACH_END = 3  # values; fewer could be plain outliers, unless the name says otherwise
STRAYS, NAMED_STRAYS = 0.005, 0.1  # the share of the values that may lie outside the turn
LEAST_PULL = 0.5  # the length of the mean direction, below which there is no side to gather on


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
    strays = int(NAMED_STRAYS / 2 * len(glance)) if named else 1
    inner = glance[strays : len(glance) - strays]
    low, high = (float(inner[0]), float(inner[-1])) if len(inner) else (np.nan, np.nan)
    for start, period in turns:
        slack, sector = ROUNDING * period, 2 * period / SECTORS
        inside = start - slack <= low and high <= start + period + slack
        spans = named or (low < start + sector and high > start + period - sector)
        # Values that gather in the middle of the turn, as standardised ones do, need no wrap.
        if not (inside and spans) or _gathering(_counts((glance - start) / period))[1] in _SEAM:
            continue
        if wrap := _wrap_of(values, start, period, named=named):
            return wrap
    return None


def _counts(shares: Floats) -> Ints:
    """In each sector, of the values that lie within the turn."""
    inside = shares[np.abs(shares - 0.5) <= 0.5 + ROUNDING]
    return np.bincount(np.clip(inside * SECTORS, 0, SECTORS - 1).astype(np.intp), minlength=SECTORS)


def _gathering(counts: Ints) -> tuple[complex, int]:
    """The mean direction, and the sector across from it."""
    middles = np.exp(2j * np.pi * (np.arange(SECTORS) + 0.5) / SECTORS)
    pull = complex(counts @ middles / max(counts.sum(), 1))
    return pull, int((np.angle(pull) / (2 * np.pi) + 0.5) % 1 * SECTORS)


def _wrap_of(values: Floats, start: float, period: float, *, named: bool) -> Wrap | None:
    # Unless the name says that it is an angle, a 0 is likelier to mean missing than north.
    shares = (values[np.isfinite(values) & (named | (values != 0))] - start) / period
    counts = _counts(shares)
    if counts.sum() < (1 - (NAMED_STRAYS if named else STRAYS)) * len(shares):
        return None
    pull, opposite = _gathering(counts)
    seam, across = min(counts[0], counts[-1]), np.roll(counts, 1 - opposite)[:3].sum()
    # A long tail that happens to end near 360 is thinner at its end than half a turn away.
    if seam < (1 if named else LEAST_AT_EACH_END) or seam <= across or abs(pull) < LEAST_PULL:
        return None
    centre = start + np.angle(pull) / (2 * np.pi) % 1 * period
    return Wrap(float(start), float(period), float(centre))
