"""A table's fences, codes and fits, frozen to judge later batches."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import polars as pl

from ..errors import InputError
from ..support.arrays import Floats, Ints
from ..tables import Column, Table, load_table, numeric_columns
from ..tables.names import listed as in_words
from ..tables.scan import should_stream
from . import limits_file
from .analysis import Analysis, Fit
from .data import SENTINEL_SCHEMA, Groups
from .fences import Bounds
from .prepare import (
    applied_codes,
    assemble,
    listed,
    named_codes,
    roles_of,
    with_narrowed,
    without_codes,
)
from .settings import FENCES, Settings
from .tables import TableScreening

if TYPE_CHECKING:
    from .images_limits import ImageLimits

SAVED_SETTINGS = ("id", "by", "time", "image", "methods", "flag_rule")
LEAST_TEXT_COLUMN = 10  # fewer cells with no number among them may be a sensor's bad moment


@dataclass(frozen=True, eq=False, repr=False)
class Limits:
    """Judges each new row alone, so a row gets the same flag in any batch."""

    names: tuple[str, ...]
    groups: tuple[str | None, ...]
    codes: Mapping[str, tuple[float, ...]]
    bounds: Bounds
    fit: Fit
    settings: Settings

    @staticmethod
    def of(screening: TableScreening) -> "Limits":
        analysis, data, settings = screening.analysis, screening.data, screening.settings
        if "neighbours" in settings.deciding_methods:
            raise InputError(
                "The neighbours method cannot be frozen, since it needs the rows themselves. "
                'Leave it out, or use flag_rule="default".'
            )
        runs = [analysis.run(name) for name in settings.named_methods if name != FENCES]
        fits = tuple(run.fit for run in runs if not isinstance(run, str) and run.fit.rule)
        applied = applied_codes(data.sentinels)
        codes = {
            name: tuple(named_codes(settings.missing_codes, name) or applied.get(name, ()))
            for name in data.names
        }

        def plain(role: str) -> Any:
            names = [screening.table.require(n, role).name for n in listed(getattr(settings, role))]
            return names if len(names) > 1 else next(iter(names), None)

        return Limits(
            names=data.names,
            groups=data.groups.labels,
            codes={name: each for name, each in codes.items() if each},
            bounds=Bounds(screening.fences.lower, screening.fences.upper),
            fit=Fit(analysis.scaler, analysis.model, fits),
            settings=Settings(
                **{role: plain(role) for role in ("id", "by", "time", "image")},
                methods=[name for name in settings.named_methods if name != "neighbours"],
                flag_rule=settings.flag_rule,
            ),
        )

    def apply(self, data: Any, *, executor: Any = None) -> TableScreening:
        """Screen new data by the old fit. Takes whatever `screen` does."""
        if scan := should_stream(data, executor):
            from .streaming import StreamedScreening

            return StreamedScreening.by_limits(scan, self, executor)
        text = listed(self.settings.id) + listed(self.settings.image)
        return FrozenScreening(self, load_table(data, as_text=text))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write readable JSON. It replaces an earlier limits file, but no other kind."""
        columns = [
            {
                "name": name,
                "missing_codes": list(self.codes.get(name, ())),
                "lower": _fences_out(self.bounds.lower[:, place]),
                "upper": _fences_out(self.bounds.upper[:, place]),
            }
            for place, name in enumerate(self.names)
        ]
        content = {
            "settings": {name: getattr(self.settings, name) for name in SAVED_SETTINGS},
            "groups": list(self.groups),
            "columns": columns,
            "fit": limits_file.encode(self.fit),
        }
        limits_file.write(Path(path).expanduser(), content)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Limits | ImageLimits":
        """Read saved limits, of a table or of images."""
        path = Path(path).expanduser()
        content = limits_file.read(path)
        if "images" in content:
            from .images_limits import ImageLimits

            return ImageLimits.load(path)
        try:
            columns = content["columns"]
            limits = Limits(
                names=tuple(column["name"] for column in columns),
                groups=tuple(content["groups"]),
                codes={c["name"]: tuple(map(float, c["missing_codes"])) for c in columns},
                bounds=Bounds(_fences_in(columns, "lower"), _fences_in(columns, "upper")),
                fit=limits_file.decode(content["fit"]),
                settings=Settings(**content["settings"]),
            )
            shapes = limits.bounds.lower.shape, limits.bounds.upper.shape
            shapes_agree = {*shapes, limits.fit.scaler.centre.shape} == {
                (len(limits.groups), len(limits.fit.model.ellipsoid.centre))
            }
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise limits_file.damaged(path) from error
        if not shapes_agree:
            raise limits_file.damaged(path)
        return limits

    def __repr__(self) -> str:
        groups = f" in {len(self.groups):,} groups" if self.settings.by is not None else ""
        return f"Limits for {in_words(self.names)}{groups}"


