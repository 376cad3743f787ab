import re

import numpy as np
import polars as pl
import pytest
from PIL import Image

import outlier_widget as ow
from outlier_widget import lessons
from outlier_widget.lessons.exercises import EXERCISES

ONE_COLUMN = [lessons.Quantiles, lessons.BoxPlot, lessons.TailAndQ, lessons.ThreeRules]
MANY_COLUMNS = [lessons.Masking, lessons.ProjectionPursuit, lessons.PCOutSteps]


def own_table(rows=60):
    table = np.random.default_rng(0).lognormal(size=(rows, 3))
    table[0, 0] = np.nan
    return pl.DataFrame(table, ["<b>a</b>", "b", "c"]).with_columns(label=pl.lit("text"))


def sweep(lesson):
    """Move every control to both of its ends, and return the numbers seen on the way."""
    seen = [lesson.numbers]
    for control in vars(lesson).copy().values():
        ends = [control.max, control.min] if hasattr(control, "readout_format") else []
        for value in getattr(control, "options", ends):
            control.value = value
            seen.append(lesson.numbers)
    return seen


@pytest.mark.parametrize("kind", ONE_COLUMN + MANY_COLUMNS)
def test_a_lesson_takes_a_teachers_table(kind):
    lesson = kind(own_table())
    heading = lesson.children[0].value
    assert "missing value are left out (1)" in heading
    assert "<b>a" not in heading
    numbers = [value for tiles in sweep(lesson) for value in tiles.values()]
    assert all(np.isfinite(v) if not isinstance(v, str) else "nan" not in v for v in numbers)


@pytest.mark.parametrize(
    "values", [[0] * 40 + [1, 2, 900], range(1, 21), np.arange(20) ** 2 * 1e-15], ids=str
)
@pytest.mark.parametrize("kind", ONE_COLUMN)
def test_awkward_columns_give_numbers(kind, values):
    assert all(value == value for tiles in sweep(kind(values)) for value in tiles.values())


@pytest.mark.parametrize("data", [[5.5] * 30, ["a", "b"] * 15, [1.5]], ids=["same", "text", "one"])
@pytest.mark.parametrize("kind", ONE_COLUMN + MANY_COLUMNS)
def test_unusable_data_is_refused_in_words(kind, data):
    with pytest.raises(ow.InputError, match="This lesson needs"):
        kind(data)


def test_a_series_of_yes_and_no_is_refused_in_words():
    with pytest.raises(ow.InputError, match="This lesson needs"):
        lessons.InTime({"a": [0, 1, 1] * 20, "b": [0, 1] * 30})


def test_collinear_columns_are_refused():
    values = np.random.default_rng(0).normal(size=30)
    with pytest.raises(ow.InputError, match="one straight line"):
        lessons.Masking({"a": values, "b": 2 * values})


def test_a_long_table_is_sampled_and_says_so():
    assert "random 2,000 of 4,999" in lessons.BoxPlot(own_table(5000)).children[0].value


def test_a_lesson_picks_columns_that_can_show_its_point():
    rng = np.random.default_rng(0)
    base, other, noise = rng.normal(size=(3, 200))
    table = {
        "yes/no": rng.integers(0, 2, 200) * 1.5,
        "sparse": np.where(base > 0, other, np.nan),
        "month": rng.integers(1, 13, 200),
        "base": base,
        "twin": base + noise / 100,
        "other": other,
        "related": other + noise / 1.5,
    }
    assert "Showing base." in lessons.BoxPlot(table).children[0].value
    assert "Showing other and related." in lessons.Masking(table).children[0].value
    assert "Showing sparse." in lessons.BoxPlot(table, "sparse").children[0].value
    assert "mostly one value are left out (2)" in lessons.PCOutSteps(table).children[0].value
    twins = {"a": base, "twin": base + noise / 100, "loose": base + 3 * other}
    assert "Showing a and twin" not in lessons.Masking(twins).children[0].value
    on_a_line = {"a": base, "mostly a": np.where(noise < 0.7, base, other), "b": base + 2 * other}
    assert "Showing a and mostly a" not in lessons.Masking(on_a_line).children[0].value


