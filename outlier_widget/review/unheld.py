"""Verdicts on rows of a very large table that this screening's sample does not hold."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from ..tables.scan import HeldRows
from .digests import Items, row_digests
from .events import DataNote, Event, Verdict
from .identity import TableIdentity
from .ledger import Ledger
from .repairs import Repair, new_cells, plan_repair

if TYPE_CHECKING:
    from ..screening import Screening


def cleaned_throughout(
    screening: "Screening", held: HeldRows, repair: Repair, events: list[Event], how: str
) -> Any:
    """Apply `repair` to the held rows, and the same kind of repair to the others with verdicts."""
    positions, frame = _find_ruled_rows(held, events)
    if frame.is_empty():
        return held.cleaned(repair.keep, new_cells(repair.edits))
    ledger = Ledger(TableIdentity(frame), frame.height)
    ledger.add(events)
    more = plan_repair(screening.limits().apply(frame), ledger.standing, how)
    edits = dict(repair.edits)
    for name, (items, values) in more.edits.items():
        own_items, own_values = edits.get(name, (items[:0], values[:0]))
        edits[name] = np.r_[own_items, items + len(held)], np.r_[own_values, values]
    frame = pl.concat([held.frame, frame])
    both = replace(held, frame=frame, native=frame, positions=np.r_[held.positions, positions])
    return both.cleaned(np.r_[repair.keep, more.keep], new_cells(edits))


def _find_ruled_rows(held: HeldRows, events: list[Event]) -> tuple[Items, pl.DataFrame]:
    """One pass over the table for the digests that no held row has."""
    identity, verdicts = TableIdentity(held.frame), [e for e in events if isinstance(e, Verdict)]
    wanted: dict[tuple[str, ...], list[int]] = {}
    for note in (event for event in events if isinstance(event, DataNote)):
        named = [verdict.items.digests for verdict in verdicts if verdict.data == note.event]
        if named and note.columns and (index := identity.index_for(note)) is not None:
            digests = np.concatenate(named)
            wanted.setdefault(tuple(note.columns), []).extend(
                digests[index.find(digests) < 0].tolist()
            )
    positions, parts = [], []
    for start, batch in held.scan.batches(held.scan.width, "Finding the rows with verdicts"):
        ruled = np.zeros(batch.height, bool)
        for columns, missing in wanted.items():
            ruled |= np.isin(
                row_digests(batch, columns, batch.height), np.array(missing, np.uint64)
            )
        positions.append(start + np.flatnonzero(ruled))
        parts.append(batch.filter(ruled))
    return np.concatenate(positions), pl.concat(parts)
