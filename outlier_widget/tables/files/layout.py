"""Where the table is among a file's first rows: titles, the header, a row of units, the data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...errors import InputError
from ..names import counted, listed, refuse_repeats, unnamed
from ..size import check_size
from ..values.dates import is_date
from ..values.numbers import UNIT, is_missing, is_number

HEAD_ROWS = 200
_ROUNDED_STEPS = 0.01  # an instrument prints its even steps rounded
_FAR_SPANS = 3  # a value this many ranges beyond the next rows is not one of them

_UNIT = re.compile(rf"[(\[].*[)\]]|.*[°%µμ²³‰Ω].*|{UNIT}|[$€£]", re.IGNORECASE)
# What a logger writes in place of a reading.
STATUS = re.compile(
    r"[<>#*].*|err(?:or)?(?:[^a-z].*)?|fail(?:ed|ure)?|fault|(?:bad|not?)(?: .*)?|off(?:line)?"
    r"|invalid|over(?:load|flow|range)?|bdl|n\.?d\.?",
    re.IGNORECASE,
)
# Names that would also pass for units.
_QUANTITY = re.compile(r"pH|T|[A-Z][A-Za-z]+ .*[°%µμ²³‰Ω].*")
_RULE = re.compile(r"[-=:+]+")


@dataclass(frozen=True)
class FileLayout:
    names: list[str]
    first_data_row: int
    header_row: int | None
    notes: list[str]


class _Head:
    """The first rows, with each cell classed as blank, missing, a value or a word."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        width = max(map(len, rows))
        check_size(0, width)
        self.rows = [[*map(str.strip, row), *[""] * (width - len(row))] for row in rows]
        cells = pl.Series([cell for row in self.rows for cell in row], dtype=pl.String)

        def grid(mask: pl.Series) -> NDArray[np.bool_]:
            return mask.to_numpy().reshape(len(rows), width)

        self.filled = grid(cells != "")
        numbers = is_number(cells)
        others = pl.select(pl.when(~numbers).then(cells)).to_series()
        number, date = grid(numbers), grid(is_date(others))
        # A date above a column of numbers is its name.
        self.value = number | (date & (number.sum(axis=0) <= date.sum(axis=0)))
        self.word = ~self.value & ~grid(is_missing(others))
        self.used = np.flatnonzero(self.filled.any(axis=1))
        # Titles are at the top, so the lower rows show what the table is like.
        with_values = self.used[self.value[self.used].any(axis=1)]
        lower = with_values if len(with_values) else self.used
        lower = lower[len(lower) // 2 :]
        values, words = self.value[lower].sum(axis=0), self.word[lower].sum(axis=0)
        self.measured = (values > 0) & (values >= words)
        self.has_lone_numbers = (self.measured & number[lower].any(axis=0)).sum() == 1
        self.occupied = np.asarray(self.filled[lower].any(axis=0))
        self.lengths = np.array([len(row) for row in rows])
        self.usual_length = int(np.median(self.lengths[lower]))

    def is_wide(self, row: int) -> bool:
        """Whether a row spans the table, as a title or a line of export details does not."""
        if self.rows[row][0].endswith(":") or self.rows[row][0].startswith("```"):
            return False
        if self.occupied[self.lengths[row] : self.usual_length].any():
            return False
        span, filled = int(self.occupied.sum()), int(self.filled[row, self.occupied].sum())
        corner_blank = filled == span - 1 and not self.filled[row, self.occupied.argmax()]
        return corner_blank or filled > max(span / 2, min(span - 1, 2))

    def is_wordy(self, row: int) -> bool:
        words = self.word[row, self.measured].sum()
        return bool(words > 0 and words >= self.value[row, self.measured].sum())

    def is_data(self, row: int) -> bool:
        return bool(self.value[row, self.measured].any()) and not self.is_wordy(row)

    def distinct(self, row: int) -> int:
        return len(set(self.rows[row]) - {""})

    def words_over_values(self, row: int) -> list[str]:
        return [self.rows[row][at] for at in np.flatnonzero(self.word[row] & self.measured)]

    def is_units(self, row: int) -> bool:
        if self.value[row].any() or not self.filled[row].any():
            return False
        if all(_RULE.fullmatch(cell) for cell in self.rows[row] if cell):
            return True
        words = self.words_over_values(row)
        return bool(words) and 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) >= len(words)

    def is_only_units(self, row: int) -> bool:
        words = self.words_over_values(row)
        return self.is_units(row) and not (words and _QUANTITY.fullmatch(words[-1]))

    def has_status(self, row: int) -> bool:
        return any(map(STATUS.fullmatch, self.words_over_values(row)))

    def describes_columns(self, row: int) -> bool:
        """Whether a row below the names has units or descriptions, and no readings."""
        words = {word for word in self.words_over_values(row) if word[0] not in "<>#"}
        if self.is_units(row):
            return True
        if self.value[row].any():
            return False
        if self.has_lone_numbers and words:
            return not self.has_status(row) and not self.resembles_data(row)
        return bool(len(words) >= max(2, self.measured.sum() / 2))

    def resembles_data(self, row: int) -> bool:
        """Whether any of a row's words is like the cells below it."""
        for at in np.flatnonzero(self.word[row]):
            cell = self.rows[row][at]
            below = [later[at] for later in self.rows[row + 1 :] if later[at]]
            if cell in below:
                return True
            if self.measured[at] or 2 * len(set(below)) <= len(below):
                continue
            if any(_has_digit(other) == _has_digit(cell) for other in below):
                return True
        return False

    def numbers(self, row: int) -> NDArray[np.float64]:
        """A row's cells in the measured columns, with NaN for text."""
        cells = pl.Series(self.rows[row]).filter(self.measured).str.replace(",", ".")
        return cells.cast(pl.Float64, strict=False).to_numpy()

    def steps(self, row: int) -> NDArray[np.float64]:
        """The steps between a row's numbers if they all rise or all fall, and otherwise none."""
        numbers = self.numbers(row)
        steps = np.diff(numbers[np.isfinite(numbers)])
        return steps if (steps > 0).all() or (steps < 0).all() else steps[:0]

    def is_even(self, row: int) -> bool:
        steps = self.steps(row)
        return len(steps) >= 2 and np.allclose(steps, steps[0], rtol=_ROUNDED_STEPS)

    def is_scale(self, row: int) -> bool:
        """Whether a row's numbers run as years, wavelengths or positions do."""
        steps = self.steps(row)
        if 0 < len(steps) < 3:
            first = np.nanmin(self.numbers(row))
            return bool((abs(steps) == 1).all() and (first == 0 or 1900 <= first <= 2100))
        return len(steps) >= 8 or self.is_even(row)

    def stands_apart(self, row: int, later: list[int]) -> bool:
        """Whether most of a row's numbers are unlike those below: far off, or alone whole."""
        numbers, below = self.numbers(row), np.array([self.numbers(each) for each in later])
        low, high = np.fmin.reduce(below), np.fmax.reduce(below)
        far = np.maximum(low - numbers, numbers - high) > _FAR_SPANS * (high - low)
        with np.errstate(invalid="ignore"):
            whole = (numbers % 1 == 0).all() & (below % 1 > 0).all(axis=0)
        return len(later) >= 2 and bool((far | whole).mean() > 0.5)

    def names_a_scale(self, row: int, later: list[int]) -> bool:
        """Whether a row of numbers names the columns, as in id,0,5,10 or 4000,3998,3996."""
        if self.is_scale(row) and not any(map(self.is_scale, later)):
            return True
        if len(self.steps(row)) < 2:
            return False
        if any(map(self.is_even, later)):
            return self.is_even(row) and self.stands_apart(row, later)
        if self.word[row].any():
            from_zero = self.is_even(row) and self.numbers(row)[0] == 0
            return from_zero or not self.resembles_data(row) or self.stands_apart(row, later)
        return self.is_even(row) and (self.is_scale(row) or self.stands_apart(row, later))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _details_above(head: _Head, wide: list[int]) -> int:
    """How many of the wide rows are export details, such as "Rate,100", and not the table."""
    for position, row in enumerate(wide[1:-1][:50], start=1):
        if head.value[row].any() or not head.is_wordy(row) or head.rows[row] == head.rows[wide[0]]:
            continue
        valued = [earlier for earlier in wide[:position] if head.is_data(earlier)]
        set_off = not head.filled[row - 1].any() and len(valued) <= 3
        keyed = bool(valued) and head.measured[0] and head.word[valued, 0].all()
        # A few rows of numbers with no names above them, such as each column's limits.
        nameless = 1 < len(valued) <= 5 and valued[0] == wide[0] and not head.is_scale(wide[0])
        names = head.describes_columns(row) and not (head.is_units(row) or head.has_status(row))
        if keyed or (nameless and names) or (set_off and (valued or not head.is_units(row))):
            return position
    return 0


