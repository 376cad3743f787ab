"""Rows are matched by id if both sides have one, and otherwise by their content and index."""

import hashlib
import os
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ...identity import DataDescription, Found, Identity, Names, Scope, find_twins, twin_names
from ...identity.digests import (
    TEXT_TYPES,
    DigestIndex,
    Digests,
    Words,
    caseless,
    column_digests,
    is_trivial,
    paired,
    row_digests,
    text_digests,
    trimmed,
    value_words,
)
from ...identity.overlap import (
    MOSTLY,
    NEARLY_ALL,
    Match,
    census_of,
    match_of,
    run_sample,
    shares_runs,
)
from ...support.arrays import Bools, Ints
from ..names import unpatterned
from ..values.durations import holds_durations, parse_durations
from ..values.numbers import MISSING_WORDS
from .by_id import ColumnsById
from .observed import agreement, meter_overlap, observed

MISSING = sorted(MISSING_WORDS)
PROBE_ROWS = 256  # spread over the table, for what need not be exact
TELLING_COLUMNS = 3  # rows of fewer cells recur in other data, so a partial overlap proves nothing
MOST_WHOLE_COLUMNS = 4  # each costs a pass, and it is enough that one of them is left as it was
FIRST_ROWS = 64  # in `column_digests`; fixed by format 1


