"""Verdicts on rows of a very large table that this screening's sample does not hold."""

from dataclasses import replace

import numpy as np
import polars as pl

from ...screening import Screening
from ...tables import Table
from ...tables.identity import TableIdentity
from ...tables.scan import HeldRows
from ..log import Journal, Replay
from .repairs import Repair, plan_repair


def repair_throughout(screening: Screening, journal: Journal, how: str) -> Repair:
    """`plan_repair`, after one pass over the table for any ruled rows that are not held."""
    held, replay = screening.dataset, journal.replay
    if not isinstance(held, HeldRows) or not replay.unmatched_count():
        return plan_repair(screening, replay.snapshot, how)
    sought, id_column = list(replay.unmatched()), screening.settings.id
    positions, parts = [], []
    for start, batch in held.scan.batches(held.scan.width, "Finding the rows with verdicts"):
        ids = None if id_column is None else Table(batch, batch).ids(id_column)
        identity = TableIdentity(batch, None, None, ids, ())
        named = [rows for data, names in sought for rows in identity.candidates(data, names)]
        first, last = held.positions.searchsorted([start, start + batch.height])
        wanted = np.unique(np.concatenate([held.positions[first:last] - start, *named]))
        positions.append(start + wanted)
        parts.append(batch[wanted])
    frame = pl.concat(parts)
    more = replace(held, frame=frame, native=frame, positions=np.concatenate(positions))
    wider = screening.limits().apply(more)
    replay = Replay(wider.identity(), wider.size, list(journal.log.events.values()))
    return plan_repair(wider, replay.snapshot, how)