def _find_header(head: _Head) -> tuple[int | None, int]:
    """The header's row, if there is one, and the table's first row."""
    used = [int(row) for row in head.used]
    wide = [row for row in used if head.is_wide(row)] or used
    if not head.measured.any():
        return wide[0], wide[0]
    wide = wide[_details_above(head, wide) :]
    data = next((row for row in wide if head.is_data(row)), len(head.rows))
    above = [row for row in wide if row < data and head.word[row].any()]
    if above:
        # A comment is the header only where nothing else is, as numpy writes one.
        above = [row for row in above if head.lengths[row] == head.usual_length] or above
        named = [row for row in above if row == above[0] or not head.is_only_units(row)]
        plain = [row for row in named if not re.match("#.", head.rows[row][0])]
        named = plain or named[-1:]
        if head.has_lone_numbers:
            # Of equal rows the lower one names a lone column, unless it is a wordier description.
            named = [row for row in named if row == named[0] or head.describes_columns(row)]
            named.sort(
                key=lambda row: (" ".join(head.rows[row]).count(" ") > len(head.rows[row]), -row)
            )
        header = max(named, key=head.distinct)
        return header, header
    later = [row for row in wide if row > data][:5]
    scale = bool(later) and head.names_a_scale(data, later)
    if scale or head.word[data, head.measured].any():
        return data, data
    # A sparse row just above the first full one is data too, or a header with gaps.
    first = min(data, wide[0])
    while first and head.filled[first - 1].any():
        if head.is_wordy(first - 1) and head.filled[first - 1].sum() > 1:
            return first - 1, first - 1
        if head.word[first - 1, head.measured].any() or not head.value[first - 1].any():
            break
        first -= 1
    return None, first


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names under group names, each of which spans the columns up to the next."""
    groups = pl.Series(upper).replace("", None).forward_fill().fill_null("")
    return [
        f"{group} {name}".strip() if name else own
        for own, group, name in zip(upper, groups, lower, strict=True)
    ]


def _names(head: _Head, header: int) -> tuple[list[str], int]:
    """The columns' names, from as many rows as tell them apart, and the row after those."""
    names = [" ".join(cell.split()) for cell in head.rows[header]]
    above, below = header - 1, header + 1
    has_levels = above >= 0 and head.filled[above].sum() > 1

    def repeat() -> bool:
        given = [name for name in names if name]
        return len(set(given)) < len(given)

    while repeat() and above >= 0 and head.filled[above].sum() > 1:
        names, above = _joined(head.rows[above], names), above - 1
    # pandas leaves the corner above its index blank, and its lower level may be numbers.
    while repeat() and below < len(head.rows) - 1 and head.filled[below].sum() > 1:
        if head.value[below].any() and head.filled[[header, below], 0].any():
            break
        names, below, has_levels = _joined(names, head.rows[below]), below + 1, True
    # Below several levels, pandas gives the names of its index a row of their own.
    if has_levels and below < len(head.rows) and head.filled[below].any():
        count = int(head.filled[below].sum())
        unnamed_so_far = not any(names[:count]) or count == 1 < below - above - 1
        if head.word[below, :count].all() and unnamed_so_far and count < len(names):
            names[:count], below = head.rows[below][:count], below + 1
    return names, below


