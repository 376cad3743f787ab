"""Screens a table too large for memory: fit on a seeded sample, then score every batch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..errors import InputError
from ..support.arrays import Ints
from ..support.progress import progress_meter
from ..support.workers import run_batches
from ..tables import Table, numeric_columns
from ..tables.scan import HeldRows, Scan, reading
from .base import Counts, checked_rows
from .frames import columns_frame, missing_counts
from .limits import FrozenScreening, Limits
from .prepare import listed
from .ranking import descending
from .settings import Settings
from .tables import TableScreening

SAMPLE_CELLS = 2_000_000
WORST_CELLS = 1_000_000
LEAST_HELD = 5_000  # of the sample, and of the worst rows, however wide the table
ROWS_PER_GROUP = 20  # so that the sample misses no group
CODE_REPEATS = 10  # of a column's extreme, enough to tell whether it is a missing-value code
LEAST_VALUES = 50  # a column with fewer in the sample is sparse


@dataclass(frozen=True)
class Tally:
    """What is kept of a scored batch. `keys` sort as the scores do, in four bytes a row."""

    keys: Ints
    counts: Counts
    outliers: Ints
    missing: dict[str, Ints]
    sentinels: pl.DataFrame


class StreamedScreening(FrozenScreening):
    """Holds the worst rows and a sample. Its counts and frames still cover every row."""

    def __init__(
        self, scan: Scan, limits: Limits, sample: Ints, fit: TableScreening | None, executor: Any
    ) -> None:
        self._scan, self._fit, self._executor = scan, fit, executor
        tallies = list(_tallies(scan, limits, executor))
        self._keys = np.concatenate([tally.keys for tally in tallies])
        self._tallies = [replace(tally, keys=self._keys[:0]) for tally in tallies]
        del tallies
        worst = _highest(self._keys, max(LEAST_HELD, WORST_CELLS // scan.width))
        self._positions = np.union1d(sample, worst)
        frame = scan.gather(self._positions, "Collecting the worst rows")
        table = HeldRows(frame, frame, scan.path, scan=scan, positions=self._positions)
        whole = len(sample) == scan.height
        super().__init__(limits, table, None if whole else self._positions.searchsorted(sample))
        if fit:
            self.settings = fit.settings
            notes = {"column_notes": fit.data.column_notes, "notes": fit.notes}
            self.data = replace(self.data, **notes)  # type: ignore[arg-type]
        if not whole:
            fitted = "The fences and fits come from" if fit else "The box plots show"
            self.sampling = (
                f"All {scan.height:,} rows were scored. {fitted} a seeded sample of "
                f"{len(sample):,}; the views hold that sample and the worst {len(worst):,} rows."
            )

    @classmethod
    def by_settings(cls, scan: Scan, settings: Settings, executor: Any) -> Self:
        sample = _sample_rows(scan, settings.seed)
        if not scan.fits_in_memory:
            sample = np.union1d(sample, _telling_rows(scan, listed(settings.by)))
        frame = scan.gather(sample, "Sampling")
        excluded = checked_rows(settings.exclude or (), scan.height)
        within = replace(settings, exclude=np.flatnonzero(np.isin(sample, excluded)).tolist())
        labels = {} if scan.fits_in_memory else _counters(scan, frame, settings)
        fit = TableScreening.of(Table(frame, frame), within, labels)
        limits = fit.limits()
        fit.settings = settings
        return cls(scan, limits, sample, fit, executor)

    @classmethod
    def by_limits(cls, scan: Scan, limits: Limits, executor: Any) -> Self:
        return cls(scan, limits, _sample_rows(scan, 0), None, executor)

    def with_settings(self, **changes: Any) -> Self:
        """Any change reads the whole table again."""
        if self._fit is None:
            return super().with_settings(**changes)
        return self.by_settings(self._scan, self.settings.changed(**changes), self._executor)

    def python_line(self) -> str:
        return TableScreening.python_line(self) if self._fit else super().python_line()

    def rows_of(self, items: ArrayLike) -> Ints:
        return self._positions[np.asarray(items, dtype=np.int64)]

    def items_of(self, rows: ArrayLike) -> Ints:
        wanted = checked_rows(rows, self._scan.height)
        items = np.minimum(self._positions.searchsorted(wanted), len(self._positions) - 1)
        if (absent := wanted[self._positions[items] != wanted]).size:
            raise InputError(
                f"Row {absent[0]} is neither among the worst rows nor in the sample, so it is not "
                "held. Apply limits() to a slice of the table to work with it."
            )
        return items

    def explain(self, row: int) -> pl.DataFrame:
        (place,) = checked_rows([row], self._scan.height)
        line = self._scan.query.slice(int(place), 1).collect()
        return _judged(self._limits, line).explain(0)

    @property
    def counts(self) -> Counts:
        parts = [tally.counts for tally in self._tallies]
        flagged, strong = sum(c.flagged for c in parts), sum(c.strong for c in parts)
        return Counts(self._scan.height, flagged, strong)

    @cached_property
    def rank(self) -> Ints:
        return np.asarray(self._ranks[self._positions], dtype=np.int64)

    @cached_property
    def _ranks(self) -> Ints:
        order = descending(self._keys)
        ranks = np.empty(len(order), dtype=np.int32)
        ranks[order] = np.arange(1, len(order) + 1, dtype=np.int32)
        return ranks

    def row_batches(self) -> Iterator[pl.DataFrame]:
        ranks = self._ranks
        for start, batch in self._judged_batches("Listing the rows"):
            rows = batch.rows.with_columns(
                row=pl.col("row") + start,
                rank=pl.Series(ranks[start : start + len(batch.data)], dtype=pl.Int64),
            )
            ids = self.data.ids is not None
            yield rows.with_columns(
                id=batch.table.ids(self.settings.id) if ids else pl.col("row").cast(pl.String)
            )

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Built on request by reading the table again; `row_batches` needs far less memory."""
        return pl.concat(self.row_batches())

    @cached_property
    def cells(self) -> pl.DataFrame:
        return pl.concat(
            batch.cells.with_columns(row=pl.col("row") + start)
            for start, batch in self._judged_batches("Listing the cells")
        )

    @cached_property
    def columns(self) -> pl.DataFrame:
        missing = {
            name: np.sum([tally.missing[name] for tally in self._tallies], axis=0)
            for name in self._tallies[0].missing
        }
        outliers = np.sum([tally.outliers for tally in self._tallies], axis=0)
        return columns_frame(self.data, self.fences, missing, outliers)

    @cached_property
    def sentinels(self) -> pl.DataFrame:
        """Applied codes are counted in every row; a mere suspect, in the sample."""
        found = [tally.sentinels for tally in self._tallies]
        found += [self._fit.sentinels.filter(~pl.col("applied"))] if self._fit else []
        grouped = pl.concat(found).group_by("column", "value", maintain_order=True)
        return grouped.agg(pl.col("count").sum(), pl.col("applied").first())

    def _judged_batches(self, title: str) -> Iterator[tuple[int, FrozenScreening]]:
        for start, batch in self._scan.batches(len(self._limits.names), title):
            yield start, _judged(self._limits, batch)


