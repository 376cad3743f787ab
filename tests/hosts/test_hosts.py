"""The widget outside JupyterLab, with no network: Notebook 7, Voila, marimo and our own command."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.harness import (
    Lab,
    Widget,
    free_port,
    jupyter_server,
    serving,
    write_notebook,
)
from tests.hosts.main_job import CELLS, TABLE, do_the_main_job, verdicts

pytestmark = pytest.mark.browser

MARIMO_APP = f"""
import marimo

app = marimo.App(width="full")


@app.cell
def _():
    import outlier_widget as ow

    w = ow.explore({TABLE!r}, id="day")
    w
    return
"""


def test_notebook_7(browser, tmp_path):
    with (
        jupyter_server(tmp_path, module="notebook") as server,
        closing(Lab(browser, server, route="notebooks").open(CELLS)) as notebook,
    ):
        notebook.run_all()
        do_the_main_job(notebook.page, excused="(reading 'schema')")
        notebook.wait_for("len(w.selection)")


def test_voila(page, tmp_path):
    write_notebook(tmp_path / "app.ipynb", CELLS)
    port = free_port()
    command = [sys.executable, "-m", "voila", "app.ipynb", "--no-browser", f"--port={port}"]
    with serving([*command, "--Voila.ip=127.0.0.1"], tmp_path, port) as url:
        page.goto(url)
        do_the_main_job(page, excused="fontawesome")


def test_marimo(page, tmp_path):
    (tmp_path / "app.py").write_text(MARIMO_APP)
    port = free_port()
    command = [sys.executable, "-m", "marimo", "run", "app.py", "--headless", f"--port={port}"]
    private = {f"XDG_{kind}_HOME": str(tmp_path / ".host") for kind in ("CONFIG", "STATE", "CACHE")}
    with serving(command, tmp_path, port, private | {"MARIMO_SKIP_UPDATE_CHECK": "1"}) as url:
        page.goto(url)
        do_the_main_job(page)


def test_the_open_command(page, tmp_path):
    (tmp_path / "html.py").write_text("open('obeyed', 'w')")
    program = [sys.executable, "-P", "-m", "outlier_widget.cli", "open", TABLE, "--no-browser"]
    options = ["--id", "day", "--reviewer", "first", "--port", str(free_port())]
    with subprocess.Popen([*program, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = (
                re.search(r"(http://\S+:(\d+))/\?token=\w+", line) for line in process.stdout
            )
            address, url, port = next(filter(None, printed)).group(0, 1, 2)
            server = psutil.Process(process.pid)
            listening = [c.laddr for c in server.net_connections() if c.status == "LISTEN"]
            assert listening == [("127.0.0.1", int(port))]

            for stranger in (url, f"{url}/?token=wrong"):
                assert page.goto(stranger).status == 403
            assert page.request.get(f"{url}/messages").status == 403

            page.goto(address)
            do_the_main_job(page)
            assert set(verdicts()["reviewer"]) == {"first"}
            with page.expect_download() as download:
                Widget(page).choose("Export", "Cleaned data")
            lines = [
                len(file.read_text().splitlines())
                for file in (download.value.path(), tmp_path / TABLE)
            ]
            assert lines[1] - lines[0] == verdicts().filter(verdict="outlier").height == 1
            # A visit neither starts a process nor reads the data again.
            (tmp_path / TABLE).unlink()
            page.reload()
            expect(Widget(page).figure("reviewed")).to_have_text("2")
            assert server.children() == []
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    expect(page.get_by_role("alert")).to_contain_text("outlier-widget open")
    assert not (tmp_path / "obeyed").exists()


def test_open_reports_a_mistake_in_the_terminal():
    def errors(*options):
        command = [sys.executable, "-m", "outlier_widget.cli", "open", TABLE, "--no-browser"]
        done = subprocess.run([*command, *options], capture_output=True, text=True, timeout=90)
        assert done.returncode == 2
        return done.stderr

    assert "Did you mean 'day'" in errors("--id", "dya")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in errors("--port", str(taken.getsockname()[1]))
