"""A stranger's machine: a fresh environment, away from the checkout, with no Node."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MAIN_JOB = """
import sys
from pathlib import Path

import numpy as np
import polars as pl

import outlier_widget as ow

assert Path(ow.__file__).is_relative_to(sys.prefix)
values = np.random.default_rng(0).uniform(size=(100, 3))
values[7, 0] = 50
pl.DataFrame(values).write_csv("plant.csv")

w = ow.explore("plant.csv")
assert w._esm and "outlier-widget" in str(w._bundle) and "outlier-widget" in str(w._css)
w.review.label(w.review.queue(1), "outlier")
w.review.report("report.html")
w.review.export("audit.xlsx")
w.close()
assert ow.read_table("audit.xlsx")["row"].to_list() == [7]
assert ow.explore("plant.csv").review.cleaned().height == 99
assert len(ow.screen_images(np.zeros((3, 8, 8), "uint8")).rows) == 3
"""


class Machine:
    """A virtual environment, and a PATH with nothing on it but git and a shell."""

    def __init__(self, folder):
        tools = folder / "tools"
        tools.mkdir()
        for name in ("git", "sh"):
            (tools / name).symlink_to(shutil.which(name))
        self.environment = os.environ | {"PATH": str(tools), "PYTHONPATH": ""}
        self.bin = folder / "venv" / "bin"
        self.run(sys.executable, "-m", "venv", "--without-pip", self.bin.parent)

    def run(self, *command):
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", self.bin / "python", *arguments)

    def install(self, *requirements):
        self.pip("install", "--no-compile", *requirements)

    def runs_the_main_job(self):
        self.run(self.bin / "python", "-c", MAIN_JOB)
        return "1 flagged" in self.run(self.bin / "outlier-widget", "screen", "plant.csv")