class FrozenScreening(TableScreening):
    """A table judged by limits. Only the `fitted` items shape its box plots."""

    def __init__(self, limits: Limits, table: Table, fitted: Ints | None = None) -> None:
        self._limits = limits
        settings = _settings_for(table, limits)
        roles = roles_of(table, settings)
        if settings.by is not None:
            roles = replace(roles, groups=_known_groups(roles.groups, limits))
        columns = numeric_columns(table, limits.names)
        by_name = {column.name: column for column in columns}
        by_name |= {name: _as_numbers(by_name[name], table) for name in limits.names}
        values, sentinels = {}, []
        for name in limits.names:
            raw, codes = by_name[name].values, with_narrowed(limits.codes.get(name, ()))
            assert raw is not None
            values[name] = without_codes(raw, codes)
            counts = {code: int(np.count_nonzero(raw == code)) for code in codes}
            sentinels += [(name, code, count, True) for code, count in counts.items() if count]
        notes = {
            name: None if name in values else roles.reserved.get(name, "not in the limits")
            for name in by_name
        }
        found = pl.DataFrame(sentinels, SENTINEL_SCHEMA, orient="row")
        data = assemble(table, roles, values, notes, list(by_name.values()), found, fitted)
        super().__init__(Analysis(data, frozen=limits.fit), settings)

    def limits(self) -> Limits:
        return self._limits

    def python_line(self) -> str:
        return f"ow.explore(limits.apply({self._source_text}))"

    def _bounds(self) -> Bounds:
        return self._limits.bounds


def _settings_for(table: Table, limits: Limits) -> Settings:
    """A batch needs the screened and grouping columns; ids, times and pictures are optional."""

    def has(name: str) -> bool:
        try:
            table.require(name, "the limits")
        except InputError:
            return False
        return True

    if absent := [name for name in (*limits.names, *listed(limits.settings.by)) if not has(name)]:
        raise InputError(
            f"The new data is missing columns that the limits need: {in_words(absent)}. It has "
            f"{in_words(table.frame.columns)}. Add or rename them, or fit limits without them."
        )
    lacking: dict[str, Any] = {
        role: None
        for role in ("id", "time", "image")
        if not all(map(has, listed(getattr(limits.settings, role))))
    }
    return replace(limits.settings, **lacking)


def _known_groups(groups: Groups, limits: Limits) -> Groups:
    places = {label: place for place, label in enumerate(limits.groups)}
    if unseen := [label for label in groups.labels if label not in places]:
        _refuse_groups(unseen, limits)
    codes = np.array([places[label] for label in groups.labels], dtype=np.int32)
    return Groups(codes[groups.codes], limits.groups)


def _refuse_groups(unseen: list[str | None], limits: Limits) -> NoReturn:
    raise InputError(
        f"The limits were not fitted on these groups of {limits.settings.by!r}: "
        f"{in_words(unseen)}. They know {in_words(limits.groups)}. Leave out the unseen groups' "
        "rows, or fit new limits that include them."
    )


def _as_numbers(column: Column, table: Table) -> Column:
    """In a small batch a numeric column can be all text or all empty, and is then missing."""
    if column.values is not None:
        return column
    cells = table.frame[column.name]
    if cells.dtype in (pl.String, pl.Null) or cells.null_count() == len(cells):
        numbers = cells.cast(pl.String).cast(pl.Float64, strict=False)
        text_rows = (numbers.is_null() & cells.is_not_null()).arg_true().to_numpy()
        if len(text_rows) < LEAST_TEXT_COLUMN or numbers.null_count() < len(cells):
            return Column(column.name, numbers.to_numpy(), None, text_rows.astype(np.intp))
    raise InputError(
        f"Column {column.name!r} held numbers when the limits were fitted, but here it is "
        f"{column.note}. Convert it to numbers."
    )


def _fences_out(fences: Floats) -> list[float | None]:
    return [None if np.isinf(fence) else fence for fence in fences.tolist()]


def _fences_in(columns: list[dict[str, Any]], side: str) -> Floats:
    fences = np.array([column[side] for column in columns], dtype=np.float64).T
    return np.where(np.isnan(fences), -np.inf if side == "lower" else np.inf, fences)
