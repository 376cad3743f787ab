"""Writes a new value the way the text cells around it are written."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from itertools import product

import polars as pl

from ...errors import InputError
from .dates import holds_dates, parse_dates
from .numbers import Mark, decimal_mark, holds_numbers, present, probe

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?")
_DRESSED_NUMBER = re.compile(
    r"-?([$€£¥]\s?)?-?[0-9][0-9.,'’\s]*?(?:[eEdD][+-]?[0-9]+)?(\s?[^\s0-9.,'’)-][^\s0-9]*[23]?)?"
)
_ISO_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]+)?")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%d %B %Y")
_NUMERIC_DAYS = [
    mark.join((*order, year))
    for order, mark, year in product([("%d", "%m"), ("%m", "%d")], "./-", ("%Y", "%y"))
]
_CLOCKS = ("", " %H:%M", " %H:%M:%S", "T%H:%M", "T%H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def plain_text(values: pl.Series) -> pl.Series:
    """Values of any type as text, with 830.0 as 830."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype == pl.Duration:
        return pl.Series([None if span is None else str(span) for span in values], dtype=pl.String)
    text = values.cast(pl.String)
    return text.str.replace(r"\.0+(\+|-|$)", "$1") if values.dtype == pl.Datetime else text


def spelt_like(
    texts: pl.Series, cells: pl.Series, mark: Mark | None = None, read_as: pl.Series | None = None
) -> pl.Series:
    """Plain numbers, ISO dates and truths with the decimal mark, unit, format or case of `cells`.

    `mark` is the decimal mark where the cells prove none; `read_as` has their dates, if known.
    """
    examples = present(probe(cells).str.strip_chars())
    if holds_dates(examples):
        layout = _date_layout(cells, read_as)
        spelt = [_date(text, layout) if text and layout else text for text in texts]
    elif examples.is_empty() or holds_numbers(examples):
        mark, (before, after) = decimal_mark([examples]) or mark or ".", _affixes(examples)
        spelt = [
            before + text.replace(".", mark) + after
            if text and _PLAIN_NUMBER.fullmatch(text)
            else text
            for text in texts
        ]
    else:
        counted = Counter(cell for cell in examples if cell.lower() in ("true", "false"))
        truths = {cell.lower(): cell for cell, _ in reversed(counted.most_common())}
        spelt = [text and truths.get(text.lower(), text) for text in texts]
    return pl.Series(texts.name, spelt, pl.String)


def _affixes(examples: pl.Series) -> tuple[str, str]:
    """The currency sign and the unit that most cells have."""
    found = [match.groups("") for cell in examples if (match := _DRESSED_NUMBER.fullmatch(cell))]
    before, after = max(dict.fromkeys(found), key=found.count, default=("", ""))
    return before, after


def _date_layout(cells: pl.Series, read_as: pl.Series | None) -> str | None:
    """The format that reads a sample of the cells as the dates that they are."""
    with suppress(InputError):
        dates = parse_dates(cells) if read_as is None else read_as
        known = dates.is_not_null()
        examples = probe(cells.filter(known)).str.strip_chars()
        moments = probe(dates.filter(known)).cast(pl.Datetime("us"))
        for day, clock in product((*_DAYS, *_NUMERIC_DAYS), _CLOCKS):
            with suppress(ValueError):
                pairs = zip(examples, moments, strict=True)
                if all(datetime.strptime(cell, day + clock) == moment for cell, moment in pairs):
                    return day + clock
    return None


def _date(text: str, layout: str) -> str:
    """An ISO date in the layout, unless that would lose a part of it."""
    if not _ISO_MOMENT.fullmatch(text):
        return text
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        if datetime.strptime(moment.strftime(layout), layout) == moment:
            return moment.strftime(layout)
    return text
