"""Whether two sets of digests have more in common than unrelated data would.

Two waves of a short survey hold the same few rows, so sharing rows proves nothing by itself.
"""

from enum import IntEnum
from typing import TypedDict

import numpy as np
from scipy.special import bdtrc

from ...support.arrays import Ints
from .digests import DigestIndex, Digests

SAMPLE_SIZE = 128
SIGNIFICANCE = 1e-6  # a wrong match drops good rows, and every file in the folder is tried
LEAST_CHANCE = 0.005  # that any item, such as a blank one, is shared: so one proves nothing
EQUAL_COUNT_CHANCE = 0.5  # above the likeliest count of any Poisson variable known to be positive
MOSTLY, NEARLY_ALL, SOME = 0.5, 0.9, 0.1  # shares of the compared digests
ENOUGH_TO_TELL = 10  # compared digests


class Match(IntEnum):
    OTHER = 0
    DOUBTFUL = 1  # alike, but other data of the kind would be too
    IF_RULED = 2  # the same, provided that it holds a distinctive item with a verdict
    SAME = 3


class Tally(TypedDict):
    """How often each sampled digest occurs, and figures for the whole data."""

    counts: list[int]
    height: int
    distinct: int
    singles: int


def sample_of(index: DigestIndex) -> tuple[Digests, Tally]:
    """The smallest digests: two sets sampled so can be compared, whatever their order."""
    digests, counts = index.distinct()
    tally = Tally(
        counts=counts[:SAMPLE_SIZE].tolist(),
        height=len(index.digests),
        distinct=len(digests),
        singles=int((counts == 1).sum()),
    )
    return digests[:SAMPLE_SIZE].copy(), tally


def compared(sample: Digests, own: Digests) -> int:
    """How many digests the smaller side has in the range that both samples cover."""
    if len(sample) == SAMPLE_SIZE:
        own = own[own <= sample[-1]]
    return min(len(sample), len(own))


def overlap(sample: Digests, then: Tally | None, index: DigestIndex, coincidence: float) -> Match:
    """`coincidence` is the chance of a shared item that is known apart from the tallies."""
    own, now = sample_of(index)
    counts, trials = index.count(sample), compared(sample, own)
    identical = np.array_equal(sample, own)
    if then is None:  # format 1 has no tally
        if identical and now["singles"]:
            return Match.SAME
        shared, chance = counts > 0, _chance_without_tally(sample, now)
    else:
        earlier = np.array(then["counts"])
        # Filtering by value, editing and cleaning leave most rows as frequent as they were.
        equal = _beyond_chance(counts == earlier, trials, max(EQUAL_COUNT_CHANCE, coincidence))
        if equal or (identical and now == then):
            return Match.SAME
        shrunk = now["height"] <= then["height"]
        shared = (counts > 0) & (counts <= earlier if shrunk else counts >= earlier)
        chance = _chance(now, then) if shrunk else _chance(then, now)
    chance, share = max(chance, coincidence, LEAST_CHANCE), shared.sum() / trials if trials else 1
    partly = Match.IF_RULED if coincidence <= LEAST_CHANCE else Match.DOUBTFUL
    if _beyond_chance(shared, trials, chance) and share >= SOME:
        return Match.SAME if share >= MOSTLY else partly
    if trials < ENOUGH_TO_TELL and share >= MOSTLY and chance < MOSTLY:
        return partly
    return Match.DOUBTFUL if trials and share >= NEARLY_ALL else Match.OTHER


def _beyond_chance(hits: Ints, trials: int, chance: float) -> bool:
    return bool(hits.any() and bdtrc(hits.sum() - 1, trials, chance) < SIGNIFICANCE)


def _chance(smaller: Tally, larger: Tally) -> float:
    """That a distinct item of the smaller set is in the larger, if they are separate samples."""
    height, distinct = smaller["height"], smaller["distinct"]
    # Good and Turing: a new draw is unseen about as often as the items seen are singles.
    unseen = min(1, larger["singles"] / larger["height"] * height / distinct)
    # That overstates it by up to twice where singles are few.
    by_singles = 1 - unseen / (2 - unseen)
    by_pairs = larger["height"] * 2 * (height - distinct + 1) / height**2
    # Both fail where one item is most of the data. What recurs in a set recurs in others too.
    return max(min(by_singles, by_pairs), 1 - smaller["singles"] / distinct)


def _chance_without_tally(sample: Digests, now: Tally) -> float:
    distinct = len(sample) if len(sample) < SAMPLE_SIZE else SAMPLE_SIZE * 2**64 / int(sample[-1])
    by_pairs = distinct * 2 * (now["distinct"] - now["singles"]) / now["height"] ** 2
    return min(1, max(1 - now["singles"] / now["height"], by_pairs))
