"""The report's tables of what was found, corrected and ruled."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from ..review import CAUSES, STATE_BITS, Review, State
from ..screening import Screening
from ..support.arrays import Ints
from ..tables.names import counted
from ..views.flags import leading_findings
from ..views.verdicts import STATE_WORDS
from .captions import Captions
from .markup import Html, section, table, tag
from .privacy import Cast

MOST_WAITING, MOST_PATTERNS = 200, 500


def findings(review: Review, captions: Captions) -> list[Html]:
    """A line for each kind of finding, and one for each pattern, with the verdicts so far."""
    screening = review.screening
    if (leading := leading_findings(screening)).is_empty():
        return [section("Findings", tag("p", "Nothing is flagged."))]
    kinds = [
        [
            same["kind"][0].capitalize(),
            f"{same.height:,}",
            f"{same['pattern'].filter(same['pattern'] >= 0).n_unique():,}",
            f"{(same['pattern'] < 0).sum():,}",
            _tally(review, same["item"].to_numpy()),
        ]
        for same in leading.partition_by("kind")
    ]
    plural = f"{screening.dataset.noun.capitalize()}s"
    listing = table(["Kind", plural, "Patterns", "In none", "Verdicts"], kinds, [1, 2, 3])
    patterns = screening.patterns.sort("count", descending=True, maintain_order=True)
    lines = [
        [
            f"{line['count']:,}",
            line["kind"].capitalize(),
            captions.pattern(line["pattern"], line["description"]),
            _pattern_tally(review, line["pattern"]),
        ]
        for line in patterns.head(MOST_PATTERNS).to_dicts()
    ]
    title = "Patterns" if len(lines) == patterns.height else "Largest patterns"
    listed = table([plural, "Kind", "What they share", "Verdicts"], lines, [0])
    return [section("Findings", listing), *[section(title, listed, count=len(lines))] * bool(lines)]


def _pattern_tally(review: Review, pattern: int) -> Html:
    """A member that came up for another reason has the verdict on that reason."""
    members = review.screening.members(pattern)
    own = members[review.screening.pattern_of[members] == pattern]
    apart = len(members) - len(own)
    others = tag("small", f"{apart:,} under another finding") if apart else None
    return tag("div", _tally(review, own), others)


def _tally(review: Review, items: Ints) -> Html:
    counts = np.bincount(review.states[items] & STATE_BITS, minlength=len(State))
    parts = [
        tag("div", tag("b", words, class_=state.name.lower()), f" {counts[state]:,}")
        for state, words in STATE_WORDS.items()
        if counts[state]
    ]
    waiting = tag("small", f"{counts[State.NONE]:,} not reviewed") if counts[State.NONE] else None
    return tag("div", *parts, waiting)


def verdict_tables(review: Review, cast: Cast, captions: Captions) -> list[Html]:
    screening = review.screening
    audit = review.audit(fingerprints=False)
    audit = audit.filter(pl.col("row").is_in(screening.rows_of(cast.named).tolist()))
    items = screening.items_of(audit["row"])
    audit = audit.with_columns(
        id=pl.Series(map(captions.id, audit["id"]), dtype=pl.String),
        reason=pl.Series(map(captions.reason, items, audit["reason"]), dtype=pl.String),
        new_value=pl.when(pl.col("column").is_in(screening.names))
        .then(pl.col("new_value").str.strip_suffix(".0"))
        .otherwise("new_value"),
        alone=screening.pattern_of[items] < 0,
    )
    waits = pl.col("status") == "unreviewed"
    noun = screening.dataset.noun.capitalize()
    corrections = audit.drop_nulls("new_value").to_dicts()
    ruled = _joined_by_pattern(
        screening, audit.filter(~waits, pl.col("new_value").is_null()), captions
    )
    sections = []
    if corrections:
        headings = ["Rank", noun, "Column", "Old value", "New value", "Note and cause", "Reviewer"]
        listing = table(headings, map(_correction_line, corrections), [0])
        sections.append(section("Corrections", listing, count=len(corrections)))
    headings = ["Rank", noun, "Why it is odd"]
    listing = table(
        [*headings, "Verdict", "Note and cause", "Reviewer"], map(_verdict_line, ruled), [0]
    )
    agreement = (_agreement(**pair) for pair in review.agreement.iter_rows(named=True))
    if ruled or not corrections:
        shown = listing if ruled else tag("p", "No verdicts yet.")
        sections.append(section("Verdicts", shown, *agreement, count=len(ruled)))
    if (waiting := audit.filter(waits, "alone")).height:
        oddest = waiting.head(MOST_WAITING).select(pl.col("rank").cast(pl.String), "id", "reason")
        title = (
            "Flagged, not reviewed" if oddest.height == waiting.height else "Oddest not reviewed"
        )
        sections.append(section(title, table(headings, oddest.rows(), [0]), count=oddest.height))
    return sections


def _joined_by_pattern(
    screening: Screening, ruled: pl.DataFrame, captions: Captions
) -> list[dict[str, Any]]:
    """One verdict on a whole pattern is one line."""
    alone = pl.when(pl.col("pattern").is_null()).then("row").alias("single")
    said = ["pattern", "verdict", "column", "status", "reviewer", "cause", "note"]
    joined = ruled.group_by(alone, *said, maintain_order=True).agg(
        pl.col("row", "rank", "id", "reason", "time").first(), size=pl.len()
    )
    return [
        line
        if line["size"] == 1
        else line
        | {
            "id": counted(line["size"], screening.dataset.noun),
            "reason": captions.reason(screening.items_of([line["row"]])[0], line["pattern"]),
        }
        for line in joined.to_dicts()
    ]


def _agreement(
    first: str, second: str, shared: int, agreed: int, share: float, kappa: float | None
) -> Html:
    return tag(
        "p",
        f"Agreement of {first} and {second}: {agreed:,} of {shared:,} ({share:.0%})",
        "." if kappa is None else f", Cohen's kappa {kappa:.2f}.",
    )


def _correction_line(line: dict[str, Any]) -> list[str | None]:
    new = tag("b", line["new_value"] or "(blank)", class_="corrected")
    return [
        f"{line['rank']:,}",
        line["id"],
        line["column"],
        line["old_value"] or "(blank)",
        tag("div", new, _remarks(line)),
        *_signature(line),
    ]


def _verdict_line(line: dict[str, Any]) -> list[str | None]:
    verdict = tag("b", STATE_WORDS[State[line["verdict"].upper()]], class_=line["verdict"])
    cell = [f"cell {line['column']}"] if line["column"] else []
    shown = tag("div", verdict, _remarks(line, cell))
    return [f"{line['rank']:,}", line["id"], line["reason"], shown, *_signature(line)]


def _remarks(line: dict[str, Any], others: Iterable[str] = ()) -> Html:
    return tag("small", ", ".join([*others, *[line["status"]] * (line["status"] != "current")]))


def _signature(line: dict[str, Any]) -> list[Html]:
    cause = CAUSES.get(line["cause"], line["cause"])
    return [
        tag("div", tag("span", line["note"]), tag("small", cause)),
        tag("div", line["reviewer"], tag("small", f"{line['time']:%Y-%m-%d %H:%M} UTC")),
    ]
