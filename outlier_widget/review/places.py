"""Where verdicts go when the user names no file, and how the same data finds them again."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import InputError
from .digests import DigestIndex
from .events import DataNote, Digests, Verdict
from .identity import SAMPLE_SIZE, Identity
from .log import Log

SUFFIX = ".verdicts.jsonl"
# Only files that we named are picked up, never one that somebody chose with labels=.
_DEFAULT_NAMES = "*-" + "[0-9a-f]" * 8 + SUFFIX
_SAME_SHARE = 0.5
_FOREIGN_SHARE = 0.1
_ENOUGH_TO_TELL = 10


def default_log(identity: Identity, source: Path | None, nameless: str) -> Log:
    """The log of this data in the working folder, with any others on the same data counted in."""
    here = Path.cwd()
    folders = [here] if source is None else [here, source.absolute().parent]
    found = [
        log
        for folder in dict.fromkeys(folders)
        for path in sorted(folder.glob(_DEFAULT_NAMES))
        if _is_about(log := Log(path), identity)
    ]
    if found and found[0].path.parent == here:
        log = found.pop(0)
    else:
        stem = re.sub(r"[^\w-]+", "_", source.stem)[:80] if source else ""
        log = Log(here / f"{stem or nameless}-{identity.fingerprint()}{SUFFIX}")
        log.read()
    for other in found:
        log.adopt(other.take_fresh())
    return log


def _is_about(log: Log, identity: Identity) -> bool:
    """Whether the log's data is this data, perhaps sorted, filtered, extended or edited."""
    with suppress(InputError):  # a neighbour that we cannot read is not ours to complain of
        log.read()
    ruled: dict[str, list[Digests]] = {}
    for event in log.events.values():
        if isinstance(event, Verdict):
            ruled.setdefault(event.data, []).append(event.items.digests)
    for note_id, digests in ruled.items():
        note = log.events.get(note_id)
        if not isinstance(note, DataNote):
            continue
        if identity.differs_by_columns(note):
            return True
        if (index := identity.index_for(note)) is None:
            continue
        shared, compared = _overlap(note.sample, index)
        if shared and shared >= _SAME_SHARE * compared:
            return True
        # Two data sets may share a row by chance, such as one that is all zeros.
        foreign = compared >= _ENOUGH_TO_TELL and shared < _FOREIGN_SHARE * compared
        if not foreign and (index.find(np.concatenate(digests)) >= 0).any():
            return True
    return False


def _overlap(sample: Digests, index: DigestIndex) -> tuple[int, int]:
    """Of the digests in the sample's range, how many both sides have, and the smaller side has."""
    mine = index.distinct()
    in_range = len(mine)
    if len(sample) == SAMPLE_SIZE:
        in_range = int(np.searchsorted(mine, sample[-1], "right"))
    return int((index.find(sample) >= 0).sum()), min(len(sample), in_range)
