"""Pictures, scale, reruns and failures in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.harness import wait_until

pytestmark = pytest.mark.browser

RECORD_REQUESTS = """
asked, answer = [], w._bridge._answer
w._bridge._answer = lambda c, *rest: asked.append((c["kind"], c["params"])) or answer(c, *rest)
"""
PHOTOS = """
from PIL import Image
from sklearn.datasets import load_sample_image
photo, rng = load_sample_image("china.jpg"), np.random.default_rng(0)
os.mkdir("photos")
for index in range(300):
    x, y = rng.integers(150, 250, 2)
    pixels = photo[y : y + 96, x : x + 128] // (20 if index == 33 else 1)
    Image.fromarray(pixels).save(f"photos/{index:03}.png")
"""


def width_of(image):
    return wait_until(lambda: image.evaluate("(image) => image.naturalWidth"), "a picture")


def test_a_folder_shows_pictures_boxes_and_typical_images(lab, show):
    widget = show('ow.explore_images("photos", boxes=[[(32, 24, 96, 72)]] * 300)', before=PHOTOS)
    lab.run(RECORD_REQUESTS + "w.selection = [33]")
    expect(widget.current).to_have_text("033.png")
    large = widget.root.locator(".ow-enlargeable img")
    assert width_of(large) == 128
    expect(widget.root.locator(".ow-picture-row img")).to_have_count(4)
    picture, box = large.bounding_box(), widget.root.locator(".ow-bounding-box").bounding_box()
    assert box["x"] - picture["x"] == pytest.approx(picture["width"] / 4, abs=1)
    assert box["height"] == pytest.approx(picture["height"] / 2, abs=1)

    widget.root.locator(".ow-bounding-box button").click()
    expect(widget.current).to_have_text("033.png#0")
    expect(widget.root.locator(".ow-bounding-box")).to_have_attribute("data-look", "current")
    widget.press("t")
    lab.wait_for("w.review.confirmed == [333]")

    widget.root.get_by_role("tab", name="All").click()
    widget.region("Gallery").locator(".ow-tile").first.hover()
    lab.page.mouse.wheel(0, 100_000)
    last = lab.value("int(w.screening.order[-1])")
    assert width_of(widget.root.locator(f".ow-tile[data-item='{last}'] img")) > 0
    assert lab.value("sum(len(p['items']) for kind, p in asked if kind == 'pictures')") < 200

    def picture_under_the_pointer(across):
        lab.page.mouse.move(*widget.point("Box plots", across / 20, 0.03))
        lab.page.wait_for_timeout(100)
        return widget.root.get_by_role("tooltip").locator("img").count()

    wait_until(lambda: any(map(picture_under_the_pointer, range(20))), "a picture on hover")


def test_a_suggested_class_is_accepted_and_classes_are_screened_apart(lab, show):
    widget = show(
        "ow.explore_images(digits.images, classes=digits.target)",
        before="from sklearn.datasets import load_digits; digits = load_digits()\n"
        "digits.target[0] = 7",
    )
    lab.run("w.selection = [0]")
    expect(widget.region("Review queue")).to_contain_text("Labelled 7, but looks like 0")
    widget.press("c")
    assert lab.wait_for("w.review.labels['row', 'new_value'].rows()") == [[0, "0"]]

    widget.button("Methods").click()
    widget.root.get_by_label("Screen within").select_option(label="class")
    widget.button("Fences").click()
    widget.root.get_by_label("Threshold").select_option("zscore")
    lab.wait_for("w.screening.settings.by == 'class' and w.screening.cells.height")
    expect(widget.figure("flagged")).to_have_text(str(lab.value("w.screening.counts.flagged")))
    expect(widget.root.locator(".ow-lane-names").first).to_have_text("0123456789")
    wait_until(lambda: widget.pixels("Box plots", "flag"), "the fences")


def test_a_tables_rows_can_have_pictures(show):
    widget = show(
        'ow.explore(data, image="file")',
        before=PHOTOS + 'data = plant(300).with_columns(file=pl.format("photos/{}.png", '
        "pl.int_range(300).cast(str).str.zfill(3)))",
    )
    assert width_of(widget.region("Gallery").locator("img").first) == 128
    widget.button("Show as table").click()
    expect(widget.region("Gallery")).to_contain_text("9000")


def test_a_million_rows_are_brushed_without_the_kernel(lab, show):
    widget = show(
        "ow.explore(X)", before="X = np.random.default_rng(0).normal(size=(1_000_000, 10))"
    )
    lab.run(RECORD_REQUESTS)
    mouse = lab.page.mouse
    mouse.move(*widget.point("Biplot", 0.55, 0.001))
    mouse.down()
    mouse.move(*widget.point("Biplot", 0.99, 0.99), steps=2)
    wait_until(lambda: widget.pixels("Box plots", "select"), "the linked highlight")
    assert not lab.value("[kind for kind, _ in asked if kind == 'select']")
    mouse.up()
    count = lab.wait_for("len(w.selection)")
    assert count > 200_000
    expect(widget.listing).to_have_text(f"Selected {count:,}")
    chosen = "np.isin(np.arange(len(X)), w.selection)"
    assert lab.value(
        f"bool((x := w.screening.biplot().x)[{chosen}].min() > x[~{chosen}].max() - 1e-5)"
    )

    widget.choose("Rule on", "false alarm")
    widget.press("t")
    expect(widget.figure("reviewed")).to_have_text(f"{count + 1:,}")
    widget.press("z", "z")
    expect(widget.figure("reviewed")).to_have_text("0")

    widget.root.get_by_role("tab", name="All").click()
    widget.region("Gallery").locator(".ow-line[data-item]").first.hover()
    mouse.wheel(0, 10**8)
    last = widget.region("Gallery").locator(".ow-line[data-item]").last
    expect(last).to_have_attribute("data-item", str(lab.value("int(w.screening.order[-1])")))
    expect(last).to_be_in_viewport()
    lab.command("docmanager:save")
    assert lab.path.stat().st_size < 50_000


def test_a_sampled_table_says_so_and_verdicts_name_the_right_rows(lab, show):
    widget = show(
        "ow.explore(data.lazy())",
        before="""
