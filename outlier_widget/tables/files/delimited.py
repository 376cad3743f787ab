"""Reads CSV, TSV and other delimited text.

The fast path has polars parse the columns that start as plain numbers. If the file does not go on
as it starts, the all-text path reads every cell as text, for `file_table` to give types.
"""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from pathlib import Path

import polars as pl

from ...errors import InputError
from ..size import MAX_TEXT_BYTES, check_bytes, check_size
from ..values.numbers import MISSING_WORDS, PLAIN_INTEGER, Mark
from .data_rows import blank_rows
from .dialect import TextHead, check_fields, split_lines
from .file_table import file_table, may_be_labels
from .layout import FileLayout
from .options import Options
from .origins import stamp_of
from .text_file import BLOCK_BYTES, NotText, TextFile, decoded, encoding_of, raw_bytes
from .writing import is_packed

_SWAP_MARKS = str.maketrans(",.", ".,")
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_PROVES_POINT = re.compile(r"\.(?![0-9]{3}$)|^-?0\.|[0-9]{4}\.")


@dataclass(frozen=True)
class _Body:
    """The rows below the header, in a UTF-8 file or in UTF-8 bytes."""

    source: Path | bytes
    head: TextHead
    layout: FileLayout

    @property
    def first_line(self) -> int:
        return self.head.line_of[self.layout.first_data_row]

    def read(self, plan: "_Plan") -> pl.DataFrame:
        """Every column that the plan gives no type is text."""
        return pl.read_csv(
            self.source,
            has_header=False,
            separator=self.head.separator,
            skip_lines=self.first_line,
            schema={name: plan.types.get(name, pl.String()) for name in self.layout.names},
            null_values={name: plan.missing[name] for name in plan.missing.keys() & plan.types}
            or None,
            decimal_comma=plan.decimal == ",",
            missing_columns="insert",
            glob=False,
        )


@dataclass(frozen=True)
class _Plan:
    """The columns that polars is to parse. `missing` has each one's word, such as NA."""

    types: dict[str, pl.DataType] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    decimal: Mark = "."
    # Where a column starts with numbers of one length, the least number of that length.
    floors: dict[str, int] = field(default_factory=dict)


def _plan(body: _Body, options: Options) -> _Plan:
    """The types that polars can parse directly if the file goes on as it starts."""
    head, names = body.head, body.layout.names
    rows = [row + [""] * (len(names) - len(row)) for row in head.rows[body.layout.first_data_row :]]
    text = "".join(head.lines[body.first_line :])
    commas = head.separator != "," and re.search("[0-9],[0-9]", text)
    plan = _Plan(decimal=options.decimal or ("," if commas else "."))
    # Where either mark may be the decimal one, 1.234 and 1,234 prove nothing.
    doubt = commas or head.separator == ";" or ',"' in text
    numbers = (cell for row in rows for cell in row if _FLOAT.fullmatch(cell))
    doubt = doubt or (head.separator != "," and not any(map(_PROVES_POINT.search, numbers)))
    for name, column in zip(names, zip(*rows, strict=True), strict=False):
        cells = set(column) - {""}
        others = set(filterfalse(_FLOAT.fullmatch, cells))
        words = {cell for cell in others if cell.lower() in MISSING_WORDS}
        cells, others = cells - words, others - words
        if name in options.as_text or name in options.labels or not cells or len(words) > 1:
            continue
        if plan.decimal == ",":
            cells = {cell.translate(_SWAP_MARKS) for cell in cells}
            others = set(filterfalse(_FLOAT.fullmatch, cells))
        if all(map(PLAIN_INTEGER.fullmatch, cells)):
            plan.types[name] = pl.Int64()
            if len(lengths := set(map(len, cells))) == 1 and min(lengths) > 1:
                plan.floors[name] = 10 ** (min(lengths) - 1)
        elif not others and not may_be_labels(name, cells):
            proved = options.decimal or not doubt or any(map(_PROVES_POINT.search, cells))
            if proved:
                plan.types[name] = pl.Float64()
        if words:
            plan.missing[name] = words.pop()
    return plan


def _read_fast(body: _Body, plan: _Plan) -> pl.DataFrame | None:
    """The table with its plain numbers parsed, or None if that would lose anything."""
    try:
        try:
            frame = body.read(plan)
            # A shorter number further down may have been typed with leading zeros.
            doubtful = [name for name, floor in plan.floors.items() if (frame[name] < floor).any()]
            doubtful = doubtful if doubtful and _has_padded_cell(body) else []
        except pl.exceptions.PolarsError:
            # Columns that start as whole numbers often go on with decimals.
            doubtful = [name for name, kind in plan.types.items() if kind.is_integer()]
            if not doubtful:
                raise
        if doubtful:
            sure = {name: kind for name, kind in plan.types.items() if name not in doubtful}
            frame = body.read(replace(plan, types=sure))
    except pl.exceptions.PolarsError:
        return None
    # A row that says NA throughout is a row, but here it would look like a blank line.
    if plan.missing and blank_rows(frame) is not None:
        return None
    return None if plan.decimal == "," and _lost_points(frame, body) else frame


