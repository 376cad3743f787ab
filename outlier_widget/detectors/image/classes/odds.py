"""Turns classifiers' scores into the odds that a given class is wrong.

The model: a weighted sum of the scores gives the true class's probabilities, and at some rate a
class is replaced by a random item's. Weights and rate are those that best predict the given
classes, so features that say little of the classes flag nothing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, log_softmax, logit, logsumexp

from outlier_widget.support.arrays import Bools, Floats, Ints

from .evidence import Evidence

PRIOR_WRONG, PRIOR_RIGHT = 1, 30  # imagined items, which steady the rate in a small set
PRIOR_PULL = 0.5  # likewise, draws each weight towards 1
# Were fewer classes taken to be wrong, blunter weights would explain a few plain errors away.
LEAST_WRONG, HIGHEST_RATE = 0.015, 0.5
STRONG_CHANCE = 0.9
LEAST_SKILL = 0.65  # of the way from guessing the commonest class to naming every one
LEAST_CHANCE = 0.05  # no item less likely to be wrong is flagged


@dataclass(frozen=True)
class NoiseModel:
    """`shares` holds each class's share of the items."""

    weights: Floats
    rate: float
    shares: Floats

    @classmethod
    def fit(cls, evidence: Evidence, shares: Floats, pull: float = PRIOR_PULL) -> Self:
        from scipy.optimize import minimize  # slow to import, and only sets with classes need it

        scores, prior = evidence.scores - evidence.scores[:, :1], np.log(shares)[evidence.classes]
        by_chance = shares[evidence.classes[:, 0]]

        def loss(values: Floats) -> tuple[float, Floats]:
            weights, rate = values[:-1], float(expit(values[-1]))
            chances = np.exp(log_softmax(scores @ weights + prior, axis=1))
            kept = (1 - rate) * chances[:, 0]
            likelihood = kept + rate * by_chance
            sound = kept / likelihood
            wrong, right = (1 - sound).sum() + PRIOR_WRONG, sound.sum() + PRIOR_RIGHT
            cost = pull / 2 * ((weights - 1) ** 2).sum() - np.log(likelihood).sum()
            cost -= PRIOR_WRONG * np.log(rate) + PRIOR_RIGHT * np.log1p(-rate)
            slope = np.tensordot(sound[:, None] * chances, scores) + pull * (weights - 1)
            slopes = np.append(slope, right * rate - wrong * (1 - rate))
            return cost / len(scores), slopes / len(scores)

        count = scores.shape[2]
        start = np.append(np.ones(count), np.log(PRIOR_WRONG / PRIOR_RIGHT))
        # A random item's class is often the right one where classes are few.
        least = LEAST_WRONG * len(shares) / (len(shares) - 1)
        low, high = logit([least, HIGHEST_RATE])
        bounds = [*[(0, None)] * count, (low, high)]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(best[:-1], float(expit(best[-1])), shares)

    def judge(self, evidence: Evidence) -> tuple[Floats, Ints]:
        """Each item's log odds of being wrong, and its likeliest other class.

        The odds are minus infinity where no other class is likelier than the given one.
        """
        classes = evidence.classes
        logits = evidence.scores @ self.weights + np.log(self.shares)[classes]
        replaced = self.rate * self.shares[classes[:, 0]]
        odds = logsumexp(logits[:, 1:], axis=1) - logits[:, 0]
        odds += np.log(replaced / (1 - self.rate + replaced))
        best = logits.argmax(axis=1)
        return np.where(best > 0, odds, -np.inf), classes[np.arange(len(classes)), best]


def is_strong(odds: Floats) -> Bools:
    return np.asarray(expit(odds) > STRONG_CHANCE)


def tells_apart(odds: Floats, model: NoiseModel) -> bool:
    """Whether the evidence names enough classes rightly for its lesser doubts to count."""
    guessing = model.shares.max()
    return bool(np.isneginf(odds).mean() - guessing > LEAST_SKILL * (1 - guessing))


def worth_flagging(odds: Floats, right: float) -> Bools:
    """All that are likelier wrong than not, and more while the share `right` stays expected."""
    chances = expit(odds)
    doubted = np.flatnonzero(chances > LEAST_CHANCE)
    doubted = doubted[np.argsort(-odds[doubted], kind="stable")]
    flagged = odds > 0
    flagged[doubted] |= (chances[doubted] - right).cumsum() > 0
    return flagged
