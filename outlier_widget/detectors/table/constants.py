"""A column that held one value when the limits were fitted, and now holds another, or none."""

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
from .dead_sensors import DEAD_SHARE, LEAST_LOST

# A positive whole number that moves by less is a label of the batch: its day, month, date or lot.
LABEL_STEP, LABEL_SHARE = 31, 0.1
_KEYS = ("value", "label", "filled")


@dataclass(frozen=True, eq=False)
class Constants(Detector):
    """Each constant column's value, whether it may label the batch, and if it was mostly filled."""

    name = "constants"
    precedence = 5
    later_batches_only = True

    values: dict[str, tuple[float, bool, bool]]

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        data = analysis.data
        names = [name for name, note in data.column_notes.items() if note == "constant"]
        values = {}
        for name, numbers in _numbers(analysis, names).items():
            value = float(np.nanmax(numbers))
            may_be_label = value > 0 and data.source.frame.schema[name].is_integer()
            values[name] = value, may_be_label, bool(np.isnan(numbers).mean() < DEAD_SHARE)
        return cls(values) if values else None

    def judge(self, analysis: Analysis) -> Outcome:
        batch = _numbers(analysis, list(self.values))
        found = [self._changed(name, numbers) for name, numbers in batch.items()]
        frame = analysis.data.source.frame
        for name, (_, _, filled) in self.values.items():
            lost = name in frame.schema and np.isnan(batch.get(name, np.nan)).all()
            if filled and lost and frame.height > LEAST_LOST:
                found.append(_emptied(name, frame.height))
        return Outcome(found)

    def _changed(self, name: str, numbers: np.ndarray) -> Findings:
        value, may_be_label, _ = self.values[name]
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


def _emptied(name: str, count: int) -> Findings:
    return alike_cells(
        "no readings",
        np.arange(count),
        CERTAIN_LEVEL,
        Pattern(f"{name} dead", f"no reading of {name}", name),
        reason=f"{name} has no number here, but it had when the limits were fitted",
    )


def _numbers(analysis: Analysis, names: list[str]) -> dict[str, np.ndarray]:
    """Those of these columns that the data has, and that hold numbers."""
    whole = analysis.data.source.frame
    frame = framed(whole.get_column(name) for name in names if name in whole.schema)
    columns = numeric_columns(Table(frame, frame))
    return {column.name: column.values for column in columns if column.values is not None}
