"""A Gaussian process over the verdicts, which says what to review next.

Its prior mean is the screening's rank. An item is likelier to be a true outlier if it is near one,
above all along the axes on which the true outliers stand out; if it is odd in the same way; and if
its finding has the same kind, column or pattern. docs/reference/review.md has the measured yield.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...screening import Screening
from ...support.arrays import Bools, Ints, slices
from ..log import Snapshot
from ..verdict import NO_ITEMS, State, is_reviewed
from .exploring import with_explorations
from .profiles import NEGLIGIBLE, Causes, Profiler, Profiles, Singles, distances

# The prior chance of a true outlier, on a scale where a verdict is 0 or 1.
PRIOR_HEIGHT = 0.2  # at the top of the ranking: low, so that one find outweighs it
FLAG_BONUS = 0.1  # on top of that, for a flag
TAIL_POWER = 8  # only about the top eighth of a ranking counts as odd

# How far a verdict carries over, where nearness counts 1. Set by benchmarks/review_yield.py.
LENGTH_SCALE = 0.9  # of nearness, in median distances
LOCAL_WEIGHT, LOCAL_SCALE = 0.5, 0.65  # of nearness in reaches, which splits a crowded place
TELLING_WEIGHT = 0.6  # of nearness along the telling axes
ODDNESS_WEIGHT = 0.3  # of each way of being odd
CAUSE_WEIGHT = 0.02  # of a shared kind, column or pattern: it takes several verdicts to tell
NOISE = 0.2  # the variance of a verdict, since neighbours do differ

LEAST_FINDS = 2  # before any axis can be telling
USUAL_FINDS = 4  # imagined ones spread as the data is, so that a few real ones prove little
# Random items are taken, loosely, to be what the prior says. That pins the bulk down, so that a
# verdict moves what is unusual about its item and not a whole side of the data.
ANCHORS, ITEMS_PER_ANCHOR, ANCHOR_NOISE = 100, 10, 3.0
MEMBERS_OBSERVED = 3  # of a pattern ruled whole, which was one decision
MEAN_DIGITS = 5  # equal rows get equal means to this many, and then keep the screening's order

# These bound the work, whatever the size of the data or the log.
BLOCK = 2048
TOP_BLOCKS, RANDOM_BLOCKS = 4, 8
MOST_OBSERVED = 160  # of each verdict


@dataclass(frozen=True)
class _Block:
    """Candidates, with what stays the same from verdict to verdict."""

    profiles: Profiles
    to_anchors: Singles


class Learner:
    """`order` is a pure function of the screening and the verdicts; the rest is a cache."""

    def __init__(self, screening: Screening) -> None:
        self._profiler, self._causes = Profiler(screening), Causes(screening)
        count = min(ANCHORS, screening.size // ITEMS_PER_ANCHOR)
        self._anchors = self._profiler.profiles(self._profiler.reference_items[:count])
        self._variances = self._profiler.reference_points.var(axis=0)
        self._blocks: dict[bytes, _Block] = {}

    def serves(self, screening: Screening) -> bool:
        return screening.shares_fit(self._causes.screening)

    def order(self, screening: Screening, snapshot: Snapshot) -> Ints:
        """The unreviewed candidates, best first. An item may come up again further down."""
        if screening is not self._causes.screening:
            self._causes = Causes(screening)
        ruled, hits = _lessons(snapshot)
        if not len(ruled):
            return NO_ITEMS
        outliers = _bounded(ruled[hits])
        observed = self._profiler.profiles(np.concatenate([outliers, _bounded(ruled[~hits])]))
        blocks = self._candidates(screening, snapshot)
        means = self._posterior(screening, observed, len(outliers), blocks)
        items = np.concatenate([block.profiles.items for block in blocks])
        is_open = ~is_reviewed(snapshot.states[items])
        # While every verdict bears out a strong finding, the other strong ones keep their lead.
        waits = ~screening.strong[items] & (hits.all() and screening.strong[ruled].all())
        keys = screening.rank[items], -means.round(MEAN_DIGITS), waits
        best = np.lexsort([key[is_open] for key in keys])
        candidates = [block.profiles for block in blocks]
        return with_explorations(items[is_open][best], hits, candidates, is_open, observed.points)

    def _posterior(
        self, screening: Screening, observed: Profiles, outliers: int, blocks: list[_Block]
    ) -> Singles:
        count, known = len(observed.items), (observed, self._anchors)
        points = np.vstack([part.points for part in known])
        ways = np.vstack([_prior_and_ways(screening, part)[1] for part in known])
        causes = np.vstack([self._causes.of(part.items) for part in known])
        axes, scales = self._telling_axes(observed.points[:outliers])
        telling = points[:, axes] * scales

        def kernel(profiles: Profiles, to_anchors: Singles) -> Singles:
            alike = np.hstack([_likeness(profiles, observed), to_anchors])
            alike += _prior_and_ways(screening, profiles)[1] @ ways.T
            if len(axes):
                apart = distances(profiles.points[:, axes] * scales, telling)
                alike += TELLING_WEIGHT * _nearness(apart, LENGTH_SCALE)
            flagged = np.flatnonzero(screening.flagged[profiles.items])
            own_causes = self._causes.of(profiles.items[flagged])
            for own, theirs in zip(own_causes.T, causes.T, strict=True):
                shared = (own[:, None] == theirs) & (theirs >= 0)
                alike[flagged] += np.float32(CAUSE_WEIGHT) * shared
            return alike

        among = np.vstack([kernel(p, _likeness(p, self._anchors)) for p in known])
        noise = np.diag(np.where(np.arange(len(points)) < count, NOISE, ANCHOR_NOISE))
        surprise = np.zeros(len(points))
        surprise[:count] = (np.arange(count) < outliers) - _prior_and_ways(screening, observed)[0]
        weights = np.linalg.solve(among + noise, surprise).astype(np.float32)
        return np.concatenate(
            [
                _prior_and_ways(screening, block.profiles)[0]
                + kernel(block.profiles, block.to_anchors) @ weights
                for block in blocks
            ]
        )

    def _telling_axes(self, finds: Singles) -> tuple[Ints, Singles]:
        """Where the finds are spread unlike the data, with scales by that divergence."""
        axes = np.flatnonzero(self._variances > NEGLIGIBLE * self._variances.mean())
        if len(finds) < LEAST_FINDS or not len(axes):
            return NO_ITEMS, np.empty(0, np.float32)
        usual, total = self._variances[axes], len(finds) + USUAL_FINDS
        ratio = (len(finds) * finds[:, axes].var(axis=0) / usual + USUAL_FINDS) / total
        shift = np.square(finds[:, axes].sum(axis=0) / total) / usual
        divergence = np.maximum(ratio + shift - 1 - np.log(ratio), np.finfo("f").eps)
        return axes, np.sqrt(divergence / divergence.sum() / (2 * usual))

    def _candidates(self, screening: Screening, snapshot: Snapshot) -> list[_Block]:
        """Every item if they are few; else the oddest still open, and a seeded sample."""
        size = screening.size
        if size <= BLOCK * (TOP_BLOCKS + RANDOM_BLOCKS):
            groups = [np.arange(part.start, part.stop) for part in slices(size, 1, BLOCK)]
        else:
            random = np.random.default_rng(screening.settings.seed)
            groups = list(random.choice(size, (RANDOM_BLOCKS, BLOCK), replace=False))
            ranked = (screening.order[part] for part in slices(size, 1, BLOCK))
            still_open = (top for top in ranked if not is_reviewed(snapshot.states[top]).all())
            groups += islice(still_open, TOP_BLOCKS)
        self._blocks = {
            key: self._blocks.get(key) or self._block(group)
            for group in groups
            for key in [group.tobytes()]
        }
        return list(self._blocks.values())

    def _block(self, items: Ints) -> _Block:
        profiles = self._profiler.profiles(items)
        return _Block(profiles, _likeness(profiles, self._anchors))


def _lessons(snapshot: Snapshot) -> tuple[Ints, Bools]:
    """The items to learn from, in the order of review, and which of them are true outliers."""
    teaches = np.isin(snapshot.outcomes, [State.OUTLIER.value, State.NORMAL.value])
    patterns = snapshot.fact("pattern", snapshot.deciding)
    for pattern in np.unique(patterns[patterns != 0]):
        members = snapshot.deciding.items[patterns == pattern]
        others = np.setdiff1d(members, _spread(members, MEMBERS_OBSERVED))
        teaches &= ~np.isin(snapshot.reviewed, others)
    return snapshot.reviewed[teaches], snapshot.outcomes[teaches] == State.OUTLIER.value


def _bounded(items: Ints) -> Ints:
    """The latest items, and an even spread of the earlier ones."""
    half = MOST_OBSERVED // 2
    return np.concatenate([_spread(items[:-half], half), items[-half:]])


def _spread(items: Ints, most: int) -> Ints:
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(np.intp)]


def _likeness(first: Profiles, second: Profiles) -> Singles:
    apart = distances(first.points, second.points)
    local = np.divide(apart, np.sqrt(first.reach)[:, None], dtype=np.float32)
    local /= np.sqrt(second.reach)
    return _nearness(apart, LENGTH_SCALE) + np.float32(LOCAL_WEIGHT) * _nearness(local, LOCAL_SCALE)


def _nearness(apart: Singles, scale: float) -> Singles:
    """The Matérn 3/2 kernel. It overwrites the distances."""
    apart *= np.float32(-np.sqrt(3) / scale)
    nearness = np.exp(apart)
    nearness *= np.subtract(1, apart, out=apart)
    return nearness


def _prior_and_ways(screening: Screening, profiles: Profiles) -> tuple[Singles, Singles]:
    """The prior mean, and the ways of being odd whose weights the verdicts decide."""
    rank, size = screening.rank[profiles.items], screening.size
    tail = (1 - (rank - 1) / size) ** TAIL_POWER
    # Percentiles cannot tell the first from the thousandth of a million.
    head = screening.flagged[profiles.items] * (1 - np.log(rank) / np.log(size + 1) / 2)
    ways = np.column_stack([tail, head, profiles.oddness**TAIL_POWER]) * np.sqrt(ODDNESS_WEIGHT)
    return (PRIOR_HEIGHT * tail + FLAG_BONUS * head).astype(np.float32), ways.astype(np.float32)
