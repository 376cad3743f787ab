"""A column that held one value when the limits were fitted, and now holds another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from outlier_widget.tables import Table, numeric_columns

from ..analysis import Analysis
from ..detector import Detector
from ..findings import CERTAIN_LEVEL, Findings, Outcome, Pattern, alike_cells
from ..stored import Json
from ..wording import exactly

# A positive whole number that moves by less is a label of the batch: its day, month, date or lot.
LABEL_STEP, LABEL_SHARE = 31, 0.1


@dataclass(frozen=True, eq=False)
class Constants(Detector):
    """Each constant column's value, and whether it may be a label of the batch."""

    name = "constants"
    precedence = 5
    later_batches_only = True

    values: dict[str, tuple[float, bool]]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        names = [name for name, note in data.column_notes.items() if note == "constant"]
        values = {}
        for name, numbers in _numbers(analysis, names).items():
            value = float(np.nanmax(numbers))
            values[name] = value, value > 0 and data.source.frame.schema[name].is_integer()
        return cls(values) if values else None

    def judge(self, analysis: Analysis) -> Outcome:
        batch = _numbers(analysis, list(self.values))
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
        return {name: {"value": one, "label": label} for name, (one, label) in self.values.items()}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls({name: (float(each["value"]), each["label"]) for name, each in content.items()})


def _numbers(analysis: Analysis, names: list[str]) -> dict[str, np.ndarray]:
    """Those of these columns that the data has, and that hold numbers."""
    whole = analysis.data.source.frame
    frame = pl.DataFrame([whole.get_column(name) for name in names if name in whole.schema])
    columns = numeric_columns(Table(frame, frame))
    return {column.name: column.values for column in columns if column.values is not None}