def find_layout(rows: Sequence[Sequence[str]], header: int | bool | None) -> FileLayout:
    """Lay out a table from its first rows. `header` is as `read_table` takes it."""
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError("The file is empty. Export the table again.")
    head = _Head(rows)
    notes = []
    header_row: int | None
    if header is None:
        header_row, top = _find_header(head)
        if header_row is None:
            notes.append(
                "The first row holds values, so it was read as data and the columns were "
                "numbered. If it holds names, use read_table(path, header=True)."
            )
        elif head.is_data(header_row):
            notes.append(
                "The first row was read as names although it holds numbers. "
                "If it is data, use read_table(path, header=False)."
            )
    elif isinstance(header, bool):
        top = int(head.used[0])
        header_row = top if header else None
    elif 0 <= header < len(rows):
        header_row = top = header
    else:
        raise InputError(f"header={header} is not among the file's {counted(len(rows), 'row')}.")
    if skipped := int((head.used < top).sum()):
        notes.append(f"Skipped {counted(skipped, 'row')} above the table.")
    names, first = [""] * len(head.rows[0]), top
    if header_row is not None:
        names, first = _names(head, header_row)
        while first < len(rows) and (head.describes_columns(first) or not head.filled[first].any()):
            if units := [cell for cell in head.rows[first] if cell]:
                notes.append(f"Skipped a row of labels below the header: {listed(units, 4)}.")
            first += 1
        # Nothing but separators: a batch in which every reading is missing.
        if first == len(rows) and len(rows[-1]) > 1:
            first = int(head.used[-1]) + 1
    names = [name or unnamed(position) for position, name in enumerate(names)]
    refuse_repeats(names)
    return FileLayout(names, first, header_row, notes)
