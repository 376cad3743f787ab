"""Applies the missing-value codes that the search finds or the user names."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from ..detectors.columns.data import SENTINEL_SCHEMA
from ..detectors.settings import Settings
from ..stats.quantile_fences import DEFAULT_THRESHOLD, ColumnFences, select_fences
from ..support.arrays import TALL, Floats
from ..support.workers import threaded
from ..tables import find_codes, may_hold_code
from ..tables.names import counted, listed

SHORT, VAST = 1e6, 1e20  # between these, a code's nearest number in 32 bits could be a reading


def applied_codes(sentinels: pl.DataFrame) -> dict[str, tuple[float, ...]]:
    codes: dict[str, tuple[float, ...]] = {}
    for name, value, _, applied in sentinels.iter_rows():
        if applied:
            codes[name] = (*codes.get(name, ()), value)
    return codes


def code_notes(sentinels: pl.DataFrame) -> list[str]:
    applied = sentinels.filter("applied").group_by("value", maintain_order=True)
    return [
        f"{code:.15g} was taken to mean missing in {counted(count, 'cell')} of {listed(names, 3)}. "
        "If it is a real value, leave it out of missing_codes=."
        for code, names, count in applied.agg("column", pl.col("count").sum()).rows()
    ]


def without_codes(values: Floats, codes: Sequence[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values


def with_narrowed(codes: Sequence[float]) -> list[float]:
    """The codes, and the slightly different numbers that -999.9 or 1e30 become in 32 bits."""
    inexact = [code for code in codes if (code % 1 and abs(code) < SHORT) or abs(code) > VAST]
    with np.errstate(over="ignore"):
        narrowed = np.array(inexact, dtype=np.float32)
    return list(dict.fromkeys([*codes, *narrowed[np.isfinite(narrowed)].tolist()]))


def first_look(
    values: Mapping[str, Floats], settings: Settings
) -> tuple[dict[str, Floats], dict[str, ColumnFences]]:
    """The finite values, in order, of each column that may hold a code.

    Reading a tall column is most of the cost, so that pass also finds its default fences.
    """
    fenced = settings.by is None and settings.threshold is None and settings.transform is None
    suspects, fences = {}, {}

    def look(name: str) -> None:
        column = values[name]
        tall = fenced and len(column) > TALL
        if found := select_fences(column, DEFAULT_THRESHOLD) if tall else None:
            fences[name] = found
        if settings.named_codes(name) or may_hold_code(column, found.outline if found else None):
            ordered = np.sort(column)
            finite = slice(ordered.searchsorted(-np.inf, "right"), ordered.searchsorted(np.inf))
            suspects[name] = ordered[finite]

    # Short columns spend their time in Python, where threads only contend.
    threaded(look, values, sum(len(column) for column in values.values() if len(column) > TALL))
    return {name: suspects[name] for name in values if name in suspects}, fences


def sentinels_of(ordered: Mapping[str, Floats], settings: Settings) -> pl.DataFrame:
    suspects: dict[str, dict[float, bool]] = {name: {} for name in ordered}
    for code in find_codes(ordered):
        suspects[code.column][float(code.value)] = bool(code.certain)
    lines = []
    for name, applied in suspects.items():
        if (named := settings.named_codes(name)) is not None:
            applied = dict.fromkeys(applied, False) | dict.fromkeys(with_narrowed(named), True)
        for value, is_applied in applied.items():
            count = ordered[name].searchsorted(value, "right") - ordered[name].searchsorted(value)
            if count:
                lines.append((name, value, int(count), is_applied))
    return pl.DataFrame(lines, SENTINEL_SCHEMA, orient="row")


def note_without_codes(rest: Floats, values: Floats) -> str | None:
    if np.isinf(values).any():
        return None
    if not len(rest):
        return "only missing-value codes"
    if rest[0] == rest[-1]:
        return "constant apart from missing-value codes"
    return "0/1 apart from missing-value codes" if np.isin(rest, (0, 1)).all() else None
