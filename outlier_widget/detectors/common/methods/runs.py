"""Runs a named method of `ow.stats` on a table, and keeps what is needed to run it again."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from outlier_widget import stats
from outlier_widget.stats.scaling import SIGMA_PER_MAD, SIGMA_PER_MEAN_DEVIATION, median
from outlier_widget.support.arrays import Bools, Floats, Ints

LOGGED_SCORES = 1e-12, 1e300  # a score of zero or infinity counts as these


@dataclass(frozen=True)
class MethodFit:
    """A method's frozen rule, with the centre and spread of its log scores."""

    name: str
    rule: Any
    middle: float
    spread: float

    def apply(self, matrix: Floats) -> "MethodRun":
        if isinstance(self.rule, stats.PCOutRule):  # its flags are not a cut of its scores
            judged = self.rule.judge(matrix)
            return MethodRun(self, judged.scores, judged.flags)
        scores = self.rule.scores(matrix)
        return MethodRun(self, scores, scores > self.rule.cutoff)


@dataclass(frozen=True)
class MethodRun:
    fit: MethodFit
    scores: Floats
    flags: Bools

    @property
    def level(self) -> Floats:
        """Scores on a scale shared by all methods: robust z-scores of their logarithm."""
        return (_log(self.scores) - self.fit.middle) / self.fit.spread


def run_method(name: str, matrix: Floats, fitted: Ints | None, seed: int) -> MethodRun:
    """Fit on the `fitted` rows of the finite `matrix` and score all. May raise NotApplicable."""
    method = getattr(stats, name)
    wanted = {"seed": seed, "small_sample": True}
    options = {key: wanted[key] for key in wanted.keys() & inspect.signature(method).parameters}
    # Neighbour distances have no rule to carry over, so every row takes part.
    fitted = None if name == "neighbours" else fitted
    result = method(matrix if fitted is None else matrix[fitted], **options)
    logs = _log(result.scores)
    middle = median(logs)
    departures = np.abs(logs - middle)
    spread = SIGMA_PER_MAD * median(departures) or SIGMA_PER_MEAN_DEVIATION * departures.mean() or 1
    fit = MethodFit(name, result.rule, middle, float(spread))
    return MethodRun(fit, result.scores, result.flags) if fitted is None else fit.apply(matrix)


def _log(scores: Floats) -> Floats:
    logs: Floats = np.log(np.clip(scores, *LOGGED_SCORES))
    return logs
