"""After a run of false alarms, tries parts of the data that no verdict speaks for."""

from collections.abc import Sequence

import numpy as np

from ...stats.search import nearest
from ...support.arrays import Bools, Ints, places_within
from .profiles import Profiles, Singles, distances

PATIENCE = 5  # false alarms in a row before every second item explores
EAGER_RUN = 15  # by then the ranking says little, and three in four do
LONG_RUN = 100  # by then the data is probably clean, and every fifth does
PLANNED = 6  # explorations ahead; each verdict plans them anew
EXPLORED_RADIUS = 0.8  # a verdict speaks for a cluster about this near
COVER_SAMPLE = 500  # items, among which to find the largest part not yet seen


def with_explorations(
    order: Ints, hits: Bools, blocks: Sequence[Profiles], is_open: Bools, seen: Singles
) -> Ints:
    """`hits` says which verdicts so far found an outlier, and `seen` holds their points."""
    runs = np.diff(np.flatnonzero(np.r_[True, hits, True]))
    misses = places_within(runs)  # in a row, before each verdict and before the next one
    if misses[-1] < PATIENCE or not is_open.any():
        return order
    places = np.flatnonzero(_explores(misses[-1] + np.arange(LONG_RUN)))[:PLANNED]
    # The ways take turns across runs, or a series of short runs would only ever try the first.
    chosen = _explorations(blocks, is_open, seen, int(_explores(misses[:-1]).sum()))
    return np.insert(order, np.minimum(places - np.arange(len(places)), len(order)), chosen)


def _explores(misses: Ints) -> Bools:
    since = misses - PATIENCE
    phases = [misses < PATIENCE, misses < EAGER_RUN, misses < LONG_RUN]
    return np.select(phases, [False, since % 2 == 0, since % 4 != 3], since % 5 == 0)


def _explorations(blocks: Sequence[Profiles], is_open: Bools, seen: Singles, turn: int) -> Ints:
    """In turn: an isolated cluster, a lone item, and the middle of the largest part not seen."""
    items = np.concatenate([block.items for block in blocks])[is_open]
    points = np.concatenate([block.points for block in blocks])[is_open]
    isolation = np.concatenate([block.isolation for block in blocks])[is_open]
    sparseness = np.concatenate([block.oddness[:, 0] for block in blocks])[is_open]
    apart = nearest(points, seen).distances[:, 0]
    sample = np.linspace(0, len(items) - 1, min(len(items), COVER_SAMPLE)).astype(np.intp)
    between = np.square(distances(points[sample], points[sample]))
    picks = []
    for way in np.arange(turn, turn + PLANNED) % 3:
        if way == 0:
            pick = np.argmax(isolation * -np.expm1(-np.square(apart / EXPLORED_RADIUS)))
        elif way == 1:
            pick = np.argmax(np.where(sparseness == sparseness.max(), apart, -1))
        else:
            pick = sample[np.maximum(np.square(apart[sample]) - between, 0).sum(axis=1).argmax()]
        picks.append(pick)
        sparseness[pick] = -1
        apart = np.minimum(apart, distances(points[[pick]], points)[0])
    return items[picks]
