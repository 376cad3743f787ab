"""A closer look at a few rows, with their wrong cells set aside."""

from functools import cached_property

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Bools, Floats, Ints, spanned
from outlier_widget.tables.names import unpatterned

from ...detector import numbers_frame
from ...findings import CERTAIN_LEVEL
from ...wording import written_cells
from .blame import FACTORS, NO_SLIP, SWAP, Bar, Blame
from .numbers import Surprise
from .predictor import Predictor
from .reader import Reader
from .values import Possible
from .words import reasons

EXACT_DIGITS = 14  # of a value times a factor; the rest is the product's rounding
# In evidence under the bar and in scales, from where a cell is blamed for its row's oddness.
DOUBTED, DOUBTED_SIZE = 3.0, 2.0
PREDICTED = 0.7  # of a column's spread; with smaller residuals, the row says something about it
AS_GOOD = 1.0  # in evidence; short of a finding, so small a lead does not overrule the distance
LEAD = 1.05  # times the next share, which the blamed cell's is raised to if need be


class Inquiry:
    """Arrays have a line per column of the layout. `wrong` is of the whole table, by item."""

    def __init__(
        self, reader: Reader, predictor: Predictor, possible: Possible, wrong: Blame, items: Ints
    ) -> None:
        self._reader, self._predictor, self._possible = reader, predictor, possible
        self._items, self._rows, self._names = items, np.arange(len(items)), reader.layout.names
        self._block, self._raw = reader.block(items), reader.raw(items)
        starts, stops = (wrong.rows.searchsorted(items, side) for side in ("left", "right"))
        self._owners = np.repeat(self._rows, stops - starts)
        self._wrong = wrong.take(spanned(starts, stops))
        self._blamed = np.zeros((reader.width + len(reader.sizes), len(items)), dtype=np.bool_)
        self._blamed[self._wrong.columns, self._owners] = True

    @cached_property
    def _values(self) -> Floats:
        """A category's value is its place among the accepted levels."""
        return np.vstack([self._raw, self._block.levels])[: len(self._names)]

    @cached_property
    def _surprise(self) -> Surprise:
        found = self._predictor.surprise(self._block, self._blamed if self._blamed.any() else None)
        evidence, size = (part[: len(self._names)] for part in found)
        at = self._wrong.columns, self._owners
        evidence[at], size[at] = self._wrong.evidence, self._wrong.size
        return Surprise(evidence, size)

    @cached_property
    def _expected(self) -> Floats:
        reader, aside, wrong = self._reader, self._blamed, self._wrong
        numbers, levels = self._predictor.expected(self._block, aside if aside.any() else None)
        numbers = self._possible.held(reader.restored(numbers, self._items))
        for place, shift in reader.shifts.items():
            numbers[place] = np.rint(numbers[place] + shift[self._items])
        slipped = wrong.slip != NO_SLIP
        slips, rows = wrong.slip[slipped], self._owners[slipped]
        sources = np.where(wrong.slip == SWAP, wrong.other, wrong.columns)[slipped]
        mended = self._raw[sources, rows] * np.append(FACTORS, 1)[slips]
        exact = [float(f"{value:.{EXACT_DIGITS}g}") for value in mended]
        numbers[wrong.columns[slipped], rows] = np.where(slips == SWAP, mended, exact)
        levels = np.where(self._misspelt, self._block.levels, levels)
        levels[np.array(reader.sizes) == 0] = -1
        return np.vstack([numbers, levels])[: len(self._names)]

    @cached_property
    def _faults(self) -> tuple[Bools, Bools]:
        """The levels that are misspelt, and those that are strays."""
        found = np.zeros((2, *self._block.levels.shape), dtype=np.bool_)
        for place, spelt in enumerate(self._reader.spelt):
            for mask, codes in zip(found, spelt.faults, strict=True) if spelt else ():
                if spelt and codes:
                    mask[place] = np.isin(spelt.category.codes[self._items], codes)
        return found[0], found[1]

    @property
    def _misspelt(self) -> Bools:
        return self._faults[0]

    @cached_property
    def _certain(self) -> Bools:
        """The cells that are wrong whatever their row: slips, infinities, text, empty zeros."""
        numbers = np.isnan(self._block.numbers) & ~np.isnan(self._raw)
        for name, items in self._reader.data.text_rows.items():
            if name in self._names:
                numbers[self._names.index(name)] |= np.isin(self._items, items)
        return np.vstack([numbers, np.logical_or(*self._faults)])[: len(self._names)]

    @cached_property
    def _places(self) -> Ints:
        """Each screened column's place in the layout, or -1."""
        place = {name: at for at, name in enumerate(self._names)}
        return np.array([place.get(name, -1) for name in self._reader.data.screened])

    def _screened(self, lines: Floats, otherwise: float) -> Floats:
        return np.vstack([lines, np.full(len(self._items), otherwise)])[self._places]

    def sizes(self) -> Floats:
        """In standard deviations, a line per screened column."""
        return self._screened(np.where(self._certain, CERTAIN_LEVEL, self._surprise.size), 0)

    def expected_texts(self, columns: Ints, rows: Ints) -> pl.Series:
        return self._reader.texts(columns, self._expected[columns, rows])

    def words(self, cells: Blame, predictors: Ints) -> pl.DataFrame:
        """One cell of each row, as a finding describes it."""
        names, columns = pl.Series(self._names), cells.columns
        frame = pl.DataFrame(
            {
                "column": names.gather(columns),
                "value": self._reader.texts(columns, self._values[columns, self._rows]),
                "expected": self.expected_texts(columns, self._rows),
                "other": names.gather(cells.other),
            }
        )
        quoted = columns >= self._reader.width
        related = quoted | (predictors[columns] >= 0) | (len(self._reader.data.groups) > 1)
        if joint := self._predictor.joint:
            related |= np.append(joint.spreads.scale.min(axis=0) < PREDICTED, False)[
                columns * ~quoted - quoted
            ]
        reason = reasons(frame, quoted, related, cells.slip)
        return frame.drop("other").with_columns(reason=reason)

    def remarks(self, predictors: Ints) -> pl.Series:
        """On each row's least expected cell."""
        present = np.vstack([~np.isnan(self._block.numbers), self._block.levels >= 0])
        present = present[: len(self._names)]
        columns = np.where(present, self._surprise.size, -1).argmax(axis=0)
        none = np.full(len(columns), NO_SLIP)
        words = self.words(Blame(self._rows, columns, none, none, none, none, none), predictors)
        return words.select(
            pl.when(pl.Series(present.sum(axis=0) == 0))
            .then(pl.lit("Every screened cell is missing"))
            .when(pl.col("value") == pl.col("expected"))
            .then(pl.lit("Every cell is as expected"))
            .otherwise("Least expected: " + pl.col("reason"))
        ).to_series()

    def explanation(
        self, whole: tuple[Floats, Floats] | None, bar: Bar, *, leading: bool = False
    ) -> pl.DataFrame:
        """The frame of `explain`. `whole` has the distance's shares and expected values.

        If `leading`, it has only each row's first line, with that cell's `size`.
        """
        data, places, items = self._reader.data, self._places, self._items
        names, count = data.screened, len(items)
        lines = [*data.columns, *data.dates.values()]
        values, distance = np.full((len(names), count), np.nan), np.zeros((len(names), count))
        values[: len(lines)] = np.reshape([line[items] for line in lines], (len(lines), count))
        expected = self._screened(self._expected, np.nan)
        if whole is not None:
            width = len(data.names)
            distance[:width], fitted = whole
            expected[:width] = np.where(places[:width, None] < 0, fitted, expected[:width])
        shares = self._shares(distance, bar)
        cells = shares.argmax(axis=0) * count + self._rows if leading else np.arange(shares.size)
        texts = self._texts(cells, values.take(cells), expected.take(cells))
        expected[len(lines) :] = np.nan
        for name, wrap in data.wraps.items():
            for numbers in (values, expected):
                numbers[names.index(name)] = wrap.wrapped(numbers[names.index(name)])
        frame = numbers_frame(items, names, values, expected, shares)
        if leading:
            frame = frame[cells].with_columns(size=self.sizes().take(cells))
        return frame.with_columns(text=texts[0], expected_text=texts[1])

    def _texts(self, cells: Ints, values: Floats, expected: Floats) -> tuple[pl.Series, pl.Series]:
        """What some cells hold and should hold. They are numbered column by column."""
        data, (columns, rows) = self._reader.data, np.divmod(cells, max(len(self._items), 1))
        names, items = data.screened, self._items[rows]
        first_category = len(names) - len(data.categories)
        text = written_cells(data, names, columns, values)
        for column, each in enumerate(data.categories, first_category):
            at = np.flatnonzero(columns == column)
            levels = [each.levels[code] if code >= 0 else None for code in each.codes[items[at]]]
            text = text.scatter(at, pl.Series(levels, dtype=pl.String))
        for name, typed in data.text_rows.items():
            at = np.flatnonzero((columns == names.index(name)) & np.isin(items, typed))
            held = unpatterned(data.source.frame[name]).gather(items[at])
            text = text.scatter(at, pl.Series(map(str, held), dtype=pl.String))
        at = np.flatnonzero(columns >= first_category)
        levels_text = self._reader.texts(self._places[columns[at]], expected[at])
        return text, written_cells(data, names, columns, expected).scatter(at, levels_text)

    def _shares(self, distance: Floats, bar: Bar) -> Floats:
        """The shares of the robust distance, unless they pass over the cell that is to blame."""
        evidence = np.where(self._certain, bar.evidence + CERTAIN_LEVEL, self._surprise.evidence)
        habitual, rows = self._reader.often_empty, self._rows
        evidence[habitual] -= self._certain[habitual] * (CERTAIN_LEVEL + DOUBTED / 2)
        evidence = self._screened(evidence + CERTAIN_LEVEL * self._blamed[: len(evidence)], -np.inf)
        blamed, sizes = evidence.argmax(axis=0), self.sizes()
        owners, firsts = np.unique(self._owners, return_index=True)
        named = ~self._certain[self._reader.width :, owners].any(axis=0)
        first_wrong = (self._places[:, None] == self._wrong.columns[firsts]).argmax(axis=0)
        blamed[owners[named]] = first_wrong[named]
        lead, top = evidence[blamed, rows], distance.argmax(axis=0)
        doubted = (lead > bar.evidence - DOUBTED) & (sizes[blamed, rows] > DOUBTED_SIZE)
        as_good = ~np.isin(rows, owners) & (evidence[top, rows] > lead - AS_GOOD)
        parts = np.square(sizes, dtype=np.float64)
        own, parts[blamed, rows] = parts[blamed, rows], 0
        parts[blamed, rows] = np.where(doubted, np.maximum(own, LEAD * parts.max(axis=0)), own)
        totals = parts.sum(axis=0)
        stands = distance.any(axis=0) & (~doubted | (top == blamed) | as_good)
        return np.where(stands, distance, parts / np.where(totals == 0, 1, totals))
