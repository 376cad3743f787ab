"""Checks a review's arguments and fills in their defaults."""

import getpass
from collections.abc import Iterator, Set
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from ..dataset import Dataset
from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Ints
from ..tables import load_table
from ..tables.names import listed, name_of, unnamed
from .verdict import CAUSES, NO_ITEMS, VERDICTS, Verdict


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user often has no name
        return "unknown"


def count(k: Any) -> int:
    if not isinstance(k, int | np.integer):
        raise InputError(f"k is how many rows to give, a whole number, not {k!r}.")
    return int(k)


def as_list(given: Any) -> list[Any]:
    """One value, or any collection of them."""
    many = isinstance(given, list | tuple | Iterator | Set) or np.ndim(given)
    return list(given) if many else [given]


def items_given(screening: Screening, rows: Any, ids: Any = None) -> Ints:
    """The items named by positions, by a frame with a column `row`, or by ids; in that order."""
    if (rows is None) == (ids is None):
        raise InputError("Say which rows: give their positions, or else ids=.")
    if ids is not None:
        return items_with_ids(screening, as_list(ids))
    if hasattr(rows, "columns"):
        if "row" not in rows.columns:
            raise InputError(
                "A frame of rows needs a column 'row' of positions, as screening.rows has. "
                "Otherwise give the positions themselves, or ids=."
            )
        rows = rows["row"]
    try:
        given = np.ravel(list(rows) if isinstance(rows, Set | Iterator) else rows)
    except ValueError as error:
        raise InputError("Give the rows as one list of positions.") from error
    if given.dtype.kind in "OU" and given.size:
        plain = given.tolist()
        if screening.ids is not None and all(isinstance(one, str) for one in plain):
            return items_with_ids(screening, plain)
        if odd := [one for one in plain if type(one) is not int]:
            raise InputError(f"Rows are whole-number positions from 0, not {odd[0]!r}.")
        if (far := max(plain, key=abs)).bit_length() >= np.iinfo(np.int64).bits:
            raise InputError(f"There is no row {far}. To name rows by id, use ids=.")
        given = np.array(plain, np.int64)
    return screening.items_of(given)


def items_with_ids(screening: Screening, given: list[Any] | pl.Series) -> Ints:
    ids = screening.ids
    if ids is None:
        raise InputError("This screening has no ids. Screen with id=, or give row positions.")
    if not len(given):
        return NO_ITEMS
    cells = load_table({"id": given}).frame["id"]
    distinct = cells.unique()
    texts = cells.replace_strict(
        distinct, load_table(distinct.to_frame()).ids("id"), return_dtype=pl.String
    )
    held = ids.is_in(texts.implode()).arg_true()
    items = texts.replace_strict(ids.gather(held), held, default=None, return_dtype=pl.Int64)
    if unknown := texts.filter(items.is_null()).unique(maintain_order=True).to_list():
        raise InputError(f"Nothing was recorded: this data has no id {listed(unknown)}.")
    return items.to_numpy()


def checked_column(dataset: Dataset, column: Any) -> str:
    position = [unnamed(int(column))] if isinstance(column, int | np.integer) else []
    for name in (name_of(column), *position):
        if name in dataset.editable:
            return name
    raise InputError(
        f"No cells of a column {column!r} take verdicts here. "
        f"Choose from: {listed(list(dataset.editable), 30)}."
    )


def checked(verdict: Verdict, dataset: Dataset) -> Verdict:
    """The verdict as the file holds it. An empty cause or note stays empty."""
    if not isinstance(verdict.verdict, str) or verdict.verdict not in VERDICTS:
        raise InputError(
            f"verdict cannot be {verdict.verdict!r}. Choose from: {', '.join(VERDICTS)}."
        )
    if verdict.cause and verdict.cause not in list(CAUSES):
        raise InputError(
            f"cause cannot be {verdict.cause!r}. Choose from: {', '.join(CAUSES)}. "
            "Other words go in note=."
        )
    note, column = verdict.note, verdict.column
    return replace(
        verdict,
        note=None if note is None else str(note).encode(errors="replace").decode(),
        column=None if column is None else checked_column(dataset, column),
    )


def correction_text(dataset: Dataset, column: str, value: object) -> str:
    """One spelling for each value, so that 5 and "5.0" are no dispute. A blank is empty."""
    typed = dataset.checked_value(column, value)
    return "" if typed is None else str(typed)
