"""Reading files and frames, beside the libraries that do the parsing."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow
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
        for suffix in ("csv", "parquet"):
            path, target = (Path(folder, f"{name}.{suffix}") for name in ("input", "cleaned"))
            write = getattr(pl.DataFrame, f"write_{suffix}")
            write(tall, path)
            screening = ow.screen(path, methods=["quantile_range"])
            review = ow.Review(screening, Path(folder, f"{suffix}.jsonl"))
            review.label(range(0, tall.height, 1000), "outlier")
            yield Case(
                f"save_cleaned, 1,000,000 × 20 {suffix}",
                partial(review.save_cleaned, target),
                "polars filter and write",
                lambda write=write, target=target: write(
                    tall.filter(pl.int_range(pl.len()) % 1000 > 0), target.with_stem("peer")
                ),
                1 if suffix == "csv" else 0.8,
            )
    yield Case(
        "choose a frame's numeric columns, 1,000,000 × 20",
        lambda: numeric_columns(load_table(tall)),
        "polars to_numpy",
        lambda: tall.to_numpy(order="c"),
        1,
    )
