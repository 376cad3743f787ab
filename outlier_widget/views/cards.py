"""The queue's cards: one item, or one pattern, with its evidence and the corrections on offer."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..detectors.wording import shown
from ..review import Review
from ..screening import Screening
from ..support.arrays import Ints, sample_of
from .captions import as_text, captions, cells_of, probe, time_label
from .common import Payload, label_of
from .evidence import Subject, evidence
from .gallery import sides_of

MOST_SHARES, MOST_FENCED_SHARES = 4, 30
LEAST_SHARE = 0.02
#: A row of so few columns is shown whole, since its blameless values may show that it is real.
WHOLE_ROW = 5
#: With no finding on a cell, a correction is suggested only for one that takes this much blame.
CLEAR_SHARE = 0.5
MOST_OTHER_REASONS = 3
MOST_CHOICES = 40
PROBED_MEMBERS = 50
#: A table can be split by a column with so few values, if the members' groups would be this large.
MOST_SPLITS, LEAST_GROUP = 50, 5
TYPICAL_PICTURES = 4


def cards(review: Review, items: Sequence[int], *, drawn: bool = True) -> list[Payload]:
    """Without `drawn` there is no evidence, and so nothing of any other item."""
    screening, at = review.screening, np.asarray(items, dtype=np.int64)
    found = screening.findings_of(at)
    return [
        caption
        | _explained(screening, item, found.filter(item=item), drawn=drawn)
        | {
            "context": _context(screening, item),
            "methods": _methods(screening, item),
            "pattern": pattern_card(screening, screening.pattern_of[item]) if drawn else None,
            "verdicts": review.verdicts_of(item),
            "typical": _typical(screening, item) if drawn else [],
        }
        for item, caption in zip(items, captions(screening, at), strict=True)
    ]


def _explained(screening: Screening, item: int, found: pl.DataFrame, *, drawn: bool) -> Payload:
    shares = _shares(screening, item, found)
    kind = found["kind"][0] if found.height else None
    cells = found.drop_nulls("column").unique("column", keep="first", maintain_order=True)
    blamed = cells.select("column", "expected").rows()
    # A picture speaks for itself, where a guess at the statistic to blame would mislead.
    if not blamed and shares and shares[0]["column"] in screening.dataset.editable:
        clear = kind is not None and shares[0]["share"] >= CLEAR_SHARE
        blamed = [(shares[0]["column"], shares[0]["expected"] if clear else None)]
    column, expected = blamed[0] if blamed else (None, None)
    subject = Subject(screening, np.array([item]), kind, column, expected)
    # Of one kind, a finding's sentence already counts the others.
    others = found.unique("kind", keep="first", maintain_order=True)["reason"][1:]
    return {
        "kind": kind,
        "also": others.head(MOST_OTHER_REASONS).to_list(),
        "shares": shares,
        "evidence": evidence(subject) if drawn else None,
        "fixes": _fixes(screening, item, blamed) if drawn else [],
    }


def _fixes(screening: Screening, item: int, blamed: list[tuple[str, str | None]]) -> list[Payload]:
    dataset = screening.dataset
    cells = [(name, value) for name, value in blamed if name in dataset.editable]
    if not cells and dataset.classes is not None and dataset.classes[item] is not None:
        cells = [(dataset.editable[0], None)]
    return [_fix(screening, name, value, suggested=bool(value)) for name, value in cells]


def _fix(screening: Screening, column: str, value: str | None, *, suggested: bool) -> Payload:
    choices: list[str] = []
    if column not in screening.names:
        levels = as_text(probe(cells_of(screening, column))).drop_nulls().alias("level")
        choices = sorted(levels.value_counts(sort=True)["level"].head(MOST_CHOICES))
    return {"column": column, "value": value or None, "suggested": suggested, "choices": choices}


def pattern_card(screening: Screening, pattern: int, *, drawn: bool = True) -> Payload | None:
    if pattern < 0:
        return None
    line = screening.patterns.row(by_predicate=pl.col("pattern") == pattern, named=True)
    column, members = line["column"], np.flatnonzero(screening.pattern_of == pattern)
    found = screening.findings_of(sample_of(members, PROBED_MEMBERS, 0)).filter(pattern=pattern)
    expected = found["expected"].unique()
    value = expected[0] if len(expected) == 1 else None
    shuffled = np.random.default_rng(0).permutation(members)
    subject = Subject(screening, shuffled, line["kind"], column, value, int(pattern))
    # A long tail or a separate group is no heap of mistakes, so nothing is offered in its place.
    mistaken = screening.strong[members].mean() > 0.5 or column not in screening.names
    fix = None
    if column in screening.dataset.editable and mistaken:
        fix = _fix(screening, column, value, suggested=not expected.has_nulls())
    return {
        "kind": line["kind"],
        "description": line["description"],
        "count": line["count"],
        "column": column,
        "evidence": evidence(subject) if drawn else None,
        "fix": fix if drawn else None,
        "canSplit": _can_split(screening, column, members),
        "canIgnore": column in screening.switchable and len(screening.screened) > 1,
    }


def _can_split(screening: Screening, column: str | None, members: Ints) -> bool:
    """Whether the column has few values, and the members' own are common enough to screen."""
    if column is None or column not in screening.switchable:
        return False
    cells = cells_of(screening, column)
    if probe(cells).n_unique() > MOST_SPLITS or cells.n_unique() > MOST_SPLITS:
        return False
    return len(members) >= LEAST_GROUP * cells.gather(members).n_unique()


