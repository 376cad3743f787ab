"""The start of a text file, split into cells: its separator, and where its table begins."""

import csv
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

import polars as pl

from ...errors import InputError
from ..size import check_size
from ..values.numbers import is_number
from .layout import HEAD_ROWS, FileLayout, find_layout
from .options import Options

_SEPARATORS = [",", ";", "\t", "|"]
# As R's write.table has it: quoted text, which may hold commas, and spaces between the cells.
_SPACED_QUOTES = re.compile(r'(?:(?:"[^"]*"|[^\s",;|]+|-?[0-9]+,[0-9]+)(?: |$))+')
_ROW_NAMES = "row id"


def _separator_of(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(" \t\r\n,;|") and not line.startswith("#")]
    # The last lines are clear of any title, and a few thousand characters are enough.
    sample = "".join(filled[-max(3, min(20, 4000 // max(map(len, filled), default=1))) :])
    if all(map(_SPACED_QUOTES.fullmatch, sample.splitlines())) and '" ' in sample:
        return " "
    present = [separator for separator in _SEPARATORS if separator in sample]
    if not present:
        spaced = all(len(line.split()) > 1 for line in filled[-20:])
        return " " if spaced and re.search(r"[0-9] +[-+.0-9]", sample) else ","
    if len(present) == 1:
        return present[0]
    import clevercsv  # slow to load, and most files have only one candidate

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"The separator could be {' or '.join(map(repr, present))}. "
            f"Say which, as in read_table(path, separator={present[-1]!r})."
        )
    return str(dialect.delimiter)


class TextHead:
    """The start of a file, split into cells, and what that says about the rest."""

    def __init__(self, text: str, options: Options) -> None:
        wanted = HEAD_ROWS + (options.header or 0)
        lines = [line[0] for line in islice(re.finditer(r".*\n|.+", text), wanted)]
        declared = re.match(r'"?sep=(.)', lines[0]) if lines else None
        if declared:
            lines[0] = "\n"
        self.separator = options.separator or (declared[1] if declared else _separator_of(lines))
        if self.separator == "," and not options.separator and _is_one_column(lines, options):
            self.separator = ";"
        if self.separator == " ":
            lines = [re.sub("^# +", "#", line.strip()) + "\n" for line in lines]
        check_size(0, max((line.count(self.separator) for line in lines), default=0) // 2)
        reader = split_lines(lines, self.separator)
        self.rows: list[list[str]] = []
        self.line_of = [0]
        for row in reader:
            self.rows.append(row)
            self.line_of.append(reader.line_num)
        self.lines = lines

    @cached_property
    def is_regular(self) -> bool:
        """Whether polars will split the lines as the csv module has."""
        if self.separator == " " or not any('"' in line for line in self.lines):
            return self.separator != " "
        loose_quote = re.compile(rf'(?:^|{re.escape(self.separator)}) +"')
        stray = any('"' in cell for row in self.rows for cell in row)
        return not stray and not any(map(loose_quote.search, self.lines))

    def layout(self, options: Options, size: int) -> FileLayout:
        """Where the table is in a file of this `size`."""
        named_rows = options.header is not False and self._name_row_names()
        layout = find_layout(self.rows, options.header)
        if layout.first_data_row >= len(self.rows):
            raise InputError("The file has a header but no rows of data. Export the table again.")
        if named_rows:
            layout.notes.append(
                f"The header is one name short, so the first column is {_ROW_NAMES!r}."
            )
        # A row longer than the header has its values under the wrong names, or may have.
        start = layout.first_data_row
        width = len(self.rows[start if layout.header_row is None else layout.header_row])
        for row, line in zip(self.rows[start:], self.line_of[start:], strict=False):
            check_fields(row, width, line + 1)
        # Judged by its first lines, and halved because later ones may be longer.
        check_size(size * len(self.lines) // sum(map(len, self.lines)) // 2, len(layout.names))
        return layout

    def _name_row_names(self) -> bool:
        """R writes each row's name first, and nothing above those in the header."""
        header, *rows = [row for row in self.rows if row and not row[0].startswith("#")] or [[]]
        if len(rows) < 2 or any(len(row) != len(header) + 1 for row in rows):
            return False
        firsts = [row[0] for row in rows]
        if not any(row[-1] for row in rows) or len(set(firsts)) < len(firsts):
            return False
        # With commas between the cells, a decimal comma would add a field as well.
        quoted = all(line.startswith('"') for line in self.lines if line.strip())
        counts = firsts == [str(number + 1) for number in range(len(rows))]
        if not (quoted or counts or (self.separator != "," and len(header) > 1)):
            return False
        # A title may be one cell short of the header below it.
        if not is_number(pl.Series(rows[0])).any():
            return False
        header.insert(0, _ROW_NAMES)
        return True


def split_lines(lines: Iterable[str], separator: str) -> Any:
    """A csv reader, for which a run of spaces between cells is one separator."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _is_one_column(lines: list[str], options: Options) -> bool:
    """Whether the commas are decimal commas: one name, and below it cells such as 12,5."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) < 2 or ("," in filled[0] and options.decimal != ","):
        return False
    return all(re.fullmatch(r"[^,]*|-?[0-9.]+,[0-9]+", line) for line in filled[1:])


def check_fields(row: list[str], width: int, line: int) -> None:
    if any(cell.strip() for cell in row[width:]):
        raise InputError(
            f"Line {line:,} has {len(row)} fields, but the table has {width} columns. "
            "Put quotes around values that hold the separator, or give every column a name."
        )
