"""The corrections that a card offers."""

import polars as pl

from ..screening import Screening
from ..tables.values.numbers import probe
from .captions import as_text, cells_of, commonest
from .common import Payload

LEAST_SURPRISE = 2.0  # about in standard deviations; a nearer value is no correction
MOST_FIXES, MOST_CHOICES = 3, 40


def item_fixes(
    screening: Screening, item: int, blamed: dict[str, str | None], *, sure: bool
) -> list[Payload]:
    """Unless a finding is `sure` of it, a value is suggested only in place of a surprising one."""
    dataset = screening.dataset
    cells = {name: value for name, value in blamed.items() if name in dataset.editable}
    if not cells and dataset.classes is not None and dataset.classes[item] is not None:
        return [_fix(screening, dataset.editable[0], None, suggested=False)]
    if cells and not sure:
        odd = screening.surprise([item], list(cells))[0] >= LEAST_SURPRISE
        wrong = dict(zip(cells, odd & screening.flagged[item], strict=True))
        cells = {name: value if wrong[name] else None for name, value in cells.items()}
    # The cell that the card is about stays first, or C would change one that nobody was shown.
    names = list(cells)
    first = [*names[:1], *sorted(names[1:], key=lambda name: not cells[name])][:MOST_FIXES]
    return [
        _fix(screening, name, cells[name] or None, suggested=bool(cells[name])) for name in first
    ]


def pattern_fixes(screening: Screening, found: pl.DataFrame) -> list[Payload]:
    """One for each column that is wrong in every member, as both of a swapped pair are."""
    fixes = []
    for same in found.filter(pl.col("column").is_in(screening.dataset.editable)).partition_by(
        "column"
    ):
        if same["item"].n_unique() == found["item"].n_unique():
            expected = same["expected"]
            changes = not expected.has_nulls() and expected.ne_missing(same["value"]).any()
            fixes.append(_fix(screening, same["column"][0], common(expected), suggested=changes))
    return fixes[:MOST_FIXES]


def common(values: pl.Series) -> str | None:
    """The one value that all of them are, if there is one."""
    return str(values[0]) if values.n_unique() == 1 and values[0] is not None else None


def _fix(screening: Screening, column: str, value: str | None, *, suggested: bool) -> Payload:
    choices: list[str] = []
    if column not in screening.names:
        choices = sorted(
            list(commonest(as_text(probe(cells_of(screening, column)))))[:MOST_CHOICES]
        )
    return {"column": column, "value": value, "suggested": suggested, "choices": choices}
