"""A delimited file's bytes and text, and the same file again with some rows and cells changed."""

import codecs
import gzip
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ..errors import InputError
from .dialect import split_lines
from .layout import HEAD_ROWS
from .origins import Origin
from .rebuild import Edit, Mask
from .size import MAX_TEXT_BYTES, check_bytes
from .spelling import plain_text, spelt_like
from .writing import BINARY_SUFFIXES, SEPARATORS, format_suffix, is_packed

BLOCK_BYTES = 1 << 20
# Rows of digits give a detector too little to tell one legacy code page from another.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ANY_MESS = 10.0  # a table is all digits and punctuation, which the detector takes for a mess
_QUOTED = r'"(?:[^"]|"")*"'
_FORMULA = re.compile(r"\s*(?:[=＝]|[+\-@＋－＠].*[^\W\d_].*[(!|]|[+\-@＋－＠][^\W\d])")


class NotText(InputError):
    """The bytes are not text in the encoding that was tried."""


def raw_bytes(path: Path) -> bytes:
    if not is_packed(path):
        return path.read_bytes()
    with gzip.open(path) as file:
        size = 0
        while block := file.read(BLOCK_BYTES):
            size += len(block)
            check_bytes(size, MAX_TEXT_BYTES)
        file.seek(0)
        return file.read()


def encoding_of(raw: bytes, given: str | None) -> str:
    """A codec that keeps any byte order mark as a character, so the text encodes back exactly."""
    if given is None:
        from charset_normalizer import from_bytes

        guesses = from_bytes(
            raw, cp_isolation=_ENCODINGS, threshold=_ANY_MESS, preemptive_behaviour=False
        )
        if (best := guesses.best()) is None:
            raise NotText(
                "It is not a text file in a usual encoding. Save the table as CSV, Excel or "
                'Parquet, or name the encoding, as in read_table(path, encoding="cp932").'
            )
        given = best.encoding
    try:
        name = codecs.lookup(given).name.removesuffix("-sig")
    except LookupError:
        raise InputError(
            f'There is no encoding {given!r}. Name one, as in read_table(path, encoding="cp1252").'
        ) from None
    if name in ("utf-16", "utf-32"):
        return name + (
            "-be" if raw.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
        )
    return name


def decoded(raw: bytes, encoding: str) -> str:
    try:
        return raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise NotText(
            f"The text cannot be read as {encoding} ({error}). "
            'Name its encoding, as in read_table(path, encoding="cp1252").'
        ) from None


@dataclass(frozen=True, eq=False)
class TextFile(Origin):
    encoding: str
    separator: str
    first_line: int

    def writes(self, target: Path) -> bool:
        suffix = format_suffix(target)
        if suffix == format_suffix(self.path):
            return True
        if suffix in SEPARATORS:
            return (SEPARATORS[suffix] == "\t") == (
                self.separator == "\t"
            ) and self.separator != " "
        return suffix not in BINARY_SUFFIXES

    def rewritten(self, keep: Mask, edits: Mapping[int, Edit]) -> bytes:
        text = decoded(raw_bytes(self.path), self.encoding)
        content = text.removeprefix("\ufeff")
        start, end = text[: len(text) - len(content)], content[len(content.rstrip("\x1a\0")) :]
        lines = io.StringIO(content.removesuffix(end), newline="").readlines()
        records = self._records(lines[self.first_line :])
        rows = self.table.rows.to_numpy()
        examples = [self._cells(records[row]) for row in rows[self._probed]]
        for at, (items, values) in edits.items():
            for row, new in zip(rows[items], self._spelt(at, values, examples), strict=True):
                records[row] = self._replaced(records[row], self.table.columns[at], new)
        for row in rows[~keep].tolist():
            records[row] = ""
        try:
            return "".join([start, *lines[: self.first_line], *records, end]).encode(self.encoding)
        except UnicodeError as error:
            raise InputError(
                f"A correction cannot be written in {self.encoding}, the encoding of {self.path} "
                f"({error}). Change it, or save as .xlsx or .parquet."
            ) from None

    @property
    def _probed(self) -> slice:
        return slice(None, None, max(1, len(self.table.rows) // HEAD_ROWS))

    def _records(self, lines: list[str]) -> list[str]:
        """The lines, with those of a cell that spans several joined."""
        records = lines
        if any('"' in line for line in lines):
            reader = split_lines((line.replace("\0", "") for line in lines), self.separator)
            ends = [reader.line_num for _ in reader]
            records = ["".join(lines[a:b]) for a, b in zip([0, *ends], ends, strict=False)]
        height = self.table.height
        if len(records) < height or any(record.strip() for record in records[height:]):
            raise InputError(
                f"The quotes or line ends of {self.path} are too irregular to copy it row by row. "
                "Save as .xlsx or .parquet."
            )
        return records

    def _cells(self, record: str) -> list[str]:
        cells: list[str] = next(split_lines([record.replace("\0", "")], self.separator), [])
        return cells + [""] * (self.table.columns[-1] + 1 - len(cells))

    def _spelt(self, at: int, values: pl.Series, examples: list[list[str]]) -> list[str]:
        """The new cells' text, written as the others in the column are."""
        column = self.table.typed.to_series(at)
        cells = pl.Series([row[self.table.columns[at]] for row in examples], dtype=pl.String)
        if column.dtype == pl.String:
            # A spreadsheet reads a cell that starts with an apostrophe as text.
            texts = [
                f"'{text}" if text and _FORMULA.match(text) and text not in column else text
                for text in values
            ]
        else:
            dates = column[self._probed] if column.dtype.is_temporal() else None
            texts = spelt_like(plain_text(values), cells, self.table.decimal, dates).to_list()
        # An empty cell between spaces would vanish.
        return [text or ("NA" if self.separator == " " else "") for text in texts]

    def _replaced(self, record: str, position: int, new: str) -> str:
        body = record.rstrip("\r\n")
        ending, separator = record[len(body) :], re.escape(self.separator)
        field = rf"(?:^|{separator}) *((?:{_QUOTED})?[^{separator}]*)"
        if self.separator == " ":
            field = rf"({_QUOTED}[^ ]*|[^ ]+)"
        spans = [match.span(1) for match in re.finditer(field, body)]
        if position >= len(spans):  # a short row
            gap = self.separator + ("NA" if self.separator == " " else "")
            body += gap * (position - len(spans)) + self.separator
            spans += [(len(body), len(body))] * (position + 1 - len(spans))
        start, stop = spans[position]
        if not new and not (body[:start] + body[stop:]).strip(f'{self.separator} "'):
            new = "NA"  # an empty line is no row
        if body.startswith('"', start) or re.search(rf'["\r\n{separator}]', new):
            new = '"' + new.replace('"', '""') + '"'
        return body[:start] + new + body[stop:] + ending
