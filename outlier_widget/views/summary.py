"""A screening in a few lines of text, for a terminal or a notebook that cannot run the widget."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ..screening import Screening
from ..tables.names import counted
from .flags import oddest_flagged


class Decision(NamedTuple):
    item: int  # the oddest that it is about
    label: str
    reason: str


def headline(screening: Screening) -> str:
    counts, dataset = screening.counts, screening.dataset
    patterns = int(np.count_nonzero(np.unique(screening.pattern_of[screening.flagged]) >= 0))
    on_patterns = f", {patterns:,} on {'a pattern' if patterns == 1 else 'patterns'}"
    return (
        f"{counted(counts.total, dataset.noun)}, "
        f"{counted(len(screening.screened), dataset.column_noun)} screened, "
        f"{counts.flagged:,} flagged, {counts.strong:,} strong; "
        f"{counted(screening.decisions, 'decision')}{on_patterns if patterns else ''}"
    )


def first_decisions(screening: Screening, most: int) -> list[Decision]:
    """The oddest patterns and lone items."""
    flagged = oddest_flagged(screening)
    items = flagged[pl.Series(screening.decisions_of(flagged)).arg_unique().head(most)]
    patterns = screening.pattern_of[items]
    described = dict(screening.patterns["pattern", "description"].rows())
    prefix = f"{screening.dataset.noun} " if screening.ids is None else ""
    parts = items.tolist(), patterns.tolist(), screening.labels_of(items), screening.reasons(items)
    return [
        Decision(item, prefix + label, reason)
        if pattern < 0
        else Decision(item, f"pattern {pattern}", described[pattern])
        for item, pattern, label, reason in zip(*parts, strict=True)
    ]
