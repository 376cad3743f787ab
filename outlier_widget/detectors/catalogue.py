"""Finds the detectors, and says which of them judge a given analysis."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator
from functools import cache

from ..support.progress import steps, working
from .analysis import Analysis, Rule
from .detector import Detector, Explainer, Restater
from .findings import Outcome

# Only the folders that a data set needs are imported, since a table should not wait for Pillow.
FOLDERS = {"table": ("common", "table"), "images": ("common", "image")}


@cache
def catalogue(kind: str) -> tuple[type[Detector], ...]:
    """The detectors for one kind of data set, in order of precedence."""
    found: set[type[Detector]] = set()
    for folder in FOLDERS[kind]:
        package = importlib.import_module(f"{__package__}.{folder}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            found.update(
                each
                for _, each in inspect.getmembers(
                    importlib.import_module(module.name), inspect.isclass
                )
                if issubclass(each, Detector) and not inspect.isabstract(each)
            )
    return tuple(sorted(found, key=lambda each: (each.precedence, each.name)))


def rule_kinds(kind: str) -> dict[str, type[Rule]]:
    """Every rule that limits for one kind of data set may hold, by name."""
    return {each.name: each for detector in catalogue(kind) for each in _with_needs(detector)}


def deciding(analysis: Analysis, *, freezing: bool = False) -> Iterator[Detector]:
    """The rules whose findings flag items. Each is one step of the screening's progress."""
    rules: list[Detector] = []
    for kind in steps(_offered(analysis), "Screening"):
        if kind.later_batches_only and analysis.frozen is None and not freezing:
            continue
        if not any(rule.replaces(analysis, kind) for rule in rules) and (
            rule := analysis.rule(kind)
        ):
            rules.append(rule)
            yield rule


@working("Screening")
def outcomes(analysis: Analysis) -> dict[Detector, Outcome]:
    """What each deciding rule says, as amended by those before it."""
    found: dict[Detector, Outcome] = {}
    for rule in deciding(analysis):
        outcome = rule.outcome(analysis)
        for earlier in found:
            outcome = earlier.amends(analysis, rule, outcome)
        found[rule] = outcome
    return found


def explainer(analysis: Analysis) -> Explainer:
    """The first rule that can speak of any item, whether or not it decides."""
    rules = (analysis.rule(kind) for kind in _offered(analysis) if issubclass(kind, Explainer))
    return next(rule for rule in rules if rule)


def restaters(analysis: Analysis) -> list[Restater]:
    """Those that apply, whether or not they decide."""
    rules = (analysis.rule(kind) for kind in _offered(analysis) if issubclass(kind, Restater))
    return [rule for rule in rules if rule]


def rules_to_freeze(analysis: Analysis) -> dict[str, Rule]:
    used = [type(rule) for rule in (*deciding(analysis, freezing=True), explainer(analysis))]
    rules = (analysis.rule(each) for kind in used for each in _with_needs(kind))
    return {rule.name: rule for rule in rules if rule}


def _offered(analysis: Analysis) -> list[type[Detector]]:
    """Limits flag by the detectors that they hold, and by none that was added since."""
    frozen = analysis.frozen
    kinds = catalogue(analysis.data.source.kind)
    return [kind for kind in kinds if frozen is None or kind.name in frozen]


def _with_needs(kind: type[Rule]) -> Iterator[type[Rule]]:
    yield kind
    for needed in kind.needs:
        yield from _with_needs(needed)