def _judged(limits: Limits, batch: pl.DataFrame) -> FrozenScreening:
    """Ids, times and pictures play no part in a score, so they are not even parsed."""
    bare = replace(limits, settings=replace(limits.settings, id=None, time=None, image=None))
    return FrozenScreening(bare, Table(batch, batch))


def _tally(limits: Limits, batch: pl.DataFrame | pl.LazyFrame) -> Tally:
    judged = _judged(limits, batch.lazy().collect())
    missing = missing_counts(judged.data)
    return Tally(
        judged.ranking.keys, judged.counts, judged.fences.counts, missing, judged.sentinels
    )


def _tallies(scan: Scan, limits: Limits, executor: Any) -> Iterator[Tally]:
    if executor is None:
        for _, batch in scan.batches(len(limits.names), "Scoring"):
            yield _tally(limits, batch)
        return
    # A worker is sent the query for its rows, and reads them itself.
    queries = (scan.query.slice(*span) for span in scan.spans(len(limits.names)))
    with reading(scan.path), progress_meter(True, scan.height, "Scoring", "rows") as advance:
        for _, tally in run_batches(partial(_tally, limits), queries, executor):
            advance(tally.counts.total)
            yield tally


def _sample_rows(scan: Scan, seed: int) -> Ints:
    if scan.fits_in_memory:
        return np.arange(scan.height)
    return np.unique(np.random.default_rng(seed).integers(scan.height, size=_sample_size(scan)))


