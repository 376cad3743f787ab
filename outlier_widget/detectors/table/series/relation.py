"""Sensors that move together, and the stretches in which some of them do not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....support.arrays import Floats, Ints, slices
from .column import Episode
from .excursions import extent
from .kinds import BROKEN_RELATION, Span
from .layout import Lanes, quantiles_by
from .measures import SD_PER_SIZE
from .tails import MIDDLING_SHARE, TAIL_SHARES, beyond_usual, block_quantiles, chance_for, pooled
from .windows import FAN, blocks, depth_for, median_of_five, sheets

MOST_COLUMNS = 64
ROWS_PER_COLUMN = 20
LEAST_ROWS = 100
FITTED_ROWS = 8000
MOSTLY_READ = 0.8  # the share of a column's cells that must hold a reading
LAG = 8  # readings: changes over this many must agree, since any two trends do
LEAST_FITTED = 64  # rows of each series
USUAL_MOVE, WILD_MOVE = 0.9, 3  # a quantile of the changes, and the multiple of it that is left out
TIGHT = 0.15  # a combination of standardised changes with less variance than this is a relation
TAKES_PART = 0.02  # the least squared weight of a column in the relations
KEPT, ROUNDS = 0.8, 3  # the share of rows nearest the relation that each round fits on
APART = 4  # times the usual departure: what is beyond is a break, however long it lasts
EXACT = 1e-6  # the least variance about a relation; less is rounding
WILDEST = 1e6
EXPLAINED = 0.8  # of a departure, by the columns that are named for it
FLANK = 0.75  # of the limit of a stretch, down to which its readings belong to it
MOVED, SUSPECT = 0.01, 2  # extra blame: a tie-break, and for a column with an episode of its own
DECILES_APART = 2.56  # standard deviations from the first to the ninth, in normal data
NEARBY = 12  # readings between two hits of one break
POOLED_ROOM = 1.5  # times what many series reach: one relation fits no series exactly
LONGEST_SEARCH = 300  # readings beyond a run of hits


@dataclass(frozen=True)
class Relation:
    """`weights` turn standardised readings into departures, each about a standard normal.

    `centre` and `scale` are by column and series; `limit` is for one reading and for 25, by series.
    `least` is 0 for a column that is never negative.
    """

    names: tuple[str, ...]
    centre: Floats
    scale: Floats
    weights: Floats
    offset: Floats
    limit: Floats
    least: Floats

    @classmethod
    def fit(cls, lanes: Lanes, columns: dict[str, Floats]) -> "Relation | None":
        """`columns` have a value per item."""
        if len(columns) < 2 or len(lanes) < LEAST_ROWS:
            return None
        count = len(lanes.counts)
        places = lanes.thinned(max(FITTED_ROWS // count, LEAST_FITTED))
        later = np.minimum(places + LAG, lanes.bounds[lanes.lane[places] + 1] - 1)
        lines = {name: line[lanes.items[places]] for name, line in columns.items()}
        names = [name for name, line in lines.items() if np.isfinite(line).mean() >= MOSTLY_READ]
        names = names[: min(MOST_COLUMNS, len(places) // ROWS_PER_COLUMN)]
        if len(names) < 2:
            return None
        centre, scale = np.stack([_place(lanes.lane[places], lines[n], count) for n in names], 1)
        whole_lines, every = [columns[name] for name in names], -(-len(places) // FITTED_ROWS)
        now, then = (
            _standardised(whole_lines, lanes, at[::every], centre, scale) for at in (places, later)
        )
        whole = np.isfinite(now + then).all(axis=0)
        if whole.sum() < max(LEAST_ROWS, ROWS_PER_COLUMN * len(names) / 2):
            return None
        now, moves = now[:, whole].astype(np.float64), (then - now)[:, whole].astype(np.float64)
        used = np.flatnonzero((_tight(moves) ** 2).sum(axis=0) >= TAKES_PART)
        if len(used) < 2 or not len(tight := _tight(moves[used], unit=False)):
            return None
        whitening, offset = _whitened(tight @ now[used])
        relation = cls(
            tuple(names[at] for at in used),
            centre[used],
            scale[used],
            whitening @ tight,
            whitening @ offset,
            np.full((2, count), np.inf),
            np.array([-np.inf if (lines[names[at]] < 0).any() else 0 for at in used], np.float64),
        )
        relation._learn_limits(lanes, [columns[name] for name in relation.names])
        return relation

    def _departures(self, lanes: Lanes, lines: Sequence[Floats], places: Ints | slice) -> Floats:
        block = _standardised(lines, lanes, places, self.centre, self.scale)
        return np.asarray(self.weights.astype("f4") @ block - self.offset[:, None].astype("f4"))

    def _distance(self, lanes: Lanes, lines: Sequence[Floats], places: Ints | slice) -> Floats:
        """0 where a reading is missing."""
        departures = self._departures(lanes, lines, places)
        return np.asarray(np.sqrt(np.fmax(np.einsum("ij,ij->j", departures, departures), 0)))

    def _learn_limits(self, lanes: Lanes, lines: Sequence[Floats]) -> None:
        reached = np.zeros_like(self.limit)
        for some in blocks(lanes):
            count = lanes.counts[some.lanes]
            distance = self._distance(lanes, lines, some.sheet.source)
            (usual,) = block_quantiles(some.means(some.cells(distance)), MIDDLING_SHARE)
            usual = np.maximum(usual, np.sqrt(len(self.weights)) / SD_PER_SIZE)
            sd = usual / np.sqrt(len(self.weights))
            by_chance = usual + chance_for(count) * sd, usual + 2 * sd
            for at, line in enumerate((distance, _held(distance))):
                highest = some.reduce(np.maximum, some.cells(line))
                low, high = block_quantiles(highest, *TAIL_SHARES)
                high = np.minimum(high, APART * low)
                usually = np.maximum(beyond_usual(count, low, high), 2 * high)
                limit = np.maximum(by_chance[at], usually)
                self.limit[at, some.lanes] = np.where(count >= LEAST_ROWS // 2, limit, np.inf)
                reached[at, some.lanes] = highest.max(axis=1) / limit
        for limit, line in zip(self.limit, reached, strict=True):
            limit *= pooled(lanes.counts * np.isfinite(limit), POOLED_ROOM * line)

    def judge(
        self, lanes: Lanes, lines: Sequence[Floats], own: list[Episode], oddness: Floats
    ) -> list[Episode]:
        """The columns' `own` episodes, with those of the relation in place of some."""
        distance = np.zeros(len(lanes), np.float32)
        for part in slices(len(lanes), len(lines), 1 << 18):
            distance[part] = self._distance(lanes, lines, part)
        held = np.zeros_like(distance)
        for sheet in sheets(lanes, np.maximum(depth_for(lanes.counts), 2)):
            held[sheet.places] = _held(distance[sheet.source])[sheet.core]
        one, many = map(lanes.spread, self.limit)
        excess = np.maximum(distance / one, held / many)
        theirs = [each for each in own if each.column in self.names]
        begins = np.array([each.places[0] for each in theirs], dtype=np.int64)
        ends = np.array([each.places[-1] for each in theirs], dtype=np.int64)
        # One reading that is already an episode of its own needs no second look.
        excess[begins[(begins == ends) & (held[begins] <= self.limit[1, lanes.lane[begins]])]] = 0
        found, absorbed = list[Episode](), set[Episode]()
        least = dict(zip(self.names, self.least, strict=True))
        for span in self._spans(lanes, distance, excess):
            shared = np.minimum(ends + 1, span.stop) - np.maximum(begins, span.start)
            rivals = [theirs[at] for at in np.flatnonzero(shared >= len(span) / 3)]
            episodes = self._blame(lanes, lines, span, {each.column for each in rivals}, oddness)
            blamed = {each.column for each in episodes}
            named = [each for each in rivals if each.column in blamed]
            # A relation that asks for a negative humidity is a curve, here taken for a line.
            if any(np.median(each.expected) <= least[each.column] for each in episodes):
                continue
            if not any(_says_more(each, span, alone=len(blamed) == 1) for each in named):
                found += episodes
                within = (theirs[at] for at in np.flatnonzero(shared > (ends - begins) / 2))
                absorbed |= {each for each in within if each.column in blamed}
        return [each for each in own if each not in absorbed] + found

    def _spans(self, lanes: Lanes, distance: Floats, excess: Floats) -> list[Span]:
        spans: list[Span] = []
        for run in lanes.clusters(np.flatnonzero(excess > 1), NEARBY):
            lane, worst = lanes.lane[run[0]], float(excess[run].max())
            first = max(lanes.bounds[lane], run[0] - LONGEST_SEARCH)
            line = distance[first : min(lanes.bounds[lane + 1], run[-1] + LONGEST_SEARCH)]
            flank = min(np.median(distance[run]) / 3, self.limit[0, lane])
            enough = max(self.limit[1, lane] * FLANK, flank)
            if not len(far := run[distance[run] > enough] - first):
                continue
            gains = np.clip(line - enough, -enough, enough / 2)
            start, stop = first + extent(gains, far[0])[0], first + extent(gains, far[-1])[1]
            if spans and start < spans[-1].stop:
                last = spans.pop()
                start, stop = min(start, last.start), max(stop, last.stop)
                worst = max(worst, last.excess)
            spans.append(Span(BROKEN_RELATION, int(start), int(stop), worst))
        return spans

    def _blame(
        self, lanes: Lanes, lines: Sequence[Floats], span: Span, suspects: set[str], oddness: Floats
    ) -> list[Episode]:
        """An episode for each of the fewest columns that account for a departure."""
        places = np.arange(span.start, span.stop)
        departures = self._departures(lanes, lines, places).astype(np.float64)
        whole = np.isfinite(departures).all(axis=0)
        places, departures = places[whole], departures[:, whole]
        lane = lanes.lane[span.start]
        # Between columns that explain it equally, the one that moved is to blame.
        first = lanes.around(span.start)[0]
        earlier = np.arange(max(first, span.start - LAG), max(first + 1, span.start))
        before, during = (
            np.nan_to_num(_standardised(lines, lanes, at, self.centre, self.scale)).mean(axis=1)
            for at in (earlier, places[:LAG])
        )
        moved, suspect = np.abs(during - before), np.isin(self.names, list(suspects))
        favour = 1 + MOVED * moved / (moved.max() + 1e-30) + SUSPECT * suspect
        left, weights, blamed = departures, self.weights, list[int]()
        usual = len(self.weights) * len(places)
        while not blamed or (left**2).sum() - 2 * usual > (1 - EXPLAINED) * (departures**2).sum():
            sizes = (weights**2).sum(axis=0)
            gain = ((weights.T @ left) ** 2).sum(axis=1) / np.where(sizes > 1e-9, sizes, np.inf)
            if not gain.any():
                break
            blamed.append(at := int((gain * favour).argmax()))
            unit = weights[:, at, None] / np.sqrt(sizes[at])
            left, weights = left - unit @ (unit.T @ left), weights - unit @ (unit.T @ weights)
        errors = np.linalg.lstsq(self.weights[:, blamed], departures)[0]
        episodes = []
        for at, error in zip(blamed, errors, strict=True):
            own = lines[at][lanes.items[places]]
            expected = np.maximum(own - error * self.scale[at, lane], self.least[at])
            episodes.append(Episode(span, self.names[at], places, own, expected, oddness[places]))
        return episodes


