"""Episodes as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from math import floor, isfinite, log10
from typing import Any

import numpy as np

from ...wording import LEAST_DIGITS, MOST_DIGITS
from . import kinds
from .column import Episode
from .periods import DAY, HOUR, WEEK, YEAR
from .spans import EDGE
from .steps import middle

MOST_NAMED = 6
MOST_TIMES = 50  # a larger ratio of noises means that one of them is next to nothing
STUCK_DIGITS = 6
BOTH_WAYS = 0.25  # of an episode's largest error, on its other side
CYCLES = {
    HOUR: "that time of the hour",
    DAY: "that time of day",
    WEEK: "that time of the week",
    YEAR: "that time of year",
}


@dataclass(frozen=True)
class Dial:
    """How finely times are written: as the usual `step` needs, with the year if `span` does."""

    step: float
    span: float

    def one(self, time: Any) -> str:
        if not isinstance(time, date):
            # A twelfth of a year needs no more than 2015.417.
            return f"{round(time, 2 - _whole_digits(min(self.step, 1))):.15g}"
        day = f"{time.day} {time:%b}" + f" {time.year}" * (self.span > YEAR / 2)
        return f"{day} {self._clock(time)}".strip()

    def _clock(self, time: date) -> str:
        if not isinstance(time, datetime) or (self.step >= DAY and not (time.hour or time.minute)):
            return ""
        if self.step < 1:
            return f"{time:%H:%M:%S.%f}".rstrip("0").rstrip(".")
        return f"{time:%H:%M:%S}" if self.step < 60 else f"{time:%H:%M}"

    def at(self, time: Any) -> str:
        return f"{'on' if isinstance(time, date) else 'at'} {self.one(time)}"

    def during(self, start: Any, end: Any) -> str:
        if start == end:
            return self.at(start)
        return f"from {self.one(start)} to {self.end(start, end)}"

    def end(self, start: Any, end: Any) -> str:
        same_day = isinstance(start, datetime) and start.date() == end.date()
        return (same_day and self._clock(end)) or self.one(end)


def number(value: float, beside: float, read: bool = False) -> str:
    """Three digits, or as many more as tell it from `beside`. A `read` value keeps its units."""
    digits, apart = LEAST_DIGITS, abs(value - beside)
    if value and apart and isfinite(apart):
        digits = max(digits, _whole_digits(value) - _whole_digits(apart) + 2)
    return _rounded(value, digits, read)


def _whole_digits(value: float) -> int:
    return floor(log10(abs(value))) + 1 if value and isfinite(value) else 0


def _rounded(value: float, digits: int, read: bool) -> str:
    digits = min(max(digits, _whole_digits(value) * read), MOST_DIGITS)
    return f"{float(f'{value:.{digits}g}'):.15g}"


def in_prose(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        return f"{', '.join(names[: MOST_NAMED - 1])} and {len(names) - MOST_NAMED + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@dataclass(frozen=True)
class Wording:
    """Of an event, by its `lead` episode. That column has a cycle's `period`, and `partners`."""

    lead: Episode
    dial: Dial
    start: Any
    end: Any
    period: float
    partners: Sequence[str]
    unit: str

    def sentence(self, names: Sequence[str]) -> str:
        span, when = self.lead.span, self.dial.during(self.start, self.end)
        others = [each for each in names if each != self.lead.column]
        if others and span.kind == kinds.BROKEN_RELATION:
            rest = [each for each in self.partners if each not in names]
            partners = f" with {in_prose(rest)}" if rest else ""
            return f"{in_prose(names)} left their usual relation{partners} {when}"
        if span.kind == kinds.NO_READINGS:
            return f"{in_prose(names)} had no readings {when}"
        if others and span.kind == kinds.STUCK:
            return f"{in_prose(names)} were stuck {when}"
        words = self._noise(when) if span.kind == kinds.NOISE_CHANGE else self._level(when)
        return f"{self.lead.column} {words}" + (
            f"; {in_prose(others)} changed with it" if others else ""
        )

    def _noise(self, when: str) -> str:
        span = self.lead.span
        times = float(f"{max(span.size, 1 / span.size):.2g}")
        how = "far" if times > MOST_TIMES else f"about {times:g} times"
        how += " noisier" if span.size > 1 else " quieter"
        if span.strayed:
            return f"was {how} {when} than when the limits were fitted"
        if span.ongoing:
            return f"became {how} {self.dial.at(self.start)}" + " and stayed so" * (span.size > 1)
        return f"was {how} than before {when}"

    def _level(self, when: str) -> str:
        span, (seen, usual, both_ways) = self.lead.span, _telling(self.lead)
        now, before = (_rounded(each, STUCK_DIGITS, True) + self.unit for each in (seen, usual))
        if span.kind == kinds.STUCK:
            return f"was stuck at {now} {when}"
        if span.reset:
            return f"was reset from {before} to {now} {when}"
        value = number(seen, usual, span.kind != kinds.LEVEL_SHIFT) + self.unit
        expected, high = number(usual, seen) + self.unit, seen > usual
        instead = f"where about {expected} was expected"
        if span.kind == kinds.BROKEN_RELATION:
            left = f"left its usual relation with {in_prose(self.partners)}"
            return f"{left} {when}: it was {value} {instead}"
        if span.strayed:
            return f"was about {value} {when}, far from its course when the limits were fitted"
        if span.kind == kinds.LEVEL_SHIFT:
            size = _rounded(abs(seen - usual), LEAST_DIGITS, read=False) + self.unit
            apart = f"about {size} {'above' if high else 'below'}"
            if span.opening:
                return f"began {apart} its later level, {when}"
            moved = f"from about {expected} to about {value}"
            if span.again:
                moved = f"again, to {apart} its first level,"
            elif self.period:  # which leaves no one level to name
                moved = f"{'up' if high else 'down'} by about {size}"
            until = "" if span.ongoing else f" until {self.dial.end(self.start, self.end)}"
            return f"shifted {moved} {self.dial.at(self.start)} and stayed there{until}"
        if span.kind == kinds.SPIKE:
            return f"{'spiked' if high else 'dipped'} to {value} {when}, {instead}"
        how = "high" if high else "low"
        if both_ways:
            course = "cycle" if span.kind == kinds.UNTIMELY else "course"
            return f"left its usual {course} {when}: it was {value} {instead}"
        if span.kind == kinds.UNTIMELY:
            how += f" for {CYCLES.get(self.period, 'that point in its cycle')}"
        return f"was unusually {how} {when}: it reached {value} {instead}"


@np.errstate(over="ignore", invalid="ignore")
def _telling(episode: Episode) -> tuple[float, float, bool]:
    """A level's middle or the farthest value, what was expected, and if others err far back."""
    values, expected = episode.values[episode.shown], episode.expected[episode.shown]
    errors = values - expected
    if episode.span.kind == kinds.LEVEL_SHIFT:
        first = max(EDGE, min(len(episode.places) // 4, kinds.FIRST_READINGS))  # it may drift later
        return middle(values[:first]), middle(values[:first]) - middle(errors[:first]), False
    at = int(np.abs(errors).argmax())
    both_ways = bool((errors * np.sign(errors[at]) < -BOTH_WAYS * abs(errors[at])).any())
    return float(values[at]), float(expected[at]), both_ways
