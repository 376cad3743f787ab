"""A Gaussian process over the verdicts, which says what to review next.

Its prior mean is the screening's rank. Its kernel has two parts: items near a true outlier are
likelier to be one, and so are items that are odd in the same way. After a run of false alarms it
also tries small clusters that stand apart, and lone items. docs/review.md has the measured yield.
"""

from dataclasses import dataclass

import numpy as np

from ...screening import Screening
from ...support.arrays import Bools, Ints
from ..log import Snapshot
from ..verdict import NO_ITEMS, State, is_reviewed
from .profiles import Profiler, Profiles, Singles, distances

PRIOR_HEIGHT = 0.3
TAIL_POWER = 8
FLAG_BONUS = 0.1
LENGTH_SCALE = 0.9
ODDNESS_WEIGHT = 0.2
NOISE = 0.2
# Random items are taken, loosely, to be what the prior says. That pins the bulk down, so that a
# verdict moves what is unusual about its item and not a whole side of the data.
ANCHORS, ANCHOR_NOISE = 100, 2.0
PATIENCE = 5  # false alarms in a row before exploring
EXPLORED_RADIUS = 0.8
EAGER_RUN = 100  # beyond this many false alarms in a row, explore less often
PLANNED_EXPLORATIONS = 4  # of each kind

# These bound the work, whatever the size of the data or the log.
BLOCK = 2048
TOP_BLOCKS, RANDOM_BLOCKS = 4, 8
MOST_OBSERVED = 160  # of each verdict


@dataclass(frozen=True)
class _Block:
    """Candidates, with what stays the same from verdict to verdict."""

    profiles: Profiles
    to_anchors: Singles


def _nearness(apart: Singles) -> Singles:
    """The Matérn 3/2 kernel. Overwrites the distances."""
    apart *= np.float32(-np.sqrt(3) / LENGTH_SCALE)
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


def _bounded(items: Ints) -> Ints:
    """The latest items, and an even spread of the earlier ones."""
    if len(items) <= MOST_OBSERVED:
        return items
    half = MOST_OBSERVED // 2
    earlier = np.linspace(0, len(items) - half - 1, half).astype(np.intp)
    return np.concatenate([items[earlier], items[-half:]])


