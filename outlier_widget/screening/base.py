"""The result of screening a table or an image set."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ..dataset import Dataset
from ..errors import InputError
from ..stats import BoxSummary, box_summary, sorted_quantiles
from ..support.arrays import Bools, Floats, Ints
from .analysis import Analysis
from .compare import Comparison, compare_methods
from .data import Groups, Pictures
from .explain import explanation, sentences
from .fences import Bounds, Fences, column_thresholds, fit_bounds
from .frames import cells_frame, columns_frame, missing_counts
from .methods import MethodRun
from .projections import Biplot, Projections
from .ranking import Evidence, Ranking, evidence_of_fences, evidence_of_methods
from .settings import FENCES, Settings
from .transforms import require_known

if TYPE_CHECKING:
    from .images_limits import ImageLimits
    from .limits import Limits

PAPER_METHODS = (FENCES, "mahalanobis", "kurtosis", "pcout")
# Changing only these reuses every fit.
QUICK_SETTINGS = frozenset({"threshold", "methods", "flag_rule"})


@dataclass(frozen=True)
class Counts:
    total: int
    flagged: int
    strong: int


class Screening(ABC):
    """Which items are odd, and why. It never changes; `with_settings` makes another.

    An *item* is an index into this object's arrays. It equals the input's `row`, except when a
    table is too large to hold whole; `rows_of` and `items_of` translate.
    """

    #: The name under which the default evidence appears among the methods.
    default_method = "robust_distance"
    #: What was sampled, in words, when not every row is held.
    sampling: str | None = None

    def __init__(self, analysis: Analysis, settings: Settings) -> None:
        self.analysis, self.data = analysis, analysis.data
        self._projections = Projections(analysis)
        self._kept: dict[str, Any] = {}  # shared with the screenings that reuse these fits
        self._judge(settings)

    @abstractmethod
    def _rescreen(self, settings: Settings) -> Self:
        """Screen the same source again, for settings that change the fits."""

    @abstractmethod
    def python_line(self) -> str:
        """A line of Python that reproduces these settings."""

    @abstractmethod
    def limits(self) -> "Limits | ImageLimits":
        """Freeze the fit, to judge later batches by it."""

    @abstractmethod
    def _default_evidence(self) -> Evidence:
        """The default ranking, which no threshold changes. Called once, when first needed."""

    def _bounds(self) -> Bounds:
        require_known("threshold", self.settings.threshold, self._column_names)
        thresholds = column_thresholds(self.settings.threshold, self.data.names)
        return fit_bounds(thresholds, self.analysis)

    def _sentences(self, items: Ints) -> pl.Series:
        return sentences(self.analysis, self.fences, items)

    def _identity(self) -> dict[str, pl.Series]:
        """The leading columns of `rows`."""
        row = pl.Series(self.rows_of(np.arange(len(self.data))))
        return {"row": row, "id": row.cast(pl.String) if self.data.ids is None else self.data.ids}

    def _judge(self, settings: Settings) -> None:
        self.settings = settings
        self.fences = Fences(self.data, self._bounds())
        self.method_flags, self.skipped = self._flags_of(settings.named_methods)
        deciding = [name for name in settings.deciding_methods if name in self.method_flags]
        if deciding:
            combine = np.logical_and if settings.flag_rule == "all" else np.logical_or
            flagged = combine.reduce([self.method_flags[name] for name in deciding])
            evidence = self._evidence_of(deciding)
        else:
            if "evidence" not in self._kept:
                self._kept["evidence"] = self._default_evidence()
            evidence = self._kept["evidence"]
            self.method_flags[self.default_method] = evidence.strong
            flagged = evidence.strong | self.fences.outside
        infinite = self.fences.infinite
        if infinite.any():
            evidence = evidence.with_worst(infinite)
            flagged = flagged | infinite
        self.ranking = Ranking(evidence, flagged, evidence.strong & flagged)
        self.flagged, self.strong = self.ranking.flagged, self.ranking.strong

    def _flags_of(self, methods: Sequence[str]) -> tuple[dict[str, Bools], dict[str, str]]:
        flags, skipped = {}, {}
        for name in methods:
            if name == FENCES:
                flags[name] = self.fences.outside
            elif isinstance(run := self.analysis.run(name), str):
                skipped[name] = run
            else:
                flags[name] = run.flags
        return flags, skipped

    def _evidence_of(self, methods: Sequence[str]) -> Evidence:
        runs = [self.analysis.run(name) for name in methods if name != FENCES]
        if runs:
            return evidence_of_methods([run for run in runs if isinstance(run, MethodRun)])
        return evidence_of_fences(self.data, self.fences, lambda: self.analysis.scaler.scale)

    def with_settings(self, **changes: Any) -> Self:
        """The same data under other options of `screen`."""
        settings = self.settings.changed(**changes)
        changed = {
            name for name in changes if getattr(settings, name) != getattr(self.settings, name)
        }
        if changed and self.analysis.frozen:
            raise InputError(
                "This batch is judged by frozen limits, which cannot be changed. "
                "Use ow.screen or ow.explore on the data itself to fit new ones."
            )
        if not changed <= QUICK_SETTINGS:
            return self._rescreen(settings)
        other = copy.copy(self)
        for name in list(vars(other)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(other, name)
        other._judge(settings)
        return other

    # What was screened

    @property
    def dataset(self) -> Dataset:
        return self.data.source

    @property
    def size(self) -> int:
        """How many items are held."""
        return len(self.data)

    @property
    def names(self) -> tuple[str, ...]:
        """The screened numeric columns."""
        return self.data.names

    @property
    def numbers(self) -> Sequence[Floats]:
        """The values of each of `names`, with NaN for a missing cell or an applied code."""
        return self.data.columns

    @property
    def column_notes(self) -> Mapping[str, str | None]:
        """Every input column, with why it is set aside or what was odd about it."""
        return self.data.column_notes

    @property
    def ids(self) -> pl.Series | None:
        return self.data.ids

    @property
    def times(self) -> pl.Series | None:
        return self.data.time

    @property
    def groups(self) -> Groups:
        return self.data.groups

    @property
    def frozen(self) -> bool:
        """Whether it was judged by saved limits, so that no setting can change."""
        return bool(self.analysis.frozen) and not self.sampling

    def shares_fit(self, other: "Screening") -> bool:
        """Whether both differ at most in thresholds, methods and flag rule."""
        return self.data is other.data

    # The result as frames

    @cached_property
    def rows(self) -> pl.DataFrame:
        """A line per input row, in input order. `reason` is empty unless the row is flagged."""
        flagged = np.flatnonzero(self.flagged)
        reason = pl.repeat("", len(self.data), eager=True)
        return pl.DataFrame(
            {
                **self._identity(),
                "rank": self.rank,
                "score": self.score,
                "flagged": self.flagged,
                "strong": self.strong,
                "reason": reason.scatter(flagged, self._sentences(flagged)),
                **self.method_flags,
            }
        )

    def row_batches(self) -> Iterator[pl.DataFrame]:
        """`rows` in pieces that fit in memory."""
        yield self.rows

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The cells outside their fences."""
        return cells_frame(self.data, self.fences)

    @cached_property
    def columns(self) -> pl.DataFrame:
        """A line per input column, and per group under `by`."""
        return columns_frame(self.data, self.fences, missing_counts(self.data), self.fences.counts)

    @property
    def sentinels(self) -> pl.DataFrame:
        """Suspected missing-value codes, and whether each was left out of the fits."""
        return self.data.sentinels

    @property
    def counts(self) -> Counts:
        return Counts(len(self.data), *map(int, map(np.count_nonzero, (self.flagged, self.strong))))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result should know."""
        skipped = [f"{method} did not run. {why}" for method, why in self.skipped.items()]
        if self.settings.deciding_methods and self.default_method in self.method_flags:
            skipped.append("The default rule flags the rows instead.")
        return (*self.data.notes, *self.fences.notes, *skipped)

    def explain(self, row: int) -> pl.DataFrame:
        """Each column's value, what the row's other values suggest, and its share of the blame."""
        return self.explain_item(int(self.items_of([row])[0]))

    def compare(self, methods: Sequence[str] | None = None) -> Comparison:
        """Set methods side by side: those named to `screen`, or else the fences and three more."""
        if methods is None:
            named = self.settings.named_methods
            methods = (
                PAPER_METHODS if set(named) <= {FENCES} and not self.analysis.frozen else named
            )
        named = Settings(
            methods=[name for name in methods if name not in self.method_flags]
        ).named_methods
        flags, skipped = self._flags_of(named)
        known = self.method_flags | flags
        return compare_methods(
            self.data, {name: known[name] for name in methods if name in known}, skipped
        )

    # The result per item

    @property
    def score(self) -> Floats:
        """Below 1 if not flagged, from 1 if flagged and from 2 if strong; higher is odder."""
        return self.ranking.score

    @property
    def order(self) -> Ints:
        """The items, oddest first."""
        return self.ranking.order

    @property
    def rank(self) -> Ints:
        return self.ranking.rank

    @property
    def pictures(self) -> Pictures | None:
        return self.data.pictures

    def rows_of(self, items: ArrayLike) -> Ints:
        return np.asarray(items, dtype=np.int64)

    def items_of(self, rows: ArrayLike) -> Ints:
        return checked_rows(rows, len(self.data))

    def labels_of(self, items: ArrayLike) -> list[str]:
        """Each item's id, or else its row number."""
        if self.data.ids is None:
            return [str(row) for row in self.rows_of(items)]
        return self.data.ids.gather(np.asarray(items, dtype=np.int64)).to_list()

    def reasons(self, items: ArrayLike) -> list[str]:
        """A sentence for each item, flagged or not."""
        return self._sentences(np.asarray(items, dtype=np.int64)).to_list()

    def explain_item(self, item: int) -> pl.DataFrame:
        return explanation(self.analysis, self.fences, item)

    def features(self, items: ArrayLike) -> Floats:
        """Finite coordinates in which alike items are near each other."""
        return self.analysis.normal_scores(np.asarray(items, dtype=np.int64))

    # What the plots draw

    def boxes(self, column: int) -> BoxSummary:
        """One screened column's box plot in each group."""
        names = [field.name for field in fields(BoxSummary)]

        def parts(block: Floats) -> list[Floats]:
            summary = box_summary(block)
            return [getattr(summary, name) for name in names]

        found = self.analysis.grouped.summarise(parts, len(names), slice(column, column + 1))
        summary: dict[str, Any] = dict(zip(names, found[:, :, 0], strict=True))
        return BoxSummary(**summary | {"count": summary["count"].astype(np.int64)})

    def column_quantiles(self, column: int, probs: ArrayLike) -> Floats:
        """JMP's quantiles of one screened column, over all groups."""
        block = self.analysis.whole.buckets[0].blocks[column]
        quantiles: Floats = sorted_quantiles(block, probs)[0]
        return quantiles

    def biplot(self, without_flagged: bool = False) -> Biplot:
        if without_flagged:
            return self._projections.biplot_without(self.flagged)
        return self._projections.biplot

    @property
    def axis_names(self) -> list[str]:
        """The axes that `axis` offers, besides the components and the columns."""
        return self._projections.axis_names

    def axis(self, name: str) -> Floats:
        return self._projections.axis(name)

    @property
    def _column_names(self) -> list[str]:
        return list(self.data.column_notes or self.data.names)

    def __repr__(self) -> str:
        counts, worst = self.counts, self.order[:5]
        worst = worst[self.flagged[worst]]
        lines = [
            f"Screening of {counts.total:,} items in {len(self.data.names):,} columns: "
            f"{counts.flagged:,} flagged, {counts.strong:,} of them strong",
            *map("  {}: {}".format, self.labels_of(worst), self.reasons(worst)),
            *([self.sampling] if self.sampling else []),
            *self.notes,
        ]
        return "\n".join(lines)


def checked_rows(rows: ArrayLike, count: int) -> Ints:
    """Row positions as an array, refusing anything that is not one."""
    given = np.asarray(rows)
    if given.size and given.dtype.kind not in "iu":
        raise InputError(
            f"Rows are whole-number positions from 0, not {given.ravel()[0].item()!r}."
        )
    wrong = given[(given < 0) | (given >= count)] if given.size else given
    if wrong.size:
        raise InputError(f"There is no row {wrong[0]}: rows run from 0 to {count - 1:,}.")
    return given.astype(np.int64)
