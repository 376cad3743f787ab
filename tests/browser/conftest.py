import pytest

from tests.browser.harness import Lab, chromium, jupyter_server

PREAMBLE = '''
import numpy as np, polars as pl, outlier_widget as ow

def plant(rows=400):
    """Four related sensors. Days 7, 40, 41, 90 and 200 are wild, in that order."""
    rng = np.random.default_rng(0)
    load = rng.uniform(-1.5, 1.5, rows)
    flow, heat, acid, rpm = [[100], [60], [7], [900]] + load + rng.uniform(-1, 1, (4, rows))
    flow[[7, 41]], heat[[40, 200]], acid[90] = [9000, 140], [-40, 45], 30
    days = [f"day {day}" for day in range(rows)]
    return pl.DataFrame({"day": days, "flow": flow, "heat": heat, "acid": acid, "rpm": rpm})
'''


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One JupyterLab page for a whole module, with two empty cells."""
    with chromium() as browser, jupyter_server(tmp_path_factory.mktemp("lab")) as server:
        notebook = Lab(browser, server, height=1700).open(["", ""])
        yield notebook


@pytest.fixture
def show(lab):
    """Runs `w = <call>` in the first cell, in a fresh folder, and returns the drawn widget."""

    def show_(call='ow.explore(plant(), id="day")', before=""):
        lab.command("notebook:clear-all-cell-outputs")
        lab.run(f"{PREAMBLE}\nimport os, tempfile")
        lab.run(f"os.chdir(tempfile.mkdtemp(dir={str(lab.server.folder)!r}))\n{before}")
        lab.run_cell(0, f"w = {call}\nw")
        return lab.widget()

    lab.page.problems.clear()
    yield show_
    assert lab.page.problems == []
