"""Turns what a person asks for into the rulings of one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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


@dataclass
class Rulings:
    """One reviewer's step, given the verdicts that stand. Each call adds to `made`."""

    screening: Screening
    snapshot: Snapshot
    reviewer: str
    made: list[Ruling] = field(default_factory=list)

    @property
    def count(self) -> int:
        return sum(len(ruling.items) for ruling in self.made)

    def label(self, items: Ints, verdict: Verdict, *, overrules: bool = False) -> None:
        if verdict.verdict == "outlier" and verdict.column is None and len(items) > 1:
            items = self._spare_originals(items, verdict)
        self._add(items, verdict, overrules=overrules)

    def correct(self, items: Ints, verdict: Verdict, value: Any, *, settle: bool = False) -> None:
        disputed = self.snapshot.disputed.items if settle else NO_ITEMS
        for text, some in self._by_value(items, str(verdict.column), value).items():
            correction, contested = replace(verdict, value=text), np.isin(some, disputed)
            self._add(np.array(some)[contested], correction, overrules=True)
            self._add(np.array(some)[~contested], correction)

    def label_pattern(self, pattern: int, verdict: Verdict) -> None:
        """Where another finding leads on a member, this answers only for the pattern's part."""
        line, members = self._pattern(pattern)
        verdict = replace(verdict, pattern=line["description"])
        column = line["column"] if line["column"] in self.screening.dataset.editable else None
        whole = members[self.screening.pattern_of[members] == pattern]
        if verdict.verdict == "outlier" and line["kind"] == DUPLICATE:
            best = self.screening.items_of(self.screening.duplicates.filter("keep")["row"])
            whole = np.setdiff1d(self._spare_originals(members, verdict), best)
        elif column is not None:
            others = self._not_singled_out(np.setdiff1d(members, whole), column)
            if verdict.verdict != "outlier":  # a spike within an accepted shift may still be wrong
                leading = self.screening.findings_of(others).unique("item", keep="first")
                others = np.setdiff1d(others, leading.filter(column=column)["item"].to_numpy())
            self._add(others, replace(verdict, column=column))
        elif verdict.verdict == "outlier":
            whole = members
        self._add(self._not_singled_out(whole, None), verdict, (column,) if column else ())

    def correct_pattern(self, pattern: int, verdict: Verdict, value: Any) -> None:
        line, members = self._pattern(pattern)
        column = verdict.column or line["column"]
        if column not in self.screening.dataset.editable:
            raise InputError(
                f"Pattern {pattern} is not about one column that can be corrected. Name column=."
            )
        verdict = replace(verdict, column=column, pattern=line["description"])
        self.correct(self._not_singled_out(members, column), verdict, value)

    def annotate(self, items: Ints, cause: str | None, note: str | None) -> None:
        """On the verdict for the item, or else on those for its cells."""
        snapshot = self.snapshot
        whole, cells = (self._own(marks.on(items)) for marks in (snapshot.whole, snapshot.cells))
        if len(items) and not len(whole) + len(cells):
            raise InputError(
                "Nothing was recorded: you have no verdict in force there. Give one with the note."
            )
        for ruling in (*self._again(whole), *self._again(cells.off(whole.items))):
            worded = _worded(replace(ruling.verdict, cause=cause, note=note), ruling.verdict)
            if worded != ruling.verdict:
                self.made.append(replace(ruling, verdict=worded))

    def withdraw(self, items: Ints, withdrawal: Verdict) -> None:
        """With no column, the verdict on the item, or else those on its cells."""
        marks = self._earlier(items, withdrawal.column)
        if withdrawal.column is None:
            marks = Marks.joined([marks, self._own(self.snapshot.on(items).off(marks.items))])
        for column in dict.fromkeys(self.snapshot.verdict(at).column for at, _ in marks.by_event()):
            some = np.unique(self.snapshot.where(marks, column=column).items)
            self.made.append(Ruling(some, replace(withdrawal, column=column)))

    def confirm_stale(self, items: Ints | None) -> None:
        stale = self.snapshot.stale if items is None else self.snapshot.stale.on(items)
        editable = (None, *self.screening.dataset.editable)
        self.made += [ruling for ruling in self._again(stale) if ruling.verdict.column in editable]

    def skip_ruled(self, *, by_anyone: bool) -> None:
        """Take out the items or cells that have a verdict: anyone's, or else this reviewer's."""
        snapshot, made, self.made = self.snapshot, self.made, []
        for ruling in made:
            column = ruling.verdict.column
            marks = snapshot.where(snapshot.cells, column=column) if column else snapshot.deciding
            ruled = (marks if by_anyone else self._own(marks)).items
            if len(rest := ruling.items[~np.isin(ruling.items, ruled)]):
                self.made.append(replace(ruling, items=rest))

    def disputed(self, items: Ints, column: str | None) -> Ints:
        marks = self.snapshot.where(self.snapshot.disputed, column=column)
        return np.intersect1d(items, marks.items)

    def _add(
        self, items: Ints, verdict: Verdict, blamed: tuple[str, ...] = (), overrules: bool = False
    ) -> None:
        """A cause or note of None is taken from the reviewer's earlier verdict."""
        for some, worded in self._with_earlier_words(np.unique(items), verdict):
            for part, found in self._by_blame(some, worded):
                self.made.append(Ruling(part, worded, blamed or found, overrules))

    def _own(self, marks: Marks) -> Marks:
        return self.snapshot.where(marks, reviewer=self.reviewer)

    def _earlier(self, items: Ints, column: str | None) -> Marks:
        """This reviewer's verdicts on these items or cells, current or stale."""
        return self.snapshot.where(self.snapshot.on(items), reviewer=self.reviewer, column=column)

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
            cells = snapshot.where(snapshot.cells, column=column)
            marks = Marks.joined([snapshot.clearing(snapshot.whole), cells])
        return items[~np.isin(items, snapshot.where(self._own(marks), pattern=None).items)]

    def _spare_originals(self, items: Ints, verdict: Verdict) -> Ints:
        """Of a whole group of copies that is confirmed, rule the best normal; give the others."""
        screening, copies = self.screening, self.screening.duplicates
        if copies.is_empty():
            return items
        going = screening.rows_of(np.concatenate([items, self.snapshot.having(State.OUTLIER)]))
        whole = pl.col("row").is_in(going.tolist()).all().over("group")
        best = screening.items_of(copies.filter(whole, "keep")["row"].to_numpy())
        kept = np.intersect1d(np.intersect1d(best, items), sound_originals(screening))
        normal = replace(verdict, verdict="normal", cause=None)
        self._add(self._not_singled_out(kept, None), normal)
        return np.setdiff1d(items, kept)


def _worded(verdict: Verdict, earlier: Verdict) -> Verdict:
    """None keeps what the earlier verdict said, and "" removes it."""
    cause = earlier.cause if verdict.cause is None else verdict.cause
    note = earlier.note if verdict.note is None else verdict.note
    # Calling a corrected cell an outlier again does not take the correction back.
    keeps_value = verdict.value is None and verdict.verdict == "outlier"
    value = earlier.value if keeps_value else verdict.value
    return replace(verdict, cause=cause or None, note=note or None, value=value)
