"""Decides what a report may hold: which items are named, and which are only dots."""

from dataclasses import dataclass

import numpy as np

from ..review import Review, State
from ..support.arrays import Bools, Floats, Ints

MOST_NAMED, MOST_SAMPLED, FEWEST = 10_000, 5_000, 300
MOST_CELLS = 500_000  # of the named items, and again of the sample
MOST_POOLED_CELLS = 2_000_000  # each column of these is sorted once
#: Every number shown of an unnamed item is made from means of at least this many values.
BLENDED = 5
#: With fewer unnamed items than two such means take, a group has no spread to show.
SMALL_GROUP = 2 * BLENDED
MOST_PERIODS, ITEMS_A_PERIOD = 50, 10


@dataclass(frozen=True)
class Cast:
    """The items in a report, oddest first, so that their order says nothing of the input's."""

    named: Ints  # flagged or reviewed
    places: Ints  # of each of the screening's items among the named, or -1
    sample: Ints
    pool: Ints  # the unnamed items that are blended together; it begins with the sample
    pooled_share: float  # of all the unnamed items that could have been
    small: Bools  # per group
    unlisted: int  # flagged or reviewed, but past the limit
    others: int  # neither flagged nor reviewed

    @property
    def items(self) -> Ints:
        return np.concatenate([self.named, self.sample])

    def renumbered(self, items: Ints) -> Ints:
        """The places of those that are named."""
        places = self.places[items]
        return places[places >= 0].astype(np.uint32)


def choose_cast(review: Review) -> Cast:
    screening, ruled = review.screening, review.states != 0
    width, codes = max(1, len(screening.names)), screening.groups.codes
    room = max(FEWEST, MOST_CELLS // width)
    notable = screening.flagged | ruled
    ranked = screening.order[notable[screening.order]]
    # When not all fit, a verdict is worth more than a flag, and a false alarm less than the others.
    dismissed = review.states[ranked] == State.NORMAL.value
    kept = np.lexsort((dismissed, ~ruled[ranked]))[: min(room, MOST_NAMED)]
    unnamed = np.flatnonzero(~notable)
    pooled = min(len(unnamed), max(room, MOST_POOLED_CELLS // width))
    pool = np.random.default_rng(screening.settings.seed).choice(unnamed, pooled, replace=False)
    small = np.bincount(codes[pool], minlength=len(screening.groups)) < SMALL_GROUP
    sample, rest = np.split(pool[~small[codes[pool]]], [min(room, MOST_SAMPLED)])
    sample = sample[np.argsort(-screening.score[sample], kind="stable")]
    count = screening.counts.flagged + int((ruled & ~screening.flagged).sum())
    named, places = ranked[np.sort(kept)], np.full(screening.size, -1)
    places[named] = np.arange(len(named))
    return Cast(
        named=named,
        places=places,
        sample=sample,
        pool=np.concatenate([sample, rest]),
        pooled_share=pooled / max(1, len(unnamed)),
        small=small,
        unlisted=count - len(kept),
        others=screening.counts.total - count,
    )


def blended(values: Floats, groups: Ints) -> Floats:
    """The values with their order and shape kept, but none of them as it was.

    Each group's sorted values are cut into runs, and each value is read off the line through the
    runs' means. So the result depends on those means alone. A group with too few values gets NaN.
    """
    known = np.isfinite(values)
    sizes = np.bincount(groups[known], minlength=int(groups.max(initial=0)) + 1)
    sizes[sizes < SMALL_GROUP] = 0
    order = np.flatnonzero(known & (sizes[groups] > 0))
    order = order[np.argsort(values[order])]
    order = order[np.argsort(groups[order], kind="stable")]
    result = np.full(len(values), np.nan)
    if not len(order):
        return result
    group, place, runs = groups[order], np.arange(len(order)), sizes // BLENDED
    first_place, first_run = (np.cumsum(counts)[group] - counts[group] for counts in (sizes, runs))
    run = first_run + (place - first_place) * runs[group] // sizes[group]
    middles, means = (np.bincount(run, each) / np.bincount(run) for each in (place, values[order]))
    within = np.clip(place, middles[first_run], middles[first_run + runs[group] - 1])
    result[order] = np.interp(within, middles, means)
    return result


def blurred(times: Floats) -> Floats:
    """Each time moved to a random one in its period, since an exact time names an item."""
    known = np.isfinite(times)
    periods = min(MOST_PERIODS, int(known.sum()) // ITEMS_A_PERIOD)
    if periods == 0:
        return np.full_like(times, np.nan)
    edges = np.quantile(times[known], np.linspace(0, 1, periods + 1))
    period = np.searchsorted(edges[1:-1], times)
    moved = np.random.default_rng(0).uniform(edges[period], edges[period + 1])
    return np.where(known, moved, np.nan)
