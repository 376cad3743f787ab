"""Says which verdicts are not in use, and why."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...screening import Screening
from ..log import Journal


def unused_verdicts(
    screening: Screening, journal: Journal, doubtful: Sequence[Path]
) -> Iterator[str]:
    if count := journal.log.damaged_lines:
        yield f"Incomplete lines in the verdict file, skipped: {count:,}."
    if count := journal.replay.unmatched_count():
        place = "among the held rows" if screening.sampling else "in this data"
        yield f"Verdicts on items that are not {place}, kept: {count:,}."
    if count := len(journal.replay.snapshot.stale):
        yield f"Verdicts on values that have changed, stale until confirmed: {count:,}."
    for path in doubtful:
        yield (
            f"{path.name} may hold verdicts on this data, or on other data like it, and is not "
            "used. Pass it as labels= if it does."
        )