class Learner:
    """`order` is a pure function of the screening and the verdicts; the rest is a cache."""

    def __init__(self, screening: Screening) -> None:
        self._screening = screening
        self._profiler = Profiler(screening)
        count = min(ANCHORS, self._screening.size // 10)
        self._anchors = self._profiler.profiles(self._profiler.reference_items[:count])
        self._blocks: dict[bytes, _Block] = {}

    def serves(self, screening: Screening) -> bool:
        return screening.shares_fit(self._screening)

    def order(self, screening: Screening, snapshot: Snapshot) -> Ints:
        """The unreviewed candidates, best first. An item may come up again further down."""
        reviewed, outcomes = snapshot.reviewed, snapshot.outcomes
        outliers = _bounded(reviewed[outcomes == State.OUTLIER.value])
        normal = _bounded(reviewed[outcomes == State.NORMAL.value])
        if len(outliers) + len(normal) == 0:
            return NO_ITEMS
        observed = self._profiler.profiles(np.concatenate([outliers, normal]))
        blocks = self._candidates(screening, snapshot)
        means = self._posterior(screening, observed, len(outliers), blocks)
        items = np.concatenate([block.profiles.items for block in blocks])
        is_open = ~is_reviewed(snapshot.states[items])
        # Equal rows get equal means, and then keep the screening's order.
        best = np.lexsort((screening.rank[items[is_open]], -means[is_open].round(5)))
        order = items[is_open][best]

        decisive = outcomes[np.isin(outcomes, [State.OUTLIER.value, State.NORMAL.value])]
        hits = np.flatnonzero(decisive == State.OUTLIER.value)
        run = len(decisive) - (int(hits[-1]) + 1 if len(hits) else 0)
        if run < PATIENCE:
            return order
        return _interleaved(order, _explorations(blocks, observed, is_open), run)

    def _posterior(
        self, screening: Screening, observed: Profiles, outliers: int, blocks: list[_Block]
    ) -> Singles:
        count = len(observed.items)
        prior, ways = _prior_and_ways(screening, observed)
        ways = np.vstack([ways, _prior_and_ways(screening, self._anchors)[1]])
        points = np.vstack([observed.points, self._anchors.points])
        kernel = (_nearness(distances(points, points)) + ways @ ways.T).astype(np.float64)
        kernel += np.diag(np.where(np.arange(len(points)) < count, NOISE, ANCHOR_NOISE))
        surprise = np.zeros(len(points))
        surprise[:count] = (np.arange(count) < outliers) - prior
        weights = np.linalg.solve(kernel, surprise).astype(np.float32)
        way_weights = weights @ ways

        def mean(block: _Block) -> Singles:
            prior, ways = _prior_and_ways(screening, block.profiles)
            near = _nearness(distances(block.profiles.points, observed.points)) @ weights[:count]
            return np.asarray(
                prior + ways @ way_weights + near + block.to_anchors @ weights[count:]
            )

        return np.concatenate([mean(block) for block in blocks])

    def _candidates(self, screening: Screening, snapshot: Snapshot) -> list[_Block]:
        """Every item if they are few; else the oddest still open, and a seeded sample."""
        size = self._screening.size
        if size <= BLOCK * (TOP_BLOCKS + RANDOM_BLOCKS):
            groups: list[Ints] = [*np.split(np.arange(size), range(BLOCK, size, BLOCK))]
        else:
            random = np.random.default_rng(screening.settings.seed)
            groups = list(random.choice(size, (RANDOM_BLOCKS, BLOCK), replace=False))
            for start in range(0, size, BLOCK):
                group = screening.order[start : start + BLOCK]
                if not is_reviewed(snapshot.states[group]).all():
                    groups.append(group)
                if len(groups) == TOP_BLOCKS + RANDOM_BLOCKS:
                    break
        self._blocks = {
            key: self._blocks.get(key) or self._block(group)
            for group in groups
            for key in [group.tobytes()]
        }
        return list(self._blocks.values())

    def _block(self, items: Ints) -> _Block:
        profiles = self._profiler.profiles(items)
        return _Block(profiles, _nearness(distances(profiles.points, self._anchors.points)))


def _explorations(blocks: list[_Block], observed: Profiles, is_open: Bools) -> tuple[Ints, Ints]:
    """Two lists: items in isolated clusters unlike any seen so far, and the loneliest items."""
    parts = [block.profiles for block in blocks]
    items = np.concatenate([profiles.items for profiles in parts])[is_open]
    points = np.concatenate([profiles.points for profiles in parts])[is_open]
    isolation = np.concatenate([profiles.isolation for profiles in parts])[is_open]
    sparseness = np.concatenate([profiles.oddness[:, 0] for profiles in parts])[is_open]
    apart = distances(observed.points, points).min(axis=0)
    lonely = np.lexsort((-apart, -sparseness))[:PLANNED_EXPLORATIONS]
    isolated = []
    for _ in lonely:
        pick = int(np.argmax(isolation * -np.expm1(-np.square(apart / EXPLORED_RADIUS))))
        isolated.append(pick)
        apart = np.minimum(apart, distances(points[[pick]], points)[0])
    return items[isolated], items[lonely]


def _interleaved(order: Ints, explorations: tuple[Ints, Ints], run: int) -> Ints:
    """The two lists take turns at every second place of a run of false alarms; later, fewer."""
    period = 2 if run < EAGER_RUN else 5
    turns, wait = divmod(PATIENCE - run, period)
    mixed = np.column_stack(explorations[::-1] if turns % 2 else explorations).ravel()
    places = wait + (period - 1) * np.arange(len(mixed))
    return np.insert(order, np.minimum(places, len(order)), mixed)
