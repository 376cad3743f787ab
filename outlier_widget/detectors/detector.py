"""What a detector is. To add one, subclass `Detector` in a module of common/, table/ or image/."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl

from ..support.arrays import Floats, Ints
from .analysis import Analysis, Rule
from .findings import Outcome
from .scaler import Scaler
from .stored import Json
from .wording import exactly


class Detector(Rule):
    """A rule that judges items into findings."""

    #: Detectors run in rising order of this, and the earlier one's finding leads on an item.
    precedence: ClassVar[int] = 40
    #: True if it compares a batch with the fitted data, and so has nothing to say about that data.
    later_batches_only: ClassVar[bool] = False
    #: Where it looks for extremes, which under `time` may be a daily peak or the end of a trend.
    extremes_in: ClassVar[Literal["numbers", "cells", "rows"] | None] = None

    @abstractmethod
    def judge(self, analysis: Analysis) -> Outcome:
        """Judge `analysis.data`, which may be the fitted items or a later batch."""

    def replaces(self, analysis: Analysis, other: type["Detector"]) -> bool:
        """Whether a later detector stops flagging, because this one does its job here."""
        return False

    def amends(self, analysis: Analysis, other: "Detector", outcome: Outcome) -> Outcome:
        """What stands of a later detector's outcome, when this one does part of its job."""
        return outcome

    def outcome(self, analysis: Analysis) -> Outcome:
        """`judge`, once."""
        return analysis.kept((type(self), "outcome"), lambda: self.judge(analysis), self.reads)


class Unfitted(Detector):
    """A detector that learns nothing, and judges each batch by itself."""

    @classmethod
    def fit(cls, analysis: Analysis) -> Self | None:
        return cls()

    def to_json(self) -> Json:
        return {}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        return cls()


class Explainer(Detector):
    """A detector that can speak of any item, flagged or not."""

    @abstractmethod
    def explain(self, analysis: Analysis, items: Ints) -> pl.DataFrame:
        """By `item` and `column`, the `value`, the `expected` value and its `share` of the blame.

        `text` and `expected_text` are the same two as the column would hold them.
        """

    @abstractmethod
    def expected(self, analysis: Analysis, items: Ints, columns: Sequence[str]) -> pl.Series:
        """As text, what would be ordinary in one cell of each item; null where it cannot say."""

    @abstractmethod
    def remarks(self, analysis: Analysis, items: Ints) -> pl.Series:
        """A sentence on what is least usual about each item."""

    @abstractmethod
    def features(self, analysis: Analysis, items: Ints) -> Floats:
        """Finite coordinates in which alike items are near each other, a row per item."""

    def surprise(self, analysis: Analysis, items: Ints) -> Floats:
        """How unexpected each cell is, in standard deviations; a line per screened column."""
        return np.nan_to_num(np.abs(analysis.require(Scaler).standardise(analysis.data, items)))

    def best_predictor(self, name: str) -> str | None:
        """The one other column that says most about this one, if any says much."""
        return None


class Restater(Detector):
    """A detector that knows some cells better than the explainer does, and has the last word."""

    @abstractmethod
    def restate_explanation(self, analysis: Analysis, shares: pl.DataFrame) -> pl.DataFrame: ...

    @abstractmethod
    def restate_expected(
        self, analysis: Analysis, items: Ints, column: str, texts: pl.Series
    ) -> pl.Series: ...

    @abstractmethod
    def restate_surprise(self, analysis: Analysis, items: Ints, sizes: Floats) -> Floats: ...


def as_shares(parts: Floats) -> Floats:
    """Each item's parts, a line per column, made to sum to 1."""
    totals = parts.sum(axis=0)
    return np.asarray(parts.astype(np.float64) / np.where(totals == 0, 1, totals) + 0.0)


def shares_frame(
    items: Ints, names: Collection[str], values: Floats, expected: Floats, parts: Floats
) -> pl.DataFrame:
    """The frame of `Explainer.explain`. The arrays have a line per column, as parts of oddness."""
    frame = numbers_frame(items, names, values, expected, as_shares(parts))
    return frame.with_columns(
        text=exactly(frame["value"]), expected_text=exactly(frame["expected"].round_sig_figs(6))
    )


def numbers_frame(
    items: Ints, names: Collection[str], values: Floats, expected: Floats, shares: Floats
) -> pl.DataFrame:
    """That frame before its texts, a column after another."""
    columns = np.arange(len(names)).repeat(len(items))
    return pl.DataFrame(
        {
            "item": np.tile(items, len(names)).astype(np.int64),
            "column": pl.Series(list(names), dtype=pl.String).gather(columns),
            "value": pl.Series(values.ravel()).fill_nan(None),
            "expected": pl.Series(expected.ravel()).fill_nan(None),
            "share": shares.ravel(),
        }
    )
