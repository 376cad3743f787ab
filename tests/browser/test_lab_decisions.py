"""Patterns, corrections, and every way in which a reviewer's work could be lost."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.browser.harness import wait_until
from tests.browser.legibility import faults_of

pytestmark = pytest.mark.browser

LABELS = 'w.review.labels.select("id", "verdict", "cause", "note").rows()'
CORRECTIONS = 'w.review.labels.drop_nulls("new_value").select("id", "column", "new_value").rows()'
#: Cars near 1,400 kg and trucks near 12,000 kg, with one slip of each kind.
FLEET = """
rng = np.random.default_rng(0)
length = rng.uniform(3.5, 5, 400).round(2)
weight = (400 * length - 300 + rng.normal(0, 20, 400)).round()
fuel = rng.choice(["petrol", "diesel"], 400).astype(object)
grip = rng.uniform(20, 30, 400).round(1)
weight[7] /= 10
fuel[[30, 31, 32]] = "petrl"
grip[100:112] = 0
pl.DataFrame({
    "registration number": [f"fleet/north/depot 4/car {row}" for row in range(400)],
    "length": length, "kerb weight in kilograms": weight, "fuel": fuel.tolist(), "grip": grip,
}).write_csv("fleet.csv")
"""
OPEN_FLEET = 'ow.explore("fleet.csv", id="registration number")'


def finding(widget, words):
    return widget.region("Findings").get_by_role("button").filter(has_text=words)


def test_a_value_is_accepted_typed_or_edited_and_the_export_has_it(lab, show):
    widget = show(OPEN_FLEET, before=FLEET)
    widget.root.get_by_label("Find by id").fill("car 7")
    line = widget.region("Gallery").locator(".ow-line[data-item]").first
    expect(line).to_have_attribute("data-item", "7")
    line.get_by_role("rowheader").click()
    expect(widget.root.get_by_role("img", name="kilograms against length")).to_be_visible()
    suggested = float(widget.root.get_by_label("Right value").input_value())
    assert suggested == pytest.approx(10 * lab.value("weight[7]"), rel=0.05)
    widget.press("c")
    lab.wait_for(f"w.review.cleaned()['kerb weight in kilograms'][7] == {suggested}")

    widget.press("k", "e")
    lab.page.keyboard.type("heavy\n")
    expect(widget.root.get_by_role("alert")).to_contain_text("The correction was not saved")
    widget.press("e")
    lab.page.keyboard.type("1234\n")
    expect(widget.root.get_by_role("alert")).to_have_count(0)

    line.locator("[data-column=fuel]").dblclick()
    lab.page.keyboard.type("gas\n")
    expect(line.locator("[data-corrected=true]")).to_have_text(["1234", "gas"])
    with lab.page.expect_download() as download:
        widget.choose("Export", "Cleaned data")
    assert download.value.suggested_filename == "fleet-cleaned.csv"
    cleaned = pl.read_csv(download.value.path())
    assert (cleaned.height, *cleaned.row(7)[2:4]) == (400, 1234, "gas")


def test_a_pattern_takes_one_decision_or_a_look_inside(lab, show):
    widget = show(OPEN_FLEET, before=FLEET)
    finding(widget, "petrl").click()
    lab.wait_for("w.selection == [30, 31, 32]")
    expect(widget.root.locator(".ow-level[data-expected=true]")).to_contain_text("petrol")
    widget.press("c")
    expect(widget.figure("made")).to_have_text("1")
    assert [line[1:] for line in lab.value(CORRECTIONS)] == [["fuel", "petrol"]] * 3
    expect(finding(widget, "petrl").locator(".ow-mark")).to_have_attribute("title", "Corrected")

    finding(widget, "grip").click()
    widget.button("Look inside").click()
    expect(widget.current).to_contain_text("car 1")
    widget.press("f")
    widget.button("Part of a pattern", exact=False).click()
    expect(widget.region("Review queue")).to_contain_text("One decision for 11 rows")
    widget.press("t")
    expect(widget.figure("made")).to_have_text("2")
    assert len(lab.value("w.review.confirmed")) == 11
    # Its rows were ruled both ways, so no one verdict's mark stands for it.
    expect(finding(widget, "grip")).to_have_attribute("data-done", "true")
    expect(finding(widget, "grip").locator(".ow-mark")).to_have_count(0)

    widget.press("z")
    expect(widget.figure("made")).to_have_text("1")
    widget.press("Delete")
    lab.wait_for("w.review.cleaned()['grip'].null_count() == 11")
    widget.press("z")
    widget.button("Ignore grip").click()
    lab.wait_for("'grip' not in w.screening.screened")
    expect(finding(widget, "grip")).to_have_count(0)
    widget.button("Undo that").click()
    expect(finding(widget, "grip")).to_have_count(1)


def test_the_table_sorts_and_the_map_selects(lab, show):
    widget = show(OPEN_FLEET, before=FLEET)
    widget.tab("All").click()
    widget.region("Gallery").get_by_role("button", name="kerb weight").click()
    first = widget.region("Gallery").locator(".ow-line[data-item]").first
    expect(first).to_have_attribute("data-item", "7")
    expect(first.locator("[data-odd=true]")).to_have_attribute(
        "data-column", "kerb weight in kilograms"
    )
    widget.tab("Cells").click()
    wait_until(lambda: widget.pixels("Cells", "flag"), "the odd cells")
    widget.drag("Cells", (0.2, 0.01), (0.35, 0.99))
    lab.wait_for("w.selection == list(range(100, 112))")


def test_notes_outlast_moves_and_second_thoughts_until_removed(lab, show):
    widget = show()
    note, status = widget.root.get_by_label("Note"), widget.root.get_by_role("status")
    note.fill("fuse")
    widget.root.get_by_label("Cause").select_option("measurement")
    widget.press("j")
    expect(status).to_contain_text("Not saved")
    expect(note).to_have_value("")
    widget.button("Show").click()
    widget.button("True outlier T").dblclick()
    widget.press("k")
    expect(note).to_have_value("fuse")
    widget.press("u", "k")
    lab.wait_for(f"{LABELS} == [('day 7', 'unsure', 'measurement', 'fuse')]")

    note.click()
    lab.page.keyboard.type(" blown")
    widget.drag("Biplot", (0.4, 0.3), (0.6, 0.6))
    lab.wait_for(f"{LABELS}[0][3] == 'fuse blown'")
    lab.run("w.selection = [7]")
    expect(note).to_have_value("fuse blown")
    note.fill("")
    widget.root.get_by_label("Cause").select_option("")
    widget.button("flow: this cell is bad").click()
    expect(widget.button("flow: this cell is bad")).to_have_attribute("aria-pressed", "true")
    widget.button("flow: this cell is bad").click()
    lab.wait_for(f"{LABELS} == [('day 7', 'unsure', None, None)]")
    expect(widget.button("Remove")).to_have_count(1)
    widget.button("Remove").click()
    lab.wait_for("w.review.labels.is_empty()")


def test_a_colleagues_verdicts_arrive_and_are_overruled_only_on_purpose(lab, show):
    widget = show('ow.explore(plant(), id="day", labels="both.jsonl", reviewer="first")')
    lab.run(
        "other = ow.Review(w.screening, 'both.jsonl', 'second'); other.label([7, 40], 'normal')"
    )
    expect(widget.figure("reviewed")).to_have_text("2")
    widget.region("Findings").get_by_role("button").first.wait_for()
    lab.run("w.selection = w.screening.flagged")
    widget.choose("Rule on", "true outlier")
    lab.wait_for("w.review.confirmed == [41, 90, 200]")

    widget.button("Give a second opinion on 2 rows").click()
    expect(widget.current).to_have_text("day 7")
    widget.press("t", "f")
    expect(widget.region("Review queue")).to_contain_text("Reviewers disagree on 1 row")
    undone = widget.region("Findings").locator("[data-done=false]")
    expect(undone).to_have_count(1)
    widget.button("Go through the disputes").click()
    widget.root.get_by_label("Settle the dispute").check()
    widget.root.get_by_label("Cause").select_option("sampling")
    lab.wait_for("'sampling' in w.review.conflicts['cause']")
    widget.press("t")
    expect(widget.region("Review queue")).to_contain_text("All done")
    expect(undone).to_have_count(0)
    assert lab.value("w.review.confirmed") == [7, 41, 90, 200]


def test_ruling_on_a_selection_overrules_nobody_even_with_settle_ticked(lab, show):
    widget = show('ow.explore(plant(), id="day", labels="both.jsonl", reviewer="first")')
    lab.run(
        "ow.Review(w.screening, 'both.jsonl', 'second').label([7, 40], 'normal')\n"
        "w.review.label(7, 'outlier'); w.review.label(41, 'unsure'); w.selection = [7, 40, 41]"
    )
    expect(widget.current).to_have_text("day 7")
    widget.root.get_by_label("Settle the dispute").check()
    widget.button("Rule on 3 selected").click()
    expect(widget.button("Mark 0 rows: true outlier", exact=False)).to_be_disabled()
    widget.root.get_by_label("Include the 3 already reviewed").check()
    widget.button("Mark 3 rows: true outlier", exact=False).click()
    lab.wait_for("w.review.confirmed == [41]")
    theirs = "w.review.labels.filter(reviewer='second').sort('row')['row', 'verdict'].rows()"
    assert lab.value(theirs) == [[7, "normal"], [40, "normal"]]


def test_the_blamed_column_comes_into_view_and_an_emptied_cell_is_blanked(lab, show):
    wide = "X = np.random.default_rng(0).uniform(size=(300, 30)); X[range(30), range(30)] += "
    widget = show("ow.explore(pl.DataFrame(X))", before=wide + "np.arange(90, 30, -2)")
    lab.run("w.selection = [29]")
    plots = widget.region("Box plots")
    expect(plots.locator(".ow-box-line[aria-current=true]")).to_contain_text("column_29")
    expect(plots.get_by_role("button", name="column_29")).to_be_in_viewport(ratio=0.9)
    widget.region("Gallery").locator("[data-column=column_29]").dblclick()
    for key in ("Delete", "Enter"):
        lab.page.keyboard.press(key)
    lab.wait_for("w.review.cleaned()[29, 'column_29'] is None")


def settled_faults(widget):
    expect(widget.root).to_have_attribute("aria-busy", "false")
    widget.page.wait_for_timeout(150)
    return faults_of(widget)


def test_it_fits_the_window_and_no_text_is_cut_or_covered_at_three_widths(lab, show):
    page = lab.page
    page.set_viewport_size({"width": 1440, "height": 900})
    page.evaluate("jupyterapp.shell.expandLeft()")
    try:
        widget = show(OPEN_FLEET, before=FLEET)
        expect(widget.root).to_be_in_viewport(ratio=1)
        for name in ("Findings", "Box plots", "Biplot", "Review queue", "Gallery"):
            expect(widget.region(name)).to_be_visible()
        widget.button("Full screen").click()
        wait_until(lambda: widget.root.bounding_box()["width"] == 1440, "the whole screen")
        widget.button("Full screen").click()
        wait_until(lambda: widget.root.bounding_box()["width"] < 1100, "the notebook again")

        widget.press("t")
        lab.run(
            "w.screening = w.screening.with_settings(threshold=ow.QuantileRangeThreshold(0.025))"
        )
        for width in (1000, 700, 370):
            widget.root.evaluate(f"(root) => {{ root.style.width = '{width}px'; }}")
            found = settled_faults(widget)
            for menu in ("Fences", "Methods", "Columns", "Export"):
                widget.button(menu).click()
                found += settled_faults(widget)
                page.keyboard.press("Escape")
            for menu, entry in [("Methods", "Compare"), ("Export", "Repair")]:
                widget.choose(menu, entry)
                widget.root.locator(".ow-drawer .ow-table").wait_for()
                found += settled_faults(widget)
            widget.button("Close").click()
            finding(widget, "grip").click()
            found += settled_faults(widget)
            widget.press("Escape")
            assert found == [], width
        widget.root.evaluate(
            "(root) => { root.querySelector('.ow-facts').style.marginTop = '-20px'; }"
        )
        assert faults_of(widget), "the search must be able to find a fault"
    finally:
        page.evaluate("jupyterapp.shell.collapseLeft()")
        page.set_viewport_size({"width": 1400, "height": 1700})
