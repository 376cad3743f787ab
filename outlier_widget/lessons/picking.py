"""Which of a teacher's columns and rows can show a lesson's point."""

import numpy as np
import polars as pl

from ..stats import mahalanobis, mcd
from ..stats.arrays import NotApplicable
from ..support.arrays import Bools, Floats

FULL_ENOUGH = 0.8  # the share of cells present, in a column that a lesson picks for itself
# The share of a picked column that one value may take: little where the column is drawn, and
# otherwise less than would leave it no MAD.
MOST_TIED_DRAWN, MOST_TIED = 0.2, 0.5
MANY_VALUES = 60  # more than a column of months, days, hours or minutes has
PAIRED_COLUMNS, TRIED_PAIRS = 200, 60  # how many are compared for a slant, and then fitted
PLAIN_SLANT = 0.8  # a rank correlation that is plain to see, and still far from a line
MOST_OUTSIDE_CLOUD = 0.25  # the share of a pair's rows beyond its robust ellipse
STARTS = 100  # of a robust fit: plenty for two columns, and quick enough to follow a drag


def ties(values: Floats, most_tied: float) -> Bools:
    """Where a column has its commonest value, if that takes more than this share of it."""
    distinct, counts = np.unique(values, return_counts=True)
    too_many = counts.max(initial=0) > max(most_tied * len(values), 2)
    return np.asarray(values == (distinct[counts.argmax()] if too_many else np.nan))


def tied_rows(rows: Floats, width: int | None) -> Bools:
    """The rows whose ties, such as zeros, leave the others no spread to be measured by."""
    share = MOST_TIED_DRAWN if width == 2 else MOST_TIED  # an ellipse shrinks round far fewer
    cells = np.array([ties(values, share) for values in rows.T])
    tied = np.asarray(cells.any(axis=0) if width else cells.all(axis=0))
    # Among small counts, the ones would only take the place of the zeros.
    return tied & (not width or not any(ties(values, share).any() for values in rows[~tied].T))


def apt_columns(columns: dict[str, Floats], most_tied: float = MOST_TIED_DRAWN) -> list[str]:
    """The columns that are mostly filled in and have few ties, the finely measured ones first."""
    is_coarse = {}
    for name, values in columns.items():
        filled = values[np.isfinite(values)]
        if len(filled) >= FULL_ENOUGH * len(values) and not ties(filled, most_tied).any():
            is_coarse[name] = len(np.unique(filled)) <= min(len(filled) / 2, MANY_VALUES)
    return sorted(is_coarse, key=is_coarse.__getitem__)


def picked(columns: dict[str, Floats], width: int | None) -> list[str]:
    """Apt columns: the first, all of them, or a pair with a plain slant."""
    good = apt_columns(columns, MOST_TIED_DRAWN if width else MOST_TIED)
    frame = pl.DataFrame(columns).select(pl.when(pl.all().is_finite()).then(pl.all()))
    if len(good) < (width or 2):
        untied = {each.name: each.count() - (each == each.median()).sum() for each in frame}
        return sorted(columns, key=lambda name: (name not in good, -untied[name]))[:width]
    return _slanted_pair(frame[good[:PAIRED_COLUMNS]]) if width == 2 else good[:width]


def _slanted_pair(frame: pl.DataFrame) -> list[str]:
    """Of the pairs with the plainest slant, the first that is mostly one cloud."""
    ranks = frame.select(pl.all().rank().fill_null(strategy="mean")).to_numpy()
    pairs = np.triu_indices(frame.width, 1)
    # On Fisher's scale, where a line lies much further from a plain slant than a round cloud does.
    slants = np.arctanh(np.minimum(np.abs(np.corrcoef(ranks.T)[pairs]), 1 - 1e-9))
    order = np.abs(slants - np.arctanh(PLAIN_SLANT)).argsort()[:TRIED_PAIRS]
    names = np.array(frame.columns)[np.transpose(pairs)[order]].tolist()
    clouds = (pair for pair in names if _is_cloud(frame[pair].drop_nulls().to_numpy()))
    return list(next(clouds, names[0]))


def beyond_ellipse(rows: Floats) -> Bools | None:
    """The rows that a robust fit flags, or None if most lie on one straight line."""
    try:
        fit = mcd(rows, starts=STARTS)
    except NotApplicable:
        return None
    return fit.flags if np.isfinite(fit.log_det) and mahalanobis(rows).rank == 2 else None


def _is_cloud(rows: Floats) -> bool:
    odd = beyond_ellipse(rows)
    return odd is not None and bool(odd.mean() <= MOST_OUTSIDE_CLOUD)