def test_a_missing_value_code_is_no_value():
    values = np.r_[np.random.default_rng(0).normal(20, 2, 40), [-999] * 8]
    assert lessons.BoxPlot(values).numbers["Mean"] == pytest.approx(values[:40].mean())


def test_quantiles_opens_where_ties_do_not_hide_the_difference():
    assert lessons.Quantiles([*range(30), *[40] * 10]).numbers["Difference"] > 0


def typed(lesson, slider, text):
    """Type into the box beside a slider, and return what it then shows."""
    pairs = (
        getattr(part, "children", ()) for row in lesson.children[1:-1] for part in row.children
    )
    (entry,) = (pair[1] for pair in pairs if slider in pair)
    entry.value = text
    return entry.value


@pytest.mark.parametrize("text", ["40%", "40 %", "40", "0.4", ".4", "0,4", "2/5", "0.404", "4e-1"])
def test_a_share_may_be_typed_in_any_usual_way(text):
    quantiles, pursuit = lessons.Quantiles(), lessons.ProjectionPursuit()
    assert (typed(quantiles, quantiles.cut, text), quantiles.cut.value) == ("0.40", 0.4)
    assert quantiles.numbers["JMP's rule (solid)"] == pytest.approx(25.8)
    assert typed(pursuit, pursuit.contamination, text) == "40"


def test_a_typed_number_may_be_written_as_the_box_writes_it():
    lesson = lessons.ThreeRules(np.random.default_rng(0).normal(-9000, 300, 50))
    for text in ("−6,500", "-6500", "-6 500", "-6,512.3", "-6500 kg"):
        lesson.outlier.value = lesson.outlier.min
        assert (typed(lesson, lesson.outlier, text), lesson.outlier.value) == ("−6,500", -6500)
    for text in ("", "many", "1/0", "1.2.3", "nan", "1e999"):
        assert typed(lesson, lesson.outlier, text) == "−6,500"
    assert typed(lesson, lesson.copies, "99") == "6"


@pytest.mark.parametrize("share", [0.03, 0.3, "counts"])
def test_a_table_of_mostly_zeros_makes_each_point(share):
    rng = np.random.default_rng(1)
    table = rng.poisson(0.4, (400, 4))
    if share != "counts":
        table = rng.lognormal(size=(400, 4)) * (rng.random((400, 4)) < share)
    masking, pursuit = lessons.Masking(table), lessons.ProjectionPursuit(table)
    assert "The cluster is masked" in masking.conclusion
    assert re.search("pile up on one value|ties broken", masking.children[0].value)
    pursuit.angle.value = 40
    assert pursuit.numbers["The cluster shows at"] == "maximum"
    steps = lessons.PCOutSteps(table)
    steps.step.index, steps.cutoff.value, steps.removal.value = 6, 0.6, "union"
    assert steps.numbers["PCOut"] > 0


def test_the_comparison_uses_the_engines_flags():
    lesson, ratios = lessons.PCOutSteps(), lessons.company_ratios().to_numpy()
    lesson.step.index = 6
    flags = [m(ratios).flags for m in (ow.stats.mahalanobis, ow.stats.kurtosis, ow.stats.pcout)]
    expected = [*np.sum(flags, axis=1), np.any(flags, axis=0).sum(), np.all(flags, axis=0).sum()]
    assert list(lesson.numbers.values()) == expected


