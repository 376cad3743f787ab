"""The lessons' own examples, all synthetic, and the way in for a teacher's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..stats import mahalanobis
from ..stats.arrays import Floats, NotApplicable
from ..tables import load_table, numeric_columns

MOST_POINTS = 2000  # what SVG redraws without lag
TWENTY = (31, 12, 47, 25, 8, 95, 38, 19, 54, 27, 15, 62, 22, 41, 5, 34, 130, 29, 44, 17)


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


def take(
    data: Any,
    columns: str | Sequence[str] | None,
    width: int | None,
    *,
    least: int = 5,
    most: int = MOST_POINTS,
) -> Sample:
    """The first `width` usable columns (all of them for None) of anything `screen` takes."""
    named = [columns] if isinstance(columns, str) else columns
    table = load_table(list(data) if isinstance(data, tuple | range) else data)
    if named is None and width and table.frame.width <= width:
        named = table.frame.columns  # a lone 1, 2, 3, … is the data and not a row counter
    found = numeric_columns(table, named)
    usable = {c.name: c.values for c in found if c.note is None and c.values is not None}
    names = [name for name in map(str, named or usable) if name in usable][:width]
    if len(names) < (width or 2):
        reasons = "; ".join(f"{c.name}: {c.note}" for c in found[:5] if c.note)
        raise InputError(
            f"This lesson needs {width or 'at least 2'} numeric column(s) that vary, and the data "
            f"has {len(names)}. {reasons}"
        )
    rows = np.column_stack([usable[name] for name in names])
    rows = rows[np.isfinite(rows).all(axis=1)]
    if len(rows) < least:
        raise InputError(
            f"This lesson needs at least {least} rows with no missing value, and there are "
            f"{len(rows)}. Give more rows, or choose fuller columns."
        )
    notes = [f"Showing {' and '.join(names)}."] if width and len(found) > width else []
    if len(rows) < len(table):
        notes.append(f"Rows with a missing value are left out ({len(table) - len(rows):,}).")
    if len(rows) > most:
        notes.append(f"The lesson uses a random {most:,} of {len(rows):,} rows.")
        rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]
    if not np.ptp(rows, axis=0).all() and width:
        raise InputError(
            f"The rows used do not vary in {' or '.join(names)}. Choose other columns."
        )
    return Sample(names, rows, " ".join(notes))


def take_plane(data: Any, columns: Sequence[str] | None) -> Sample:
    """Two columns whose points do not lie on one line."""
    sample = take(data, columns, 2, least=20, most=500)
    try:
        flat = mahalanobis(sample.rows).rank < 2
    except NotApplicable as reason:
        raise InputError(str(reason)) from reason
    if flat:
        raise InputError(
            f"{' and '.join(sample.names)} lie on one straight line. Choose two other columns."
        )
    return sample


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
