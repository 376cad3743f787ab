"""Finds the numbers that stand for "missing", such as 9999 and -200.

A code is one exact value that looks chosen by a person and stands apart from the readings.
Zero never is one. Nor is a value that the readings lead up to (saturation) or surround (a cluster).
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...stats.selection import WORTH_SELECTING, finite_sample, outline
from ...support.arrays import Floats

Runs = dict[float, tuple[int, int]]

_HUGE = 1e30  # beyond any measurement
_NEIGHBOURS = 10  # distinct readings, whose spacing says what a gap is
_LEAST_LOOK = 1024  # values, for a quick look at a long column to show its shape
_NEVER = np.iinfo(np.int64).max
_MOST_BEYOND = 0.01  # of the readings may lie past a code, as wild ones do
# As shares of its distance from the median: the room that a code has outside it, and inside.
_OUTER_ROOM, _INNER_ROOM = 0.05, 0.3
# In spacings of the nearest readings: a gap, one down to a negative value, and a wide one.
_GAP, _NEGATIVE_GAP, _WIDE_GAP = 3, 10, 20
_WILD = 3  # times the range of the middle 80%
_LEAST_ACROSS_A_GAP, _FEWEST_ACROSS_A_GAP = 999, 10  # the value and count that a wide gap proves


@dataclass(frozen=True)
class Code:
    """A suspected code. A `certain` one is unmistakable; any other is a suggestion."""

    column: str
    value: float
    count: int
    certain: bool


def _known_codes() -> dict[float, int]:
    """The customary codes, each with the number of repeats that makes it unmistakable."""
    codes = {9.0: _NEVER, -9.0: 5, -999.25: 2, -32767.0: 3}
    codes |= dict.fromkeys(
        [-32768.0, 32767.0, 65535.0, 2.0**31 - 1, -(2.0**31), 2.0**32 - 1], _NEVER
    )
    for digits in range(2, 16):
        nines = 10.0**digits - 1
        repeats = {2: 5, 3: 3}.get(digits, 2)
        for decimals in range(5 if digits < 7 else 1):
            value = round(nines + 1 - 10.0**-decimals, decimals)
            codes |= {value: repeats, -value: min(repeats, 3)}
        if 3 <= digits <= 6:
            for value in (nines - 1, nines - 2, nines / 9 * 8, nines / 9 * 7):
                codes |= {value: _NEVER, -value: 3}
    # A code with decimals that passed through 32 bits is a slightly different number.
    narrowed = {float(np.float32(value)): repeats for value, repeats in codes.items()}
    return {value: repeats for value, repeats in narrowed.items() if abs(value) % 1} | codes


_KNOWN = _known_codes()
_KNOWN_VALUES = np.array(sorted(_KNOWN))


def _repeats_needed(value: float) -> int | None:
    """How often a value must occur to be unmistakable; None if it does not look like a code."""
    if value in _KNOWN:
        return _KNOWN[value]
    if abs(value) >= _HUGE:
        return 2
    if value == -1 or (value <= -100 and float(f"{value:.0e}") == value):
        return 5
    return _NEVER if value <= -10 and value % 10 == 0 else None


def _is_customary(value: float) -> bool:
    return (value in _KNOWN and abs(value) >= 99) or abs(value) >= _HUGE


def _runs(values: Floats) -> Runs:
    """Where each value that looks like a code starts and stops in a sorted column."""
    starts = values.searchsorted(_KNOWN_VALUES)
    present = _KNOWN_VALUES[values[np.minimum(starts, len(values) - 1)] == _KNOWN_VALUES]
    return {
        value: (int(values.searchsorted(value)), int(values.searchsorted(value, "right")))
        for value in {*present.tolist(), *_distinct(values, 3), *_distinct(values, 1, top=True)}
        if _repeats_needed(value) is not None
    }


def _distinct(values: Floats, count: int, *, top: bool = False) -> list[float]:
    """The lowest or highest few distinct values of a sorted array, from the outside in."""
    found: list[float] = []
    while len(values) and len(found) < count:
        found.append(float(values[-1 if top else 0]))
        edge = values.searchsorted(found[-1], "left" if top else "right")
        values = values[:edge] if top else values[edge:]
    return found


def _readings(values: Floats, runs: Runs) -> Floats:
    """The column without the possible codes at its ends, save those that the rest leads up to."""
    start, stop = 0, len(values)
    ends = []
    while start < stop and values[start] < 0 and (run := runs.get(values[start])):
        ends.append(run)
        start = run[1]
    while start < stop and values[stop - 1] > 0 and (run := runs.get(values[stop - 1])):
        ends.append(run)
        stop = run[0]
    for first, last in reversed(ends if start < stop else []):
        adjoins = last == start or first == stop
        if adjoins and not _apartness(values[first], last - first, values[start:stop]):
            start, stop = min(start, first), max(stop, last)
    return values[start:stop]


def _is_spike(count: int, below: Floats, above: Floats) -> bool:
    """Whether a value among the readings is far commoner than its neighbours on both sides."""
    lower, upper = _distinct(below, _NEIGHBOURS, top=True), _distinct(above, _NEIGHBOURS)
    if min(len(lower), len(upper)) < _NEIGHBOURS:
        return False
    around = len(below) - below.searchsorted(lower[-1]) + above.searchsorted(upper[-1], "right")
    return bool(count > around)


def _apartness(value: float, count: int, readings: Floats) -> Literal["far", "odd"] | None:
    """Whether a value is far from the readings, merely odd among them, or (None) one of them."""
    low, middle, high = (float(readings[round(p * (len(readings) - 1))]) for p in (0.1, 0.5, 0.9))
    below = readings[: readings.searchsorted(value)]
    above = readings[readings.searchsorted(value, "right") :]
    upper = value > middle
    inner, outer = (below, above) if upper else (above, below)
    near = _distinct(inner, _NEIGHBOURS, top=upper)
    if not near or len(outer) > max(2, _MOST_BEYOND * len(readings)):
        return "odd" if _is_customary(value) and _is_spike(count, below, above) else None
    gap, distance = abs(value - near[0]), abs(value - middle)
    if len(outer) and abs(outer[0 if upper else -1] - value) < _OUTER_ROOM * distance:
        return None
    spacing = float(np.median(np.abs(np.diff(near)))) if len(near) > 1 else 0.0
    if gap <= _GAP * spacing:
        return None
    if value < 0 <= readings[0] and gap > _NEGATIVE_GAP * spacing and count > 1:
        return "far"  # for a quantity that is never negative
    if gap < _INNER_ROOM * distance:
        return None
    wild = abs(value - (high if upper else low)) > _WILD * (high - low)
    heaped = abs(value) >= _LEAST_ACROSS_A_GAP and count >= _FEWEST_ACROSS_A_GAP
    if wild or (heaped and gap > _WIDE_GAP * spacing):
        return "far"
    return "odd" if count > 1 else None


def _column_codes(column: str, values: Floats) -> list[tuple[Code, bool]]:
    """Each suspect, and whether it would be worth listing on this column's evidence alone."""
    runs = _runs(values) if len(values) else {}
    if not runs or not len(readings := _readings(values, runs)):
        return []
    varied = len(_distinct(readings, 3)) == 3
    suspects = []
    for value, (start, stop) in sorted(runs.items()):
        count, needed = stop - start, _repeats_needed(value) or _NEVER
        if apartness := _apartness(value, count, readings):
            customary = _is_customary(value)
            certain = apartness == "far" and count >= needed and (varied or customary)
            listed = customary or (count >= 3 and varied)
            suspects.append((Code(column, value, count, certain), listed))
    return suspects


def may_hold_code(column: Floats, values: Floats | None = None) -> bool:
    """A quick look at an unsorted column: if false, `find_codes` would find nothing in it.

    `values` is the column's `outline`, if that is known. It shows even a rare code.
    """
    if len(column) < WORTH_SELECTING:
        return True
    if values is None and len(sample := finite_sample(column)) >= _LEAST_LOOK:
        values = outline(column, sample)
    if values is None or len(values) < _LEAST_LOOK:
        return True
    runs = _runs(values)
    if not runs or not len(readings := _readings(values, runs)):
        return bool(runs)
    return any(
        _apartness(value, stop - start + _NEIGHBOURS, readings)
        for value, (start, stop) in runs.items()
    )


def find_codes(columns: Mapping[str, Floats]) -> list[Code]:
    """The suspected codes of each column, given its finite values in ascending order."""
    suspects = [pair for name, values in columns.items() for pair in _column_codes(name, values)]
    # A logger uses one code for all its sensors, so the clear columns vouch for the others.
    vouched = Counter(code.value for code, _ in suspects if code.certain)
    return [
        replace(code, certain=True) if vouched[code.value] >= 2 else code
        for code, listed in suspects
        if listed or vouched[code.value] >= 2
    ]
