"""Decides what a report may hold: which items are named, and which are only dots."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..review import Review, State
from ..screening import Screening
from ..support.arrays import Floats, Ints

MOST_NAMED, MOST_SAMPLED, FEWEST = 10_000, 5_000, 300
MOST_CELLS = 500_000  # of the named items, and again of the sample
PLOT_STEPS = 1000
SMALL_GROUP = 5
MOST_PERIODS, ITEMS_A_PERIOD = 50, 10


@dataclass(frozen=True)
class Cast:
    """The items in a report, oddest first, so that their order says nothing of the input's."""

    named: Ints  # flagged or reviewed
    sample: Ints
    unlisted: int  # flagged or reviewed, but past the limit
    others: int  # neither flagged nor reviewed

    @property
    def items(self) -> Ints:
        return np.concatenate([self.named, self.sample])


def small_groups(screening: Screening) -> NDArray[np.bool_]:
    """The groups whose name would point to an item, and whose quartiles would spell its values."""
    groups = screening.groups
    sizes = np.bincount(groups.codes, minlength=len(groups.labels))
    return (sizes < SMALL_GROUP) & groups.named


def choose_cast(review: Review) -> Cast:
    screening, ruled = review.screening, review.states != 0
    room = max(FEWEST, MOST_CELLS // max(1, len(screening.names)))
    notable = screening.flagged | ruled
    ranked = screening.order[notable[screening.order]]
    # When not all fit, a verdict is worth more than a flag, and a false alarm less than the others.
    dismissed = review.states[ranked] == State.NORMAL.value
    kept = np.lexsort((dismissed, ~ruled[ranked]))[: min(room, MOST_NAMED)]
    hidden = small_groups(screening)[screening.groups.codes]
    pool = np.flatnonzero(~notable & ~hidden)
    random = np.random.default_rng(screening.settings.seed)
    sample = random.choice(pool, min(len(pool), room, MOST_SAMPLED), replace=False)
    count = screening.counts.flagged + int((ruled & ~screening.flagged).sum())
    return Cast(
        named=ranked[np.sort(kept)],
        sample=sample[np.argsort(-screening.score[sample], kind="stable")],
        unlisted=count - len(kept),
        others=screening.counts.total - count,
    )


def coarse(values: Floats, domain: tuple[float, float]) -> Floats:
    """Positions on an axis, no finer than a plot can show."""
    step = (domain[1] - domain[0]) / PLOT_STEPS or 1.0
    return np.asarray(np.round(values / step) * step)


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
