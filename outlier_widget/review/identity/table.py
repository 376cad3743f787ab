"""Rows are matched by id if both sides have one, and otherwise by their content and index."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from ...support.arrays import Bools, Ints
from ...tables import Table
from ...tables.numbers import MISSING_WORDS
from .base import DataDescription, Found, Identity, Names, Scope, find_twins, twin_names
from .columns import ColumnsById
from .digests import (
    DigestIndex,
    Digests,
    Words,
    column_digests,
    is_trivial,
    paired,
    row_digests,
    run_digests,
    text_digests,
    value_words,
)
from .overlap import MOSTLY, NEARLY_ALL, Match, compared, overlap, sample_of

MISSING = sorted(MISSING_WORDS)
PROBE_ROWS = 256  # spread over the table, for what need not be exact
TELLING_COLUMNS = 3  # rows of fewer cells recur in other data, so a partial overlap proves nothing
FIRST_ROWS = 64  # in `column_digests`; fixed by format 1


class TableIdentity(Identity):
    """`ids` bears the id column's name, and `measured` names the screened numeric columns."""

    def __init__(self, table: Table, ids: pl.Series | None, measured: Sequence[str]) -> None:
        super().__init__(ids)
        self._table, self._measured = table, sorted(measured)
        self._id_column = None if ids is None else ids.name
        self._columns = sorted(table.frame.columns)
        levels = [] if table.index is None else table.index.get_columns()
        self._index = sorted(level.name for level in levels if level.name not in self._columns)
        others = levels if ids is None else [ids, *levels]
        self._cells = {cells.name: cells for cells in (*others, *table.frame.get_columns())}
        self._digests: dict[tuple[tuple[str, ...], ...], DigestIndex] = {}

    @classmethod
    def of(
        cls, table: Table, ids: pl.Series | None, measured: Sequence[str], earlier: Identity | None
    ) -> "TableIdentity":
        new = cls(table, ids, measured)
        if isinstance(earlier, cls) and earlier._table is table:
            if (earlier._id_column, earlier._measured) == (new._id_column, new._measured):
                return earlier
            new._digests = earlier._digests
        return new

    # Naming

    @cached_property
    def description(self) -> DataDescription:
        rows = self._rows(self._columns)
        sample, tally = sample_of(rows)
        found = DataDescription(
            columns=self._columns,
            id_column=self._id_column,
            missing=MISSING,
            index=self._index,
            sample=sample,
            tally=tally,
            source=self._source,
            column_digests=self._first_rows,
        )
        if tally["singles"] < NEARLY_ALL * tally["height"]:
            found = replace(found, run_sample=_run_sample(rows))
        if self._index:
            sample, tally = sample_of(self._by_content)
            found = replace(found, index_sample=sample, index_tally=tally)
        if self._ids is None:
            return found
        by_id = self._columns_by_id(MISSING)
        sums, bits = by_id.summary(by_id.sample)
        found = replace(found, id_sample=by_id.sample, id_column_digests=sums, id_column_bits=bits)
        found = replace(found, id_rounded_digests=by_id.rounded())
        return replace(found, measured=self._measured, categories=self._categories())

    def probe(self) -> Digests:
        return row_digests(pl.DataFrame(self._spread(self._columns)), self._columns)

    def name(self, items: Ints, scope: Scope) -> Names:
        names = twin_names(self._rows(self._columns), items) | self._id_names(items)
        if self._index:
            names |= twin_names(self._by_content, items, "index_")
        return names if self._ids is None else names | self._values(self.description, items, scope)

    def _values(self, data: DataDescription, items: Ints, scope: Scope) -> Names:
        """Digests of what a verdict is about, as far as this table has those columns."""
        groups = {"value_digests": sorted({*scope.columns, *(data.measured * scope.whole)})}
        if scope.whole and data.categories:
            groups["category_digests"] = data.categories
        names = {}
        for key, columns in groups.items():
            if self._has(columns):
                cells = [self._cells[name][items] for name in columns]
                words = value_words(cells, data.missing, fold=key == "category_digests")
                salts = text_digests(pl.Series(columns, dtype=pl.String))[:, None]
                names[key] = paired(words.reshape(-1, len(items)), salts).sum(axis=0)
        return names

    def _categories(self) -> list[str]:
        """Columns of words that repeat, as remarks, names and dates in text do not."""
        found = []
        for cells in self._spread(sorted(set(self._columns) - set(self._measured))):
            if cells.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean):
                words = cells.drop_nulls().cast(pl.String)
                wordy = words.str.contains(r"^\s*\p{L}").sum()
                if 1 < words.n_unique() <= MOSTLY * len(words) <= wordy:
                    found.append(cells.name)
        return found

    # Finding items

    def locate(self, earlier: DataDescription, names: Names, scope: Scope) -> Found:
        if earlier.columns is None:
            return Found.nowhere(names)
        if "ids" in names and earlier.id_column == self._id_column:
            return self._locate_by_id(earlier, names, scope)
        columns, prefix = earlier.columns, ""
        if "index_digests" in names and self._has(earlier.index):
            columns, prefix = columns + earlier.index, "index_"
        items = Found.nowhere(names).items
        for rows in self._readings(columns, earlier):
            items = np.where(items < 0, find_twins(rows, names, prefix), items)
        return Found.unchanged(items)

    def _locate_by_id(self, earlier: DataDescription, names: Names, scope: Scope) -> Found:
        items = self._items_with_ids(names["ids"])
        if (items < 0).any():  # perhaps spelt otherwise now: 7 for 007, or in capitals
            spelt = _id_words(pl.Series(names["ids"].tolist(), dtype=pl.String))
            alone = self._ids_as_values.count(spelt) == 1
            items = np.where((items < 0) & alone, self._ids_as_values.find(spelt), items)
        stale = items >= 0
        for rows in self._readings(earlier.columns or [], earlier):
            stale &= rows.digests[items] != names["digests"]
        if "value_digests" in names and len(changed := np.flatnonzero(stale)):
            now = self._values(earlier, items[changed], scope)
            if "value_digests" in now:
                differing = [now[key] != names[key][changed] for key in now.keys() & names.keys()]
                stale[changed] = np.any(differing, axis=0)
        return Found(items, stale)

    # Knowing the data again

    def compare(self, earlier: DataDescription) -> Match:
        if earlier.columns is None:
            return Match.OTHER
        best = Match.OTHER
        for columns, sample, tally in (
            (earlier.columns, earlier.sample, earlier.tally),
            (earlier.columns + earlier.index, earlier.index_sample, earlier.index_tally),
        ):
            for rows in self._readings(columns, earlier) if len(sample) else ():
                best = max(best, overlap(sample, tally, rows, self._coincidence(columns)))
        if best == Match.IF_RULED and len(earlier.columns) < TELLING_COLUMNS:
            best = Match.DOUBTFUL
        best = max(best, self._compare_first_rows(earlier))
        if best == Match.SAME or self._shares_runs(earlier):
            return Match.SAME
        if len(earlier.id_sample) and earlier.id_column == self._id_column:
            return max(best, self._columns_by_id(earlier.missing).compare(earlier))
        return best

    def distinctive(self, items: Ints) -> Bools:
        words = value_words([self._cells[name][items] for name in self._columns], MISSING)
        return np.asarray((~is_trivial(words)).sum(axis=0) >= min(2, len(self._columns)))

    def _coincidence(self, columns: list[str]) -> float:
        """The chance that two rows agree but for a key, such as a counter that other data has."""
        cells = self._spread(columns)
        words = value_words(cells, MISSING)
        count = words.shape[1]
        keys = (
            at
            for at, line in enumerate(words)
            if not cells[at].dtype.is_float() and len(np.unique(line)) == count
        )
        if (key := next(keys, None)) is None or min(words.shape) < 2:
            return 0
        rest = paired(np.delete(words, key, 0), np.arange(len(cells) - 1, dtype=np.uint64)[:, None])
        sizes = np.unique(rest.sum(axis=0), return_counts=True)[1]
        return float((sizes * (sizes - 1)).sum() / (count * (count - 1)))

    def _shares_runs(self, earlier: DataDescription) -> bool:
        """Where single rows recur by chance, long stretches of them do not."""
        for rows in (
            self._readings(earlier.columns or [], earlier) if len(earlier.run_sample) else ()
        ):
            own = _run_sample(rows)
            if (
                np.isin(earlier.run_sample, own).sum()
                >= MOSTLY * compared(earlier.run_sample, own)
                > 0
            ):
                return True
        return False

    def _compare_first_rows(self, earlier: DataDescription) -> Match:
        shared = int(np.isin(earlier.column_digests, self._first_rows).sum())
        fewer = min(len(earlier.column_digests), len(self._first_rows))
        named = earlier.id_column is not None
        # With no id named, one of the unchanged columns may only be a counter.
        mostly = shared > 0 and 2 * shared >= fewer + (not named)
        if self._source is not None and self._source == earlier.source:
            return Match.SAME if mostly else Match.OTHER
        # Elsewhere, a column with other values may be what makes this another data set.
        if 0 < shared == fewer and (named or shared > 1 or not self._has(earlier.columns or [])):
            return Match.SAME
        return Match.DOUBTFUL if mostly else Match.OTHER

    @cached_property
    def _source(self) -> str | None:
        """A digest, since verdict files are passed around and a path names its owner."""
        if self._table.path is None:
            return None
        return hashlib.sha256(os.fsencode(self._table.path.resolve())).hexdigest()[:16]

    @cached_property
    def _first_rows(self) -> Digests:
        """Without the ids, which two data sets may well have in common."""
        return column_digests(pl.DataFrame([cells[:FIRST_ROWS] for cells in self._beside_ids()]))

    def _columns_by_id(self, missing: Words) -> ColumnsById:
        return ColumnsById(self._beside_ids(), self._ids_as_values, missing)

    # This table's cells and digests

    def _has(self, columns: Sequence[str]) -> bool:
        return all(name in self._cells for name in columns)

    def _beside_ids(self) -> list[pl.Series]:
        return [self._cells[name] for name in self._columns if name != self._id_column]

    def _spread(self, columns: Sequence[str]) -> list[pl.Series]:
        height = len(self._table)
        rows = np.linspace(0, height - 1, min(height, PROBE_ROWS)).astype(np.intp)
        return [self._cells[name][rows] for name in columns]

    def _rows(self, columns: Sequence[str], missing: Words = MISSING) -> DigestIndex:
        key = (tuple(columns), tuple(missing))
        if key not in self._digests:
            frame = pl.DataFrame({name: self._cells[name] for name in columns})
            self._digests[key] = DigestIndex(row_digests(frame, columns, missing))
        return self._digests[key]

    def _readings(self, columns: Sequence[str], earlier: DataDescription) -> list[DigestIndex]:
        """The digests made as the earlier ones were, if they can be.

        A word that the earlier list lacks was text if it came in a frame and missing if in a file.
        """
        if not self._has(columns):
            return []
        lists = dict.fromkeys([tuple(earlier.missing), tuple(MISSING)])
        return [self._rows(columns, missing) for missing in lists]

    @property
    def _by_content(self) -> DigestIndex:
        return self._rows(self._columns + self._index)

    @cached_property
    def _ids_as_values(self) -> DigestIndex:
        assert self._ids is not None
        return DigestIndex(_id_words(self._ids))


def _id_words(ids: pl.Series) -> Digests:
    return row_digests(ids.str.strip_chars().str.to_uppercase().to_frame("id"), ["id"])


def _run_sample(rows: DigestIndex) -> Digests:
    return sample_of(DigestIndex(run_digests(rows.digests)))[0]
