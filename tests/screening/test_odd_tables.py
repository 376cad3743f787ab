"""What must hold of any table, tried on little ones of awkward columns."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import outlier_widget as ow

pytestmark = pytest.mark.filterwarnings("error")

# The later ones each showed a fault once.
SEEDS = (*range(31), 40, 61, 78, 83, 137, 146, 148, 226, 284, 525, 539, 709, 928)
SIZES = (3, 4, 5, 9, 17, 30, 60, 120, 300)
NAMES = (
    *("row", "item", "column", "value", "group", "score", "literal", "len", "expected"),
    *(
        "",
        " ",
        "*",
        "^a.*$",
        "a{}b",
        "{0}",
        "<b>x</b>",
        "größe (µm)",
        "a\nb",
        "0",
        "%s",
        'it\'s "x"',
    ),
)
WORDS = ["north", "south", "east", "North", "nrth", "", "{}"]
WORD_SHARES = [0.4, 0.3, 0.2, 0.025, 0.025, 0.025, 0.025]

Maker = Callable[[np.ndarray, np.random.Generator], object]
# Each is made from a normal variable that the table's columns partly share.
COLUMNS: dict[str, Maker] = {
    "normal": lambda z, _: z,
    "single precision": lambda z, _: (50 + 5 * z).astype(np.float32),
    "skewed": lambda z, _: np.exp(2 * z),
    "with zeros": lambda z, rng: np.round(70 + 5 * z, 1) * (rng.random(len(z)) > 0.1),
    "mostly zero": lambda z, _: np.maximum(z - 1, 0),
    "huge": lambda z, rng: z * rng.choice([1e30, 1e160, 1e307]),
    "tiny": lambda z, rng: z * rng.choice([1e-30, 1e-160, 1e-320]),
    "offset": lambda z, _: 1e15 + z,
    "infinite": lambda z, rng: np.where(abs(z) > rng.choice([0, 1, 2]), np.copysign(np.inf, z), z),
    "not a number": lambda z, _: np.where(z > 0.5, np.nan, z),
    "one wild": lambda z, rng: np.where(z == z.max(), rng.choice([1e3, -1e40, 1.7e308]), z),
    "angle": lambda z, _: (10 + 15 * z) % 360,
    "small integer": lambda z, _: np.round(z).astype(np.int8),
    "integer": lambda z, _: np.round(500 + 90 * z).astype(np.int64),
    "huge integer": lambda z, _: (2.0**63 + z * 1e18).astype(np.uint64),
    "decimal": lambda z, _: pl.Series(20 + z).cast(pl.Decimal(10, 2)),
    "numbers as text": lambda z, _: [f"{x:.2f}" if x < 2 else "see note" for x in z],
    "text": lambda z, rng: rng.choice(WORDS, len(z), p=WORD_SHARES),
    "category": lambda z, _: pl.Series([f"k{x:.0f}" for x in z], dtype=pl.Categorical),
    "boolean": lambda z, _: z > 0.5,
    "date": lambda z, _: pl.Series(19_000 + 100 * z).cast(pl.Int32).cast(pl.Date),
    "moment": lambda z, _: (
        pl.Series(1.6e18 + 1e15 * z).cast(pl.Int64).cast(pl.Datetime("ns", "Europe/Paris"))
    ),
    "duration": lambda z, _: pl.Series(6e5 * np.exp(z)).cast(pl.Int64).cast(pl.Duration("ms")),
    "clock time": lambda z, _: pl.Series(4e13 + 4e12 * z).cast(pl.Int64).cast(pl.Time),
    "constant": lambda z, rng: [(0.0, 7, "same", True)[rng.integers(4)]] * len(z),
    "null": lambda z, rng: pl.Series(
        [None] * len(z), dtype=(pl.Null, pl.Float64, pl.String, pl.Date)[rng.integers(4)]
    ),
}


def odd_table(seed: int) -> tuple[pl.DataFrame, str | None]:
    """A table, and the column to group it by, if any."""
    rng = np.random.default_rng(seed)
    size, width = int(rng.choice(SIZES)), int(rng.integers(1, 7))
    shared, columns = rng.normal(size=size), {}
    by, *names = rng.choice(NAMES, width + 1, replace=False).tolist()
    for name in names:
        tie = rng.choice([0, 0.9, 1])
        normal = tie * shared + np.sqrt(1 - tie**2) * rng.normal(size=size)
        column = pl.Series(COLUMNS[rng.choice(list(COLUMNS))](normal, rng))
        gaps = pl.Series(rng.random(size) < rng.choice([0, 0, 0, 0.1, 0.8]))
        columns[name] = pl.select(pl.when(~gaps).then(column)).to_series()
    if rng.random() < 0.6:
        return pl.DataFrame(columns), None
    labels = rng.choice(np.array(["a", "b", None, "few"]), size, p=[0.5, 0.37, 0.1, 0.03])
    return pl.DataFrame(columns | {by: pl.Series(labels.tolist(), dtype=pl.String)}), by


@pytest.mark.parametrize("seed", SEEDS)
def test_any_table_is_screened_frozen_and_reported(seed: int, tmp_path: Path) -> None:
    table, by = odd_table(seed)
    try:
        screening = ow.screen(table, by=by)
    except ow.InputError as error:
        if "No column" in str(error):
            return
        raise
    rows, findings = screening.rows, screening.findings
    assert sorted(rows["rank"]) == list(range(1, len(table) + 1))
    assert rows["score"].is_finite().all()
    assert set(findings["row"]) == set(rows.filter("flagged")["row"])
    assert all(findings["reason"])
    assert all(screening.patterns["description"])
    for row in (0, rows["rank"].arg_min()):
        assert screening.explain(row)["share"].is_finite().all()

    screening.limits().save(tmp_path / "limits.json")
    applied = ow.Limits.load(tmp_path / "limits.json").apply(table)
    assert applied.rows["flagged"].to_list() == rows["flagged"].to_list()

    order = np.random.default_rng(seed).permutation(len(table))
    shuffled = ow.screen(table[order], by=by)
    assert shuffled.rows["flagged"].to_list() == rows["flagged"].gather(order).to_list()

    ow.Review(screening).report(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size


def test_a_tall_table_of_categories_alone(tmp_path):
    answers = np.random.default_rng(0).choice(["yes", "no"], (2, 60_000))
    answers[0, 7] = "Yes"
    review = ow.Review(ow.screen({"tested": answers[0], "well": answers[1]}))
    assert review.queue(1) == [7]
    review.label(7, "outlier")
    assert review.cleaned("impute")["tested"][7] == "yes"
    assert len(review.queue(3)) == 3
    assert review.limits().apply(review.cleaned("impute")).counts.flagged == 0
    review.report(tmp_path / "report.html")
