"""From a table and the settings to the columns that get screened."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from ...detectors.columns.data import Data, Pictures
from ...detectors.columns.groups import Groups
from ...detectors.settings import Settings, require_known
from ...detectors.stored import Stored
from ...errors import InputError
from ...stats.quantile_fences import DEFAULT_THRESHOLD
from ...support.arrays import Floats
from ...support.workers import threaded
from ...tables import Column, Table, numeric_columns
from ...tables.columns import IGNORED
from ...tables.kinds.angles import Wrap, find_wrap
from ...tables.kinds.categories import category_of
from ...tables.names import unpatterned
from ...tables.values.moments import moments_of
from ..missing_codes import (
    applied_codes,
    first_look,
    note_without_codes,
    sentinels_of,
    without_codes,
)
from ..results.screened import checked_rows

LEAST_ROWS = 3


@dataclass(frozen=True)
class Roles:
    """The columns that name, group, date and picture the rows."""

    ids: pl.Series | None
    groups: Groups
    time: pl.Series | None
    pictures: Pictures | None
    reserved: dict[str, str]


@dataclass(frozen=True)
class ColumnKinds(Stored):
    """Which columns are something other than plain numbers. A later batch is read the same way."""

    categories: tuple[str, ...]
    dates: tuple[str, ...]
    durations: tuple[str, ...]
    wraps: Mapping[str, Wrap]

    @classmethod
    def of(cls, data: Data) -> Self:
        categories = tuple(category.name for category in data.categories)
        return cls(categories, tuple(data.dates), tuple(data.durations), data.wraps)

    def within(self, names: Collection[str]) -> Self:
        return replace(
            self,
            categories=tuple(name for name in self.categories if name in names),
            dates=tuple(name for name in self.dates if name in names),
        )


def roles_of(table: Table, settings: Settings) -> Roles:
    reserved = {}
    for role, note in (
        ("time", "the time axis"),
        ("image", "the rows' pictures"),
        ("by", "the groups"),
        ("id", "the rows' ids"),
    ):
        for name in settings.names(role):
            reserved[table.require(name, role).name] = note
    keys = [table.require(name, "by") for name in settings.names("by")]
    pictures = None
    if settings.image is not None:
        from ...images import PathPictures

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
    ignored = {table.require(name, "ignore").name: IGNORED for name in settings.ignore or ()}
    columns = numeric_columns(table, settings.columns, {**set_aside, **ignored, **roles.reserved})
    notes = {column.name: column.note for column in columns}
    require_known("transform", settings.transform, list(notes))
    require_known("missing_codes", settings.missing_codes, list(notes))
    values = {c.name: c.values for c in columns if c.note is None and c.values is not None}
    ordered, fences = first_look(values, settings)
    sentinels = sentinels_of(ordered, settings)
    codes = applied_codes(sentinels)
    for name, each in codes.items():
        values[name] = without_codes(values[name], each)
        if note := note_without_codes(ordered[name][~np.isin(ordered[name], each)], values[name]):
            notes[name] = note
            del values[name]
    durations = [column.name for column in columns if column.kind == "duration"]
    wraps = {name: find_wrap(name, values[name], seconds=name in durations) for name in values}
    kinds = ColumnKinds(
        categories=tuple(column.name for column in columns if column.kind == "category"),
        dates=tuple(column.name for column in columns if column.kind == "date"),
        durations=tuple(durations),
        wraps={name: wrap for name, wrap in wraps.items() if wrap},
    )
    data = assemble(table, roles, values, notes, columns, sentinels, kinds, fitted)
    if not data.screened:
        why = "; ".join(f"{name}: {note}" for name, note in list(notes.items())[:12])
        raise InputError(
            f"No column can be screened ({why}). Give at least one column of numbers, dates or "
            "categories that varies."
        )
    changed = codes.keys() | kinds.wraps.keys()
    return replace(data, known_fences={name: fences[name] for name in fences.keys() - changed})


def assemble(
    table: Table,
    roles: Roles,
    values: Mapping[str, Floats],
    notes: Mapping[str, str | None],
    columns: Sequence[Column],
    sentinels: pl.DataFrame,
    kinds: ColumnKinds,
    fitted: np.ndarray | None = None,
) -> Data:
    text_notes = {
        column.name: _text_note(table, column)
        for column in columns
        if column.name in values and len(column.text_rows)
    }
    coded = applied_codes(sentinels)

    def cells(name: str) -> pl.Series:
        return unpatterned(table.frame.get_column(name))

    dates = {name: moments_of(cells(name)) for name in kinds.dates}
    cost = len(table) * len(kinds.categories)
    return Data(
        source=table,
        names=tuple(values),
        columns=[
            kinds.wraps[name].unwrapped(line) if name in kinds.wraps else line
            for name, line in values.items()
        ],
        categories=threaded(lambda name: category_of(name, cells(name)), kinds.categories, cost),
        dates={name: seconds for name, seconds in dates.items() if seconds is not None},
        durations=kinds.durations,
        wraps=kinds.wraps,
        groups=roles.groups,
        ids=roles.ids,
        time=roles.time,
        pictures=roles.pictures,
        column_notes={**notes, **text_notes},
        sentinels=sentinels,
        text_rows={c.name: c.text_rows for c in columns if c.name in text_notes},
        notes=(*table.notes, *(f"{name}: {note}." for name, note in text_notes.items())),
        with_codes={c.name: c.values for c in columns if c.name in coded and c.values is not None},
        fitted=fitted,
        switchable=[
            c.name for c in columns if c.could_be_screened and c.name not in roles.reserved
        ],
        usual_threshold=DEFAULT_THRESHOLD,
    )


def _text_note(table: Table, column: Column) -> str:
    count, first = len(column.text_rows), int(column.text_rows[0])
    example = f"{str(table.frame[column.name][first])[:40]!r} in row {first}"
    if count == 1:
        return f"1 text cell counts as missing ({example})"
    return f"{count:,} text cells count as missing (the first is {example})"
