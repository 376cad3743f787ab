"""The share of clean normal rows that each method flags: `python -m benchmarks.false_alarms`."""

from functools import partial

import numpy as np

from outlier_widget import stats

SHAPES = [(100, 5), (100, 10), (200, 20), (500, 5), (500, 10)]
TABLES = 40
METHODS = {
    "`kurtosis`, paper": partial(stats.kurtosis, variant="paper"),
    "`kurtosis`, program": stats.kurtosis,
    "`mahalanobis`": stats.mahalanobis,
    "`mcd`": stats.mcd,
    "`mcd`, small sample": partial(stats.mcd, small_sample=True),
    "`stahel_donoho`": stats.stahel_donoho,
    "`pcout`": stats.pcout,
    "`neighbours`": stats.neighbours,
}


def false_alarms(method, shape):
    """The mean percentage flagged, with its standard error."""
    tables = np.random.default_rng(0).normal(size=(TABLES, *shape))
    shares = np.array([100 * method(table).flags.mean() for table in tables])
    return f"{shares.mean():.1f} ± {shares.std(ddof=1) / TABLES**0.5:.1f}"


def main():
    print("| % flagged |", " | ".join(f"{n} × {p}" for n, p in SHAPES), "|")
    print("|---" * (len(SHAPES) + 1) + "|")
    for name, method in METHODS.items():
        cells = " | ".join(false_alarms(method, shape) for shape in SHAPES)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
