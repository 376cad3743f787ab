"""Which rows of a file are data: not the blank ones, repeated headers, totals or remarks."""

import math
import re

import polars as pl

from ...errors import InputError
from ..names import counted, listed, unnamed, unpatterned
from ..values.numbers import holds_numbers, is_missing, is_number
from .layout import HEAD_ROWS
from .options import Options

_TOTAL = (
    r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|suma|somme|合計|合计|итого"
    r"|average|avg|mean|mittelwert|moyenne)"
)
# Alone, these may be a name or a reading's label; among other summary rows they are not.
_STATISTIC = r"median|min(?:imum)?|max(?:imum)?|count|st(?:d|dev|d\.? ?dev)"
_SUMMARY = re.compile(rf"(?:{_TOTAL}|{_STATISTIC})\.?\s*:?(?:\s*\(.*\))?", re.IGNORECASE)
_FOOTER_ROWS = 12


def text_columns(frame: pl.DataFrame, options: Options) -> dict[str, pl.Series]:
    """Those that may turn out to hold something else, by name."""
    text = (cells for cells in frame if cells.dtype == pl.String)
    return {cells.name: unpatterned(cells) for cells in text if cells.name not in options.as_text}


def _footer_label(frame: pl.DataFrame, row: int) -> str | None:
    """The text that shows a last row to be a total or a remark, if it is one."""
    cells = {name: cell for name, cell in frame.row(row, named=True).items() if cell is not None}
    name, word = next(iter(cells.items()), ("", None))
    if not isinstance(word, str) or word[0].isdigit():
        return None
    above = unpatterned(frame[name]).slice(max(0, row - 200), min(row, 200)).drop_nulls()
    if _SUMMARY.fullmatch(word):
        # Under a column of such words ("min", "max", "mean") it is a label like the others.
        labels = sum(bool(_SUMMARY.fullmatch(cell)) for cell in above)
        return word if word not in above and 2 * labels <= len(above) else None
    if len(cells) > 1 or name != frame.columns[0]:
        return None
    # A lone first cell is an id with no readings, unless it is wordier than any id above it.
    wordier = frame.width > 1 and (above.str.count_matches(" ") < word.count(" ")).all()
    return word if wordier or word.startswith(("# ", "```")) else None


def _footer_height(frame: pl.DataFrame, notes: list[str]) -> int:
    labels: list[str] = []
    while len(labels) < min(frame.height - 1, _FOOTER_ROWS):
        if (label := _footer_label(frame, frame.height - 1 - len(labels))) is None:
            break
        labels.insert(0, label)
    if not labels or (len(labels) == 1 and re.fullmatch(_STATISTIC, labels[0], re.IGNORECASE)):
        return 0
    notes.append(f"Skipped {counted(len(labels), 'row')} below the table: {listed(labels)}.")
    return len(labels)


def ends_in_sums(frame: pl.DataFrame) -> bool:
    """Whether the last row, however it is labelled, adds up the rows above it."""
    if frame.height < 6:
        return False
    sums = 0
    for cells in frame:
        if cells.dtype.is_numeric() and (last := cells[-1]):
            above = cells.head(-1).cast(pl.Float64)
            if not math.isclose(last, above.sum(), rel_tol=1e-6) or last == above.max():
                return False
            sums += 1
    return sums >= 2


def blank_rows(frame: pl.DataFrame) -> pl.Series | None:
    """A mask of the rows with no cell filled; None if there are none."""
    if any(not cells.has_nulls() for cells in frame):
        return None
    blank = frame.select(pl.all_horizontal(pl.all().is_null())).to_series()
    return blank if blank.any() else None


def _repeated_headers(frame: pl.DataFrame) -> pl.Series | None:
    """Exports joined end to end repeat their header, which leaves every column as text."""
    named = [name for at, name in enumerate(frame.columns) if name != unnamed(at)]
    if not named or any(frame[name].dtype != pl.String for name in named):
        return None
    repeats = frame[named[0]].eq_missing(named[0])
    for name in named[1:3]:
        repeats &= frame[name].eq_missing(name)
    return repeats if repeats.any() else None


def _refuse_second_table(frame: pl.DataFrame, options: Options) -> None:
    """Below a second header with other names, the values would fall into the wrong columns."""
    measured = [cells for cells in text_columns(frame, options).values() if holds_numbers(cells)]
    if len(measured) < 2 or any(kind.is_numeric() for kind in frame.dtypes):
        return
    names = pl.Series(frame.columns)
    names = names.filter(~is_number(names))
    after_gap = frame.select(pl.all_horizontal(pl.all().is_null())).to_series().shift()
    suspects = after_gap | measured[0].is_in(names.implode()) | measured[1].is_in(names.implode())
    rows = suspects.arg_true()
    rows = rows.filter(rows < frame.height - 1)
    for cells in measured:
        found = cells.gather(rows)
        rows = rows.filter(~is_number(found) & ~is_missing(found))
    for row in rows.head(HEAD_ROWS):
        words = [" ".join(cells[row].split()) for cells in measured]
        same = all(
            cells.name.lower().endswith(word.lower())
            for cells, word in zip(measured, words, strict=True)
        )
        has_values = any(is_number(cells.slice(row + 1, 3)).any() for cells in measured)
        if not same and has_values and len(set(words)) == len(words):
            raise InputError(
                f"A second table, with the columns {listed(words)}, starts after "
                f"{counted(row, 'row')}. Give each table a file or sheet of its own, or "
                "skip the first with read_table(path, header=…)."
            )


def data_rows(
    frame: pl.DataFrame, options: Options, notes: list[str]
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows that are data, and their positions among all."""
    _refuse_second_table(frame, options)
    rows = pl.int_range(frame.height, dtype=pl.UInt32, eager=True)
    if (blank := blank_rows(frame)) is not None and not blank.all():
        count = counted(int(blank.sum()), "empty row")
        notes.append(f"Skipped {count}; row numbers do not count them.")
        frame, rows = frame.filter(~blank), rows.filter(~blank)
    if (repeats := _repeated_headers(frame)) is not None:
        notes.append(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
        frame, rows = frame.filter(~repeats), rows.filter(~repeats)
    height = frame.height - _footer_height(frame, notes)
    return frame.head(height), rows.head(height)
