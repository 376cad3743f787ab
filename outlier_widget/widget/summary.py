"""What stands in for the widget where it cannot run, as on GitHub or in a terminal."""

from html import escape

from ..review import STATE_BITS, Review, State
from ..views.gallery import oddest_flagged

LISTED = 10
VERDICT_WORDS = {
    State.OUTLIER: "true outlier",
    State.NORMAL: "false alarm",
    State.CORRECTED: "corrected",
    State.UNSURE: "unsure",
    State.DISPUTED: "disputed",
    State.STALE: "stale",
}
INVITATION = "Run this cell in a notebook for the linked plots and the review queue."


def summaries(review: Review) -> dict[str, str]:
    """The counts and the oddest items, by media type."""
    screening, counts = review.screening, review.screening.counts
    noun = screening.dataset.noun
    heading = (
        f"Outliers in {counts.total:,} {noun}s and "
        f"{len(screening.screened):,} {screening.dataset.column_noun}s: "
        f"{counts.flagged:,} flagged, {counts.strong:,} strong, "
        f"{review.progress().reviewed:,} reviewed"
    )
    worst = oddest_flagged(screening)[:LISTED]
    verdicts = [VERDICT_WORDS.get(state, "") for state in review.states[worst] & STATE_BITS]
    lines = list(zip(screening.labels_of(worst), screening.reasons(worst), verdicts, strict=True))
    codes = screening.sentinels.filter("applied")["value"].unique().sort()
    notes = [
        *([f"And {counts.flagged - len(worst):,} more."] if counts.flagged > len(worst) else []),
        *([f"Treated as missing: {', '.join(f'{v:.12g}' for v in codes)}."] if len(codes) else []),
        *([screening.sampling] if screening.sampling else []),
        *screening.notes,
        INVITATION,
    ]
    listing = [
        f"{rank:>4}  {label}: {reason}" + (f" [{verdict}]" if verdict else "")
        for rank, (label, reason, verdict) in enumerate(lines, 1)
    ]
    table = _row("th", "Rank", noun.capitalize(), "Why", "Verdict") + "".join(
        _row("td", str(rank), *line) for rank, line in enumerate(lines, 1)
    )
    return {
        "text/plain": "\n".join([heading, *listing, *notes]),
        "text/html": (
            # The classes keep MathJax from typesetting dollar signs in the user's text.
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p>'
            + (f"<table>{table}</table>" if lines else "")
            + f"<p>{'<br>'.join(map(escape, notes))}</p></div>"
        ),
    }


def _row(tag: str, *cells: str) -> str:
    parts = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(parts)}</tr>"
