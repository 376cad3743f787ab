"""Numbers as people type them: decimal commas, grouped thousands, accountants' minus signs."""

import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl

from ...errors import InputError

Mark = Literal[".", ","]

MOST_BANDS, ROWS_PER_BAND, RANGES_SHARE = 12, 5, 0.1  # of a scale such as 1, 2, 3-5, 6+
PROBE_CELLS = 512  # from all along a column, enough to tell what it holds
EXACT_INTEGERS = 2**53  # below this, a float holds every whole number
PLAIN_INTEGER = re.compile("-?(?:0|[1-9][0-9]{0,17})")  # as a 64-bit one would be written
# Compared in lower case. A spreadsheet's errors, such as #DIV/0!, are text cells to report.
MISSING_WORDS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan"}
    | {"null", "none", "nil", "missing", "\\n", "nat"}
)

# Symbols that follow a number, or stand in a row below the names. Compared in lower case.
UNIT = (
    r"\S*[°%µμ²³‰Ω]\S*|\w{1,5}(?:/\w{1,5})+|units?|deg ?[cfk]?|pp[mbt]|rpm|psi[ag]?|pcs"
    r"|[kmcn]?(?:m[23]?|g|s|l|v|a|wh?|pa|hz|n|j|bar|mol)|sec|min|h|[cfk]|t|db|ph|ft|lbs?|usd|eur"
)
_UNIT_IN_CELLS = (
    rf"(?i:{UNIT}|in|oz|mi|mph|kmpl|mpg|b?hp|cc|hpa|mmhg|k?cal|[kmgt]b|[mg]hz|mah|gbp|chf"
    r"|(?:year|yr|month|week|day|hour|hr|minute|second|mile|gram|litre|liter)s?)"
)
_CURRENCY = "[$€£¥]"
_GAP = r"[\s'’]"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_EITHER_MARK = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def _pattern(decimal: Mark) -> str:
    group = "," if decimal == "." else "."
    # Groups of two before the last three are the Indian lakh and crore.
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{2,3}})*[{group}][0-9]{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return rf"^[+-]?(?:{digits}{_EXPONENT}|(?i:inf|infinity))$"


def probe(cells: pl.Series) -> pl.Series:
    """A few filled cells from all along a column."""
    filled = cells.drop_nulls() if cells.has_nulls() else cells
    return filled.gather_every(max(1, len(filled) // PROBE_CELLS))


def is_missing(cells: pl.Series) -> pl.Series:
    words = cells.str.strip_chars().str.to_lowercase()
    return words.is_in(list(MISSING_WORDS)).fill_null(True)


def present(cells: pl.Series) -> pl.Series:
    """The cells that are neither empty nor a word for missing."""
    return cells.filter(~is_missing(cells))


def unread_rows(cells: pl.Series, parsed: pl.Series) -> pl.Series:
    """The positions of the cells that hold something, but gave no value."""
    rows = (parsed.is_null() & cells.is_not_null()).arg_true()
    return rows.filter(~is_missing(cells.gather(rows)))


def _bare(cells: pl.Series) -> pl.Series:
    """Each cell with a plain sign in front, and without a currency or per cent sign."""
    if cells.str.contains(r"^-?[0-9.,]*$").all():
        return cells
    text = (
        pl.first()
        .str.normalize("NFKC")
        .str.replace_many(["−", "–", "∞"], ["-", "-", "inf"])
        .str.strip_chars()
        .str.strip_prefix("'")
        .str.replace(rf"^(?:{_CURRENCY}\s*)?\(\s*(.+?)\s*\)(?:\s*(?:{_CURRENCY}|%))?$", "-$1")
        .str.replace(rf"^([+-]?)\s*{_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$", "$1")
        .str.replace(r"^([0-9.,].*)-$", "-$1")
        .str.replace(r"^(-?)1[.,]#INF0*$", "${1}inf")
        .str.replace(r"^([+-]?[0-9]*\.[0-9]+)[dD]([+-][0-9]+)$", "${1}e$2")
    )
    spaced = rf"^[+-]?[0-9]{{1,3}}(?:{_GAP}[0-9]{{3}})+(?:[.,][0-9]*)?$"
    joined = pl.when(pl.first().str.contains(spaced)).then(pl.first().str.replace_all(_GAP, ""))
    return cells.to_frame().select(text).select(joined.otherwise(pl.first())).to_series()


def is_number(cells: pl.Series) -> pl.Series:
    """Whether each cell is a number with either decimal mark."""
    plain = cells.str.contains(r"^-?[0-9]+(?:[.,][0-9]+)?$").fill_null(False)
    others = (~plain).arg_true()
    spelled = _bare(cells.gather(others)).str.contains(f"{_pattern('.')}|{_pattern(',')}")
    return plain.scatter(others, spelled.fill_null(False))


def without_unit(cells: pl.Series) -> pl.Series:
    """The cells without the unit that most of them end in. One in another unit stays text."""
    sample = probe(cells)
    if not sample.str.contains(r"[0-9]\s*[\pL°]").any():
        return cells
    sample = sample.str.strip_chars()
    # A letter straight after a number, as in seat 12A, flat 3c or the imaginary 2j, is no unit.
    units = sample.str.extract(r"^[^\pL]*[0-9](?:\s+|[A-Zabcj]$|)([^\s0-9.,][^0-9]*[23]?)?$")
    units = units.filter(units.str.contains(f"^{_UNIT_IN_CELLS}$"))
    if units.is_empty():
        return cells
    unit = units.mode().min()
    if 2 * (units == unit).sum() <= (~is_missing(sample)).sum():
        return cells
    return cells.str.replace(rf"([0-9])\s*{pl.escape_regex(str(unit))}\s*$", "$1")


def holds_numbers(cells: pl.Series) -> bool:
    """Whether a text column is a numeric one, perhaps with some text cells among the numbers."""
    sample = present(without_unit(probe(cells)))
    if sample.is_empty():
        sample = probe(present(cells))
    numbers = is_number(sample)
    words = sample.filter(~numbers)
    if 2 * len(words) < len(sample):
        return not _in_bands(sample, words)
    # A sensor that says "offline" most of the time is still a sensor.
    return words.n_unique() <= 3 and sample.filter(numbers).n_unique() >= 10


def _in_bands(sample: pl.Series, words: pl.Series) -> bool:
    """Whether it is a scale of a few steps, some of them ranges: 1, 2, 3-5, 6+."""
    steps = sample.n_unique()
    if steps > MOST_BANDS or len(sample) < ROWS_PER_BAND * steps:
        return False
    return bool(words.str.contains(r"\d").sum() > RANGES_SHARE * len(sample))


def _proved_mark(cells: pl.Series) -> Mark | None:
    """The decimal mark that the most cells can only be read with, if any cell is so."""
    bare = _bare(cells)
    point, comma = bare.str.contains(_pattern(".")), bare.str.contains(_pattern(","))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points == commas == 0:
        return None
    return "." if points >= commas else ","


def _groups_with_commas(cells: pl.Series) -> bool:
    """Whether a column has both 950 and 1,200. Decimals would be 950,000 and 1,200, or 1,2."""
    whole = cells.filter(cells.str.contains("^[1-9][0-9]{1,2}$") & (cells != "999"))
    return whole.n_unique() >= 2 and cells.str.contains(",[0-9]{2}0$").any()


def decimal_mark(columns: Iterable[pl.Series], known: Mark | None = None) -> Mark | None:
    """The decimal mark of a table, or None if its columns prove neither or disagree.

    `known` is the mark of any columns that are parsed already.
    """
    samples = [without_unit(probe(cells)) for cells in columns]
    if proved := {known, *map(_proved_mark, samples)} - {None}:
        return proved.pop() if len(proved) == 1 else None
    return "." if any(map(_groups_with_commas, samples)) else None


def _continues_in_thousands(cells: pl.Series, marked: pl.Series, least: int = 3) -> bool:
    """Whether a column such as 955, 987, 1,046 would be in two far parts if read as decimals.

    It must have at `least` so many different whole numbers.
    """
    whole = cells.cast(pl.Int64, strict=False).drop_nulls().abs().to_numpy()
    leading = marked.str.extract("([0-9]+)").cast(pl.Int64).to_numpy()
    if len(np.unique(whole)) < least or whole.max() >= 1000 or np.median(whole) < 100:
        return False
    return bool(np.median(whole) > 20 * np.median(leading))


def column_mark(cells: pl.Series, usual: Mark | None, *, points_may_group: bool = False) -> Mark:
    """A column's decimal mark: what its own cells prove, or else the rest of the table's.

    Raises where 1,234 could be a thousand times 1.234 and nothing tells which.
    """
    cells = without_unit(cells)
    if proved := _proved_mark(probe(cells)):
        return proved
    marked = cells.filter(cells.str.contains_any([".", ","]))
    if proved := _proved_mark(marked):
        return proved
    doubtful = marked.filter(_bare(marked).str.contains(_EITHER_MARK))
    if doubtful.is_empty():
        return usual or "."
    mark = "," if "," in doubtful[0] else "."
    usual = usual or decimal_mark([cells])
    if usual and usual != mark:
        return usual
    if mark == "." and not points_may_group:
        return "," if not usual and _continues_in_thousands(cells, doubtful, 1) else "."
    if usual and not _continues_in_thousands(cells, doubtful):
        return usual
    raise InputError(
        f"{doubtful[0]!r} in column {cells.name!r} is ambiguous: {mark!r} could be a decimal mark "
        'or a thousands separator. Name the decimal mark: read_table(path, decimal=",") or ".".'
    )


def parse_numbers(cells: pl.Series, decimal: Mark) -> tuple[pl.Series, pl.Series]:
    """The cells as Float64, and the positions of those that hold text and no number."""
    plain = cells = without_unit(cells)
    if decimal == ",":
        # The swap makes 1.234 fail the quick cast and take the careful path below.
        plain = cells.str.replace_many([",", "."], [".", ","])
    values = plain.cast(pl.Float64, strict=False)
    if (failed := unread_rows(cells, values)).is_empty():
        return values, failed
    bare = _bare(cells.gather(failed))
    readable = bare.str.contains(_pattern(decimal))
    digits = bare.filter(readable).str.replace_all("[,]" if decimal == "." else "[.]", "")
    numbers = digits.str.replace(",", ".", literal=True).cast(pl.Float64)
    return values.scatter(failed.filter(readable), numbers), failed.filter(~readable)


def is_padded(cells: pl.Series) -> bool:
    """Whether a column holds whole numbers with leading zeros, such as 007."""
    sample = probe(cells).str.strip_chars()
    return sample.str.contains(r"^0[0-9]+$").any() and not sample.str.contains("[.,]").any()
