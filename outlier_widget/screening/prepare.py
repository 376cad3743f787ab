"""From a table and the settings to the numeric columns that get screened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..errors import InputError
from ..support.arrays import TALL, Floats
from ..support.workers import threaded
from ..tables import Column, Table, find_codes, may_hold_code, numeric_columns
from .base import checked_rows
from .data import SENTINEL_SCHEMA, Data, Groups, Pictures
from .settings import MissingCodes, Settings
from .transforms import require_known

LEAST_ROWS = 3


@dataclass(frozen=True)
class Roles:
    """The columns that name, group, date and picture the rows."""

    ids: pl.Series | None
    groups: Groups
    time: pl.Series | None
    pictures: Pictures | None
    reserved: dict[str, str]


def listed(names: str | Sequence[str] | None) -> list[str]:
    if names is None:
        return []
    return list(names) if isinstance(names, list | tuple) else [names]  # type: ignore[list-item]


def roles_of(table: Table, settings: Settings) -> Roles:
    reserved = {}
    for role, note in (
        ("time", "the time axis"),
        ("image", "the rows' pictures"),
        ("by", "the groups"),
        ("id", "the rows' ids"),
    ):
        for name in listed(getattr(settings, role)):
            reserved[table.require(name, role).name] = note
    keys = [table.require(name, "by") for name in listed(settings.by)]
    pictures = None
    if settings.image is not None:
        from ..images import PathPictures

        folder = table.path.parent if table.path else Path.cwd()
        pictures = PathPictures(table.require(settings.image, "image").to_list(), folder)
    return Roles(
        ids=None if settings.id is None else table.ids(settings.id),
        groups=Groups.of(*keys) if keys else Groups.one(table.frame.height),
        time=None if settings.time is None else table.times(settings.time),
        pictures=pictures,
        reserved=reserved,
    )


def prepare(table: Table, settings: Settings, set_aside: Mapping[str, str]) -> Data:
    count = table.frame.height
    fitted = None
    if settings.exclude is not None:
        fitted = np.setdiff1d(np.arange(count), checked_rows(settings.exclude, count))
    if (usable := count if fitted is None else len(fitted)) < LEAST_ROWS:
        raise InputError(
            f"Screening needs at least {LEAST_ROWS} rows, and there are {usable}. To judge single "
            "rows, screen a larger table and apply its limits()."
        )
    roles = roles_of(table, settings)
    columns = numeric_columns(table, settings.columns, {**set_aside, **roles.reserved})
    notes = {column.name: column.note for column in columns}
    require_known("transform", settings.transform, list(notes))
    require_known("missing_codes", settings.missing_codes, list(notes))
    values = {c.name: c.values for c in columns if c.note is None and c.values is not None}
    ordered = _sorted_suspects(values, settings.missing_codes)
    sentinels = _sentinels(ordered, settings.missing_codes)
    codes = applied_codes(sentinels)
    for name, each in codes.items():
        values[name] = without_codes(values[name], each)
        if note := _note_without_codes(ordered[name][~np.isin(ordered[name], each)], values[name]):
            notes[name] = note
            del values[name]
    if not values:
        why = "; ".join(f"{name}: {note}" for name, note in list(notes.items())[:12])
        raise InputError(f"No column can be screened ({why}). Give at least one numeric column.")
    return assemble(table, roles, values, notes, columns, sentinels, fitted)


def assemble(
    table: Table,
    roles: Roles,
    values: Mapping[str, Floats],
    notes: Mapping[str, str | None],
    columns: Sequence[Column],
    sentinels: pl.DataFrame,
    fitted: np.ndarray | None = None,
) -> Data:
    text_notes = {
        column.name: _text_note(table, column)
        for column in columns
        if column.name in values and len(column.text_rows)
    }
    return Data(
        source=table,
        names=tuple(values),
        columns=list(values.values()),
        groups=roles.groups,
        ids=roles.ids,
        time=roles.time,
        pictures=roles.pictures,
        column_notes={**notes, **text_notes},
        sentinels=sentinels,
        text_rows={c.name: c.text_rows for c in columns if c.name in text_notes},
        notes=(*table.notes, *(f"{name}: {note}." for name, note in text_notes.items())),
        fitted=fitted,
    )


def applied_codes(sentinels: pl.DataFrame) -> dict[str, tuple[float, ...]]:
    codes: dict[str, tuple[float, ...]] = {}
    for name, value, _, applied in sentinels.iter_rows():
        if applied:
            codes[name] = (*codes.get(name, ()), value)
    return codes


def without_codes(values: Floats, codes: Sequence[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values


def with_narrowed(codes: Sequence[float]) -> list[float]:
    """The codes, and the slightly different numbers that -999.9 or 1e30 become in 32 bits."""
    inexact = [
        code for code in codes if (code % 1 and abs(code) < 1e6) or 1e20 < abs(code) < 3.41e38
    ]
    with np.errstate(over="ignore"):
        narrowed = np.array(inexact, dtype=np.float32)
    return list(dict.fromkeys([*codes, *narrowed[np.isfinite(narrowed)].tolist()]))


def named_codes(wanted: MissingCodes, name: str) -> list[float] | None:
    """The codes that the user set for a column; None leaves the choice to the search."""
    given = wanted.get(name) if isinstance(wanted, Mapping) else wanted
    if given is None:
        return None
    try:
        return [] if given is False else [float(code) for code in np.ravel(given)]  # type: ignore[comparison-overlap]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"missing_codes takes numbers, such as [-999] or {{'flow': [-200]}}, not {given!r}."
        ) from error


def _sorted_suspects(values: Mapping[str, Floats], wanted: MissingCodes) -> dict[str, Floats]:
    """The finite values, in order, of each column that may hold a code."""

    def look(name: str) -> Floats | None:
        if not named_codes(wanted, name) and not may_hold_code(values[name]):
            return None
        ordered = np.sort(values[name])
        return ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]

    # Short columns spend their time in Python, where threads only contend.
    cells = sum(len(column) for column in values.values() if len(column) > TALL)
    found = zip(values, threaded(look, values, cells), strict=True)
    return {name: ordered for name, ordered in found if ordered is not None}


def _sentinels(ordered: Mapping[str, Floats], wanted: MissingCodes) -> pl.DataFrame:
    suspects: dict[str, dict[float, bool]] = {name: {} for name in ordered}
    for code in find_codes(ordered):
        suspects[code.column][float(code.value)] = bool(code.certain)
    lines = []
    for name, applied in suspects.items():
        if (named := named_codes(wanted, name)) is not None:
            applied = dict.fromkeys(applied, False) | dict.fromkeys(with_narrowed(named), True)
        for value, is_applied in applied.items():
            count = ordered[name].searchsorted(value, "right") - ordered[name].searchsorted(value)
            if count:
                lines.append((name, value, int(count), is_applied))
    return pl.DataFrame(lines, SENTINEL_SCHEMA, orient="row")


def _note_without_codes(rest: Floats, values: Floats) -> str | None:
    if np.isinf(values).any():
        return None
    if not len(rest):
        return "only missing-value codes"
    if rest[0] == rest[-1]:
        return "constant apart from missing-value codes"
    return "0/1 apart from missing-value codes" if np.isin(rest, (0, 1)).all() else None


def _text_note(table: Table, column: Column) -> str:
    count, first = len(column.text_rows), int(column.text_rows[0])
    example = f"{str(table.frame[column.name][first])[:40]!r} in row {first}"
    if count == 1:
        return f"1 text cell counts as missing ({example})"
    return f"{count:,} text cells count as missing (the first is {example})"
