"""What a reviewer must be able to do in every host."""

from contextlib import closing

from playwright.sync_api import expect

import outlier_widget as ow
from tests.browser.harness import Widget, wait_until

# A name that would break code or markup that it was pasted into.
TABLE = "plant's <b>{1}.csv"
CELLS = ["import outlier_widget as ow", f'w = ow.explore({TABLE!r}, id="day")\nw']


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
