"""The standing verdicts as frames: labels, conflicts, agreement and the audit table."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from ...dataset import Dataset
from ...identity import Identity
from ...screening import Screening
from ...support.arrays import Ints
from ...tables.names import unpatterned
from ...tables.values.spelling import plain_text
from ..log import Marks, Snapshot
from ..verdict import VERDICTS

#: The columns that hold a verdict's texts, and the field of each.
TEXT_FIELDS = {
    **{name: name for name in ("verdict", "cause", "note", "reviewer", "column")},
    "new_value": "value",
    "pattern": "pattern",
}
#: A correction to nothing, in a file, where an empty cell says that there is no correction.
BLANK = "(blank)"


def _item_columns(screening: Screening, items: Ints) -> pl.DataFrame:
    rows = pl.Series("row", screening.rows_of(items), pl.Int64)
    ids = screening.ids
    return rows.to_frame().with_columns(id=rows.cast(pl.String) if ids is None else ids[items])


def _verdict_columns(snapshot: Snapshot, marks: Marks) -> pl.DataFrame:
    events, places = np.unique(marks.events, return_inverse=True)
    verdicts = list(map(snapshot.verdict, events))
    frame = pl.DataFrame(
        pl.Series(name, [getattr(verdict, field) for verdict in verdicts], pl.String)
        for name, field in TEXT_FIELDS.items()
    )
    times = pl.Series("time", [verdict.time for verdict in verdicts], pl.Datetime("us", "UTC"))
    return frame.insert_column(frame.get_column_index("column"), times)[places]


def verdict_frame(
    screening: Screening, snapshot: Snapshot, marks: Marks, identity: Identity
) -> pl.DataFrame:
    frame = _item_columns(screening, marks.items).hstack(_verdict_columns(snapshot, marks))
    frame = frame.with_columns(fingerprint=identity.fingerprints(marks.items))
    return frame.sort("row", "column", "time", "reviewer")


def verdict_records(snapshot: Snapshot, item: int, reviewer: str) -> list[dict[str, Any]]:
    marks = snapshot.on(np.array([item]))
    records = [
        {name: text for name, text in asdict(verdict).items() if name != "pattern"}
        | {"time": verdict.time.isoformat(timespec="microseconds"), "stale": bool(stale)}
        | {"mine": verdict.reviewer == reviewer}
        for verdict, stale in zip(map(snapshot.verdict, marks.events), marks.stale, strict=True)
    ]
    return sorted(records, key=lambda record: record["time"])


def agreement_frame(snapshot: Snapshot) -> pl.DataFrame:
    """For each pair of reviewers, how often they agree on items both ruled on; Cohen's kappa."""
    said = _verdict_columns(snapshot, snapshot.whole).with_columns(item=snapshot.whole.items)
    said = said.sort("time").unique(["item", "reviewer"], keep="last")
    pairs = said.select("item", first="reviewer", one="verdict").join(
        said.select("item", second="reviewer", other="verdict"), on="item"
    )
    one, other = pl.col("one"), pl.col("other")
    share = (one == other).mean()
    chance = pl.sum_horizontal((one == word).mean() * (other == word).mean() for word in VERDICTS)
    lines = pairs.filter(pl.col("first") < pl.col("second")).group_by("first", "second")
    return lines.agg(
        shared=pl.len().cast(pl.Int64),
        agreed=(one == other).sum().cast(pl.Int64),
        share=share,
        kappa=pl.when(chance < 1).then((share - chance) / (1 - chance)),
    ).sort("first", "second")


def audit_frame(
    screening: Screening, snapshot: Snapshot, identity: Identity | None
) -> pl.DataFrame:
    """A line per verdict, and one for each flagged item that has none; oddest first."""
    items = np.flatnonzero(screening.flagged | (snapshot.states != 0))
    items = np.union1d(items, snapshot.stale.items)
    described = _item_columns(screening, items).with_columns(
        item=items,
        rank=pl.Series(screening.rank[items], dtype=pl.Int64),
        flagged=screening.flagged[items],
        reason=pl.Series(screening.reasons(items), dtype=pl.String),
    )
    marks = Marks.joined([snapshot.current, snapshot.stale])
    disputed = np.isin(marks.keys(), snapshot.disputed.keys())
    status = np.where(marks.stale, "stale", np.where(disputed, "disputed", "current"))
    verdicts = _verdict_columns(snapshot, marks)
    old = _old_values(screening.dataset, marks.items, verdicts["column"])
    verdicts = verdicts.insert_column(verdicts.get_column_index("new_value"), old).with_columns(
        item=marks.items, status=pl.Series(status, dtype=pl.String)
    )
    audit = (
        described.join(verdicts, on="item", how="left")
        .with_columns(pl.col("status").fill_null("unreviewed"))
        .sort("rank", "column", "time", "reviewer")
    )
    if identity is not None:
        audit = audit.with_columns(fingerprint=identity.fingerprints(audit["item"].to_numpy()))
    return audit.drop("item")


def _old_values(dataset: Dataset, items: Ints, columns: pl.Series) -> pl.Series:
    """What each ruled cell holds, as text."""
    old = pl.repeat(None, len(items), dtype=pl.String, eager=True).alias("old_value")
    for column in set(columns.unique()) & set(dataset.editable):
        cells = dataset.frame.get_column(column, default=dataset.classes)
        if cells is not None and not (cells.dtype.is_nested() or cells.dtype == pl.Object):
            lines = (columns == column).arg_true().to_numpy()
            old = old.scatter(lines, plain_text(unpatterned(cells).gather(items[lines])))
    return old
