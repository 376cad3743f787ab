"""CSV, TSV and other delimited text."""

import contextlib
import csv
import gzip
import io
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from ..errors import InputError
from .body import Options, finish, without_blank_rows
from .layout import HEAD_ROWS, Layout, find_layout
from .numbers import MISSING_WORDS, Mark
from .size import MAX_TEXT_BYTES, check_bytes, check_size

_HEAD_BYTES = 1 << 20
_SEPARATORS = [",", ";", "\t", "|"]
# Rows of digits give a detector too little to tell one legacy code page from another.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SWAP_MARKS = str.maketrans(",.", ".,")
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_PROVES_POINT = re.compile(r"\.(?![0-9]{3}$)|^-?0\.|[0-9]{4}\.")


def _encoding_of(raw: bytes) -> str:
    import chardet

    found = chardet.detect(raw, max_bytes=len(raw) or 1, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise InputError(
            "It is not a text file in a usual encoding. Save the table as CSV, Excel or Parquet, "
            'or name the encoding, as in read_table(path, encoding="cp932").'
        )
    return found


def _decoded(raw: bytes, encoding: str) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(raw), encoding).read()
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The text cannot be read as {encoding} ({error}). "
            'Name its encoding, as in read_table(path, encoding="cp1252").'
        ) from None
    return text.removeprefix("\ufeff").replace("\0", "").rstrip("\x1a")


