"""JupyterLab in Firefox, driven by Mozilla's own protocol, since Playwright needs its own build."""

import shutil

import pytest
from marionette_driver.marionette import Marionette

from tests.browser.harness import (
    KERNEL_READY,
    RUN_IN_KERNEL,
    free_port,
    jupyter_server,
    wait_until,
    write_notebook,
)
from tests.hosts.main_job import CELLS, verdicts

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not FIREFOX, reason="needs Firefox")]


@pytest.fixture
def firefox(tmp_path):
    browser = Marionette(
        bin=FIREFOX, port=free_port(), headless=True, gecko_log=str(tmp_path / "firefox.log")
    )
    try:
        browser.start_session()
        browser.set_window_rect(width=1440, height=1100)
        yield browser
    finally:
        browser.cleanup()


def test_ruling_and_brushing(firefox, tmp_path):
    def evaluate(script):
        return firefox.execute_script(f"return {script}", sandbox=None)

    def text(selector):
        return evaluate(f"document.querySelector({selector!r})?.textContent")

    def find(selector):
        return firefox.find_element("css selector", selector)

    def wait_for_card(name):
        wait_until(
            lambda: text('[aria-label="Review queue"] .ow-id') == name, f"the card of {name}"
        )

    write_notebook(tmp_path / "work.ipynb", CELLS)
    with jupyter_server(tmp_path) as server:
        firefox.navigate(f"{server.url}/lab/tree/work.ipynb?token={server.token}")
        wait_until(lambda: evaluate(f"({KERNEL_READY})()"), "the kernel")
        evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        wait_for_card("D17")
        find(".outlier-widget").send_keys("t")
        wait_for_card("D90")
        find(".outlier-widget").send_keys("f")
        wait_until(lambda: text("[data-figure=reviewed] b") == "2", "the second verdict")

        plot = find('[aria-label="Biplot"] canvas')
        evaluate("document.querySelector('[aria-label=Biplot] canvas').scrollIntoView()")
        across, down = int(plot.rect["width"] * 0.3), int(plot.rect["height"] * 0.3)
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(-across, -down, origin=plot).pointer_down()
        mouse.pointer_move(across, down, duration=100, origin=plot).pointer_up().perform()

        def selected():
            return int(evaluate(f"({RUN_IN_KERNEL})('print(len(w.selection))')")["printed"])

        wait_until(selected, "the selection in Python")
    assert verdicts().select("id", "verdict").rows() == [("D17", "outlier"), ("D90", "normal")]
