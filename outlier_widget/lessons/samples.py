"""The lessons' own examples, all synthetic, and the way in for a teacher's data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from ..errors import InputError
from ..support.arrays import Bools, Floats
from ..tables import find_codes, load_table, numeric_columns
from .lesson import DIGITS
from .picking import MOST_TIED_DRAWN, beyond_ellipse, picked, tied_rows, ties

MOST_POINTS = 2000  # what SVG redraws without lag
LEAST_UNTIED = 12  # rows a column: fewer would be too thin a picture to give up the rest for


@dataclass(frozen=True)
class Sample:
    """Complete numeric rows, and a note that says what was left out."""

    names: list[str]
    rows: Floats
    note: str

    @property
    def values(self) -> Floats:
        return self.rows[:, 0]

    @property
    def frame(self) -> pl.DataFrame:
        return pl.from_numpy(self.rows, self.names, orient="row")

    @property
    def digits(self) -> int:
        """Significant digits that tell the values apart, though they lie far from zero."""
        low, middle, high = np.quantile(self.values, [0.25, 0.5, 0.75])
        spread = high - low or np.ptp(self.values)
        return max(DIGITS, 3 + int(np.log10(1 + abs(middle) / spread)))


def take(
    data: Any,
    columns: str | Sequence[str] | None,
    width: int | None,
    *,
    least: int = 5,
    most: int = MOST_POINTS,
    keep_ties: bool = False,
) -> Sample:
    """`width` columns (all for None) of anything `screen` takes: those named, or else apt ones."""
    named = [columns] if isinstance(columns, str) else columns
    table = load_table(list(data) if isinstance(data, tuple | range) else data)
    if named is None and width and table.frame.width <= width:
        named = table.frame.columns  # a lone 1, 2, 3, … is the data and not a row counter
    found = numeric_columns(table, named)
    usable = {c.name: c.values for c in found if c.note is None and c.values is not None}
    names = [name for name in map(str, named or usable) if name in usable]
    if len(names) < (width or 2):
        reasons = "; ".join(f"{c.name}: {c.note}" for c in found[:5] if c.note)
        raise InputError(
            f"This lesson needs {width or 'at least 2'} numeric column(s) that vary, and the data "
            f"has {len(names)}. {reasons}"
        )
    usable = _without_codes(usable)
    probed = {name: values[:: -(-len(table) // MOST_POINTS)] for name, values in usable.items()}
    names = names[:width] if named else picked(probed, width)
    rows = np.column_stack([usable[name] for name in names])
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < least:
        raise InputError(
            f"This lesson needs at least {least} rows with no missing value, and there are "
            f"{len(rows)}. Give more rows, or choose fuller columns."
        )
    notes = [f"Showing {' and '.join(names)}."] if width and len(found) > width else []
    if not width and len(names) < len(usable):
        notes.append(
            f"Columns that are often empty or mostly one value are left out "
            f"({len(usable) - len(names)})."
        )
    if len(rows) < len(table):
        notes.append(f"Rows with a missing value are left out ({len(table) - len(rows):,}).")
    tied = tied_rows(rows, width)
    if not keep_ties and tied.any() and np.sum(~tied) >= max(least, LEAST_UNTIED * (width or 2)):
        notes.append(f"Rows that pile up on one value are left out ({tied.sum():,}).")
        rows = rows[~tied]
    if len(rows) > most:
        notes.append(f"The lesson uses a random {most:,} of {len(rows):,} rows.")
        rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]
    if not np.ptp(rows, axis=0).all() and width:
        raise InputError(
            f"The rows used do not vary in {' or '.join(names)}. Choose other columns."
        )
    unnamed = table.frame.columns == ["column_0"]
    return Sample(["value"] if unnamed else names, rows, " ".join(notes))


def _without_codes(columns: dict[str, Floats]) -> dict[str, Floats]:
    """As in a screening, an unmistakable missing-value code is no reading."""
    ordered = {name: np.sort(values[np.isfinite(values)]) for name, values in columns.items()}
    columns = dict(columns)
    for code in find_codes(ordered):
        if code.certain:
            values = columns[code.column]
            columns[code.column] = np.where(values == code.value, np.nan, values)
    return columns


def without_outliers(sample: Sample, odd: Bools) -> Sample:
    """For a lesson that plants an effect, which the data's own outliers would drown."""
    if not odd.any():
        return sample
    note = f"Rows that are outliers already are left out ({odd.sum():,})."
    return replace(sample, rows=sample.rows[~odd], note=f"{sample.note} {note}".strip())


def take_plane(data: Any, columns: Sequence[str] | None) -> Sample:
    """The bulk of two columns, which must not lie on one line."""
    sample = _with_ties_broken(take(data, columns, 2, least=20, most=500))
    if (odd := beyond_ellipse(sample.rows)) is None:
        raise InputError(
            f"Most rows of {' and '.join(sample.names)} lie on one straight line. "
            "Choose two other columns."
        )
    return without_outliers(sample, odd)


def _with_ties_broken(sample: Sample) -> Sample:
    """A column of few values, such as a count or a rating, is given by its normal scores."""
    names, rows, rng = list(sample.names), sample.rows.copy(), np.random.default_rng(0)
    for at, values in enumerate(sample.rows.T):
        if ties(values, MOST_TIED_DRAWN).any():
            ranks = np.lexsort((rng.random(len(values)), values)).argsort()
            rows[:, at] = special.ndtri((ranks + 0.5) / len(values))
            names[at] += " (normal score)"
    broken = " A column with many equal values is placed by rank, with ties broken at random."
    return Sample(names, rows, (sample.note + broken * (names != sample.names)).strip())


def bell(count: int, width: int, seed: int) -> Floats:
    """Standard normal rows, without the odd far one, so that only planted ones stand out."""
    rows = np.random.default_rng(seed).normal(size=(3 * count, width))
    return rows.compress(np.linalg.norm(rows, axis=1) < 1.2 + np.sqrt(width), axis=0)[:count]


def company_ratios(seed: int = 0) -> pl.DataFrame:
    """744 invented company-years in eight skewed columns, driven by size, growth and margin."""
    rng = np.random.default_rng(seed)
    size, growth, margin = rng.standard_t(9, (3, 744))
    recipes = {
        "market/book": 0.35 * growth + 0.3 * margin,
        "current ratio": 0.3 * margin - 0.2 * size,
        "asset turnover": 0.2 * growth - 0.35 * margin,
        "op. margin": 0.45 * margin - 2,
        "market share": 0.55 * size - 4,
        "sales growth": 0.3 * growth,
        "overheads": -0.35 * size - 1.8,
        "cost growth": 0.25 * growth - 0.1 * margin,
    }
    return pl.DataFrame(
        {name: np.exp(logs + rng.normal(0, 0.2, 744)) for name, logs in recipes.items()}
    )
