"""Which widgets a kernel keeps when its host, like Voila, sends no cell ids."""

import nbformat
from nbclient import NotebookClient

SETUP = """
import gc, weakref, numpy as np, outlier_widget as ow
X, made = np.random.default_rng(0).normal(size=(50, 2)), []

def explore():
    made.append(weakref.ref(widget := ow.explore(X)))
    return widget
"""
RERUN = "display(explore())"
SHOWN_APART = ["w = explore()", "display(w)"]
REPORT = "del w; gc.collect(); print([widget() is not None for widget in made])"


def test_only_a_cell_that_ran_again_lets_go_of_its_widget():
    sources = [SETUP, RERUN, RERUN, *SHOWN_APART, *SHOWN_APART, "explore();", REPORT]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, kernel_name="python3").execute()
    assert notebook.cells[-1].outputs[0].text.strip() == str([False, True, True, True, False])
