"""What a detector says about data: arrays of findings, worded only on demand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from ..support.arrays import Bools, Floats, Ints

#: What `Findings.describe` may give. Only `reason` is needed.
#: `value` and `expected` are text that reads back as the column's type, since a correction may
#: take `expected` as it stands. `lower` and `upper` are the bounds that the value broke.
#: A finding on a cell that gives no `expected` column gets the explainer's.
DESCRIPTION = pl.Schema(
    {
        "column": pl.String,
        "value": pl.String,
        "expected": pl.String,
        "reason": pl.String,
        "lower": pl.Float64,
        "upper": pl.Float64,
    }
)

#: The kind of every member of a group of copies. The one to keep has its set's lowest score.
DUPLICATE = "duplicate"
#: Kinds of episode that a review treats in a way of their own.
LEVEL_SHIFT, NO_READINGS = "level shift", "no readings"

#: What a card needs beyond its cell: the readings around it, the rows like it, or a correction.
CardHint = Literal["in time", "among its like", "correction"]

BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))
HALFWAY_LEVEL = 4  # robust standard deviations, at which `squash` is halfway from usual to worst
WILDEST_LEVEL = 1e6
CERTAIN_LEVEL = 20.0  # the score of a finding that is a plain fact, with no scale to measure it on


def squash(level: Floats) -> Floats:
    """Map robust standard deviations into [0, 1), keeping the order."""
    level = np.clip(level, -WILDEST_LEVEL, WILDEST_LEVEL).astype(np.float32, copy=False)
    squashed: Floats = np.minimum(0.5 + level / (2 * (HALFWAY_LEVEL + np.abs(level))), BELOW_ONE)
    return squashed


@dataclass(frozen=True)
class Pattern:
    """One cause that several items share.

    One rule gives the same cause the same `key` in every batch. If `counted`, the `words` follow
    "399 rows have"; otherwise they are the whole description. An episode has a `start` and `end`.
    A pattern that is `ordinary` may well be accepted whole, so an item with a strong finding of any
    kind is left out of it.
    """

    key: str
    words: str
    column: str | None = None
    counted: bool = True
    start: Any = None
    end: Any = None
    ordinary: bool = False


@dataclass(frozen=True, eq=False)
class Findings:
    """Findings of one kind, in parallel arrays. An item may have several, on different cells.

    `score` is about in robust standard deviations. `describe` takes positions in these arrays and
    gives a line of `DESCRIPTION` for each. `pattern` is a position in `patterns`, or -1.
    `related` takes an item and how many are wanted, and gives items to show beside it, by heading.
    Findings that are `telling` name a cause, and so come before an item's others of equal standing.
    `copies` numbers each duplicate's set, where one pattern holds several sets.
    A `spare` item is dropped with its pattern, so nothing else about it takes a decision.
    """

    kind: str
    items: Ints
    score: Floats
    strong: Bools
    describe: Callable[[Ints], pl.DataFrame]
    pattern: Ints | None = None
    patterns: Sequence[Pattern] = ()
    related: Callable[[int, int], dict[str, Ints]] | None = None
    telling: bool = False
    copies: Ints | None = None
    spare: Bools | None = None
    card_hint: CardHint | None = None

    def only(self, chosen: Bools) -> "Findings":
        lines = np.flatnonzero(chosen)
        return replace(
            self,
            items=self.items[lines],
            score=self.score[lines],
            strong=self.strong[lines],
            describe=lambda some: self.describe(lines[some]),
            copies=None if self.copies is None else self.copies[lines],
            spare=None if self.spare is None else self.spare[lines],
            pattern=None if self.pattern is None else self.pattern[lines],
        )


def alike_cells(kind: str, items: Ints, score: float, pattern: Pattern, **words: Any) -> Findings:
    """Strong findings that make one pattern, on its column.

    `words` are columns of `DESCRIPTION`: a text, a Series, or an expression of those before.
    """

    def describe(lines: Ints) -> pl.DataFrame:
        frame = pl.repeat(pattern.column, len(lines), dtype=pl.String, eager=True).to_frame(
            "column"
        )
        for name, given in words.items():
            if isinstance(given, pl.Series):
                given = given.gather(lines)
            elif not isinstance(given, pl.Expr):
                given = pl.lit(given, pl.String)
            frame = frame.with_columns(given.alias(name))
        return frame

    count = len(items)
    strong, first = np.ones(count, dtype=np.bool_), np.zeros(count, dtype=np.int64)
    return Findings(kind, items, np.full(count, score), strong, describe, first, [pattern])


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that one rule says about one set of items. Every finding flags its item.

    `oddness`, in [0, 1), orders all items, flagged or not; without it the findings' scores order
    theirs. `flags` become Boolean columns of `rows`.
    """

    findings: Sequence[Findings] = ()
    oddness: Floats | float | None = None
    flags: Mapping[str, Bools] = field(default_factory=dict)
    notes: Sequence[str] = ()
