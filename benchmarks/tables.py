"""Reading files and frames, beside the libraries that do the parsing."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Case
from outlier_widget.tables import load_table, numeric_columns, read_table


def cases():
    rng = np.random.default_rng(0)
    tall = pl.DataFrame(rng.normal(50, 5, (1_000_000, 20)).round(4))
    wide = pl.DataFrame(rng.normal(50, 5, (2000, 2000)).round(4))
    european = {"separator": ";", "decimal_comma": True}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for work, frame, dialect, target in [
            ("read a clean CSV, 1,000,000 × 20", tall, {}, 0.8),
            ("read a clean CSV, 2,000 × 2,000", wide, {}, 0.25),
            ("read a CSV with decimal commas, 1,000,000 × 20", tall, european, 0.6),
        ]:
            frame.write_csv(path, **dialect)
            yield Case(
                work,
                lambda: read_table(path),
                "polars.read_csv, told the dialect",
                lambda dialect=dialect: pl.read_csv(path, **dialect),
                target,
            )
    yield Case(
        "choose a frame's numeric columns, 1,000,000 × 20",
        lambda: numeric_columns(load_table(tall)),
        "polars to_numpy",
        lambda: tall.to_numpy(order="c"),
        1,
    )
