"""Numbers as people type them: decimal commas, grouped thousands, accountants' minus signs."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

from ..errors import InputError

Mark = Literal[".", ","]

PROBE_CELLS = 512
# Compared in lower case. A spreadsheet's errors, such as #DIV/0!, are text cells to report.
MISSING_WORDS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "-nan"}
    | {"null", "none", "nil", "missing", "\\n", "nat"}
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
    filled = cells.drop_nulls()
    return filled.gather_every(max(1, len(filled) // PROBE_CELLS))


def is_missing(cells: pl.Series) -> pl.Series:
    words = cells.str.strip_chars().str.to_lowercase()
    return words.is_in(list(MISSING_WORDS)).fill_null(True)


def _bare(cells: pl.Series) -> pl.Series:
    """Each cell with a plain sign in front, and without a currency or per cent sign."""
    text = (
        pl.first()
        .str.normalize("NFKC")
        .str.replace_many(["−", "–", "∞"], ["-", "-", "inf"])
        .str.strip_chars()
        .str.strip_prefix("'")
        .str.replace(r"^\((.+)\)$", "-$1")
        .str.replace(rf"^([+-]?)\s*{_CURRENCY}\s*|\s*(?:{_CURRENCY}|%)$", "$1")
        .str.replace(r"^([0-9.,].*)-$", "-$1")
    )
    spaced = rf"^[+-]?[0-9]{{1,3}}(?:{_GAP}[0-9]{{3}})+(?:[.,][0-9]*)?$"
    joined = pl.when(pl.first().str.contains(spaced)).then(pl.first().str.replace_all(_GAP, ""))
    return cells.to_frame().select(text).select(joined.otherwise(pl.first())).to_series()


def is_number(cells: pl.Series) -> pl.Series:
    """Whether each cell is a number with either decimal mark."""
    return _bare(cells).str.contains(f"{_pattern('.')}|{_pattern(',')}").fill_null(False)


def holds_numbers(cells: pl.Series) -> bool:
    """Whether a text column is a numeric one, perhaps with some text cells among the numbers."""
    sample = probe(cells)
    sample = sample.filter(~is_missing(sample))
    if sample.is_empty():
        sample = probe(cells.filter(~is_missing(cells)))
    numbers = is_number(sample)
    words = sample.filter(~numbers)
    if 2 * len(words) < len(sample):
        return True
    # A sensor that says "offline" most of the time is still a sensor.
    return words.n_unique() <= 3 and sample.filter(numbers).n_unique() >= 10


def _marks_shown(cells: pl.Series) -> tuple[int, int]:
    """How many cells can only be read with a decimal point, and only with a decimal comma."""
    bare = _bare(cells)
    point, comma = bare.str.contains(_pattern(".")), bare.str.contains(_pattern(","))
    return int((point & ~comma).sum()), int((comma & ~point).sum())


def decimal_mark(columns: Iterable[pl.Series]) -> Mark | None:
    """The mark that most cells of these columns prove, or None if no cell proves one."""
    samples = [probe(cells).alias("cells") for cells in columns]
    points, commas = _marks_shown(pl.concat(samples)) if samples else (0, 0)
    if points == commas == 0:
        return None
    return "." if points >= commas else ","


def column_mark(cells: pl.Series, usual: Mark | None, *, points_may_group: bool = False) -> Mark:
    """A column's decimal mark: what its own cells prove, or else the rest of the table's.

    Raises where 1,234 could be a thousand times 1.234 and nothing tells which.
    """
    marked = cells.filter(cells.str.contains_any([".", ","]))
    if marked.is_empty():
        return "."
    if proved := decimal_mark([marked]):
        return proved
    points, commas = _marks_shown(marked)
    if points or commas:
        return "." if points >= commas else ","
    if usual:
        return usual
    doubtful = marked.filter(_bare(marked).str.contains(_EITHER_MARK))
    if not points_may_group:
        doubtful = doubtful.filter(doubtful.str.contains(",", literal=True))
    if doubtful.is_empty():
        return "."
    raise InputError(
        f"{doubtful[0]!r} in column {cells.name!r} is ambiguous: its mark could be a decimal "
        'mark or a thousands separator. Say which is the decimal mark: read_table(path, decimal=",")'
        ' or decimal=".".'
    )


def parse_numbers(cells: pl.Series, decimal: Mark) -> tuple[pl.Series, pl.Series]:
    """The cells as Float64, and the positions of those that hold text and no number."""
    plain = cells
    if decimal == ",":
        # The swap makes 1.234 fail the quick cast and take the careful path below.
        plain = cells.str.replace_many([",", "."], [".", ","])
    values = plain.cast(pl.Float64, strict=False)
    failed = (values.is_null() & cells.is_not_null()).arg_true()
    failed = failed.filter(~is_missing(cells.gather(failed)))
    if failed.is_empty():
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
