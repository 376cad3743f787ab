"""Several simple classifiers' scores for each item's likeliest classes, each without that item."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from outlier_widget.stats.search import nearest, nearest_within, places_in
from outlier_widget.support.arrays import Bools, Floats, Ints, positions_by_value, sample_of, slices

from . import kernel, logistic

LEAST_CLASS = 5  # a smaller class is neither doubted nor suggested
RIVALS = 9  # other classes that are weighed for each item, so that many classes cost no more
VOTERS, VOTE_OFFSET = 20, 3  # the neighbour of rank r, from 0, has 1 / (r + offset) of a vote
NO_VOTES = 0.005  # added to a class's share of the votes, so that none is no certainty
TRUSTED = 0.1  # an item with less of its neighbours' votes does not shape its class
SHRINKAGE = 0.3  # of the mean variance, added in every direction; more where items are few
BORROWED = 150  # items' worth of the pooled covariance in each class's own
TAILS = 10  # degrees of freedom: one odd picture is far from every class, and proves little
CLOSEST, REFERENCE = 3, 1000  # a class's nearest members, among a sample of this many
# These only bring the scores to about the scale of log odds, where their weights start.
MEAN_SCALE, SHAPE_SCALE, CLOSEST_SCALE = 0.05, 0.1, 10.0
LIFT = 0.3  # of the usual distance from the centre
TINY = 1e-6


class Evidence(NamedTuple):
    """`classes` has a line per item, its given class first; `scores` adds an axis of sources."""

    classes: Ints
    scores: Floats


def with_rivals(scores: Floats, given: Ints) -> Ints:
    """Each item's given class, and the best of the others by its line of `scores`."""
    count = min(RIVALS, scores.shape[1] - 1)
    others = np.where(np.arange(scores.shape[1]) == given[:, None], np.inf, -scores)
    return np.column_stack([given, np.argpartition(others, count - 1, axis=1)[:, :count]])


def gather(
    points: Floats,
    given: Ints,
    fitted: Bools,
    seed: int,
    embeddings: Floats | None = None,
    pixels: Floats | None = None,
) -> tuple[Evidence, Floats, Floats]:
    """The evidence, and the slopes and offsets of its first source, which is linear in `points`.

    Each class needs `LEAST_CLASS` fitted items.
    Where `points` are the components of `embeddings`, those of the `pixels` give a second opinion.
    """
    count, rays = len(points), _rays(points)
    votes = _votes(rays, given, fitted, seed)
    trusted = fitted & (votes[np.arange(count), given] > TRUSTED)
    trusted |= fitted & (np.bincount(given, trusted) < LEAST_CLASS)[given]
    members = [items[trusted[items]] for items in positions_by_value(given)]

    means = np.array([points[items].mean(axis=0) for items in members])
    whitening = _whitening((points - means[given])[trusted])
    white, means = points @ whitening, means @ whitening
    offsets = -(means**2).sum(axis=1)
    classes = np.vstack(
        [
            with_rivals(2 * white[part] @ means.T + offsets, given[part])
            for part in slices(count, len(means))
        ]
    )
    scores = np.empty((classes.size, 4), np.float32)
    for label, cells in enumerate(positions_by_value(classes.ravel())):
        items, own = cells // classes.shape[1], members[label]
        inside = trusted[items] & (given[items] == label)
        reference = sample_of(own, REFERENCE, seed)
        places = places_in(items.searchsorted(reference), len(items))
        closest = nearest(rays[items], rays[reference], min(CLOSEST, len(own) - 1), places)
        scores[cells] = np.column_stack(
            [
                *_by_spread(white[items] - means[label], inside),
                -CLOSEST_SCALE * np.log(closest.distances.mean(axis=1) + TINY),
                np.log(votes[items, np.full(len(items), label)] + NO_VOTES) / 2,
            ]
        )
    if embeddings is not None and embeddings.shape[1] * len(members) <= logistic.MOST_WEIGHTS:
        logits = logistic.held_out_scores(embeddings, given, trusted, seed)
        scores = np.column_stack([scores, np.take_along_axis(logits, classes, 1).ravel()])
    if pixels is not None:
        opinion = kernel.held_out_votes(_rays(pixels), classes, np.flatnonzero(fitted), seed)
        scores = np.column_stack([scores, opinion.ravel()])
    slopes = 2 * MEAN_SCALE * whitening @ means.T
    return Evidence(classes, scores.reshape(*classes.shape, -1)), slopes, MEAN_SCALE * offsets


def _rays(points: Floats) -> Floats:
    """Centred points put on a sphere, since a vague picture near the centre is near every class.

    They are first lifted off their plane, so that distance from the centre still counts a little.
    """
    lift = LIFT * np.sqrt(np.einsum("ij,ij", points, points) / len(points)) + TINY
    lifted = np.column_stack([points, np.full(len(points), lift)]).astype(np.float32)
    return np.asarray(lifted / np.linalg.norm(lifted, axis=1, keepdims=True))


def _votes(points: Floats, given: Ints, fitted: Bools, seed: int) -> Any:
    """A sparse matrix of each class's share of the votes of an item's neighbours.

    An item hears those near it and those that it is near, and one that is near many counts less.
    """
    count = len(points)
    near = nearest_within(points, min(VOTERS, count - 1), count, seed).positions
    items, ranks = np.indices(near.shape).reshape(2, -1)
    hearers, voters = np.append(items, near), np.append(near, items)
    say = np.tile(1 / (ranks + VOTE_OFFSET), 2)
    say *= fitted[voters] / np.sqrt(np.bincount(voters, say))[voters]
    say /= np.bincount(hearers, say)[hearers] + TINY
    return csr_array((say, (hearers, given[voters])))


def _whitening(residuals: Floats) -> Floats:
    count, width = residuals.shape
    pooled = (residuals.T @ residuals).astype(np.float64) / count
    pooled += ((SHRINKAGE + width / count) * np.trace(pooled) / width + TINY) * np.eye(width)
    return np.linalg.inv(np.linalg.cholesky(pooled)).T.astype(np.float32)


def _by_spread(offsets: Floats, inside: Bools) -> tuple[Floats, Floats]:
    """Scores by the distance from one class's mean, and by its own shape, as a t distribution.

    The items `inside` made both, and each is taken out again by the Sherman-Morrison formula.
    """
    own, width = offsets[inside], offsets.shape[1]
    weight = len(own) + BORROWED
    root = np.linalg.cholesky((own.T @ own + BORROWED * np.eye(width)) / weight)
    squares = ((offsets @ np.linalg.inv(root).T.astype(np.float32)) ** 2).sum(axis=1)
    farther = np.where(inside, len(own) / (len(own) - 1), 1)
    left = np.maximum(1 - inside * farther * squares / weight, TINY)
    surprise = (width + TAILS) / 2 * np.log1p(farther**2 * squares / left / TAILS)
    surprise += np.log(np.diag(root)).sum() + np.log(left) / 2
    return -MEAN_SCALE * farther**2 * (offsets**2).sum(axis=1), -SHAPE_SCALE * surprise
