"""Judges a table too large for memory, a batch at a time, by frozen rules."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..detectors.analysis import Analysis, Rule
from ..detectors.settings import Settings
from ..detectors.table.series import Course, Part
from ..errors import InputError
from ..support.arrays import Ints
from ..support.progress import progress_meter, working
from ..support.workers import run_batches
from ..tables import Table
from ..tables.scan import HeldRows, Scan, reading
from . import stream_sample
from .merging import CountedPattern, PatternName
from .ranking import descending
from .result import Counts, Origin, Screening
from .screened import checked_rows
from .table_input import TableInput, TableSchema

WORST_CELLS = 1_000_000


@dataclass(frozen=True)
class BatchJudge:
    """The parts of limits that judge one batch. A worker is sent it without the `origin`."""

    schema: TableSchema
    settings: Settings
    rules: Mapping[str, Rule]
    accepted: Collection[PatternName]
    origin: Origin

    def analysis(self, table: Table) -> Analysis:
        return Analysis(*self.schema.read(TableInput(table), self.settings), self.rules)

    def __call__(
        self,
        batch: pl.DataFrame,
        course: Course | None,
        numbers: Mapping[PatternName, int] | None = None,
    ) -> Screening:
        """`course` is what time says of these rows. Ids, times and pictures are not parsed."""
        bare = replace(self, settings=replace(self.settings, id=None, time=None, image=None))
        analysis = bare.analysis(Table(batch, batch))
        analysis.kept(Course, lambda: course)
        return Screening(analysis, self.origin, self.accepted, numbers)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}


@dataclass(frozen=True)
class Tally:
    """What is kept of a judged batch. `keys` sort as the scores do, in four bytes a row."""

    keys: Ints
    counts: Counts
    outliers: Ints
    missing: dict[str, Ints]
    sentinels: pl.DataFrame
    patterns: Mapping[PatternName, CountedPattern]
    alone: int
    leading: set[PatternName]

    @classmethod
    def of(
        cls, judge: BatchJudge, task: tuple[pl.DataFrame | pl.LazyFrame, Course | None]
    ) -> "Tally":
        batch, course = task
        with working("Scoring", show=False):  # a worker of the user's has nobody to show it to
            one = judge(batch.lazy().collect(), course)
        patterns = one._counted_patterns
        return cls(
            one._ranking.keys,
            one.counts,
            one._outliers,
            one._missing,
            one.sentinels,
            patterns,
            one._alone,
            one._leading_patterns,
        )


class StreamedScreening(Screening):
    """Holds the worst rows and a sample. Its counts and frames still cover every row.

    `fit` is the screening of the sample, if the rules come from one. `timed` is the whole table
    followed through time.
    """

    def __init__(
        self,
        scan: Scan,
        judge: BatchJudge,
        sample: Ints,
        executor: Any,
        timed: Part | None,
        fit: Screening | None = None,
    ) -> None:
        self._scan, self._judge, self._timed = scan, judge, timed
        self._suspects = [fit.sentinels.filter(~pl.col("applied"))] if fit else []
        tallies = list(_tallies(scan, judge, timed, executor))
        self._keys = np.concatenate([tally.keys for tally in tallies])
        self._tallies = [replace(tally, keys=self._keys[:0]) for tally in tallies]
        del tallies
        worst = _highest(self._keys, max(stream_sample.LEAST_HELD, WORST_CELLS // scan.width))
        self._positions = np.union1d(sample, worst)
        frame = scan.gather(self._positions, "Collecting the worst rows")
        held = judge.analysis(
            HeldRows(frame, frame, scan.path, scan=scan, positions=self._positions)
        )
        whole = len(sample) == scan.height
        # Only the sample shapes the box plots.
        data = replace(held.data, fitted=None if whole else self._positions.searchsorted(sample))
        if fit:
            data = replace(
                data, column_notes=fit.column_notes, notes=(*fit._data.notes, *fit.method_notes)
            )
        numbers = {name: number for number, name in enumerate(self._counted_patterns)}
        analysis = Analysis(data, held.settings, judge.rules)
        analysis.kept(Part, lambda: timed and timed.of_rows(self._positions))
        super().__init__(analysis, judge.origin, judge.accepted, numbers)
        if not whole:
            fitted = "The fences and fits come from" if fit else "The box plots show"
            self.sampling = (
                f"All {scan.height:,} rows were scored. {fitted} a seeded sample of "
                f"{len(sample):,}; the views hold that sample and the worst {len(worst):,} rows."
            )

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
        judged = self._judged(int(place), line)
        return judged.explain(0)

    def _judged(self, start: int, batch: pl.DataFrame) -> Screening:
        return self._judge(batch, _course(self._timed, start, batch.height), self._found.numbers)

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
        for start, batch in self._scan.batches(len(self.names), "Listing the rows"):
            rows = self._judged(start, batch).rows.with_columns(
                row=pl.col("row") + start,
                rank=pl.Series(ranks[start : start + batch.height], dtype=pl.Int64),
            )
            named = self.settings.id
            yield rows.with_columns(
                id=pl.col("row").cast(pl.String)
                if named is None
                else Table(batch, batch).ids(named)
            )

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Built on request by reading the table again; `row_batches` needs far less memory."""
        return pl.concat(self.row_batches())

    @cached_property
    def cells(self) -> pl.DataFrame:
        return self._throughout("cells")

    @cached_property
    def findings(self) -> pl.DataFrame:
        return self._throughout("findings")

    def _throughout(self, frame: str) -> pl.DataFrame:
        parts: list[pl.DataFrame] = []
        for start, batch in self._scan.batches(len(self.names), f"Listing the {frame}"):
            part = getattr(self._judged(start, batch), frame)
            parts.append(part.with_columns(pl.col("row") + start))
        return pl.concat(parts)

    @cached_property
    def _counted_patterns(self) -> dict[PatternName, CountedPattern]:
        merged: dict[PatternName, CountedPattern] = {}
        for tally in self._tallies:
            for name, each in tally.patterns.items():
                earlier = merged.get(name, replace(each, count=0))
                # One batch's words may have a proviso that another's do not need.
                fullest = max(earlier, each, key=lambda one: len(one.pattern.words))
                merged[name] = replace(fullest, count=earlier.count + each.count)
        return merged

    @property
    def _leading_patterns(self) -> set[PatternName]:
        return set().union(*(tally.leading for tally in self._tallies))

    @property
    def _alone(self) -> int:
        return sum(tally.alone for tally in self._tallies)

    @property
    def _missing(self) -> dict[str, Ints]:
        return {
            name: np.sum([tally.missing[name] for tally in self._tallies], axis=0)
            for name in self._tallies[0].missing
        }

    @property
    def _outliers(self) -> Ints:
        return np.asarray(np.sum([tally.outliers for tally in self._tallies], axis=0))

    @cached_property
    def sentinels(self) -> pl.DataFrame:
        """Applied codes are counted in every row; a mere suspect, in the sample."""
        found = pl.concat([*(tally.sentinels for tally in self._tallies), *self._suspects])
        grouped = found.group_by("column", "value", maintain_order=True)
        return grouped.agg(pl.col("count").sum(), pl.col("applied").first())


def _course(timed: Part | None, start: int, length: int) -> Course | None:
    return timed.of_rows(np.arange(start, start + length)).course if timed else None


def _tallies(scan: Scan, judge: BatchJudge, timed: Part | None, executor: Any) -> Iterator[Tally]:
    if executor is None:
        for start, batch in scan.batches(len(judge.schema.codes), "Scoring"):
            yield Tally.of(judge, (batch, _course(timed, start, batch.height)))
        return
    # A worker is sent the query for its rows, and reads them itself.
    queries = (
        (scan.query.slice(*span), _course(timed, *span))
        for span in scan.spans(len(judge.schema.codes))
    )
    with reading(scan.path), progress_meter(True, scan.height, "Scoring", "rows") as advance:
        for _, tally in run_batches(partial(Tally.of, judge), queries, executor):
            advance(tally.counts.total)
            yield tally


def _highest(keys: Ints, count: int) -> Ints:
    """The positions of the `count` highest keys; ties go to the earlier row."""
    if count >= len(keys):
        return np.arange(len(keys))
    least = np.partition(keys, -count)[-count]
    above = np.flatnonzero(keys > least)
    return np.concatenate([above, np.flatnonzero(keys == least)[: count - len(above)]])