def _separator_of(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(" \t\r\n,;|") and not line.startswith("#")]
    # The last lines are clear of any title, and a few thousand characters are enough.
    sample = "".join(filled[-max(3, min(20, 4000 // max(map(len, filled), default=1))) :])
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


class _Text:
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
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        self.rows: list[list[str]] = []
        self.line_of = [0]
        for row in reader:
            self.rows.append(row)
            self.line_of.append(reader.line_num)
        self.lines = lines


def _is_one_column(lines: list[str], options: Options) -> bool:
    """Whether the commas are decimal commas: one name, and below it cells such as 12,5."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) < 2 or ("," in filled[0] and options.decimal != ","):
        return False
    return all(re.fullmatch(r"[^,]*|-?[0-9.]+,[0-9]+", line) for line in filled[1:])


@dataclass(frozen=True)
class _Plan:
    """How polars is to parse the body. `missing` has each numeric column's word, such as NA."""

    types: dict[str, pl.DataType]
    missing: dict[str, str] = field(default_factory=dict)
    decimal: Mark = "."

    @classmethod
    def all_text(cls, layout: Layout) -> "_Plan":
        return cls(dict.fromkeys(layout.names, pl.String()))

    def without_integers(self) -> "_Plan":
        types = {
            name: kind if kind.is_float() else pl.String() for name, kind in self.types.items()
        }
        missing = {name: word for name, word in self.missing.items() if types[name].is_float()}
        return _Plan(types, missing, self.decimal)


_Parsed = tuple[pl.DataFrame, _Text, Layout, _Plan]


def _direct_plan(head: _Text, layout: Layout, options: Options) -> _Plan:
    """The types that polars can parse directly if the file goes on as it starts."""
    types, missing = _Plan.all_text(layout).types, {}
    rows = [row + [""] * (len(types) - len(row)) for row in head.rows[layout.first_data_row :]]
    body = "".join(head.lines[head.line_of[layout.first_data_row] :])
    commas = head.separator != "," and re.search("[0-9],[0-9]", body)
    decimal = options.decimal or ("," if commas else ".")
    # Where either mark may be the decimal one, 1.234 and 1,234 prove nothing.
    doubt = not options.decimal and (commas or head.separator == ";" or ',"' in body)
    for name, column in zip(layout.names, zip(*rows, strict=True), strict=False):
        cells = set(column) - {""}
        words = {cell for cell in cells if cell.lower() in MISSING_WORDS}
        cells -= words
        if name in options.as_text or not cells or len(words) > 1:
            continue
        if decimal == ",":
            cells = {cell.translate(_SWAP_MARKS) for cell in cells}
        if all(map(_INTEGER.fullmatch, cells)):
            types[name] = pl.Int64()
        elif all(map(_FLOAT.fullmatch, cells)) and (
            not doubt or any(map(_PROVES_POINT.search, cells))
        ):
            types[name] = pl.Float64()
        if words and types[name] != pl.String:
            missing[name] = words.pop()
    return _Plan(types, missing, decimal)


def _refuse_unnamed_fields(head: _Text, layout: Layout) -> None:
    """A row longer than the header has its values under the wrong names, or may have."""
    start = layout.first_data_row
    named = head.rows[start if layout.header_row is None else layout.header_row]
    for at, row in enumerate(head.rows[start:], start):
        if any(cell.strip() for cell in row[len(named) :]):
            raise _too_many_fields(head.line_of[at] + 1, len(row), len(named))


def _too_many_fields(line: int, found: int, expected: int) -> InputError:
    return InputError(
        f"Line {line:,} has {found} fields, but the table has {expected} columns. "
        "Put quotes around values that hold the separator, or give every column a name."
    )


def _read_body(source: Path | bytes, head: _Text, layout: Layout, plan: _Plan) -> pl.DataFrame:
    return pl.read_csv(
        source,
        has_header=False,
        separator=head.separator,
        skip_lines=head.line_of[layout.first_data_row],
        schema=plan.types,
        null_values=plan.missing or None,
        decimal_comma=plan.decimal == ",",
        missing_columns="insert",
        glob=False,
    )


def _lost_points(frame: pl.DataFrame, path: Path, head: _Text, layout: Layout) -> bool:
    """Whether a point went into a number: told of decimal commas, polars still takes 1.234."""
    above = "".join(head.lines[: head.line_of[layout.first_data_row]]).count(".")
    text = (cells for cells in frame if cells.dtype == pl.String)
    kept = sum(cells.str.count_matches(".", literal=True).sum() for cells in text)
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_HEAD_BYTES), b"")
        return bool(sum(block.count(b".") for block in blocks) != above + kept)


def _rewritten(text: str, head: _Text, layout: Layout) -> bytes:
    """The file in the strict form polars reads, for stray quotes and ragged or padded lines."""
    lines = io.StringIO(text)
    skipped = head.line_of[layout.first_data_row]
    body = islice(lines, skipped, None)
    reader = csv.reader(
        (line.strip() for line in body) if head.separator == " " else body,
        delimiter=head.separator,
        skipinitialspace=True,
    )
    out = io.StringIO("\n" * skipped)
    out.seek(skipped)
    writer = csv.writer(out, delimiter=head.separator, lineterminator="\n")
    width, start = len(layout.names), 1
    for row in reader:
        if any(cell.strip() for cell in row[width:]):
            raise _too_many_fields(skipped + reader.line_num, len(row), width)
        if reader.line_num > start and row[-1].endswith("\n") and len(row) < width:
            raise InputError(f"A quote opens on line {skipped + start:,} and never closes.")
        writer.writerow(row[:width] + [""] * (width - len(row)))
        start = reader.line_num + 1
    return out.getvalue().encode()


def _raw_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        size = 0
        while block := file.read(_HEAD_BYTES):
            size += len(block)
            check_bytes(size, MAX_TEXT_BYTES)
        file.seek(0)
        return file.read()


def _whole_text(path: Path, options: Options, notes: list[str]) -> str:
    raw = _raw_bytes(path)
    encoding = options.encoding or _encoding_of(raw)
    if not options.encoding and not encoding.lower().startswith(("utf", "ascii")):
        notes.append(
            f"Read the text as {encoding}. If names look wrong, use read_table(path, encoding=…)."
        )
    return _decoded(raw, encoding)


def _laid_out(head: _Text, options: Options, size: int) -> Layout:
    layout = find_layout(head.rows, options.header)
    if layout.first_data_row >= len(head.rows):
        raise InputError("The file has a header but no rows of data. Export the table again.")
    _refuse_unnamed_fields(head, layout)
    # Judged by its first lines, and halved because later ones may be longer.
    rows = size * len(head.lines) // sum(map(len, head.lines)) // 2
    check_size(rows, len(layout.names))
    return layout


def _read_in_place(path: Path, options: Options) -> _Parsed | None:
    """Let polars parse a regular UTF-8 file straight from disk; None if it is not one."""
    with path.open("rb") as file:
        start = file.read(_HEAD_BYTES)
    if options.encoding or b"\0" in start or re.search(b"\r[^\n]", start):
        return None
    try:
        head = _Text(_decoded(start[: start.rfind(b"\n") + 1], "utf-8"), options)
        if len(head.rows) < 10 or not _is_regular(head):
            return None
    except InputError:
        return None
    layout = _laid_out(head, options, path.stat().st_size)
    direct, text = _direct_plan(head, layout, options), _Plan.all_text(layout)
    looser = direct.without_integers()
    # A first decimal or a text cell further down makes a parse fail, so assume less each time.
    for plan in [direct, *([looser] if text.types != looser.types != direct.types else []), text]:
        try:
            frame = _read_body(path, head, layout, plan)
        except pl.exceptions.PolarsError:
            continue
        # A row that says NA throughout is a row, but here it would look like a blank line.
        hides_rows = plan.missing and without_blank_rows(frame).height < frame.height
        if not hides_rows and not (plan.decimal == "," and _lost_points(frame, path, head, layout)):
            return frame, head, layout, plan
    return None


def _is_regular(head: _Text) -> bool:
    """Whether polars will split the lines as the csv module has."""
    loose_quote = re.compile(rf'(?:^|{re.escape(head.separator)}) +"')
    stray = any('"' in cell for row in head.rows for cell in row)
    return head.separator != " " and not stray and not any(map(loose_quote.search, head.lines))


def _read_decoded(path: Path, options: Options, notes: list[str]) -> _Parsed:
    text = _whole_text(path, options, notes)
    head = _Text(text, options)
    layout = _laid_out(head, options, len(text))
    plan = _Plan.all_text(layout)
    if _is_regular(head):
        with contextlib.suppress(pl.exceptions.PolarsError):
            return _read_body(text.encode(), head, layout, plan), head, layout, plan
    return _read_body(_rewritten(text, head, layout), head, layout, plan), head, layout, plan


def read_delimited(path: Path, options: Options, notes: list[str]) -> pl.DataFrame:
    check_bytes(path.stat().st_size, MAX_TEXT_BYTES)
    frame, head, layout, plan = _read_in_place(path, options) or _read_decoded(path, options, notes)
    check_size(*frame.shape)
    notes += layout.notes
    return finish(frame, options, notes, plan.decimal, points_may_group=head.separator == ";")
