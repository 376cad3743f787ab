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
