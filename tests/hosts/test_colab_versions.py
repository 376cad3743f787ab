"""An install from git among the versions that Colab pins, which speak the older widget protocol.

Colab's own page cannot be run here, so the classic Notebook of the same age stands in for it.
"""

import secrets
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.harness import free_port, serving, write_notebook
from tests.hosts.main_job import CELLS, do_the_main_job
from tests.install.machine import ROOT, Machine

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout"),
]

PINS = [
    *("ipython==7.34.0", "ipykernel==6.17.1", "traitlets==5.7.1", "notebook==6.5.7"),
    *("ipywidgets==7.7.1", "widgetsnbextension==3.6.10", "anywidget==0.9.21", "bqplot==0.12.47"),
    *("numpy==2.1.3", "pandas==2.2.3", "scipy==1.16.3", "scikit-learn==1.6.1", "pillow==11.3.0"),
    *("requests==2.32.4", "chardet==5.2.0"),
]
ESTIMATOR_ON_POLARS = """
import numpy as np, polars as pl, outlier_widget as ow

frame = pl.DataFrame(np.random.default_rng(0).uniform(size=(100, 2)), schema=["a", "b"])
detector = ow.OutlierDetector().fit(frame)
assert list(detector.feature_names_in_) == ["a", "b"]
print(*detector.predict(pl.DataFrame({"a": [0.5, 50], "b": [0.5, 0.5]})))
"""


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("colab"))
    machine.install(*PINS)
    machine.install(f"git+{ROOT.as_uri()}")
    return machine


def test_installing_moves_no_pinned_version(colab):
    assert set(PINS) <= set(colab.pip("freeze").lower().split())
    assert colab.runs_the_main_job()


def test_the_estimator_takes_polars(colab):
    strict = ("-W", "error::UserWarning")
    assert colab.run(colab.bin / "python", *strict, "-c", ESTIMATOR_ON_POLARS).split() == [
        "1",
        "-1",
    ]


@pytest.mark.browser
def test_the_widget_and_a_lesson_in_the_classic_notebook(colab, page):
    write_notebook("work.ipynb", [*CELLS, "ow.lessons.BoxPlot()"])
    port, token = free_port(), secrets.token_hex(16)
    command = [colab.bin / "python", "-m", "notebook", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={port}", f"--NotebookApp.token={token}"]
    with serving(command, Path.cwd(), port, {"PYTHONPATH": ""}) as url:
        page.goto(f"{url}/notebooks/work.ipynb?token={token}")
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.widget_manager")
        page.locator("#kernel_indicator_icon.kernel_idle_icon").wait_for()
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        expect(page.locator(".bqplot svg").first).to_be_visible()
        do_the_main_job(page)
        # The classic Notebook takes F for "find", unless the widget keeps its keys.
        page.locator(".outlier-widget").focus()
        page.keyboard.press("f")
        expect(page.locator(".modal-dialog")).to_have_count(0)
