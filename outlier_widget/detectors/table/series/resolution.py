"""How large a jump is nothing to a series: its last digit, or what it does when it moves at all."""

import numpy as np

from ....support.arrays import Floats, Ints
from .layout import Lanes
from .measures import PRECISION, changes
from .units import WILDEST

JUMPS_ALLOWED = 4  # times its grain, that a series may move
LAST_DIGITS = 1.6  # steps of a rounded sensor that it may move: one, and not two
TRIED_MOVES, DECIMALS = 2048, 3
LEAST_SIZES = 4  # different changes, whose common divisor is then the sensor's step
#: A mostly flat series moves in jumps by nature if it changes at this share of its readings,
JUMPY_SHARE, FEWEST_CHANGES, ENOUGH_CHANGES = 0.08, 7, 20
LEAST_SETTINGS = 3  # and so does a set point that has been given this many new values


@np.errstate(over="ignore")
def grain_of(lanes: Lanes, readings: Floats, rest: Floats, unit: Floats) -> Floats:
    """Per series, in its `unit`."""
    if not (same := readings[1:] == readings[:-1]).any():
        return np.zeros(len(lanes.counts))
    sizes = changes(rest)
    sizes[lanes.firsts] = 0
    moved = sizes > PRECISION
    moves = lanes.total(moved)
    logs = lanes.total(np.log(np.where(moved, sizes, 1)))
    still = 1 - moves / np.maximum(lanes.counts - 1, 1)
    settings = lanes.total(moved & ~np.roll(moved, 1) & ~np.roll(moved, -1))
    enough = np.clip(JUMPY_SHARE * lanes.counts, FEWEST_CHANGES, ENOUGH_CHANGES)
    jumpy = (moves >= enough) | (settings >= LEAST_SETTINGS)
    usual = np.where(jumpy, still * np.exp(logs / np.maximum(moves, 1)), 0)
    step = _resolution(readings, np.flatnonzero(moved[1:] & ~same) + 1)
    rounding = LAST_DIGITS / JUMPS_ALLOWED * step
    return np.maximum(usual, np.minimum(rounding / unit, WILDEST))


@np.errstate(over="ignore", invalid="ignore")
def _resolution(readings: Floats, moves: Ints) -> float:
    """The step to which the readings on each side of some `moves` were rounded, or 0."""
    moves = moves[:: len(moves) // TRIED_MOVES + 1]
    for scale in 10.0 ** np.arange(DECIMALS + 1 if len(moves) else 0):
        scaled = readings[[moves - 1, moves]] * scale
        whole = np.rint(scaled)
        if ((np.abs(scaled - whole) <= PRECISION * (whole != 0)) & (np.abs(whole) < 2**53)).all():
            sizes = np.unique(np.abs(whole[1] - whole[0])).astype(np.int64)
            return float((np.gcd.reduce(sizes) if len(sizes) >= LEAST_SIZES else 1) / scale)
    return 0.0
