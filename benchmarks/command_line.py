"""The whole command, start-up included, beside the script that a user would write instead."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Case

FOREST = """
import sys
import polars as pl
from sklearn.ensemble import IsolationForest

X = (pl.read_csv if sys.argv[1].endswith(".csv") else pl.read_parquet)(sys.argv[1]).to_numpy()
scores = -IsolationForest(random_state=0, n_jobs=-1).fit(X).score_samples(X)
pl.DataFrame({"score": scores}).with_row_index("row").write_parquet(sys.argv[2])
"""


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


command = partial(python, "-m", "outlier_widget.cli")


def cases():
    yield Case(
        "outlier-widget --help",
        partial(command, "--help"),
        "import numpy, polars",
        partial(python, "-c", "import numpy, polars"),
        1,
    )
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        flags = Path(folder) / "flags.parquet"
        for rows, kind in [(1000, "csv"), (100_000, "csv"), (1_000_000, "parquet")]:
            path = Path(folder) / f"table.{kind}"
            frame = pl.DataFrame(rng.normal(size=(rows, 20)) @ rng.normal(size=(20, 20)))
            getattr(frame, f"write_{kind}")(path)
            yield Case(
                f"outlier-widget screen --flags, {rows:,} × 20 {kind}",
                partial(command, "screen", path, "--flags", flags),
                "an Isolation Forest script",
                partial(python, "-c", FOREST, path, flags.with_stem("scores")),
                2,
                repeats=3,
            )
