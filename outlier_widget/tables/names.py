"""Column names as text, and messages about them."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

from ..errors import InputError


def name_of(label: object) -> str:
    """The text name of a column label. The levels of a pandas MultiIndex are joined."""
    if isinstance(label, tuple):
        return " ".join(str(level) for level in label if level != "")
    return str(label)


def unnamed(position: int) -> str:
    """The name of a column that has none, as polars would call it."""
    return f"column_{position}"


def unpatterned(cells: pl.Series) -> pl.Series:
    """polars takes a name such as ^a$ for a pattern, and then finds no column to work on."""
    return cells.alias(cells.name.lstrip("^")) if cells.name.startswith("^") else cells


def framed(columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Given a list, polars would rename a column whose name is empty."""
    return pl.DataFrame({cells.name: cells for cells in columns})


def listed(names: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def refuse_repeats(names: Iterable[str]) -> None:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(
            f"Duplicate column names: {listed(repeated)}. Give each column a name of its own."
        )


def no_such_column(name: str, role: str, names: Sequence[str]) -> InputError:
    folded = {known.casefold().strip(): known for known in names}
    near = [folded[match] for match in difflib.get_close_matches(name.casefold(), folded)]
    hint = f"Did you mean {' or '.join(map(repr, near))}? " if near else ""
    return InputError(
        f"There is no column {name!r} (given as {role}). {hint}The columns are {listed(names, 20)}."
    )
