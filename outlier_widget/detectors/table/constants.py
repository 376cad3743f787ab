"""A column that held one value when the limits were fitted, and now holds another."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.tables import Table, numeric_columns
from outlier_widget.tables.names import framed

from ..analysis import Analysis
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Findings, Outcome, Pattern, alike_cells
from ..stored import Json
from ..wording import exactly

# A positive whole number that moves by less is a label of the batch: its day, month, date or lot.
LABEL_STEP, LABEL_SHARE = 31, 0.1
_KEYS = ("value", "label")


@dataclass(frozen=True, eq=False)
class Constants(Detector):
    """Each constant column's value, and whether it may label the batch."""

    name = "constants"
    precedence = 5
    later_batches_only = True

    values: dict[str, tuple[float, bool]]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        names = [name for name, note in data.column_notes.items() if note == "constant"]
        values = {}
        for name, numbers in unscreened_numbers(analysis, names).items():
            if np.isnan(value := float(np.fmax.reduce(numbers))):
                continue
            may_be_label = value > 0 and data.source.frame.schema[name].is_integer()
            values[name] = value, may_be_label
        return cls(values) if values else None

    def judge(self, analysis: Analysis) -> Outcome:
        batch = unscreened_numbers(analysis, self.values)
        return Outcome([self._changed(name, numbers) for name, numbers in batch.items()])

    def _changed(self, name: str, numbers: np.ndarray) -> Findings:
        value, may_be_label = self.values[name]
        changed = ~np.isnan(numbers) & ~np.isclose(numbers, value, rtol=1e-6, atol=0)  # in 32 bits
        if may_be_label:
            near = np.abs(numbers - value) <= max(LABEL_STEP, LABEL_SHARE * value)
            changed &= ~(near & (numbers > 0) & (numbers == np.rint(numbers)))
        items, was = np.flatnonzero(changed), f"{value:.15g}"
        cause = f"it was always {was} when the limits were fitted"
        return alike_cells(
            "unexpected value",
            items,
            CERTAIN_LEVEL,
            Pattern(f"{name} changed", f"a new value of {name}; {cause}", name),
            value=exactly(numbers[items]),
            expected=was,
            reason=pl.format("{} is {}; {}", "column", "value", pl.lit(cause)),
        )

    def to_json(self) -> Json:
        return {name: dict(zip(_KEYS, each, strict=True)) for name, each in self.values.items()}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls({name: itemgetter(*_KEYS)(each) for name, each in content.items()})


def unscreened_numbers(analysis: Analysis, names: Iterable[str]) -> dict[str, np.ndarray]:
    """Those of these unscreened columns that the data has; all NaN where one holds no number."""
    whole = analysis.data.source.frame
    frame = framed(whole.get_column(name) for name in names if name in whole.schema)
    columns = numeric_columns(Table(frame, frame))
    nothing = np.full(whole.height, np.nan)
    return {column.name: nothing if column.values is None else column.values for column in columns}
