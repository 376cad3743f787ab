"""Turns what a person asks for into the rulings of one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
import polars as pl

from ..detectors.findings import DUPLICATE
from ..errors import InputError
from ..screening import Screening
from ..support.arrays import Ints
from ..tables.names import listed
from .arguments import as_list, correction_text
from .cleaning import expected_values, sound_originals
from .log import Marks, Ruling, Snapshot
from .verdict import NO_ITEMS, State, Verdict


class Default(Enum):
    EXPECTED = "the value that the screening expects"


@dataclass(frozen=True)
class Rulings:
    """One reviewer's rulings, given the verdicts that stand."""

    screening: Screening
    snapshot: Snapshot
    reviewer: str

    def label(self, items: Ints, verdict: Verdict, *, overrules: bool = False) -> list[Ruling]:
        spared: list[Ruling] = []
        if verdict.verdict == "outlier" and verdict.column is None and len(items) > 1:
            items, spared = self._sparing_originals(items, verdict)
        return spared + self._rulings(items, verdict, overrules=overrules)

    def _rulings(self, items: Ints, verdict: Verdict, *, overrules: bool = False) -> list[Ruling]:
        """A cause or note of None is taken from the reviewer's earlier verdict."""
        return [
            Ruling(part, worded, blamed, overrules)
            for some, worded in self._with_earlier_words(np.unique(items), verdict)
            for part, blamed in self._by_blame(some, worded)
        ]

    def correct(self, items: Ints, verdict: Verdict, value: Any, *, settle: bool) -> list[Ruling]:
        column = str(verdict.column)
        disputed = self.snapshot.disputed.items if settle else NO_ITEMS
        rulings = []
        for text, some in self._by_value(items, column, value).items():
            correction, contested = replace(verdict, value=text), np.isin(some, disputed)
            rulings += self._rulings(np.array(some)[contested], correction, overrules=True)
            rulings += self._rulings(np.array(some)[~contested], correction)
        return rulings

    def label_pattern(self, pattern: int, verdict: Verdict) -> list[Ruling]:
        """Where another finding leads on a member, this answers only for the pattern's part."""
        line, members = self._pattern(pattern)
        verdict = replace(verdict, pattern=line["description"])
        column = line["column"] if line["column"] in self.screening.dataset.editable else None
        led = members[self.screening.pattern_of[members] == pattern]
        whole = led
        rulings: list[Ruling] = []
        if verdict.verdict == "outlier" and line["kind"] == DUPLICATE:
            whole, rulings = self._sparing_originals(members, verdict)
            best = self.screening.duplicates.filter("keep")["row"]
            whole = np.setdiff1d(whole, self.screening.items_of(best.to_numpy()))
        elif column is not None:
            others = self._not_singled_out(np.setdiff1d(members, led), column)
            if verdict.verdict != "outlier":  # a spike within an accepted shift may still be wrong
                leading = self.screening.findings_of(others).unique("item", keep="first")
                others = np.setdiff1d(others, leading.filter(column=column)["item"].to_numpy())
            rulings = self._rulings(others, replace(verdict, column=column))
        elif verdict.verdict == "outlier":
            whole = members
        on_items = self._rulings(self._not_singled_out(whole, None), verdict)
        return rulings + [replace(r, blamed=(column,)) if column else r for r in on_items]

    def correct_pattern(self, pattern: int, verdict: Verdict, value: Any) -> list[Ruling]:
        line, members = self._pattern(pattern)
        column = verdict.column or line["column"]
        if column not in self.screening.dataset.editable:
            raise InputError(
                f"Pattern {pattern} is not about one column that can be corrected. Name column=."
            )
        verdict = replace(verdict, column=column, pattern=line["description"])
        return self.correct(self._not_singled_out(members, column), verdict, value, settle=False)

    def annotate(self, items: Ints, cause: str | None, note: str | None) -> list[Ruling]:
        """On the verdict for the item, or else on those for its cells."""
        snapshot = self.snapshot
        whole, cells = (self._own(marks.on(items)) for marks in (snapshot.whole, snapshot.cells))
        if len(items) and not len(whole) + len(cells):
            raise InputError(
                "Nothing was recorded: you have no verdict in force there. Give one with the note."
            )
        rulings = []
        for marks in (whole, cells[~np.isin(cells.items, whole.items)]):
            for ruling in self._again(marks):
                worded = _worded(replace(ruling.verdict, cause=cause, note=note), ruling.verdict)
                rulings += [replace(ruling, verdict=worded)] * (worded != ruling.verdict)
        return rulings

    def withdraw(self, items: Ints, withdrawal: Verdict) -> list[Ruling]:
        """With no column, the verdict on the item, or else those on its cells."""
        ruled = {withdrawal.column: self._earlier(items, withdrawal.column).items}
        if withdrawal.column is None and len(rest := np.setdiff1d(items, ruled[None])):
            marks = Marks.joined([self.snapshot.stale.on(rest), self.snapshot.cells.on(rest)])
            columns = {self.snapshot.verdict(at).column for at in np.unique(marks.events)}
            ruled |= {column: self._earlier(rest, column).items for column in columns if column}
        return [
            Ruling(np.unique(some), replace(withdrawal, column=column))
            for column, some in ruled.items()
            if len(some)
        ]

    def confirm_stale(self, items: Ints | None) -> list[Ruling]:
        stale = self.snapshot.stale if items is None else self.snapshot.stale.on(items)
        editable = (None, *self.screening.dataset.editable)
        return [ruling for ruling in self._again(stale) if ruling.verdict.column in editable]

    def on_unruled(self, rulings: list[Ruling], *, by_anyone: bool) -> list[Ruling]:
        """Without the items or cells that have a verdict: anyone's, or else this reviewer's."""
        snapshot, kept = self.snapshot, []
        for ruling in rulings:
            column = ruling.verdict.column
            marks = snapshot.where(snapshot.cells, column=column) if column else snapshot.deciding
            ruled = (marks if by_anyone else self._own(marks)).items
            kept.append(replace(ruling, items=ruling.items[~np.isin(ruling.items, ruled)]))
        return [ruling for ruling in kept if len(ruling.items)]

    def disputed(self, items: Ints, column: str | None) -> Ints:
        marks = self.snapshot.where(self.snapshot.disputed, column=column)
        return np.intersect1d(items, marks.items)

    def _own(self, marks: Marks) -> Marks:
        return self.snapshot.where(marks, reviewer=self.reviewer)

    def _earlier(self, items: Ints, column: str | None) -> Marks:
        """This reviewer's verdicts on these items or cells, current or stale."""
        marks = Marks.joined([self.snapshot.stale.on(items), self.snapshot.current.on(items)])
        return self.snapshot.where(self._own(marks), column=column)

    def _again(self, marks: Marks) -> Iterator[Ruling]:
        for position, some in marks.by_event():
            event = self.snapshot.events[position]
            yield Ruling(np.unique(some.items), event.verdict, event.blamed)

    def _with_earlier_words(self, items: Ints, verdict: Verdict) -> Iterator[tuple[Ints, Verdict]]:
        earlier, plain = self._earlier(items, verdict.column), _worded(verdict, verdict)
        earlier = earlier[np.sort(np.unique(earlier.items, return_index=True)[1])]
        groups: dict[Verdict, list[Ints]] = {plain: [items[~np.isin(items, earlier.items)]]}
        for position, some in earlier.by_event():
            worded = _worded(verdict, self.snapshot.verdict(position))
            groups.setdefault(worded, []).append(some.items)
        for worded, parts in groups.items():
            if len(some_items := np.sort(np.concatenate(parts))):
                yield some_items, worded

    def _by_blame(self, items: Ints, verdict: Verdict) -> Iterator[tuple[Ints, tuple[str, ...]]]:
        """With ids, a verdict outlasts changes to other columns than the numbers and these."""
        screening = self.screening
        others = set(screening.dataset.editable) - {*screening.names, screening.settings.id}
        if verdict.column or verdict.pattern or screening.settings.id is None or not others:
            yield items, ()
            return
        found = screening.findings_of(items).filter(pl.col("column").is_in(others))
        if len(rest := items[~np.isin(items, found["item"].to_numpy())]):
            yield rest, ()
        by_item = found.group_by("item").agg(pl.col("column").unique().sort())
        for columns, some in by_item.group_by("column").agg("item").iter_rows():
            yield np.sort(some), tuple(columns)

    def _by_value(self, items: Ints, column: str, value: Any) -> dict[str, list[int]]:
        if value is Default.EXPECTED:
            values: Sequence[Any] = expected_values(self.screening, items, column).to_list()
            if None in values:
                lacking = self.screening.labels_of(items[[one is None for one in values]])
                raise InputError(
                    f"No value of {column!r} is expected for {listed(lacking)}. Give the value."
                )
        else:
            values = as_list(value)
        if len(values) == 1:
            return {correction_text(self.screening.dataset, column, values[0]): items.tolist()}
        if len(values) != len(items):
            raise InputError(
                f"Give one value, or one for each of the {len(items):,} rows, not {len(values):,}."
            )
        texts: dict[str, str] = {}
        groups: dict[str, list[int]] = {}
        for item, one in dict(zip(items.tolist(), values, strict=True)).items():
            if (key := repr(one)) not in texts:
                texts[key] = correction_text(self.screening.dataset, column, one)
            groups.setdefault(texts[key], []).append(item)
        return groups

    def _pattern(self, pattern: int) -> tuple[dict[str, Any], Ints]:
        numbers = self.screening.patterns["pattern"].to_list()
        if not isinstance(pattern, int | np.integer) or pattern not in numbers:
            raise InputError(f"There is no pattern {pattern!r}. See screening.patterns.")
        line = self.screening.patterns.row(numbers.index(pattern), named=True)
        return line, self.screening.members(pattern)

    def _not_singled_out(self, items: Ints, column: str | None) -> Ints:
        """What this reviewer said of one member, on looking inside, outranks the pattern."""
        snapshot = self.snapshot
        marks = snapshot.deciding
        if column is not None:
            cleared = snapshot.whole[snapshot.fact("state", snapshot.whole) == State.NORMAL.value]
            marks = Marks.joined([cleared, snapshot.where(snapshot.cells, column=column)])
        return items[~np.isin(items, snapshot.where(self._own(marks), pattern=None).items)]

    def _sparing_originals(self, items: Ints, verdict: Verdict) -> tuple[Ints, list[Ruling]]:
        """Confirming a whole group of copies says that they are copies, and one is to stay."""
        screening, copies = self.screening, self.screening.duplicates
        if copies.is_empty():
            return items, []
        going = screening.rows_of(np.concatenate([items, self.snapshot.having(State.OUTLIER)]))
        whole = pl.col("row").is_in(going.tolist()).all().over("group")
        best = screening.items_of(copies.filter(whole, "keep")["row"].to_numpy())
        kept = np.intersect1d(np.intersect1d(best, items), sound_originals(screening))
        normal = replace(verdict, verdict="normal", cause=None)
        return np.setdiff1d(items, kept), self._rulings(self._not_singled_out(kept, None), normal)


def _worded(verdict: Verdict, earlier: Verdict) -> Verdict:
    """None keeps what the earlier verdict said, and "" removes it."""
    cause = earlier.cause if verdict.cause is None else verdict.cause
    note = earlier.note if verdict.note is None else verdict.note
    # Calling a corrected cell an outlier again does not take the correction back.
    keeps_value = verdict.value is None and verdict.verdict == "outlier"
    value = earlier.value if keeps_value else verdict.value
    return replace(verdict, cause=cause or None, note=note or None, value=value)
