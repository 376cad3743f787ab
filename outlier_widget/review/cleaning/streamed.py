"""Verdicts on rows of a very large table that this screening's sample does not hold."""

from dataclasses import replace

import numpy as np
import polars as pl

from ...identity import DataDescription, Names
from ...identity.digests import row_digests
from ...screening import Screening
from ...support.arrays import Bools
from ...tables import Table
from ...tables.scan import HeldRows
from ..log import Journal, Replay
from .repairs import Repair, plan_repair

Sought = list[tuple[DataDescription, Names]]


def repair_throughout(screening: Screening, journal: Journal, how: str) -> Repair:
    """`plan_repair`, after one pass over the table for any ruled rows that are not held."""
    held, replay = screening.dataset, journal.replay
    if not isinstance(held, HeldRows) or not replay.unmatched_count():
        return plan_repair(screening, replay.snapshot, how)
    sought = _by_description(list(replay.unmatched()))
    positions, parts = [], []
    for start, batch in held.scan.batches(held.scan.width, "Finding the rows with verdicts"):
        wanted = _named(batch, sought, screening.settings.id)
        first, last = held.positions.searchsorted([start, start + batch.height])
        wanted[held.positions[first:last] - start] = True
        positions.append(start + np.flatnonzero(wanted))
        parts.append(batch.filter(wanted))
    frame = pl.concat(parts)
    more = replace(held, frame=frame, native=frame, positions=np.concatenate(positions))
    wider = screening.limits().apply(more)
    replay = Replay(wider.identity(), wider.size, list(journal.log.events.values()))
    return plan_repair(wider, replay.snapshot, how)


def _by_description(unmatched: Sought) -> Sought:
    groups: dict[DataDescription, list[Names]] = {}
    for data, names in unmatched:
        groups.setdefault(data, []).append(names)
    return [
        (data, {key: np.concatenate([names[key] for names in group]) for key in keys})
        for data, group in groups.items()
        for keys in [{"digests", "ids"} & group[0].keys()]
    ]


def _named(batch: pl.DataFrame, sought: Sought, id_column: str | None) -> Bools:
    named = np.zeros(batch.height, bool)
    for data, names in sought:
        if "ids" in names and id_column is not None and data.id_column == id_column:
            named |= Table(batch, batch).ids(id_column).is_in(names["ids"].tolist()).to_numpy()
        elif data.columns and set(data.columns) <= set(batch.columns):
            named |= np.isin(row_digests(batch, data.columns, data.missing), names["digests"])
    return named
