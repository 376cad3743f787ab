"""The plots, the run chart and the pictures, under a real mouse and real keys."""

import re
from itertools import cycle

from playwright.sync_api import expect

from tests.browser.harness import wait_until

PUMP = """
rng, hours = np.random.default_rng(0), np.arange(24 * 91)
flow = 10 + 3 * np.sin(hours * np.pi / 12) + rng.normal(0, 0.3, len(hours))
flow[300:360] = flow[300]
flow[1600:1606] = np.nan
at = (np.datetime64("2024-10-01T00") + hours).astype("datetime64[ms]")
pump = pl.DataFrame({"at": at, "flow": flow})
"""
PHOTOS = """
from PIL import Image
rng = np.random.default_rng(0)
for folder in ("train", "test"):
    os.makedirs(f"photos/{folder}")
for at in range(30):
    blobs = Image.fromarray(rng.integers(40, 220, (9, 12, 3), np.uint8))
    blobs.resize((1600, 1200), Image.BICUBIC).save(f"photos/train/a_long_name_{at:04}.jpg")
Image.open("photos/train/a_long_name_0007.jpg").resize((400, 300)).save("photos/test/small.jpg")
boxes = [[[200, 200, 700, 700]] for _ in range(31)]
boxes[3].append([1700, 300, 1900, 600])
boxes[0] = [[50, 50, 175, 175]]
"""


def selected(lab):
    return wait_until(lambda: lab.value("list(map(int, w.selection))"), "a selection")


def test_colours_select_and_a_double_click_keeps_the_selection(show, lab):
    before = 'data = plant().with_columns(lot=pl.format("lot {}", pl.int_range(400) % 3))'
    widget = show('ow.explore(data, id="day")', before)
    widget.button("Axes").click()
    widget.root.get_by_label("Colour by").select_option(label="lot")
    lab.page.keyboard.press("Escape")
    widget.region("Biplot").get_by_role("button", name="lot 1").click()
    assert selected(lab) == list(range(1, 400, 3))

    current, reset = widget.current.inner_text(), widget.button("Reset the zoom")
    widget.button("Zoom to a rectangle", exact=False).click()
    widget.drag("Biplot", (0.3, 0.2), (0.8, 0.7))
    expect(reset).to_be_enabled()
    lab.page.mouse.dblclick(*widget.point("Biplot", 0.9, 0.1))
    expect(reset).to_be_disabled()
    expect(widget.listing).to_have_text("Selected 133")
    expect(widget.current).to_have_text(current)
    lab.wait_for("len(w.selection) == 133")


def test_a_columns_own_limit_shows_on_its_histogram(show, lab):
    widget = show()
    widget.region("Box plots").get_by_role("button", name="rpm").click()
    detail = widget.region("Column detail")
    detail.get_by_label("Threshold").select_option("constant")
    lab.wait_for("'rpm' in w.screening.thresholds")
    wait_until(lambda: not widget.pixels("Column detail", "flag"), "the usual fences to go")
    detail.get_by_label("upper limit").fill("5000")
    lab.page.keyboard.press("Enter")
    wait_until(lambda: widget.pixels("Column detail", "flag"), "the limit, far off the scale")


def test_time_in_one_click_and_an_episode_with_a_moved_end(show, lab):
    widget = show("ow.explore(pump)", PUMP)
    widget.button("Screen as a time series, by at").click()
    expect(widget.current).to_have_text("Stuck")
    queue, chart = widget.region("Review queue"), widget.region("Run chart")
    expect(queue.get_by_role("img", name="flow against at")).to_be_visible()
    wait_until(lambda: widget.pixels("Run chart", "band"), "the expected band")

    widget.press("t")
    episode = lab.wait_for("list(map(int, w.review.confirmed))")
    assert set(range(301, 360)) <= set(episode) <= set(range(300, 360))
    widget.press("z")
    expect(widget.figure("made")).to_have_text("0")
    expect(queue.get_by_label("Right value")).to_have_attribute("placeholder", "expected")
    widget.press("c")
    expect(widget.figure("made")).to_have_text("1")
    wave = "10 + 3 * np.sin(hours * np.pi / 12)"
    assert lab.value(f"abs(w.review.cleaned()['flow'].to_numpy() - ({wave}))[301:360].max()") < 1
    widget.press("z")
    expect(widget.figure("made")).to_have_text("0")

    end = chart.get_by_role("slider", name="End of the episode")
    expect(end).to_have_attribute("aria-valuenow", "360")
    box, mouse = end.bounding_box(), lab.page.mouse
    mouse.move(box["x"] + 2, box["y"] + 8)
    mouse.down()
    mouse.move(box["x"] + 25, box["y"] + 8, steps=3)
    mouse.up()
    expect(end).not_to_have_attribute("aria-valuenow", "360")
    last = int(end.get_attribute("aria-valuenow"))
    start = queue.get_by_role("slider", name="Start of the episode")
    first = int(start.get_attribute("aria-valuenow"))
    start.press("ArrowRight")
    expect(queue).to_contain_text(f"One decision for {last - first} rows")
    widget.press("t")
    assert last > 370
    assert lab.wait_for("list(map(int, w.review.confirmed))") == list(range(first, last))


