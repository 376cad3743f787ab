"""Each lesson, driven by mouse and keyboard in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.harness import wait_until

pytestmark = pytest.mark.browser


class Shown:
    """A lesson on the page."""

    def __init__(self, lab):
        self.page, self.root = lab.page, lab.page.locator(".ow-lesson")

    def number(self, name):
        return self.root.locator(f'[data-number="{name}"]')

    def shows(self, numbers):
        for name, text in numbers.items():
            expect(self.number(name)).to_have_text(text)

    def place(self, x, y, figure=0):
        """The page's coordinates of a point given in fractions of a figure's plot."""
        area = self.page.locator(".bqplot .plotarea_background").nth(figure)
        box = wait_until(lambda: (b := area.bounding_box()) and b["width"] > 100 and b, "a figure")
        return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]

    def drag(self, start, end):
        if not isinstance(start, tuple):
            start.hover()
        else:
            self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def handle(self, index=-1):
        """The last points drawn in the first figure are those that can be dragged."""
        return self.root.locator(".bqplot").first.locator("path.dot").nth(index)

    def slider(self, name):
        return self.root.locator(".lesson-slider", has=self.page.get_by_text(name, exact=True))

    def type(self, name, text):
        self.slider(name).get_by_role("textbox").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text + "\n")

    def slide(self, name, share):
        slider = self.slider(name)
        track = slider.locator(".noUi-base")
        track.wait_for()
        box = track.bounding_box()
        self.drag(slider.locator(".noUi-handle"), (box["x"] + share * box["width"], box["y"]))


@pytest.fixture
def teach(lab):
    def teach_(call):
        lab.command("notebook:clear-all-cell-outputs")
        lab.run_cell(0, f"import outlier_widget as ow\nw = {call}\nw")
        lab.page.locator(".bqplot path.dot, .outlier-widget canvas").first.wait_for()
        return Shown(lab)

    lab.page.problems.clear()
    yield teach_
    assert lab.page.problems == []


def test_the_quantile_rules_meet_at_the_median(teach):
    lesson = teach("ow.lessons.Quantiles()")
    lesson.shows({"JMP's rule (solid)": "91.7", "numpy's rule (dashed)": "65.3"})
    lesson.slide("Cut point p", 0.5)
    lesson.shows({"JMP's rule (solid)": "30", "numpy's rule (dashed)": "30", "Difference": "0"})
    for _ in range(2):  # the second time, only the box has anything to change
        lesson.type("Cut point p", "40%")
        lesson.shows({"JMP's rule (solid)": "25.8"})
        expect(lesson.root.get_by_role("textbox")).to_have_value("0.40")


def test_a_point_dragged_inside_the_fence_takes_the_whisker(teach, lab):
    lesson = teach("ow.lessons.BoxPlot()")
    lesson.shows({"Upper whisker": "46", "Outliers": "1", "Mean": "32.62", "Median": "30.5"})
    lesson.drag(lesson.handle(), lesson.place(0.5, 0.2))
    lesson.shows({"Outliers": "0", "Median": "30.5", "Upper fence": "57"})
    moved = lab.value("w.point.x[0]")
    assert 46 < moved < 57
    lesson.shows({"Upper whisker": f"{moved:.4g}", "Mean": f"{(450 + moved) / 16:.4g}"})


def test_a_point_dragged_past_the_axis_can_be_dragged_back(teach):
    lesson = teach("ow.lessons.BoxPlot()")
    lesson.drag(lesson.handle(), lesson.place(1.05, 0.2))
    lesson.shows({"Your point": "103"})
    wait_until(lambda: lesson.handle().bounding_box()["x"] < lesson.place(1, 0)[0], "its return")
    lesson.drag(lesson.handle(), lesson.place(0.5, 0.2))
    lesson.shows({"Outliers": "0"})


def test_a_click_on_the_map_sets_tail_and_q(teach, lab):
    lesson = teach("ow.lessons.TailAndQ()")
    lesson.shows({"Normal share per tail": "0.3488%", "Flagged": "7 of 1,000"})
    lesson.page.mouse.click(*lesson.place(19.5 / 40, 10.5 / 41, figure=1))
    lesson.shows({"Normal share per tail": "0.5787%"})
    assert lab.value("[w.tail.value, w.q.value]") == [0.2, 1.0]
    lesson.slide("Q", 0)
    lesson.shows({"Normal share per tail": "20.0000%", "Flagged": "400 of 1,000"})


def test_the_z_score_fence_runs_away(teach):
    lesson = teach("ow.lessons.ThreeRules()")
    lesson.shows({"Z-score fence": "95.17", "IQR fence": "59"})
    lesson.slide("Outlier", 1)
    lesson.shows({"Z-score fence": re.compile(r"^125\."), "IQR fence": "59"})
    lesson.shows({"Z-score says": "passes", "Modified z says": "flagged"})
    lesson.slide("Other values", 1)
    lesson.shows({"Z-score says": "flagged"})


def test_a_cluster_masks_the_lone_point_until_it_joins_the_crowd(teach):
    lesson = teach("ow.lessons.Masking()")
    lesson.shows({"Cluster flagged: classical": "0 of 25", "Cluster flagged: robust": "25 of 25"})
    lesson.shows({"Lone point: classical": re.compile(r"^1\.")})
    lesson.drag(lesson.handle(-2), lesson.place(0.5, 0.5))
    lesson.shows({"Cluster flagged: robust": re.compile(r"^\d of 25")})
    lesson.shows({"Lone point: classical": re.compile(r"^[3-6]\.")})


def test_contamination_moves_the_cluster_to_the_minimum(teach, lab):
    lesson = teach("ow.lessons.ProjectionPursuit()")
    lesson.shows({"Kurtosis here": re.compile(r"^[23]\."), "The cluster shows at": "?"})
    lesson.drag(lesson.handle(), lesson.place(0.8, 0.75))
    lesson.shows({"The cluster shows at": "maximum", "Kurtosis here": re.compile(r"^(9|10)\.")})
    lab.wait_for("abs(w.angle.value - 40) <= 2")
    lesson.type("Contamination (%)", "40%")
    lesson.shows({"The cluster shows at": "minimum"})
    assert lab.value("w.contamination.value") == 40


def test_pcout_follows_its_cut_off_into_the_comparison(teach, lab):
    lesson = teach("ow.lessons.PCOutSteps()")
    lesson.shows({"PCOut flags": "184 of 744"})
    lesson.slide("Weight cut-off", 1)
    count = lab.value("int(ow.stats.pcout(ow.lessons.company_ratios(), cutoff=0.6).flags.sum())")
    lesson.shows({"PCOut flags": f"{count} of 744"})
    lesson.root.get_by_role("button", name="7 Compare").click()
    lesson.shows({"PCOut": str(count), "Mahalanobis": "56"})
    expect(lesson.root).to_contain_text(f"After: refitted to {744 - count} rows")


def test_a_spoiled_picture_leaves_the_box_plots(teach):
    lesson = teach("ow.lessons.ImageStatistics()")
    lesson.shows({"Outside": "1 of 6"})
    lesson.slide("Blur (pixels)", 0)
    lesson.shows({"Outside": "0 of 6"})
    lesson.slide("Blank (%)", 0.5)
    lesson.shows({"zeros": re.compile(r"^0\.5"), "brightness": "0"})
    expect(lesson.root.get_by_role("status")).to_contain_text("zeros is 0.5")


def test_a_perfect_game_takes_the_keys_that_it_announces(teach, lab):
    lesson = teach("ow.lessons.LabellingGame()")
    inspector, announced = lab.widget(), lab.value("w.decisions")
    expect(lesson.root).to_contain_text(f"It takes {announced} decisions")
    mistakes = lab.value("[f'P{row:03}' for row in w._planted]")
    lesson.root.get_by_role("button", name="Show my score").click()
    for made in range(announced):
        shown = inspector.current.inner_text()
        if shown not in mistakes:  # a crate, which is large in every column
            expect(inspector.root.locator(".ow-shares tbody tr")).to_have_count(5)
        inspector.press("t" if shown in mistakes else "f")
        if not made:
            lesson.shows({"Score": "10 of 80"})
            inspector.press("z")
            lesson.shows({"Score": "0 of 80"})
            expect(inspector.current).to_have_text(shown)
            inspector.press("c")
        expect(inspector.current.filter(has_text=shown)).to_have_count(0)
    lesson.shows({"Score": "80 of 80", "Good parcels thrown out": "0"})
    assert lab.value("w.explorer.review.progress().flagged_left") == 0


def test_a_bqplot_figure_shares_the_selection(teach, lab):
    lab.run("import outlier_widget as ow; e = ow.explore(ow.lessons.company_ratios())")
    lab.run("e.selection = [0, 1]")
    figure = teach("e.biplot_figure()")
    marked = lab.page.locator(".bqplot path.dot[style*='fill: none']")
    expect(marked).to_have_count(2)
    figure.drag(figure.place(0.55, 0.55), figure.place(0.99, 0.99))
    lab.wait_for("len(e.selection) > 10")
    assert lab.value("float(e.screening.biplot().x[e.selection].min())") > 0
    lab.page.mouse.click(*figure.place(0.1, 0.1))
    lab.wait_for("e.selection == []")
    lab.run("e.selection = [1, 2, 3]")
    expect(marked).to_have_count(3)
    assert lab.value("e.selection") == [1, 2, 3]


DASHBOARD = """
import bqplot as bq, ipywidgets, outlier_widget as ow
e = ow.explore(ow.lessons.company_ratios())
scales = {"x": bq.LinearScale(), "y": bq.LinearScale()}
own = bq.Scatter(x=range(744), y=range(744), scales=scales)
e.link(own)
brush = bq.interacts.BrushSelector(x_scale=scales["x"], y_scale=scales["y"], marks=[own])
"""


def test_a_stale_brush_goes_and_a_reload_does_not_bring_it_back(teach, lab):
    lab.run(DASHBOARD)
    board = teach("ipywidgets.VBox([e.biplot_figure(), bq.Figure(marks=[own], interaction=brush)])")
    rectangles = lab.page.locator(".bqplot rect.selection:visible")
    for figure in (0, 1, 0, 1):
        lab.run("before = e.selection")
        board.drag(board.place(0.55, 0.55, figure), board.place(0.9, 0.9, figure))
        lab.wait_for(f"e.selection != before and (brush.selected is not None) == {figure}")
        expect(rectangles).to_have_count(1)
    lab.run("e.selection = [1, 2, 3]")
    expect(rectangles).to_have_count(0)
    lab.reload()
    expect(lab.page.locator(".bqplot path.dot[style*='fill: none']")).to_have_count(3)
    expect(lab.page.locator(".bqplot .selector .overlay")).to_have_count(2)
    assert lab.value("e.selection") == [1, 2, 3]


def test_a_value_is_wrong_at_dawn_and_right_at_noon(teach):
    lesson = teach("ow.lessons.InTime()")
    conclusion = lesson.root.locator(".lesson-conclusion")
    expect(conclusion).to_contain_text("ordinary for its column and wrong for its moment")
    lesson.type("Hour", "85")
    expect(conclusion).to_contain_text("ordinary for its column and for its moment")
    lesson.drag(lesson.handle(), lesson.place(0.5, 0.99))
    expect(conclusion).to_contain_text("extreme for its column")