from unittest import mock
data = pl.DataFrame(np.random.default_rng(0).normal(size=(300_000, 2)))
data[299_990, 0] = 500.0
for limit in (
    "tables.scan.CELLS_HELD_WHOLE",
    "screening.streams.sample.SAMPLE_CELLS",
    "screening.streams.streaming.WORST_CELLS",
):
    mock.patch(f"outlier_widget.{limit}", 1000).start()""",
    )
    lab.run("mock.patch.stopall()")
    assert lab.value("w.screening.size") < 300_000
    expect(widget.root).to_contain_text(lab.value("w.screening.sampling"))
    expect(widget.current).to_have_text("Row 299990")
    widget.region("Gallery").locator(".ow-line[data-item]").first.click()
    widget.press("t")
    lab.wait_for("w.review.confirmed == w.selection == [299_990]")
    assert lab.value("w.selected()[0, 0]") == 500


def test_shown_twice_and_after_a_reload(lab, show):
    first = show()
    lab.run_cell(1, "w")
    second = lab.widget(1)
    first.press("t")
    expect(second.figure("reviewed")).to_have_text("1")
    lab.run("w.selection = [90]")
    expect(second.current).to_have_text("day 90")
    lab.run_cell(1, "")
    first.press("f")
    expect(first.figure("reviewed")).to_have_text("2")
    lab.run("w.selection = [200]")
    expect(first.current).to_have_text("day 200")
    first.press("n")
    lab.page.keyboard.type("ask the night shift")

    lab.reload()
    again = lab.widget()
    expect(again.root.get_by_label("Note")).to_have_value("ask the night shift")
    expect(again.figure("reviewed")).to_have_text("2")
    expect(again.listing).to_have_text("Selected 1")
    again.press("u")
    lab.wait_for("'ask the night shift' in w.review.labels['note']")
    lab.run("w.close()")
    expect(lab.page.locator(".outlier-widget")).to_have_count(0)


def test_rerunning_the_cell_frees_the_old_widgets_in_kernel_and_page(lab, show):
    show(before="import gc, weakref; made = weakref.WeakSet()")
    session = lab.page.context.new_cdp_session(lab.page)

    def rerun(times):
        for _ in range(times):
            lab.run_cell(0, "w = ow.explore(plant(50_000)); made.add(w.screening)\nw")
            lab.widget().press("f")
        session.send("HeapProfiler.collectGarbage")
        usage = session.send("Runtime.getHeapUsage")
        return usage["usedSize"] + usage["backingStorageSize"]

    lab.run("kept = w")
    before, after = rerun(2), rerun(6)
    # A widget's columns would take 1.4 MB in the page, and a copy of its code 1 MB.
    assert after - before < 6 * 500_000
    # IPython keeps its last three results as _, __ and ___.
    assert lab.value("(gc.collect(), len(made))[1]") <= 3
    lab.run_cell(1, "kept")
    expect(lab.widget(1).figure("total")).to_have_text("400")


def test_a_verdict_that_cannot_be_saved_says_so_until_a_retry_saves_it(lab, show):
    widget = show('ow.explore(plant(), id="day", labels="gone/verdicts.jsonl")')
    lab.run("open('gone', 'w').close()")
    widget.press("t")
    expect(widget.root.get_by_role("alert")).to_contain_text("The verdict was not saved")
    expect(widget.current).to_have_text("day 7")
    expect(widget.figure("reviewed")).to_have_text("0")
    lab.run("os.remove('gone'); os.mkdir('gone')")
    widget.press("t")
    expect(widget.figure("reviewed")).to_have_text("1")
    expect(widget.root.get_by_role("alert")).to_have_count(0)
    expect(widget.root.get_by_role("status")).to_contain_text("Saved in")


def test_interrupting_long_work_leaves_the_widget_usable(lab, show):
    widget = show()
    begun = lab.server.folder / "begun"
    lab.run(f"""
