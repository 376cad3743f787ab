"""Drives real notebook hosts in real Chromium.

with chromium() as browser, jupyter_server(folder) as server:
    notebook = Lab(browser, server).open(["import outlier_widget as ow", "ow.explore(...)"])
    notebook.run_all()
    notebook.widget().press("t")
    notebook.value("w.review.labels.height")
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90  # seconds; a loaded machine is slow, and nothing here is timed
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
LAB_SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}

expect.set_options(timeout=PATIENCE * 1000 / 3)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.1)
    return result


@contextmanager
def chromium():
    """The Chromium on the PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


@dataclass(frozen=True)
class Server:
    url: str
    token: str
    folder: Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, folder, port, environment=()):
    """Run a host's process in `folder`, apart from the user's own Jupyter files."""
    home = Path(folder) / ".host"
    home.mkdir(parents=True, exist_ok=True)
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    variables = {name: str(home / name.lower()) for name in (*places, "OUTLIER_WIDGET_CACHE")}
    # The kernel is whichever `python` comes first on the PATH.
    variables["PATH"] = os.pathsep.join([str(Path(command[0]).parent), os.environ["PATH"]])
    log = home / f"{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | variables | dict(environment),
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def listening():
        if process.poll() is not None:
            raise RuntimeError(f"The host stopped:\n{log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(listening, "the host to listen")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def jupyter_server(folder, python=sys.executable, module="jupyterlab"):
    """A server on loopback. `module` may be "notebook" for Notebook 7."""
    folder, port, token = Path(folder), free_port(), secrets.token_hex(16)
    settings = folder / ".host" / "settings"
    for name, values in LAB_SETTINGS.items():
        file = settings / f"{name.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    app = "LabApp" if module == "jupyterlab" else "JupyterNotebookApp"
    command = [
        *(str(python), "-m", module, "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *(f"--port={port}", "--ServerApp.port_retries=0", f"--IdentityProvider.token={token}"),
        f"--{app}.expose_app_in_browser=True",
        *(["--LabApp.extension_manager=readonly"] if module == "jupyterlab" else []),
    ]
    with serving(command, folder, port, {"JUPYTERLAB_SETTINGS_DIR": str(settings)}) as url:
        yield Server(url, token, folder)


def write_notebook(path, cells):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "3", "language": "python"}
    nbformat.write(notebook, path)


def new_page(browser, width=1400, height=1100, scale=1):
    """A page that can reach only loopback. `page.problems` lists its errors and other tries."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, device_scale_factor=scale
    )
    context.set_default_timeout(PATIENCE * 1000)
    page = context.new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error.stack or str(error)))

    def refuse(route):
        page.problems.append(f"Left the machine: {route.request.url}")
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
    return page


RUN_IN_KERNEL = """async (code) => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const future = kernel.requestExecute({ code, store_history: false, stop_on_error: false });
    let printed = "";
    future.onIOPub = ({ content }) => { if (content.name === "stdout") printed += content.text; };
    const { content } = await future.done;
    return { printed, error: content.status === "ok" ? null : content.traceback.join("\\n") };
}"""
KERNEL_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus === "connected" && kernel.status === "idle";
}"""


