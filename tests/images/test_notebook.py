from pathlib import Path

import nbformat
from nbclient import NotebookClient

CLAIMS = """
assert set(screening.order[:4]) == {100, 200, 300, 400}
assert within.flagged[500:505].sum() >= 3 and not screening.flagged[500:505].any()
"""


def test_the_digits_notebook_is_stored_clean_and_finds_what_it_plants():
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks" / "digits.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute()
