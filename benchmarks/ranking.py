"""Measures the default rule's false alarms and its ranking: `python -m benchmarks.ranking`."""

import os
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score

import outlier_widget as ow

from .series import decisions

SEEDS = range(8)


def normal(rows, width, seed):
    """Neighbouring columns correlate at 0.7 for an even seed; all pairs at 0.5 for an odd one."""
    lags = np.abs(np.subtract.outer(range(width), range(width)))
    correlation = 0.5 + 0.5 * np.eye(width) if seed % 2 else 0.7**lags
    return (
        np.random.default_rng(seed).normal(size=(rows, width)) @ np.linalg.cholesky(correlation).T
    )


def clean_data():
    for name, shape_of, mask in (("normal", np.array, "flagged"), ("lognormal", np.exp, "strong")):
        shares = {
            size: np.mean(
                [getattr(ow.screen(shape_of(normal(*size, s))), mask).mean() for s in SEEDS]
            )
            for size in product((100, 1000, 10_000), (5, 20, 60, 200))
        }
        worst = max(shares, key=shares.get)
        mean = np.mean(list(shares.values()))
        print(f"clean {name}: {mean:.3%} {mask}; worst {shares[worst]:.2%} at {worst}")


def masking():
    for name, spread in (("shifted", 1), ("in a tight cluster", 0.1)):
        found, patterns = [], []
        for seed in range(40):
            rng = np.random.default_rng(seed)
            values, direction = rng.normal(size=(1000, 10)), rng.normal(size=10)
            values[:200] = spread * values[:200] + 10 * direction / np.linalg.norm(direction)
            screening = ow.screen(values)
            found.append(screening.flagged[:200].mean())
            patterns.append(screening.patterns.height)
        shares = f"{np.mean(found):.1%} flagged; worst {min(found):.1%}"
        print(f"a fifth {name}: {shares}; at most {max(patterns)} patterns")


def labelled_data(folder):
    rows = ow.screen(folder / "tables/water-treatment.csv", id="day").rows
    faults = (folder / "tables/water-treatment-faults.txt").read_text().split()
    print(
        "water faults in the first 20:", rows.filter(pl.col("rank") <= 20)["id"].is_in(faults).sum()
    )
    rows = ow.screen(folder / "tables/company-ratios.csv").rows
    print(f"decisions on company ratios: {decisions(rows) / len(rows):.1%}")
    sets = [np.load(path) for path in sorted((folder / "adbench").glob("*.npz"))]
    scorers = {
        "ours": lambda X, seed: ow.screen(X, seed=seed).score,
        "Isolation Forest": lambda X, seed: (
            -IsolationForest(random_state=seed).fit(X).score_samples(X)
        ),
    }
    for name, score in scorers.items():
        means = [
            np.mean([average_precision_score(each["y"], score(each["X"], seed)) for each in sets])
            for seed in range(5)
        ]
        print(f"ADBench, {name}: {means[0]:.3f} at seed 0; {np.mean(means):.3f} over 5 seeds")


if __name__ == "__main__":
    clean_data()
    masking()
    if folder := os.environ.get("OUTLIER_WIDGET_DATA"):
        labelled_data(Path(folder))
    else:
        print("Set OUTLIER_WIDGET_DATA for the labelled sets.")
