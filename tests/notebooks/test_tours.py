"""The notebooks that tour the product run from top to bottom and show what they say."""

import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CLAIMS = {
    "quick-start": """
leading = w.screening.rows.sort("rank").head(4)
assert leading["kind"][0] == "misspelt category" and set(leading["row"]) == {19, 89, 168, 339}
assert 19 not in w.screening.cells["row"]
w.review.correct([89, 168, 339], "make")
w.review.label(19, "outlier")
mended = w.review.cleaned("impute")[[19, 89, 168, 339]]
assert mended["make"].to_list() == ["buick", "toyota", "chevrolet", "volkswagen"]
assert mended["weight"][0] > 4000
assert set(ow.screen_images(digits).order[:3]) == {10, 20, 30}
""",
    "sensor-table": """
planted = {"S0100", "S0251", "S0400"}
assert set(w.screening.labels_of(w.screening.order[:3])) == planted
assert 400 not in w.screening.cells["row"] and 251 not in first.cells["row"]
assert first.sentinels.rows() == [("humidity", -999, 40, True)]
assert first.text_cells["row"].to_list() == [57, 58]
assert planted <= set(checked.rows.filter("flagged")["id"])
assert _exit_code == 1
""",
    "digits": """
assert set(screening.order[:4]) == {100, 200, 300, 400}
assert screening.duplicates["row"].sort().to_list() == [600, 1600]
suggested = dict(wrong.select("row", "expected").rows())
assert [suggested[row] for row in range(500, 505)] == list(map(str, digits.target[500:505]))
""",
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_tour_is_stored_clean_and_runs(name, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copy(NOTEBOOKS / "cars.csv", tmp_path)
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[name]))
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute()
