"""Digests of content, in 64-bit integer arithmetic that no library release can change.

They are part of the verdict file's format: any change here needs a new format version.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints, places_within, slices, spanned
from .spellings import spelt_values

Digests = NDArray[np.uint64]
Words = Sequence[str]  # that mean "missing", besides those which always do

TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MISSING = np.uint64(0x7FF8000000000000)
_EXACT_INTEGERS = 2**53
_BLOCK_ROWS = 1 << 15  # keeps the working arrays in the processor's cache
_BLOCK_BYTES = 1 << 18
_PARSER_BITS = 12  # of a float's last bits, in which CSV parsers differ
_SINGLE_BITS = 29  # which a 64-bit float has and a 32-bit one lacks


def _mix(words: Digests) -> Digests:
    """SplitMix64's finaliser, in place."""
    words ^= words >> np.uint64(30)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words


def text_digests(texts: pl.Series) -> Digests:
    """Each text's bytes, plus one, weighted by a mixed word per position and summed."""
    texts = texts.fill_null("")
    lengths = texts.str.len_bytes().to_numpy().astype(np.intp)
    weights = _mix(np.arange(1, lengths.max(initial=0) + 1, dtype=np.uint64) * _GOLDEN)
    sums = np.zeros(len(texts), np.uint64)
    for part in slices(len(texts), int(lengths.sum()) // max(len(texts), 1), _BLOCK_BYTES):
        octets = np.frombuffer(texts[part].str.join("").item().encode(), np.uint8)
        sizes = lengths[part]
        firsts = np.cumsum(sizes) - sizes
        terms = weights[places_within(sizes)]
        terms *= octets + np.uint64(1)
        sums[part][sizes > 0] = np.add.reduceat(terms, firsts[sizes > 0])
    return _mix(sums)


def _rounded(words: Digests, dropped_bits: int) -> Digests:
    """Read as floats, whole numbers stay as they are and others lose their last bits."""
    values = words.view(np.float64)
    rounded = words + np.uint64(1 << (dropped_bits - 1))
    rounded &= ~np.uint64((1 << dropped_bits) - 1)
    with np.errstate(invalid="ignore"):
        return np.where(values != np.rint(values), rounded, words)


def _float_words(values: NDArray[np.float64]) -> Digests:
    values = values + 0.0  # -0 is 0
    words = _rounded(values.view(np.uint64), _PARSER_BITS)
    words[np.isnan(values)] = _MISSING
    return words


def _number_words(cells: pl.Series) -> Digests:
    values = cells.cast(pl.Float64).to_numpy()
    words = _float_words(values)
    if cells.dtype.is_integer():
        large = np.flatnonzero(np.abs(values) >= _EXACT_INTEGERS)
        if len(large):
            exact = cells.gather(large)
            rounded = exact.cast(pl.Float64).cast(exact.dtype, strict=False).ne_missing(exact)
            words[large[rounded.to_numpy()]] = text_digests(exact.filter(rounded).cast(pl.String))
    return words


def _text_words(cells: pl.Series, missing: Words) -> Digests:
    """Text that spells a value counts as that value: a reader's options decide which it is."""
    numbers = cells.cast(pl.Float64, strict=False)
    words = _number_words(numbers)
    long_integer = (numbers.abs() >= _EXACT_INTEGERS) & numbers.is_finite()
    long_at = long_integer.arg_true().to_numpy()
    if len(long_at):
        integers = cells.gather(long_at).cast(pl.Int128, strict=False)
        words[long_at] = _number_words(integers)
        numbers = numbers.clone().scatter(long_at[integers.is_null().to_numpy()], None)
    wordy = numbers.is_null() & (cells != "").fill_null(False)
    if wordy.any():
        texts = cells.filter(wordy)
        values = spelt_values(texts, missing)
        plain = values.is_null().to_numpy()
        words[wordy.to_numpy()] = np.where(plain, text_digests(texts), _number_words(values))
    return words


def _cell_words(cells: pl.Series, missing: Words = ()) -> Digests:
    cells, kind = cells.alias(""), cells.dtype  # polars takes a name such as ^a$ for a pattern
    if kind.is_numeric() or kind in (pl.Boolean, pl.Null):
        return _number_words(cells)
    if kind in (pl.Date, pl.Datetime):
        return _number_words(cells.dt.epoch("us"))
    if kind == pl.Duration:
        return _number_words(cells.dt.total_microseconds())
    if kind == pl.Time:
        return _number_words(cells.to_physical())
    if kind == pl.Binary:
        return text_digests(cells.bin.encode("hex"))
    if kind == pl.Struct:
        return row_digests(cells.struct.unnest(), cells.struct.fields)
    if kind in (pl.List, pl.Array):
        return _list_words(cells.arr.to_list() if kind == pl.Array else cells)
    if kind == pl.Object:  # an arbitrary object has no stable spelling
        return np.full(len(cells), _MISSING)
    return _text_words(cells.cast(pl.String), missing)


def _list_words(cells: pl.Series) -> Digests:
    sizes = cells.list.len().fill_null(0).to_numpy().astype(np.intp)
    filled = sizes > 0
    firsts = np.cumsum(sizes) - sizes
    positions = places_within(sizes)
    terms = _mix(_cell_words(cells.filter(filled).explode())[: len(positions)])
    terms += positions.astype(np.uint64) * _GOLDEN
    words = np.zeros(len(cells), np.uint64)
    words[filled] = np.add.reduceat(_mix(terms), firsts[filled])
    return words


def row_digests(frame: pl.DataFrame, columns: Sequence[str], missing: Words = ()) -> Digests:
    """A sum over the cells, each mixed with its column's name, so column order plays no part."""
    sums = np.zeros(frame.height, np.uint64)
    salts = text_digests(pl.Series(columns, dtype=pl.String))
    for name, salt in zip(columns, salts, strict=True):
        cells = frame.get_column(name)
        for part in slices(frame.height, 1, _BLOCK_ROWS):
            words = _mix(_cell_words(cells[part], missing))
            words ^= salt
            sums[part] += _mix(words)
    return sums


def ordered_sum(words: Digests) -> np.uint64:
    """A digest of a sequence."""
    steps = np.arange(len(words), dtype=np.uint64) * _GOLDEN
    return np.uint64(_mix(_mix(words.copy()) + steps).sum())


def column_digests(columns: Iterable[pl.Series]) -> Digests:
    """One for each column that varies, made from its cells in order and not from its name."""
    words = map(_cell_words, columns)
    sums = [ordered_sum(cells) for cells in words if (cells != cells[:1]).any()]
    return np.unique(np.array(sums, np.uint64))


def trimmed(cells: pl.Series) -> pl.Series:
    """Text without the spaces round it, which our reader drops and a frame keeps."""
    return cells.cast(pl.String).str.strip_chars()


def caseless(cells: pl.Series) -> pl.Series:
    return trimmed(cells).str.to_uppercase()


def value_words(columns: Sequence[pl.Series], missing: Words, *, fold: bool = False) -> Digests:
    """A line per column, the same in 32-bit floats; with `fold`, in any case and padding too."""
    words = np.zeros((len(columns), len(columns[0]) if columns else 0), np.uint64)
    by_type: dict[pl.DataType, list[int]] = {}
    for at, cells in enumerate(columns):
        by_type.setdefault(cells.dtype, []).append(at)
    for kind, group in by_type.items():  # most verdicts are on one row, so calls are the cost
        cells = pl.concat([columns[at] for at in group])
        if fold and kind in TEXT_TYPES:
            cells = caseless(cells)
        words[group] = _cell_words(cells, missing).reshape(len(group), -1)
    return _rounded(words, _SINGLE_BITS)


def is_trivial(words: Digests) -> Bools:
    """Zero or missing, as in the rows that unrelated tables share."""
    return np.asarray((words == 0) | (words == _MISSING))


def paired(first: Digests, second: Digests) -> Digests:
    return _mix(_mix(first.copy()) ^ second)


def run_digests(digests: Digests, length: int) -> Digests:
    """One for each stretch of `length` consecutive items, which is a power of two."""
    for doubling in range(length.bit_length() - 1):
        digests = paired(digests[: -(1 << doubling)], digests[1 << doubling :])
    return digests


def to_hex(digests: Digests) -> list[str]:
    return digests.astype(">u8").tobytes().hex(" ", 8).split()


def from_hex(texts: Sequence[str]) -> Digests:
    return np.frombuffer(bytes.fromhex("".join(texts)), ">u8").astype(np.uint64)


class DigestIndex:
    """Finds items by digest, and tells equal ones, twins, apart by their order of occurrence."""

    def __init__(self, digests: Digests) -> None:
        self.digests = digests
        by_digest = pl.DataFrame({"digest": digests}).with_row_index("item")
        by_digest = by_digest.sort("digest", maintain_order=True)
        self._ascending: Digests = by_digest["digest"].to_numpy()
        self._items = by_digest["item"].to_numpy()

    @cached_property
    def _positions(self) -> Ints:
        positions = np.empty_like(self._items)
        positions[self._items] = np.arange(len(self._items))
        return positions

    def occurrences(self, items: Ints) -> Ints:
        firsts = np.searchsorted(self._ascending, self.digests[items])
        return np.asarray(self._positions[items] - firsts, np.intp)

    def count(self, digests: Digests) -> Ints:
        firsts = self._ascending.searchsorted(digests)
        return self._ascending.searchsorted(digests, "right") - firsts

    def find(self, digests: Digests, occurrences: Ints | int = 0) -> Ints:
        """The item with each digest and occurrence, or -1."""
        positions = np.searchsorted(self._ascending, digests) + occurrences
        inside = np.clip(positions, 0, len(self._ascending) - 1)
        found = (positions == inside) & (self._ascending[inside] == digests)
        return np.where(found, self._items[inside].astype(np.intp), -1)

    def equal_to(self, digests: Digests) -> Ints:
        """Every item with each digest, in order."""
        firsts = self._ascending.searchsorted(digests)
        return self._items[spanned(firsts, firsts + self.count(digests))]

    def distinct(self) -> tuple[Digests, Ints]:
        """The digests in ascending order, and how often each occurs."""
        is_first = np.ones(len(self._ascending), bool)
        is_first[1:] = self._ascending[1:] != self._ascending[:-1]
        firsts = np.flatnonzero(is_first)
        return self._ascending[firsts], np.diff(firsts, append=len(is_first))
