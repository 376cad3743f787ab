"""A delimited file's bytes and text, and the same file again with some rows and cells changed."""

import codecs
import gzip
import mmap
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from ...errors import InputError
from ...support.arrays import Bools, Ints, slices
from ...support.progress import steps
from ...support.workers import threaded
from ..rebuild import EditsByPosition
from ..size import MAX_TEXT_BYTES, check_bytes
from ..values.spelling import plain_text, spelt_like
from .dialect import split_lines
from .layout import HEAD_ROWS
from .origins import SourceFile
from .writing import BINARY_SUFFIXES, SEPARATORS, format_suffix, guarded, is_packed

Content = bytes | mmap.mmap

BLOCK_BYTES = 1 << 20
# Rows of digits give a detector too little to tell one legacy code page from another.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ANY_MESS = 10.0  # a table is all digits and punctuation, which the detector takes for a mess
_QUOTED = r'"(?:[^"]|"")*"'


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
        name += "-be" if raw.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
    return name


def decoded(raw: bytes, encoding: str) -> str:
    try:
        return raw.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise NotText(
            f"The text cannot be read as {encoding} ({error}). "
            'Name its encoding, as in read_table(path, encoding="cp1252").'
        ) from None


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _line_bounds(content: Content) -> Ints:
    """Where each line of UTF-8 starts and the last ends, without any mark before or after them."""
    start = len(codecs.BOM_UTF8) * (content[: len(codecs.BOM_UTF8)] == codecs.BOM_UTF8)
    tail = content[-BLOCK_BYTES:]
    codes = np.frombuffer(content, np.uint8, len(content) - len(tail) + len(tail.rstrip(b"\x1a\0")))

    def places(letter: str) -> Ints:
        def within(part: slice) -> Ints:
            return np.asarray(part.start + np.flatnonzero(codes[part] == ord(letter)))

        return np.concatenate(threaded(within, slices(len(codes), 1, BLOCK_BYTES), len(codes)))

    ends = places("\n")
    if content.find(b"\r") >= 0:
        returns = places("\r")
        alone = returns[codes.take(returns + 1, mode="clip") != ord("\n")]
        ends = np.sort(np.concatenate([ends, alone])) if len(alone) else ends
    bounds = np.concatenate([[start], ends + 1])
    return bounds if bounds[-1] == len(codes) else np.append(bounds, len(codes))


@dataclass(frozen=True, eq=False)
class TextFile(SourceFile):
    encoding: str
    separator: str
    first_line: int

    def writes(self, target: Path) -> bool:
        suffix = format_suffix(target)
        if suffix == format_suffix(self.path):
            return True
        if suffix in SEPARATORS:
            tabs_agree = (SEPARATORS[suffix] == "\t") == (self.separator == "\t")
            return tabs_agree and self.separator != " "
        return suffix not in BINARY_SUFFIXES

    def rewritten(self, keep: Bools, edits: EditsByPosition) -> Sequence[bytes | memoryview]:
        """The stretches between changed rows are copied without being parsed."""
        plain = self.encoding == "utf-8"
        content: Content
        if plain and not is_packed(self.path):
            content = _mapped(self.path)
        else:
            content = decoded(raw_bytes(self.path), self.encoding).encode()
        bounds, rows = self._record_bounds(content), self.table.rows.to_numpy()

        def record(row: int) -> str:
            return content[bounds[row] : bounds[row + 1]].decode()

        changed: dict[int, str] = {}
        examples = [self._cells(record(row)) for row in rows[self._probed]]
        for at, (items, values) in steps(edits.items(), "Writing the cells"):
            spelt = self._spelt(at, values, examples)
            for row, new in zip(rows[items].tolist(), spelt, strict=True):
                old = changed.get(row) or record(row)
                changed[row] = self._replaced(old, self.table.columns[at], new)
        changed |= dict.fromkeys(rows[~keep].tolist(), "")
        parts: list[bytes | memoryview] = []
        whole, done = memoryview(content), 0
        for row in sorted(changed):
            parts += [whole[done : bounds[row]], changed[row].encode()]
            done = bounds[row + 1]
        parts.append(whole[done:])
        try:
            return parts if plain else [b"".join(parts).decode().encode(self.encoding)]
        except UnicodeError as error:
            raise InputError(
                f"A correction cannot be written in {self.encoding}, the encoding of {self.path} "
                f"({error}). Change it, or save as .xlsx or .parquet."
            ) from None

    @property
    def _probed(self) -> slice:
        return slice(None, None, max(1, len(self.table.rows) // HEAD_ROWS))

    def _record_bounds(self, content: Content) -> Ints:
        """Where each row below the header starts, and where the last one ends."""
        bounds, height = _line_bounds(content)[self.first_line :], self.table.height
        if len(bounds) != height + 1 and content.find(b'"') >= 0:  # a cell may span several lines
            lines = (content[a:b].decode().replace("\0", "") for a, b in pairwise(bounds.tolist()))
            reader = split_lines(lines, self.separator)
            bounds = bounds[[0, *(reader.line_num for _ in reader)]]
        if len(bounds) <= height or content[bounds[height] : bounds[-1]].decode().strip():
            raise InputError(
                f"The quotes or line ends of {self.path} are too irregular to copy it row by row. "
                "Save as .xlsx or .parquet."
            )
        return bounds

    def _cells(self, record: str) -> list[str]:
        cells: list[str] = next(split_lines([record.replace("\0", "")], self.separator), [])
        return cells + [""] * (self.table.columns[-1] + 1 - len(cells))

    def _spelt(self, at: int, values: pl.Series, examples: list[list[str]]) -> list[str]:
        """The new cells' text, written as the others in the column are."""
        column = self.table.typed.to_series(at)
        cells = pl.Series([row[self.table.columns[at]] for row in examples], dtype=pl.String)
        if column.dtype == pl.String:
            texts = guarded(values, column).to_list()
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
