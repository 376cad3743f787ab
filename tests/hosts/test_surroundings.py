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


def test_two_reviewers_each_in_a_kernel_of_their_own(browser, server):
    def sit_down(reviewer):
        cell = CELLS[1].replace('id="day"', f'id="day", labels="both.jsonl", reviewer={reviewer!r}')
        notebook = Lab(browser, server).open([CELLS[0], cell])
        notebook.run_all()
        return closing(notebook)

    with sit_down("first") as first, sit_down("second") as second:
        assert first.value("__import__('os').getpid()") != second.value("__import__('os').getpid()")
        first.widget().press("t")
        expect(second.widget().figure("reviewed")).to_have_text("1")
        second.widget().region("Gallery").get_by_text("D90").click()
        expect(second.widget().current).to_have_text("D90")
        second.widget().press("f")
        expect(first.widget().figure("reviewed")).to_have_text("2")
        for notebook in (first, second):
            ruled = notebook.value("w.review.labels.select('id', 'verdict', 'reviewer').rows()")
            assert ruled == [["D17", "outlier", "first"], ["D90", "normal", "second"]]
