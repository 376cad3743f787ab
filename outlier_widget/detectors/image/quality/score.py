"""The review score of images and boxes: fitting it to a group, and judging items by the fit."""

from dataclasses import dataclass, fields
from enum import IntEnum
from math import ceil
from statistics import NormalDist

import numpy as np

from outlier_widget.images.embeddings.neighbours import (
    FOREIGN,
    NeighbourRule,
    fit_neighbours,
    foreignness,
    isolation,
)
from outlier_widget.images.measuring.batch import Records
from outlier_widget.stats.order import sorted_block, sorted_quantiles
from outlier_widget.support.arrays import Bools, Floats, Ints, sample_of

from .faults import FAULTS
from .features import FEATURES, feature_matrix, feature_values
from .looks import HALF_LEVEL, Looks, bars_are_rare, letterboxed

LEAST_COMPARED = 8  # among fewer, none stands out by its neighbours
CERTAIN = 6.0  # an isolation that is flagged however many reach it
PLAINLY_FOREIGN = 4.0  # likewise, of an embedding
FAULT_SHARE = 0.03  # what is commoner than this is a trait of the data set, not a fault
RARE_SIZE, USUAL_SIZE = 0.02, 0.9  # shares: a size is odd only where nearly all agree on another
LEAST_SIZED = 5  # among fewer, no size is the usual one
RESOLUTION = 0.5  # in feature scales; smaller differences cannot be seen
LOCAL_WEIGHT = 0.7  # how far a sparse neighbourhood of looks excuses a long distance
FARTHEST = 1e3  # in feature scales; keeps squared distances exact enough in 32 bits
NEGATIVE_FROM = 1.5  # the isolation from which an image is also tried as a negative
ORDINARY_NEGATIVE = 3.0  # the isolation below which that negative counts as ordinary
NEGATIVES_TRIED = 200  # ordinary images, to learn whether this set's negatives look odd at all
DIM = 0.5  # a set whose usual brightest tone is below this is brightened before it is judged
FAINT = 0.1  # of the usual variation, above which an image is never blank
SENSOR_NOISE = 3 * HALF_LEVEL  # a capped lens varies this much, and is still blank
NO_VARIATION = HALF_LEVEL / 100  # rounding error, which is blank even in the faintest set
# A feature's spread is taken inside these tails. The far one is for a feature that is nearly always
# the same, as the shadows of objects on black are, yet differs for too many items to be a fault.
TAIL, FAR_TAIL, LEAST_IN_TAIL = 0.05, 0.01, 20
MOST_WIDENING = 2.0  # by the far tail, which may also be a crowd of like faults
LEAST_ISOLATION, MOST_ISOLATION = -10, 50  # beyond these, more says nothing
DEFECT_LEVEL, DEFECT_STEP = 100.0, 10  # every defect ranks above any isolation
# The share of a set that may be flagged in doubt: at most, at least, and the share of certain
# items past which the set is plainly dirty.
DOUBT_BUDGET, LEAST_BUDGET, DIRTY_SHARE = 0.008, 0.001, 0.025
FALSE_CERTAIN = 0.5  # the share of the certain items that is charged to that budget
LEAST_DOUBT = 2.5  # no lesser isolation is flagged
CLEAR_FEW, CLEAR = 5, 4.0  # so many are always let through above this isolation
LEAST_FOREIGN, FOREIGN_ONE_IN = 2, 1000  # images let through just above the least foreignness
LEAST_FOR_EDGE = 4  # items, to say where the ordinary ends; as many are skipped at the top


class Defect(IntEnum):
    """What is wrong with an item whatever the others look like. The worst is highest."""

    NONE = 0
    ODD_SIZE = 1
    BLANK = 2
    INVALID_EMBEDDING = 3
    NO_PIXELS = 4
    INVALID_BOX = 5
    UNREADABLE = 6


@dataclass(frozen=True)
class Measures:
    """A line per item.

    `excess` has a column per fault: 0 at the edge of the ordinary, 1 where it is certain. `look`
    and `content` are the isolation among the looks and the embeddings, and `negative` is by how
    much less the image would be isolated if it were inverted.
    """

    defect: Ints
    excess: Floats
    look: Floats
    content: Floats
    negative: Floats

    @classmethod
    def none(cls, count: int) -> "Measures":
        low = np.full(count, -np.inf)
        excess = np.full((count, len(FAULTS)), -np.inf, np.float32)
        return cls(np.zeros(count, np.int8), excess, low, low.copy(), np.zeros(count))

    def place(self, items: Ints, found: "Measures") -> None:
        for field in fields(self):
            getattr(self, field.name)[items] = getattr(found, field.name)

    @property
    def faulty(self) -> Bools:
        return np.asarray((self.excess > 1).any(axis=1))

    @property
    def isolation(self) -> Floats:
        return np.asarray(np.maximum(self.look, self.content))

    @property
    def certain(self) -> Bools:
        return np.asarray((self.defect > 0) | self.faulty | (self.isolation > CERTAIN))

    @property
    def level(self) -> Floats:
        """Defects first, then what is certain, then the rest by isolation."""
        level = np.clip(self.isolation, LEAST_ISOLATION, MOST_ISOLATION)
        level = np.where(self.faulty, np.maximum(level, CERTAIN + self.excess.max(axis=1)), level)
        of_defect = DEFECT_LEVEL + DEFECT_STEP * self.defect
        return np.asarray(np.where(self.defect > 0, of_defect, level.clip(max=DEFECT_LEVEL)))


