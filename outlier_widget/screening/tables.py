"""`screen`: the outliers of a table."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..detectors.analysis import Analysis
from ..detectors.detector import Detector
from ..detectors.settings import MissingCodes, Settings, usual_flag_rule
from ..support.progress import working
from ..tables import Table
from ..tables.scan import Scan
from .inputs.table_input import TableInput, open_table, table_line
from .limits.frozen import Fitted, Limits
from .results.merging import PatternName
from .results.result import Screening
from .results.screened import checked_rows
from .streams.sample import counters, sample_rows, telling_rows
from .streams.streaming import StreamedScreening
from .streams.times import fit_in_time


@working("Screening")
def screen(
    data: Any,
    *,
    columns: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    id: str | None = None,
    by: str | Sequence[str] | None = None,
    time: str | Sequence[str] | None = None,
    image: str | None = None,
    threshold: Any = None,
    methods: Sequence[str] | None = None,
    flag_rule: str | None = None,
    transform: str | Mapping[str, str] | None = None,
    missing_codes: MissingCodes = None,
    exclude: Sequence[int] | None = None,
    accepted: Sequence[int] | None = None,
    seed: int = 0,
    executor: Any = None,
) -> Screening:
    """Find, rank and explain a table's outliers.

    Args:
        data: A file's path, a polars, pandas or Arrow frame, a LazyFrame, or an array.
        columns: The columns to screen. By default, all but identifiers and free text.
        ignore: Columns to leave out.
        id: The column that names each row.
        by: Screen each group of this column, or these columns, against itself.
        time: The column, or the date and time columns, to judge readings by their moment.
        image: A column of image paths, for thumbnails.
        threshold: The rule for the fences, or a dict of rules by column.
        methods: Names of functions in `ow.stats` to run.
        flag_rule: "default", "any", "all" or one method. "any" if `methods` are named.
        transform: "log" or "sqrt" for the skewed columns, or a dict by column.
        missing_codes: Values that mean missing, or a dict by column. `[]` applies none.
        exclude: Rows to leave out of the fits. They are still scored.
        accepted: Rows known to be sound. A pattern made mostly of them no longer flags.
        seed: Fixes the random choices of named methods, and the sample of a streamed table.
        executor: A `concurrent.futures` executor that scores Parquet files or a LazyFrame.
    """
    settings = Settings(
        columns=columns,
        ignore=ignore,
        id=id,
        by=by,
        time=time,
        image=image,
        threshold=threshold,
        methods=methods,
        flag_rule=flag_rule or usual_flag_rule(methods),
        transform=transform,
        missing_codes=missing_codes,
        exclude=exclude,
        accepted=accepted,
        seed=seed,
    )
    opened = open_table(data, settings, executor)
    if isinstance(opened, Scan):
        return _screen_stream(opened, settings, executor)
    return Fitted(opened).rescreen(settings)


def _screen_stream(scan: Scan, settings: Settings, executor: Any) -> Screening:
    """Fit on a sample, freeze that, and judge every batch by it."""
    sample = sample_rows(scan, settings.seed)
    if not scan.fits_in_memory:
        sample = np.union1d(sample, telling_rows(scan, settings.names("by")))
    frame = scan.gather(sample, "Sampling")

    def in_sample(rows: Sequence[int] | None) -> list[int]:
        return list(np.flatnonzero(np.isin(sample, checked_rows(rows or (), scan.height))).tolist())

    within = replace(
        settings, exclude=in_sample(settings.exclude), accepted=in_sample(settings.accepted)
    )
    labels = {} if scan.fits_in_memory else counters(scan, frame, settings)
    sampled = TableInput(Table(frame, frame), labels)
    analysis = Analysis(sampled.data(within), within)
    timed = fit_in_time(scan, sampled, analysis, sample, settings)
    fit = Screening(analysis, Fitted(sampled))
    limits = fit.limits()
    assert isinstance(limits, Limits)
    # A batch of the fitted table is no later batch, however unlike the whole it is.
    own = {
        name: rule
        for name, rule in limits.rules.items()
        if not (isinstance(rule, Detector) and rule.later_batches_only)
    }

    def streamed(limits: Limits) -> StreamedScreening:
        judge = replace(limits, rules=own).batch_judge(settings, _Sampled(scan, executor, limits))
        return StreamedScreening(scan, judge, sample, executor, timed, fit)

    stream = streamed(limits)
    # Only the whole table shows a pattern that is too rare for the sample.
    if rare := stream.patterns_mostly_of(settings.accepted or ()):
        return streamed(replace(limits, accepted=limits.accepted | rare))
    return stream


@dataclass(frozen=True)
class _Sampled:
    """The origin of a stream that was fitted to a sample of itself."""

    scan: Scan
    executor: Any
    limits: Limits
    frozen = False

    def rescreen(self, settings: Settings) -> Screening:
        """Any change reads the whole table again."""
        return _screen_stream(self.scan, settings, self.executor)

    def freeze(self, analysis: Analysis, accepted: Collection[PatternName]) -> Limits:
        return self.limits

    def python_line(self, settings: Settings) -> str:
        return table_line(self.scan.path, settings)
