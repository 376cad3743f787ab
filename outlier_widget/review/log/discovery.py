"""Where verdicts go when the user names no file, and how the same data finds them again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...dataset import Dataset
from ...errors import InputError
from ...identity import Identity, Match
from .events import DataEvent, Event, VerdictEvent
from .file import Log, read_log
from .replay import Replay

SUFFIX = ".verdicts.jsonl"
# Only files that we named are picked up, never one that somebody chose with labels=.
_DEFAULT_NAMES = "*-" + "[0-9a-f]" * 8 + SUFFIX
_LONGEST_STEM = 80  # characters, so that the whole name is within any file system's limit


class OpenedLog(NamedTuple):
    log: Log
    revised: Sequence[Event] = ()  # of another file, on these ids with other values
    doubtful: Sequence[Path] = ()  # files that may or may not be about this data


def default_log(identity: Identity, dataset: Dataset) -> OpenedLog:
    """This data's log in the working folder, with any others on the same data counted in."""
    here, source = Path.cwd(), dataset.path
    folders = dict.fromkeys([here] if source is None else [here, source.absolute().parent])
    logs = [Log(path) for folder in folders for path in sorted(folder.glob(_DEFAULT_NAMES))]
    matches = {log: _match(log, identity, len(dataset)) for log in logs}
    found = [log for log in logs if matches[log] == Match.SAME]
    if found and found[0].path.parent == here:
        log = found.pop(0)
    else:
        stem = re.sub(r"[^\w-]+", "_", source.stem)[:_LONGEST_STEM] if source else ""
        first = int(identity.probe().sum()) >> 32
        names = (f"{stem or dataset.kind}-{number % 2**32:08x}{SUFFIX}" for number in count(first))
        # Other data can agree in all of the items that the name is made from.
        taken = {log.path for log in logs if _cited(log)}
        log = read_log(next(here / name for name in names if here / name not in taken))
    for other in found:
        log.adopt(other)
    doubtful = [one for one in logs if matches[one] in (Match.DOUBTFUL, Match.REVISED)]
    revised = [one for one in doubtful if matches[one] == Match.REVISED]
    # Many sensors may share their ids, and a recomputed column follows the latest sitting.
    latest = max(revised, key=lambda one: one.path.stat().st_mtime_ns, default=None)
    events = list(latest.events.values()) if latest else []
    return OpenedLog(log, events, [one.path for one in doubtful if one is not latest])


def _cited(log: Log) -> list[DataEvent]:
    ids = {event.data for event in log.events.values() if isinstance(event, VerdictEvent)}
    return [event for id in sorted(ids) if isinstance(event := log.events.get(id), DataEvent)]


def _match(log: Log, identity: Identity, size: int) -> Match:
    with suppress(InputError):  # a neighbour that we cannot read is not ours to complain of
        log.read()
    best = Match.OTHER
    for data in _cited(log):
        if (best := max(best, identity.compare(data.description))) == Match.SAME:
            break
    if best != Match.IF_RULED:
        return best
    marks = Replay(identity, size, list(log.events.values())).live_marks()
    ruled = np.unique(marks.items[~marks.stale])
    return Match.SAME if len(ruled) and identity.distinctive(ruled).any() else Match.OTHER
