"""What a screening looked at: its items, columns and fences, and the axes to plot them on."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ...dataset import Dataset
from ...detectors.analysis import Analysis
from ...detectors.columns.data import Pictures
from ...detectors.columns.groups import Groups
from ...detectors.columns.transforms import Transform
from ...detectors.common.fences import Fences, thresholds_of
from ...detectors.common.fences.detector import FencedCells
from ...detectors.scaler import transforms_of
from ...detectors.table.series import Band, plain_time_axis, time_rule
from ...detectors.wording import written
from ...errors import InputError
from ...identity import Identity
from ...stats import Threshold
from ...stats.order import BoxSummary, box_summary, sorted_quantiles
from ...support.arrays import Floats, Ints
from . import frames, projections


class ScreenedData:
    """An *item* is an index into this object's arrays.

    It equals the input's `row`, except when a table is too large to hold whole; `rows_of` and
    `items_of` translate.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._data, self.settings = analysis, analysis.data, analysis.settings
        analysis.serve(self)

    # Items

    @property
    def dataset(self) -> Dataset:
        return self._data.source

    @property
    def size(self) -> int:
        """How many items are held."""
        return len(self._data)

    @property
    def ids(self) -> pl.Series | None:
        return self._data.ids

    def identity(self, earlier: Identity | None = None) -> Identity:
        """How verdicts name the items. It is `earlier` if that still serves."""
        ids = None if self.ids is None else self.ids.alias(str(self.settings.id))
        return self.dataset.identity(ids, self.names, earlier)

    @property
    def times(self) -> pl.Series | None:
        return self._data.time

    @property
    def groups(self) -> Groups:
        return self._data.groups

    @property
    def pictures(self) -> Pictures | None:
        return self._data.pictures

    def shares_fit(self, other: "ScreenedData") -> bool:
        """Whether both differ at most in thresholds, methods and flag rule."""
        return self._data is other._data

    def rows_of(self, items: ArrayLike) -> Ints:
        return np.asarray(items, dtype=np.int64)

    def items_of(self, rows: ArrayLike) -> Ints:
        return checked_rows(rows, self.size)

    def labels_of(self, items: ArrayLike) -> list[str]:
        """Each item's id, or else its row number."""
        if self.ids is None:
            return [str(row) for row in self.rows_of(items)]
        return self.ids.gather(np.asarray(items, dtype=np.int64)).to_list()

    # Columns

    @property
    def names(self) -> tuple[str, ...]:
        """The screened numeric columns."""
        return self._data.names

    @property
    def screened(self) -> tuple[str, ...]:
        """`names`, then the screened dates and categories."""
        return self._data.screened

    @property
    def numbers(self) -> Sequence[Floats]:
        """The values of each of `names`, with NaN for a missing cell or an applied code."""
        return self._data.columns

    def as_cells(self, name: str, numbers: Floats) -> pl.Series:
        """Such values as the text of the column's own cells: a duration, or a wrapped angle."""
        return written(self._data, name, numbers)

    @property
    def dates(self) -> Mapping[str, Floats]:
        """The screened columns of dates, in seconds since 1970."""
        return self._data.dates

    @property
    def category_names(self) -> list[str]:
        """The screened columns of categories."""
        return [category.name for category in self._data.categories]

    @property
    def transforms(self) -> dict[str, Transform]:
        """The columns that are screened on a log or root scale."""
        found = zip(self.names, transforms_of(self._analysis), strict=True)
        return {name: transform for name, transform in found if transform}

    @property
    def column_notes(self) -> Mapping[str, str | None]:
        """Every input column, with why it is set aside or what was odd about it."""
        return self._data.column_notes

    @cached_property
    def columns(self) -> pl.DataFrame:
        """A line per input column, and per group under `by`."""
        return frames.columns_frame(self._data, self._fenced, self._missing, self._outliers)

    @property
    def _missing(self) -> dict[str, Ints]:
        return frames.missing_counts(self._data)

    @property
    def _outliers(self) -> Ints:
        return self._fenced.counts

    @property
    def sentinels(self) -> pl.DataFrame:
        """Suspected missing-value codes, and whether each was left out of the fits."""
        return self._data.sentinels

    @cached_property
    def text_cells(self) -> pl.DataFrame:
        """The cells of screened columns that held text, and so count as missing."""
        cells = frames.text_cells_frame(self._data)
        return cells.with_columns(row=self.rows_of(cells["row"]))

    def boxes(self, column: int) -> BoxSummary:
        """One screened column's box plot in each group."""
        names = [field.name for field in fields(BoxSummary)]

        def parts(block: Floats) -> list[Floats]:
            summary = box_summary(block)
            return [getattr(summary, name) for name in names]

        found = self._data.grouped.summarise(parts, len(names), slice(column, column + 1))
        summary: dict[str, Any] = dict(zip(names, found[:, :, 0], strict=True))
        return BoxSummary(**summary | {"count": summary["count"].astype(np.int64)})

    def column_quantiles(self, column: int, probs: ArrayLike) -> Floats:
        """JMP's quantiles of one screened column, over all groups."""
        quantiles: Floats = sorted_quantiles(self._data.whole.finite(column)[None], probs)[0]
        return quantiles

    # Fences

    @property
    def _fenced(self) -> FencedCells:
        return self._analysis.require(Fences).cells(self._analysis)

    @property
    def thresholds(self) -> dict[str | None, Threshold]:
        """Each column's own threshold, and under `None` that of the rest, if they have one."""
        return thresholds_of(self._data, self.settings)

    @property
    def usual_threshold(self) -> Threshold | None:
        """What stands in for a `threshold` of `None`."""
        return self._data.usual_threshold

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The cells outside their fences."""
        return frames.cells_frame(self._data, self._fenced)

    def fence_bounds(self, name: str) -> tuple[Floats, Floats]:
        """A column's lower and upper fence in each group; infinite where it has none."""
        place = self.names.index(name)
        return self._fenced.lower[:, place], self._fenced.upper[:, place]

    def outside(self, name: str) -> Ints:
        """The items whose cell in a column is outside its fences."""
        cells, place = self._fenced, self.names.index(name)
        return cells.items[slice(*cells.columns.searchsorted([place, place + 1]))]

    def sides(self, items: ArrayLike, names: Sequence[str]) -> Ints:
        """By item and column: 1 above the fences, -1 below, and otherwise 0."""
        sides = self._fenced.sides(np.asarray(items, dtype=np.int64))
        return sides[self._data.places_of(names)].T

    @property
    def outside_counts(self) -> Ints:
        """By group and column, how many held cells are outside their fences."""
        return self._fenced.counts

    # Time

    @cached_property
    def series(self) -> Groups:
        """Each item's series: its `by` group, and its station if the table holds several."""
        rule = time_rule(self._analysis)
        return rule.series(self._analysis) if rule else self.groups

    def expected_band(self, name: str) -> Band | None:
        """Per item, what time expects of a column; None if time does not judge that column."""
        rule = time_rule(self._analysis)
        part = rule.part(self._analysis) if rule else None
        if part is None or name not in part.rules:
            return None
        return self._analysis.kept((Band, name), lambda: part.band(name, np.arange(self.size)))

    @property
    def time_candidate(self) -> str | list[str] | None:
        """The column that is plainly a time axis, when `time` is not given and could be."""
        if self.times is not None or self._analysis.frozen is not None:
            return None
        return self._analysis.kept(plain_time_axis, lambda: plain_time_axis(self._data))

    # Axes

    @property
    def axis_names(self) -> list[str]:
        """The axes that `axis` offers, besides the components and the columns."""
        return projections.axis_names(self._data)

    def axis(self, name: str) -> Floats:
        return projections.axis(self._analysis, name)


def checked_rows(rows: ArrayLike, count: int) -> Ints:
    """Row positions as an array, refusing anything that is not one."""
    given = np.asarray(rows)
    if given.size and given.dtype.kind not in "iu":
        raise InputError(
            f"Rows are whole-number positions from 0, not {given.ravel()[0].item()!r}."
        )
    wrong = given[(given < 0) | (given >= count)] if given.size else given
    if wrong.size:
        raise InputError(f"There is no row {wrong[0]}: rows run from 0 to {count - 1:,}.")
    return given.astype(np.int64)
