"""Serves the widget with Voila, on loopback and behind a token."""

import html
import json
import os
import secrets
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

import outlier_widget as ow

from ..errors import InputError
from .job import Job

_LOOPBACK = "127.0.0.1"
_KERNEL = "outlier-widget"
# The job reaches the kernel as data, so no file or column name is ever part of its code.
_JOB, _REVIEWER, _FOLDER = (f"OUTLIER_WIDGET_{name}" for name in ("JOB", "REVIEWER", "FOLDER"))
_CELL = "from outlier_widget.cli.inspector import explorer\nexplorer()"
_VOILA_OPTIONS = (
    "--Voila.log_level=ERROR",
    "--show_tracebacks=True",
    "--KernelManager.transport_encryption=auto",
)
_SERVER_SETTINGS = {
    # Voila's pages ask a CDN for icons. This policy keeps every request on the machine.
    "headers": {
        "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
        "frame-ancestors 'self'"
    },
    "ws_ping_timeout": 30_000,  # the longest that tornado takes without a warning
}


def explorer() -> "ow.Explorer":
    """The widget for the job that `serve` left in the kernel's environment."""
    # The kernel imports from its working folder, which from here on is the user's.
    sys.path[:] = filter(None, sys.path)
    os.chdir(os.environ[_FOLDER])
    job = Job.from_json(os.environ[_JOB])
    return ow.explore(job.run(), labels=job.labels, reviewer=os.environ[_REVIEWER] or None)


def _write_notebook(path: Path, title: str) -> None:
    kernel = {"name": _KERNEL, "display_name": _KERNEL, "language": "python"}
    cell = {"cell_type": "code", "source": _CELL, "metadata": {}, "outputs": []}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel, "title": title},
        "cells": [{**cell, "execution_count": None}],
    }
    path.write_text(json.dumps(notebook))


def _write_kernel(folder: Path) -> None:
    """A kernel on this very Python, whatever kernels the user has installed."""
    from ipykernel.kernelspec import get_kernel_dict

    folder.mkdir(parents=True)
    (folder / "kernel.json").write_text(json.dumps(get_kernel_dict()))


def _open_browser(url: str, page: Path) -> None:
    """Go through a private file, because other users can read a browser's command line."""
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">')
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def serve(job: Job, reviewer: str | None, port: int | None, *, browser: bool) -> None:
    """Serve until interrupted. Each visit gets a kernel of its own; all share the verdict file."""
    from voila.app import Voila

    token = secrets.token_hex(24)
    with tempfile.TemporaryDirectory(prefix="outlier-widget-") as name:
        folder = Path(name)

        class Inspector(Voila):  # type: ignore[misc]
            def load_config_file(self, *args: Any, **options: Any) -> None:
                """A voila.py that lies beside the data is neither run nor obeyed."""

            def exit(self, exit_status: int = 0) -> None:
                raise InputError(f"Cannot serve on port {self.port}. Choose another with --port.")

            def launch_browser(self) -> None:
                url = f"http://{_LOOPBACK}:{self.port}/?token={token}"
                click.echo(f"The inspector is at {url}\nPress Ctrl+C to stop it.")
                if browser:
                    _open_browser(url, folder / "open.html")

        notebook = folder / "served" / "inspector.ipynb"
        notebook.parent.mkdir()
        _write_notebook(notebook, Path(job.source).absolute().name)
        _write_kernel(folder / "kernels" / _KERNEL)
        os.environ.update(
            {_JOB: job.to_json(), _REVIEWER: reviewer or "", _FOLDER: str(Path.cwd())},
            JUPYTER_PATH=os.pathsep.join(filter(None, [name, os.environ.get("JUPYTER_PATH")])),
        )
        app = Inspector.instance(ip=_LOOPBACK, token=token, open_browser=True)
        if port is not None:
            app.port, app.port_retries = port, 0
        app.tornado_settings = _SERVER_SETTINGS
        app.initialize([str(notebook), *_VOILA_OPTIONS])
        app.start()
