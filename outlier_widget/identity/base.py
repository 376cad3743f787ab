"""What a verdict file says about data and items, and what each kind of data must answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..support.arrays import Bools, Ints
from .digests import DigestIndex, Digests, text_digests, to_hex
from .overlap import Census, Match

#: Parallel arrays that identify some items, by the keys that docs/reference/verdict-files.md lists.
Names = dict[str, NDArray[Any]]


def _no_digests() -> Digests:
    return np.empty(0, np.uint64)


@dataclass(frozen=True, eq=False, kw_only=True)
class DataDescription:
    """How the names that cite it were made, and how to know the data again."""

    columns: list[str] | None = None  # None for images
    id_column: str | None = None
    missing: list[str] = field(default_factory=list)
    measured: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    index: list[str] = field(default_factory=list)
    sample: Digests
    tally: Census | None = None
    index_sample: Digests = field(default_factory=_no_digests)
    index_tally: Census | None = None
    run_sample: Digests = field(default_factory=_no_digests)
    run_length: int = 0
    id_sample: Digests = field(default_factory=_no_digests)
    id_column_digests: Digests = field(default_factory=_no_digests)
    id_rounded_digests: Digests = field(default_factory=_no_digests)
    id_column_bits: dict[str, str] = field(default_factory=dict)
    column_digests: Digests = field(default_factory=_no_digests)
    whole_column_digests: Digests = field(default_factory=_no_digests)
    source: str | None = None
    copies: dict[str, list[str]] = field(default_factory=dict)


class Scope(NamedTuple):
    """The values that a verdict is about: these columns, and for `whole` the screened ones too."""

    columns: tuple[str, ...]
    whole: bool


class Found(NamedTuple):
    """Where named items are now (-1: not in this data), and whether their values changed."""

    items: Ints
    stale: Bools

    @staticmethod
    def unchanged(items: Ints) -> "Found":
        return Found(items, np.zeros(len(items), bool))

    @staticmethod
    def nowhere(names: Names) -> "Found":
        return Found.unchanged(np.full(len(names["digests"]), -1))


class Identity(ABC):
    """One data set's side of the matching."""

    def __init__(self, ids: pl.Series | None) -> None:
        self._ids = ids

    @property
    @abstractmethod
    def description(self) -> DataDescription:
        """The line that new verdicts cite."""

    @abstractmethod
    def probe(self) -> Digests:
        """The digests of some items, cheap to make, for a new file's name."""

    @abstractmethod
    def compare(self, earlier: DataDescription) -> Match:
        """Whether this is the data described, perhaps sorted, filtered, extended or edited."""

    @abstractmethod
    def distinctive(self, items: Ints) -> Bools:
        """Whether other data is unlikely to hold the same item, as it may a blank one."""

    @abstractmethod
    def name(self, items: Ints, scope: Scope) -> Names: ...

    @abstractmethod
    def locate(self, earlier: DataDescription, names: Names, scope: Scope) -> Found: ...

    @property
    @abstractmethod
    def _by_content(self) -> DigestIndex:
        """A digest per item."""

    def fingerprints(self, items: Ints) -> pl.Series:
        """A text per item by which it is found again with no id, through a spreadsheet."""
        if not len(items):
            return pl.Series(dtype=pl.String)
        names = twin_names(self._by_content, items)
        parts = pl.DataFrame(names | {"digests": to_hex(names["digests"])})
        return parts.select(pl.format("f{}-{}-{}", *names)).to_series()

    def items_with_fingerprints(self, texts: pl.Series) -> Ints:
        parts = texts.cast(pl.String).str.extract_groups(r"^f([0-9a-f]{16})-(\d{1,9})-(\d{1,9})$")
        digests, occurrences, twins = parts.struct.unnest().fill_null("0")
        names = {
            "digests": digests.str.to_integer(base=16, dtype=pl.UInt64).to_numpy(),
            "occurrences": occurrences.cast(pl.Int64).to_numpy(),
            "twins": twins.cast(pl.Int64).to_numpy(),
        }
        return find_twins(self._by_content, names)

    @cached_property
    def _id_index(self) -> DigestIndex:
        assert self._ids is not None
        return DigestIndex(text_digests(self._ids))

    def _items_with_ids(self, ids: NDArray[Any]) -> Ints:
        return self._id_index.find(text_digests(pl.Series(ids.tolist(), dtype=pl.String)))

    def _id_names(self, items: Ints) -> Names:
        return {} if self._ids is None else {"ids": self._ids.gather(items).to_numpy()}


def twin_names(index: DigestIndex, items: Ints, prefix: str = "") -> Names:
    """Each item's digest, its place among its twins, and how many twins there are.

    If the items include all of them, it does not matter which is which, and the count is 0.
    """
    digests = index.digests[items]
    twins = index.count(digests)
    if (twins > 1).any():
        _, which, named = np.unique(digests, return_inverse=True, return_counts=True)
        twins[named[which] == twins] = 0
    twins[twins == 1] = 0
    names = {"digests": digests, "occurrences": index.occurrences(items), "twins": twins}
    return {prefix + key: values for key, values in names.items()}


def find_twins(index: DigestIndex, names: Names, prefix: str = "") -> Ints:
    """Once a twin is gone, nothing says which of them are left, so none is taken."""
    digests = names[prefix + "digests"]
    items = index.find(digests, names[prefix + "occurrences"])
    return np.where(index.count(digests) >= names.get(prefix + "twins", 0), items, -1)
