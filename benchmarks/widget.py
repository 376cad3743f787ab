"""The widget beside bqplot, in JupyterLab and Chromium. The page does the timing."""

import compileall
import tempfile
from pathlib import Path

import outlier_widget
from benchmarks.harness import Case, Seconds
from tests.browser.harness import Lab, chromium, jupyter_server

PEER = "bqplot, two scatter plots of 10,000 points"
DATA = """
import numpy as np
rng = np.random.default_rng(0)
X = rng.standard_t(6, size=({rows}, {columns})) @ rng.normal(size=({columns}, {columns}))
"""
OUR_CELL = "import outlier_widget as ow\nw = ow.explore(X)\nw"
TIME_CELL = """
import outlier_widget as ow, polars as pl
w = ow.explore(pl.DataFrame(X.cumsum(axis=0) / 100 + X).with_row_index("at"), time="at")
w
"""
PEER_CELL = """
import bqplot as bq, ipywidgets

def figure(x, y):
    scales = {"x": bq.LinearScale(), "y": bq.LinearScale()}
    mark = bq.Scatter(x=x, y=y, scales=scales, default_size=8, selected_style={"fill": "red"})
    brush = bq.interacts.BrushSelector(x_scale=scales["x"], y_scale=scales["y"], marks=[mark])
    return bq.Figure(marks=[mark], interaction=brush, layout={"width": "500px"})

figures = [figure(*X.T[:2]), figure(*X.T[2:])]
link = ipywidgets.jslink(*[(each.marks[0], "selected") for each in figures])
ipywidgets.HBox(figures)
"""

# Each of these is an expression whose value changes when the page shows the result.
ALL = "document.querySelectorAll"
OUR_PAINT = f"""{ALL}('.ow-biplot canvas, .ow-id').length === 2 &&
    [...{ALL}('.ow-boxes canvas')].some((canvas) => canvas.getContext('2d')
        .getImageData(0, 0, canvas.width, 30).data.some(Boolean))"""
TIME_PAINT = f"{ALL}('.ow-overview').length"
PEER_PAINT = f"{ALL}('.bqplot .object_grp').length === 20000"
OUR_BRUSH = f"{ALL}('.ow-gallery .ow-tabs')[0].textContent"
PEER_BRUSH = f"""{ALL}('.bqplot.figure')[1].querySelectorAll('[style*="red"]').length"""
CELL_COUNTS = f"{ALL}('.ow-box-list')[0].textContent"
CURRENT = f"{ALL}('.ow-id')[0]?.textContent ?? before"

STOPWATCH = """([eventName, expression]) => {
    const read = new Function("before", `return ${expression}`);
    const before = read();
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    window.stopwatch = new Promise((stop) => addEventListener(eventName, async (event) => {
        const deadline = event.timeStamp + 60000;
        do await painted(); while (read(before) === before && performance.now() < deadline);
        stop(read(before) === before ? null : (performance.now() - event.timeStamp) / 1000);
    }, { capture: true, once: true }));
}"""
REST_MS = 1500


def timed(page, event, expression, gesture):
    """From the gesture's first `event` to the first painted frame in which `expression` differs."""
    page.wait_for_timeout(REST_MS)
    page.evaluate(STOPWATCH, [event, expression])
    gesture()
    elapsed = page.evaluate("window.stopwatch")
    if elapsed is None:
        raise TimeoutError(f"The page never changed: {expression}")
    return Seconds(elapsed)


def first_paint(lab, cell, painted, **shape):
    """In a fresh kernel that holds only the data, so that imports count."""
    lab.run_cell(0, "")
    lab.restart_kernel()
    lab.run(DATA.format(**shape))
    lab.write_cell(0, cell)
    lab.page.locator(".jp-Cell .cm-content").first.click()
    return timed(lab.page, "keydown", painted, lambda: lab.page.keyboard.press("Control+Enter"))


def brush(page, plot, highlighted):
    """One move of a brush over about half the points, after a click has cleared the last."""
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()

    def move(x, y):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])

    move(0.85, 0.15)
    page.mouse.down()
    move(0.83, 0.17)
    seconds = timed(page, "pointermove", highlighted, lambda: move(0.53, 0.82))
    page.mouse.up()
    page.wait_for_timeout(REST_MS)
    move(0.2, 0.15)
    page.mouse.down()
    page.mouse.up()
    return seconds


def cases():
    # pip does this for the peer, but not for a checkout, which may also be run with no bytecode.
    compileall.compile_dir(Path(outlier_widget.__file__).parent, quiet=1)
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyter_server(folder) as server,
    ):
        ours, peer = (Lab(browser, server).open([""]) for _ in range(2))
        yield Case(
            "cell run to first paint, 100,000 × 20",
            lambda: first_paint(ours, OUR_CELL, OUR_PAINT, rows=100_000, columns=20),
            PEER,
            lambda: first_paint(peer, PEER_CELL, PEER_PAINT, rows=10_000, columns=4),
            target=2,
            repeats=3,
        )

        first_paint(ours, OUR_CELL, OUR_PAINT, rows=1_000_000, columns=10)
        first_paint(peer, PEER_CELL, PEER_PAINT, rows=10_000, columns=4)
        widget, page = ours.widget(), ours.page

        def our_brush(plot="Biplot"):
            if plot == "Run chart":
                widget.root.get_by_role("img", name="Overview").dblclick()
            seconds = brush(page, widget.canvas(plot), OUR_BRUSH)
            widget.press("Escape")
            return seconds

        def peer_brush():
            return brush(peer.page, peer.page.locator(".bqplot.figure").first, PEER_BRUSH)

        def slide():
            slider = widget.root.get_by_role("slider", name="Q")
            widget.button("Fences").click()
            slider.focus()
            key = "PageDown" if float(slider.input_value()) > 2.5 else "PageUp"
            seconds = timed(page, "keydown", CELL_COUNTS, lambda: page.keyboard.press(key))
            page.keyboard.press("Escape")  # the menu lies over the plot
            return seconds

        yield Case(
            "brush to linked highlight, 1,000,000 × 10",
            our_brush,
            PEER,
            peer_brush,
            target=8,
        )
        yield Case("moving Q, 1,000,000 × 10", slide, "our brush", our_brush, target=0.5)
        yield Case(
            "a verdict to the next item, 1,000,000 × 10",
            lambda: timed(page, "keydown", CURRENT, lambda: widget.press("t")),
            "our brush",
            our_brush,
            target=0.5,
        )

        first_paint(ours, TIME_CELL, TIME_PAINT, rows=1_000_000, columns=10)
        yield Case(
            "brush in the run chart, 1,000,000 × 10",
            lambda: our_brush("Run chart"),
            PEER,
            peer_brush,
            target=2,
        )
