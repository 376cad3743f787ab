"""Gives a streamed table in time order its whole columns, so that no batch has an edge."""

import tempfile
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ...detectors.analysis import Analysis, Rule
from ...detectors.columns.data import Data
from ...detectors.settings import Settings
from ...detectors.table.series import Part, TimeSeries, could_name_stations
from ...support.arrays import Floats, Ints
from ...tables import Table
from ...tables.names import framed
from ...tables.scan import Scan, reading
from ..inputs.table_input import TableInput, TableSchema

NUMBER = np.dtype(np.float64)


class SpilledColumns(Sequence[Floats]):
    """Columns in a temporary file that has no name. Each is in memory only while it is used."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def write(self, start: int, columns: Sequence[Floats]) -> None:
        for place, values in enumerate(columns):
            self._file.seek((place * self._height + start) * NUMBER.itemsize)
            self._file.write(np.ascontiguousarray(values, NUMBER).data)
        self._file.flush()

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(self._width)[place]]
        offset = range(self._width)[place] * self._height * NUMBER.itemsize
        return np.asarray(np.memmap(self._file, NUMBER, "r", offset, self._height))


def fit_in_time(
    scan: Scan, sampled: TableInput, analysis: Analysis, sample: Ints, settings: Settings
) -> Part | None:
    """A sample has no neighbours, so the whole table fits its time rule for it."""
    if settings.time is None:
        return None
    schema, _ = sampled.schema(analysis.data, analysis.settings)
    stations = [
        column.name
        for column in sampled.table.frame
        if could_name_stations(column) and 2 * column.n_unique() <= len(column)
    ]
    data = _whole_table(scan, schema, settings, stations)
    if settings.exclude:
        data = replace(data, fitted=np.setdiff1d(np.arange(scan.height), settings.exclude))
    whole = Analysis(data, settings)
    rule = analysis.kept(TimeSeries, lambda: whole.rule(TimeSeries))
    timed = rule.part(whole) if rule else None
    analysis.kept(Part, lambda: timed and timed.of_rows(sample))
    return timed


def followed_by(
    rules: Mapping[str, Rule], scan: Scan, schema: TableSchema, settings: Settings
) -> Part | None:
    """None if the limits or the table have no times."""
    rule = rules.get(TimeSeries.name)
    if not isinstance(rule, TimeSeries) or schema.settings_for(_head(scan), settings).time is None:
        return None
    data = _whole_table(scan, schema, settings, [rule.station] if rule.station else [])
    return rule.part(Analysis(data, settings, rules))


def _head(scan: Scan) -> Table:
    with reading(scan.path):
        head = scan.query.head(1).collect()
    return Table(head, head)


def _whole_table(
    scan: Scan, schema: TableSchema, settings: Settings, stations: Sequence[str]
) -> Data:
    """Every row's time, group and numbers, with the columns that may name its station."""
    head, bare = _head(scan), replace(settings, id=None, time=None, image=None)
    columns, codes = SpilledColumns(len(schema.codes), scan.height), np.empty(scan.height, np.int32)
    times = [head.require(name, "time").name for name in settings.names("time")]
    kept, parts = [name for name in head.frame.columns if name in (*times, *stations)], []
    for start, batch in scan.batches(len(schema.codes), "Reading the series"):
        data, _ = schema.read(TableInput(Table(batch, batch)), bare)
        columns.write(start, data.columns)
        codes[start : start + batch.height] = data.groups.codes
        parts.append(framed(map(batch.get_column, kept)))
    frame = pl.concat(parts, rechunk=True)
    table, groups = Table(frame, frame), replace(data.groups, codes=codes)
    return Data(
        table,
        data.names,
        columns,
        groups,
        time=table.times(settings.time),
        durations=data.durations,
        wraps=data.wraps,
    )
