"""Each notebook runs from top to bottom in its own folder, and shows what it says."""

import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"
NOTEBOOKS = sorted(
    path.relative_to(FOLDER).as_posix()
    for path in FOLDER.rglob("*.ipynb")
    if ".ipynb_checkpoints" not in path.parts
)
CLAIMS = {
    "quick-start": """
leading = w.screening.rows.sort("rank").head(6)
assert leading["kind"][0] == "misspelt category"
assert set(leading["row"]) == {19, 89, 118, 168, 301, 339}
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
    "lessons/6-time": """
assert ow.screen({"load": load}).counts.flagged >= 31
assert ow.screen({"at": times, "load": load}, time="at").findings["row"].to_list() == [303]
""",
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_clean_and_runs(name, tmp_path, monkeypatch):
    notebook = nbformat.read(FOLDER / name, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS.get(name.removesuffix(".ipynb"), "")))

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    # The kernel is whichever `python` comes first on the PATH.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    place = shutil.copytree(FOLDER, tmp_path / "notebooks") / name
    resources = {"metadata": {"path": place.parent}}
    NotebookClient(notebook, timeout=300, resources=resources, store_widget_state=False).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in outputs)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