import pathlib, time
def endless_once():
    del w.screening.compare
    pathlib.Path({str(begun)!r}).touch()
    time.sleep(600)
w.screening.compare = endless_once""")
    widget.choose("Methods", "Compare")
    expect(widget.root).to_have_attribute("aria-busy", "true")
    wait_until(begun.exists, "the work to begin")
    alert = widget.root.get_by_role("alert").filter(has_text="interrupted")
    # Between two polls the kernel is idle for a moment, and then ignores an interrupt.
    wait_until(lambda: alert.count() or lab.command("notebook:interrupt-kernel"), "the interrupt")
    widget.button("Try again").click()
    expect(widget.region("Method comparison")).to_contain_text("Any method")
    widget.press("t")
    lab.wait_for("w.review.confirmed == [7]")


def test_a_long_refit_shows_its_share_and_can_be_cancelled(lab, show):
    widget = show()
    lab.run("""
import time
from outlier_widget.support.progress import steps
earlier = w.screening
earlier.with_settings = lambda **_: [time.sleep(600 * (at > 1)) for at in steps(range(5), "Fit")]
""")
    flagged = widget.figure("flagged").inner_text()
    widget.choose("Fences", "1.5 × IQR")
    widget.press("Escape")
    expect(widget.root.locator(".ow-work")).to_contain_text("Fit: 40%")
    widget.press("t")
    widget.button("Cancel").click()
    expect(widget.root).to_contain_text("Cancelled. Nothing has changed.")
    expect(widget.button("Cancel")).to_have_count(0)
    expect(widget.figure("flagged")).to_have_text(flagged)
    lab.wait_for("w.screening is earlier and w.review.confirmed == [7]")


def test_a_long_cell_shows_a_bar_that_leaves_nothing_behind(lab, show):
    show()
    seen = lab.server.folder / "seen"
    lab.write_cell(
        0,
        f"""
import pathlib, time
from outlier_widget.support.progress import steps, working
with working("Fit"):
    for at in steps(range(4), "Fit"):
        while at == 3 and not pathlib.Path({str(seen)!r}).exists():
            time.sleep(0.05)""",
    )
    lab.page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell'); }")
    output = lab.page.locator(".jp-Cell-outputArea").first
    expect(output).to_contain_text("Fit: 75%")
    seen.touch()
    expect(output).to_have_text("")


def test_a_silent_or_restarted_kernel_never_looks_like_a_save(lab, show):
    widget = show()
    widget.press("t")
    expect(widget.figure("reviewed")).to_have_text("1")
    expect(widget.current).to_have_text("day 40")
    widget.root.get_by_label("Note").fill("ask the night shift")
    folder = lab.value("os.getcwd()")
    lab.page.evaluate(
        """() => { jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({ code: "import time; time.sleep(600)" }); }"""
    )
    widget.press("f")
    expect(widget.root.get_by_role("alert")).to_contain_text("Not saved: 1 verdict")
    expect(widget.root.get_by_role("status")).to_have_text("Not saved yet…")
    expect(widget.figure("reviewed")).to_have_text("1")

    lab.restart_kernel()
    expect(widget.root.get_by_role("alert")).to_have_text(re.compile("kernel is lost"))
    expect(widget.button("True outlier T")).to_be_disabled()
    reopened = show(before=f"os.chdir({folder!r})")
    expect(reopened.figure("reviewed")).to_have_text("1")
    lab.run("w.selection = [40]")
    expect(reopened.root.get_by_label("Note")).to_have_value("ask the night shift")
