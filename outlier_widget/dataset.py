"""What a table and an image set have in common. Code above `screening` knows only this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from .identity import Identity
from .support.files import PathLike


class NewCells(NamedTuple):
    """New values for some items of one column: numbers, or text as a person would type it.

    A null blanks its cell.
    """

    items: NDArray[np.int64]
    values: pl.Series


Edits = Mapping[str, NewCells]


class Dataset(Protocol):
    """The user's data. Nothing here ever changes it."""

    @property
    def kind(self) -> str:
        """ "table" or "images": which detectors apply, and what stored files say they are for."""

    @property
    def noun(self) -> str:
        """What to call one item: "row", "image", or "item" for images with boxes."""

    @property
    def column_noun(self) -> str:
        """What to call a column of `frame`: "column" or "statistic"."""

    @property
    def repairs(self) -> Sequence[str]:
        """The ways in which a review can clean it."""

    @property
    def suffix(self) -> str:
        """The ending of a name under which `save` keeps the input's format; none for a folder."""

    @property
    def path(self) -> Path | None: ...

    @property
    def inputs(self) -> Sequence[Path]:
        """Every file or folder that the data is known to come from. None is ever written to."""

    @property
    def frame(self) -> pl.DataFrame:
        """A line per item: the user's columns, or each picture's statistics."""

    @property
    def classes(self) -> pl.Series | None: ...

    @property
    def editable(self) -> Sequence[str]:
        """The columns whose cells take verdicts and corrections."""

    def __len__(self) -> int: ...

    def identity(
        self, ids: pl.Series | None, measured: Sequence[str], earlier: Identity | None = None
    ) -> Identity:
        """How verdicts name its items, given the named `ids` and the screened numeric columns.

        It is `earlier` if that still serves.
        """

    def take(self, items: ArrayLike) -> Any:
        """These items, as the kind of object that came in."""

    def checked_value(self, column: str, value: object) -> Any:
        """A correction as the column's type, or an InputError. `cleaned` takes its `str` too."""

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        """The items in the mask `keep` with the edits made, as the kind of object that came in."""

    def save(self, path: PathLike, keep: ArrayLike, edits: Edits) -> Path:
        """Write what `cleaned` gives to a new place, in the input's format, whole or not at all."""
