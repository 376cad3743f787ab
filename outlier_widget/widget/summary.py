"""What stands in for the widget where it cannot run, as on GitHub or in a terminal."""

from html import escape

from ..report.markup import Html, tag
from ..review import STATE_BITS, Review
from ..views.summary import first_decisions, headline
from ..views.verdicts import STATE_WORDS

LISTED = 10
INVITATION = "Run this cell in a notebook for the linked plots and the review queue."


def summaries(review: Review) -> dict[str, str]:
    """The counts and the first decisions, by media type."""
    screening, noun = review.screening, review.screening.dataset.noun
    heading = f"Outliers in {headline(screening)}; {review.progress().decided:,} made"
    lines = [
        (label, reason, STATE_WORDS.get(review.states[item] & STATE_BITS, "").lower())
        for item, label, reason in first_decisions(screening, LISTED)
    ]
    more = screening.decisions - len(lines)
    notes = [
        *([f"And {more:,} more."] if more else []),
        *([screening.sampling] if screening.sampling else []),
        *screening.notes,
        INVITATION,
    ]
    listing = [
        f"{rank:>4}  {label}: {reason}" + (f" [{verdict}]" if verdict else "")
        for rank, (label, reason, verdict) in enumerate(lines, 1)
    ]
    rows = [_row("td", str(rank), *line) for rank, line in enumerate(lines, 1)]
    head = _row("th", "", f"{noun.capitalize()} or pattern", "Why", "Verdict")
    parts = tag("p", tag("b", heading)), tag("table", head, *rows) if rows else None
    remarks = tag("p", Html("<br>".join(map(escape, notes))))
    # The classes keep MathJax from typesetting dollar signs in the user's text.
    html = tag("div", *parts, remarks, class_="tex2jax_ignore mathjax_ignore")
    return {"text/plain": "\n".join([heading, *listing, *notes]), "text/html": str(html)}


def _row(kind: str, *cells: str) -> Html:
    return tag("tr", *(tag(kind, cell, style="text-align:left") for cell in cells))
