"""Episodes as sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from math import floor, isfinite, log10
from typing import Any

from ...wording import LEAST_DIGITS, MOST_DIGITS
from . import kinds
from .periods import DAY, HOUR, WEEK, YEAR

MOST_NAMED = 6
MOST_TIMES = 50  # a larger ratio of noises means that one of them is next to nothing
STUCK_DIGITS = 6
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


@dataclass(frozen=True)
class Facts:
    """What a sentence on one column needs: a telling `value`, and what was `expected` there."""

    span: kinds.Span
    value: float
    expected: float
    both_ways: bool
    period: float
    partners: Sequence[str]
    unit: str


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


def sentence(
    name: str, names: Sequence[str], facts: Facts, dial: Dial, start: Any, end: Any
) -> str:
    """Of an episode in the columns `names`. `facts` describe the one called `name`."""
    span, when = facts.span, dial.during(start, end)
    others = [each for each in names if each != name]
    if others and span.kind == kinds.BROKEN_RELATION:
        rest = [each for each in facts.partners if each not in names]
        partners = f" with {in_prose(rest)}" if rest else ""
        return f"{in_prose(names)} left their usual relation{partners} {when}"
    if others and not span.is_movement:
        did = "were stuck" if span.kind == kinds.STUCK else "had no readings"
        return f"{in_prose(names)} {did} {when}"
    words = _what_happened(name, facts, dial, start, end)
    return f"{words}; {in_prose(others)} changed with it" if others else words


def _what_happened(name: str, facts: Facts, dial: Dial, start: Any, end: Any) -> str:
    span, when = facts.span, dial.during(start, end)
    if span.kind == kinds.STUCK:
        value = _rounded(facts.value, STUCK_DIGITS, read=True)
        return f"{name} was stuck at {value}{facts.unit} {when}"
    if span.kind == kinds.NO_READINGS:
        return f"{name} had no readings {when}"
    if span.kind == kinds.NOISE_CHANGE:
        times = float(f"{max(span.size, 1 / span.size):.2g}")
        how = "far" if times > MOST_TIMES else f"about {times:g} times"
        how += " noisier" if span.size > 1 else " quieter"
        if span.strayed:
            return f"{name} was {how} {when} than when the limits were fitted"
        if span.ongoing:
            return f"{name} became {how} {dial.at(start)}" + " and stayed so" * (span.size > 1)
        return f"{name} was {how} than before {when}"
    if span.reset:
        before, after = (
            _rounded(each, STUCK_DIGITS, True) for each in (facts.expected, facts.value)
        )
        return f"{name} was reset from {before}{facts.unit} to {after}{facts.unit} {when}"
    read = span.kind != kinds.LEVEL_SHIFT
    value, expected = number(facts.value, facts.expected, read), number(facts.expected, facts.value)
    value, expected = value + facts.unit, expected + facts.unit
    if span.kind == kinds.BROKEN_RELATION:
        left = f"left its usual relation with {in_prose(facts.partners)}"
        return f"{name} {left} {when}: it was {value} where about {expected} was expected"
    if span.strayed:
        return f"{name} was about {value} {when}, far from its course when the limits were fitted"
    instead = f"where about {expected} was expected"
    high = facts.value > facts.expected
    if span.kind == kinds.LEVEL_SHIFT:
        size = _rounded(abs(facts.value - facts.expected), LEAST_DIGITS, read=False) + facts.unit
        apart = f"about {size} {'above' if high else 'below'}"
        if span.opening:
            return f"{name} began {apart} its later level, {when}"
        moved = f"from about {expected} to about {value}"
        if span.again:
            moved = f"again, to {apart} its first level,"
        elif facts.period:  # which leaves no one level to name
            moved = f"{'up' if high else 'down'} by about {size}"
        until = "" if span.ongoing else f" until {dial.end(start, end)}"
        return f"{name} shifted {moved} {dial.at(start)} and stayed there{until}"
    if span.kind == kinds.SPIKE:
        return f"{name} {'spiked' if high else 'dipped'} to {value} {when}, {instead}"
    how = "high" if high else "low"
    if facts.both_ways:
        course = "cycle" if span.kind == kinds.UNTIMELY else "course"
        return f"{name} left its usual {course} {when}: it was {value} {instead}"
    if span.kind == kinds.UNTIMELY:
        how += f" for {CYCLES.get(facts.period, 'that point in its cycle')}"
    return f"{name} was unusually {how} {when}: it reached {value} {instead}"