@dataclass(frozen=True)
class GroupRule:
    """What is ordinary in one group. `sizes` lists the ordinary (width, height), commonest first,
    and is empty if sizes vary freely."""

    gain: float
    blank_below: float
    sizes: Floats
    edges: Floats
    typical_faults: Floats
    centre: Floats
    scale: Floats
    typical_features: Floats
    look: NeighbourRule | None
    content: NeighbourRule | None
    negatives_are_odd: bool
    #: If so, bars are reported as such, and the look that they spoil is not judged.
    bars_are_rare: bool
    #: The field that holds the share of pure black. Limits of version 1 were fitted on "zeros".
    black: str = "black"

    def __post_init__(self) -> None:
        if self.centre.shape != (len(FEATURES),) or self.edges.shape != (len(FAULTS),):
            raise ValueError("other features")  # in a limits file

    def looks(self, records: Records) -> Looks:
        return Looks.of(records, self.gain, self.black)

    def points(self, looks: Looks) -> Floats:
        return _scaled(feature_matrix(looks), self.centre, self.scale)

    def judge(self, records: Records, defect: Ints, embeddings: Floats | None) -> Measures:
        """Judge new items, each by itself."""
        looks = self.looks(records)
        found = _plain_measures(looks, defect, self.blank_below, self.sizes)
        found.excess[:] = _excess(looks, self.edges, found.defect)
        if self.look:
            found.look[:] = isolation(self.look.levels(self.points(looks)))
            self.revise(records, looks, found)
        if self.content and embeddings is not None:
            found.content[:] = foreignness(self.content.levels(_finite(embeddings)))
        return found

    def revise(self, records: Records, looks: Looks, found: Measures) -> None:
        """Bars excuse an odd look. That its negative is ordinary is both a reason and evidence."""
        if self.bars_are_rare:
            barred = letterboxed(records)
            found.look[barred] = found.look[barred].clip(max=0)
        odd = np.flatnonzero(found.look > NEGATIVE_FROM)
        if self.look and self.negatives_are_odd and len(odd):
            inverted = isolation(self.look.levels(self.points(looks[odd].negative())))
            gain = np.where(inverted < ORDINARY_NEGATIVE, found.look[odd] - inverted, 0)
            found.negative[odd] = np.maximum(gain, 0)
            found.look[odd] += found.negative[odd]


def fit_group(
    records: Records, defect: Ints, embeddings: Floats | None, fitted: Bools, seed: int
) -> tuple[GroupRule, Measures]:
    """Fit to the `fitted` items of one group, and judge them all."""
    sound = fitted & (defect == 0)
    darkest, *_, lightest = records["percentiles"].T
    brightest = _typical(lightest[sound & (lightest > darkest)])
    gain = 1 / float(brightest) if 0 < brightest < DIM else 1.0
    looks = Looks.of(records, gain)
    usual_variation = float(_typical(looks.variation[sound]))
    blank_below = min(SENSOR_NOISE, FAINT * usual_variation)
    whole = sound & (records["target"] < 0)
    sizes = _ordinary_sizes(np.column_stack([looks.width, looks.height])[whole])
    found = _plain_measures(looks, defect, blank_below, sizes)

    sound &= found.defect == 0
    values = np.column_stack([fault.value(looks) for fault in FAULTS])[sound]
    edges = np.array(
        [_edge(fault.sign(line)) for fault, line in zip(FAULTS, values.T, strict=True)]
    )
    found.excess[:] = _excess(looks, edges, found.defect)

    usual = np.flatnonzero(sound & ~found.faulty)
    matrix = feature_matrix(looks)
    centre = _typical(matrix[usual])
    far_tail = min(max(FAR_TAIL, LEAST_IN_TAIL / max(len(usual), 1)), TAIL)
    scale = np.maximum(_spread(matrix[usual], TAIL), [feature.least_scale for feature in FEATURES])
    scale = _spread(matrix[usual], far_tail).clip(scale, MOST_WIDENING * scale)
    scale /= [feature.weight for feature in FEATURES]
    look = content = None
    negatives_are_odd = False
    if len(usual) >= LEAST_COMPARED:
        points = _scaled(matrix, centre, scale)
        look, levels = fit_neighbours(points, usual, seed, RESOLUTION, LOCAL_WEIGHT)
        found.look[:] = isolation(levels)
        negatives = feature_matrix(looks[sample_of(usual, NEGATIVES_TRIED, seed)].negative())
        inverted = isolation(look.levels(_scaled(negatives, centre, scale)))
        negatives_are_odd = bool(np.median(inverted) > NEGATIVE_FROM)
        if embeddings is not None:
            content, levels = fit_neighbours(_finite(embeddings), usual, seed)
            found.content[:] = foreignness(levels)
    rule = GroupRule(
        gain,
        blank_below,
        sizes,
        edges,
        _typical(values),
        centre,
        scale,
        _typical(feature_values(looks)[usual]),
        look,
        content,
        negatives_are_odd,
        bars_are_rare(records["margins"]),
    )
    rule.revise(records, looks, found)
    return rule, found