class Lab:
    """One notebook open in JupyterLab, or in Notebook 7 with `route="notebooks"`."""

    def __init__(self, browser, server, route=None, **screen):
        self.server = server
        self.page = new_page(browser, **screen)
        self._route = route or f"lab/workspaces/{secrets.token_hex(4)}/tree"

    def open(self, cells, name=None):
        """Write a notebook of these code cells and open it; with `cells=None`, open `name`."""
        self.path = self.server.folder / (name or f"{secrets.token_hex(4)}.ipynb")
        if cells is not None:
            write_notebook(self.path, cells)
        place = self.path.relative_to(self.server.folder).as_posix()
        self.page.goto(f"{self.server.url}/{self._route}/{place}?token={self.server.token}")
        self.wait_for_kernel()
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft?.())")
        return self

    def wait_for_kernel(self):
        self.page.wait_for_function(KERNEL_READY)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self._require_no_error()

    def write_cell(self, index, source):
        """Make a cell the active one, and replace its source unless that is None."""
        self.page.evaluate(
            """([index, source]) => {
                const { content } = jupyterapp.shell.currentWidget;
                content.activeCellIndex = index;
                content.deselectAll();
                if (source !== null) content.activeCell.model.sharedModel.setSource(source);
            }""",
            [index, source],
        )

    def run_cell(self, index, source=None):
        self.write_cell(index, source)
        self.command("notebook:run-cell")
        self._require_no_error()

    def _require_no_error(self):
        errors = self.page.evaluate(
            """() => jupyterapp.shell.currentWidget.model.toJSON().cells
                .flatMap((cell) => cell.outputs ?? [])
                .flatMap((output) => output.traceback ?? [])"""
        )
        assert not errors, "\n".join(errors)

    def run(self, code):
        """Run code in the kernel, outside any cell, and return what it printed."""
        result = self.page.evaluate(RUN_IN_KERNEL, code)
        assert result["error"] is None, result["error"]
        return result["printed"]

    def value(self, expression):
        """The value of an expression in the kernel, by way of JSON."""
        return json.loads(self.run(f"print(__import__('json').dumps(({expression}), default=str))"))

    def wait_for(self, expression):
        return wait_until(lambda: self.value(expression), expression)

    def cell_count(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.model.cells.length")

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def set_theme(self, dark):
        self.command("apputils:change-theme", theme=f"JupyterLab {'Dark' if dark else 'Light'}")
        self.page.wait_for_selector(
            f"body[data-jp-theme-light='{str(not dark).lower()}']", state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def widget(self, index=0):
        return Widget(self.page, index)

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget?.sessionContext?.shutdown()")
        self.page.context.close()


COUNT_PIXELS = """(canvas, name) => {
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    probe.fillStyle = getComputedStyle(canvas).getPropertyValue(`--ow-${name}`);
    probe.fillRect(0, 0, 1, 1);
    const wanted = probe.getImageData(0, 0, 1, 1).data;
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) {
        const near = (channel) => Math.abs(data[i + channel] - wanted[channel]) < 30;
        if (data[i + 3] > 100 && near(0) && near(1) && near(2)) count++;
    }
    return count;
}"""


class Widget:
    """An Explorer on any host's page. Making one waits until its views have drawn."""

    def __init__(self, page, index=0):
        self.page = page
        self.root = page.locator(".outlier-widget").nth(index)
        self.current = self.region("Review queue").locator(".ow-id")
        self.root.locator(".ow-id, .ow-end").wait_for()
        wait_until(lambda: self.pixels("Box plots", "box"), "the box plots")
        self.root.locator(".ow-panel:not(.ow-boxes) canvas").first.wait_for()

    def region(self, name):
        return self.root.get_by_role("region", name=name, exact=True)

    def canvas(self, region):
        return self.region(region).locator("canvas").first

    def figure(self, name):
        """A count in the header: total, columns, flagged, strong or reviewed."""
        return self.root.locator(f"[data-figure={name}] b")

    def button(self, name, exact=True):
        return self.root.get_by_role("button", name=name, exact=exact)

    def tab(self, name):
        return self.root.get_by_role("tab", name=name)

    @property
    def listing(self):
        """The gallery's open tab."""
        return self.region("Gallery").get_by_role("tab", selected=True)

    def choose(self, menu, entry):
        self.button(menu, exact=False).first.click()
        self.root.get_by_role("dialog").get_by_role("button", name=entry).click()

    def pixels(self, region, colour):
        """How many pixels of a region's plot have one of the style sheet's colours."""
        return self.canvas(region).evaluate(COUNT_PIXELS, colour)

    def press(self, *keys):
        self.root.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def point(self, region, x, y):
        """The page's coordinates of a point given in fractions of a region's plot."""
        box = self.canvas(region).bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, region, *path, hold=None):
        """Drag through points given in fractions of a region's plot, holding a modifier key."""
        self.canvas(region).scroll_into_view_if_needed()
        first, *rest = [self.point(region, *point) for point in path]
        mouse, keyboard = self.page.mouse, self.page.keyboard
        if hold:
            keyboard.down(hold)
        mouse.move(*first)
        mouse.down()
        for point in rest:
            mouse.move(*point, steps=3)
        mouse.up()
        if hold:
            keyboard.up(hold)
