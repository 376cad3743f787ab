"""Turns what the controls ask for into options of `Screening.with_settings`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..review import Review
from ..screening import Screening
from ..stats.quantile_fences import DEFAULT_THRESHOLD
from ..views.common import is_table
from ..views.overview import PER_COLUMN
from ..views.rules import Rule, threshold_from


def settings_from(review: Review, changes: Mapping[str, Any]) -> dict[str, Any]:
    screening = review.screening
    settings: dict[str, Any] = {}
    rules = dict(changes.get("ownRules", {}))
    if "rule" in changes:
        rules[None] = changes["rule"]
    if rules:
        settings["threshold"] = _threshold(screening, rules)
    if "columns" in changes:
        settings["columns"] = _columns(screening, changes["columns"])
    if "codes" in changes:
        settings["missing_codes"] = _missing_codes(screening, changes["codes"])
    if "methods" in changes:
        settings["methods"] = changes["methods"]
        # A method cannot be unticked while it alone decides.
        if set(screening.settings.deciding_methods).isdisjoint(changes["methods"]):
            settings["flag_rule"] = "default"
    if "flagRule" in changes:
        settings["flag_rule"] = changes["flagRule"]
    if (transform := changes.get("transform", PER_COLUMN)) != PER_COLUMN:
        settings["transform"] = None if transform == "none" else transform
    if "byClass" in changes:
        settings["by"] = "class" if changes["byClass"] else None
    if "rescan" in changes:
        settings["exclude"] = review.confirmed if changes["rescan"] else None
    return settings


def _threshold(screening: Screening, rules: Mapping[str | None, Rule | None]) -> Any:
    """The shortest form, since it is what the Python line will show."""
    thresholds = screening.thresholds
    for name, rule in rules.items():
        if rule is None:
            thresholds.pop(name, None)
        else:
            thresholds[name] = threshold_from(rule)
    if is_table(screening) and thresholds.get(None) == DEFAULT_THRESHOLD:
        del thresholds[None]
    return thresholds if thresholds.keys() - {None} else thresholds.get(None)


def _columns(screening: Screening, switched: Mapping[str, bool]) -> list[str]:
    screened = set(screening.names)
    names = [name for name in screening.column_notes if switched.get(name, name in screened)]
    if not names:
        raise InputError("At least one column must stay on.")
    return names


def _missing_codes(screening: Screening, codes: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    applied: dict[str, set[float]] = {}
    for column, value in screening.sentinels.filter("applied").select("column", "value").rows():
        applied.setdefault(column, set()).add(value)
    for code in codes:
        values = applied.setdefault(code["column"], set())
        (values.add if code["applied"] else values.discard)(code["value"])
    given = screening.settings.missing_codes
    if given is None or isinstance(given, Mapping):
        kept = dict(given or {})
    else:
        kept = {name: list(given) for name in screening.names}
    return kept | {code["column"]: sorted(applied[code["column"]]) for code in codes}
