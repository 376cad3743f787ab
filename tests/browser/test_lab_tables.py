"""The table workflow in JupyterLab, by mouse and keyboard."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.browser.harness import wait_until

pytestmark = pytest.mark.browser

VERDICTS = 'dict(w.review.labels.select("id", "verdict").rows())'
WHOLE_PLOT = [(0.01, 0.001), (0.99, 0.99)]


def selection_after(lab, gesture):
    before = lab.value("w.selection")
    gesture()
    lab.wait_for(f"w.selection != {before}")
    return set(lab.value("w.selection"))


def lines_of(widget):
    return widget.region("Gallery").locator(".ow-line[data-item]")


def choose_axes(widget, across, up):
    widget.button("Axes").click()
    widget.root.get_by_label("Across").select_option(label=across)
    widget.root.get_by_label("Up", exact=True).select_option(label=up)
    widget.press("Escape")
    expect(widget.canvas("Biplot")).to_have_attribute("aria-label", f"{up} against {across}")


def test_keys_rule_move_and_undo_to_the_end_of_the_queue(lab, show):
    widget = show()
    widget.button("Methods").click()
    widget.root.get_by_label("The queue learns").click()
    lab.wait_for("not w.review.learn")
    widget.press("Escape")
    days = [f"day {row}" for row in lab.value("w.review.queue(5)")]
    expect(widget.figure("flagged")).to_have_text("5")
    for key, day in [("j", days[1]), ("k", days[0]), ("t", days[1]), ("f", days[2])]:
        widget.press(key)
        expect(widget.current).to_have_text(day)
    lab.wait_for(f"{VERDICTS} == { {days[0]: 'outlier', days[1]: 'normal'} }")

    widget.press("z")
    expect(widget.current).to_have_text(days[1])
    assert lab.value(VERDICTS) == {days[0]: "outlier"}
    widget.press("Shift+Z")
    expect(widget.current).to_have_text(days[2])

    widget.root.get_by_label("Cause").select_option("measurement")
    widget.root.get_by_label("Note").click()
    lab.page.keyboard.type("stuck fuse")
    widget.button("Unsure U").click()
    widget.press("t", "t")
    expect(widget.region("Review queue")).to_contain_text("All done: 5 decisions made")
    annotated = 'w.review.labels.drop_nulls("note").select("id", "verdict", "cause", "note").rows()'
    assert lab.value(annotated) == [[days[2], "unsure", "measurement", "stuck fuse"]]
    expect(widget.root.get_by_role("status")).to_contain_text(lab.value("w.review.path.name"))
    assert widget.pixels("Biplot", "outlier") > 0
    widget.button("Go on to unflagged rows").click()
    expect(widget.current).to_have_text(f"day {lab.value('w.review.queue(1)[0]')}")


def test_learning_reorders_what_follows_but_not_the_current_item(lab, show):
    widget = show('ow.explore(plant(), id="day", threshold=("zscore", 1.5))')
    expect(widget.current).to_have_text("day 7")
    lab.run("""
order, alone = w.screening.order, w.screening.pattern_of < 0
w.review.label(order[1:4], "normal")
w.review.label(order[(w.screening.flagged & alone)[order]][-1], "outlier")
following = next(row for row in w.review.queue(3) if row != 7)""")
    expect(widget.figure("reviewed")).to_have_text("4")
    expect(widget.current).to_have_text("day 7")
    assert lab.value("int(order[4]) != following"), "the screening's order would give this too"
    # Once the page counts one more verdict, it has the order that was ready before it.
    lab.run("w.review.label(order[-1], 'unsure'); following = w.review.queue(3)")
    expect(widget.figure("reviewed")).to_have_text("5")
    widget.press("j")
    following = lab.value("next(row for row in following if row != 7)")
    expect(widget.root.locator(".ow-card")).to_have_attribute("data-item", str(following))


def test_a_verdict_on_changed_values_is_stale_and_queued_again(lab, show):
    widget = show(
        'ow.explore(data, id="day", labels="old.jsonl")',
        before="""