def _says_more(own: Episode, span: Span, alone: bool) -> bool:
    """Whether a column's own episode tells what broke a relation."""
    covered = ((own.places >= span.start) & (own.places < span.stop)).sum() >= EXPLAINED * len(span)
    return not own.span.is_movement or (alone and (own.span.lasting or bool(covered)))


def _held(distance: Floats) -> Floats:
    return median_of_five(median_of_five(distance, 1), FAN)


def _place(lane: Ints, line: Floats, count: int) -> Floats:
    """Each series' median, and a spread that is NaN if it has none."""
    read = np.isfinite(line)
    origin = line[read][0]
    with np.errstate(over="ignore"):
        near = np.clip(line[read] - origin, -1e38, 1e38)
    low, middle, high = quantiles_by(lane[read], near, count, 0.1, 0.5, 0.9)
    return np.array([middle + origin, np.where(high > low, high - low, np.inf) / DECILES_APART])


def _standardised(
    lines: Sequence[Floats], lanes: Lanes, places: Ints | slice, centre: Floats, scale: Floats
) -> Floats:
    items = places if lanes.in_order else lanes.items[places]
    lane = lanes.lane[places] if centre.shape[1] > 1 else slice(None)
    block = np.empty((len(lines), len(lanes.items[places])), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for at, line in enumerate(lines):
            np.multiply(line[items] - centre[at, lane], 1 / scale[at, lane], out=block[at])
    return np.clip(block, -WILDEST, WILDEST, out=block)


def _tight(moves: Floats, unit: bool = True) -> Floats:
    """The combinations of columns that hardly change, a line each; with `unit`, of length 1."""
    size = np.quantile(np.abs(moves), USUAL_MOVE, axis=1)
    moving = np.flatnonzero(size > 0)
    scaled = moves[moving] / size[moving, None]
    scaled = scaled[:, (np.abs(scaled) < WILD_MOVE).all(axis=0)]
    spread = np.maximum(np.sqrt((scaled**2).sum(axis=1) / max(scaled.shape[1], 1)), 1e-9)
    scaled /= spread[:, None]
    variances, directions = np.linalg.eigh(scaled @ scaled.T / max(scaled.shape[1], 1))
    tight = np.zeros((int((variances < TIGHT).sum()), len(moves)))
    tight[:, moving] = directions.T[variances < TIGHT] / (1 if unit else size[moving] * spread)
    return tight if unit else tight / np.linalg.norm(tight, axis=1, keepdims=True)


def _whitened(departures: Floats) -> tuple[Floats, Floats]:
    """What makes the usual rows' departures uncorrelated and of unit size, and their centre."""
    centre = np.median(departures, axis=1)
    sizes = np.median(np.abs(departures - centre[:, None]), axis=1)
    whitening = np.diag(1 / np.maximum(sizes, EXACT))
    for _ in range(ROUNDS):
        distance = ((whitening @ (departures - centre[:, None])) ** 2).sum(axis=0)
        farthest = min(np.quantile(distance, KEPT), APART**2 * np.median(distance))
        near = departures[:, distance <= farthest]
        centre = near.mean(axis=1)
        variances, directions = np.linalg.eigh(np.atleast_2d(np.cov(near)))
        whitening = directions.T / np.sqrt(np.maximum(variances, EXACT))[:, None]
    return whitening, centre