def _sample_size(scan: Scan) -> int:
    return max(LEAST_HELD, SAMPLE_CELLS // scan.width)


def _telling_rows(scan: Scan, by: list[str]) -> Ints:
    """Rows that chance would miss: extremes, a sparse column's values, and some of every group.

    Without them a column that is constant but for one wild value would be set aside, and a rare
    missing-value code would not repeat.
    """
    rows: list[int] = []
    allowance = max(1, LEAST_HELD // scan.width)
    extremes: dict[tuple[str, int], tuple[float, list[int]]] = {}
    filled: dict[str, tuple[int, list[int]]] = {}
    seen: pl.DataFrame | None = None
    for start, batch in scan.batches(scan.width, "Surveying"):
        for cells in batch.select(pl.selectors.numeric()):
            present = cells.is_not_nan() if cells.dtype.is_float() else cells.is_not_null()
            if not (count := int(present.sum())):
                continue
            total, firsts = filled.get(cells.name, (0, []))
            if len(firsts) < allowance:
                firsts += _first_true(present, allowance - len(firsts), start)
            filled[cells.name] = (total + count, firsts)
            for sign, value in ((-1, cells.min()), (1, cells.max())):
                reach = sign * float(value)  # type: ignore[arg-type]
                best, places = extremes.get((cells.name, sign), (reach, []))
                places = [] if reach > best else places
                if reach >= best and (wanted := min(CODE_REPEATS, allowance) - len(places)):
                    places += _first_true(cells == value, wanted, start)
                    extremes[cells.name, sign] = (reach, places)
        if by:
            table = Table(batch, batch)
            keys = pl.DataFrame({str(at): table.require(name, "by") for at, name in enumerate(by)})
            fresh = keys.with_row_index("row")
            if seen is not None:
                fresh = fresh.join(seen, on=keys.columns, how="anti", nulls_equal=True)
            fresh = fresh.sort("row").group_by(keys.columns).head(ROWS_PER_GROUP)
            rows += (fresh["row"].cast(pl.Int64) + start).to_list()
            new = fresh.select(keys.columns).unique()
            seen = new if seen is None else pl.concat([seen, new])
    for _, places in extremes.values():
        rows += places
    for total, firsts in filled.values():
        if total * _sample_size(scan) < LEAST_VALUES * scan.height:
            rows += firsts
    return np.array(rows, dtype=np.int64)


def _first_true(mask: pl.Series, count: int, start: int) -> list[int]:
    return [start + place for place in mask.arg_true().head(count)]


def _counters(scan: Scan, sample: pl.DataFrame, settings: Settings) -> dict[str, str]:
    """A sample of a row counter no longer counts by ones, so the first rows are asked too."""
    head = scan.query.head(LEAST_HELD).collect()
    return {
        column.name: column.note
        for column in numeric_columns(Table(head, head), settings.columns)
        if column.note
        and column.values is not None
        and sample[column.name].is_sorted()
        and sample[column.name].n_unique() == sample.height
    }


def _highest(keys: Ints, count: int) -> Ints:
    """The positions of the `count` highest keys; ties go to the earlier row."""
    if count >= len(keys):
        return np.arange(len(keys))
    least = np.partition(keys, -count)[-count]
    above = np.flatnonzero(keys > least)
    return np.concatenate([above, np.flatnonzero(keys == least)[: count - len(above)]])
