"""Tells columns that lay a table out, such as a counter or a calendar, from those observed.

Two sensors' files have the same dates, months and line numbers. Only the rest can show that two
tables are the same data.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from ...identity.digests import Digests, Words, paired, value_words
from ..kinds.counters import is_whole

WATCHED_ROWS = 256  # enough to see a calendar repeat
EQUAL_STEPS = 0.7  # the share that working days reach; a yes-or-no column has a half
METER_MOVES = 0.25  # of its rows; one that rests more is told from others by how long it rests
_LARGEST = 1e37  # so that any step fits a 32-bit float


def observed(columns: Mapping[str, pl.Series], missing: Words) -> set[str]:
    """The columns whose cells do not follow from their place in the table."""
    first = [cells.head(WATCHED_ROWS) for cells in columns.values()]
    found = {
        name
        for name, head, words in zip(columns, first, value_words(first, missing), strict=True)
        if not (_is_key(head, words) or _recurs(words) or _steps_evenly(head))
    }
    # Something was measured, if only a meter that climbs almost evenly.
    return found or {name for name, cells in columns.items() if _climbs_unevenly(cells)}


def agreement(columns: Sequence[pl.Series], missing: Words) -> float:
    """The chance that two rows agree in all of these columns."""
    if not columns or (count := len(columns[0])) < 2:
        return 1
    places = np.arange(len(columns), dtype=np.uint64)[:, None]
    rows = paired(value_words(columns, missing), places).sum(axis=0)
    sizes = np.unique(rows, return_counts=True)[1]
    return float((sizes * (sizes - 1)).sum() / (count * (count - 1)))


def meter_overlap(cells: pl.Series) -> float:
    """If the column only climbs or only falls, the chance that another meter has one of its values.

    A meter that climbs by 1 or 2 stops at most numbers on its way, and so does every other.
    """
    steps = _steps(cells)
    moves = steps[steps != 0]
    if len(moves) <= METER_MOVES * len(steps) or moves.min() < 0 < moves.max():
        return 0
    return float(np.abs(moves).min() / np.abs(moves).mean())


def _is_key(cells: pl.Series, words: Digests) -> bool:
    """Names and dates that never repeat, or whole numbers that all but fill their range."""
    if len(np.unique(words)) < len(words):
        return False
    numbers = _numbers(cells)
    return not len(numbers) or (is_whole(numbers) and np.ptp(numbers) < 2 * len(numbers))


def _recurs(words: Digests) -> bool:
    """Each level comes in one block, or is always followed by the same one."""
    levels = len(np.unique(words))
    in_blocks = np.count_nonzero(words[1:] != words[:-1]) < levels
    in_turn = len(np.unique(paired(words[:-1], words[1:]))) <= levels
    return 2 * levels <= len(words) and bool(in_blocks or in_turn)


def _steps_evenly(cells: pl.Series) -> bool:
    steps = _steps(cells)
    counts = np.unique(steps[steps != 0], return_counts=True)[1]
    return bool(len(counts) and counts.max() >= EQUAL_STEPS * counts.sum())


def _climbs_unevenly(cells: pl.Series) -> bool:
    steps = _steps(cells)
    return bool((steps != steps[:1]).any() and 2 * cells.n_unique() > len(cells))


def _steps(cells: pl.Series) -> np.ndarray:
    return np.diff(_numbers(cells)).astype(np.float32)  # which evens out 0.1 and 0.3 - 0.2


def _numbers(cells: pl.Series) -> np.ndarray:
    """The finite numbers, typed or as text."""
    if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return np.empty(0)
    numbers = cells.cast(pl.Float64, strict=False).to_numpy()
    return np.asarray(numbers[np.abs(numbers) < _LARGEST])
