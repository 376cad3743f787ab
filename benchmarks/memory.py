"""Measures peak resident memory, on Linux: `python -m benchmarks.memory [pattern]`."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from .screening import table

PROGRAM = """
import re, numpy as np, polars as pl, outlier_widget as ow
from outlier_widget.cli import main
def megabytes(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024 / 1e6
ow.Review(ow.screen(np.random.default_rng(0).normal(size=(99, 3))), "warm.jsonl").report("w.html")
{setup}
open("/proc/self/clear_refs", "w").write("5")  # forgets the peak so far
before = megabytes("VmRSS")
{work}
print(megabytes("VmHWM") - before, megabytes("VmHWM"))
"""
HELD = "frame = pl.read_ipc('0.arrow'); frame.sum()"
SCREEN = "ow.screen(frame).rows"
REPORT = "ow.Review(s, 'v.jsonl').report('r.html')"
STREAM = "ow.screen('parts').counts"
FLAGS = "main(['screen', 'parts', '--flags', 'f.parquet'], standalone_mode=False)"
PART = (1_000_000, 20)
# What is measured, one part's shape, how many parts, and the code before and during it.
WORK = [
    *(("screen", shape, 1, HELD, SCREEN) for shape in [(100_000, 20), PART, (5000, 500)]),
    ("screen, tied", (*PART, "tied"), 1, HELD, SCREEN),
    ("screen, 5,000 groups", (*PART, "grouped"), 1, HELD, "ow.screen(frame, by='lot').rows"),
    ("report", PART, 1, f"{HELD}; s = ow.screen(frame)", REPORT),
    *(("streamed screen", PART, parts, "", STREAM) for parts in (10, 20)),
    ("streamed, with --flags", PART, 20, "", FLAGS),
]


def peak(shape, parts, setup, work):
    """Megabytes that the work adds at its peak, and the whole process's."""
    with tempfile.TemporaryDirectory() as folder:
        frame = table(*shape)
        if parts == 1:
            frame.write_ipc(Path(folder, "0.arrow"))
        else:
            Path(folder, "parts").mkdir()
            for part in range(parts):
                shifted = frame.select(pl.all() + part / 1e3)  # so that no row is a duplicate
                shifted.write_parquet(Path(folder, f"parts/{part:02}.parquet"), compression="lz4")
        table.cache_clear()
        command = [sys.executable, "-c", PROGRAM.format(setup=setup, work=work)]
        return map(float, subprocess.check_output(command, cwd=folder).splitlines()[-1].split())


def main(pattern=""):
    print("| work | the data | added at the peak | the whole process |\n" + "|---" * 4 + "|")
    for name, shape, parts, setup, work in WORK:
        rows, width = parts * shape[0], shape[1]
        if re.search(pattern, title := f"{name}, {rows:,} × {width}"):
            sizes = (rows * width * 8 / 1e6, *peak(shape, parts, setup, work))
            print(f"| {title} | {' | '.join(f'{size:,.0f} MB' for size in sizes)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
