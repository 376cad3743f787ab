"""What the command prints: the summary, progress, and messages in the command's own terms."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pathlib import Path

    from ..review import Review
    from ..screening import Screening

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_READ_TABLE = re.compile(r"(?:ow\.)?read_table\(path, (\w+)=([^)]*)\)")
_OPTIONS = "id|by|time|image|labels|threshold|missing_codes|classes|splits|extractor|pred_probs"
_KEYWORD = re.compile(rf"(?<=\s)({_OPTIONS})=(?=[\s.,]|$)")


def inert(text: str) -> str:
    """Text from the user's data, with nothing in it that a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def in_command_terms(message: str) -> str:
    """A message of the Python functions, with their options spelled as the command's."""
    message = _READ_TABLE.sub(lambda found: f"--{found[1].replace('_', '-')} {found[2]}", message)
    return inert(_KEYWORD.sub(lambda found: f"--{found[1].replace('_', '-')}", message))


def _code_notes(screening: "Screening") -> Iterator[str]:
    from ..tables.names import counted, listed

    suspects = screening.sentinels.filter(applied=False)
    for (value,), found in suspects.group_by("value", maintain_order=True):
        columns = listed(found["column"].to_list(), 3)
        cells = f"{counted(int(found['count'].sum()), 'cell')} of {columns}"
        yield f"{value:.15g} may mean missing in {cells}. If so, give it in --missing-codes."


def print_summary(screening: "Screening", source: str, top: int) -> None:
    from ..views.summary import first_decisions, headline

    click.echo(f"{inert(source)}: {headline(screening)}")
    decisions = first_decisions(screening, top)
    labels = [inert(decision.label) for decision in decisions]
    width = min(40, max(map(len, labels), default=0))
    for place, (label, decision) in enumerate(zip(labels, decisions, strict=True), 1):
        click.echo(f"{place:>4}  {label:<{width}}  {inert(decision.reason)}")
    if labels and screening.decisions > len(labels):
        click.echo(f"      and {screening.decisions - len(labels):,} more")
    for note in filter(None, [screening.sampling, *_code_notes(screening), *screening.notes]):
        click.echo(f"Note: {in_command_terms(note)}")


def print_cleaning(review: "Review", target: "Path") -> None:
    done = review.progress()
    click.echo(
        f"Wrote {inert(str(target))}: {done.outliers:,} ruled true outlier, {done.corrected:,} "
        f"corrected, {done.decisions - done.decided:,} of {done.decisions:,} decisions still open"
    )
    notes = list(review.notes)
    if not review.path.exists():
        notes.append("No verdicts were found. Give some in `outlier-widget open`, or use --labels.")
    if done.disputed or done.stale:
        notes.append(f"Left as they were: {done.disputed:,} disputed, {done.stale:,} stale.")
    for note in notes:
        click.echo(f"Note: {in_command_terms(note)}")
