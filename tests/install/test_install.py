"""The package as a user gets it, with the newest libraries."""

import sys
import zipfile

import pytest

from tests.install.machine import ROOT, Machine

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout"),
]


def test_a_wheel_built_from_the_source_archive(tmp_path):
    machine = Machine(tmp_path)
    machine.run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    archive = zipfile.ZipFile(wheel)
    assert all(name.startswith("outlier_widget") for name in archive.namelist())
    for data in ("py.typed", "lessons/lesson.css", "report/page.css"):
        assert f"outlier_widget/{data}" in archive.namelist()
    for bundle in ("widget", "report", "served"):
        code = archive.read(f"outlier_widget/widget/static/{bundle}.js").decode()
        assert "Jason Miller" in code, "Preact's licence"
        assert "Mike Bostock" in code, "d3's licence"
    machine.install(wheel)
    assert machine.runs_the_main_job()
