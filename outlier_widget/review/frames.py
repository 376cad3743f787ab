"""The standing verdicts as frames: labels, conflicts, agreement and the audit table."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from .digests import Items
from .events import VERDICTS
from .standing import STATE_BITS, Marks, Standing, State

if TYPE_CHECKING:
    from ..screening import Screening

_VERDICT_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(["verdict", "cause", "note", "reviewer"], pl.String()),
        "time": pl.Datetime("us", "UTC"),
        "column": pl.String(),
    }
)
_AGREEMENT_SCHEMA = pl.Schema(
    {
        "first": pl.String,
        "second": pl.String,
        "shared": pl.Int64,
        "agreed": pl.Int64,
        "share": pl.Float64,
        "kappa": pl.Float64,
    }
)


def _item_columns(screening: "Screening", items: Items) -> pl.DataFrame:
    rows = pl.Series("row", screening.rows_of(items), pl.Int64)
    ids = screening.ids
    return rows.to_frame().with_columns(id=rows.cast(pl.String) if ids is None else ids[items])


def _verdict_columns(standing: Standing, marks: Marks) -> pl.DataFrame:
    events, places = np.unique(marks.events, return_inverse=True)
    verdicts = [standing.verdicts[at] for at in events]
    lines = {name: [getattr(verdict, name) for verdict in verdicts] for name in _VERDICT_SCHEMA}
    return pl.DataFrame(lines, _VERDICT_SCHEMA)[places]


def verdict_frame(screening: "Screening", standing: Standing, marks: Marks) -> pl.DataFrame:
    frame = _item_columns(screening, marks.items).hstack(_verdict_columns(standing, marks))
    return frame.sort("row", "column", "time", "reviewer")


def disputed_marks(standing: Standing) -> Marks:
    whole, cells = standing.whole, standing.cells
    on_items = standing.states[whole.items] & STATE_BITS == State.DISPUTED.value
    return Marks.joined([whole[on_items], cells[standing.cell_states() == State.DISPUTED.value]])


def agreement_frame(standing: Standing) -> pl.DataFrame:
    """For each pair of reviewers, how often they agree on items both ruled on; Cohen's kappa."""
    latest = (
        _verdict_columns(standing, standing.whole)
        .with_columns(item=standing.whole.items, code=standing.states_of(standing.whole) - 1)
        .sort("time")
        .unique(["item", "reviewer"], keep="last")
    )
    by_reviewer = latest.select("item", "code", "reviewer").partition_by("reviewer", as_dict=True)
    lines = []
    for first, second in combinations(sorted(by_reviewer), 2):
        both = by_reviewer[first].join(by_reviewer[second], on="item")
        if both.is_empty():
            continue
        table = np.zeros((len(VERDICTS), len(VERDICTS)))
        np.add.at(table, (both["code"].to_numpy(), both["code_right"].to_numpy()), 1)
        share = table.trace() / both.height
        chance = table.sum(axis=1) @ table.sum(axis=0) / both.height**2
        kappa = (share - chance) / (1 - chance) if chance < 1 else None
        lines.append((*first, *second, both.height, int(table.trace()), share, kappa))
    return pl.DataFrame(lines, _AGREEMENT_SCHEMA, orient="row")


def audit_frame(screening: "Screening", standing: Standing) -> pl.DataFrame:
    """A line per verdict, and one for each flagged item that has none; oddest first."""
    items = np.flatnonzero(screening.flagged | (standing.states != 0))
    described = _item_columns(screening, items).with_columns(
        item=items,
        rank=pl.Series(screening.rank[items], dtype=pl.Int64),
        flagged=screening.flagged[items],
        reason=pl.Series(screening.reasons(items), dtype=pl.String),
    )
    marks = standing.marks
    disputed = np.isin(marks.keys(), disputed_marks(standing).keys())
    status = np.where(marks.stale, "stale", np.where(disputed, "disputed", "current"))
    verdicts = _verdict_columns(standing, marks).with_columns(
        item=marks.items, status=pl.Series(status, dtype=pl.String)
    )
    return (
        described.join(verdicts, on="item", how="left")
        .with_columns(pl.col("status").fill_null("unreviewed"))
        .drop("item")
        .sort("rank", "column", "time", "reviewer")
    )
