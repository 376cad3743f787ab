"""What a screening can say of chosen items: their findings, reasons and expected values."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ...detectors.analysis import Analysis
from ...detectors.catalogue import explainer, outcomes, restaters
from ...detectors.findings import CardHint
from ...support.arrays import Floats, Ints, chunks
from . import frames
from .merging import MergedFindings, PatternName
from .screened import ScreenedData


class ExplainedData(ScreenedData):
    """Screened data with its findings, which are put into words only for the items asked about.

    `accepted` names patterns that no longer flag, and `numbers` those of a larger table.
    """

    def __init__(
        self,
        analysis: Analysis,
        accepted: Collection[PatternName],
        numbers: Mapping[PatternName, int] | None,
    ) -> None:
        super().__init__(analysis)
        self._outcomes = outcomes(analysis)
        blocks = [block for outcome in self._outcomes.values() for block in outcome.findings]
        found = MergedFindings(self.size, blocks, numbers)
        self._accepted = set(accepted)
        if self.settings.accepted and analysis.frozen is None:
            self._accepted = found.patterns_mostly_of(self.items_of(self.settings.accepted))
        self._found = found.without(self._accepted)
        self.flagged, self.strong = self._found.flagged, self._found.strong

    def members(self, pattern: int) -> Ints:
        """The items with a finding in a pattern, though another finding may lead on some."""
        return self._found.members(pattern)

    def related(self, item: int, kind: str, count: int = 4) -> dict[str, Ints]:
        """The items that bear on an item's finding of one kind, by heading.

        A duplicate gives "copies": its whole group, the one to keep first. A wrong class gives the
        `count` nearest items of the given class, and then of the suggested one.
        """
        block = self._found.block_with(item, kind)
        return block.related(item, count) if block and block.related else {}

    def card_hint_of(self, item: int, kind: str | None) -> CardHint | None:
        """What an item's finding of one kind asks of its card."""
        block = self._found.block_with(item, kind)
        return None if block is None else block.card_hint

    def findings_of(self, items: ArrayLike) -> pl.DataFrame:
        """The lines of `findings` for some items, by `item`, with the bounds that a cell broke."""
        found = self._found
        lines = found.lines_of(np.asarray(items, dtype=np.int64))
        words = found.describe(lines)
        if len(unasked := (words["unasked"] & words["column"].is_not_null()).arg_true()):
            cells = found.items[lines[unasked]], words["column"].gather(unasked).to_list()
            expected = explainer(self._analysis).expected(self._analysis, *cells)
            words = words.with_columns(words["expected"].scatter(unasked, expected))
        return words.select(
            pl.Series("item", found.items[lines]),
            "column",
            found.kinds(lines),
            pl.Series("score", found.score[lines]),
            "value",
            "expected",
            "reason",
            frames.nullable(found.pattern[lines]).alias("pattern"),
            "lower",
            "upper",
        )

    def kinds_of(self, items: ArrayLike) -> pl.Series:
        """The kind of each flagged item's leading finding."""
        return self._found.kinds(self._found.leading(np.asarray(items, dtype=np.int64)))

    def odd_cells(self, items: ArrayLike) -> pl.DataFrame:
        """The `item` and `column` of the findings on some items' cells."""
        found = self._found
        lines = found.lines_of(np.asarray(items, dtype=np.int64))
        cells = found.describe(lines).select("column", item=found.items[lines])
        return cells.drop_nulls("column")

    def blamed(self, items: ArrayLike) -> pl.DataFrame:
        """The cells to repair in some items: `item`, `column`, `expected`, `lower` and `upper`.

        They are the cells with a finding, or else the one that explains most.
        """
        wanted = np.asarray(items, dtype=np.int64)
        cells = self.findings_of(wanted).drop_nulls("column")
        cells = cells.group_by("item", "column", maintain_order=True).agg(
            pl.col("expected", "lower", "upper").drop_nulls().first()
        )
        rest = np.setdiff1d(wanted, cells["item"].to_numpy())
        if not len(rest):
            return cells
        # A date with no finding says when the row was, and is the last thing to change.
        is_date = pl.col("column").is_in(list(self.dates))
        shares = self.explanations(rest).sort("item", is_date, maintain_order=True)
        columns = shares.filter(pl.col("item").is_first_distinct())["column"].to_list()
        expected = explainer(self._analysis).expected(self._analysis, rest, columns)
        likeliest = pl.DataFrame({"item": rest, "column": columns, "expected": expected})
        return pl.concat([cells, likeliest], how="diagonal")

    def expected(self, items: Ints, columns: str | Sequence[str]) -> pl.Series:
        """As text, what each item's other cells or its time suggest for one column, or null."""
        names = [columns] * len(items) if isinstance(columns, str) else columns
        texts = explainer(self._analysis).expected(self._analysis, items, names)
        for restater in restaters(self._analysis):
            cells = pl.DataFrame({"column": names}).with_row_index().group_by("column").all()
            for name, at in cells.iter_rows():
                restated = restater.restate_expected(self._analysis, items[at], name, texts[at])
                texts = texts.scatter(at, restated)
        return texts

    def reasons(self, items: ArrayLike) -> list[str]:
        """A sentence for each item, flagged or not."""
        wanted = np.asarray(items, dtype=np.int64)
        flagged, texts = self.flagged[wanted], np.empty(len(wanted), dtype=object)
        texts[flagged] = self._found.describe(self._found.leading(wanted[flagged]))["reason"]
        if not flagged.all():
            texts[~flagged] = explainer(self._analysis).remarks(self._analysis, wanted[~flagged])
        return list(texts)

    def explain(self, row: int) -> pl.DataFrame:
        """Each column's value, what the row's other values suggest, and its share of the blame."""
        return self.explain_item(int(self.items_of([row])[0]))

    def explain_item(self, item: int) -> pl.DataFrame:
        return self.explanations([item]).drop("item")

    def explanations(self, items: ArrayLike, found: pl.DataFrame | None = None) -> pl.DataFrame:
        """The lines of `explain` by ascending `item`. `found` spares a call of `findings_of`."""
        wanted, rule = np.unique(np.asarray(items, dtype=np.int64)), explainer(self._analysis)
        parts = chunks(len(wanted), len(self.screened))
        shares = pl.concat(rule.explain(self._analysis, wanted[part]) for part in parts)
        found = self.findings_of(wanted) if found is None else found
        leading = found.unique("item", keep="first").drop_nulls("column")
        for restater in restaters(self._analysis):
            shares = restater.restate_explanation(self._analysis, shares)
        shares = frames.blaming(shares, leading)
        return shares.sort("item", "share", descending=[False, True], maintain_order=True)

    def surprise(self, items: ArrayLike, names: Sequence[str]) -> Floats:
        """By item and column, how unexpected each cell is, about in standard deviations.

        It is 0 for a cell that is missing or not screened.
        """
        analysis, wanted = self._analysis, np.asarray(items, np.int64)
        sizes = explainer(analysis).surprise(analysis, wanted)
        for restater in restaters(analysis):
            sizes = restater.restate_surprise(analysis, wanted, sizes)
        place = {name: at for at, name in enumerate(self.screened[: len(sizes)])}
        padded = np.vstack([sizes, np.zeros(sizes.shape[1])])
        return padded[[place.get(name, -1) for name in names]].T

    def best_predictor(self, name: str) -> str | None:
        """The one other column that says most about this one, if any says much."""
        return explainer(self._analysis).best_predictor(name)

    def features(self, items: ArrayLike) -> Floats:
        """Finite coordinates in which alike items are near each other."""
        return explainer(self._analysis).features(self._analysis, np.asarray(items, dtype=np.int64))
