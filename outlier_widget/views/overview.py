"""The counts and settings that head the widget."""

from collections.abc import Sequence

import numpy as np

from ..screening import FENCES, METHODS, Screening
from ..support.arrays import Ints
from ..tables import Table, numeric_columns
from .common import Payload, choices, classes_of, is_table, item_list, label_of, noun_of
from .rules import describe

FLAG_RULES = {"default": "Default", "any": "Any ticked method", "all": "Every ticked method"}
TRANSFORMS = {"none": "As they are", "log": "Log scale", "sqrt": "Square root"}
PER_COLUMN = "custom"


def overview(screening: Screening, version: int = 0, fit: int = 0, layout: int = 0) -> Payload:
    settings, counts = screening.settings, screening.counts
    thresholds = screening.thresholds
    outliers = trouble(screening, range(len(screening.names))).sum(axis=0).tolist()
    return {
        "version": version,
        "fit": fit,
        "layout": layout,
        "kind": "table" if is_table(screening) else "images",
        "noun": noun_of(screening),
        "frozen": screening.frozen,
        "size": screening.size,
        "total": counts.total,
        "flagged": counts.flagged,
        "strong": counts.strong,
        "flaggedItems": item_list(oddest_flagged(screening)),
        "strongItems": item_list(np.flatnonzero(screening.strong)),
        "columns": [
            {
                "name": name,
                "outliers": count,
                "digits": digits,
                "rule": describe(thresholds.get(name)),
            }
            for name, count, digits in zip(
                screening.names, outliers, _digits(screening), strict=True
            )
        ],
        "groups": len(screening.groups),
        "time": None if screening.times is None else time_label(screening),
        "pictures": screening.pictures is not None,
        "byClass": None if classes_of(screening) is None else settings.by is not None,
        "axes": choices({name: label_of(name) for name in screening.axis_names}),
        "rule": describe(thresholds.get(None)),
        "codes": screening.sentinels.to_dicts(),
        "excluded": len(settings.exclude or ()),
        "notes": screening.notes,
        "sampling": screening.sampling,
        **_method_settings(screening),
    }


def oddest_flagged(screening: Screening) -> Ints:
    """The head of the ranking, without sorting all the rest."""
    items = np.flatnonzero(screening.flagged)
    return items[np.argsort(-screening.score[items], kind="stable")]


def _digits(screening: Screening) -> list[int]:
    """How many significant digits it takes to tell each column's usual values apart."""
    low, high = screening.column_quantiles(slice(None), [0.1, 0.9]).T
    with np.errstate(all="ignore"):
        shared = np.nan_to_num(np.log10(np.abs(high) / (high - low)), posinf=0)
    return list(np.clip(np.ceil(shared) + 3, 5, 15).astype(int).tolist())


def trouble(screening: Screening, places: Sequence[int]) -> Ints:
    """By group and column: cells outside the fences, or else flagged items beyond the whiskers."""
    thresholds = screening.thresholds
    counts = screening.outside_counts[:, list(places)]
    if None in thresholds:
        return counts
    items = np.flatnonzero(screening.flagged)
    groups = screening.groups.codes[items]
    for column, place in enumerate(places):
        if screening.names[place] not in thresholds:
            values, box = screening.numbers[place][items], screening.boxes(place)
            beyond = (values < box.low_whisker[groups]) | (values > box.high_whisker[groups])
            counts[:, column] = np.bincount(groups[beyond], minlength=len(counts))
    return counts


def time_label(screening: Screening) -> str:
    return " ".join(map(str, screening.settings.names("time")))


def _method_settings(screening: Screening) -> Payload:
    settings, flags = screening.settings, screening.method_flags
    transform = settings.transform or "none"
    per_column = {} if isinstance(transform, str) else {PER_COLUMN: "Set for each column"}
    only = {name: f"Only {label_of(name)}" for name in METHODS} | {FENCES: "Only the fences"}
    return {
        "methods": [
            {
                "name": name,
                "label": label_of(name),
                "chosen": name in settings.named_methods,
                "count": np.count_nonzero(flags[name]) if name in flags else None,
                "skipped": screening.skipped.get(name),
            }
            for name in METHODS
        ],
        "flagRule": settings.flag_rule,
        "flagRules": choices(FLAG_RULES | only),
        "transform": PER_COLUMN if per_column else transform,
        "transforms": choices(TRANSFORMS | per_column) if is_table(screening) else [],
    }


def switches(screening: Screening) -> list[Payload]:
    """Every input column, and whether it could be screened."""
    settings = screening.settings
    roles = ("id", "by", "time", "image")
    reserved = {name for role in roles for name in settings.names(role)}
    columns = numeric_columns(screening.dataset) if isinstance(screening.dataset, Table) else []
    return [
        {
            "name": column.name,
            "usable": column.values is not None and column.name not in reserved,
            "note": screening.column_notes.get(column.name),
        }
        for column in columns
    ]
