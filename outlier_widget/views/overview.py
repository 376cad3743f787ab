"""The counts and settings that head the widget."""

import numpy as np
import polars as pl

from ..screening import FENCES, METHODS, Screening
from ..screening.missing_codes import code_notes
from ..stats import quantiles
from ..tables.names import counted
from ..tables.values.numbers import probe
from .captions import cells_of, own_names, plotted_names, time_label
from .common import Payload, choices, item_list, label_of
from .flags import oddest_flagged, outside_counts
from .rules import OFFERED, describe, fences_of

FLAG_RULES = {"default": "Default", "any": "Any ticked method", "all": "Every ticked method"}
TRANSFORMS = {"none": "As they are", "log": "Log scale", "sqrt": "Square root"}
PER_COLUMN = "custom"
MOST_GROUPS, LEAST_GROUP = 50, 10  # the latter is the items in a group, on average
REPAIRS = {
    "drop": "Drop the true outliers",
    "blank": "Blank their bad cells",
    "clip": "Clip them to the fences",
    "impute": "Put in the expected values",
}

DIGITS_SAMPLE = 1000  # rows; only the order of size of their range matters


def overview(screening: Screening) -> Payload:
    """As it is before any change of settings, which a session counts."""
    counts, dataset, flagged = screening.counts, screening.dataset, oddest_flagged(screening)
    rules, plotted = fences_of(screening), set(plotted_names(screening))
    outliers = outside_counts(screening, list(range(len(screening.names)))).sum(axis=0).tolist()
    columns = zip(screening.names, outliers, _digits(screening), strict=True)
    return {
        "version": 0,
        "fit": 0,
        "layout": 0,
        "noun": dataset.noun,
        "columnNoun": dataset.column_noun,
        "frozen": screening.frozen,
        "size": screening.size,
        "total": counts.total,
        "flagged": counts.flagged,
        "strong": counts.strong,
        "flaggedItems": item_list(flagged),
        "flaggedPatterns": screening.pattern_of[flagged].astype(np.int32),
        "strongItems": item_list(np.flatnonzero(screening.strong)),
        "screened": len(screening.screened) - len(screening.names) + len(plotted),
        "columns": [
            {"name": name, "outliers": count, "digits": digits, "rule": describe(rules.get(name))}
            for name, count, digits in columns
            if name in plotted
        ],
        "categories": screening.category_names,
        "transformed": list(screening.transforms),
        "ownFences": screening.settings.threshold is not None,
        "timeCandidate": screening.time_candidate,
        "groups": len(screening.groups),
        "time": None if screening.times is None else time_label(screening),
        "plots": _plots(screening),
        "pictures": screening.pictures is not None,
        "by": [str(name) for name in screening.settings.names("by")],
        "axes": choices({name: label_of(name) for name in screening.axis_names}),
        "rule": describe(rules.get(None)),
        "rules": [{"label": label, "rule": describe(each)} for label, each in OFFERED.items()],
        "switchable": bool(screening.switchable),
        "editable": list(dataset.editable),
        "repairs": choices({how: REPAIRS[how] for how in dataset.repairs}),
        "codes": screening.sentinels.to_dicts(),
        "rescanned": _rescanned(screening),
        "canUndoRescan": False,
        # The codes have banners of their own, with a button.
        "notes": [note for note in screening.notes if note not in code_notes(screening.sentinels)],
        "sampling": screening.sampling,
        **_method_settings(screening),
    }


def _plots(screening: Screening) -> list[str]:
    """Those of the large plots that apply. The first comes up."""
    applies = {
        "Run chart": bool(screening.names) and screening.times is not None,
        "Biplot": True,
        "Cells": not set(screening.dataset.editable).isdisjoint(screening.screened),
    }
    return [name for name in applies if applies[name]]


def groupings(screening: Screening) -> list[str]:
    """The columns with so few values that each value's items could be screened by themselves."""
    if "by" not in screening.changeable:
        return []
    most = min(MOST_GROUPS, screening.size // LEAST_GROUP)
    return [
        name
        for name in own_names(screening)
        if (cells := cells_of(screening, name)).dtype != pl.Object and not cells.dtype.is_nested()
        if probe(cells).n_unique() <= most and 1 < cells.n_unique() <= most
    ]


def _rescanned(screening: Screening) -> str | None:
    settings, noun = screening.settings, screening.dataset.noun
    left_out, accepted = len(settings.exclude or ()), len(settings.accepted or ())
    parts = [f"{counted(left_out, noun)} left out of the fits"] * bool(left_out)
    parts += [f"{counted(accepted, noun)} accepted as sound"] * bool(accepted)
    return f"Screened with {' and '.join(parts)}." if parts else None


def _digits(screening: Screening) -> list[int]:
    """How many significant digits it takes to tell each column's usual values apart."""
    step = 1 + screening.size // DIGITS_SAMPLE
    sample = [values[::step] for values in screening.numbers]
    low, high = quantiles(np.transpose(sample), [0.1, 0.9]) if sample else np.empty((2, 0))
    with np.errstate(all="ignore"):
        shared = np.nan_to_num(np.log10(np.abs(high) / (high - low)), posinf=0)
    return list(np.clip(np.ceil(shared) + 3, 5, 15).astype(int).tolist())


def ticked_methods(screening: Screening) -> list[str]:
    """Under the default rule the fences flag whenever there are any, named or not."""
    settings = screening.settings
    others = [name for name in settings.named_methods if name != FENCES]
    counts = FENCES in settings.named_methods or not settings.deciding_methods
    return [FENCES] * (counts and None in fences_of(screening)) + others


def _method_settings(screening: Screening) -> Payload:
    settings, flags, skipped = screening.settings, screening.method_flags, screening.skipped
    chosen = ticked_methods(screening)
    counts = {name: np.count_nonzero(flags[name]) for name in chosen if name in flags}
    transform = settings.transform or "none"
    per_column = {} if isinstance(transform, str) else {PER_COLUMN: "Set for each column"}
    only = {name: f"Only {label_of(name)}" for name in METHODS} | {FENCES: "Only the fences"}
    return {
        "methods": [
            {
                "name": name,
                "label": label_of(name),
                "chosen": name in chosen,
                "count": counts.get(name),
                "skipped": skipped.get(name),
            }
            for name in METHODS
        ],
        "flagRule": settings.flag_rule,
        "flagRules": choices((FLAG_RULES if chosen else {"default": FLAG_RULES["default"]}) | only),
        "transform": PER_COLUMN if per_column else transform,
        "transforms": choices(TRANSFORMS | per_column)
        if "transform" in screening.changeable
        else [],
    }


def switches(screening: Screening) -> list[Payload]:
    """Every input column, and whether it could be screened."""
    screened, usable = set(screening.screened), set(screening.switchable)
    return [
        {"name": name, "on": name in screened, "usable": name in usable, "note": note}
        for name, note in screening.column_notes.items()
    ]