data = plant()
ow.Review(ow.screen(data, id="day"), "old.jsonl").label(7, "normal")
data[7, "flow"] = 8000.0""",
    )
    expect(widget.current).to_have_text("day 7")
    expect(widget.region("Review queue")).to_contain_text("before its values changed")
    widget.press("t")
    expect(widget.root.get_by_role("tab", name="Stale")).to_have_count(0)
    assert lab.value(VERDICTS) == {"day 7": "outlier"}


def test_letters_stay_in_the_widget_but_shift_enter_runs_the_cell(lab, show):
    widget = show()
    widget.canvas("Biplot").click(position={"x": 5, "y": 5})
    lab.page.keyboard.type("xddabm?")
    expect(widget.root.get_by_role("dialog", name="Keys")).to_be_visible()
    assert lab.cell_count() == 2
    old = lab.value("w.model_id")
    lab.page.keyboard.press("Shift+Enter")
    lab.wait_for(f"w.model_id != {old!r}")


def test_brushes_select_what_they_enclose_in_every_view(lab, show):
    widget = show()
    choose_axes(widget, "rpm", "flow")
    rpm = lab.value("plant()['rpm'].to_list()")
    assert widget.pixels("Box plots", "select") == 0

    right = selection_after(lab, lambda: widget.drag("Biplot", (0.6, 0.001), (0.99, 0.99)))
    left = set(range(400)) - right
    assert max(rpm[row] for row in left) < min(rpm[row] for row in right)
    assert min(widget.pixels(region, "select") for region in ("Box plots", "Biplot")) > 0
    expect(widget.listing).to_have_text(f"Selected {len(right)}")
    expect(widget.region("Review queue")).to_contain_text(f"0 of {len(right)} selected")

    added = selection_after(lab, lambda: widget.drag("Biplot", *WHOLE_PLOT, hold="Shift"))
    assert added == set(range(400))
    taking = [(0.6, 0.001), (0.99, 0.99)]
    assert selection_after(lab, lambda: widget.drag("Biplot", *taking, hold="Alt")) == left

    widget.button("Select with a lasso").click()
    top_strip = [(0.01, 0.005), (0.5, 0.001), (0.99, 0.005), (0.99, 0.06), (0.01, 0.06)]
    assert selection_after(lab, lambda: widget.drag("Biplot", *top_strip)) == {7, 41}
    assert selection_after(lab, lambda: lab.page.keyboard.press("Escape")) == set()
    assert widget.pixels("Box plots", "select") == 0


def test_box_plots_hover_click_brush_and_zoom(lab, show):
    widget = show()
    acid = widget.point("Box plots", 0.97, 2.5 / 4)
    lab.page.mouse.move(*acid)
    expect(widget.root.get_by_role("tooltip")).to_contain_text("acid: 30")
    assert selection_after(lab, lambda: lab.page.mouse.click(*acid)) == {90}
    expect(widget.current).to_have_text("day 90")
    flow = [(0.7, 0.5 / 4), (0.995, 0.5 / 4)]
    assert selection_after(lab, lambda: widget.drag("Box plots", *flow)) == {7, 41}

    widget.button("Zoom to a rectangle", exact=False).click()
    widget.drag("Biplot", (0.55, 0.1), (0.9, 0.8))
    assert 0 < len(selection_after(lab, lambda: widget.drag("Biplot", *WHOLE_PLOT))) < 380
    widget.button("Reset the zoom").click()
    assert len(selection_after(lab, lambda: widget.drag("Biplot", *WHOLE_PLOT))) == 400
    lab.page.mouse.move(*widget.point("Biplot", 0.5, 0.5))
    lab.page.keyboard.down("Control")
    lab.page.mouse.wheel(0, -300)
    lab.page.keyboard.up("Control")
    expect(widget.button("Reset the zoom")).to_be_enabled()
    assert len(selection_after(lab, lambda: widget.drag("Biplot", *WHOLE_PLOT))) < 400


def test_python_and_the_gallery_share_the_selection_which_can_be_ruled_on(lab, show):
    widget = show()
    first, _, third = (int(lines_of(widget).nth(n).get_attribute("data-item")) for n in range(3))
    assert selection_after(lab, lines_of(widget).first.click) == {first}
    picked = selection_after(lab, lambda: lines_of(widget).nth(2).click(modifiers=["Shift"]))
    assert len(picked) == 3
    assert third in picked

    lab.run("w.selection = [90, 3, 4]")
    expect(widget.current).to_have_text("day 90")
    expect(lines_of(widget)).to_have_count(3)
    expect(lines_of(widget).locator("[data-odd=true]")).to_have_text(["▲30"])
    widget.choose("Rule on 3 selected", "false alarm")
    lab.wait_for(f"{VERDICTS} == dict.fromkeys(['day 3', 'day 4', 'day 90'], 'normal')")
    lab.run("w.review.label(7, 'outlier')")
    expect(widget.figure("reviewed")).to_have_text("4")

    item = widget.root.locator(".ow-card").get_attribute("data-item")
    alike = selection_after(lab, widget.button("More like this").click)
    assert alike == set(lab.value(f"w.review.similar({item})"))


def test_a_burst_of_slider_moves_ends_on_the_last_and_keeps_verdicts(lab, show):
    widget = show()
    widget.press("t")
    widget.button("Fences").click()
    slider = widget.root.get_by_role("slider", name="Q")
    box, mouse = slider.bounding_box(), lab.page.mouse
    middle = box["y"] + box["height"] / 2
    mouse.move(box["x"] + box["width"] / 2, middle)
    mouse.down()
    mouse.move(box["x"] + box["width"], middle, steps=15)
    mouse.move(box["x"] - 20, middle, steps=30)
    mouse.up()
    widget.root.get_by_label("Tail value").fill("0.3")
    lab.page.keyboard.press("Enter")
    lab.wait_for("w.screening.settings.threshold == ow.QuantileRangeThreshold(0.3, 0.5)")
    expect(widget.figure("flagged")).to_have_text(str(lab.value("w.screening.counts.flagged")))
    expect(slider).to_have_value("0.5")

    widget.button("1.5 × IQR").click()
    lab.wait_for("w.screening.settings.threshold == ow.QuantileRangeThreshold(0.25, 1.5)")
    assert lab.value(VERDICTS) == {"day 7": "outlier"}
    lab.run("w.screening = w.screening.with_settings(threshold=ow.RobustFitThreshold(k=6))")
    expect(widget.root.get_by_role("slider", name="k")).to_have_value("6")


def test_methods_overlaps_and_other_axes(lab, show):
    widget = show()
    widget.button("Methods").click()
    widget.root.get_by_label("PCOut").check()
    widget.root.get_by_label("Flag rule").select_option("any")
    widget.root.get_by_label("Transform").select_option("log")
    lab.wait_for("w.screening.settings.transform == 'log'")
    count = lab.value("w.screening.rows.filter(pl.col('pcout') | pl.col('quantile_range')).height")
    expect(widget.figure("flagged")).to_have_text(str(count))
    widget.button("Compare the methods…").click()
    both = selection_after(lab, widget.button("PCOut and Fences").click)
    assert both == set(lab.value("list(w.screening.rows.filter('pcout', 'quantile_range')['row'])"))
    shown = widget.root.get_by_label("Statistics to show")
    shown.select_option("pcout")
    lab.run("w.screening = w.screening.with_settings(methods=['quantile_range', 'mcd'])")
    expect(widget.button("MCD and Fences")).to_be_visible()
    expect(shown.locator("option:checked")).to_contain_text("Variance without")

    for preset, label in [
        ("Classical against robust", "Robust distance against Classical distance"),
        ("Kurtosis directions", "Max kurtosis 2 against Max kurtosis 1"),
    ]:
        widget.choose("Axes", preset)
        expect(widget.canvas("Biplot")).to_have_attribute("aria-label", label)
    widget.choose("Axes", "Principal components")
    widget.button("Axes").click()
    widget.root.get_by_label("Refit without").check()
    first, second = lab.value("w.screening.biplot(True).shares.tolist()")
    label = f"PC2 · {second:.0%} of variance against PC1 · {first:.0%} of variance"
    expect(widget.canvas("Biplot")).to_have_attribute("aria-label", label)


def test_an_engineers_table_with_codes_groups_time_and_repairs(lab, show):
    widget = show(
        'ow.explore(data, id="day", by="lot", time="at")',
        before="""