def _shares(screening: Screening, item: int, found: pl.DataFrame) -> list[Payload]:
    """The columns most to blame. Every cell with a finding is among them."""
    shares = screening.explain_item(item).fill_nan(None)
    names, at = shares["column"].to_list(), np.array([item])
    odd = pl.col("column").is_in(found["column"].drop_nulls().implode())
    shares = shares.with_columns(
        pl.col("share").fill_null(0), side=sides_of(screening, at, names)[0]
    )
    kept = shares.sort(~odd, maintain_order=True)
    if shares.height > WHOLE_ROW:
        kept = kept.filter(odd | (pl.col("share") >= LEAST_SHARE))
        kept = kept.head(max(MOST_SHARES, min(found.height, MOST_FENCED_SHARES)))
    suggested = dict(
        reversed(found.drop_nulls(["column", "expected"])["column", "expected"].rows())
    )
    value, expected = (kept[name].to_numpy() for name in ("value", "expected"))
    step = np.nan_to_num(np.abs(value - expected), nan=np.inf)
    rounded = zip(
        *(shown(each, step).replace("NaN", "") for each in (value, expected)), strict=True
    )
    own = set(screening.dataset.editable)
    return [
        {
            "column": name,
            "value": _cell_text(screening, name, item, value_text) if name in own else value_text,
            "expected": suggested.get(name) or line.get("expected_text") or expected_text,
            "share": line["share"],
            "side": line["side"],
        }
        for line, (value_text, expected_text) in zip(kept.to_dicts(), rounded, strict=True)
        for name in [line["column"]]
    ]


def _cell_text(screening: Screening, name: str, item: int, rounded: str) -> str:
    """As it was typed, unless that is a long float."""
    cells = cells_of(screening, name).gather([item])
    text = as_text(cells)[0] or ""
    return rounded if cells.dtype.is_float() and len(text) > len(rounded) + 4 > 4 else text


def _methods(screening: Screening, item: int) -> list[str]:
    """Only where the user chose some, since the card's kind already says which default it was."""
    if screening.settings.methods is None:
        return []
    return [label_of(name) for name, flags in screening.method_flags.items() if flags[item]]


def _context(screening: Screening, item: int) -> list[str]:
    """What the item's name does not already say."""
    words, times, classes = [], screening.times, screening.dataset.classes
    named_by_time = times is not None and screening.ids is None
    if times is not None and not named_by_time and (time := as_text(times.gather([item]))[0]):
        words.append(time if times.dtype.is_temporal() else f"{time_label(screening)} {time}")
    if classes is not None and classes[item] is not None:
        words.append(f"Class {classes[item]}")
    by, group = (
        screening.settings.names("by"),
        screening.groups.labels[screening.groups.codes[item]],
    )
    if by and group is not None and not named_by_time and f"Class {group}" not in words:
        words.append(f"{', '.join(map(str, by))}: {group}")
    return words


def _typical(screening: Screening, item: int) -> list[int]:
    return [] if screening.pictures is None else screening.typical(item, TYPICAL_PICTURES).tolist()
