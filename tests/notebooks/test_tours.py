"""The notebooks that tour the product run from top to bottom and show what they say."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CLAIMS = {
    "quick-start": """
assert w.screening.counts.total == 569 and w.screening.counts.flagged > 0
assert ow.screen_images(digits).flagged[[10, 20, 30]].all()
""",
    "sensor-table": """
planted = {"S0100", "S0251", "S0400"}
assert set(w.screening.labels_of(w.screening.order[:3])) == planted
assert 400 not in w.screening.cells["row"] and 251 not in first.cells["row"]
assert first.sentinels.rows() == [("humidity", -999, 40, True)]
assert first.text_cells["row"].to_list() == [57, 58]
assert planted <= set(checked.rows.filter("flagged")["id"])
""",
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_tour_is_stored_clean_and_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[name]))
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute()
