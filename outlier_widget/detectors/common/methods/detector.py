"""Runs the named methods, and combines their flags as the flag rule says."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from outlier_widget.stats import NotApplicable
from outlier_widget.stats.scaling import HALF_PERCENT
from outlier_widget.support.arrays import Bools, Floats, chunks
from outlier_widget.support.progress import steps
from outlier_widget.support.workers import threaded

from ...analysis import Analysis
from ...detector import Detector
from ...findings import Findings, Outcome, squash
from ...settings import FENCES, QUICK_SETTINGS
from ...stored import Json
from ..distance import RobustDistance
from ..fences import Fences
from .rule_json import rule_in, rule_out
from .runs import MethodFit, MethodRun, run_method

QUICK_ROWS = 100_000  # a fit to more changes few flags


@dataclass(frozen=True, eq=False)
class NamedMethods(Detector):
    """`fits` are those of the multivariate methods that ran and can judge other rows."""

    name = "methods"
    precedence = 10
    reads = QUICK_SETTINGS
    needs = (RobustDistance,)

    fits: tuple[MethodFit, ...]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        settings = analysis.settings
        runs = [
            method_run(analysis, name) for name in steps(settings.named_methods) if name != FENCES
        ]
        if not runs and not settings.deciding_methods:
            return None
        return cls(tuple(run.fit for run in runs if isinstance(run, MethodRun) and run.fit.rule))

    def replaces(self, analysis: Analysis, other: type[Detector]) -> bool:
        return bool(flags_of(analysis, analysis.settings.deciding_methods)[0])

    def judge(self, analysis: Analysis) -> Outcome:
        settings = analysis.settings
        flags, skipped = flags_of(analysis, settings.named_methods)
        notes = [f"{method} did not run. {why}" for method, why in skipped.items()]
        deciding = [name for name in settings.deciding_methods if name in flags]
        if not deciding:
            notes += ["The default rule flags the rows instead."] * bool(settings.deciding_methods)
            return Outcome(flags=flags, notes=notes)
        combine = np.logical_and if settings.flag_rule == "all" else np.logical_or
        flagged = combine.reduce([flags[name] for name in deciding])
        fenced = analysis.require(Fences).outcome(analysis)
        found = list(fenced.findings)
        runs = [method_run(analysis, name) for name in deciding if name != FENCES]
        if ran := [run for run in runs if isinstance(run, MethodRun)]:
            level = np.mean([run.level for run in ran], axis=0)
            oddness, strong = squash(level), level > HALF_PERCENT
            far = np.flatnonzero(np.logical_or.reduce([run.flags for run in ran]))
            found.append(analysis.require(RobustDistance).findings(analysis, far, level[far]))
        else:
            oddness, strong = _by_farthest_cell(analysis)

        def decided(findings: Findings) -> Findings:
            return replace(findings, strong=strong[findings.items]).only(flagged[findings.items])

        return Outcome([*map(decided, found)], oddness, flags, [*fenced.notes, *notes])

    def to_json(self) -> Json:
        return {
            fit.name: {"rule": rule_out(fit.rule), "middle": fit.middle, "spread": fit.spread}
            for fit in self.fits
        }

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls(
            tuple(
                MethodFit(name, rule_in(fit["rule"]), fit["middle"], fit["spread"])
                for name, fit in content.items()
            )
        )


def flags_of(
    analysis: Analysis, methods: Sequence[str], *, quick: bool = False
) -> tuple[dict[str, Bools], dict[str, str]]:
    """What each of these methods flags, and why the others could not run."""
    flags, skipped = {}, {}
    for name in steps(methods, "Running the methods"):
        if name == FENCES:
            flags[name] = analysis.require(Fences).cells(analysis).flags
        elif isinstance(run := method_run(analysis, name, quick=quick), str):
            skipped[name] = run
        else:
            flags[name] = run.flags
    return flags, skipped


def method_run(analysis: Analysis, name: str, *, quick: bool = False) -> MethodRun | str:
    """A method's result or why it has none. It is kept while other methods are ticked.

    `quick` fits a taller table on QUICK_ROWS of its rows, and so needs no copy of it.
    """
    quick = quick and len(analysis.data) > QUICK_ROWS and name != "neighbours"

    def run() -> MethodRun | str:
        if not analysis.data.names:
            return "It needs a column of numbers."
        if analysis.frozen is None:
            try:
                if quick:
                    return _sampled_run(analysis, name)
                return run_method(name, matrix(), analysis.data.fitted, analysis.settings.seed)
            except NotApplicable as reason:
                return str(reason)
        frozen = analysis.frozen.get(NamedMethods.name)
        for fit in frozen.fits if isinstance(frozen, NamedMethods) else ():
            if fit.name == name:
                return fit.apply(matrix())
        return "It is not part of these limits."

    def matrix() -> Floats:
        return analysis.require(RobustDistance).matrix(analysis)

    return analysis.kept((MethodRun, name, quick), run)


def _sampled_run(analysis: Analysis, name: str) -> MethodRun:
    data, distance = analysis.data, analysis.require(RobustDistance)
    sample = distance.filled(analysis, data.sample(QUICK_ROWS)).T
    fit = run_method(name, sample, None, analysis.settings.seed).fit
    parts, cells = chunks(len(data), len(data.names)), len(data) * len(data.names)
    runs = threaded(lambda rows: fit.apply(distance.filled(analysis, rows).T), parts, cells)
    scores, flags = zip(*((run.scores, run.flags) for run in runs), strict=True)
    return MethodRun(fit, np.concatenate(scores), np.concatenate(flags))


def _by_farthest_cell(analysis: Analysis) -> tuple[Floats, Bools]:
    """Each item's oddness, and whether it passes a fence by more than the fences are apart."""
    cells, count = analysis.require(Fences).cells(analysis), len(analysis.data)
    farthest, strong = np.zeros(count), np.zeros(count, dtype=np.bool_)
    with np.errstate(invalid="ignore", over="ignore"):
        width = (cells.upper - cells.lower)[cells.places]
        strong[cells.items[cells.beyond > width]] = True
        np.fmax.at(farthest, cells.items, cells.beyond / cells.widths(analysis))
    oddness = np.full(count, squash(np.zeros(1))[0])
    oddness[cells.items] = squash(np.log1p(farthest[cells.items]))
    return oddness, strong
