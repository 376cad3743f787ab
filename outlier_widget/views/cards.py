"""The queue's cards: one item, or one pattern, with its evidence and the corrections on offer."""

from collections import defaultdict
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
    if not len(at):
        return []
    found, findings = screening.findings_of(np.unique(at)), defaultdict(list)
    for finding in found.to_dicts():
        findings[finding["item"]].append(finding)
    shares = _shares(screening, np.unique(at), found)
    return [
        caption
        | _explained(screening, item, findings[item], shares[item], drawn=drawn)
        | {
            "context": _context(screening, item),
            "methods": _methods(screening, item),
            "pattern": pattern_card(screening, screening.pattern_of[item]) if drawn else None,
            "verdicts": review.verdicts_of(item),
            "typical": _typical(screening, item) if drawn else [],
        }
        for item, caption in zip(items, captions(screening, at), strict=True)
    ]


def _explained(
    screening: Screening, item: int, found: list[Payload], shares: list[Payload], *, drawn: bool
) -> Payload:
    kind = found[0]["kind"] if found else None
    blamed = [
        (name, value)
        for name, value in _firsts(found, "column", "expected").items()
        if name is not None
    ]
    # A picture speaks for itself, where a guess at the statistic to blame would mislead.
    if not blamed and shares and shares[0]["column"] in screening.dataset.editable:
        clear = kind is not None and shares[0]["share"] >= CLEAR_SHARE
        blamed = [(shares[0]["column"], shares[0]["expected"] if clear else None)]
    column, expected = blamed[0] if blamed else (None, None)
    subject = Subject(screening, np.array([item]), kind, column, expected)
    # Of one kind, a finding's sentence already counts the others.
    others = list(_firsts(found, "kind", "reason").values())[1:]
    return {
        "kind": kind,
        "also": others[:MOST_OTHER_REASONS],
        "shares": shares,
        "evidence": evidence(subject) if drawn else None,
        "fixes": _fixes(screening, item, blamed) if drawn else [],
    }


def _firsts(found: list[Payload], key: str, value: str) -> Payload:
    firsts: Payload = {}
    for finding in found:
        firsts.setdefault(finding[key], finding[value])
    return firsts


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
    return {
        "kind": line["kind"],
        "description": line["description"],
        "count": line["count"],
        "column": column,
        **(_offer(screening, line, members) if drawn else {"evidence": None, "fix": None}),
        "canSplit": _can_split(screening, column, members),
        "canIgnore": column in screening.switchable and len(screening.screened) > 1,
    }


def _offer(screening: Screening, line: Payload, members: Ints) -> Payload:
    """A pattern's evidence, and the correction on offer."""
    pattern, column = line["pattern"], line["column"]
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
    return {"evidence": evidence(subject), "fix": fix}


def _can_split(screening: Screening, column: str | None, members: Ints) -> bool:
    """Whether the column has few values, and the members' own are common enough to screen."""
    if column is None or column not in screening.switchable:
        return False
    cells = cells_of(screening, column)
    if probe(cells).n_unique() > MOST_SPLITS or cells.n_unique() > MOST_SPLITS:
        return False
    return len(members) >= LEAST_GROUP * cells.gather(members).n_unique()


def _shares(screening: Screening, items: Ints, found: pl.DataFrame) -> dict[int, list[Payload]]:
    """Each item's columns most to blame. Every cell with a finding is among them."""
    cell = ["item", "column"]
    odd = found.group_by(cell).agg(suggested=pl.col("expected").drop_nulls().first(), odd=True)
    lines = screening.explanations(items).fill_nan(None).with_columns(pl.col("share").fill_null(0))
    lines = lines.join(odd, cell, "left", maintain_order="left")
    lines = lines.join(found["item"].value_counts(), "item", "left", maintain_order="left")
    most = pl.col("count").fill_null(0).clip(MOST_SHARES, MOST_FENCED_SHARES)
    whole = pl.len().over("item") <= WHOLE_ROW
    kept = (
        lines.with_columns(most=pl.when(whole).then(WHOLE_ROW).otherwise(most))
        .filter(whole | pl.col("odd") | (pl.col("share") >= LEAST_SHARE))
        .sort(pl.col("odd").is_null(), maintain_order=True)
        .filter(pl.int_range(pl.len()).over("item") < pl.col("most"))
    )
    value, expected = (kept[name].to_numpy() for name in ("value", "expected"))
    step = np.nan_to_num(np.abs(value - expected), nan=np.inf)
    texts, rounded = (shown(each, step).replace("NaN", "").to_list() for each in (value, expected))
    owners, columns = kept["item"].to_numpy(), kept["column"].to_numpy()
    names = list(dict.fromkeys(columns))
    sides, own = sides_of(screening, items, names), set(screening.dataset.editable)
    side = np.zeros(kept.height, np.int64)
    for place, name in enumerate(names):
        at = np.flatnonzero(columns == name)
        side[at] = sides[items.searchsorted(owners[at]), place]
        if name in own:
            cells = cells_of(screening, name).gather(owners[at])
            for line, typed in zip(at, as_text(cells).fill_null(""), strict=True):
                # As it was typed, unless that is a long float.
                if not (cells.dtype.is_float() and len(typed) > len(texts[line]) + 4 > 4):
                    texts[line] = typed
    shares = defaultdict(list)
    for place, each in enumerate(kept.to_dicts()):
        shares[each["item"]].append(
            {
                "column": each["column"],
                "value": texts[place],
                "expected": each["suggested"] or each["expected_text"] or rounded[place],
                "share": each["share"],
                "side": int(side[place]),
            }
        )
    return shares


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