def test_the_image_lesson_takes_a_folder(tmp_path):
    rng = np.random.default_rng(0)
    for index in range(12):
        pixels = rng.integers(20, 220 + index, (40, 50), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{index}.png")
        if index == 2:
            with pytest.raises(ow.InputError, match="at least 8 readable images"):
                lessons.ImageStatistics(tmp_path)
    lesson = lessons.ImageStatistics(tmp_path)
    lesson.blank.value = 100
    assert lesson.numbers["zeros"] == 1


def test_the_image_lesson_opens_on_a_flag_in_a_varied_set():
    rng = np.random.default_rng(0)
    images = [rng.normal(128, grain, (48, 48)).clip(1, 255) for grain in rng.exponential(9, 30)]
    lesson = lessons.ImageStatistics(np.uint8(images))
    assert lesson.conclusion.startswith("Flagged")
    lesson.blur.value, lesson.blank.value = 1.5, 0
    assert lesson.conclusion.startswith("Not flagged")


ANSWERS = {
    "jmp quantile": (30, 19),
    "numpy quantile": (19, 30),
    "fence": (25, 21),
    "whisker": (21, 25),
    "false alarms": (70, 35),
    "z ceiling": (11, 10),
    "odd pair": (2, 1),
    "which extreme": (" Minimum", "maximum"),
    "logs": (ow.stats.pcout(np.log(lessons.company_ratios().to_numpy())).flags.sum(), 184),
    "blur": ("sharpness", "entropy"),
}


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_tells_right_from_wrong(name):
    right, wrong = ANSWERS[name]
    verdicts = [lessons.check(name, answer).correct for answer in (right, wrong, [1], ...)]
    assert verdicts == [True, False, False, None]


def test_an_estimate_need_only_be_near():
    verdicts = [lessons.check("false alarms", count).correct for count in (60, 68, 75, 80)]
    assert verdicts == [False, True, True, False]


def test_following_a_hint_gives_the_right_answer():
    pictures = lessons.ImageStatistics()
    for tenths in range(41):
        pictures.blur.value = tenths / 10
        if pictures.conclusion.startswith("Flagged"):
            break
    assert pictures.numbers["Outside"] == "1 of 6"
    assert lessons.check("blur", pictures.conclusion.split(": ")[1].split()[0])

    rules = lessons.ThreeRules()
    while rules.numbers["Z-score says"] == "passes":
        rules.size.value += 1
    assert lessons.check("z ceiling", rules.size.value + 1)

    pursuit = lessons.ProjectionPursuit()
    pursuit.contamination.value = 40
    assert lessons.check("which extreme", pursuit.numbers["The cluster shows at"])


def mistakes_in(game):
    """The rows that break the two relations which the game states."""
    length, width, height, weight, price = game.data.drop("parcel").to_numpy().T
    ratios = np.array([length * width * height / 5000 / weight, (3 + 2 * weight) / price])
    return np.flatnonzero((np.abs(np.log(ratios)) > 0.3).any(axis=0))


@pytest.mark.parametrize("seed", range(5))
def test_a_perfect_game_takes_the_decisions_that_it_announces(seed, tmp_path):
    game = lessons.LabellingGame(seed)
    review, wrong = game.explorer.review, mistakes_in(game)
    review.flagged_first = True
    announced = int(re.search(r"It takes (\d+) decisions", game.children[0].value)[1])
    for _ in range(announced):
        assert review.progress().flagged_left
        (row,) = review.queue(1)
        verdict = "outlier" if row in wrong else "normal"
        if (pattern := review.screening.pattern_of[row]) < 0:
            review.label([row], verdict)
        else:
            review.label_pattern(pattern, verdict)
    assert review.progress().flagged_left == 0
    game.finish.click()
    assert game.numbers["Score"] == "80 of 80"
    assert game.children[-1].value.count("✓ right") == 12
    game.close()
    assert not list(tmp_path.rglob("*.jsonl"))


def test_the_score_counts_cells_and_corrections_and_follows_an_undo():
    game = lessons.LabellingGame()
    review = game.explorer.review
    heavy, dear = game.data["weight_kg", "price"].to_numpy().argmax(0)
    game.finish.click()

    def points():
        return int(game.numbers["Score"].split()[0])

    review.label([heavy], "outlier", column="price")
    assert points() == 0
    review.label([heavy], "outlier", column="weight_kg")
    assert points() == 10
    review.correct([dear], "price")
    assert points() == 20
    review.label(np.setdiff1d(range(9), mistakes_in(game))[:1], "outlier", column="price")
    assert points() == 15
    for left in (20, 10, 0):
        review.undo()
        assert points() == left
    review.label([heavy], "outlier")
    review.label([heavy], "normal")
    assert points() == 0
