"""Reads earlier verdicts from a frame."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from typing import Any

import numpy as np
import polars as pl

from ...errors import InputError
from ...identity import Identity
from ...screening import Screening
from ...support.arrays import Ints
from ...tables import Table, load_table
from ...tables.files.writing import as_typed
from ...tables.names import listed
from ..arguments import checked, correction_text, items_with_ids
from ..log import Journal, Ruling, Snapshot
from ..verdict import Verdict
from .frames import BLANK, TEXT_FIELDS

_TEXTS = ("id", "note", "reviewer", "new_value")
_HEADINGS = ("row", "id", "fingerprint", "time", "status", *TEXT_FIELDS)
_BY_POSITION = "If the rows are still in the same order, import only 'row' and 'verdict'."


def imported_rulings(source: object, screening: Screening, journal: Journal) -> Iterator[Ruling]:
    """A ruling for each distinct verdict in the frame, on the items where it is news."""
    frame, dataset = _lines(source, screening.settings.id), screening.dataset
    items = pl.Series(_items(frame, screening, journal.replay.identity), dtype=pl.Int64)
    lines = frame.select(*TEXT_FIELDS, "time", item=items)
    lines = lines.group_by(*TEXT_FIELDS, "time", maintain_order=True).agg("item")
    for line in lines.sort("time", maintain_order=True).iter_rows(named=True):
        given: dict[str, Any] = {field: line[name] or None for name, field in TEXT_FIELDS.items()}
        given["reviewer"] = given["reviewer"] or journal.author
        time = line["time"].astimezone(UTC) if line["time"] else journal.now()
        verdict = checked(Verdict(**given, time=time), dataset)
        if line["new_value"] is not None:
            if verdict.column is None or verdict.verdict != "outlier":
                raise InputError("A line with a new_value needs a column and the verdict outlier.")
            value = correction_text(dataset, verdict.column, line["new_value"])
            verdict = replace(verdict, value=value)
        if len(new := _where_new(np.unique(line["item"]), verdict, journal.replay.snapshot)):
            yield Ruling(new, verdict)


def _where_new(items: Ints, verdict: Verdict, snapshot: Snapshot) -> Ints:
    """Less the items on which its reviewer has said the same, or has ruled since."""
    own = snapshot.where(
        snapshot.current.on(items), reviewer=verdict.reviewer, column=verdict.column
    )
    for position, marks in own.by_event():
        earlier = snapshot.verdict(position)
        if earlier.time > verdict.time or replace(earlier, time=verdict.time) == verdict:
            items = items[~np.isin(items, marks.items)]
    return items


def _lines(source: object, id_column: str | None) -> pl.DataFrame:
    """The lines that hold a verdict, with every field of one."""
    table = load_table(source)
    # A spreadsheet's headings may read "Verdict" or "New value".
    fields = {name: re.sub(r"[ -]", "_", name.lower()) for name in table.frame.columns}
    if table.path is not None:
        texts = [name for name, field in fields.items() if field in _TEXTS or name == id_column]
        table = load_table(source, as_text=texts)
    lacking = set(_HEADINGS) - {*table.frame.columns}
    renamed = {
        field: name for name, field in fields.items() if field in lacking and name != id_column
    }
    table = replace(table, frame=table.frame.rename({old: new for new, old in renamed.items()}))
    table.require("verdict", "import_labels")
    frame = table.frame.with_columns(time=_times(table))
    text = [
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(pl.String).alias(name)
        for name in TEXT_FIELDS
    ]
    frame = frame.fill_nan(None).with_columns(text)
    if table.path is not None:  # where an empty cell is no correction
        frame = frame.with_columns(pl.col("new_value").replace("", None))
        if table.path.suffix.lower() == ".csv":
            frame = frame.with_columns(as_typed(pl.col(pl.String)))
    frame = frame.with_columns(
        pl.col("verdict", "cause").str.strip_chars().str.to_lowercase(),
        pl.col("new_value").replace(BLANK, ""),
    )
    wanted = pl.col("verdict").fill_null("") != ""
    if "status" in frame.columns:  # an audit table also lists what no longer holds
        wanted &= pl.col("status").cast(pl.String).ne_missing("stale")
    return frame.filter(wanted)


def _times(table: Table) -> pl.Series | None:
    if "time" not in table.frame.columns or table.frame["time"].is_null().all():
        return None
    times = table.times("time")
    if not times.dtype.is_temporal():
        raise InputError("The column 'time' must hold dates or times. Rename or drop it.")
    zoned = getattr(times.dtype, "time_zone", None) is not None
    return times if zoned else times.cast(pl.Datetime("us")).dt.replace_time_zone("UTC")


def _items(frame: pl.DataFrame, screening: Screening, identity: Identity) -> Ints:
    """By id or else by fingerprint, since row numbers do not outlast sorting."""
    key = next((name for name in ("id", screening.settings.id) if name in frame.columns), None)
    has_rows = "row" in frame.columns and frame["row"].dtype.is_integer()
    has_rows = has_rows and not frame["row"].has_nulls()
    # Data with no ids is exported with its row numbers in their place.
    numbered = key and has_rows and (frame[key].cast(pl.String) == frame["row"].cast(str)).all()
    if "fingerprint" in frame.columns and (numbered or key is None):
        items = identity.items_with_fingerprints(frame["fingerprint"])
        if (items >= 0).all():
            return items
        if screening.ids is None or key is None or not _ids_count_rows(screening):
            lost = (frame["row"] if has_rows else frame["fingerprint"]).filter(items < 0)
            raise InputError(
                f"Nothing was imported: this data no longer holds {listed(lost.to_list())} as "
                f"exported. Leave those lines out. {_BY_POSITION}"
            )
    if screening.ids is not None and key and (not numbered or _ids_count_rows(screening)):
        return items_with_ids(screening, frame[key])
    if not has_rows:
        raise InputError(
            "The frame must say which item each verdict is on: give it a column 'row' with a row "
            "number in each line, or a column 'id' and screen with id=."
        )
    if key and not numbered:
        raise InputError(
            "Nothing was imported: the verdicts name their rows by id, and this screening has no "
            f"ids. Screen with id=. {_BY_POSITION}"
        )
    if {"rank", "status"} <= set(frame.columns):
        raise InputError(
            "Nothing was imported: this audit has neither ids nor fingerprints, so its rows cannot "
            f"be checked. Merge its verdict file instead. {_BY_POSITION}"
        )
    return screening.items_of(frame["row"].to_numpy())


def _ids_count_rows(screening: Screening) -> bool:
    """Whether the ids could be the row numbers of some order of this data."""
    assert screening.ids is not None
    numbers = screening.ids.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and (numbers.min(), numbers.max()) == (0, len(numbers) - 1)