class TableIdentity(Identity):
    """`ids` bears the id column's name, and `measured` names the screened numeric columns."""

    def __init__(
        self,
        frame: pl.DataFrame,
        index: pl.DataFrame | None,
        path: Path | None,
        ids: pl.Series | None,
        measured: Sequence[str],
    ) -> None:
        super().__init__(None if ids is None else unpatterned(ids))
        self._frame, self._path, self._measured = frame, path, sorted(measured)
        self._id_column = None if ids is None else ids.name
        self._columns = sorted(frame.columns)
        levels = [] if index is None else index.get_columns()
        self._index = sorted(level.name for level in levels if level.name not in self._columns)
        others = levels if ids is None else [ids, *levels]
        self._cells = {cells.name: unpatterned(cells) for cells in (*others, *frame.get_columns())}
        self._digests: dict[tuple[object, ...], DigestIndex] = {}

    def after(self, earlier: Identity | None) -> Identity:
        """`earlier` if it is just the same, or else this with the digests that it can lend."""
        if isinstance(earlier, TableIdentity) and earlier._frame is self._frame:
            if (earlier._id_column, earlier._measured) == (self._id_column, self._measured):
                return earlier
            self._digests = earlier._digests
        return self

    # Naming

    @cached_property
    def description(self) -> DataDescription:
        rows = self._rows(self._columns)
        sample, tally = census_of(rows)
        more: dict[str, Any] = {}
        if tally["singles"] < NEARLY_ALL * tally["height"]:
            more["run_sample"], more["run_length"] = run_sample(rows)
        if self._index:
            more["index_sample"], more["index_tally"] = census_of(self._by_content)
        if self._ids is not None:
            by_id = self._columns_by_id(MISSING)
            sums, more["id_column_bits"] = by_id.summary(by_id.sample)
            more["id_column_digests"] = np.array([*sums.values()], np.uint64)
            more |= {"id_sample": by_id.sample, "id_rounded_digests": by_id.rounded()}
            more |= {"measured": self._measured, "categories": self._categories()}
        return DataDescription(
            columns=self._columns,
            id_column=self._id_column,
            missing=MISSING,
            index=self._index,
            sample=sample,
            tally=tally,
            source=self._source,
            column_digests=self._first_rows,
            whole_column_digests=self._whole_columns(MOST_WHOLE_COLUMNS),
            **more,
        )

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
                cells = [self._as_values(name, items) for name in columns]
                words = value_words(cells, data.missing, fold=key == "category_digests")
                salts = text_digests(pl.Series(columns, dtype=pl.String))[:, None]
                names[key] = paired(words.reshape(-1, len(items)), salts).sum(axis=0)
        return names

    def _as_values(self, name: str, items: Ints) -> pl.Series:
        """A duration counts as its seconds, whether it is typed or written out."""
        cells = self._cells[name][items]
        if name not in self._durations:
            return cells
        seconds = parse_durations(cells)[0]
        return seconds if cells.dtype != pl.String else seconds.cast(pl.String).fill_null(cells)

    @cached_property
    def _durations(self) -> set[str]:
        return {name for name, cells in self._cells.items() if holds_durations(cells)}

    def _categories(self) -> list[str]:
        """Columns of words that repeat, as remarks, names and dates in text do not."""
        found = []
        for name, cells in self._spread(sorted(set(self._columns) - set(self._measured))).items():
            if cells.dtype in (*TEXT_TYPES, pl.Boolean):
                words = cells.drop_nulls().cast(pl.String)
                wordy = words.str.contains(r"^\s*\p{L}").sum()
                if 1 < words.n_unique() <= MOSTLY * len(words) <= wordy:
                    found.append(name)
        return found

    # Finding items

    def locate(self, earlier: DataDescription, names: Names, scope: Scope) -> Found:
        if earlier.columns is None:
            return Found.nowhere(names)
        if "ids" in names and self._has_ids_of(earlier):
            return self._locate_by_id(earlier, names, scope)
        columns, prefix = earlier.columns, ""
        if "index_digests" in names and self._has(earlier.index):
            columns, prefix = columns + earlier.index, "index_"
        items = Found.nowhere(names).items
        for rows in self._readings(columns, earlier):
            items = np.where(items < 0, find_twins(rows, names, prefix), items)
        return Found.unchanged(items)

    def candidates(self, earlier: DataDescription, names: Names) -> Iterator[Ints]:
        """In a part of a table, every row that `locate` might choose in the whole: twins too."""
        if "ids" in names and self._has_ids_of(earlier):
            yield self._ids_as_values.equal_to(_id_words(names["ids"].tolist()))
        elif earlier.columns:
            for rows in self._readings(earlier.columns, earlier):
                yield rows.equal_to(names["digests"])

    def _locate_by_id(self, earlier: DataDescription, names: Names, scope: Scope) -> Found:
        items = self._items_with_ids(names["ids"])
        if (items < 0).any():  # perhaps spelt otherwise now: 7 for 007, or in capitals
            spelt = _id_words(names["ids"].tolist())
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
            if len(sample) and (readings := self._readings(columns, earlier)):
                lone = meter_overlap(self._cells[columns[0]]) if len(columns) == 1 else 0
                chance = lone or self._coincidence(columns)
                best = max(best, *(match_of(sample, tally, rows, chance) for rows in readings))
        if best == Match.IF_RULED and len(earlier.columns) < TELLING_COLUMNS:
            best = Match.DOUBTFUL
        best = max(best, self._compare_first_rows(earlier))
        if best == Match.SAME or self._shares_runs(earlier):
            return Match.SAME
        if len(earlier.id_sample) and self._has_ids_of(earlier):
            by_id = self._columns_by_id(earlier.missing)
            by_ids = by_id.compare(earlier, self._observed)
            revised = by_ids == Match.DOUBTFUL and self._may_be_recomputed(earlier)
            best = max(best, Match.REVISED if revised else by_ids)
        as_tall = earlier.tally is not None and earlier.tally["height"] == self._frame.height
        if best < Match.DOUBTFUL and as_tall:  # perhaps sorted, and with a column changed
            kept = np.isin(earlier.whole_column_digests, self._whole_columns()).any()
            return Match.DOUBTFUL if kept else best
        return best

    def _may_be_recomputed(self, earlier: DataDescription) -> bool:
        """With one observed column, nothing in the data tells that from another sensor's."""
        elsewhere = len({self._source, earlier.source} - {None}) > 1
        lone = len(self._observed - {self._id_column}) <= 1
        return lone and self._has(earlier.measured) and not elsewhere

    def _has_ids_of(self, earlier: DataDescription) -> bool:
        """From the same column, which may have been renamed."""
        then, now = earlier.id_column, self._id_column
        if then is None or now is None:
            return False
        return then == now or not (then in self._cells or now in (earlier.columns or []))

    def _whole_columns(self, most: int | None = None) -> Digests:
        """A digest for each observed column, whatever the order of the rows."""
        names = [name for name in self._columns if name in self._observed][:most]
        sums = [row_digests(self._frame, [name], MISSING).sum() for name in names]
        return np.array(sums, np.uint64)

    def distinctive(self, items: Ints) -> Bools:
        words = value_words([self._cells[name][items] for name in self._columns], MISSING)
        return np.asarray((~is_trivial(words)).sum(axis=0) >= min(2, len(self._columns)))

    def _coincidence(self, columns: list[str]) -> float:
        """The chance that other data, laid out as this is, has the same row in the same place."""
        seen = [name for name in columns if name in self._observed]
        if len(columns) in (1, len(seen)):
            return 0
        return agreement([*self._spread(seen).values()], MISSING)

    @cached_property
    def _observed(self) -> set[str]:
        return observed(self._cells, MISSING)

    def _shares_runs(self, earlier: DataDescription) -> bool:
        """Where single rows recur by chance, long stretches of them do not."""
        columns, sample, length = earlier.columns or [], earlier.run_sample, earlier.run_length
        readings = self._readings(columns, earlier) if length else []
        chance = self._coincidence(columns) if readings else 1
        return any(shares_runs(sample, length, rows, chance) for rows in readings)

    def _compare_first_rows(self, earlier: DataDescription) -> Match:
        shared = int(np.isin(earlier.column_digests, self._first_rows).sum())
        fewer = min(len(earlier.column_digests), len(self._first_rows))
        named = earlier.id_column is not None
        # With no id named, one of the unchanged columns may only be a counter.
        mostly = shared > 0 and 2 * shared >= fewer + (not named)
        if self._source is not None and self._source == earlier.source:
            return Match.SAME if mostly else Match.OTHER
        # Elsewhere, a column with other values may be what makes this another data set.
        telling = np.isin(earlier.column_digests, self._first_of(self._observed)).any()
        renamed = not self._has(earlier.columns or [])
        if telling and shared == fewer and (named or shared > 1 or renamed):
            return Match.SAME
        return Match.DOUBTFUL if mostly else Match.OTHER

    @cached_property
    def _source(self) -> str | None:
        """A digest, since verdict files are passed around and a path names its owner."""
        if self._path is None:
            return None
        return hashlib.sha256(os.fsencode(self._path.resolve())).hexdigest()[:16]

    @cached_property
    def _first_rows(self) -> Digests:
        """Without the ids, which two data sets may well have in common."""
        return self._first_of(self._cells)

    def _first_of(self, names: Container[str]) -> Digests:
        columns = self._beside_ids().items()
        return column_digests(cells[:FIRST_ROWS] for name, cells in columns if name in names)

    def _columns_by_id(self, missing: Words) -> ColumnsById:
        return ColumnsById(self._beside_ids(), self._ids_as_values, missing)

    # This table's cells and digests

    def _has(self, columns: Sequence[str]) -> bool:
        return all(name in self._cells for name in columns)

    def _beside_ids(self) -> dict[str, pl.Series]:
        return {name: self._cells[name] for name in self._columns if name != self._id_column}

    def _spread(self, columns: Sequence[str]) -> dict[str, pl.Series]:
        height = self._frame.height
        rows = np.linspace(0, height - 1, min(height, PROBE_ROWS)).astype(np.intp)
        return {name: self._cells[name][rows] for name in columns}

    @cached_property
    def _trimmed(self) -> dict[str, pl.Series]:
        """The columns that have spaces round their text, without them."""
        texts = {name: cells for name, cells in self._cells.items() if cells.dtype in TEXT_TYPES}
        pairs = ((name, cells.cast(pl.String), trimmed(cells)) for name, cells in texts.items())
        return {name: bare for name, typed, bare in pairs if (typed != bare).any()}

    def _rows(
        self, columns: Sequence[str], missing: Words = MISSING, *, padded: bool = False
    ) -> DigestIndex:
        key = (tuple(columns), tuple(missing), padded)
        if key not in self._digests:
            cells = self._cells if padded else self._cells | self._trimmed
            frame = pl.DataFrame({name: cells[name] for name in columns})
            self._digests[key] = DigestIndex(row_digests(frame, columns, missing))
        return self._digests[key]

    def _readings(self, columns: Sequence[str], earlier: DataDescription) -> list[DigestIndex]:
        """The digests made as the earlier ones were, if they can be.

        A word that the earlier list lacks was text if it came in a frame and missing if in a file.
        Format 1 kept the spaces round a frame's text.
        """
        if not self._has(columns):
            return []
        lists = dict.fromkeys([tuple(earlier.missing), tuple(MISSING)])
        paddings = (False, True) if self._trimmed else (False,)
        return [self._rows(columns, words, padded=each) for words in lists for each in paddings]

    @property
    def _by_content(self) -> DigestIndex:
        return self._rows(self._columns + self._index)

    @cached_property
    def _ids_as_values(self) -> DigestIndex:
        assert self._ids is not None
        return DigestIndex(_id_words(self._ids))


def _id_words(ids: pl.Series | list[str]) -> Digests:
    return row_digests(caseless(pl.Series("id", ids, pl.String)).to_frame(), ["id"])
