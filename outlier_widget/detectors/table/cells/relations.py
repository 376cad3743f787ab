"""Which single column says most about each other, for plots and for wording."""

import numpy as np

from outlier_widget.support.arrays import Floats, Ints

from .design import Block
from .predictor import Predictor

ROWS = 1000
BULK = 3.0  # in spreads; values are pulled in to here
LEAST_SHARE = 0.1  # of a column's variance, for another to say much about it
CHANCE = 12  # over the number of rows, more than the share that noise would explain


def best_predictors(predictor: Predictor, block: Block, count: int) -> Ints:
    """For each of the first `count` columns, the best of the others, or -1."""
    width, block = len(block.numbers), block.take(slice(ROWS))
    best = np.full(width + len(block.levels), -1)
    best[width:] = [pair.context if pair else -1 for pair in predictor.pairs]
    if partners := predictor.partners:
        owners = np.append(np.arange(width), width + partners.levels[0])
        best[:width] = np.where(partners.weights[:, 0] != 0, owners[partners.partners[:, 0]], -1)
    elif width:
        values = np.nan_to_num(np.clip(predictor.scaled(block.numbers), -BULK, BULK))
        values -= values.mean(axis=1, keepdims=True)
        values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-20
        by_level = [_between(values, levels) for levels in block.levels[: count - width]]
        shares = np.vstack([np.square(values @ values.T) - np.eye(width), *by_level])
        enough = shares.max(axis=0) > max(LEAST_SHARE, CHANCE / values.shape[1])
        best[:width] = np.where(enough, shares.argmax(axis=0), -1)
    return np.where(best < count, best, -1)[:count]


def _between(values: Floats, levels: Ints) -> Floats:
    """The share of each unit line's variance that lies between the levels, less chance's part."""
    order = np.argsort(levels, kind="stable")
    starts = np.flatnonzero(np.diff(levels[order], prepend=-2))
    sums = np.add.reduceat(values[:, order], starts, axis=1)
    share = (np.square(sums) / np.diff(starts, append=len(levels))).sum(axis=1)
    adjusted: Floats = 1 - (1 - share) * len(levels) / (len(levels) - len(starts) + 1)
    return adjusted * (2 * len(starts) < len(levels))
