"""Whether two sets of digests have more in common than unrelated data would.

Two waves of a short survey hold the same few rows, so sharing rows proves nothing by itself.
"""

from enum import IntEnum
from typing import NotRequired, TypedDict

import numpy as np
import polars as pl
from scipy.special import bdtrc

from ..support.arrays import Ints
from .digests import DigestIndex, Digests, ordered_sum, run_digests

SAMPLE_SIZE = 128
SIGNIFICANCE = 1e-6  # a wrong match drops good rows, and every file in the folder is tried
LEAST_CHANCE = 0.005  # that any item, such as a blank one, is shared: so one proves nothing
MOSTLY, NEARLY_ALL, SOME = 0.5, 0.9, 0.1  # shares of the compared digests
ENOUGH_TO_TELL = 10  # compared digests
RUN_LENGTHS = (8, 16, 32, 64)  # the longest tells a million yes-or-no answers from any others


class Match(IntEnum):
    OTHER = 0
    DOUBTFUL = 1  # alike, but other data of the kind would be too
    REVISED = 2  # the same ids, with other values in the one column that could tell
    IF_RULED = 3  # the same, provided that it holds a distinctive item with a verdict
    SAME = 4


class Census(TypedDict):
    """How often each sampled digest occurs, and figures for the whole data."""

    counts: list[int]
    height: int
    distinct: int
    singles: int
    order: NotRequired[str]


def census_of(index: DigestIndex) -> tuple[Digests, Census]:
    """The smallest digests: two sets sampled so can be compared, whatever their order."""
    digests, counts = index.distinct()
    tally = Census(
        counts=counts[:SAMPLE_SIZE].tolist(),
        height=len(index.digests),
        distinct=len(digests),
        singles=int((counts == 1).sum()),
        order=f"{ordered_sum(index.digests):016x}",
    )
    return digests[:SAMPLE_SIZE].copy(), tally


def compared(sample: Digests, own: Digests) -> int:
    """How many digests the smaller side has in the range that both samples cover."""
    if len(sample) == SAMPLE_SIZE:
        own = own[own <= sample[-1]]
    return min(len(sample), len(own))


def match_of(sample: Digests, then: Census | None, index: DigestIndex, coincidence: float) -> Match:
    """`coincidence` is the chance of a shared item that is known apart from the tallies."""
    own, now = census_of(index)
    counts, trials = index.count(sample), compared(sample, own)
    # With only two values, such as yes and no, equal counts are no rarity.
    identical = np.array_equal(sample, own) and now["singles"] > 0 and now["distinct"] > 2
    if then is None:  # format 1 has no tally
        if identical:
            return Match.SAME
        shared, chance = counts > 0, _chance_without_tally(sample, now)
    else:
        earlier = np.array(then["counts"])
        if now == then or (identical and now["counts"] == then["counts"]):
            return Match.SAME
        # Filtering by value, editing and cleaning leave most rows as frequent as they were.
        if _beyond_chance(counts == earlier, trials, max(_equal_chance(counts), coincidence)):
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


def run_sample(index: DigestIndex) -> tuple[Digests, int]:
    """Where items recur, a sample of runs of them, and their length.

    That is twice the length at which runs stop recurring here, so other data will not have them.
    """
    for length in RUN_LENGTHS:
        if _seldom_recur(run_digests(index.digests, length // 2)):
            return _smallest(run_digests(index.digests, length)), length
    return index.digests[:0], 0


def shares_runs(sample: Digests, length: int, index: DigestIndex, coincidence: float) -> bool:
    """As a slice or an extension of the same data does."""
    own = run_digests(index.digests, length)
    if min(len(sample), len(own)) < ENOUGH_TO_TELL or coincidence**length > LEAST_CHANCE:
        return False
    shared = np.isin(sample, own).sum() >= MOSTLY * compared(sample, _smallest(own)) > 0
    # The earlier data may have been too short to show that it goes in cycles.
    return bool(shared) and _seldom_recur(own)


def _seldom_recur(runs: Digests) -> bool:
    return pl.Series(runs).n_unique() >= NEARLY_ALL * len(runs)


def _smallest(digests: Digests) -> Digests:
    return pl.Series(digests).unique().bottom_k(SAMPLE_SIZE).sort().to_numpy()


def _equal_chance(counts: Ints) -> float:
    """That a separate sample has an item as often as this has: a Poisson variable at its mode."""
    present = counts[counts > 0]
    # Among positive counts, since only those are compared.
    chances = 1 / np.sqrt(2 * np.pi * present) / -np.expm1(-present)
    return float(chances.mean()) if len(present) else 1


def _beyond_chance(hits: Ints, trials: int, chance: float) -> bool:
    return bool(hits.any() and bdtrc(hits.sum() - 1, trials, chance) < SIGNIFICANCE)


def _chance(smaller: Census, larger: Census) -> float:
    """That a distinct item of the smaller set is in the larger, if they are separate samples."""
    height, distinct = smaller["height"], smaller["distinct"]
    # Good and Turing: a new draw is unseen about as often as the items seen are singles.
    unseen = min(1, larger["singles"] / larger["height"] * height / distinct)
    # That overstates it by up to twice where singles are few.
    by_singles = 1 - unseen / (2 - unseen)
    by_pairs = larger["height"] * 2 * (height - distinct + 1) / height**2
    # Both fail where one item is most of the data. What recurs in a set recurs in others too.
    return max(min(by_singles, by_pairs), 1 - smaller["singles"] / distinct)


def _chance_without_tally(sample: Digests, now: Census) -> float:
    distinct = len(sample) if len(sample) < SAMPLE_SIZE else SAMPLE_SIZE * 2**64 / int(sample[-1])
    by_pairs = distinct * 2 * (now["distinct"] - now["singles"]) / now["height"] ** 2
    return min(1, max(1 - now["singles"] / now["height"], by_pairs))
