"""Seeded tables for the screening tests."""

import numpy as np
import polars as pl


def correlated(rows, width, seed=0, rho=0.7):
    lags = np.abs(np.subtract.outer(np.arange(width), np.arange(width)))
    noise = np.random.default_rng(seed).normal(size=(rows, width))
    return noise @ np.linalg.cholesky(rho**lags).T


def plant(rows=600, seed=0):
    """Three lots at different levels. Row 5 has a wild flow; row 9 an impossible combination."""
    values = correlated(rows, 3, seed, rho=0.97)
    values[5, 0] = 40
    values[9] = [1.5, -1.5, 1.5]
    lot = np.arange(rows) % 3
    return pl.DataFrame(
        {
            "tag": [f"unit-{row}" for row in range(rows)],
            "lot": np.array(["a", "b", "c"])[lot],
            "flow": 100 + 5 * values[:, 0] + 300 * lot,
            "heat": 20 + values[:, 1],
            "load": 7 + 0.1 * values[:, 2],
        }
    )


def vehicles(rows=500, seed=0, trucks=0.5):
    rng = np.random.default_rng(seed)
    truck = rng.random(rows) < trucks
    weight = np.where(truck, rng.normal(12_000, 1500, rows), rng.normal(1400, 200, rows))
    return pl.DataFrame({"type": np.where(truck, "truck", "car"), "weight": weight.round()})


def orders(rows=600, seed=0):
    """The total is the price times the count, and the weight goes with the price."""
    rng = np.random.default_rng(seed)
    price, count = rng.normal(50, 8, rows).round(2), rng.integers(1, 12, rows)
    return pl.DataFrame(
        {
            "region": rng.choice(["North", "South", "East", "West"], rows),
            "price": price,
            "weight": (price / 4 + rng.normal(0, 0.5, rows)).round(2),
            "count": count,
            "total": (price * count).round(2),
        }
    )


def decisions(screening):
    patterns = screening.rows.filter("flagged")["pattern"]
    return patterns.null_count() + patterns.drop_nulls().n_unique()
