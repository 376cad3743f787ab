"""The widget outside JupyterLab, with no network: Notebook 7, Voila, marimo and our own command."""

import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import nbformat
import numpy as np
import polars as pl
import psutil
import pytest
from playwright.sync_api import expect

import outlier_widget as ow
from tests.browser.harness import (
    Lab,
    Widget,
    chromium,
    free_port,
    jupyter_server,
    new_page,
    serving,
    wait_until,
)

pytestmark = pytest.mark.browser

# A name that would break code or markup that it was pasted into.
TABLE = "plant's <b>{1}.csv"
CELLS = ["import outlier_widget as ow", f'w = ow.explore({TABLE!r}, id="day")\nw']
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


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = new_page(browser)
    yield page
    page.context.close()


@pytest.fixture(autouse=True)
def table(tmp_path):
    values = np.random.default_rng(0).uniform(40, 60, (300, 4))
    values[17, 1], values[90, 2] = 900, 300
    days = pl.Series([f"D{row}" for row in range(300)])
    pl.DataFrame(values).with_columns(day=days).write_csv(tmp_path / TABLE)


def verdicts():
    with closing(ow.Review(ow.screen(TABLE, id="day"))) as review:
        return review.labels


def do_the_main_job(page, excused=None):
    """Rule by key, by mouse, and brush; then find the verdicts from another process.

    `excused` marks problems that the host has with or without the widget.
    """
    widget = Widget(page)
    expect(widget.current).to_have_text("D17")
    widget.press("t")
    expect(widget.current).to_have_text("D90")
    widget.button("False alarm", exact=False).first.click()
    expect(widget.figure("reviewed")).to_have_text("2")
    assert widget.pixels("Box plots", "select") == 0
    widget.drag("Biplot", (0.2, 0.15), (0.8, 0.8))
    wait_until(lambda: widget.pixels("Box plots", "select"), "the linked highlight")
    assert verdicts().select("id", "verdict").rows() == [("D17", "outlier"), ("D90", "normal")]
    assert [text for text in page.problems if not (excused and excused in text)] == []


def test_notebook_7(browser, tmp_path):
    with (
        jupyter_server(tmp_path, module="notebook") as server,
        closing(Lab(browser, server, route="notebooks").open(CELLS)) as notebook,
    ):
        notebook.run_all()
        do_the_main_job(notebook.page, excused="(reading 'schema')")
        notebook.wait_for("len(w.selection)")


def test_voila(page, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "3", "language": "python"}
    nbformat.write(notebook, tmp_path / "app.ipynb")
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
