"""The result of screening a table or an image set."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl

from ...detectors.analysis import Analysis
from ...detectors.common.methods import flags_of
from ...detectors.findings import DUPLICATE
from ...detectors.settings import FENCES, QUICK_SETTINGS, Settings
from ...support.arrays import Bools, Floats, Ints
from ...support.files import PathLike
from ...support.progress import working
from ..missing_codes import code_notes
from . import frames
from .compare import Comparison, compare_methods
from .explained import ExplainedData
from .merging import CountedPattern, PatternName
from .projections import Biplot, biplot
from .ranking import JointOddness, Ranking, takes_part
from .totals import Counts, Totals

PAPER_METHODS = (FENCES, "mahalanobis", "kurtosis", "pcout")
ITEMS_IN_REPR = 5


class FrozenFit(Protocol):
    """What `Screening.limits` gives: an `ow.Limits`."""

    def apply(self, data: Any, **options: Any) -> "Screening": ...

    def save(self, path: PathLike) -> None: ...


class Origin(Protocol):
    """Where a screening came from, and so how to make the next."""

    @property
    def frozen(self) -> bool: ...

    def rescreen(self, settings: Settings) -> "Screening": ...

    def freeze(self, analysis: Analysis, accepted: Collection[PatternName]) -> FrozenFit: ...

    def python_line(self, settings: Settings) -> str: ...


class Screening(ExplainedData):
    """Which items are odd, and why. It never changes; `with_settings` makes another."""

    #: What was sampled, in words, when not every row is held.
    sampling: str | None = None

    def __init__(
        self,
        analysis: Analysis,
        origin: Origin,
        accepted: Collection[PatternName] = (),
        numbers: Mapping[PatternName, int] | None = None,
    ) -> None:
        super().__init__(analysis, accepted, numbers)
        self._origin = origin

    @property
    def frozen(self) -> bool:
        """Whether it was judged by saved limits, so that no setting can change."""
        return self._origin.frozen

    @property
    def changeable(self) -> set[str]:
        """The options that `with_settings` can change."""
        return set() if self.frozen else vars(self.settings).keys() - self._data.unsuited_settings

    @property
    def switchable(self) -> Collection[str]:
        """The input columns that `with_settings` can switch on or off."""
        return () if self.frozen else self._data.switchable

    @working("Screening")
    def with_settings(self, **changes: Any) -> "Screening":
        """The same data under other options of `screen`."""
        settings = self.settings.changed(**changes)
        changed = self.settings.differences(settings)
        if not changed:
            return self
        if changed <= QUICK_SETTINGS and self._analysis.frozen is None:
            return Screening(self._analysis.under(settings), self._origin)
        return self._origin.rescreen(settings)

    @working("Freezing the fit")
    def limits(self) -> FrozenFit:
        """Freeze the fit, to judge later batches by it."""
        return self._origin.freeze(self._analysis, self._accepted)

    def python_line(self) -> str:
        """A line of Python that reproduces these settings."""
        return self._origin.python_line(self.settings)

    # The result as frames

    @cached_property
    @working("Listing the rows")
    def rows(self) -> pl.DataFrame:
        """A line per input row, in input order. `reason` is empty unless the row is flagged."""
        flagged, row = np.flatnonzero(self.flagged), pl.Series(self.rows_of(np.arange(self.size)))
        lines = self._found.leading(flagged)

        def spread(values: pl.Series, otherwise: str | None = None) -> pl.Series:
            everyone = pl.repeat(otherwise, self.size, dtype=values.dtype, eager=True)
            return everyone.scatter(flagged, values)

        return pl.DataFrame(
            {
                "row": row,
                "id": row.cast(pl.String) if self.ids is None else self.ids,
                **self._data.captions,
                "rank": self.rank,
                "score": self.score,
                "flagged": self.flagged,
                "strong": self.strong,
                "reason": spread(self._found.describe(lines)["reason"], ""),
                "kind": spread(self._found.kinds(lines)),
                "pattern": spread(frames.nullable(self._found.pattern[lines])),
                **self.method_flags,
            }
        )

    def row_batches(self) -> Iterator[pl.DataFrame]:
        """`rows` in pieces that fit in memory."""
        yield self.rows

    @cached_property
    @working("Listing the findings")
    def findings(self) -> pl.DataFrame:
        """A line per finding, by row, with each row's leading finding first."""
        found = self.findings_of(np.flatnonzero(self.flagged))
        row = pl.Series("row", self.rows_of(found["item"]))
        return found.drop("item", "lower", "upper").insert_column(0, row)

    @cached_property
    def patterns(self) -> pl.DataFrame:
        """The sets of flagged items that have one cause, and so take one decision."""
        return frames.patterns_frame(self._counted_patterns, self._found.numbers, self.dataset.noun)

    @cached_property
    def duplicates(self) -> pl.DataFrame:
        """Each copy's `row`, its `group`, and whether it is the one to `keep`."""
        keep = pl.col("row") == pl.col("row").get(pl.col("score").arg_min()).over("group")
        return self._copies.select("row", "group", keep=keep).sort("group", "row")

    @property
    def _copies(self) -> pl.DataFrame:
        found, lines = self._found, self._found.lines_of_kind(DUPLICATE)
        rows = self.rows_of(found.items[lines])
        return pl.DataFrame(
            {"row": rows, "group": found.copies[lines], "score": found.score[lines]}
        )

    @property
    def _counted_patterns(self) -> Mapping[PatternName, CountedPattern]:
        return self._found.patterns

    @property
    def counts(self) -> Counts:
        return Counts(self.size, *map(int, map(np.count_nonzero, (self.flagged, self.strong))))

    @property
    def decisions(self) -> int:
        """What a review costs: the patterns, plus the flagged items that are in none."""
        return len(self._leading_patterns) + self._alone

    @property
    def _leading_patterns(self) -> set[PatternName]:
        """A pattern that leads on none of its members is decided with them."""
        leading = set(np.unique(self.pattern_of[self.flagged]).tolist())
        return {name for name, number in self._found.numbers.items() if number in leading}

    @property
    def _alone(self) -> int:
        return int(np.count_nonzero(self.flagged & (self.pattern_of < 0)))

    def totals(self) -> Totals:
        return Totals(
            self.counts,
            self._outliers,
            self._missing,
            self.sentinels,
            dict(self._counted_patterns),
            self._alone,
            set(self._leading_patterns),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result should know."""
        return (*self.data_notes, *code_notes(self.sentinels), *self.method_notes)

    @property
    def data_notes(self) -> tuple[str, ...]:
        """The notes on how the data was read."""
        return self._data.notes

    @property
    def method_notes(self) -> tuple[str, ...]:
        """The notes on how the data was judged, which quote none of it."""
        return tuple(note for outcome in self._outcomes.values() for note in outcome.notes)

    @working("Comparing the methods")
    def compare(self, methods: Sequence[str] | None = None, *, quick: bool = False) -> Comparison:
        """Set methods side by side: those named to `screen`, or else the fences and three more.

        With `quick`, a method that has not run yet is fitted to at most 100,000 of the rows.
        """
        if methods is None:
            named, may_fit = self.settings.named_methods, self._analysis.frozen is None
            methods = PAPER_METHODS if set(named) <= {FENCES} and may_fit else named
        others = Settings(methods=[name for name in methods if name not in self.method_flags])
        flags, skipped = flags_of(self._analysis, others.named_methods, quick=quick)
        known = self.method_flags | flags
        chosen = {name: known[name] for name in methods if name in known}
        return compare_methods(self, chosen, skipped)

    # The result per item

    @cached_property
    def _ranking(self) -> Ranking:
        parts = {rule: outcome for rule, outcome in self._outcomes.items() if takes_part(outcome)}
        # Kept, so that moving a fence does not sort every item again.
        oddness = self._analysis.kept(
            tuple(map(type, parts)),
            lambda: JointOddness(self.size, parts.values()),
            [setting for rule in parts for setting in rule.reads],
        )
        return Ranking(oddness, self.flagged, self.strong)

    @property
    def score(self) -> Floats:
        """Below 1 if not flagged, from 1 if flagged and from 2 if strong; higher is odder."""
        return self._ranking.score

    @property
    def sort_keys(self) -> Ints:
        """Four bytes an item that sort as the scores do."""
        return self._ranking.keys

    @property
    def order(self) -> Ints:
        """The items, oddest first."""
        return self._ranking.order

    @property
    def rank(self) -> Ints:
        return self._ranking.rank

    @cached_property
    def method_flags(self) -> dict[str, Bools]:
        """What each method that ran flags by itself: the named ones, then the default rule's."""
        flags = {
            name: mask for each in self._outcomes.values() for name, mask in each.flags.items()
        }
        return {name: flags[name] for name in self.settings.named_methods if name in flags} | flags

    @property
    def skipped(self) -> dict[str, str]:
        """Why each named method that did not run could not."""
        return flags_of(self._analysis, self.settings.named_methods)[1]

    @property
    def pattern_of(self) -> Ints:
        """The pattern of each item's leading finding, or -1."""
        return self._found.pattern_of

    def decisions_of(self, items: Ints) -> Ints:
        """A number that is the same for items that take one decision."""
        patterns = self.pattern_of[items]
        return np.where(patterns < 0, -1 - items, patterns)

    def typical(self, item: int, k: int = 4) -> Ints:
        """Ordinary items to compare one with: of its group and class, as far as there are any."""
        chosen = ~self.flagged
        chosen[item] = False
        alike = [self.groups.codes == self.groups.codes[item]]
        if (classes := self.dataset.classes) is not None:
            alike.append(classes.eq_missing(classes[int(item)]).to_numpy())
        for same in alike:
            chosen = chosen & same if (chosen & same).any() else chosen
        most_ordinary = self.order[::-1]
        found: Ints = most_ordinary[chosen[most_ordinary]]
        # Spread over the ordinary half, since the very most ordinary tend to be alike.
        return found[:: max(1, len(found) // (2 * max(k, 1)))][:k]

    def biplot(self, without_flagged: bool = False) -> Biplot:
        if without_flagged:
            return biplot(self._analysis, self.flagged)
        return self._analysis.kept(Biplot, lambda: biplot(self._analysis))

    def __repr__(self) -> str:
        counts, worst = self.counts, self.order[:ITEMS_IN_REPR]
        worst = worst[self.flagged[worst]]
        lines = [
            f"Screening of {counts.total:,} items in {len(self.screened):,} columns: "
            f"{counts.flagged:,} flagged, {counts.strong:,} of them strong",
            *map("  {}: {}".format, self.labels_of(worst), self.reasons(worst)),
            *([self.sampling] if self.sampling else []),
            *self.notes,
        ]
        return "\n".join(lines)
