"""`screen`: the outliers of a table."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from ..tables import Table, load_table
from ..tables.scan import should_stream
from .analysis import Analysis
from .base import Screening
from .prepare import listed, prepare
from .ranking import Evidence
from .settings import MissingCodes, Settings, usual_flag_rule

if TYPE_CHECKING:
    from .limits import Limits


class TableScreening(Screening):
    """A screening whose items are the rows of a table."""

    @classmethod
    def of(
        cls, table: Table, settings: Settings, set_aside: Mapping[str, str] | None = None
    ) -> Self:
        data = prepare(table, settings, set_aside or {})
        analysis = Analysis(data, transform=settings.transform, seed=settings.seed)
        return cls(analysis, settings)

    @property
    def table(self) -> Table:
        assert isinstance(self.data.source, Table)
        return self.data.source

    @cached_property
    def text_cells(self) -> pl.DataFrame:
        """The cells of screened columns that held text, and so count as missing."""
        lines = [
            (int(row), name, str(text))
            for name, items in self.data.text_rows.items()
            for row, text in zip(
                self.rows_of(items), self.table.frame[name].gather(items), strict=True
            )
        ]
        schema = pl.Schema({"row": pl.Int64, "column": pl.String, "text": pl.String})
        return pl.DataFrame(lines, schema, orient="row").sort("row", maintain_order=True)

    def limits(self) -> "Limits":
        from .limits import Limits

        return Limits.of(self)

    def python_line(self) -> str:
        return f"ow.explore({', '.join([self._source_text, *self.settings.arguments()])})"

    @property
    def _source_text(self) -> str:
        path = self.table.path
        if path is None:
            return "data"
        return repr(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))

    def _rescreen(self, settings: Settings) -> Self:
        return self.of(self.table, settings)

    def _default_evidence(self) -> Evidence:
        return Evidence(self.analysis.judgement.oddness, self.analysis.judgement.strong)


def screen(
    data: Any,
    *,
    columns: Sequence[str] | None = None,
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
    seed: int = 0,
    executor: Any = None,
) -> TableScreening:
    """Find, rank and explain a table's outliers.

    Args:
        data: A file's path, a polars, pandas or Arrow frame, a LazyFrame, or an array.
        columns: The columns to screen. By default, every numeric measurement.
        id: The column that names each row.
        by: Screen each group of this column, or these columns, against itself.
        time: The column, or the date and time columns, for the run chart.
        image: A column of image paths, for thumbnails.
        threshold: The rule for the fences, or a dict of rules by column.
        methods: Names of functions in `ow.stats` to run.
        flag_rule: "default", "any", "all" or one method. "any" if `methods` are named.
        transform: "log" or "sqrt" for the skewed columns, or a dict by column.
        missing_codes: Values that mean missing, or a dict by column. `[]` applies none.
        exclude: Rows to leave out of the fits. They are still scored.
        seed: Fixes every random choice.
        executor: A `concurrent.futures` executor that scores Parquet files or a LazyFrame.
    """
    settings = Settings(
        columns=None if columns is None else [columns] if isinstance(columns, str) else [*columns],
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
        seed=seed,
    )
    if scan := should_stream(data, executor):
        from .streaming import StreamedScreening

        return StreamedScreening.by_settings(scan, settings, executor)
    return TableScreening.of(load_table(data, as_text=listed(id) + listed(image)), settings)
