"""Goes through a table's rows, and keeps the wrong cells."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from outlier_widget.support.arrays import Floats, Ints, chunks
from outlier_widget.support.workers import threaded

from ...analysis import Analysis
from ...common.distance import RobustDistance
from .blame import Bar, Blame, Judging, blame
from .design import Block
from .digits import Digits
from .numbers import Surprise
from .pairs import best_pairs
from .predictor import Predictor
from .reader import Reader
from .sieve import Sieve

COUNTED_ROWS = 50_000  # of which pairs of levels are counted
SIEVED_FROM = 20_000  # rows
ODDS = 1.0  # the log of the odds against a mistake in a row, on the scale of the evidence
LEAST_WIDTH = 4  # columns share those odds; in fewer, a cell is still no likelier to be wrong
# At most this share and this many of a clean normal table's rows reach the size that counts.
CHANCE, CHANCE_ROWS = 1.5e-5, 0.03
# Where mistakes are common the odds against one are shorter, and chance may add so many to each.
LOWERED, FALSE_PER_PLAIN = 0.8, 0.3
SCALE_FREEDOM = 1 / 3  # per fitted row, in the scale of a column's residuals
SUSPECT = 1.5  # in evidence under the bar, from where a number is tried for slips
# The last digits of a matrix product depend on how many rows it has. Whole tiles of rows, and
# evidence in steps, keep a row's rank the same whatever batch it comes in.
TILE, STEP = 32, 1 / 16
ORDINARY = 5.0  # in evidence under the bar, where a row that the sieve holds back is put


class Judged(NamedTuple):
    """Each item's strongest evidence over the bar, and the wrong cells, whose `rows` are items."""

    margins: Floats
    wrong: Blame


@dataclass(frozen=True, eq=False)
class Judge:
    predictor: Predictor
    sieve: Sieve | None
    least_evidence: float
    least_size: float
    digits: Digits | None = None

    @classmethod
    def fit(cls, analysis: Analysis, reader: Reader, items: Ints, block: Block) -> Self:
        """`block` holds the sampled `items`."""
        data, pairs = analysis.data, best_pairs(block, reader.sizes)
        if any(pairs):
            more = block if len(items) == len(data) else reader.block(data.sample(COUNTED_ROWS))
            counted = zip(pairs, more.levels, strict=True)
            pairs = tuple(pair and pair.counted(more, levels) for pair, levels in counted)
        dates = np.array([name in data.dates for name in reader.layout.numbers], np.bool_)
        predictor, sieve = Predictor.fit(block, pairs, dates), None
        if len(data) > SIEVED_FROM:
            sieve = Sieve.fit(predictor, block, _worst_cells(analysis)[items])
        evidence = ODDS + np.log(max(len(reader.layout.names), LEAST_WIDTH))
        size = _size_reached(min(CHANCE, CHANCE_ROWS / len(data)), block)
        return cls(predictor, sieve, float(evidence), size, Digits.fit(reader.raw(items)))

    def expecting(self, share: float, block: Block) -> Self:
        """With a lower bar, for a table where this share of the rows have a plain mistake."""
        size = min(self.least_size, _size_reached(FALSE_PER_PLAIN * share, block))
        return replace(self, least_evidence=self.least_evidence - LOWERED, least_size=size)

    @property
    def bar(self) -> Bar:
        return Bar(self.least_evidence, self.least_size)

    def judged(self, analysis: Analysis, reader: Reader) -> Judged:
        count, width = len(analysis.data), len(reader.layout.names)
        margins, worst = np.full(count, -ORDINARY, dtype=np.float32), _worst_cells(analysis)
        if not width or not count:
            return Judged(margins, Blame.nothing())

        def sift(rows: slice) -> Ints:
            assert self.sieve
            passed = self.sieve.passes(self.predictor, reader.block(rows), worst[rows])
            return np.arange(rows.start, rows.stop)[passed]

        def suspects(items: Ints) -> tuple[Ints, Floats, Floats]:
            """Those that may hold a wrong cell, and their surprise."""
            block = reader.block(np.pad(items, (0, -len(items) % TILE), "edge"))
            first = Surprise(*(part[:, : len(items)] for part in self.predictor.surprise(block)))
            if self.digits:
                first.add(slice(reader.width), self.digits.against(reader.raw(items)))
            over = first.evidence[:width] - np.float32(self.least_evidence)
            margins[items], numbers = over.max(axis=0), slice(reader.width)
            suspect = (over[numbers] > -SUSPECT) & (first.size[numbers] > self.least_size)
            at = np.flatnonzero(suspect.any(axis=0) | (over[reader.width :] > 0).any(axis=0))
            return items[at], first.evidence[:, at], first.size[:, at]

        def blamed(part: slice) -> Blame:
            some, first = items[part], Surprise(evidence[:, part], sizes[:, part])
            judging = Judging(self.predictor, self.bar, self.digits)
            found = blame(judging, reader, some, reader.block(some), first)
            margins[some] = np.maximum(
                margins[some], found.evidence[: len(some)] - self.least_evidence
            )
            found = found.take(found.evidence > self.least_evidence)
            return replace(found, rows=some[found.rows])

        items = np.arange(count)
        if self.sieve:
            items = analysis.kept(
                Sieve, lambda: np.concatenate(threaded(sift, chunks(count, width), count * width))
            )
        parts = [items[part] for part in chunks(len(items), width) if len(items)]
        found = []
        if parts:
            # Each try at blaming takes dozens of calls, so the few suspects are gathered first.
            weighed = threaded(suspects, parts, len(items) * width)
            items, evidence, sizes = map(np.hstack, zip(*weighed, strict=True))
            few = chunks(len(items), width) if len(items) else []
            found = threaded(blamed, few, len(items) * width)
        wrong = Blame.joined([Blame.nothing(), *found])
        return Judged(
            np.round(margins / STEP) * STEP, wrong.take(np.argsort(wrong.rows, kind="stable"))
        )


def _size_reached(chance: float, block: Block) -> float:
    """The size of residual that this share of a clean normal table's rows reach in some column."""
    width, count = block.numbers.shape
    return float(-special.stdtrit(max(SCALE_FREEDOM * count, 1), chance / (2 * max(width, 1))))


def _worst_cells(analysis: Analysis) -> Floats:
    distance = analysis.rule(RobustDistance)
    return distance.distances(analysis).surprise if distance else np.zeros(len(analysis.data))
