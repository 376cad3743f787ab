"""Reads `pred_probs`: which item each row is, and which class each column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from ...detectors.columns.predictions import Predictions
from ...errors import InputError
from ...images import ImageSet
from ...images.inputs.boxes import plain
from ...tables.names import listed

ROUNDING = 1e-3  # by which a probability in half precision may pass 1


def read_predictions(given: Any, images: ImageSet) -> Predictions:
    if images.classes is None:
        raise InputError("pred_probs needs classes: subfolders, labels in the set, or classes=.")
    columns = list(given) if isinstance(given, Mapping) else list(getattr(given, "columns", ()))
    try:
        if columns:
            given = np.column_stack([plain(given[name]) for name in columns])
        given = given.detach().cpu().float() if hasattr(given, "detach") else given
        table = np.asarray(given, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"pred_probs must hold numbers only. ({error})") from error
    if table.ndim != 2 or table.shape[1] < 2:
        raise InputError(
            f"pred_probs needs a row per item and a column per class, not the shape {table.shape}."
        )
    if (table < 0).any() or (table > 1 + ROUNDING).any():
        raise InputError("pred_probs must lie from 0 to 1. Apply softmax to a model's logits.")
    count, boxes = images.image_count, len(images) - images.image_count
    spans = {len(images): slice(None), count: slice(count), boxes: slice(count, None)}
    if boxes == count and images.classes[:count].is_not_null().any():
        spans[count] = slice(count)
    if len(table) not in spans or not len(table):
        wanted = f"{count:,} images" + f" and {boxes:,} boxes" * bool(boxes)
        raise InputError(f"pred_probs has {len(table):,} rows for {wanted}.")
    span = spans[len(table)]
    values = np.full((len(images), table.shape[1]), np.nan, np.float32)
    values[span] = table
    present = images.classes[span].drop_nulls().unique().to_list()
    names = _names([*map(str, columns)], table.shape[1], present, images.class_labels)
    return Predictions(pl.Series(names, dtype=pl.String), values)


def _names(
    columns: list[str], width: int, present: list[str], labels: Mapping[str, Any]
) -> list[str]:
    """By the columns' names; else by the classes' numbers; else in sorted order."""
    if not present:
        raise InputError("The items that pred_probs has rows for have no classes.")
    if set(present) <= set(columns):
        return columns
    if columns and columns != [*map(str, range(width))]:
        lacking = sorted(set(present) - set(columns))
        raise InputError(f"pred_probs has no column for the classes {listed(lacking)}.")
    numbered = {label: name for name, label in labels.items() if isinstance(label, int | float)}
    all_numbered = set(present) <= set(numbered.values())
    if all_numbered and all(labels[name] in range(width) for name in present):
        return [numbered.get(number, str(number)) for number in range(width)]
    if len(present) != width:
        raise InputError(
            f"pred_probs has {width:,} columns for {len(present):,} classes. Give a data frame "
            "whose columns are named after the classes."
        )
    return sorted(present, key=labels.__getitem__ if all_numbered else str)
