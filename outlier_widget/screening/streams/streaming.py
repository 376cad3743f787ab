"""Judges a table too large for memory, a batch at a time, by frozen rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ...detectors.analysis import Analysis, Rule
from ...detectors.findings import DUPLICATE
from ...detectors.settings import Settings
from ...detectors.table.repeats import RepeatedRows, Repeats, fingerprints
from ...detectors.table.series import Part, TimeFindings
from ...errors import InputError
from ...stats.selection import ranked
from ...support.arrays import Ints
from ...support.progress import progress_meter, working
from ...support.workers import run_batches
from ...tables import Table
from ...tables.scan import HeldRows, Scan, reading
from ..inputs.table_input import TableInput, TableSchema
from ..results.merging import CountedPattern, PatternName
from ..results.ranking import descending
from ..results.result import Origin, Screening
from ..results.screened import checked_rows
from ..results.totals import Counts, Totals, summed_sentinels
from . import sample as stream_sample

MOST_COMPARED = 10_000_000  # rows, at 8 bytes each; in more, copies are sought within each batch
WORST_CELLS = 1_000_000  # held for review, which is more than anyone rules on one by one


@dataclass(frozen=True)
class BatchJudge:
    """The parts of limits that judge one batch. A worker is sent it without the `origin`."""

    schema: TableSchema
    settings: Settings
    rules: Mapping[str, Rule]
    accepted: Collection[PatternName]
    origin: Origin
    repeated: RepeatedRows | None = None

    def analysis(self, table: Table) -> Analysis:
        analysis = Analysis(*self.schema.read(TableInput(table), self.settings), self.rules)
        analysis.kept(RepeatedRows, lambda: self.repeated)
        return analysis

    def compares_batches(self, scan: Scan) -> bool:
        """Whether copies are sought across batches. Those lack the times that tell rows apart."""
        rule, spans = self.rules.get(Repeats.name), scan.spans(len(self.schema.codes))
        wanted = len(spans) > 1 and scan.height <= MOST_COMPARED and self.settings.time is None
        return (
            wanted and not self.repeated and isinstance(rule, Repeats) and rule.suits(scan.height)
        )

    def __call__(
        self,
        batch: pl.DataFrame,
        findings: TimeFindings | None,
        numbers: Mapping[PatternName, int] | None = None,
    ) -> Screening:
        """`findings` are what time says of these rows. Ids, times and pictures are not parsed."""
        bare = replace(self, settings=replace(self.settings, id=None, time=None, image=None))
        analysis = bare.analysis(Table(batch, batch))
        analysis.kept(TimeFindings, lambda: findings)
        return Screening(analysis, self.origin, self.accepted, numbers)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}


# All that is kept of a batch: its `sort_keys`, its totals, and its rows' fingerprints if wanted.
Scored = tuple[Ints, Totals, Ints]


def _scored(
    judge: BatchJudge, compared: bool, task: tuple[pl.DataFrame | pl.LazyFrame, TimeFindings | None]
) -> Scored:
    batch, findings = task
    with working("Scoring", show=False):  # a worker of the user's has nobody to show it to
        one = judge(batch.lazy().collect(), findings)
    return one.sort_keys, one.totals(), fingerprints(one._data, slice(None if compared else 0))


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
        self._suspects = [fit.sentinels.filter(~pl.col("applied"))] if fit else []
        self._keys, self._totals, seen = _joined(scan, judge, timed, executor)
        if len((repeated := RepeatedRows.among(seen)).counts):
            judge = replace(judge, repeated=repeated)
            self._keys, self._totals, _ = _joined(scan, judge, timed, executor)
        del seen
        self._scan, self._judge, self._timed = scan, judge, timed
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
                data, column_notes=fit.column_notes, notes=(*fit.data_notes, *fit.method_notes)
            )
        numbers = {name: number for number, name in enumerate(self._counted_patterns)}
        analysis = Analysis(data, held.settings, judge.rules)
        analysis.kept(RepeatedRows, lambda: judge.repeated)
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
        return self._judge(batch, _in_time(self._timed, start, batch.height), self._found.numbers)

    @property
    def counts(self) -> Counts:
        return self._totals.counts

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

    @cached_property
    def text_cells(self) -> pl.DataFrame:
        return self._throughout("text_cells")

    @property
    def _copies(self) -> pl.DataFrame:
        has_any = any(kind == DUPLICATE for kind, _ in self._totals.patterns)
        return self._throughout("_copies") if has_any else super()._copies

    def _throughout(self, frame: str) -> pl.DataFrame:
        parts: list[pl.DataFrame] = []
        title = f"Listing the {frame.replace('_', ' ').strip()}"
        for start, batch in self._scan.batches(len(self.names), title):
            part = getattr(self._judged(start, batch), frame)
            # Unless they were compared, each batch numbers its groups of copies from 0 too.
            numbered = pl.col("row" if self._judge.repeated else "^(row|group)$")
            parts.append(part.with_columns(numbered + start))
        return pl.concat(parts)

    def patterns_mostly_of(self, rows: Sequence[int]) -> set[PatternName]:
        """Those of the whole table, going by the ones among these rows that are held."""
        chosen = np.flatnonzero(np.isin(self._positions, rows))
        counts = [each.count for each in self._counted_patterns.values()]
        return self._found.patterns_mostly_of(chosen, np.array(counts))

    @property
    def _counted_patterns(self) -> Mapping[PatternName, CountedPattern]:
        return self._totals.patterns

    @property
    def _leading_patterns(self) -> set[PatternName]:
        return self._totals.leading

    @property
    def _alone(self) -> int:
        return self._totals.alone

    @property
    def _missing(self) -> dict[str, Ints]:
        return self._totals.missing

    @property
    def _outliers(self) -> Ints:
        return self._totals.outliers

    @cached_property
    def sentinels(self) -> pl.DataFrame:
        """Applied codes are counted in every row; a mere suspect, in the sample."""
        return summed_sentinels([self._totals.sentinels, *self._suspects])


def _in_time(timed: Part | None, start: int, length: int) -> TimeFindings | None:
    return timed.of_rows(np.arange(start, start + length)).findings if timed else None


def _joined(scan: Scan, judge: BatchJudge, timed: Part | None, executor: Any) -> Scored:
    batches = _scored_batches(scan, judge, timed, executor)
    keys, (first, totals, own) = np.empty(scan.height, np.uint32), next(batches)
    seen = np.empty(scan.height if len(own) else 0, np.uint64)
    keys[: len(first)], seen[: len(own)] = first, own
    for some, more, own in batches:
        start = totals.counts.total
        keys[start:][: len(some)], seen[start:][: len(own)] = some, own
        totals.add(more)
    return keys, totals, seen


def _scored_batches(
    scan: Scan, judge: BatchJudge, timed: Part | None, executor: Any
) -> Iterator[Scored]:
    score = partial(_scored, judge, judge.compares_batches(scan))
    if executor is None:
        for start, batch in scan.batches(len(judge.schema.codes), "Scoring"):
            yield score((batch, _in_time(timed, start, batch.height)))
        return
    # A worker is sent the query for its rows, and reads them itself.
    queries = (
        (scan.query.slice(*span), _in_time(timed, *span))
        for span in scan.spans(len(judge.schema.codes))
    )
    with reading(scan.path), progress_meter(True, scan.height, "Scoring", "rows") as advance:
        for _, scored in run_batches(score, queries, executor):
            advance(len(scored[0]))
            yield scored


def _highest(keys: Ints, count: int) -> Ints:
    """The positions of the `count` highest keys; ties go to the earlier row."""
    if count >= len(keys):
        return np.arange(len(keys))
    (least,) = ranked(keys, [len(keys) - count])
    above = np.flatnonzero(keys > least)
    return np.concatenate([above, np.flatnonzero(keys == least)[: count - len(above)]])
