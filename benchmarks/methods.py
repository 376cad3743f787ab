"""The statistics against R and polars. R's clock starts once its data is in memory."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Case, PeerMissing, Seconds
from outlier_widget import stats

NO_PACKAGE = 3
R_PROGRAM = """
given <- commandArgs(trailingOnly = TRUE)
if (!requireNamespace(given[1], quietly = TRUE)) quit(status = 3)
method <- getExportedValue(given[1], given[2])
shape <- as.integer(given[4:5])
x <- matrix(readBin(given[3], "double", prod(shape)), shape[1], byrow = TRUE)
invisible(method(x[1:1000, ]))
cat(system.time(method(x))[["elapsed"]])
"""


def contaminated(n, p):
    """Correlated normal rows, one in twenty of them shifted."""
    rng = np.random.default_rng(0)
    table = rng.normal(size=(n, p)) @ (np.eye(p) + 0.1)
    table[: n // 20] += rng.normal(size=p) * 3
    return table


def in_r(package, function, table):
    if not shutil.which("Rscript"):
        raise PeerMissing("R (Rscript is not on the PATH)")
    with tempfile.TemporaryDirectory() as folder:
        program, data = Path(folder, "peer.R"), Path(folder, "table.bin")
        program.write_text(R_PROGRAM)
        table.tofile(data)
        command = ["Rscript", program, package, function, data, *map(str, table.shape)]
        done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == NO_PACKAGE:
        raise PeerMissing(f"the R package {package}")
    done.check_returncode()
    return Seconds(float(done.stdout))


def polars_fences(frame):
    cells = pl.all()
    low, high = cells.quantile(0.1, "linear"), cells.quantile(0.9, "linear")
    return frame.select((cells < low - 3 * (high - low)) | (cells > high + 3 * (high - low)))


def cases():
    table = contaminated(100_000, 20)
    yield Case(
        "PCOut, 100,000 × 20",
        partial(stats.pcout, table),
        "R mvoutlier::pcout",
        partial(in_r, "mvoutlier", "pcout", table),
        target=15,
    )
    yield Case(
        "MCD, 100,000 × 20",
        partial(stats.mcd, table),
        "R robustbase::covMcd",
        partial(in_r, "robustbase", "covMcd", table),
        target=4,
    )
    # Both sides read the same column-major numbers.
    table = np.asfortranarray(contaminated(1_000_000, 20))
    yield Case(
        "quantile_range, 1,000,000 × 20",
        partial(stats.quantile_range, table),
        "polars expression",
        partial(polars_fences, pl.from_numpy(table)),
        target=2,
    )
