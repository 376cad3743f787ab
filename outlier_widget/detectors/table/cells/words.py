"""The sentences about wrong cells."""

import numpy as np
import polars as pl

from outlier_widget.support.arrays import Bools, Floats, Ints

from .blame import FACTORS, NO_SLIP, SWAP
from .reader import Reader

ANY_LEVEL = -1  # the `way` of a pattern that spans the levels of a category
UNROUNDED, SHOWN = 10, 5  # decimals, from which a sentence gives only so many
NOTABLE = 2.0  # in scales; a cell nearer than this to its expected value is not set against it


def _shortened(name: str) -> pl.Expr:
    """A text column, in which numbers that were never rounded lose the digits nobody reads."""
    text = pl.col(name)
    number = text.cast(pl.Float64, strict=False)
    short = (
        pl.when(number.abs() < 1).then(number.round_sig_figs(SHOWN)).otherwise(number.round(SHOWN))
    )
    unrounded = text.str.contains(rf"^-?\d+\.\d{{{UNROUNDED},}}$")
    return pl.when(unrounded).then(short.cast(pl.String).str.strip_suffix(".0")).otherwise(text)


def _seems(factor: float) -> str:
    if factor < 0:
        return "seems to have the wrong sign"
    return f"seems {max(factor, 1 / factor):,.0f} times too {'small' if factor > 1 else 'large'}"


def _slip(factor: float) -> str:
    undone = f"×{factor:.0f}" if factor > 1 else f"÷{1 / factor:.0f}"
    return f"and {_seems(factor)}: {'turning it' if factor < 0 else undone} gives"


def pattern_words(reader: Reader, column: int, slip: int, way: int) -> str:
    """What follows "12 rows have". The `way` of a swap is its other column."""
    names = reader.layout.names
    if slip == SWAP:
        return f"{names[column]} and {names[way]} that seem swapped"
    if slip != NO_SLIP:
        return f"a value of {names[column]} that {_seems(FACTORS[slip])}"
    if way == ANY_LEVEL:
        return f"a value of {names[column]} that is rare in rows like them"
    if column >= reader.width:
        level = reader.levels[column - reader.width][way]
        return f"{names[column]} {level!r}, which is rare in rows like them"
    return f"{names[column]} far {'above' if way else 'below'} what the rest of the row suggests"


def reasons(cells: pl.DataFrame, quoted: Bools, related: Bools, slips: Ints) -> pl.Series:
    """`cells` has each `column`, `value` and `expected` as text, and the `other` column of a swap.

    A cell is `related` if other columns say much about it.
    """
    value, expected = (
        pl.when("quoted").then(pl.format("'{}'", name)).otherwise(_shortened(name))
        for name in ("value", "expected")
    )
    fact = pl.format("{} is {}", "column", value)
    wording = pl.Series([*map(_slip, FACTORS), None, None]).gather(np.where(slips < 0, SWAP, slips))
    frame = cells.with_columns(quoted=quoted, related=related, swap=slips == SWAP, slip=wording)
    fits = pl.when("related").then(pl.lit("fits the rest of the row")).otherwise(pl.lit("is usual"))
    rival = pl.format("; but the slip could as well be in {}", "other")
    rival = pl.when(pl.col("other") != pl.col("column")).then(rival).otherwise(pl.lit(""))
    return frame.select(
        reason=pl.when("swap")
        .then(pl.format("{} and {} is {}; swapped, both fit the row", fact, "other", expected))
        .when(pl.col("slip").is_not_null())
        .then(pl.format("{} {} {}, which {}{}", fact, "slip", expected, fits, rival))
        .when(pl.col("quoted") & (pl.col("value") != pl.col("expected")))
        .then(pl.format("{}, which is rare in rows like this; {} is likeliest", fact, expected))
        .when("related")
        .then(pl.format("{}, where the rest of the row suggests {}", fact, expected))
        .otherwise(pl.format("{}, where a usual value is {}", fact, expected))
    ).to_series()


def whole_row_reasons(cells: pl.DataFrame, sizes: Floats) -> pl.Series:
    """`cells` are lines of `explain`, one for each row."""
    fact = pl.format(
        "Unusual as a whole, most of all in {}, which is {}", "column", _shortened("text")
    )
    against = pl.format(" where the rest suggests {}", "expected_text")
    against = pl.when(pl.Series(sizes > NOTABLE)).then(against)
    return cells.select(reason=pl.concat_str(fact, against, ignore_nulls=True)).to_series()
