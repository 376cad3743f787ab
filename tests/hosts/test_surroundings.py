"""What surrounds the widget: the host's colours, the keyboard's layout, and a colleague."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.harness import Lab, jupyter_server
from tests.hosts.main_job import CELLS, verdicts

pytestmark = pytest.mark.browser


@pytest.fixture
def server(tmp_path):
    with jupyter_server(tmp_path) as server:
        yield server


def test_a_dark_host_with_light_variables_and_a_russian_keyboard(browser, server):
    with closing(Lab(browser, server).open(CELLS)) as notebook:
        # As in VS Code's dark theme, the --jp-* colours stay those of a light page.
        notebook.page.add_style_tag(content=".jp-OutputArea-output { background: #1e1e1e }")
        notebook.run_all()
        widget = notebook.widget()
        expect(widget.root).to_have_css("background-color", "rgb(30, 30, 30)")
        expect(widget.current).to_have_css("color", "rgb(230, 233, 238)")

        widget.root.focus()
        keyboard = notebook.page.context.new_cdp_session(notebook.page)
        for stroke in ("keyDown", "keyUp"):
            keyboard.send("Input.dispatchKeyEvent", {"type": stroke, "key": "е", "code": "KeyT"})
        expect(widget.figure("reviewed")).to_have_text("1")
    assert verdicts().select("id", "verdict").rows() == [("D17", "outlier")]
