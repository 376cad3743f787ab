"""A logistic regression on whole embeddings, which hears the directions that components omit."""

import warnings

import numpy as np

from outlier_widget.support.arrays import Bools, Floats, Ints, sample_of, slices

FOLDS, SAMPLE = 5, 4000
MOST_WEIGHTS = 40_000  # classes times width; past this the sample is too small and the fit slow
LOOSENESS, TOLERANCE = 10, 1e-3  # for vectors of length 1
TINY = 1e-12


def held_out_scores(vectors: Floats, given: Ints, trusted: Bools, seed: int) -> Floats:
    """(items, classes) logits, each from a fit to trusted items of the other folds."""
    from sklearn.exceptions import ConvergenceWarning  # slow to import
    from sklearn.linear_model import LogisticRegression

    count = given.max() + 1
    # Dealt out class by class, so that every fold's fit has every class.
    members = [np.flatnonzero(trusted & (given == label)) for label in range(count)]
    share = min(1, SAMPLE / trusted.sum())
    taught = np.concatenate(
        [sample_of(own, max(FOLDS, round(share * len(own))), seed) for own in members]
    )
    fold = np.arange(len(given)) % FOLDS
    fold[taught] = np.arange(len(taught)) % FOLDS
    centre = vectors[taught].mean(axis=0)

    def directions(items: Ints) -> Floats:
        offsets = vectors[items] - centre
        return np.asarray(offsets / (np.linalg.norm(offsets, axis=1, keepdims=True) + TINY))

    scores = np.zeros((len(given), count), np.float32)
    for turn in range(FOLDS):
        others, items = taught[fold[taught] != turn], np.flatnonzero(fold == turn)
        model = LogisticRegression(C=LOOSENESS, tol=TOLERANCE)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(directions(others), given[others])
        for part in slices(len(items), vectors.shape[1]):
            logits = directions(items[part]) @ model.coef_.T + model.intercept_
            scores[items[part], -logits.shape[1] :] = logits  # two classes have one logit
    return scores
