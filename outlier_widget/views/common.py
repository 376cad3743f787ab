"""Pieces that several replies share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..screening import Screening

Payload = dict[str, Any]

METHOD_LABELS = {
    "quantile_range": "Fences",
    "review_score": "Default ranking",
    "mcd": "MCD",
    "stahel_donoho": "Stahel-Donoho",
    "pcout": "PCOut",
    "union": "Any method",
    "intersection": "Every method",
}


def label_of(name: str) -> str:
    return METHOD_LABELS.get(name) or name.replace("_", " ").capitalize()


def choices(labels: Mapping[str, str]) -> list[Payload]:
    return [{"name": name, "label": label} for name, label in labels.items()]


def item_list(items: ArrayLike) -> NDArray[np.uint32]:
    return np.asarray(items).astype(np.uint32)


def place_of(screening: Screening, name: str) -> int:
    if name not in screening.names:
        raise InputError(f"Column {name!r} is not screened.")
    return screening.names.index(name)


def grid(frame: pl.DataFrame, headings: Mapping[str, str]) -> Payload:
    """Some of a frame's columns, under headings fit to show."""
    return {"columns": list(headings.values()), "lines": frame.select(list(headings)).rows()}
