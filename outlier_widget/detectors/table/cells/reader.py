"""Takes a table's rows to the numbers and levels that the cell model sees, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Floats, Ints, Selection

from ...analysis import Analysis
from ...scaler import Scaler
from ...wording import written_cells
from ..separate_groups import SeparateGroups
from ..spellings import Spellings
from ..zeros import Zeros
from .design import Block

LARGEST = 1e150  # beyond this a square overflows


@dataclass(frozen=True, eq=False)
class ModelColumns:
    """The model's columns: `numbers`, dates among them, and then `categories`."""

    numbers: tuple[str, ...]
    categories: tuple[str, ...]

    @classmethod
    def fit(cls, analysis: Analysis, items: Ints) -> tuple[Self, Block]:
        """Of the columns that vary among these items, with the items' block."""
        data = analysis.data
        whole = cls((*data.names, *data.dates), tuple(each.name for each in data.categories))
        block = Reader(analysis, whole).block(items)
        varies = np.fmin.reduce(block.numbers, axis=1) < np.fmax.reduce(block.numbers, axis=1)
        numbers = tuple(whole.numbers[place] for place in np.flatnonzero(varies))
        return cls(numbers, whole.categories), Block(block.numbers[varies], block.levels)

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.numbers, *self.categories)


class Reader:
    """A block leaves out what other detectors have found wrong, and takes a slip as it was meant.

    Its last category is the separate group, if there are any, so that members are judged against
    each other. Under `by`, each group's numbers are moved to one centre and scale. `shifts`,
    by column and item, take a later batch's dates back among the fit's.
    """

    def __init__(self, analysis: Analysis, layout: ModelColumns) -> None:
        self.data, self.layout, self.width = analysis.data, layout, len(layout.numbers)
        data, spellings = self.data, analysis.require(Spellings)
        lines = {**dict(zip(data.names, data.columns, strict=True)), **data.dates}
        absent = np.broadcast_to(np.nan, len(data))
        self._lines = [lines.get(name, absent) for name in layout.numbers]
        zeros = analysis.require(Zeros)
        self.often_empty = [
            layout.numbers.index(name) for name in zeros.habitual if name in layout.numbers
        ]
        self._zeros = [place for place, name in enumerate(layout.numbers) if name in zeros.columns]
        self.spelt = [spellings.read(analysis).get(name) for name in layout.categories]
        self.levels = [each.levels for each in spellings.vocabularies]
        self.sizes = [len(levels) for levels in self.levels]
        separate, self._members = analysis.require(SeparateGroups), None
        if any(not group.expected for group in separate.groups):
            self._members = separate.flagged_members(analysis)
            self.sizes.append(len(separate.groups) + 1)
        self._scaler = analysis.require(Scaler) if len(data.groups) > 1 else None
        self.shifts: dict[int, Floats] = {}
        places = data.places_of(layout.numbers)
        self._scaled = places[places >= 0]

    def raw(self, items: Selection) -> Floats:
        """In the user's units."""
        if self.layout.numbers == self.data.names:
            return self.data.values(items)
        numbers = np.empty((self.width, len(self.data.groups.codes[items])))
        for line, values in zip(numbers, self._lines, strict=True):
            line[:] = values[items]
        return numbers

    def block(self, items: Selection) -> Block:
        numbers = self.raw(items)
        for place in self._zeros:
            numbers[place][numbers[place] == 0] = np.nan
        levels = np.full((len(self.sizes), numbers.shape[1]), -1, dtype=np.int32)
        for line, spelt in zip(levels, self.spelt, strict=False):
            if spelt:
                spelt.places.take(spelt.category.codes[items], out=line, mode="wrap")
        if self._members is not None:
            levels[-1] = self._members[items] + 1
        return Block(self.aligned(numbers, items), levels)

    def aligned(self, numbers: Floats, items: Selection) -> Floats:
        """From the user's units to the model's, in place."""
        for place, shift in self.shifts.items():
            numbers[place] -= shift[items]
        if scaler := self._scaler:
            codes = self.data.groups.codes[items]
            for line, place in zip(numbers, self._scaled, strict=False):
                transform = scaler.transforms[place]
                centred = (transform.forward(line) if transform else line) - scaler.centre[
                    codes, place
                ]
                with np.errstate(over="ignore"):
                    line[:] = centred / scaler.scale[codes, place] + self._origins[place]
        wild = np.abs(numbers) > LARGEST
        if wild.any():
            numbers[wild] = np.where(
                np.isinf(numbers[wild]), np.nan, np.sign(numbers[wild]) * LARGEST
            )
        return numbers

    @np.errstate(over="ignore")  # an expected value is afterwards held within its column's range
    def restored(self, numbers: Floats, items: Ints) -> Floats:
        """The inverse of `aligned`, but for the `shifts`."""
        numbers = numbers.astype(np.float64)
        if scaler := self._scaler:
            codes = self.data.groups.codes[items]
            for line, place in zip(numbers, self._scaled, strict=False):
                line[:] = (line - self._origins[place]) * scaler.scale[codes, place]
                line += scaler.centre[codes, place]
                if transform := scaler.transforms[place]:
                    line[:] = transform.back(line)
        return numbers

    @cached_property
    def _origins(self) -> Floats:
        """Where zero usually lies, which keeps a product of columns a product."""
        assert self._scaler is not None
        origins: Floats = np.median(self._scaler.centre / self._scaler.scale, axis=0)
        return origins

    def texts(self, columns: Ints, values: Floats) -> pl.Series:
        """Cells as text. A category's value is its place among the accepted levels, or NaN."""
        numeric = columns < self.width
        names: Sequence[str] = self.layout.names
        text = written_cells(self.data, names, columns, np.where(numeric, values, np.nan))
        at = np.flatnonzero(~numeric & (values >= 0))
        levels = [self.levels[columns[each] - self.width][int(values[each])] for each in at]
        return text.scatter(at, pl.Series(levels, dtype=pl.String))
