"""Names the wrong cells of a suspect row, and the slip that would account for the first."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints

from .design import Block
from .digits import Digits
from .numbers import NO_EVIDENCE, Surprise
from .predictor import Predictor
from .reader import Reader
from .values import finer_than

FACTORS = np.array([10, 0.1, -1, 100, 0.01, 1000, 0.001])
SWAP, NO_SLIP = len(FACTORS), -1
TRIED, CLOSE = 4, 4.0  # of a row's most suspect cells are tried, within this evidence of the first
PLACE_WEIGHT = 3.0  # between two that clear each other, the one further from its centre
SIZE_WEIGHT = 1.0  # of the log size beside the evidence, which levels off for a large residual
MOST_CELLS = 3  # blamed in one row
FURTHER = 2.0  # in evidence over the bar, for each after the first: the row may be odd as a whole
FITS = 2.5  # in scales, the largest residual of a restored cell
NEAR = 0.5  # on a log scale, how close a factor must land to the expected value
CONTROL = 5.0  # times more or less than the restored value must not fit, or any value would
RESTORED = 2.0  # in evidence, how far under the bar a restored row must be
SLIP_WEIGHT = 0.5  # of the evidence for a slip, beside how ordinary it leaves its row
RIVAL = 1.5  # in merit; a slip in another column that comes this close is named too
SLIP_ODDS = 0.05  # of one particular slip, against any other mistake


class Bar(NamedTuple):
    """What a cell must pass. A number's `size` is more than normal data would ever reach."""

    evidence: float
    size: float


class Judging(NamedTuple):
    predictor: Predictor
    bar: Bar
    digits: Digits | None


@dataclass(frozen=True, eq=False)
class Blame:
    """Parallel arrays, a line per wrong cell. `rows` are positions among the judged items.

    `slip` is a position in `FACTORS`, `SWAP` with the `other` column, or `NO_SLIP`.
    Beside a factor, `other` is a column whose slip would mend the row as well, or else its own.
    `way` is a category's level, and for a number 1 if it is too high and else 0.
    """

    rows: Ints
    columns: Ints
    evidence: Floats
    size: Floats
    slip: Ints
    other: Ints
    way: Ints

    def take(self, lines: Ints | Bools | slice) -> "Blame":
        return Blame(*(part[lines] for part in vars(self).values()))

    @staticmethod
    def nothing() -> "Blame":
        whole, real = np.empty(0, np.int64), np.empty(0, np.float32)
        return Blame(whole, whole, real, real, whole, whole, whole)

    @staticmethod
    def joined(parts: "list[Blame]") -> "Blame":
        return Blame(
            *map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True))
        )


def capped_evidence(surprise: Surprise, bar: Bar, reader: Reader) -> Floats:
    """Each cell's evidence, held under the bar where chance could give a number of that size."""
    evidence = surprise.evidence[: len(reader.layout.names)].copy()
    numbers, sizes = evidence[: reader.width], surprise.size[: reader.width]
    short = np.minimum(sizes - bar.size, 0)
    np.minimum(numbers, bar.evidence + short, out=numbers, where=short < 0)
    return evidence


def blame(judge: Judging, reader: Reader, items: Ints, block: Block, first: Surprise) -> Blame:
    """`first` is the block's surprise. The first lines are each row's likeliest cell."""
    predictor, bar, _ = judge
    evidence, rows = capped_evidence(first, bar, reader), np.arange(len(items))
    columns, none = _culprits(predictor, block, evidence, first.size), np.full(len(items), NO_SLIP)
    lead = Blame(
        rows, columns, evidence.max(axis=0), first.size[columns, rows], none, none.copy(), none
    )
    expected = predictor.expected(block).numbers
    if reader.width:
        _try_slips(judge, reader, items, block, first, reader.restored(expected, items), lead)
    found, aside = [lead], np.zeros(first.evidence.shape, dtype=np.bool_)
    swapped = lead.take((lead.slip == SWAP) & (lead.evidence > bar.evidence))
    found.append(replace(swapped, columns=swapped.other, other=swapped.columns))
    latest = lead.take((lead.evidence > bar.evidence) & (lead.slip == NO_SLIP))
    for _ in range(MOST_CELLS - 1):
        if not len(rows := latest.rows):
            break
        aside[latest.columns, rows] = True
        again = predictor.surprise(block.take(rows), aside[:, rows])
        evidence = capped_evidence(again, bar, reader)
        evidence[aside[: len(evidence), rows]] = NO_EVIDENCE
        at = evidence.argmax(axis=0), np.arange(len(rows))
        none = np.full(len(rows), NO_SLIP)
        latest = Blame(rows, at[0], evidence[at], again.size[at], none, none, none)
        latest = latest.take(latest.evidence > bar.evidence + FURTHER)
        found.append(latest)
    wrong, ways = Blame.joined(found), np.vstack([block.numbers > expected, block.levels])
    return replace(wrong, way=ways[wrong.columns, wrong.rows].astype(np.int64))


def _culprits(predictor: Predictor, block: Block, evidence: Floats, sizes: Floats) -> Ints:
    """One wrong cell makes its partners look wrong too. It is the one that clears them."""
    suspects, everyone = _highest(evidence), np.arange(evidence.shape[1])
    own = evidence[suspects, everyone]
    merits = own + SIZE_WEIGHT * np.log1p(sizes[suspects, everyone])
    places = np.vstack([np.abs(predictor.scaled(block.numbers)), np.ones(block.levels.shape)])
    merits += PLACE_WEIGHT * np.log1p(np.square(np.nan_to_num(places[suspects, everyone])))
    close = own > own[0] - CLOSE
    merits[~close] = -np.inf
    ranks, rows = np.nonzero(close & (close.sum(axis=0) > 1))
    if len(rows):
        aside = np.arange(len(sizes))[:, None] == suspects[ranks, rows]
        left = predictor.surprise(block.take(rows), aside).evidence
        merits[ranks, rows] -= np.logaddexp(0, left, where=~aside, out=np.zeros_like(left)).sum(
            axis=0
        )
    culprits: Ints = suspects[merits.argmax(axis=0), everyone]
    return culprits


