"""What a table and an image set have in common. Code above `screening` knows only this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray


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
    def path(self) -> Path | None: ...

    @property
    def frame(self) -> pl.DataFrame:
        """A line per item: the user's columns, or each picture's statistics."""

    @property
    def classes(self) -> pl.Series | None: ...

    @property
    def editable(self) -> Sequence[str]:
        """The columns whose cells take verdicts and corrections."""

    def __len__(self) -> int: ...

    def take(self, items: ArrayLike) -> Any:
        """These items, as the kind of object that came in."""

    def cleaned(self, keep: ArrayLike, edits: Edits) -> Any:
        """The items in the mask `keep` with the edits made, as the kind of object that came in."""
