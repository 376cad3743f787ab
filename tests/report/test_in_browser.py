import pytest
from playwright.sync_api import expect

import outlier_widget as ow
from tests.browser.harness import Widget, chromium, new_page, wait_until

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_report(browser):
    """Opens a review's report from disk, with the network off."""
    page, fetched = new_page(browser), []
    page.context.set_offline(True)
    page.on("request", lambda request: fetched.append(request.url))

    def open_report(review):
        page.goto(review.report("report.html").absolute().as_uri())
        return Widget(page)

    yield open_report
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.problems == []
    assert len([url for url in fetched if not url.startswith(("blob:", "data:"))]) == 1
    page.context.close()


def test_the_views_brush_together(open_report, review):
    widget = open_report(review)
    expect(widget.figure("total")).to_have_text("300")
    assert widget.pixels("Box plots", "select") == 0
    widget.tab("Biplot").click()
    widget.drag("Biplot", (0.35, 0.2), (0.8, 0.7))
    wait_until(lambda: widget.pixels("Box plots", "select"), "the box plots to follow")
    widget.tab("Run chart").click()
    wait_until(lambda: widget.pixels("Run chart", "select"), "the run chart to follow")
    expect(widget.region("Gallery")).to_contain_text("Anonymous")
    widget.press("Escape")
    wait_until(lambda: not widget.pixels("Box plots", "select"), "the selection to go")


def test_flagged_rows_can_be_read_but_not_ruled_on(open_report, review):
    widget = open_report(review)
    expect(widget.current).to_contain_text("day 7.")
    expect(widget.region("Gallery")).to_contain_text("9000.1")
    expect(widget.root.get_by_role("figure", name="Evidence")).to_contain_text("9000.13")
    widget.press("j")
    expect(widget.current).to_have_text("day 40.")
    widget.press("t")
    widget.button("Progress").click()
    expect(widget.root).to_contain_text("Time series")
    expect(widget.figure("reviewed")).to_have_text("2")


def test_users_text_stays_text(open_report, review, markup):
    widget = open_report(review)
    expect(widget.current).to_have_text(f"day 7.{markup}")
    expect(widget.region("Review queue")).to_contain_text(f"spike {markup}")
    expect(widget.page.locator(".sheet", has_text=f"spike {markup}")).to_have_count(1)
    expect(widget.page.locator("img")).to_have_count(0)
    expect(widget.page).to_have_title("Outliers in plant.parquet")


def test_thumbnails_show_and_the_theme_follows_the_system(open_report, photos):
    widget = open_report(ow.Review(ow.screen_images(photos[0].parents[1])))
    pictures = widget.region("Gallery").locator("img")
    widths = "images => images.map((image) => image.naturalWidth)"
    wait_until(lambda: 32 in pictures.evaluate_all(widths), "a thumbnail")
    expect(widget.root).to_have_attribute("data-theme", "light")
    widget.page.emulate_media(color_scheme="dark")
    expect(widget.root).to_have_attribute("data-theme", "dark")