def doubt_cutoff(found: Measures, items: Ints) -> float:
    """The isolation of look above which an item that is not certain is flagged all the same.

    Isolation has a longer tail in one clean data set than in another, so no fixed cut-off holds
    false alarms down. The doubtful items share a budget of under 1% instead, less an allowance for
    false alarms among the certain ones. It grows again if so many are certain that the set is
    plainly dirty.
    """
    defective, look = found.defect[items] > 0, found.look[items]
    certain = defective | found.faulty[items] | (look > CERTAIN)
    rest = np.sort(look[~certain])[::-1]
    if len(rest) < LEAST_COMPARED:
        return CERTAIN
    share = float((certain & ~defective).mean())
    budget = max(DOUBT_BUDGET - FALSE_CERTAIN * share, LEAST_BUDGET, share - DIRTY_SHARE)
    cutoff = rest[min(int(budget * len(rest)), len(rest) - 1)]
    # In a small set the budget is a fraction of an image, so a clear few are always let through.
    return float(max(LEAST_DOUBT, min(cutoff, max(CLEAR, rest[CLEAR_FEW]))))


def content_cutoff(content: Floats) -> float:
    """The foreignness above which an image is flagged. Few are let through just above the least."""
    rest = np.sort(content[content <= PLAINLY_FOREIGN])[::-1]
    allowed = max(LEAST_FOREIGN, len(rest) // FOREIGN_ONE_IN)
    return max(FOREIGN, float(rest[allowed])) if len(rest) > allowed else FOREIGN


def _typical(values: Floats, share: float = 0.5) -> Floats:
    """A quantile of each column's finite values; 0 without any."""
    if not len(values):
        return np.zeros(values.shape[1:])
    found = sorted_quantiles(sorted_block(values), [share], "numpy")
    return np.asarray(np.nan_to_num(found)).reshape(values.shape[1:])


def _spread(values: Floats, tail: float) -> Floats:
    """Each column's standard deviation, if it were normal between its two tails."""
    width = _typical(values, 1 - tail) - _typical(values, tail)
    return np.asarray(width / (2 * NormalDist().inv_cdf(1 - tail)))


def _finite(points: Floats) -> Floats:
    return points if np.isfinite(points).all() else np.nan_to_num(points, posinf=0, neginf=0)


def _scaled(matrix: Floats, centre: Floats, scale: Floats) -> Floats:
    return np.asarray(
        np.nan_to_num((matrix - centre) / scale).clip(-FARTHEST, FARTHEST), np.float32
    )


def _ordinary_sizes(sizes: Floats) -> Floats:
    distinct, counts = np.unique(sizes @ [1, 1j], return_counts=True)
    # Among a few images, one alone is rare although it is more than the share.
    if len(sizes) < LEAST_SIZED or counts.max() < min(USUAL_SIZE * len(sizes), len(sizes) - 1):
        return np.empty((0, 2))
    order = np.argsort(-counts, kind="stable")
    ordinary = distinct[order][counts[order] > max(RARE_SIZE * len(sizes), 1)]
    return np.column_stack([ordinary.real, ordinary.imag])


def _plain_measures(looks: Looks, defect: Ints, blank_below: float, sizes: Floats) -> Measures:
    found = Measures.none(len(defect))
    if len(sizes):
        ordinary = np.isin(looks.width + 1j * looks.height, sizes @ [1, 1j])
        found.defect[~ordinary] = Defect.ODD_SIZE
    found.defect[looks.variation < max(blank_below, NO_VARIATION)] = Defect.BLANK
    np.maximum(found.defect, defect, out=found.defect)
    return found


def _edge(signs: Floats) -> float:
    """Where the ordinary ends: below the highest few, or nowhere among too few items."""
    if len(signs) < LEAST_FOR_EDGE:
        return np.inf
    skipped = max(ceil(FAULT_SHARE * len(signs)), min(LEAST_FOR_EDGE, len(signs) // LEAST_FOR_EDGE))
    edge, median = np.sort(signs)[-1 - skipped], np.median(signs)
    # A few are a large share of a small set, so reach out as far as a normal tail would.
    quantile = NormalDist().inv_cdf
    reach = quantile(1 - FAULT_SHARE) / quantile(1 - skipped / len(signs))
    return float(median + (edge - median) * reach)


def _excess(looks: Looks, edges: Floats, defect: Ints) -> Floats:
    columns = []
    for fault, edge in zip(FAULTS, edges, strict=True):
        value = fault.value(looks)
        excess = (fault.sign(value) - edge) / fault.margin
        columns.append(np.where(fault.plain(value), excess, np.minimum(excess, 1)))
    excess = np.column_stack(columns)
    return np.where(np.isnan(excess) | (defect[:, None] >= Defect.BLANK), -np.inf, excess)
