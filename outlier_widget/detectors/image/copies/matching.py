"""Which pairs of pictures are one picture: candidates by a coarse search, then a close look."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from outlier_widget.images import ImageSet
from outlier_widget.images.measuring.batch import Records
from outlier_widget.images.pixels.spectra import WAVES, mirrored
from outlier_widget.stats.search import nearest_within
from outlier_widget.support.arrays import Bools, Floats, Ints, slices
from outlier_widget.support.workers import threaded

from .alignment import FINEST, TINY, directions, distance, refined, shared_part, step

COARSE = 8  # waves a side that are searched; slight cropping leaves so few recognisable
# The nearest few pictures are looked at closely, and some more if they lie within this share of
# the set's usual distance, so that a heap of copies is joined up.
CANDIDATES, MOST_CANDIDATES, PROMISING = 2, 5, 0.5
ORDINARY_RANK = 16  # a neighbour this far down is taken for no copy
LEAST_CROWD = 8  # fewer pictures may all be copies, and so show nothing ordinary
LEAST_SIDE = 3  # pixels; so thin a picture is a copy only if identical
# Distances run from 0 to about 1, which is that between unrelated photographs. A copy must be:
FARTHEST = 0.25  # at most this far, which allows for a thumbnail saved at JPEG quality 30,
OF_NEIGHBOURS = 0.27  # and within this share of the distance to its ordinary neighbours,
OF_THE_SET = 0.12  # or of the set's usual one, since in a heap of copies no neighbour is ordinary.
# How many times farther a copy may seem after one step of alignment, and after two.
ROUGHEST, ROUGH = 3.0, 2.0
SAME_FRAME, NEARLY_SAME_FRAME = 0.002, 0.012  # the usual and the worst error of a margin
PLAIN_TINT = 0.02  # hues weaker than this say nothing, so a gray copy matches its original
OTHER_TINT = 0.6  # the distance between two pictures' hues, as unit vectors, that parts them
# Shots of one scene lie within this share of the distance to their ordinary neighbours, and so
# close that only this share of pictures would have such a neighbour by chance.
SCENE, SCENE_CHANCE = 0.55, 0.002
FLATTEST = 0.25  # chance is judged in the quarter of the set that fills the fewest dimensions
DOUBLED = 0.8  # intersection over union; objects that hide one another seldom reach it
PAIRS_AT_ONCE = 1 << 9
# Where this share of a set lies in longer chains of overlaps, it was cut from larger pictures on
# purpose, or is a film, and overlapping is no sign of a copy.
TILED_SHARE, LONGEST_CHAIN = 0.05, 12


class Matches(NamedTuple):
    """Pairs of items. `tiled` says that overlaps are usual among them, and so were not counted."""

    first: Ints
    second: Ints
    tiled: bool = False


def pixel_matches(records: Records, items: Ints, seed: int) -> Matches:
    """Among these items, of which no two are identical."""
    if len(items) < 2:
        return Matches(items[:0], items[:0])
    coarse = records["spectrum"][items, :COARSE, :COARSE].astype(np.float32)
    first, second, flipped, ordinary = _candidates(coarse, seed)
    usual = float(np.median(ordinary))
    allowed = np.clip(OF_NEIGHBOURS * ordinary, OF_THE_SET * usual, FARTHEST)
    # With fewer pixels than waves, alignment can make much of little.
    allowed *= np.interp(records["shape"][items, 1:].min(axis=1), (LEAST_SIDE, WAVES), (0, 1))
    allowed = np.minimum(allowed[first], allowed[second])

    def judge(part: slice) -> tuple[Floats, Floats]:
        a, b = coarse[first[part]], _turned(coarse[second[part]], flipped[part])
        margins, left = step(a, b)
        hopeful = np.flatnonzero(left < ROUGHEST * allowed[part])
        found = np.full(len(a), np.inf)
        if len(hopeful):
            pairs = part.start + hopeful
            found[hopeful], margins[hopeful] = _look_closely(
                records.take(items[first[pairs]]),
                records.take(items[second[pairs]]),
                flipped[pairs],
                margins[hopeful],
                allowed[pairs],
            )
        return found, margins

    parts = threaded(judge, slices(len(first), 1, PAIRS_AT_ONCE), len(first) * COARSE**2)
    found, margins = map(np.concatenate, zip(*parts, strict=True))
    close = found < allowed
    shift = np.abs(margins).max(axis=1)
    moved = close & (shift > NEARLY_SAME_FRAME)
    chains = np.bincount(linked(len(items), first[moved], second[moved]))
    tiled = bool(chains[chains > LONGEST_CHAIN].sum() > TILED_SHARE * len(items))
    if tiled:
        close &= shift < SAME_FRAME
    return Matches(items[first[close]], items[second[close]], tiled)


def scene_matches(embeddings: Floats, items: Ints, seed: int) -> Matches:
    """Pairs whose embeddings are far closer than chance puts any neighbours."""
    if len(items) <= ORDINARY_RANK:
        return Matches(items[:0], items[:0])
    near, lengths = nearest_within(embeddings[items], ORDINARY_RANK, len(items), seed)
    ordinary = lengths[:, -1] + TINY
    # In d dimensions twice the neighbours lie within 2 ** (1 / d) times the distance. The fewer
    # dimensions the embeddings really fill, the closer a chance neighbour comes.
    halving = np.quantile(lengths[:, ORDINARY_RANK // 2 - 1] / ordinary, FLATTEST)
    by_chance = halving ** np.log2(ORDINARY_RANK / SCENE_CHANCE)
    allowed = min(SCENE, by_chance) * np.minimum(ordinary[:, None], ordinary[near])
    first, rank = np.nonzero(lengths < allowed)
    return Matches(items[first], items[near[first, rank]])


def doubled_boxes(images: ImageSet, items: Ints) -> Matches:
    """Pairs of these boxes that cover the same part of one picture."""
    corners, owners = images.records["corners"], images.item_id
    items = items[np.lexsort((corners[items, 0], owners[items]))]
    starts, ends, owners = corners[items, :2], corners[items, 2:], owners[items]
    areas = (ends - starts).prod(axis=1)
    reach = starts[:, 0] + (1 - DOUBLED) * (ends - starts)[:, 0]
    found = [(items[:0], items[:0])]
    a = b = np.arange(len(items))
    # From left to right, each box meets those that start so soon after it that they could match.
    while len(a):
        a, b = a[b + 1 < len(items)], b[b + 1 < len(items)] + 1
        within = (owners[a] == owners[b]) & (starts[b, 0] <= reach[a])
        a, b = a[within], b[within]
        sides = np.minimum(ends[a], ends[b]) - np.maximum(starts[a], starts[b])
        shared = sides.clip(min=0).prod(axis=1)
        share = shared / (areas[a] + areas[b] - shared)
        close = share > DOUBLED
        found.append((items[a[close]], items[b[close]]))
        a, b = a[share < 1], b[share < 1]  # an equal box meets the rest for both
    first, second = map(np.concatenate, zip(*found, strict=True))
    return Matches(first, second)


def linked(count: int, first: Ints, second: Ints) -> Ints:
    """A number for each of `count` things, shared by those that pairs join, however indirectly."""
    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _turned(spectra: Floats, flipped: Bools) -> Floats:
    return np.where(flipped[:, None, None], mirrored(spectra), spectra)


def _candidates(coarse: Floats, seed: int) -> tuple[Ints, Ints, Bools, Floats]:
    """Pairs, whether one of them is mirrored, and each picture's ordinary distance."""
    count = len(coarse)
    points = np.empty((2 * count, COARSE**2), np.float32)
    for part in slices(count, COARSE**2):
        points[part] = directions(coarse[part])
        points[count:][part] = directions(mirrored(coarse[part]))
    # A picture that is its own mirror image takes up two places among the neighbours.
    found = nearest_within(points, min(2 * ORDINARY_RANK, len(points) - 1), count, seed)
    rank = min(2 * ORDINARY_RANK, count - 1)
    ordinary = found.distances[:, rank - 1] if count >= LEAST_CROWD else np.ones(count)
    near = found.positions[:, :MOST_CANDIDATES].astype(np.int64)
    tried = found.distances[:, :MOST_CANDIDATES] < PROMISING * np.median(ordinary)
    tried[:, :CANDIDATES] = True
    own = np.broadcast_to(np.arange(count)[:, None], near.shape)
    flipped, other = np.divmod(near, count)
    keys = (np.minimum(own, other) * count + np.maximum(own, other)) * 2 + flipped
    keys = np.sort(keys[tried & (own != other)])  # np.unique hashes, which slows down as sets grow
    pairs, flipped = np.divmod(keys[np.diff(keys, prepend=-1) > 0], 2)
    return *np.divmod(pairs, count), flipped.astype(bool), ordinary


