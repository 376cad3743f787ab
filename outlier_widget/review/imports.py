"""Reads earlier verdicts from a frame."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..tables import Table, load_table
from ..tables.writing import as_typed
from .digests import Items

if TYPE_CHECKING:
    from ..screening import Screening

_TEXT_FIELDS = ("verdict", "cause", "note", "reviewer", "column")


def read_rulings(source: Any, screening: "Screening") -> Iterator[tuple[Items, dict[str, Any]]]:
    """The items of each distinct ruling in the frame, and its fields."""
    table = load_table(source, as_text=("id", "note", "reviewer", screening.settings.id or "id"))
    table.require("verdict", "import_labels")
    frame = table.frame.with_columns(time=_times(table))
    text = [
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(pl.String).alias(name)
        for name in _TEXT_FIELDS
    ]
    frame = frame.fill_nan(None).with_columns(text)
    if table.path is not None and table.path.suffix.lower() == ".csv":
        frame = frame.with_columns(as_typed(pl.col(pl.String)))
    wanted = pl.col("verdict").is_not_null()
    if "status" in frame.columns:  # an audit table also lists what no longer holds
        wanted &= pl.col("status").cast(pl.String).ne_missing("stale")
    frame = frame.filter(wanted)
    frame = frame.select(*_TEXT_FIELDS, "time", item=_items(frame, screening))
    rulings = frame.group_by(*_TEXT_FIELDS, "time", maintain_order=True).agg("item")
    for ruling in rulings.sort("time", maintain_order=True).iter_rows(named=True):
        time: datetime | None = ruling.pop("time")
        items = np.unique(np.array(ruling.pop("item"), np.intp))
        yield items, ruling | ({} if time is None else {"time": time.astimezone(UTC)})


def _times(table: Table) -> pl.Series | None:
    if "time" not in table.frame.columns or table.frame["time"].is_null().all():
        return None
    times = table.times("time")
    if not times.dtype.is_temporal():
        raise InputError("The column 'time' must hold dates or times. Rename or drop it.")
    zoned = getattr(times.dtype, "time_zone", None) is not None
    return times if zoned else times.cast(pl.Datetime("us")).dt.replace_time_zone("UTC")


def _items(frame: pl.DataFrame, screening: "Screening") -> pl.Series:
    """By id where both sides have one, since row numbers do not outlast sorting."""
    ids = screening.ids
    key = next((name for name in ("id", screening.settings.id) if name in frame.columns), None)
    if ids is not None and key is not None:
        given = frame[key]
        named = pl.DataFrame({"id": given.unique()})
        named = named.with_columns(text=load_table(named).ids("id"))
        texts = given.replace_strict(named["id"], named["text"], return_dtype=pl.String)
        items = texts.replace_strict(ids, np.arange(len(ids)), default=None, return_dtype=pl.Int64)
        if unknown := texts.filter(items.is_null()).unique(maintain_order=True).head(5).to_list():
            raise InputError(
                f"Nothing was imported: this data has no id {', '.join(map(repr, unknown))}. "
                "Leave those lines out of the frame."
            )
        return items
    if "row" not in frame.columns or not frame["row"].dtype.is_integer():
        raise InputError(
            "The frame must say which item each verdict is on: give it a column 'row' of row "
            "numbers, or a column 'id' and screen with id=."
        )
    named_otherwise = (
        key is not None and (frame[key].cast(pl.String) != frame["row"].cast(pl.String)).any()
    )
    if named_otherwise and isinstance(screening.dataset, Table):
        raise InputError(
            "Nothing was imported: the verdicts name their rows by id, and this screening has no "
            "ids. Screen with id=, or drop the column 'id' if the rows are still in the same order."
        )
    return pl.Series(screening.items_of(frame["row"].to_numpy()))