def _has_padded_cell(body: _Body) -> bool:
    separator = pl.escape_regex(body.head.separator)
    padded = pl.first().str.contains(rf'(?:^|{separator})"?0[0-9]+"?(?:$|{separator})')
    return bool(pl.scan_lines(body.source, glob=False).select(padded.any()).collect().item())


def _lost_points(frame: pl.DataFrame, body: _Body) -> bool:
    """Whether a point went into a number: told of decimal commas, polars still takes 1.234."""
    above = "".join(body.head.lines[: body.first_line]).count(".")
    text = (cells for cells in frame if cells.dtype == pl.String)
    kept = sum(cells.str.count_matches(".", literal=True).sum() for cells in text)
    source = body.source
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
        return bool(sum(block.count(b".") for block in blocks) != above + kept)


def _read_as_text(body: _Body) -> pl.DataFrame:
    if body.head.is_regular:
        with suppress(pl.exceptions.PolarsError):
            return body.read(_Plan())
    return replace(body, source=_strict_form(body)).read(_Plan())


def _strict_form(body: _Body) -> bytes:
    """The file in the form that polars reads, for stray quotes and ragged or padded lines."""
    raw = body.source.read_bytes() if isinstance(body.source, Path) else body.source
    skipped, separator = body.first_line, body.head.separator
    reader = split_lines(islice(io.StringIO(_plain(raw, "utf-8")), skipped, None), separator)
    out = io.StringIO("\n" * skipped)
    out.seek(skipped)
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    width, start = len(body.layout.names), 1
    for row in reader:
        check_fields(row, width, skipped + reader.line_num)
        if reader.line_num > start and row[-1].endswith("\n") and len(row) < width:
            raise InputError(f"A quote opens on line {skipped + start:,} and never closes.")
        writer.writerow(row[:width] + [""] * (width - len(row)))
        start = reader.line_num + 1
    return out.getvalue().encode()


def _plain(raw: bytes, encoding: str) -> str:
    text = decoded(raw, encoding).replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").replace("\0", "").rstrip("\x1a")


def _start_in_place(path: Path, options: Options) -> str | None:
    """The start of a file that polars can read from disk: plain UTF-8 with usual line ends."""
    if options.encoding or is_packed(path):
        return None
    with path.open("rb") as file:
        start = file.read(BLOCK_BYTES)
        file.seek(-min(len(start), 1), io.SEEK_END)
        ends_oddly = file.read() in (b"\x1a", b"\0")
    if ends_oddly or b"\0" in start or re.search(b"\r[^\n]", start):
        return None
    with suppress(UnicodeError):
        # The block may end inside a character or a line.
        whole_lines = start if len(start) < BLOCK_BYTES else start[: start.rfind(b"\n") + 1]
        text = whole_lines.decode("utf-8-sig").replace("\r\n", "\n")
        return text if len(start) < BLOCK_BYTES or text.count("\n") >= 10 else None
    return None


def _read(
    source: Path | bytes, start: str, size: int, options: Options
) -> tuple[pl.DataFrame, _Body, Mark]:
    head = TextHead(start, options)
    body = _Body(source, head, head.layout(options, size))
    if head.is_regular:
        plan = _plan(body, options)
        if plan.types and (frame := _read_fast(body, plan)) is not None:
            return frame, body, plan.decimal
    return _read_as_text(body), body, "."


def read_delimited(path: Path, options: Options, notes: list[str]) -> TextFile:
    stamp = stamp_of(path)
    check_bytes(stamp[0], MAX_TEXT_BYTES)
    parsed, encoding = None, "utf-8"
    if start := _start_in_place(path, options):
        with suppress(NotText):  # an accent of another code page may lie far down
            parsed = _read(path, start, stamp[0], options)
    if parsed is None:
        raw = raw_bytes(path)
        encoding = encoding_of(raw, options.encoding)
        if not options.encoding and not encoding.startswith("utf"):
            notes.append(
                f"Read the text as {encoding}. If names look wrong, "
                "use read_table(path, encoding=…)."
            )
        text = _plain(raw, encoding)
        parsed = _read(text.encode(), text, len(text), options)
    frame, body, mark = parsed
    check_size(*frame.shape)
    notes += body.layout.notes
    separator = body.head.separator
    table = file_table(frame, options, notes, mark, separator)
    return TextFile(path.absolute(), stamp, table, encoding, separator, body.first_line)
