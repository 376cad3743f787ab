"""The counts and settings that head the widget."""

import numpy as np

from ...screening import FENCES, METHODS, Screening
from ...screening.arrays import Ints
from ...screening.prepare import listed
from ...tables import Table, numeric_columns
from ..rules import describe, thresholds_of
from .common import Payload, choices, is_table, item_list, label_of, noun_of

FLAG_RULES = {"default": "Default", "any": "Any ticked method", "all": "Every ticked method"}
TRANSFORMS = {"none": "As they are", "log": "Log scale", "sqrt": "Square root"}
PER_COLUMN = "custom"


def overview(screening: Screening, version: int = 0, fit: int = 0, layout: int = 0) -> Payload:
    data, settings, counts = screening.data, screening.settings, screening.counts
    thresholds = thresholds_of(screening)
    outliers = screening.fences.counts.sum(axis=0).tolist()
    return {
        "version": version,
        "fit": fit,
        "layout": layout,
        "kind": "table" if is_table(screening) else "images",
        "noun": noun_of(screening),
        "frozen": bool(screening.analysis.frozen),
        "size": len(data),
        "total": counts.total,
        "flagged": counts.flagged,
        "strong": counts.strong,
        "flaggedItems": item_list(oddest_flagged(screening)),
        "strongItems": item_list(np.flatnonzero(screening.strong)),
        "columns": [
            {"name": name, "outliers": count, "rule": describe(thresholds.get(name))}
            for name, count in zip(data.names, outliers, strict=True)
        ],
        "groups": len(data.groups),
        "time": None if data.time is None else time_label(screening),
        "pictures": screening.pictures is not None,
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


def time_label(screening: Screening) -> str:
    return " ".join(map(str, listed(screening.settings.time)))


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
    data = screening.data
    columns = numeric_columns(data.source) if isinstance(data.source, Table) else []
    return [
        {
            "name": column.name,
            "usable": column.values is not None,
            "note": data.column_notes.get(column.name),
        }
        for column in columns
    ]