def _look_closely(
    first: Records, second: Records, flipped: Bools, margins: Floats, allowed: Floats
) -> tuple[Floats, Floats]:
    """The distance after alignment, infinite where there is no hope, and the margins."""
    a = first["spectrum"].astype(np.float32)
    b = _turned(second["spectrum"].astype(np.float32), flipped)
    margins, left = refined(a, b, margins, COARSE)
    found = np.full(len(a), np.inf)
    rest = np.flatnonzero((left < ROUGH * allowed) & ~_other_colours(first, second, flipped))
    if len(rest):
        a, b = a[rest], b[rest]
        margins[rest] = refined(a, b, margins[rest], FINEST)[0]
        sides = np.minimum(first["shape"], second["shape"])[rest, 1:]
        found[rest] = distance(*shared_part(a, b, margins[rest]), sides)
    return found, margins


def _other_colours(first: Records, second: Records, flipped: Bools) -> Bools:
    """One shirt in red and in blue is two pictures."""
    theirs = np.where(flipped[:, None, None, None], second["tints"][..., ::-1], second["tints"])
    tints = np.array([first["tints"], theirs], np.float32).reshape(2, len(first), -1)
    strengths = np.sqrt((tints**2).mean(axis=2, keepdims=True))
    a, b = tints / np.maximum(strengths, PLAIN_TINT)
    coloured = (strengths > PLAIN_TINT).all(axis=(0, 2))
    return np.asarray(coloured & (np.sqrt(((a - b) ** 2).mean(axis=1)) > OTHER_TINT))
