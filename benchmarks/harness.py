"""Times our work and a peer's side by side."""

import gc
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

RELEASED = "OUTLIER_WIDGET_RELEASED"  # names the folder that holds release 0.1.0


class PeerMissing(Exception):
    """Raised by a peer that is not installed; the message names it."""


@dataclass(frozen=True)
class Seconds:
    """Returned by work that times itself, as R or a browser does."""

    value: float


@dataclass(frozen=True)
class Case:
    """One comparison. `target` is the least acceptable peer's time over ours."""

    work: str
    ours: Callable[[], object]
    peer_name: str
    peer: Callable[[], object]
    target: float
    repeats: int = 5


def seconds(work):
    gc.collect()
    start = time.perf_counter()
    result = work()
    elapsed = time.perf_counter() - start
    return result.value if isinstance(result, Seconds) else elapsed


def measure(case):
    """Median seconds of ours and the peer's, taking turns after one warm-up each."""
    seconds(case.ours)
    seconds(case.peer)
    turns = [(seconds(case.ours), seconds(case.peer)) for _ in range(case.repeats)]
    return tuple(statistics.median(side) for side in zip(*turns, strict=True))