def test_a_stretch_of_time_is_selected_with_its_missing_readings(show, lab):
    widget = show('ow.explore(pump, time="at")', PUMP)
    reset = widget.button("Reset the zoom")
    reset.click()
    expect(reset).to_be_disabled()
    widget.drag("Run chart", (0.7, 0.02), (0.995, 0.9))
    rows = selected(lab)
    assert rows == list(range(rows[0], 24 * 91))
    assert rows[0] < 1600
    # The first moves of this drag hold nothing, and the chart must stay still all the same.
    widget.drag("Run chart", (0.3, 0.01), (0.33, 0.02), (0.33, 0.05), (0.6, 0.9))
    lab.wait_for(f"len(w.selection) and w.selection[-1] < {rows[0]}")
    expect(reset).to_be_disabled()

    box, mouse = widget.root.get_by_role("img", name="Overview").bounding_box(), lab.page.mouse
    mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 15)
    mouse.down()
    mouse.move(box["x"] + 0.35 * box["width"], box["y"] + 15, steps=3)
    mouse.up()
    expect(reset).to_be_enabled()
    widget.drag("Run chart", (0.02, 0.5), (0.995, 0.5))
    assert 80 < lab.wait_for("len(w.selection) < 300 and len(w.selection)") < 180

    tooltip, heights = widget.root.get_by_role("tooltip"), cycle(range(20, 80, 3))

    def hovered():
        mouse.move(*widget.point("Run chart", 0.5, next(heights) / 100))
        lab.page.wait_for_timeout(300)
        return tooltip.all_inner_texts()

    assert wait_until(hovered, "a tooltip")[0].startswith("2024-10-")


def test_a_stray_box_the_large_view_and_copies(show, lab):
    widget = show('ow.explore_images("photos", boxes=boxes, cache=False)', PHOTOS)
    queue = widget.region("Review queue")
    widget.region("Findings").get_by_role("button", name="Invalid box").click()
    marked, photo = queue.locator("[data-look=current]"), queue.locator(".ow-enlargeable img")
    expect(photo).to_have_js_property("naturalWidth", 640)
    frame, box = photo.bounding_box(), marked.bounding_box()
    assert abs((box["x"] - frame["x"]) / frame["width"] - 1700 / 1600) < 0.01
    assert box["x"] + box["width"] < queue.bounding_box()["x"] + queue.bounding_box()["width"]

    widget.press("v")
    large = widget.region("Large view")
    expect(large).to_contain_text("1,600 × 1,200")
    large.locator("img").click()
    wait_until(lambda: round(large.locator("img").bounding_box()["width"]) == 1600, "1:1")
    title = large.locator(".ow-title").inner_text()
    lab.page.keyboard.press("t")
    assert lab.wait_for("w.review.labels['id'].to_list()") == ["train/a_long_name_0002.jpg#1"]
    expect(large.locator(".ow-title")).not_to_have_text(title, use_inner_text=True)
    lab.page.keyboard.press("Escape")
    expect(large).to_have_count(0)

    widget.region("Findings").get_by_role("button", name="Duplicate").click()
    expect(queue.locator(".ow-copies > button")).to_have_count(2)
    expect(queue.locator("[data-keep=true]")).to_contain_text("a_long_name_0007")
    expect(queue).to_contain_text("True outlier keeps one of each set of copies.")
    widget.press("t")
    expect(widget.figure("reviewed")).to_have_text("3")
    verdicts = dict(lab.value("w.review.labels['id', 'verdict'].rows()"))
    assert verdicts["test/small.jpg"] == "outlier"
    assert verdicts["train/a_long_name_0007.jpg"] == "normal"


def test_a_table_of_categories_alone_is_plotted_and_brushed(show, lab):
    before = """
shift = ["early", "late shift on weekdays", "late shift on holidays"] * 100
shift[7] = "erly"
data = pl.DataFrame({"shift": shift, "line": ["east"] * 200 + ["west"] * 100})"""
    show(before=before)
    lab.run_cell(0, "w = ow.explore(data)\nw")
    root = lab.page.locator(".outlier-widget")
    expect(root.get_by_role("img", name="shift against line")).to_be_visible()
    bars = root.get_by_role("region", name="Box plots")
    expect(bars.locator("[data-flagged=true]")).to_have_attribute(
        "title", re.compile("^erly: 1 row")
    )
    bars.get_by_role("button", name="west").click()
    assert selected(lab) == list(range(200, 300))
    lab.run("w.selection = [2]")
    expect(bars.get_by_text("late shift on holidays").filter(visible=True)).to_have_count(1)
    expect(bars.locator("[data-cut]:visible")).to_have_count(0)
