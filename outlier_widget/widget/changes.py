"""Turns what the controls ask for into options of `Screening.with_settings`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..screening import FENCES, Screening
from ..stats.quantile_fences import DEFAULT_THRESHOLD
from ..tables.names import name_of
from ..views.overview import PER_COLUMN, ticked_methods
from ..views.rules import NO_FENCES, Rule, describe, fences_of, threshold_from
from .session import Session


def settings_from(session: Session, changes: Mapping[str, Any]) -> dict[str, Any]:
    screening = session.screening
    settings = _flagging(screening, changes)
    if "columns" in changes:
        settings |= _columns(screening, changes["columns"])
    if "codes" in changes:
        settings["missing_codes"] = _missing_codes(screening, changes["codes"])
    if (transform := changes.get("transform", PER_COLUMN)) != PER_COLUMN:
        settings["transform"] = None if transform == "none" else transform
    if (by := changes.get("by")) is not None:
        settings["by"] = by if len(by) > 1 else next(iter(by), None)
    if "time" in changes:
        settings["time"] = changes["time"]
    if "rescan" in changes:
        settings |= session.review.rescan_settings() if changes["rescan"] else session.unrescanned
    return settings


def _flagging(screening: Screening, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The threshold, methods and flag rule, of which a change to one may change another."""
    settings: dict[str, Any] = {}
    rules: dict[str | None, Rule | None] = dict(changes.get("ownRules", {}))
    ticked = ticked_methods(screening)
    methods, flag_rule = changes.get("methods", ticked), screening.settings.flag_rule
    if "rule" in changes:
        rules[None] = changes["rule"]
        methods = [FENCES] * (rules[None] is not None) + [m for m in methods if m != FENCES]
    if "flagRule" in changes:
        flag_rule = changes["flagRule"]
        methods = list(dict.fromkeys([*methods, *[FENCES] * (flag_rule == FENCES)]))
    elif flag_rule != "default" and not {*methods} & (
        {flag_rule} if flag_rule in ticked else {*methods}
    ):
        flag_rule = "default"  # what alone decided has been unticked
    if "rule" not in changes and (FENCES in methods) != (None in fences_of(screening)):
        if FENCES in methods:
            rules[None] = describe(DEFAULT_THRESHOLD)
        elif flag_rule == "default":
            rules[None] = None
    if rules:
        settings["threshold"] = _threshold(screening, rules)
    if methods != ticked:
        settings["methods"] = None if flag_rule == "default" and {*methods} <= {FENCES} else methods
    return settings | {"flag_rule": flag_rule}


def _threshold(screening: Screening, rules: Mapping[str | None, Rule | None]) -> Any:
    """The shortest form, since it is what the Python line will show."""
    thresholds = screening.thresholds
    for name, rule in rules.items():
        if rule is not None:
            thresholds[name] = threshold_from(rule)
        elif name is None:
            thresholds[None] = NO_FENCES
        else:
            thresholds.pop(name, None)
    if thresholds.get(None) == (screening.usual_threshold or NO_FENCES):
        del thresholds[None]
    return thresholds if thresholds.keys() - {None} else thresholds.get(None)


def _columns(screening: Screening, switched: Mapping[str, bool]) -> dict[str, Any]:
    """By `ignore` if possible. Only `columns` overrules the guess that one is an id."""
    screened, settings = set(screening.screened), screening.settings
    names = [name for name in screening.column_notes if switched.get(name, name in screened)]
    if not names:
        raise InputError("At least one column must stay on.")
    ignored = list(map(name_of, settings.ignore or ()))
    if settings.columns is not None or {*names} - screened - {*ignored}:
        return {"columns": names, "ignore": None}
    return {"ignore": [name for name in dict.fromkeys([*ignored, *switched]) if name not in names]}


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
