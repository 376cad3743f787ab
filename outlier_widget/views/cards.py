"""The queue's cards: one item, or one pattern, with its evidence and the corrections on offer."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from ..detectors.findings import DUPLICATE
from ..screening import FENCES, Screening
from ..support.arrays import Ints, sample_of
from .captions import as_text, captions, cells_of, time_label
from .common import Payload, label_of
from .evidence import Subject, evidence, most_telling
from .fixes import common, item_fixes, pattern_fixes
from .shares import shares_of

MOST_OTHER_REASONS, EXAMPLES = 3, 3
PROBED_MEMBERS, PROBED_OTHERS = 50, 2000
#: A table can be split by a column with so few values, if the members' groups would be this large.
MOST_SPLITS, LEAST_GROUP = 50, 5
TYPICAL_PICTURES = 4
NOT_DRAWN: Payload = {"evidence": None, "fixes": [], "examples": [], "split": None}


def cards(screening: Screening, items: Sequence[int], *, drawn: bool = True) -> list[Payload]:
    """Without `drawn` there is no evidence, and so nothing of any other item."""
    at = np.asarray(items, dtype=np.int64)
    if not len(at):
        return []
    found, findings = screening.findings_of(np.unique(at)), defaultdict(list)
    for finding in found.to_dicts():
        findings[finding["item"]].append(finding)
    shares = shares_of(screening, np.unique(at), found)
    unflagged = iter(screening.reasons([item for item in items if not findings[item]]))
    reasons = [findings[item][0]["reason"] if findings[item] else next(unflagged) for item in items]
    pictured = drawn and screening.pictures is not None
    lines = zip(items, screening.pattern_of[at], captions(screening, at, reasons), strict=True)
    return [
        caption
        | _explained(screening, item, findings[item], shares[item], drawn=drawn)
        | {
            "context": _context(screening, item),
            "methods": _methods(screening, item),
            "pattern": pattern_card(screening, pattern) if drawn and pattern >= 0 else None,
            "typical": screening.typical(item, TYPICAL_PICTURES).tolist() if pictured else [],
        }
        for item, pattern, caption in lines
    ]


def _explained(
    screening: Screening, item: int, found: list[Payload], shares: list[Payload], *, drawn: bool
) -> Payload:
    kind = found[0]["kind"] if found else None
    # The leading finding decides what is drawn and offered, so that the card tells one story.
    cells = [each for each in found if each["kind"] == kind and each["column"] is not None]
    blamed = _firsts(cells, "column", "expected")
    if kind == DUPLICATE:  # no one cell is to blame
        shares = []
    # A picture speaks for itself, where a guess at the statistic to blame would mislead.
    if not blamed and shares and shares[0]["column"] in screening.dataset.editable:
        blamed = {shares[0]["column"]: shares[0]["expected"]}
    # To pass a fence is not yet to be wrong.
    sure = any(each["lower"] is None for each in cells)
    if not sure:
        # No sentence quotes such a value, so the plot and the correction take the table's digits.
        listed = _firsts(shares, "column", "expected")
        blamed = {name: value and listed.get(name, value) for name, value in blamed.items()}
    column, expected = next(iter(blamed.items()), (None, None))
    subject = Subject(screening, np.array([item]), kind, column, expected)
    # Of one kind, a finding's sentence already counts the others. A cell needs only one sentence.
    elsewhere = [each for each in found[1:] if each["column"] != found[0]["column"]]
    others = [text for of, text in _firsts(elsewhere, "kind", "reason").items() if of != kind]
    return {
        "kind": kind,
        "column": column,
        "also": others[:MOST_OTHER_REASONS],
        "shares": shares,
        "evidence": evidence(subject) if drawn else None,
        "fixes": item_fixes(screening, item, blamed, sure=sure) if drawn else [],
    }


def _firsts(found: list[Payload], key: str, value: str) -> Payload:
    firsts: Payload = {}
    for finding in found:
        firsts.setdefault(finding[key], finding[value])
    return firsts


def pattern_card(screening: Screening, pattern: int, *, drawn: bool = True) -> Payload:
    line = screening.patterns.row(by_predicate=pl.col("pattern") == pattern, named=True)
    column = line["column"]
    return {
        "kind": line["kind"],
        "description": line["description"],
        "count": line["count"],
        "column": column,
        **(_offer(screening, line) if drawn else NOT_DRAWN),
        "canIgnore": column in screening.switchable and len(screening.screened) > 1,
    }


def _offer(screening: Screening, line: Payload) -> Payload:
    """A pattern's evidence, and the correction on offer."""
    pattern, column = line["pattern"], line["column"]
    members = screening.members(pattern)
    members = members[screening.pattern_of[members] == pattern]
    oddest = members[np.argsort(-screening.score[members], kind="stable")[:EXAMPLES]]
    probed = np.union1d(oddest, sample_of(members, PROBED_MEMBERS, 0))
    found = screening.findings_of(probed).filter(pattern=pattern)
    value = common(found.filter(pl.col("column").eq_missing(column))["expected"])
    drawn = column or (None if line["kind"] == DUPLICATE else most_telling(screening, members))
    shuffled = np.random.default_rng(0).permutation(members)
    subject = Subject(screening, shuffled, line["kind"], drawn, value, int(pattern))
    # A long tail or a separate group is no heap of mistakes, so nothing is offered in its place.
    mistaken = (
        screening.strong[members].mean() > 0.5
        or subject.card_hint == "correction"
        or (column not in screening.names and value)
    )
    fixes = pattern_fixes(screening, found) if mistaken else []
    fixes.sort(key=lambda fix: fix["column"] != column)
    cells = found.filter(pl.col("column").eq_missing(fixes[0]["column"] if fixes else column))
    examples = pl.DataFrame({"item": oddest}).join(
        cells.unique("item", keep="first"), "item", maintain_order="left"
    )
    return {
        "evidence": evidence(subject),
        "fixes": fixes,
        "split": _split(screening, column, members),
        "examples": [
            {"item": item, "value": was or "", "expected": expected if fixes else None}
            for item, was, expected in examples["item", "value", "expected"].rows()
        ],
    }


def _split(screening: Screening, column: str | None, members: Ints) -> str | None:
    """A column of few values, of which the members have some almost to themselves."""
    if screening.strong[members].mean() > 0.5 or len(members) < LEAST_GROUP:
        return None  # mistakes, and no population of their own
    rest = np.setdiff1d(sample_of(np.arange(screening.size), PROBED_OTHERS, 0), members)
    some = sample_of(members, PROBED_OTHERS, 0)
    for name in dict.fromkeys([column, *screening.category_names]):
        if name is None or name not in screening.switchable:
            continue
        own, others = (as_text(cells_of(screening, name).gather(at)) for at in (some, rest))
        few = others.n_unique() <= MOST_SPLITS and len(some) >= LEAST_GROUP * own.n_unique()
        shared = others.is_in(own.implode(), nulls_equal=True).sum() / max(1, len(rest))
        if few and shared * screening.size <= len(members):
            return name
    return None


def _methods(screening: Screening, item: int) -> list[str]:
    """Only where the user chose some, since the card's kind already says which default it was."""
    if {*screening.settings.named_methods} <= {FENCES}:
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
    by, groups = screening.settings.names("by"), screening.groups
    group = groups.labels[groups.codes[item]]
    if by and group is not None and not named_by_time and f"Class {group}" not in words:
        words.append(f"{', '.join(map(str, by))}: {group}")
    return words