at = pl.int_range(400)
data = plant().with_columns(
    rpm=pl.when(at % 9 == 0).then(-9999).otherwise("rpm"),
    lot=pl.format("lot {}", at // 100), at=at.cast(pl.Date))""",
    )
    expect(widget.root).to_contain_text("−9999 is treated as a missing-value code: 45 cells")
    widget.button("Treat as a real value").click()
    lab.wait_for("not w.screening.sentinels['applied'].any()")
    widget.button("Treat as missing").click()
    lab.wait_for("w.screening.sentinels['applied'].all()")
    expect(widget.region("Box plots").get_by_text("lot 3")).to_have_count(4)

    late = selection_after(lab, lambda: widget.drag("Run chart", (0.8, 0.001), (0.995, 0.95)))
    assert late == set(range(min(late), 400))
    widget.press("Escape")

    widget.region("Box plots").get_by_role("button", name="heat").click()
    detail = widget.region("Column detail")
    detail.get_by_label("Quantile steps").fill("50")
    expect(detail.locator("tbody tr").last).to_have_text("0%−40")
    coldest = selection_after(lab, lambda: widget.drag("Column detail", (0.001, 0.5), (0.3, 0.6)))
    assert coldest == {40, 200}
    widget.press("Escape")
    detail.get_by_label("Threshold").select_option("constant")
    detail.get_by_label("lower limit").fill("0")
    lab.page.keyboard.press("Enter")
    expect(detail).to_contain_text("1 cell outside its own fences")

    widget.button("Columns").click()
    widget.root.get_by_role("checkbox", name="acid").uncheck()
    expect(widget.figure("columns")).to_have_text("3")
    widget.press("Escape")

    expect(widget.current).to_have_text("day 7")
    widget.button("flow: this cell is bad").click()
    lab.wait_for("w.review.cleaned('blank')['flow'][7] is None")
    widget.press("t")
    widget.choose("Export", "Repair and rescan")
    widget.root.get_by_label("Clip them to the fences").check()
    expect(widget.region("Repair preview").locator("tbody tr")).to_contain_text(["flow1"])
    widget.button("Rescan with the verdicts so far").click()
    lab.wait_for("w.screening.settings.exclude == (7,)")
    widget.choose("Export", "Python line")
    expect(widget.root.locator(".ow-code code")).to_have_text(
        lab.value("w.screening.python_line()")
    )


def test_a_teams_conflicts_progress_and_exports(lab, show):
    widget = show('ow.explore(plant(), id="day", reviewer="first")')
    lab.run("""
other = ow.Review(w.screening, "other.jsonl", "second")
other.label([7, 40], "outlier")
w.review.label(7, "outlier")
w.review.label(40, "normal")
w.review.merge("other.jsonl")""")
    widget.root.get_by_role("tab", name="Conflicts 1").click()
    lines_of(widget).filter(has_text="day 40").click()
    expect(widget.region("Review queue")).to_contain_text("True outlier by second")
    widget.button("Progress").click()
    expect(widget.region("Progress")).to_contain_text("1 true outlier in 2 reviews")
    expect(widget.region("Progress")).to_contain_text("first and second250%")
    widget.root.get_by_label("Settle the dispute").check()
    widget.button("True outlier T").click()
    lab.wait_for("w.review.confirmed == [7, 40]")

    with lab.page.expect_download() as download:
        widget.choose("Export", "Audit table (CSV)")
    assert "day 40" in pl.read_csv(download.value.path()).filter(verdict="outlier")["id"]
    with lab.page.expect_download() as download:
        widget.choose("Export", "Report")
    assert download.value.suggested_filename.endswith(".html")
    assert "day 40" in download.value.path().read_text(encoding="utf-8")


def test_the_users_text_stays_text(lab, show):
    markup = "<img src=x onerror=document.title=1></script>"
    widget = show(
        'ow.explore(data, id="day")',
        before=f"""
data = plant().rename({{"flow": {markup!r}, "heat": "__proto__"}})
data = data.with_columns(day={markup!r} + pl.col("day"))""",
    )
    lab.run(f"w.review.label(7, 'unsure', note={markup!r}); w.selection = [7]")
    expect(widget.root.locator(".ow-ruling q")).to_have_text(markup)
    expect(widget.current).to_have_text(f"{markup}day 7")
    expect(widget.region("Box plots").get_by_role("button")).to_contain_text([markup, "__proto__"])
    expect(widget.root.locator("img")).to_have_count(0)


def test_two_thousand_columns_are_searchable_and_fetched_only_in_view(lab, show):
    widget = show(
        "ow.explore(X)",
        before="X = np.random.default_rng(0).uniform(size=(120, 2000)); X[:4, 1234] = 50",
    )
    names = widget.region("Box plots").locator(".ow-column-name")
    expect(names.first).to_have_accessible_name("column_1234")
    assert names.count() < 20
    assert lines_of(widget).first.locator(".ow-cell").count() < 40
    widget.root.get_by_label("Find a column").fill("_1999")
    expect(names).to_have_text(["column_1999"])


def test_it_follows_the_theme(lab, show):
    widget = show()
    lab.set_theme(dark=True)
    try:
        expect(widget.root).to_have_attribute("data-theme", "dark")
        wait_until(lambda: widget.pixels("Box plots", "box"), "boxes in the dark theme's colour")
    finally:
        lab.set_theme(dark=False)
    expect(widget.root).to_have_attribute("data-theme", "light")


def test_a_narrow_gallery_fits_its_list_and_stays_still_under_a_brush(show, lab):
    size = lab.page.viewport_size
    lab.page.set_viewport_size(size | {"width": 900})
    try:
        widget = show()
        gallery = widget.region("Gallery")
        expect(gallery.locator("[data-item]")).to_have_count(
            lab.value("w.screening.counts.flagged")
        )
        box, last = gallery.bounding_box(), gallery.locator("[data-item]").last.bounding_box()
        assert 0 <= box["y"] + box["height"] - last["y"] - last["height"] < last["height"]
        lab.run("w.selection = range(200)")
        expect(widget.listing).to_contain_text("200")
        assert gallery.bounding_box() == box
    finally:
        lab.page.set_viewport_size(size)