def _highest(evidence: Floats) -> Ints:
    """Each row's most suspect columns, a line for each rank."""
    left, suspects = evidence.copy(), []
    for _ in range(min(TRIED, len(evidence))):
        suspects.append(left.argmax(axis=0))
        left[suspects[-1], np.arange(left.shape[1])] = -np.inf
    return np.array(suspects)


def _try_slips(
    judge: Judging,
    reader: Reader,
    items: Ints,
    block: Block,
    first: Surprise,
    expected: Floats,
    lead: Blame,
) -> None:
    """Where undoing one slip leaves nothing odd in a row, write it into `lead`."""
    predictor, bar, digits = judge
    raw, evidence = reader.raw(items), first.evidence[: reader.width]
    rows, columns, slips, others = _likely_slips(reader, raw, expected, evidence)
    if not len(rows):
        return
    tries, swap = np.arange(len(rows)), slips == SWAP
    mended = raw[:, rows]
    old = mended[columns, tries]
    mended[columns, tries] = np.where(
        swap, mended[others, tries], old * np.append(FACTORS, 1)[slips]
    )
    mended[others[swap], tries[swap]] = old[swap]
    restored = mended[columns, tries]
    sharp, by_row = np.ones(len(rows), dtype=np.bool_), replace(predictor, habits=())
    for factor in (CONTROL, 1 / CONTROL):
        control = mended.copy()
        with np.errstate(over="ignore"):
            control[columns, tries] *= factor
        altered = Block(reader.aligned(control, items[rows]), block.levels[:, rows])
        sharp &= by_row.surprise(altered).size[columns, tries] > FITS
    sharp = np.where(swap, first.size[others, rows] > bar.size, sharp)
    mended = reader.aligned(mended, items[rows])
    mended[np.isnan(block.numbers[:, rows])] = np.nan
    after = predictor.surprise(Block(mended, block.levels[:, rows]))
    sizes = np.maximum(after.size[columns, tries], after.size[others, tries] * swap)
    quiet = capped_evidence(after, bar, reader).max(axis=0) < bar.evidence - RESTORED
    # The better the restored value fits, the likelier that this slip made the cell.
    odds = SLIP_ODDS * np.exp(-np.maximum(after.evidence[columns, tries], -bar.evidence))
    gained = evidence[columns, rows] + np.log1p(odds)
    quiet &= ~predictor.wild(mended).any(axis=0)
    better = sharp & quiet & (sizes < FITS) & (first.size[columns, rows] > bar.size)
    better &= gained > lead.evidence[rows] - RESTORED
    # Where a column has both signs, turning one fits too easily to show which cell is wrong.
    better &= (columns == lead.columns[rows]) | (np.append(FACTORS, 1)[slips] > 0)
    if digits:
        better &= swap | ~finer_than(restored, digits.decimals[columns, 0])
    # Any factor of a product can mend it. The likeliest leaves the most ordinary row.
    places = np.nansum(np.square(predictor.scaled(mended)), axis=0)
    merits, best = gained * SLIP_WEIGHT - (np.square(sizes) + places) / 2, np.flatnonzero(better)
    best = best[np.argsort(merits[best], kind="stable")]
    at = rows[best]  # of a row's several, the last and best is the one that stays
    lead.evidence[at] = np.maximum(gained[best], lead.evidence[at])
    lead.columns[at], lead.slip[at], lead.other[at] = columns[best], slips[best], others[best]
    lead.size[at] = first.size[columns[best], at]
    most = np.full(len(items), -np.inf)
    most[at] = merits[best]
    rivals = best[(columns[best] != lead.columns[at]) & (merits[best] > most[at] - RIVAL)]
    rivals = rivals[~swap[rivals] & (lead.slip[rows[rivals]] != SWAP)]
    lead.other[rows[rivals]] = columns[rivals]


def _likely_slips(reader: Reader, raw: Floats, expected: Floats, evidence: Floats) -> Ints:
    """The rows, columns, slips and other columns that are worth a try."""
    rows = np.arange(raw.shape[1])
    suspects = _highest(evidence)
    data = reader.data
    plain = np.array([n not in data.dates and n not in data.wraps for n in reader.layout.numbers])
    tries = []
    with np.errstate(all="ignore"):
        for columns in suspects:
            ratio = expected[columns, rows] / raw[columns, rows]
            misses = np.nan_to_num(np.abs(np.log(ratio / FACTORS[:, None])), nan=np.inf)
            slips = misses.argmin(axis=0)
            near = (misses[slips, rows] < NEAR) & plain[columns]
            tries.append(np.array([rows, columns, slips, columns])[:, near])
        top = suspects[0]
        misses = np.nan_to_num(np.abs(raw - expected[top, rows]), nan=np.inf)
        misses[top, rows] = np.inf
    for others in (misses.argmin(axis=0), *suspects[1:]):
        usable = np.isfinite(raw[top, rows]) & np.isfinite(raw[others, rows])
        usable &= (raw[top, rows] != raw[others, rows]) & (evidence[others, rows] > 0)
        tries.append(np.array([rows, top, np.full(len(rows), SWAP), others])[:, usable])
    return np.hstack(tries)
