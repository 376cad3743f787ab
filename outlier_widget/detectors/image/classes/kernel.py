"""A kernel ridge regression, which can use features that part the classes by no straight line."""

import numpy as np
from scipy.linalg import inv

from outlier_widget.stats.search import places_in
from outlier_widget.support.arrays import Floats, Ints, sample_of, slices

SAMPLE = 3000  # items that it is fitted to; the time grows as the cube of this
SHARPNESS, RIDGE = 3.0, 0.2  # for points of length 1
SCALE = 4.0  # brings the scores to about the scale of log odds


def held_out_votes(rays: Floats, classes: Ints, fitted: Ints, seed: int) -> Floats:
    """A score for each of `classes`, whose first column is the given one, without the item."""
    taught = sample_of(fitted, SAMPLE, seed)
    reference = rays[taught]

    def likeness(points: Floats) -> Floats:
        return np.asarray(np.exp(SHARPNESS * (points @ reference.T - 1)))

    targets = np.eye(classes.max() + 1, dtype=np.float32)[classes[taught, 0]]
    targets -= targets.mean(axis=0)
    inverse = inv(likeness(reference) + RIDGE * np.eye(len(taught), dtype=np.float32))
    weights = inverse @ targets
    scores = np.empty(classes.shape, np.float32)
    # What a fit without an item would say of it follows from the fit with it.
    without = targets - weights / inverse.diagonal()[:, None]
    scores[taught] = np.take_along_axis(without, classes[taught], axis=1)
    others = np.flatnonzero(places_in(taught, len(rays)) < 0)
    for items in (others[part] for part in slices(len(others), 1, SAMPLE)):
        scores[items] = np.take_along_axis(likeness(rays[items]) @ weights, classes[items], axis=1)
    return SCALE * scores
