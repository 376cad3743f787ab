"""Takes in a table, at the fit and in each later batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from ...detectors.analysis import Rule
from ...detectors.columns.data import SENTINEL_SCHEMA, Data
from ...detectors.columns.groups import Groups
from ...detectors.scaler import Scaler
from ...detectors.settings import Settings
from ...detectors.stored import Json
from ...errors import InputError
from ...tables import Column, Table, load_table, numeric_columns
from ...tables.columns import CATEGORIES, DATES
from ...tables.files.layout import STATUS
from ...tables.names import listed
from ...tables.scan import Scan, should_stream
from ...tables.values.labels import places_among
from ..missing_codes import applied_codes, with_narrowed, without_codes
from .protocols import path_source
from .table_columns import ColumnKinds, assemble, prepare, roles_of

ROLES = ("id", "by", "time", "image")
LEAST_TEXT_COLUMN = 10  # fewer cells with no number among them may be a sensor's bad moment


@dataclass(frozen=True)
class TableInput:
    """`set_aside` gives the note of each column that is known not to be a measurement."""

    table: Table
    set_aside: Mapping[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path | None:
        return self.table.path

    def data(self, settings: Settings) -> Data:
        return prepare(self.table, settings, self.set_aside)

    def schema(self, data: Data, settings: Settings) -> tuple["TableSchema", Settings]:
        if "neighbours" in settings.deciding_methods:
            raise InputError(
                "The neighbours method cannot be frozen, since it needs the rows themselves. "
                'Leave it out, or use flag_rule="default".'
            )
        applied = applied_codes(data.sentinels)
        codes = {
            name: tuple(settings.named_codes(name) or applied.get(name, ())) for name in data.names
        }

        def plain(role: str) -> Any:
            names = [self.table.require(name, role).name for name in settings.names(role)]
            return names if len(names) > 1 else next(iter(names), None)

        return TableSchema(codes, data.groups.labels, ColumnKinds.of(data)), Settings(
            **{role: plain(role) for role in ROLES},
            methods=[name for name in settings.named_methods if name != "neighbours"],
            flag_rule=settings.flag_rule,
        )

    def python_line(self, settings: Settings) -> str:
        return table_line(self.path, settings)


def open_table(data: Any, settings: Settings, executor: Any = None) -> TableInput | Scan:
    if scan := should_stream(data, executor, settings.id):
        return scan
    as_text = settings.names("id") + settings.names("image")
    return TableInput(load_table(data, as_text=as_text, labels=settings.names("by")))


def table_line(path: Path | None, settings: Settings) -> str:
    return f"ow.explore({', '.join([path_source(path, 'data'), *settings.arguments()])})"


@dataclass(frozen=True)
class TableSchema:
    """The screened columns in order, each with its missing-value codes, and the groups."""

    kind: ClassVar[str] = "table"

    codes: Mapping[str, tuple[float, ...]]
    groups: tuple[str | None, ...]
    kinds: ColumnKinds

    @property
    def subject(self) -> str:
        return listed([*self.codes, *self.kinds.dates, *self.kinds.categories])

    def open(self, data: Any, settings: Settings, **options: Any) -> TableInput | Scan:
        return open_table(data, settings, **options)

    def read(self, batch: TableInput, settings: Settings) -> tuple[Data, Settings]:
        table = batch.table
        settings = self.settings_for(table, settings)
        roles = roles_of(table, settings)
        if settings.by is not None:
            roles = replace(roles, groups=self._known_groups(roles.groups, settings))
        by_name = {column.name: column for column in numeric_columns(table, self.codes)}
        by_name |= {name: _as_numbers(by_name[name], table) for name in self.codes}
        values, sentinels = {}, []
        for name, given in self.codes.items():
            raw, codes = by_name[name].values, with_narrowed(given)
            assert raw is not None
            values[name] = without_codes(raw, codes)
            counts = {code: int(np.count_nonzero(raw == code)) for code in codes}
            sentinels += [(name, code, count, True) for code, count in counts.items() if count]
        notes = {
            name: None if name in values else roles.reserved.get(name, "not in the limits")
            for name in by_name
        }
        kinds = self.kinds.within(by_name)
        notes |= dict.fromkeys(kinds.categories, CATEGORIES) | dict.fromkeys(kinds.dates, DATES)
        found = pl.DataFrame(sentinels, SENTINEL_SCHEMA, orient="row")
        data = assemble(table, roles, values, notes, list(by_name.values()), found, kinds)
        others = (*self.kinds.dates, *self.kinds.categories)
        if lacking := [name for name in others if name not in data.screened]:
            note = f"Absent or unreadable in this batch, and so not judged: {listed(lacking)}."
            if not data.screened:
                raise InputError(f"{note} Add or rename them.")
            data = replace(data, notes=(*data.notes, note))
        return data, settings

    def settings_for(self, table: Table, settings: Settings) -> Settings:
        """A batch needs the screened and grouping columns; ids, times and pictures are optional."""

        def has(name: str) -> bool:
            try:
                table.require(name, "the limits")
            except InputError:
                return False
            return True

        if absent := [name for name in (*self.codes, *settings.names("by")) if not has(name)]:
            raise InputError(
                f"The new data is missing columns that the limits need: {listed(absent)}. It has "
                f"{listed(table.frame.columns)}. Add or rename them, or fit limits without them."
            )
        lacking: dict[str, Any] = {
            role: None
            for role in ("id", "time", "image")
            if not all(map(has, settings.names(role)))
        }
        return replace(settings, **lacking)

    def _known_groups(self, groups: Groups, settings: Settings) -> Groups:
        places = places_among(groups.labels, self.groups)
        if unseen := [label for label in groups.labels if label not in places]:
            raise InputError(
                f"The limits were not fitted on these groups of {settings.by!r}: "
                f"{listed(unseen)}. They know {listed(self.groups)}. Leave out the unseen groups' "
                "rows, or fit new limits that include them."
            )
        codes = np.array([places[label] for label in groups.labels], dtype=np.int32)
        return Groups(codes[groups.codes], self.groups)

    def added_to(self, fences: Json) -> Json:
        columns = [
            {"name": column["name"], "missing_codes": list(self.codes[column["name"]]), **column}
            for column in fences["columns"]
        ]
        return fences | {"columns": columns, "kinds": self.kinds.to_json()}

    @classmethod
    def from_json(cls, content: Json, rules: Mapping[str, Rule]) -> Self:
        codes = {c["name"]: tuple(map(float, c["missing_codes"])) for c in content["columns"]}
        scaler, groups = rules[Scaler.name], tuple(content["groups"])
        if not isinstance(scaler, Scaler) or scaler.centre.shape != (len(groups), len(codes)):
            raise ValueError("a column or group was added or removed")
        return cls(codes, groups, ColumnKinds.from_json(content["kinds"]))


def _as_numbers(column: Column, table: Table) -> Column:
    """In a small batch a numeric column can be all text or all empty, and is then missing."""
    if column.values is not None:
        return column
    cells = table.frame[column.name]
    if cells.dtype in (pl.String, pl.Null) or cells.null_count() == len(cells):
        numbers = cells.cast(pl.String).cast(pl.Float64, strict=False)
        text_rows = (numbers.is_null() & cells.is_not_null()).arg_true().to_numpy()
        dead = all(STATUS.fullmatch(str(word)) for word in cells.drop_nulls().unique())
        if len(text_rows) < LEAST_TEXT_COLUMN or dead or numbers.null_count() < len(cells):
            return Column(
                column.name, numbers.to_numpy(), None, "number", text_rows.astype(np.intp)
            )
    raise InputError(
        f"Column {column.name!r} held numbers when the limits were fitted, but here it is "
        f"{column.note}. Convert it to numbers."
    )
